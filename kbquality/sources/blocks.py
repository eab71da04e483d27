"""What a reader of one format gives the loader: pieces of a file that any core can parse."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from kbquality.errors import BadInputError
from kbquality.sources.files import OpenFile
from kbquality.sources.filters import Wanted
from kbquality.sources.records import Entity, LogEvent, PageRevisions, Wiki

BLOCK_BYTES = 4 * 2**20  # larger blocks fall out of the processor's cache
MAX_RECORD_BYTES = 64 * 2**20  # Wikimedia's own limit is 3 MB before escaping


@dataclass
class Parsed:
    pages: list[PageRevisions] = field(default_factory=list)
    problems: list[BadInputError] = field(default_factory=list)  # what had to be left out
    entities: list[Entity] = field(default_factory=list)
    events: list[LogEvent] = field(default_factory=list)


class Block(NamedTuple):
    """A worker calls `parse` on the joined parts, so it must pickle.

    The loader applies the filters to what comes out. `parse` only uses them to skip work.
    """

    parts: tuple[bytes | memoryview, ...]
    end: int  # grows from block to block, alike in every reading, so that a load can resume
    parse: Callable[[bytes, Wanted], Parsed]


class Ready(NamedTuple):
    """Records that the reader had to parse itself."""

    parsed: Parsed
    end: int


class Reader(Protocol):
    """Raises BadInputError, to which the loader adds the file's name."""

    wiki: Wiki  # as much as the file says, known once the reader is made

    def __init__(self, file: OpenFile, wanted: Wanted) -> None: ...

    @staticmethod
    def recognises(start: bytes) -> bool:
        """Whether a file that starts so is in this format."""

    def blocks(self) -> Iterator[Block | Ready]: ...


def line_blocks(file: OpenFile, parse: Callable[[bytes, Wanted], Parsed]) -> Iterator[Block]:
    """Whole lines, for a format with a record a line."""
    carried, end = b"", 0
    while data := file.read(BLOCK_BYTES):
        if cut := data.rfind(b"\n") + 1:
            end += len(carried) + cut
            yield Block((carried, memoryview(data)[:cut]), end, parse)
            carried = b""
        carried += data[cut:]
        if len(carried) > MAX_RECORD_BYTES:
            raise BadInputError(f"a line is longer than {MAX_RECORD_BYTES // 2**20} MiB")
    if carried:
        yield Block((carried,), end + len(carried), parse)
