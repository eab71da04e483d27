"""What an edit added to and removed from a wikitext page, word by word."""

import re
from collections import Counter
from typing import NamedTuple

from rapidfuzz.distance import Indel

# Comparing costs the product of both lengths. Past this, a passage counts as replaced whole.
_MAX_COMPARISONS = 10**9


class TextDiff(NamedTuple):
    added: list[list[bytes]]  # each passage as its words
    removed: list[list[bytes]]
    categories_joined: set[str]
    categories_left: set[str]


class TextState:
    """A page as of the last text given to `advance`. Holds that one revision."""

    def __init__(self, category_namespace: str | None = None) -> None:
        self._lines: list[bytes] = []
        self._categories: Counter[str] = Counter()
        names = b"|".join(re.escape(name.encode()) for name in ("Category", category_namespace) if name)
        self._category_link = re.compile(rb"\[\[ *(?:%s) *:([^\[\]|{}\n]+)[|\]]" % names, re.IGNORECASE)

    def advance(self, text: bytes) -> TextDiff:
        before, self._lines = self._lines, text.split(b"\n")
        categories_before = set(self._categories)
        added, removed = [], []
        for old_lines, new_lines in _differences(before, self._lines):
            old_text, new_text = b"\n".join(old_lines), b"\n".join(new_lines)
            for old, new in _differences(old_text.split(), new_text.split()):
                if old:
                    removed.append(old)
                if new:
                    added.append(new)
            self._categories.subtract(self._categories_in(old_text))
            self._categories.update(self._categories_in(new_text))
        self._categories = +self._categories
        categories = set(self._categories)
        return TextDiff(added, removed, categories - categories_before, categories_before - categories)

    def _categories_in(self, text: bytes) -> list[str]:
        names = (
            " ".join(name.decode().replace("_", " ").split()) for name in self._category_link.findall(text)
        )
        return [name[0].upper() + name[1:] for name in names if name]


def _differences(before: list[bytes], after: list[bytes]) -> list[tuple[list[bytes], list[bytes]]]:
    shared = min(len(before), len(after))
    start = next((i for i in range(shared) if before[i] != after[i]), shared)
    tail = next((i for i in range(shared - start) if before[-1 - i] != after[-1 - i]), shared - start)
    before, after = before[start : len(before) - tail], after[start : len(after) - tail]
    if not 1 < len(before) * len(after) < _MAX_COMPARISONS:
        return [(before, after)]
    # Small integers keep the result free of Python's per-process hashing.
    numbers: dict[bytes, int] = {}
    old, new = ([numbers.setdefault(token, len(numbers)) for token in side] for side in (before, after))
    passages = []
    old_at = new_at = 0
    for match in Indel.editops(old, new).as_matching_blocks():
        if match.a > old_at or match.b > new_at:
            passages.append((before[old_at : match.a], after[new_at : match.b]))
        old_at, new_at = match.a + match.size, match.b + match.size
    return passages
