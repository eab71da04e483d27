"""Runs tasks on every core or on a cluster, in order, with only a few in flight."""

import gc
import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from typing import Any, NamedTuple, Self

import loky
import psutil

from kbquality.errors import KbqError
from kbquality.staging.cluster import Cluster
from kbquality.staging.scratch import Scratch


class Plan(NamedTuple):
    """Where a load's work is done."""

    processes: int | None = None
    cluster: str | None = None  # the address of a Dask scheduler
    staging: str | None = None  # a folder or s3:// address, in place of the store's own


class Workers:
    """With one worker, tasks run in this process."""

    def __init__(self, plan: Plan, scratch: Scratch) -> None:
        count: int = plan.processes or loky.cpu_count()
        self._pool: Any = None
        self._failures: tuple[type[BaseException], ...] = (BrokenExecutor,)
        if plan.cluster:
            self._pool = Cluster(plan.cluster, scratch)
            count, self._failures = self._pool.threads, self._pool.failures
        elif count > 1:
            # Unlike multiprocessing, loky does not run the user's script again in each worker.
            self._pool = loky.ProcessPoolExecutor(count, initializer=_prepare, initargs=(os.getpid(),))
        self.in_flight = count * 3

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)

    def map[Result](
        self, function: Callable[..., Result], tasks: Iterable[tuple[Any, ...]]
    ) -> Iterator[Result]:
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
        except self._failures as error:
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
