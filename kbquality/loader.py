"""The one way into a store: holds its lock, finishes what was interrupted, and takes files or records."""

import shutil
import sqlite3
import uuid
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from kbquality.errors import KbqError
from kbquality.graph import java, kept_tables
from kbquality.graph.bulk import bulk_import
from kbquality.graph.state import GraphState, marker, read_state
from kbquality.graph.writing import write_load
from kbquality.sources.filters import Wanted
from kbquality.sources.records import Wiki
from kbquality.sources.wikis import refuse_other_wiki
from kbquality.staging.archive import Archive
from kbquality.staging.reading import Input
from kbquality.staging.stage import StagedLoad, Staging
from kbquality.staging.workers import Plan
from kbquality.store import Store, refuse_foreign

# Below this, appending to a running server is done sooner than importing and restarting it.
BULK_REVISIONS = 15_000


class Loader:
    def __init__(self, store: Store, folder: Path, archive: Archive) -> None:
        self._store, self.folder = store, folder
        self.staging = Staging(archive, folder / "staging")
        self.done: list[StagedLoad] = []

    def take(self, files: Sequence[Input], wanted: Wanted, skip_bad: bool, plan: Plan) -> None:
        if staged := self.staging.stage(files, wanted, skip_bad, plan, self._store.progress):
            self.write(staged)

    def write(self, staged: StagedLoad) -> None:
        store, staging = self._store, self.staging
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
        self.done.append(staged)


@contextmanager
def open_loader(store: Store, wiki: Wiki) -> Iterator[Loader]:
    """Refuses a store of another wiki than `wiki`."""
    with store.writing(), _explained(store):
        state = _claimed_state(store)
        folder = store.history_folder(state)
        with closing(_matching_archive(store, folder, state)) as archive:
            loader = Loader(store, folder, archive)
            refuse_other_wiki(wiki, loader.staging.wiki)
            if unfinished := loader.staging.unfinished():
                store.progress.note("Finishing the load that was interrupted.")
                loader.write(unfinished)
            yield loader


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
    if written <= state.last_load <= accepted:
        return archive
    archive.close()
    if not state.nodes:  # the graph was emptied, so its history must not count as loaded
        shutil.rmtree(folder)
        return _matching_archive(store, folder, state)
    raise KbqError(
        f"The graph has had {state.last_load} loads, but the history in {folder} is of {accepted}. "
        "Pass the --store that loaded this graph, or load everything into a new one."
    )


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
