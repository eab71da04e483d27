"""Turn-taking between kbq processes. The system drops a lock when its process dies."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from kbquality.progress import Progress


@contextmanager
def exclusive(path: Path, progress: Progress, activity: str) -> Iterator[None]:
    lock = FileLock(path, is_singleton=True)
    try:
        lock.acquire(timeout=1)
    except Timeout:
        progress.note(f"Waiting for another kbq command that is {activity}.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
