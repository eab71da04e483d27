"""A case's name stands for a revision in a blind sample, where the id would give away the date."""

from kbquality.errors import KbqError

# Consonants only, so that no spreadsheet takes a name for a number and none spells a word.
_LETTERS = "bcdfghjklmnpqrstvwxz"
_LENGTH = 14
_MODULUS = 2**59 - 55  # prime, and under 20 ** 14
_MULTIPLIER = 356_272_950_931_876_521
_LARGEST_ID = 2**40  # a mistyped name almost never decodes below this


def case_of(revision_id: int) -> str:
    number = revision_id * _MULTIPLIER % _MODULUS
    return "".join(_LETTERS[number // len(_LETTERS) ** place % len(_LETTERS)] for place in range(_LENGTH))


def revision_of(case: str) -> int:
    letters = case.lower()
    if len(letters) == _LENGTH and set(letters) <= set(_LETTERS):
        number = sum(_LETTERS.index(letter) * len(_LETTERS) ** place for place, letter in enumerate(letters))
        revision_id: int = number * pow(_MULTIPLIER, -1, _MODULUS) % _MODULUS
        if revision_id < _LARGEST_ID:
            return revision_id
    raise KbqError(f'"{case}" is neither a revision id nor a case of a sample. Leave that column as it was.')
