"""Where workers pass on blocks and batches: a folder, or S3-compatible storage."""

import os
import shutil
import uuid
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from kbquality.errors import KbqError

Parts = Sequence[bytes | memoryview]


class Folder(NamedTuple):
    path: Path

    def create(self) -> None:
        self.path.mkdir(parents=True, exist_ok=True)

    def clear(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)

    def exists(self, name: str) -> bool:
        return (self.path / name).exists()

    def read(self, name: str, size: int | None = None) -> bytes:
        with (self.path / name).open("rb") as file:
            return file.read(size)

    def overwrite(self, name: str, parts: Parts) -> None:
        """Older bytes may follow them."""
        (self.path / name).touch()
        with (self.path / name).open("r+b") as file:  # this reuses the pages that the system has cached
            file.writelines(parts)

    def keep(self, name: str, data: bytes) -> None:
        """It outlasts a crash whole, or not at all."""
        draft = self.path / f"{name}.{uuid.uuid4().hex}"
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self.path / name)


class Bucket(NamedTuple):
    url: str  # as pyarrow reads it
    prefix: str

    def create(self) -> None:
        pass

    def clear(self) -> None:
        system, path = self._place("")
        with suppress(OSError):
            system.delete_dir(path.rstrip("/"))

    def exists(self, name: str) -> bool:
        system, path = self._place(name)
        return bool(system.get_file_info(path).is_file)

    def read(self, name: str, size: int | None = None) -> bytes:
        system, path = self._place(name)
        with system.open_input_file(path) as file:
            return bytes(file.read(size))

    def overwrite(self, name: str, parts: Parts) -> None:
        self.keep(name, b"".join(parts))

    def keep(self, name: str, data: bytes) -> None:
        system, path = self._place(name)
        with system.open_output_stream(path) as file:
            file.write(data)

    def _place(self, name: str) -> tuple[Any, str]:
        system, root = _connect(self.url)
        return system, f"{root}/{self.prefix}/{name}"


Scratch = Folder | Bucket


class Kept(NamedTuple):
    """A file that every worker can read."""

    scratch: Scratch
    name: str

    def read_bytes(self) -> bytes:
        return self.scratch.read(self.name)


def scratch_at(place: str, prefix: str) -> Scratch:
    """Only what is under `prefix` is ever written or deleted."""
    return Bucket(place, prefix) if place.startswith("s3://") else Folder(Path(place) / prefix)


def checked_place(place: str | os.PathLike[str]) -> str:
    text = os.fspath(place)
    if "://" not in text and not Path(text).expanduser().is_file():
        return str(Path(text).expanduser().resolve())
    if not text.startswith("s3://") or "@" in text:
        raise KbqError(
            "--staging takes a folder, or s3://BUCKET/PREFIX with the login in AWS_ACCESS_KEY_ID and "
            "AWS_SECRET_ACCESS_KEY."
        )
    return text


@lru_cache(maxsize=4)
def _connect(url: str) -> tuple[Any, str]:
    import pyarrow
    import pyarrow.fs

    try:
        return pyarrow.fs.FileSystem.from_uri(url)
    except pyarrow.ArrowInvalid as error:
        raise KbqError(f"--staging {url} cannot be used: {error}") from None
