"""The first half of a load: files into staged fragments, with a checkpoint every few seconds."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import cycle
from typing import NamedTuple

from kbquality.errors import BadInputError, KbqError
from kbquality.progress import Progress
from kbquality.sources.blocks import Parsed, Ready
from kbquality.sources.files import InputFile, open_file
from kbquality.sources.filters import Wanted
from kbquality.sources.formats import reader_for
from kbquality.sources.records import Wiki
from kbquality.sources.stubs import LARGEST_ID
from kbquality.staging.archive import Archive, Source
from kbquality.staging.filtering import narrowed
from kbquality.staging.fragments import Fragment, pack, pack_entity, pack_events
from kbquality.staging.scratch import Scratch
from kbquality.staging.workers import Workers

CHECKPOINT_SECONDS = 3.0


class Problem(NamedTuple):
    source: int
    text: str


class Records(NamedTuple):
    """What was parsed elsewhere, in place of a file."""

    name: str
    wiki: Wiki
    parsed: Parsed
    fingerprint: str
    size: int = 0


Input = InputFile | Records


class _Place(NamedTuple):
    source: Source
    end: int | None  # in the uncompressed file; None when the file is done
    compressed_bytes: int  # since the last place


class _Spooled(NamedTuple):
    scratch: Scratch
    name: str
    size: int
    parse: Callable[[bytes, Wanted], Parsed]


class _Packed(NamedTuple):
    place: _Place
    fragments: list[Fragment]
    problems: list[BadInputError]


class Reading:
    def __init__(
        self, archive: Archive, scratch: Scratch, wanted: Wanted, skip_bad: bool, progress: Progress
    ) -> None:
        self.wiki = wanted.wiki
        self._wanted = wanted
        self.problems: list[Problem] = []
        self._archive = archive
        self._scratch = scratch
        self._skip_bad = skip_bad
        self._progress = progress

    def read(self, files: list[tuple[Input, Source]], workers: Workers) -> None:
        sizes = [file.size for file, _ in files]
        self._progress.stage("Reading", None if None in sizes else sum(filter(None, sizes)), "bytes")
        # Blocks reach the workers through a ring of files, which is cheaper than a pipe.
        spool = cycle(f"block-{number}" for number in range(workers.in_flight + 1))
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

    def _tasks(self, file: Input, source: Source, spool: Iterator[str]) -> Iterator[tuple[object, ...]]:
        if isinstance(file, Records):
            self._check_wiki(file.wiki, source)
            yield _Place(source, None, 0), file.parsed, self._wanted
            return
        position, ending = 0, Parsed()
        try:
            with open_file(file) as opened:
                reader = reader_for(opened, replace(self._wanted, wiki=self.wiki))
                self._check_wiki(reader.wiki, source)
                wanted = replace(self._wanted, wiki=self.wiki)
                for block in reader.blocks():
                    if block.end > source.read_bytes:
                        place = _Place(source, block.end, opened.position - position)
                        position += place.compressed_bytes
                        if isinstance(block, Ready):
                            yield place, block.parsed, wanted
                        else:
                            self._scratch.overwrite(name := next(spool), block.parts)
                            size = sum(map(len, block.parts))
                            yield place, _Spooled(self._scratch, name, size, block.parse), wanted
        except BadInputError as problem:
            ending = Parsed(problems=[problem])
        yield _Place(source, None, (file.size or position) - position), ending, self._wanted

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


def _storable(parsed: Parsed) -> Parsed:
    """Leaves out, as problems, the revisions that have a number too large for the graph."""
    for found in parsed.pages:
        of_page = max(abs(found.page.id), abs(found.page.namespace))
        for place in reversed(range(len(found.revisions))):
            each = found.revisions[place]
            numbers = each.id, each.parent_id or 0, each.user_id or 0, each.size or 0, each.reverted_by or 0
            if max(of_page, *numbers, -min(numbers)) >= LARGEST_ID:
                cause = f"revision {each.id} has a number that is too large"
                parsed.problems.append(BadInputError(cause, found.page.title, salvageable=True))
                del found.revisions[place], found.texts[place]
    parsed.pages = [found for found in parsed.pages if found.revisions]
    return parsed


def _pack_block(place: _Place, block: _Spooled | Parsed, wanted: Wanted) -> _Packed:
    if isinstance(block, _Spooled):
        block = block.parse(block.scratch.read(block.name, block.size), wanted)
    parsed = narrowed(_storable(block), wanted)
    fragments = [*map(pack, parsed.pages), *map(pack_entity, parsed.entities)]
    if parsed.events:
        fragments.append(pack_events(parsed.events))
    return _Packed(place, fragments, parsed.problems)
