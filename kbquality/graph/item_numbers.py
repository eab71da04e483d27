"""Gives each item its node's number in 16 bytes, where a dict takes ten times that."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

Numbers = np.ndarray[Any, np.dtype[np.int64]]

_LETTERS = pa.array(list("ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
_PLAIN_ID = r"^[A-Z][1-9][0-9]{0,14}$"
_ITEMS_A_SLICE = 100_000


class ItemNumbers:
    def __init__(self, reserve: Callable[[int], Any]) -> None:
        self._reserve = reserve
        self._runs: list[tuple[Numbers, Numbers]] = []  # sorted codes and their numbers, longest first
        self._odd_ids: dict[str, int] = {}  # such as a lexeme's forms, whose codes are negative

    def of(self, distinct_ids: Any) -> Numbers:
        codes = self._codes(distinct_ids)
        numbers = np.full(len(codes), -1)
        for known, known_numbers in self._runs:
            places = np.minimum(np.searchsorted(known, codes), len(known) - 1)
            numbers = np.where(known[places] == codes, known_numbers[places], numbers)
        if (is_new := numbers < 0).any():
            numbers[is_new] = self._reserve(int(is_new.sum()))
            self._remember(codes[is_new], numbers[is_new])
        return numbers

    def ids_other_than(self, numbers: Numbers) -> Iterator[Any]:
        odd = pa.array(list(self._odd_ids), pa.string())
        for codes, known_numbers in self._runs:
            others = codes[~np.isin(known_numbers, numbers)]
            yield odd.take(~others[others < 0])
            others = others[others >= 0]
            for start in range(0, len(others), _ITEMS_A_SLICE):
                digits, letters = np.divmod(others[start : start + _ITEMS_A_SLICE], len(_LETTERS))
                yield pa.array(np.strings.add(np.array(_LETTERS.to_pylist())[letters], digits.astype(str)))

    def _codes(self, ids: Any) -> Numbers:
        is_plain = pc.match_substring_regex(ids, _PLAIN_ID).to_numpy(zero_copy_only=False)
        plain, codes = ids.filter(is_plain), np.empty(len(ids), np.int64)
        letters = pc.index_in(pc.utf8_slice_codeunits(plain, 0, 1), _LETTERS).to_numpy()
        digits = pc.utf8_slice_codeunits(plain, 1).cast(pa.int64()).to_numpy()
        codes[is_plain] = digits * len(_LETTERS) + letters
        odd = self._odd_ids
        codes[~is_plain] = [~odd.setdefault(each, len(odd)) for each in ids.filter(~is_plain).to_pylist()]
        return codes

    def _remember(self, codes: Numbers, numbers: Numbers) -> None:
        """Runs of like length are merged, so there are few of them and each item is seldom moved."""
        while self._runs and len(self._runs[-1][0]) <= 2 * len(codes):
            known, known_numbers = self._runs.pop()
            codes, numbers = np.concatenate([known, codes]), np.concatenate([known_numbers, numbers])
        order = np.argsort(codes, kind="stable")
        self._runs.append((codes[order], numbers[order]))
