"""Work that a running command repeats, and how it tells others that it runs."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import msgspec
from filelock import FileLock, Timeout

from kbquality.progress import Progress
from kbquality.store import Store


class Pace:
    """Keeps a chore to a tenth of the time."""

    def __init__(self, least_seconds: float) -> None:
        self._least, self._next = least_seconds, 0.0

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._next

    def done(self) -> None:
        self._next = time.monotonic() + self._least

    @contextmanager
    def doing(self) -> Iterator[None]:
        started = time.monotonic()
        yield
        self._next = time.monotonic() + max(self._least, 9 * (time.monotonic() - started))


class NotesOnly(Progress):
    """Passes notes on, but not the same one twice in a row, nor those on waiting for another command."""

    def __init__(self, progress: Progress) -> None:
        self._progress, self._last = progress, ""

    def note(self, text: str) -> None:
        if text != self._last and not text.startswith("Waiting for another"):
            self._progress.note(text)
            self._last = text

    def ask(self, question: str) -> str | None:
        return self._progress.ask(question)


def follow_lock(store: Store, seconds: float) -> FileLock:
    return FileLock(store.folder / "follow.lock", timeout=seconds)


class Heartbeat(msgspec.Struct):
    read_to: int
    problem: str | None = None

    def save(self, store: Store) -> None:
        draft = store.folder / f".follow-{os.getpid()}"
        with suppress(OSError):  # Windows refuses while the server reads it, and the next beat is soon
            draft.write_bytes(msgspec.json.encode(self))
            draft.replace(store.folder / "follow.json")

    @staticmethod
    def of(store: Store) -> Heartbeat | None:
        """None unless a follower runs. One that was killed leaves its file, but not its lock."""
        try:
            found = msgspec.json.decode((store.folder / "follow.json").read_bytes(), type=Heartbeat)
            with follow_lock(store, 0):
                Heartbeat.end(store)
        except Timeout:
            return found
        except OSError, msgspec.DecodeError:
            pass
        return None

    @staticmethod
    def end(store: Store) -> None:
        (store.folder / "follow.json").unlink(missing_ok=True)
