"""Measures many short texts at once, as one array of characters. It knows no language."""

import unicodedata
from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np
from scipy import sparse

from kbquality.risk.arrays import Mask, Numbers, ratio

NGRAM_BITS = 18

_CLASSES = ("upper", "lower", "letter", "digit", "space", "markup", "punctuation", "symbol")
_MULTIPLIER = np.uint32(0x9E3779B1)


@cache
def _tables() -> tuple[Numbers, Numbers]:
    """Each character's class, and the character that stands for it in an n-gram."""
    characters = list(map(chr, range(2**16)))
    by_category = {"Lu": 0, "Ll": 1, "L": 2, "M": 2, "N": 3, "Z": 4, "Cc": 4, "P": 6}
    categories = map(unicodedata.category, characters)
    classes = np.array([by_category.get(each, by_category.get(each[0], 7)) for each in categories], np.int8)
    classes[list(b"[]{}|<>=#*'")] = _CLASSES.index("markup")
    folded = np.array([ord(each.lower()[0]) for each in characters], np.uint32)
    folded[classes == _CLASSES.index("space")] = ord(" ")
    return classes, folded


class Texts:
    def __init__(self, texts: Sequence[str | None] | Numbers) -> None:
        self.strings = [text or "" for text in texts]
        self.lengths = np.fromiter(map(len, self.strings), np.int64, len(self.strings))
        # A space on each side keeps the texts apart, and marks the edges of their first and last words.
        joined = f" {'  '.join(self.strings)} " if self.strings else ""
        self._codes = np.frombuffer(joined.encode("utf-32-le"), np.uint32)
        self._owners = np.repeat(np.arange(len(self.strings), dtype=np.int32), self.lengths + 2)

    def count(self, *classes: str) -> Numbers:
        total: Numbers = sum(self._counts[:, _CLASSES.index(name)] for name in classes)  # type: ignore[assignment]
        return total

    def share(self, *classes: str) -> Numbers:
        return ratio(self.count(*classes), self.lengths)

    def share_past(self, last_code: int) -> Numbers:
        return ratio(self._total(self._codes > last_code), self.lengths)

    def occurrences(self, text: str) -> Numbers:
        return np.array([each.count(text) for each in self.strings])

    def words(self, starting: str | None = None) -> Numbers:
        starts = self._in_word & ~np.roll(self._in_word, 1)
        return self._total(starts & (self._classes == _CLASSES.index(starting)) if starting else starts)

    def longest_word(self) -> Numbers:
        return self._longest_run(self._classes <= _CLASSES.index("letter"))

    def longest_repeat(self) -> Numbers:
        return self._longest_run(self._in_word & (self._codes == np.roll(self._codes, 1))) + (
            self.lengths > 0
        )

    def ngrams(self, sizes: Sequence[int] = (1, 2, 3, 4, 5)) -> sparse.csr_matrix:
        """Which hashed n-grams each text has, whatever their letter case."""
        codes: Numbers = np.where(self._codes < 2**16, _tables()[1][self._codes & 0xFFFF], self._codes)
        hashes, owners, cells = np.zeros(len(codes), np.uint32), self._owners.astype(np.int64), []
        has_text = self.lengths[owners] > 0
        for size in range(1, max(sizes) + 1):
            count = max(len(codes) - size + 1, 0)
            hashes = (hashes[:count] ^ hashes[:count] >> 15 ^ codes[size - 1 :]) * _MULTIPLIER
            if size in sizes:
                within = (owners[:count] == owners[size - 1 :]) & has_text[:count]
                cells.append((owners[:count] << NGRAM_BITS | hashes >> (32 - NGRAM_BITS))[within])
        found = np.sort(np.concatenate(cells))
        found = found[np.diff(found, prepend=-1) > 0]
        starts = found.searchsorted(np.arange(len(self.strings) + 1) << NGRAM_BITS)
        return sparse.csr_matrix(
            (np.ones(len(found), np.float32), found & (2**NGRAM_BITS - 1), starts),
            shape=(len(self.strings), 2**NGRAM_BITS),
        )

    @cached_property
    def _classes(self) -> Numbers:
        classes: Numbers = _tables()[0][np.minimum(self._codes, 2**16 - 1)]
        return classes

    @cached_property
    def _counts(self) -> Numbers:
        cells = self._owners * len(_CLASSES) + self._classes
        counts = np.bincount(cells, minlength=len(self.strings) * len(_CLASSES)).reshape(-1, len(_CLASSES))
        counts[:, _CLASSES.index("space")] -= 2
        return counts

    @cached_property
    def _in_word(self) -> Mask:
        return np.not_equal(self._classes, _CLASSES.index("space"))

    def _total(self, found: Mask) -> Numbers:
        return np.bincount(self._owners[found], minlength=len(self.strings))

    def _longest_run(self, found: Mask) -> Numbers:
        edges = np.flatnonzero(np.diff(found, prepend=False))
        longest = np.zeros(len(self.strings), np.int64)
        np.maximum.at(longest, self._owners[edges[::2]], edges[1::2] - edges[::2])
        return longest
