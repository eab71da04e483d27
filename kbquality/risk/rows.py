"""The table that features are read from: a row for each revision, with nothing that came after it.

The exception is `kept`, which counts only from `kept_at`.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

import msgspec
import pyarrow as pa

from kbquality.reputation.groups import subjects_of
from kbquality.risk.arrays import keys_of
from kbquality.risk.versions import TEXT_CHARACTERS, ItemChange, Version, summarise

_SECTION = re.compile(r"/\*(.*?)(?:\*/|$)")
_NO_CHANGE = ItemChange()


class RawEdit(msgspec.Struct, array_like=True, gc=False):
    """In the order of cypher/risk/history."""

    id: int
    time: int
    editor: str | None
    user: str | None
    kind: str | None
    comment: str | None = None
    size: int | None = None
    minor: bool | None = None
    creates: bool | None = None
    lacks_content: str | None = None
    after_gap: bool | None = None
    action: str | None = None
    subject: str | None = None
    tool: str | None = None
    tags: str | None = None
    claimed_revert: str | None = None
    added: str | None = None
    removed: str | None = None
    added_size: int | None = None
    removed_size: int | None = None
    kept: float | None = None
    kept_at: int | None = None
    undoes: list[int] = []
    versions: list[Version] = []


class RawPage(msgspec.Struct):
    item: str | None
    page_id: int | None
    title: str
    namespace: int | None
    edits: list[RawEdit]
    spans: list[tuple[int, str, int | None, str]] = []  # since, value, until, and "group" or "label"

    @property
    def key(self) -> str:
        return self.item or str(self.page_id)


_TEXT = pa.large_string()
_COLUMNS: dict[str, Any] = {
    **dict.fromkeys(("id", "time"), pa.int64()),
    **dict.fromkeys(("page", "title", "label", "group", "talk_of"), _TEXT),
    **dict.fromkeys(("on_item", "in_articles"), pa.bool_()),
    **dict.fromkeys(("editor", "user", "kind", "wide_range", "range", "country"), _TEXT),
    **dict.fromkeys(("comment", "section", "remark", "action", "subject", "tool", "tags"), _TEXT),
    **dict.fromkeys(("minor", "creates", "after_gap", "claims_revert", "has_diff"), pa.bool_()),
    **dict.fromkeys(("added", "removed"), _TEXT),
    **dict.fromkeys(("added_size", "removed_size", "size", "kept", "kept_at"), pa.float64()),
    "undoes": pa.list_(pa.int64()),
    **dict.fromkeys(ItemChange._fields[:4], _TEXT),
    **dict.fromkeys(ItemChange._fields[4:], pa.float64()),
}
# Each of these is also there as a hash, named `<column>_key`. Those of the second kind only as that.
_KEYED = ("page", "editor", "user", "kind", "subject", "added", "removed", "remark", "comment")
_ONLY_KEYED = (
    "group",
    "talk_of",
    "wide_range",
    "range",
    "country",
    "section",
    "action",
    "tags",
    "value",
    "old_value",
)


def table_of(pages: Iterable[RawPage]) -> pa.Table:
    rows = [row for page in pages for row in _rows(page)]
    columns = (
        dict(zip(_COLUMNS, zip(*rows, strict=True), strict=True)) if rows else dict.fromkeys(_COLUMNS, ())
    )
    return pa.table(
        {name: pa.array(columns[name], kind) for name, kind in _COLUMNS.items() if name not in _ONLY_KEYED}
        | {f"{name}_key": pa.array(keys_of(columns[name])) for name in (*_KEYED, *_ONLY_KEYED)}
    )


def _rows(page: RawPage) -> Iterator[tuple[Any, ...]]:
    edits, key, on_item = sorted(page.edits, key=lambda edit: edit.time), page.key, page.item is not None
    groups, labels = (_standing(page, kind, [edit.time for edit in edits]) for kind in ("group", "label"))
    talk_of = page.title.partition(":")[2] if page.namespace == 3 else None
    for edit, group, label in zip(edits, groups, labels, strict=True):
        has_diff = not (edit.lacks_content or edit.after_gap)
        change, added, removed = _NO_CHANGE, edit.added or "", edit.removed or ""
        if on_item and has_diff:
            change, added, removed = summarise(edit.versions)
        section, remark = _comment_parts(edit.comment or "")
        yield (
            *(
                edit.id,
                edit.time,
                key,
                page.item or page.title,
                label,
                group,
                talk_of,
                on_item,
                not page.namespace,
            ),
            *(edit.editor, edit.user, edit.kind, *(_places(edit.user) if edit.kind == "ip" else (None,) * 3)),
            *(edit.comment, section, remark, edit.action or change.part, edit.subject, edit.tool, edit.tags),
            *map(bool, (edit.minor, edit.creates, edit.after_gap, edit.claimed_revert, has_diff)),
            added[:TEXT_CHARACTERS],
            removed[:TEXT_CHARACTERS],
            *(
                (edit.added_size or len(added), edit.removed_size or len(removed))
                if has_diff
                else (None, None)
            ),
            *(edit.size, edit.kept, edit.kept_at, edit.undoes, *change),
        )


def _standing(page: RawPage, kind: str, times: list[int]) -> list[str | None]:
    """For each time, the oldest value that stood just before it."""
    values: list[str | None] = [None] * len(times)
    for since, value, until, _ in sorted(
        (s for s in page.spans if s[3] == kind), key=lambda s: s[:2], reverse=True
    ):
        first, end = bisect_right(times, since), len(times) if until is None else bisect_right(times, until)
        values[first:end] = [value] * (end - first)
    return values


@lru_cache(maxsize=2**16)
def _places(address: str) -> tuple[str | None, ...]:
    names = [subject["name"] for subject in subjects_of("", address, "ip")[1:-1]]
    return (*names, None, None, None)[:3]


def _comment_parts(comment: str) -> tuple[str | None, str]:
    """What the wiki wrote between /* and */, and the rest."""
    found = _SECTION.match(comment)
    return (found[1], comment[found.end() :].strip()) if found else (None, comment)
