"""The files that a user names, opened whatever their compression."""

import bz2
import gzip
import io
import lzma
import os
import re
import sys
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, cast

from kbquality.errors import KbqError

_DUMP_NAME = re.compile(r"\.xml\b|\.(gz|bz2|xz|lzma|zst|7z)$", re.IGNORECASE)


@dataclass(frozen=True)
class InputFile:
    path: Path | None  # None is standard input
    size: int | None
    fingerprint: str  # changes when the file does

    @property
    def name(self) -> str:
        return _as_text(self.path or "standard input")


def find_files(sources: Iterable[str | os.PathLike[str]]) -> list[InputFile]:
    """Each file once. A folder gives the XML and compressed files anywhere below it."""
    found: dict[str, InputFile] = {}
    for source in sources:
        if source == "-":
            found["-"] = InputFile(None, None, uuid.uuid4().hex)
            continue
        for path in _paths(source):
            info = path.stat()
            fingerprint = f"{_as_text(path.resolve())}:{info.st_size}:{info.st_mtime_ns}"
            if path.is_file():
                found[fingerprint] = InputFile(path, info.st_size, fingerprint)
            else:
                found[fingerprint] = InputFile(path, None, uuid.uuid4().hex)
    return list(found.values())


def _as_text(path: str | Path) -> str:
    """A file's name can hold bytes that are no UTF-8, which neither SQLite nor Neo4j would take."""
    return os.fsencode(path).decode(errors="backslashreplace")


def _paths(source: str | os.PathLike[str]) -> list[Path]:
    if re.match(r"https?://", str(source)):
        raise KbqError(f"{source} is an address. Download it, or pipe it in: curl -sL ADDRESS | kbq load -")
    path = Path(source).expanduser()
    if source == "" or not path.exists():
        raise KbqError(f'There is no file or folder "{source}".')
    if not path.is_dir():
        return [path]
    dumps = [
        each
        for each in sorted(path.rglob("*"))
        if each.is_file() and _DUMP_NAME.search(each.name) and not each.name.startswith(".")
    ]
    if not dumps:
        raise KbqError(f"{path} holds no XML or compressed files. Name a dump such as history.xml.bz2.")
    return dumps


class OpenFile:
    def __init__(self, raw: io.BufferedReader, content: BinaryIO) -> None:
        self._raw = raw
        self._content = content

    def read(self, size: int) -> bytes:
        try:
            return self._content.read(size)
        except EOFError:
            raise
        except Exception as error:  # each decompressor has error types of its own
            raise DamagedError(str(error) or type(error).__name__) from error

    @property
    def position(self) -> int:
        """How far into the compressed bytes the reading is."""
        return self._raw.tell() if self._raw.seekable() else 0


class DamagedError(Exception):
    """The decompressor gave up."""


@contextmanager
def open_file(file: InputFile) -> Iterator[OpenFile]:
    with file.path.open("rb") if file.path else nullcontext(sys.stdin.buffer) as stream:
        raw = cast(io.BufferedReader, stream)
        with _decompressed(raw) as content:
            yield OpenFile(raw, content)


def _decompressed(raw: io.BufferedReader) -> Any:
    magic = raw.peek(6)
    if magic.startswith(b"\x1f\x8b"):
        return gzip.open(raw)
    if magic.startswith((b"\xfd7zXZ", b"\x5d\x00\x00")):
        return lzma.open(raw)
    if magic.startswith((b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18")):
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd
        return zstd.open(raw, options={zstd.DecompressionParameter.window_log_max: 31})
    if magic.startswith(b"BZh"):
        import indexed_bzip2

        return indexed_bzip2.open(raw, parallelization=os.cpu_count()) if raw.seekable() else bz2.open(raw)
    if magic.startswith(b"7z\xbc\xaf"):
        from kbquality.sources.seven_zip import SevenZipStream

        return SevenZipStream(raw)
    return nullcontext(raw)
