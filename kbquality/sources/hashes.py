"""SHA-1 as MediaWiki's dumps write it: base 36, 31 digits."""

import hashlib

EMPTY_SHA1 = "phoiac9h4m842xq45sp7s6u21eteeq1"


def text_sha1(text: bytes) -> str:
    return from_hex(hashlib.sha1(text).hexdigest())


def from_hex(digest: str) -> str:
    number = int(digest, 16)
    digits = []
    for _ in range(len(EMPTY_SHA1)):
        number, digit = divmod(number, 36)
        digits.append("0123456789abcdefghijklmnopqrstuvwxyz"[digit])
    return "".join(reversed(digits))
