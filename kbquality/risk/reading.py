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


def with_revisions(history: History, graph: Graph, ids: list[int]) -> History:
    """The history, with these revisions as the graph has them now."""
    return history.updated(_read(graph, ids=ids), _accounts(graph))


def read_pages(graph: Graph, **which: Any) -> list[RawPage]:
    return msgspec.convert(graph.rows(_QUERY, characters=TEXT_CHARACTERS, **which), list[RawPage])


def version_of(state: GraphState) -> str:
    return f"{state.id} {state.loads[-1].number} {state.loads[-1].finished}"


def _read(graph: Graph, **which: Any) -> pa.Table:
    return table_of(read_pages(graph, **which))


def _accounts(graph: Graph) -> Accounts:
    return msgspec.convert(graph.rows("risk/accounts")[0], Accounts)
