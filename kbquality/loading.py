"""`load`: from files, downloads and APIs to a labelled graph."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Unpack

from kbquality.errors import KbqError
from kbquality.load_options import LoadOptions, Source, request_of
from kbquality.loader import open_loader
from kbquality.overview import Status, status
from kbquality.staging.scratch import checked_place
from kbquality.staging.workers import Plan
from kbquality.store import StoreLike, as_store


@dataclass(frozen=True)
class LoadResult:
    """What one call of `load` added, and the store afterwards."""

    revisions: int
    pages: int
    entities: int  # from dumps and triples
    log_events: int
    problems: list[str]
    seconds: float
    status: Status


def load(
    sources: Source | Iterable[Source] = (),
    *,
    store: StoreLike = None,
    skip_bad: bool = False,
    workers: int | None = None,
    cluster: str | None = None,
    staging: Source | None = None,
    **options: Unpack[LoadOptions],
) -> LoadResult:
    """Load files, folders, URLs or "-". The labels are up to date when it returns.

    `options` that name members, items or pages narrow the sources. With no source, those are fetched from
    the wiki. A file that cannot be read whole loads nothing, unless `skip_bad`. An interrupted load is
    finished first. `cluster` is a Dask scheduler, whose workers must all reach `staging`.
    """
    started, store, request = time.monotonic(), as_store(store), request_of(sources, options)
    if workers is not None and workers < 1:
        raise KbqError(f"--workers must be 1 or more, not {workers}.")
    if cluster and workers:
        raise KbqError("--cluster uses all of its workers. Leave out --workers.")
    plan = Plan(workers, cluster, checked_place(staging) if staging else None)
    with open_loader(store, request.wanted.wiki) as loader:
        take, done = partial(loader.take, skip_bad=skip_bad, plan=plan), loader.done
        if request.needs_more_than_files:
            from kbquality.gathering import Gathering  # its libraries are slow to import

            with Gathering(request, store, loader.folder, loader.staging.wiki, take) as gathering:
                gathering.run()
        elif request.files:
            take(request.files, request.wanted)
        elif not done:
            raise KbqError("Name a file, folder or URL to load, or give --class, --item or --page.")
    return LoadResult(
        revisions=sum(each.revisions for each in done),
        pages=sum(each.pages for each in done),
        entities=sum(each.entities for each in done),
        log_events=sum(each.log_events for each in done),
        problems=[problem for each in done for problem in each.problems],
        status=status(store=store),
        seconds=time.monotonic() - started,
    )
