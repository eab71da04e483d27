"""From files to batches on disk that are ready for the graph. A failure leaves the loaded data as it was."""

import os
import shutil
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import msgspec

from kbquality.errors import BadInputError, KbqError
from kbquality.progress import Progress
from kbquality.sources.files import InputFile
from kbquality.sources.records import Wiki
from kbquality.staging.archive import Archive, Source
from kbquality.staging.batches import Batch, PageWork, build_batch
from kbquality.staging.reading import Reading
from kbquality.staging.workers import Workers

BATCH_REVISIONS = 4000
_BATCH_TEXT_BYTES = 256 * 2**20
_SMALL_INPUT_BYTES = 200_000  # done before worker processes would have started


class StagedLoad(msgspec.Struct):
    """A load that the archive has accepted. Its batches are the log from which the graph catches up."""

    number: int
    wiki: Wiki
    files: list[str]
    problems: list[str]
    batches: int
    pages: int
    revisions: int  # new to the store
    with_content: int
    first_time: int | None
    last_time: int | None


class Staging:
    def __init__(self, archive: Archive, folder: Path) -> None:
        self._archive = archive
        self._folder = folder

    def unfinished(self) -> StagedLoad | None:
        return self._archive.fact("unfinished", StagedLoad)  # type: ignore[no-any-return]

    def batch(self, number: int) -> Batch:
        return msgspec.msgpack.decode(self._batch_path(number).read_bytes(), type=Batch)

    def finish(self) -> None:
        self._archive.set_fact("unfinished", None)
        shutil.rmtree(self._folder, ignore_errors=True)

    def stage(
        self, files: list[InputFile], skip_bad: bool, workers: int | None, progress: Progress
    ) -> StagedLoad | None:
        """Read and diff the files. None means that the store holds all that they do."""
        archive = self._archive
        sources = [(file, archive.source(file.fingerprint, file.name)) for file in files]
        wanted = {source.id: source for _, source in sources if source.state != "loaded"}
        self._drop_other_attempts(wanted)
        if not wanted:
            return None
        self._folder.mkdir(parents=True, exist_ok=True)
        resumed = any(source.state == "read" or source.read_bytes for source in wanted.values())
        if resumed:
            progress.note("Resuming where the last load of these files stopped.")
        wiki = archive.fact("staged_wiki" if resumed else "wiki", Wiki) or Wiki()
        reading = Reading(archive, self._folder, wiki, skip_bad, progress)
        small = (
            all(file.size is not None for file in files)
            and sum(f.size or 0 for f in files) < _SMALL_INPUT_BYTES
        )
        with Workers(workers or (1 if small else None)) as pool:
            reading.read([each for each in sources if each[1].state == "reading"], pool)
            if not archive.staged_revisions():
                with archive.transaction():
                    for source in wanted.values():
                        archive.discard(source)
                if reading.problems:
                    raise KbqError(f"{reading.problems[0].text}. No revision can be read; fetch it again.")
                raise KbqError(
                    f"{', '.join(file.name for file in files[:3])}: no revisions found. Load a history dump."
                )
            with archive.transaction():
                load = self._accept(reading, wanted, pool, progress)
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
                shutil.rmtree(self._folder, ignore_errors=True)
            self._archive.set_fact("attempt", sorted(wanted))

    def _accept(
        self, reading: Reading, sources: dict[int, Source], pool: Workers, progress: Progress
    ) -> StagedLoad | None:
        archive = self._archive
        progress.stage("Comparing revisions", archive.staged_revisions(), "revisions")
        tasks = (
            (pages, reading.wiki, self._batch_path(number))
            for number, pages in enumerate(_grouped(archive.staged_work()))
        )
        counts, times, batches, rewriting = Counter[str](), [], 0, []
        for batch, revisions in pool.map(_build_to_disk, tasks):
            for source_id, page, cause in batch.unreadable:
                reading.report(sources[source_id], BadInputError(cause, page, salvageable=True))
            if batch.dropped_fragments:
                rewriting.append(batches)
            counts.update(batch.counts)
            times += [time for time in (batch.first_time, batch.last_time) if time is not None]
            batches += 1
            progress.advance(revisions)
        for batch in map(self.batch, rewriting):
            archive.replace(batch.dropped_fragments, batch.new_fragments)
        archive.accept_staged()
        for problem in reading.problems:
            archive.forget_fingerprint(problem.source)
        if not counts["pages"]:
            return None
        load = StagedLoad(
            number=(archive.fact("loads", int) or 0) + 1,
            wiki=reading.wiki,
            files=[source.name for source in sources.values()],
            problems=[problem.text for problem in reading.problems],
            batches=batches,
            pages=counts["pages"],
            revisions=counts["revisions"],
            with_content=counts["with_content"],
            first_time=min(times),
            last_time=max(times),
        )
        for name, value in (("wiki", load.wiki), ("loads", load.number), ("unfinished", load)):
            archive.set_fact(name, value)
        return load

    def _batch_path(self, number: int) -> Path:
        return self._folder / f"batch-{number}"


def _grouped(pages: Iterator[PageWork]) -> Iterator[list[PageWork]]:
    group, revisions, text_bytes = [], 0, 0
    for work in pages:
        group.append(work)
        for held in work.staged if work.extends else work.staged + work.stored:
            revisions += held.fragment.revisions
            text_bytes += held.fragment.text_bytes
        if revisions >= BATCH_REVISIONS or text_bytes >= _BATCH_TEXT_BYTES:
            yield group
            group, revisions, text_bytes = [], 0, 0
    if group:
        yield group


def _build_to_disk(pages: list[PageWork], wiki: Wiki, path: Path) -> tuple[Batch, int]:
    """Return the batch less its bulk, and how many staged revisions it covers."""
    fragments = [held.id for work in pages for held in work.staged]
    batch = msgspec.msgpack.decode(path.read_bytes(), type=Batch) if path.exists() else None
    if batch is None or batch.built_from != fragments:  # the last attempt may have grouped pages otherwise
        batch = msgspec.structs.replace(build_batch(pages, wiki), built_from=fragments)
        draft = path.with_suffix(f".{os.getpid()}")
        with draft.open("wb") as file:
            file.write(msgspec.msgpack.encode(batch))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    revisions = sum(held.fragment.revisions for work in pages for held in work.staged)
    return msgspec.structs.replace(batch, parquet={}, new_fragments=[]), revisions
