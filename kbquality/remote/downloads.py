"""A file on the web as a stream, with no local copy, that goes on after a dropped connection."""

import gzip
import hashlib
import io
import uuid
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import httpx

from kbquality.errors import KbqError
from kbquality.remote.manners import Manners, TryAgain
from kbquality.remote.web import Web, refusal
from kbquality.sources.files import InputFile

_HEADERS = {"Accept-Encoding": "identity"}  # so that a range counts the file's own bytes
_BUFFER_BYTES = 2**18
_SEVEN_ZIP = b"7z\xbc\xaf"


class _Version(NamedTuple):
    validator: str | None  # changes whenever the file does
    size: int | None
    encoding: str


def url_file(url: str, manners: Manners) -> InputFile:
    """Asks for the file once, to learn its size and version, but reads none of it."""
    with closing(Web(url, manners)) as web:
        # Signed addresses often allow no HEAD.
        response = manners.attempt(url, partial(web.send, url, headers=_HEADERS))
        response.close()
    if response.status_code != 200:
        raise refusal(response, web.name)
    version = _version(response)
    if version.encoding not in ("identity", "gzip", "x-gzip"):
        raise KbqError(
            f"{web.name} is sent in the encoding {version.encoding}. Download it, and load the file."
        )
    query = hashlib.sha256(urlsplit(url).query.encode()).hexdigest()[:16]
    fingerprint = f"{web.name}:{query}:{version.size}:{version.validator or uuid.uuid4().hex}"
    size = version.size if version.encoding == "identity" else None
    return InputFile(web.name, size, fingerprint, partial(_opened, url, manners, version))


@contextmanager
def _opened(url: str, manners: Manners, version: _Version) -> Iterator[io.BufferedReader]:
    with closing(Web(url, manners)) as web:
        raw: Any = _Download(url, web, manners, version)
        if version.encoding != "identity":
            raw = _Decoded(fileobj=io.BufferedReader(raw, _BUFFER_BYTES))
        with io.BufferedReader(raw, _BUFFER_BYTES) as stream:
            yield stream


class _Decoded(gzip.GzipFile):
    def seekable(self) -> bool:
        return False

    def tell(self) -> int:
        return self.seek(0, io.SEEK_CUR)


class _Download(io.RawIOBase):
    def __init__(self, url: str, web: Web, manners: Manners, version: _Version) -> None:
        self._url, self._web, self._manners, self._version = url, web, manners, version
        self._position = 0
        self._checksum: int | None = 0  # of all the bytes before the position; None after a seek
        self._is_seven_zip = False
        self._response: httpx.Response | None = None
        self._chunks: Iterator[bytes] | None = None
        self._unread = memoryview(b"")

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        """Only for 7z, whose index is at its end. Parallel bz2 would seek all the time."""
        return self._is_seven_zip and self._version.size is not None

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self._position, self._version.size or 0)[whence]
        if position != self._position:
            self._position, self._checksum, self._chunks = position, None, None
            self._unread = memoryview(b"")
        return position

    def readinto(self, buffer: Any) -> int:
        filled, is_start = 0, self._position == 0
        # The first read must be long enough to show the compression.
        while filled < min(len(buffer), 8) and (data := self._unread or memoryview(self._next_chunk())):
            data, self._unread = data[: len(buffer) - filled], data[len(buffer) - filled :]
            buffer[filled : filled + len(data)] = data
            filled, self._position = filled + len(data), self._position + len(data)
            if self._checksum is not None:
                self._checksum = zlib.crc32(data, self._checksum)
        self._is_seven_zip |= is_start and bytes(buffer[:filled]).startswith(_SEVEN_ZIP)
        return filled

    def _next_chunk(self) -> bytes:
        if (
            self._version.validator
            and self._version.size is not None
            and self._position >= self._version.size
        ):
            return b""
        try:
            if self._chunks is not None:
                return self._receive(self._chunks)
        except TryAgain as failure:
            self._manners.progress.note(f"{self._web.name}: {failure.cause}. Resuming the download.")
        return self._manners.attempt(self._url, self._connect)

    def _connect(self) -> bytes:
        """Gives the first new bytes too, so that a host which never gets further is given up on."""
        if self._response:
            self._response.close()
        validator, headers = self._version.validator, _HEADERS
        if self._position and validator:
            headers = headers | {"Range": f"bytes={self._position}-", "If-Range": validator}
        self._response = response = self._web.send(self._url, headers=headers)
        if response.status_code == 416:
            raise self._changed()
        if response.status_code not in (200, 206):
            raise refusal(response, self._web.name)
        if _differs(_version(response), self._version):
            raise self._changed()
        self._chunks = response.iter_raw()
        if response.status_code == 200:
            return self._pass_known_bytes(self._chunks) or self._receive(self._chunks)
        if not response.headers.get("Content-Range", "").startswith(f"bytes {self._position}-"):
            raise TryAgain("it sent another part of the file than was asked for")
        return self._receive(self._chunks)

    def _pass_known_bytes(self, chunks: Iterator[bytes]) -> bytes:
        """A host without ranges starts again. Gives what came beyond the position."""
        left, checksum, beyond = self._position, 0, b""
        while left and (chunk := self._receive(chunks, left)):
            checksum, beyond, left = (
                zlib.crc32(chunk[:left], checksum),
                chunk[left:],
                max(0, left - len(chunk)),
            )
        if self._checksum not in (None, checksum):
            raise self._changed()
        return beyond

    def _receive(self, chunks: Iterator[bytes], left_to_pass: int = 0) -> bytes:
        with self._web.failures():
            chunk = next(filter(None, chunks), b"")
        known_size = self._version.validator and self._version.size
        if not chunk and self._position - left_to_pass < (known_size or 0):
            raise TryAgain("the download ended early")
        return chunk

    def _changed(self) -> KbqError:
        return KbqError(f"{self._web.name} changed while it was being read. Run the same command again.")


def _version(response: httpx.Response) -> _Version:
    headers = response.headers
    tag, modified = headers.get("ETag", ""), headers.get("Last-Modified")
    # A weak tag allows other bytes, and a file modified just now may be made anew for each request.
    validator = (
        tag
        if tag.startswith('"') and tag.isascii()
        else modified
        if modified != headers.get("Date")
        else None
    )
    is_part = response.status_code == 206
    size = (
        headers.get("Content-Range", "").rpartition("/")[2] if is_part else headers.get("Content-Length", "")
    )
    encoding = headers.get("Content-Encoding", "").lower() or "identity"
    return _Version(validator, int(size) if size.isdecimal() else None, encoding)


def _differs(found: _Version, expected: _Version) -> bool:
    if expected.validator is None:  # then the checksum decides
        return found.encoding != expected.encoding
    return found._replace(size=found.size or expected.size) != expected._replace(
        size=expected.size or found.size
    )
