"""`load`: from files, downloads and APIs to a labelled graph."""

import shutil
import sqlite3
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from kbquality.errors import KbqError
from kbquality.graph import java, kept_tables
from kbquality.graph.bulk import bulk_import
from kbquality.graph.state import GraphState, marker, read_state
from kbquality.graph.writing import write_load
from kbquality.load_options import LoadOptions, Source, request_of
from kbquality.locks import exclusive
from kbquality.overview import Status, status
from kbquality.sources.files import InputFile
from kbquality.sources.filters import Wanted
from kbquality.sources.wikis import refuse_other_wiki
from kbquality.staging.archive import Archive
from kbquality.staging.stage import StagedLoad, Staging
from kbquality.store import Store, StoreLike, as_store, refuse_foreign

# Below this, appending to a running server is done sooner than importing and restarting it.
BULK_REVISIONS = 15_000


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
    **options: Unpack[LoadOptions],
) -> LoadResult:
    """Load files, folders, URLs or "-". The labels are up to date when it returns.

    `options` that name members, items or pages narrow the sources. With no source, those are fetched from
    the wiki. A file that cannot be read whole loads nothing, unless `skip_bad`. An interrupted load is
    finished first.
    """
    started, store, request = time.monotonic(), as_store(store), request_of(sources, options)
    if workers is not None and workers < 1:
        raise KbqError(f"--workers must be 1 or more, not {workers}.")
    store.create()
    done = []
    with exclusive(store.folder / "load.lock", store.progress, "loading into this store"), _explained(store):
        state = _claimed_state(store)
        folder = store.folder / (f"remote-{state.id}" if store.uri else "history")
        with closing(_matching_archive(store, folder, state)) as archive:
            staging = Staging(archive, folder / "staging")

            def take(files: list[InputFile], wanted: Wanted) -> None:
                if staged := staging.stage(files, wanted, skip_bad, workers, store.progress):
                    done.append(_write(store, staging, staged))

            refuse_other_wiki(request.wanted.wiki, staging.wiki)
            if unfinished := staging.unfinished():
                store.progress.note("Finishing the load that was interrupted.")
                done.append(_write(store, staging, unfinished))
            if request.needs_more_than_files:
                from kbquality.gathering import Gathering  # its libraries are slow to import

                with Gathering(request, store, folder, staging.wiki, take) as gathering:
                    gathering.run()
            elif request.files:
                take(request.files, request.wanted)
            elif not unfinished:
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


def _state(store: Store) -> GraphState:
    if not store.has_graph:
        return GraphState()
    with store.connect() as graph:
        return read_state(graph)


def _claimed_state(store: Store) -> GraphState:
    """Someone's own server is marked at once, as its id names the folder that keeps its history."""
    state = _state(store)
    refuse_foreign(store, state)
    if store.uri and state.id is None:
        with store.connect() as graph:
            graph.write("store/claim", stores=[marker(uuid.uuid4().hex)])
        return _state(store)
    return state


def _matching_archive(store: Store, folder: Path, state: GraphState) -> Archive:
    folder.mkdir(exist_ok=True)
    archive = Archive(folder / "archive.sqlite")
    accepted = archive.fact("loads", int) or 0
    written = accepted - bool(archive.fact("unfinished", StagedLoad))
    if written <= len(state.loads) <= accepted:
        return archive
    archive.close()
    if not state.nodes:  # the graph was emptied, so its history must not count as loaded
        shutil.rmtree(folder)
        return _matching_archive(store, folder, state)
    raise KbqError(
        f"The graph has had {len(state.loads)} loads, but the history in {folder} is of {accepted}. "
        "Pass the --store that loaded this graph, or load everything into a new one."
    )


def _write(store: Store, staging: Staging, staged: StagedLoad) -> StagedLoad:
    state, graph_id = _state(store), uuid.uuid4().hex
    imported = state.imported and staged.number == 1
    is_small = store.has_graph and staged.weight < BULK_REVISIONS
    if store.uri is None and not state.nodes and not is_small:
        store.progress.stage("Writing tables")
        with store.server.turn():
            bulk_import(
                store.server, map(staging.batch, range(staged.batches)), marker(graph_id), store.progress
            )
        imported = True
    with store.connect() as graph:
        graph.write("store/claim", stores=[marker(graph_id)])
        write_load(graph, staged, staging.batch, imported, store.progress)
    kept_tables.forget(store.folder)  # they may hold what the wiki has since hidden
    staging.finish()
    if imported:
        java.speed_up_later_starts(store.server.home)
    return staged


@contextmanager
def _explained(store: Store) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or error
        raise KbqError(
            f"The load stopped at {getattr(error, 'filename', None) or store.folder}: {cause}. What was "
            "loaded before is whole. Free some space or mend the cause, then run the same command to resume."
        ) from error
