"""Reads a store's history for the detectors, and keeps it up with later loads."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import msgspec
import pyarrow as pa

from kbquality.graph.connection import Graph
from kbquality.graph.kept_tables import KeptTables
from kbquality.graph.queries import named
from kbquality.graph.state import GraphState
from kbquality.risk.history import Accounts, History
from kbquality.risk.rows import RawPage, table_of
from kbquality.risk.versions import TEXT_CHARACTERS
from kbquality.store import Loaded, Store

_QUERY = "risk/history"
_REVISIONS_A_PART = 20_000
_READERS = 3  # Neo4j works on the next parts while Python unpacks one


def read_history(store: Store, loaded: Loaded) -> History:
    graph, state = loaded.graph, loaded.state
    state.require_history()

    def read_all() -> pa.Table:
        parts = sum(load.revisions for load in state.loads) // _REVISIONS_A_PART + 1
        store.progress.stage("Reading the history (once after a load)", parts, "parts")
        tables = []
        with ThreadPoolExecutor(_READERS) as pool:
            for table in pool.map(lambda part: _read(graph, part=part, parts=parts), range(parts)):
                tables.append(table)
                store.progress.advance(1)
        return pa.concat_tables(tables)

    store.create()
    identity = named(_QUERY).text, str(table_of([]).schema)
    table = KeptTables(store.folder, "history", version_of(state)).arrow(identity, read_all)
    return History(table, _accounts(graph))


class LiveHistory:
    """Catches up with small loads by reading only what they wrote."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._history: History | None = None
        self._graph_id: str | None = None
        self._load = 0
        self.changed: list[int] | None = None  # by the last catching up; None if any revision may have

    def current(self, loaded: Loaded) -> History:
        """Call it within `Store.writing`."""
        graph, state = loaded.graph, loaded.state
        journal = graph.rows("risk/journal", after=self._load)
        if (
            self._history is None
            or state.id != self._graph_id
            or len(journal) != state.last_load - self._load
        ):
            self._history, self.changed = read_history(self._store, loaded), None
        else:
            self.changed = list({each for entry in journal for each in entry["revisions"]})
            accounts = _accounts(graph)
            if self.changed or accounts != self._history.accounts:
                self._history = self._history.updated(_read(graph, ids=self.changed), accounts)
        self._graph_id, self._load = state.id, state.last_load - (not state.loads[-1].finished)
        return self._history


def read_pages(graph: Graph, **which: Any) -> list[RawPage]:
    return msgspec.convert(graph.rows(_QUERY, characters=TEXT_CHARACTERS, **which), list[RawPage])


def version_of(state: GraphState) -> str:
    return f"{state.id} {state.loads[-1].number} {state.loads[-1].finished}"


def _read(graph: Graph, **which: Any) -> pa.Table:
    return table_of(read_pages(graph, **which))


def _accounts(graph: Graph) -> Accounts:
    return msgspec.convert(graph.rows("risk/accounts")[0], Accounts)
