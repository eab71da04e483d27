"""The files that a user names, opened whatever their compression."""

import bz2
import gzip
import io
import lzma
import os
import re
import sys
import uuid
from collections.abc import Callable, Iterable, Iterator
from compression import zstd
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from kbquality.errors import BadInputError, KbqError

_DUMP_NAME = re.compile(
    r"\.xml\b|\.(gz|bz2|xz|lzma|zst|7z|json|jsonl|ndjson|nt|ttl|tsv|csv|parquet)$", re.IGNORECASE
)
CUT_SHORT = "it is cut short"
_START_BYTES = 2**16


@dataclass(frozen=True)
class InputFile:
    name: str
    size: int | None
    fingerprint: str  # changes when the file does
    open: Callable[[], AbstractContextManager[Any]]  # gives an io.BufferedReader


def find_files(sources: Iterable[str | os.PathLike[str]]) -> list[InputFile]:
    """Each file once. A folder gives the data files anywhere below it."""
    files = [one_file(path) for source in sources for path in _paths(source)]
    return list({file.fingerprint: file for file in files}.values())


def one_file(source: str | os.PathLike[str]) -> InputFile:
    if str(source) == "-":
        return InputFile("standard input", None, uuid.uuid4().hex, lambda: nullcontext(sys.stdin.buffer))
    path = Path(source).expanduser()
    info = path.stat()
    version = f"{_as_text(path.resolve())}:{info.st_size}:{info.st_mtime_ns}"
    size, fingerprint = (info.st_size, version) if path.is_file() else (None, uuid.uuid4().hex)
    return InputFile(_as_text(path), size, fingerprint, partial(path.open, "rb"))


def _as_text(path: str | Path) -> str:
    """A file's name can hold bytes that are no UTF-8, which neither SQLite nor Neo4j would take."""
    return os.fsencode(path).decode(errors="backslashreplace")


def _paths(source: str | os.PathLike[str]) -> list[Path]:
    path = Path(source).expanduser()
    if source == "" or not (source == "-" or path.exists()):
        is_id = re.fullmatch(r"[Qq]\d+", str(source))
        hint = f" To fetch it, give --item {source} or --class {source}." if is_id else ""
        raise KbqError(f'There is no file or folder "{source}".{hint}')
    if not path.is_dir():
        return [path]
    dumps = [
        each
        for each in sorted(path.rglob("*"))
        if each.is_file() and _DUMP_NAME.search(each.name) and not each.name.startswith(".")
    ]
    if not dumps:
        raise KbqError(f"{path} holds no data files. Name a dump such as history.xml.bz2.")
    return dumps


class OpenFile(io.RawIOBase):
    """The uncompressed bytes. Reading past a cut or damage raises BadInputError."""

    def __init__(self, name: str, raw: io.BufferedReader, content: BinaryIO) -> None:
        self.name = name
        self.failure: BadInputError | None = None
        self._raw = raw
        self._content = content
        self.start = self._unread = self._fetch(_START_BYTES)

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        """It may give fewer bytes than asked, and gives none only at the end."""
        if size < 0:
            return b"".join(iter(partial(self.read, 2**22), b""))
        data, self._unread = self._unread[:size], self._unread[size:]
        data = data or self._fetch(size)
        if size and not data and self.failure:
            raise self.failure
        return data

    def readinto(self, buffer: Any) -> int:
        data = self.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    @property
    def position(self) -> int:
        """How far into the compressed bytes the reading is."""
        try:
            return self._raw.tell()
        except OSError:  # a pipe
            return 0

    def _fetch(self, size: int) -> bytes:
        try:
            return b"" if self.failure else self._content.read(size)
        except KbqError:  # from a download
            raise
        except EOFError:
            self.failure = BadInputError(CUT_SHORT, salvageable=True)
        except Exception as error:  # each decompressor has error types of its own
            cause = f"it cannot be decompressed ({str(error) or type(error).__name__})"
            self.failure = BadInputError(cause, salvageable=True)
        return b""


@contextmanager
def open_file(file: InputFile) -> Iterator[OpenFile]:
    with file.open() as raw, _decompressed(raw) as content:
        yield OpenFile(file.name, raw, content)


def _decompressed(raw: io.BufferedReader) -> Any:
    magic = raw.peek(6)
    if magic.startswith(b"\x1f\x8b"):
        return gzip.open(raw)
    if magic.startswith((b"\xfd7zXZ", b"\x5d\x00\x00")):
        return lzma.open(raw)
    if magic.startswith((b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18")):
        return zstd.open(raw, options={zstd.DecompressionParameter.window_log_max: 31})
    if magic.startswith(b"BZh"):
        import indexed_bzip2

        return indexed_bzip2.open(raw, parallelization=os.cpu_count()) if raw.seekable() else bz2.open(raw)
    if magic.startswith(b"7z\xbc\xaf"):
        from kbquality.sources.seven_zip import SevenZipStream

        return SevenZipStream(raw)
    return nullcontext(raw)
