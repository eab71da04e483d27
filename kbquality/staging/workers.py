"""Runs tasks on every core, in order, with only a few in flight."""

import gc
import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from typing import Any, Self, TypeVar

import loky
import psutil

from kbquality.errors import KbqError

Result = TypeVar("Result")


class Workers:
    """With one worker, tasks run in this process."""

    def __init__(self, count: int | None = None) -> None:
        self.count: int = count or loky.cpu_count()
        self.in_flight = self.count * 3
        # Unlike multiprocessing, loky does not run the user's script again in each worker.
        self._pool = (
            loky.ProcessPoolExecutor(self.count, initializer=_prepare, initargs=(os.getpid(),))
            if self.count > 1
            else None
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)

    def map(self, function: Callable[..., Result], tasks: Iterable[tuple[Any, ...]]) -> Iterator[Result]:
        if self._pool is None:
            yield from (function(*task) for task in tasks)
            return
        running: deque[Future[Result]] = deque()
        try:
            for task in tasks:
                running.append(self._pool.submit(function, *task))
                if len(running) >= self.in_flight:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        except BrokenExecutor as error:
            raise KbqError(
                "A worker process died, perhaps for lack of memory. Run the load again, with fewer --workers."
            ) from error


class _NoPandas:
    """pyarrow imports pandas on first use if it can, which costs a worker more than most of its tasks."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def _prepare(parent: int) -> None:
    sys.meta_path.insert(0, _NoPandas())
    # Tasks make many small objects and no cycles.
    gc.set_threshold(100_000)
    threading.Thread(target=_exit_with, args=(psutil.Process(parent),), daemon=True).start()


def _exit_with(parent: psutil.Process) -> None:
    while parent.is_running():
        time.sleep(0.5)
    os._exit(1)
