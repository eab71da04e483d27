"""The first half of a load: files into staged fragments, with a checkpoint every few seconds."""

import time
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

from kbquality.errors import BadInputError, KbqError
from kbquality.progress import Progress
from kbquality.sources.files import InputFile, open_file
from kbquality.sources.records import Wiki
from kbquality.sources.xml_blocks import ExportReader
from kbquality.sources.xml_export import Site, parse_block
from kbquality.staging.archive import Archive, Source
from kbquality.staging.fragments import Fragment, pack
from kbquality.staging.workers import Workers

CHECKPOINT_SECONDS = 3.0


class Problem(NamedTuple):
    source: int
    text: str


class _Place(NamedTuple):
    source: Source
    end: int | None  # in the uncompressed file; None when the file is done
    compressed_bytes: int  # since the last place


class _Packed(NamedTuple):
    place: _Place
    fragments: list[Fragment]
    problems: list[BadInputError]


class Reading:
    def __init__(self, archive: Archive, spool: Path, wiki: Wiki, skip_bad: bool, progress: Progress) -> None:
        self.wiki = wiki
        self.problems: list[Problem] = []
        self._archive = archive
        self._spool = spool
        self._skip_bad = skip_bad
        self._progress = progress

    def read(self, files: list[tuple[InputFile, Source]], workers: Workers) -> None:
        sizes = [file.size for file, _ in files]
        self._progress.stage("Reading", None if None in sizes else sum(filter(None, sizes)), "bytes")
        # Blocks reach the workers through a ring of files, which is cheaper than a pipe.
        spool = cycle(self._spool / f"block-{number}" for number in range(workers.in_flight + 1))
        results = workers.map(_pack_block, (task for each in files for task in self._tasks(*each, spool)))
        done = False
        while not done:
            with self._archive.transaction():
                deadline = time.monotonic() + CHECKPOINT_SECONDS
                for packed in results:
                    self._keep(packed)
                    if time.monotonic() > deadline:
                        break
                else:
                    done = True

    def report(self, source: Source, problem: BadInputError) -> None:
        text = problem.in_file(source.name)
        if not (self._skip_bad and problem.salvageable):
            remedy = " Fetch the file again, or pass --skip-bad to load what can be read of it."
            raise KbqError(f"{text}. Nothing was loaded.{remedy if problem.salvageable else ''}")
        self.problems.append(Problem(source.id, text))

    def _tasks(self, file: InputFile, source: Source, spool: Iterator[Path]) -> Iterator[tuple[object, ...]]:
        position, problems = 0, []
        try:
            with open_file(file) as opened:
                reader = ExportReader(opened)
                self._check_wiki(reader.site.wiki, source)
                for block in reader.blocks():
                    if block.end > source.read_bytes:
                        place = _Place(source, block.end, opened.position - position)
                        position += place.compressed_bytes
                        yield place, *_spooled(block.parts, next(spool)), reader.site, []
        except BadInputError as problem:
            problems = [problem]
        yield _Place(source, None, (file.size or position) - position), None, 0, None, problems

    def _check_wiki(self, wiki: Wiki, source: Source) -> None:
        if wiki.differs_from(self.wiki):
            raise KbqError(
                f"{source.name} is from {wiki.name}, but this store is for {self.wiki.name}. "
                "Nothing was loaded. Give each wiki a folder of its own with --store."
            )
        self.wiki = self.wiki.completed_by(wiki)

    def _keep(self, packed: _Packed) -> None:
        source, end, compressed_bytes = packed.place
        for problem in packed.problems:
            self.report(source, problem)
        self._archive.stage(source.id, packed.fragments)
        # Past a problem there is no checkpoint, so that a resumed load meets it again.
        if all(problem.source != source.id for problem in self.problems):
            self._archive.mark(source.id, "reading" if end else "read", end or 0)
        self._archive.set_fact("staged_wiki", self.wiki)
        self._progress.advance(compressed_bytes, sum(fragment.revisions for fragment in packed.fragments))


def _spooled(parts: tuple[bytes | memoryview, ...], path: Path) -> tuple[Path, int]:
    path.touch()
    with path.open("r+b") as file:  # overwriting in place reuses the pages that the system has cached
        file.writelines(parts)
        return path, file.tell()


def _pack_block(
    place: _Place, path: Path | None, size: int, site: Site, problems: list[BadInputError]
) -> _Packed:
    if path is None:
        return _Packed(place, [], problems)
    with path.open("rb") as file:
        parsed = parse_block(file.read(size), site)
    return _Packed(place, [pack(found) for found in parsed.pages], parsed.problems)
