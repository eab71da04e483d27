"""Finds where some entity ids occur in a block of bytes, many times faster than splitting its lines.

The first eight digits after each Q are looked up, all at once, in a table of hashes. Few pass, and only those
are read.
"""

import re
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

_ID = re.compile(rb"(?<![A-Za-z\d])[A-Za-z]\d+")
_LOWER_CASE = 0x20
_SLOT_BITS = 24
_STRETCH = 2**18  # its scratch arrays stay in the processor's cache
_WORD = 8
_EACH_BYTE = 0x0101010101010101


def places_of_ids(block: bytes, ids: frozenset[str]) -> list[int]:
    """The offset of each id, in either case, that follows no letter or digit."""
    letters, is_taken = _table(ids)
    data = np.frombuffer(block, np.uint8)
    searched = max(len(block) - _WORD, 0)  # past this, no whole word follows
    likely = list(range(searched, len(block)))
    for letter in letters if searched else ():
        stretches = ((at, data[at : min(at + _STRETCH, searched)]) for at in range(0, searched, _STRETCH))
        starts = np.concatenate(
            [np.flatnonzero((each | _LOWER_CASE) == letter) + at for at, each in stretches]
        )
        likely += starts[is_taken[_slots(block, starts)]].tolist()
    return [at for at in likely if (found := _ID.match(block, at)) and found[0].decode().upper() in ids]


def lines_at(block: bytes, places: list[int]) -> list[bytes]:
    """The lines that hold these offsets, each once and in order, with their line breaks."""
    starts = sorted({block.rfind(b"\n", 0, place) + 1 for place in places})
    return [block[start : block.find(b"\n", start) + 1 or None] for start in starts]


def _slots(block: bytes, starts: NDArray[np.intp]) -> NDArray[np.uint64]:
    """A hash of the digits that follow each start, read as one 64-bit word."""
    words = np.ndarray(len(block) - _WORD, "<u8", block, offset=1, strides=1)[starts]
    values = words ^ (ord("0") * _EACH_BYTE)
    above_nine = ((values + 0x76 * _EACH_BYTE) | values) & (0x80 * _EACH_BYTE)  # the top bit of such bytes
    digits = words & (((above_nine & -above_nine) >> 7) - 1)  # the bytes before the first of those
    slots: NDArray[np.uint64] = (digits * 0x9E3779B97F4A7C15) >> (64 - _SLOT_BITS)
    return slots


@lru_cache(maxsize=1)
def _table(ids: frozenset[str]) -> tuple[set[int], NDArray[np.bool_]]:
    text = " ".join(["", *ids, " " * _WORD]).encode()
    data = np.frombuffer(text, np.uint8)
    starts = np.flatnonzero(data == ord(" "))[: len(ids)] + 1
    is_taken = np.zeros(2**_SLOT_BITS, bool)
    is_taken[_slots(text, starts)] = True
    return set((data[starts] | _LOWER_CASE).tolist()), is_taken
