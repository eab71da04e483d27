"""From files to batches on disk that are ready for the graph. A failure leaves the loaded data as it was."""

import uuid
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from kbquality.errors import BadInputError, KbqError
from kbquality.progress import Progress
from kbquality.sources.filters import Wanted
from kbquality.sources.records import Wiki
from kbquality.staging import tables
from kbquality.staging.archive import Archive, Source
from kbquality.staging.batches import Batch, PageWork, build_batch
from kbquality.staging.reading import Input, Reading, Records
from kbquality.staging.scratch import Folder, Kept, Scratch, scratch_at
from kbquality.staging.workers import Plan, Workers

BATCH_REVISIONS = 4000
_BATCH_TEXT_BYTES = 256 * 2**20
_SMALL_INPUT_BYTES = 200_000  # done before worker processes would have started


class StagedLoad(msgspec.Struct):
    """A load that the archive has accepted. Its batches are the log from which the graph catches up."""

    number: int
    wiki: Wiki
    files: list[str]
    problems: list[str]
    filters: list[str]
    batches: int
    merging: list[int]  # the batches with rows for tables.MERGED
    reports_reverts: bool
    pages: int
    revisions: int  # new to the store
    with_content: int
    entities: int
    log_events: int
    first_time: int | None
    last_time: int | None
    weight: int  # the work of writing it, in revisions; entities and triples count too


class Staging:
    def __init__(self, archive: Archive, folder: Path) -> None:
        self._archive = archive
        self._folder = folder
        self._scratch = self._scratch_at(archive.fact("staged_at", str))

    @property
    def wiki(self) -> Wiki:
        return self._archive.fact("wiki", Wiki) or Wiki()

    def unfinished(self) -> StagedLoad | None:
        return self._archive.fact("unfinished", StagedLoad)  # type: ignore[no-any-return]

    def batch(self, number: int) -> Batch:
        return msgspec.msgpack.decode(self._scratch.read(f"batch-{number}"), type=Batch)

    def finish(self) -> None:
        self._archive.set_fact("unfinished", None)
        self._move_to(None)
        self._scratch.clear()

    def stage(
        self, files: Sequence[Input], wanted: Wanted, skip_bad: bool, plan: Plan, progress: Progress
    ) -> StagedLoad | None:
        """Read and diff the files. None means that the store holds all that they do."""
        archive = self._archive
        sources = [(file, archive.source(file.fingerprint + wanted.fingerprint, file.name)) for file in files]
        new = {source.id: source for _, source in sources if source.state != "loaded"}
        self._move_to(plan.staging)
        self._drop_other_attempts(new)
        if not new:
            return None
        self._scratch.create()
        resumed = any(source.state == "read" or source.read_bytes for source in new.values())
        if resumed:
            progress.note("Resuming where the last load of these files stopped.")
        wiki = (archive.fact("staged_wiki", Wiki) or Wiki()) if resumed else self.wiki
        wanted = replace(wanted, wiki=wiki.completed_by(wanted.wiki))
        if members := wanted.members_file:
            self._scratch.keep(members.name, members.read_bytes())
            wanted = replace(wanted, members_file=Kept(self._scratch, members.name))
        reading = Reading(archive, self._scratch, wanted, skip_bad, progress)
        small = (
            all(file.size is not None for file in files)
            and sum(f.size or 0 for f in files) < _SMALL_INPUT_BYTES
        )
        with Workers(
            plan._replace(processes=plan.processes or (1 if small else None)), self._scratch
        ) as pool:
            reading.read([each for each in sources if each[1].state == "reading"], pool)
            if not archive.staged_weight():
                with archive.transaction():
                    for source in new.values():
                        archive.discard(source)
                raise _nothing_read(files, reading, wanted)
            with archive.transaction():
                load = self._accept(reading, new, wanted, pool, progress)
                for file, source in sources:
                    if isinstance(file, Records):
                        archive.forget_source(source.id)
        if load is None:
            self.finish()
        return load

    def _drop_other_attempts(self, wanted: dict[int, Source]) -> None:
        with self._archive.transaction():
            for source in self._archive.staged_sources():
                if source.id not in wanted:
                    self._archive.discard(source)
            # Batches are good only for the very files that they were built from.
            is_same = self._archive.fact("attempt", list[int]) == sorted(wanted)
            if not is_same or any(source.state != "read" for source in wanted.values()):
                self._scratch.clear()
            self._archive.set_fact("attempt", sorted(wanted))

    def _accept(
        self, reading: Reading, sources: dict[int, Source], wanted: Wanted, pool: Workers, progress: Progress
    ) -> StagedLoad | None:
        archive = self._archive
        weight = archive.staged_weight()
        progress.stage("Comparing revisions", weight, "revisions")
        tasks = (
            (pages, reading.wiki, self._scratch, f"batch-{number}")
            for number, pages in enumerate(_grouped(archive.staged_work()))
        )
        counts, times, batches, rewriting, merging = Counter[str](), [], 0, [], []
        for batch, revisions in pool.map(_build_to_disk, tasks):
            for source_id, page, cause in batch.unreadable:
                reading.report(sources[source_id], BadInputError(cause, page, salvageable=True))
            if batch.dropped_fragments:
                rewriting.append(batches)
            if any(table.name in batch.parquet for table in tables.MERGED):
                merging.append(batches)
            counts.update(batch.counts)
            times += [time for time in (batch.first_time, batch.last_time) if time is not None]
            batches += 1
            progress.advance(revisions)
        for batch in map(self.batch, rewriting):
            archive.replace(batch.dropped_fragments, batch.new_fragments)
        archive.accept_staged()
        for problem in reading.problems:
            archive.forget_fingerprint(problem.source)
        if not (counts["pages"] or counts["entities"] or counts["log_events"]):
            return None
        load = StagedLoad(
            number=(archive.fact("loads", int) or 0) + 1,
            wiki=reading.wiki,
            files=list(dict.fromkeys(source.name for source in sources.values())),
            problems=[problem.text for problem in reading.problems],
            filters=list(wanted.options),
            batches=batches,
            merging=merging,
            reports_reverts=bool(counts["reported_reverts"] or archive.fact("reports_reverts", bool)),
            pages=counts["pages"],
            revisions=counts["revisions"],
            with_content=counts["with_content"],
            entities=counts["entities"],
            log_events=counts["log_events"],
            first_time=min(times, default=None),
            last_time=max(times, default=None),
            weight=weight,
        )
        facts = {"wiki": load.wiki, "loads": load.number, "reports_reverts": load.reports_reverts}
        for name, value in (*facts.items(), ("unfinished", load)):
            archive.set_fact(name, value)
        return load

    def _move_to(self, place: str | None) -> None:
        """The archive notes the place, as an interrupted load is finished from there."""
        if place != self._archive.fact("staged_at", str):
            with suppress(KbqError):  # an address that was mistyped holds nothing
                self._scratch.clear()
            self._archive.set_fact("staged_as", f"kbq-{uuid.uuid4().hex}")
            self._archive.set_fact("staged_at", place)
            self._scratch = self._scratch_at(place)

    def _scratch_at(self, place: str | None) -> Scratch:
        return scratch_at(place, self._archive.fact("staged_as", str)) if place else Folder(self._folder)


def _nothing_read(files: Sequence[Input], reading: Reading, wanted: Wanted) -> KbqError:
    if reading.problems:
        return KbqError(f"{reading.problems[0].text}. Nothing else can be read; mend it or fetch it again.")
    names = ", ".join(file.name for file in files[:3])
    if wanted.options:
        return KbqError(f"{names}: nothing there matches {' '.join(wanted.options)}. Nothing was loaded.")
    return KbqError(f"{names}: no revisions found, nor entities, blocks or rights. Load a history dump.")


def _grouped(pages: Iterator[PageWork]) -> Iterator[list[PageWork]]:
    group, revisions, text_bytes = [], 0, 0
    for work in pages:
        group.append(work)
        for held in work.staged if work.extends else work.staged + work.stored:
            revisions += held.fragment.weight
            text_bytes += held.fragment.text_bytes
        if revisions >= BATCH_REVISIONS or text_bytes >= _BATCH_TEXT_BYTES:
            yield group
            group, revisions, text_bytes = [], 0, 0
    if group:
        yield group


def _build_to_disk(pages: list[PageWork], wiki: Wiki, scratch: Scratch, name: str) -> tuple[Batch, int]:
    """Return the batch less its bulk, and how many staged revisions it covers."""
    fragments = [held.id for work in pages for held in work.staged]
    batch = msgspec.msgpack.decode(scratch.read(name), type=Batch) if scratch.exists(name) else None
    if batch is None or batch.built_from != fragments:  # the last attempt may have grouped pages otherwise
        batch = msgspec.structs.replace(build_batch(pages, wiki), built_from=fragments)
        scratch.keep(name, msgspec.msgpack.encode(batch))
    revisions = sum(held.fragment.weight for work in pages for held in work.staged)
    return msgspec.structs.replace(
        batch, parquet=dict.fromkeys(batch.parquet, b""), new_fragments=[]
    ), revisions
