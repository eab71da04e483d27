"""Turns the fragments of some pages into a batch: graph tables, and what the archive should keep."""

import io
from collections import Counter
from typing import NamedTuple

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from kbquality.changes.entity import Statement, UnreadableEntityError
from kbquality.changes.snapshots import Snapshot, read_snapshot
from kbquality.changes.survival import WINDOW
from kbquality.sources.entity_ids import title_of
from kbquality.sources.records import LogEvent, Page, Wiki
from kbquality.staging import tables
from kbquality.staging.builder import PageBuilder, Rows
from kbquality.staging.fragments import Fragment, entity_of, events_of
from kbquality.staging.history import Entry, Held, History, merge

# Times stay seconds since 1970 until they reach Neo4j.
_ARROW_TYPES = {
    "string": pa.string(),
    "long": pa.int64(),
    "double": pa.float64(),
    "boolean": pa.bool_(),
    "datetime": pa.int64(),
}


class PageWork(NamedTuple):
    stored: list[Held]  # with `extends`, only the last few
    staged: list[Held]
    extends: bool  # every staged revision comes after the stored ones
    stored_revisions: int
    strays: frozenset[int]  # revisions that belong to another page now


class Unreadable(NamedTuple):
    source: int
    page: str
    cause: str


class Batch(msgspec.Struct):
    parquet: dict[str, bytes] = {}
    built_from: list[int] = []  # the ids of the staged fragments
    dropped_fragments: list[int] = []
    new_fragments: list[Fragment] = []
    unreadable: list[Unreadable] = []
    counts: dict[str, int] = {}
    first_time: int | None = None  # of the revisions written
    last_time: int | None = None

    def table(self, table: tables.Table) -> pa.Table:
        data = self.parquet.get(table.name)
        return pq.ParquetFile(pa.BufferReader(data)).read() if data else _schema(table).empty_table()


def build_batch(pages: list[PageWork], wiki: Wiki) -> Batch:
    batch, rows, counts = Batch(), Rows(), Counter[str]()
    for work in pages:
        _build_page(work, wiki, rows, batch, counts)
    batch.counts = dict(counts)
    for table in tables.ALL:
        if found := rows.of(table):
            batch.parquet[table.name] = _as_parquet(table, found)
    return batch


def _build_page(work: PageWork, wiki: Wiki, rows: Rows, batch: Batch, counts: Counter[str]) -> None:
    stored, staged = ([held for held in each if held.fragment.revisions] for each in work[:2])
    others, new_others = _without_revisions(work, batch)
    if others and others[0].fragment.holds_events:
        events = events_of(others[0].fragment) if new_others else []
        rows.tables[tables.LOG_EVENTS.name] += map(_event_row, events)
        counts["log_events"] += len(events)
        return
    snapshots = _snapshots(others, batch)
    new_others -= len(others) - len(snapshots)
    replaced = staged if work.extends else stored + staged
    if replaced:
        history = merge(replaced, work.strays)
    else:
        history = History(_page_without_history(others[0].fragment.page, snapshots), [], True)
    known = merge(stored) if stored else None
    if not (work.extends or new_others) and (known.records() == history.records() if known else not staged):
        batch.dropped_fragments += [held.id for held in staged]
        return
    page = history.page
    if known and work.extends:
        builder = _resumed(known, history, wiki, work.stored_revisions)
    else:
        builder = PageBuilder(page, wiki, 0)
        if work.stored:
            rows.tables[tables.REBUILT.name].append(builder.owner)
    builder.write_to(rows)
    problems = len(batch.unreadable)
    for entry in history.entries:
        _add(builder, entry, page.title, batch)
    if snapshots:
        builder.catch_up(snapshots)
        counts["entities"] += new_others > 0
    if history.entries or snapshots:
        builder.finish()
    if history.entries:
        _count(history, None if work.extends else known, batch, counts)
    if not history.is_tidy or len(batch.unreadable) > problems:
        batch.dropped_fragments += [held.id for held in replaced]
        batch.new_fragments += history.repacked()


def _without_revisions(work: PageWork, batch: Batch) -> tuple[list[Held], int]:
    """Those fragments, each once, and how many are new."""
    found = {held.fragment: held for held in work.stored if not held.fragment.revisions}
    stored = len(found)
    for held in work.staged:
        if not held.fragment.revisions and found.setdefault(held.fragment, held) is not held:
            batch.dropped_fragments.append(held.id)
    return list(found.values()), len(found) - stored


def _snapshots(copies: list[Held], batch: Batch) -> list[Snapshot]:
    snapshots = []
    for held in copies:
        try:
            snapshots.append(read_snapshot(entity_of(held.fragment)))
        except UnreadableEntityError as error:
            batch.unreadable.append(Unreadable(held.source, held.fragment.page, f"it is no entity ({error})"))
            batch.dropped_fragments.append(held.id)
    return snapshots


def _page_without_history(entity_id: str, snapshots: list[Snapshot]) -> Page:
    """RDF labels the entities that it names as values. With no title, those do not count as loaded."""
    is_described = any(
        each.is_original
        or each.versions
        or any(isinstance(loose, Statement) for loose in reversed(each.loose))
        for each in snapshots
    )
    return Page(0, title_of(entity_id) if is_described else "", 0, entity_id)


def _event_row(event: LogEvent) -> tuple[object, ...]:
    groups = [None if each is None else ",".join(sorted(each)) for each in (event.groups, event.old_groups)]
    return (
        f"{event.type} {event.time} {event.target}",
        f"{event.action} {event.target}",
        *(event.id, event.type, event.action, event.time, event.target, event.until, *groups),
        "bot" in (*(event.groups or ()), *(event.old_groups or ())) or None,
    )


def _resumed(known: History, history: History, wiki: Wiki, stored_revisions: int) -> PageBuilder:
    """A builder as it stood after the stored revisions, from replaying the last few."""
    before_window = max(len(known.entries) - WINDOW - 1, 0)
    with_content = (i for i in range(before_window, -1, -1) if known.entries[i].revision.content == "full")
    replayed = known.entries[next(with_content, before_window) :]
    builder = PageBuilder(history.page, wiki, stored_revisions - len(replayed))
    for entry in replayed:
        builder.add(entry.revision, entry.text())
    return builder


def _add(builder: PageBuilder, entry: Entry, title: str, batch: Batch) -> None:
    try:
        builder.add(entry.revision, entry.text())
    except UnreadableEntityError as error:
        cause = f"revision {entry.revision.id} does not hold readable entity JSON ({error})"
        batch.unreadable.append(Unreadable(entry.holder.source, title, cause))
        entry.revision.content = "lost"
        builder.add(entry.revision, b"")


def _count(history: History, known: History | None, batch: Batch, counts: Counter[str]) -> None:
    before = {entry.revision.id: entry.revision.content for entry in known.entries} if known else {}
    counts["pages"] += 1
    for revision in (entry.revision for entry in history.entries):
        counts["revisions"] += revision.id not in before
        counts["reported_reverts"] += revision.reverted_by is not None
        # A revision that the store holds can gain its content, or have it hidden.
        counts["with_content"] += (revision.content == "full") - (before.get(revision.id) == "full")
    first, last = history.entries[0].revision.time, history.entries[-1].revision.time
    batch.first_time = first if batch.first_time is None else min(first, batch.first_time)
    batch.last_time = last if batch.last_time is None else max(last, batch.last_time)


def _schema(table: tables.Table) -> pa.Schema:
    return pa.schema([(column.name, _ARROW_TYPES[column.type]) for column in table.columns])


def _as_parquet(table: tables.Table, rows: list[list[object]]) -> bytes:
    schema = _schema(table)
    columns = [
        pa.array(values, kind) for values, kind in zip(zip(*rows, strict=True), schema.types, strict=True)
    ]
    file = io.BytesIO()
    pq.write_table(
        pa.table(columns, schema=schema),
        file,
        compression="lz4",
        use_dictionary=False,
        write_statistics=False,
    )
    return file.getvalue()
