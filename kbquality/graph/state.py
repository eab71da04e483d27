"""Whose a database is and what its loads covered."""

from dataclasses import dataclass
from datetime import datetime

import msgspec

from kbquality.errors import KbqError
from kbquality.graph.connection import Graph
from kbquality.graph.values import plain
from kbquality.sources.records import Wiki

FORMAT = 1
FOLLOWED = "recent changes"  # in place of a file, in the loads of `follow`


@dataclass(frozen=True)
class Load:
    """The scope of one load. The counts are of what was new to the store."""

    number: int
    loaded_at: datetime
    files: list[str]
    pages: int
    revisions: int
    with_content: int
    entities: int  # from dumps and triples
    log_events: int
    problems: list[str]  # what --skip-bad left out
    filters: list[str]  # the options that narrowed it
    first_time: datetime | None = None  # of its revisions
    last_time: datetime | None = None
    finished: bool = False


@dataclass(frozen=True)
class GraphState:
    id: str | None = None  # None until a first load claims the database
    nodes: int = 0  # besides the one that marks the store
    wiki: Wiki = Wiki()  # noqa: RUF009 (frozen)
    loads: tuple[Load, ...] = ()
    imported: bool = False  # the first load's tables came through the bulk importer
    gaps: tuple[str, ...] = ()  # what `follow` could not get

    @property
    def last_load(self) -> int:
        return self.loads[-1].number if self.loads else 0

    @property
    def first_time(self) -> datetime:
        return min(self._times())

    @property
    def last_time(self) -> datetime:
        return max(self._times())

    @property
    def span(self) -> str:
        return f"from {self.first_time:%Y-%m-%d} to {self.last_time:%Y-%m-%d}"

    @property
    def has_history(self) -> bool:
        return any(load.first_time for load in self.loads)

    def require_history(self) -> None:
        if not self.has_history:
            raise KbqError("The store holds no edit history, which this needs. Load some with kbq load.")

    def _times(self) -> list[datetime]:
        self.require_history()
        return [time for load in self.loads for time in (load.first_time, load.last_time) if time]

    @property
    def is_foreign(self) -> bool:
        return self.id is None and self.nodes > 0

    @property
    def warnings(self) -> list[str]:
        """Why the graph holds less than its files do."""
        found = [f"Left out of a load: {problem}." for load in self.loads for problem in load.problems]
        if len(found) > 3:
            found[3:] = [
                f'{len(found) - 3:,} more parts were left out; "kbq status --format json" lists them.'
            ]
        if not all(load.finished or load.files == [FOLLOWED] for load in self.loads) or (
            self.imported and not self.loads
        ):
            found.append(
                'A load is running or was interrupted, so figures are partial. "kbq load" finishes it.'
            )
        return [*found, *self.gaps[-3:]]


def read_state(graph: Graph) -> GraphState:
    (row,) = plain(graph.rows("store/state"))[:1]
    store = row["store"]
    if store is None:
        return GraphState(nodes=row["nodes"])
    check_format(store["format"], f"The graph at {graph.login.uri}")
    loads = msgspec.convert(row["loads"], tuple[Load, ...])
    wiki, gaps = msgspec.convert(store, Wiki), tuple(store.get("gaps", ()))
    return GraphState(store["id"], row["nodes"] - 1, wiki, loads, "imported" in store, gaps)


def check_format(found: int, what: str) -> None:
    if found > FORMAT:
        raise KbqError(f"{what} has format {found}, and this kbq reads up to {FORMAT}. Upgrade kbquality.")


def marker(graph_id: str) -> dict[str, object]:
    """The properties of a new :KbqStore node."""
    return {"id": graph_id, "name": "kbq store", "format": FORMAT}
