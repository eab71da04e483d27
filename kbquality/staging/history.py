"""One page's history, merged from fragments that may overlap and come in any order."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import msgspec

from kbquality.sources.blocks import BLOCK_BYTES
from kbquality.sources.records import Page, PageRevisions, Revision
from kbquality.staging.fragments import Fragment, order, pack, texts_of, unpack

_CONTENT_RANK = {"lost": 0, "stub": 1, "full": 2, "hidden": 3}


class Held(NamedTuple):
    """A fragment in the archive."""

    id: int
    source: int
    fragment: Fragment


class Entry(msgspec.Struct, gc=False):
    revision: Revision
    holder: Held
    span: tuple[int, int]

    def text(self) -> bytes:
        start, end = self.span
        return texts_of(self.holder.fragment.texts)[start:end] if self.revision.content == "full" else b""


class History(NamedTuple):
    page: Page
    entries: list[Entry]
    is_tidy: bool  # the fragments hold exactly these revisions, one stretch each

    def records(self) -> tuple[Page, list[Revision]]:
        return self.page, [entry.revision for entry in self.entries]

    def repacked(self) -> Iterator[Fragment]:
        found, size = PageRevisions(self.page, [], []), 0
        for entry in self.entries:
            found.revisions.append(entry.revision)
            found.texts.append(entry.text())
            size += len(found.texts[-1]) + 256
            if size > BLOCK_BYTES or entry is self.entries[-1]:
                yield pack(found)
                found, size = PageRevisions(self.page, [], []), 0


def merge(fragments: list[Held], leave_out: frozenset[int] = frozenset()) -> History:
    """The result depends on the revisions alone, not on how they are spread over the fragments."""
    entries: dict[int, Entry] = {}
    pages = []
    for held in fragments:
        page, revisions, spans = unpack(held.fragment)
        # A file gives the title at the time it was made, so the one with the newest revision knows best.
        is_named = not page.title.startswith(("#", "Namespace "))  # some sources can only make a title up
        standing = page.id > 0, is_named, order(revisions[-1])
        pages.append((standing, page.id, page.title, page.namespace, page.entity_id))
        for revision, span in zip(revisions, spans, strict=True):
            entry = Entry(revision, held, span)
            known = entries.get(revision.id)
            entries[revision.id] = entry if known is None else _combined(known, entry)
    for revision_id in leave_out:
        entries.pop(revision_id, None)
    stretches = sorted((held.fragment[1:3], held.fragment[3:5]) for held in fragments)
    is_tidy = len(entries) == sum(held.fragment.revisions for held in fragments) and all(
        earlier[1] < later[0] for earlier, later in pairwise(stretches)
    )
    ordered = sorted(entries.values(), key=lambda entry: order(entry.revision))
    return History(Page(*max(pages)[1:]), ordered, is_tidy)


def _combined(first: Entry, second: Entry) -> Entry:
    """The richer copy fills in the poorer, and what either hides stays hidden."""
    one, other = first.revision, second.revision
    if one == other:
        return first
    richer = max(first, second, key=lambda entry: _CONTENT_RANK[entry.revision.content])
    text_hidden = richer.revision.content == "hidden"
    comment_hidden = one.comment_hidden or other.comment_hidden
    user = max(one, other, key=lambda r: (r.user_name is None, r.user_id or 0, r.user_name, r.user_id == 0))
    revision = Revision(
        id=one.id,
        time=min(one.time, other.time),
        parent_id=max(one.parent_id or 0, other.parent_id or 0) or None,
        user_name=user.user_name,
        user_id=user.user_id,
        user_is_ip=user.user_name is not None and (one.user_is_ip or other.user_is_ip),
        comment=None if comment_hidden else _longest(one.comment, other.comment),
        comment_hidden=comment_hidden,
        minor=one.minor or other.minor,
        content=richer.revision.content,
        size=None if text_hidden else max((r.size for r in (one, other) if r.size is not None), default=None),
        sha1=None if text_hidden else _longest(one.sha1, other.sha1),
        tags=tuple(sorted({*one.tags, *other.tags})),
        by_bot=max((r.by_bot for r in (one, other) if r.by_bot is not None), default=None),
        reverted_by=min(filter(None, (one.reverted_by, other.reverted_by)), default=None),
        named=None if text_hidden else _joined(one.named, other.named),
    )
    return Entry(revision, richer.holder, richer.span)


def _joined(one: tuple[str, ...] | None, other: tuple[str, ...] | None) -> tuple[str, ...] | None:
    return None if one is other is None else tuple(sorted({*(one or ()), *(other or ())}))


def _longest(one: str | None, other: str | None) -> str | None:
    return max(one, other, key=lambda text: (len(text or ""), text or ""))
