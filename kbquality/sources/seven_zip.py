"""A 7z archive as a stream. py7zr only pushes, so it runs in a thread and writes into a pipe."""

import os
import threading
from typing import BinaryIO, Self

import py7zr
from py7zr.io import NullIO, Py7zIO, WriterFactory


class _Pipe(NullIO, WriterFactory):
    def __init__(self, end: BinaryIO) -> None:
        self._end = end

    def create(self, filename: str) -> Py7zIO:
        return self

    def write(self, data: bytes | bytearray) -> int:
        return self._end.write(data)


class SevenZipStream:
    def __init__(self, raw: BinaryIO) -> None:
        reading, writing = os.pipe()
        self._output = os.fdopen(reading, "rb")
        self._failure: Exception | None = None
        self._thread = threading.Thread(target=self._extract, args=(raw, writing), daemon=True)
        self._thread.start()

    def _extract(self, raw: BinaryIO, writing: int) -> None:
        with os.fdopen(writing, "wb", buffering=0) as end:
            try:
                if not raw.seekable():
                    raise ValueError("7z cannot be read from a pipe; name the file instead")
                with py7zr.SevenZipFile(raw) as archive:
                    if sum(not entry.is_directory for entry in archive.list()) > 1:
                        raise ValueError("it holds several files; unpack it and load the folder")
                    archive.extractall(factory=_Pipe(end))
            except Exception as error:
                self._failure = error

    def read(self, size: int) -> bytes:
        data = self._output.read(size)
        if not data and self._failure:
            raise self._failure
        return data

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._output.close()
        self._thread.join()
