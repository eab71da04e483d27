"""Where a result goes, and in which format."""

import io
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, TextIO

from kbquality.errors import KbqError

Destination = str | os.PathLike[str]


@dataclass(frozen=True)
class Exported:
    files: list[str]
    count: int
    unit: str


def check_destination(path: Destination) -> Path:
    """Lets a caller refuse a file before the work is done."""
    target = Path(path).expanduser()
    if target.is_dir() or not target.parent.is_dir():
        raise KbqError(
            f"Cannot write {path}: {'it is a folder' if target.is_dir() else 'its folder does not exist'}."
        )
    return target


@contextmanager
def binary_output(path: Destination) -> Iterator[BinaryIO]:
    """The file appears only once it is whole. "-" is standard output."""
    if str(path) == "-":
        yield sys.stdout.buffer
        return
    target = check_destination(path)
    if target.exists() and not target.is_file():  # a pipe or a device must not be replaced
        with target.open("wb") as file:
            yield file
        return
    draft = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        with draft.open("wb") as file:
            yield file
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def text_output(path: Destination, encoding: str = "utf-8") -> Iterator[TextIO]:
    with binary_output(path) as file:
        text = io.TextIOWrapper(file, encoding, newline="")
        try:
            yield text
        finally:
            text.detach()


def choose_format(path: Destination, given: str | None, suffixes: Mapping[str, str | None]) -> str:
    """The format given, else the one that the file's name ends in. A name with no ending gets the first."""
    suffix = Path(path).suffix.lower()
    by_suffix = {ending: name for name, ending in suffixes.items()} | {"": next(iter(suffixes))}
    chosen = given.lower() if given else by_suffix.get(suffix)
    if chosen is None or chosen not in suffixes:
        raise KbqError(f'Cannot write "{given or suffix}". Pass --format with one of: {", ".join(suffixes)}.')
    return chosen
