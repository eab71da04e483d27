"""Applies a load's filters to what a reader parsed, before anything is stored or compared."""

from collections.abc import Iterator

from kbquality.changes.entity import EntityDiff, EntityState, UnreadableEntityError
from kbquality.changes.naming import named_items
from kbquality.changes.summary import parse_summary
from kbquality.sources.blocks import Parsed
from kbquality.sources.entity_ids import keeps_entity
from kbquality.sources.filters import Wanted
from kbquality.sources.records import Entity, PageRevisions, Revision
from kbquality.staging.fragments import order


def narrowed(parsed: Parsed, wanted: Wanted) -> Parsed:
    if wanted.keeps_all:
        return parsed
    return Parsed(
        [kept for found in parsed.pages if (kept := _narrowed_page(found, wanted))],
        parsed.problems,
        [entity for entity in parsed.entities if _is_wanted(entity, wanted)],
        [event for event in parsed.events if wanted.covers(event.time)],
    )


def _is_wanted(entity: Entity, wanted: Wanted) -> bool:
    return keeps_entity(wanted, entity.id) and (entity.time is None or wanted.covers(entity.time))


def _narrowed_page(found: PageRevisions, wanted: Wanted) -> PageRevisions | None:
    page, members = found.page, wanted.members
    if wanted.namespaces is not None and page.namespace not in wanted.namespaces:
        return None
    pairs: Iterator[tuple[Revision, bytes]] = zip(found.revisions, found.texts, strict=True)
    if members is not None and page.entity_id not in members:
        if page.entity_id is None:
            return None
        pairs = ((revision, b"") for revision in _naming_members(pairs, members))
    kept = [pair for pair in pairs if wanted.covers(pair[0].time)]
    return PageRevisions(page, [pair[0] for pair in kept], [pair[1] for pair in kept]) if kept else None


def _naming_members(pairs: Iterator[tuple[Revision, bytes]], members: frozenset[str]) -> Iterator[Revision]:
    """As stubs: with some of its content, the item would pass for loaded."""
    state, previous = EntityState(), None  # the revision whose content the state holds
    for revision, text in sorted(pairs, key=lambda pair: order(pair[0])):
        summary = parse_summary(revision.comment or "", True)
        diff = _diff(state, text) if revision.content == "full" else None
        is_own = not revision.follows_gap(previous) if previous else revision.parent_id is None
        previous = revision if diff else None
        named = named_items(summary, diff if is_own else None) & members
        if named or summary.first_item in members:
            if revision.content == "full":
                revision.content = "stub"
                revision.named = tuple(sorted(named)) if is_own and diff else None
            yield revision


def _diff(state: EntityState, text: bytes) -> EntityDiff | None:
    try:
        return state.advance(text)
    except UnreadableEntityError:
        return None
