"""A store: the folder that holds one wiki, and the way to its graph."""

import json
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from kbquality.errors import KbqError
from kbquality.graph.connection import Graph, Login, check_address
from kbquality.graph.server import RunningServer, Server
from kbquality.graph.state import FORMAT, GraphState, check_format, read_state
from kbquality.locks import exclusive
from kbquality.progress import SILENT, Progress

API_ADDRESS = "api-address"


@dataclass(frozen=True)
class Loaded:
    """A connection to a graph that holds at least one load."""

    graph: Graph
    state: GraphState
    index_url: str | None  # the wiki's index.php, for links


class Store:
    """`folder` defaults to KBQ_STORE, then to the user's data folder. Nothing is written until it is used.

    With `uri`, or NEO4J_URI, the graph lives in that server instead of the store's own. "" ignores NEO4J_URI.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str] | None = None,
        uri: str | None = None,
        progress: Progress = SILENT,
    ) -> None:
        chosen = folder or os.environ.get("KBQ_STORE") or data_folder() / "store"
        self.folder = Path(chosen).expanduser().resolve()
        self.uri = (os.environ.get("NEO4J_URI") if uri is None else uri) or None
        self.progress = progress
        self.server = Server(self.folder / "neo4j", progress)
        if self.uri:
            check_address(self.uri)

    def __repr__(self) -> str:
        return f"Store({str(self.folder)!r}, uri={self.uri!r})"

    @property
    def has_graph(self) -> bool:
        """False when asking the graph would only start an empty server."""
        self._check_folder()
        return self.uri is not None or self.server.data.exists()

    def create(self) -> None:
        if not self._check_folder():
            self.folder.mkdir(parents=True, exist_ok=True)
            draft = self.folder / f".store-{os.getpid()}"
            draft.write_text(json.dumps({"format": FORMAT}) + "\n", encoding="utf-8")
            draft.replace(self.folder / "store.json")

    def start_server(self) -> RunningServer:
        if self.uri:
            raise KbqError(
                f"The graph is in your own server at {self.uri}, which kbq does not start or stop."
            )
        self.create()
        return self.server.start()

    def connect(self) -> Graph:
        """The graph, after starting the store's own server if need be. Use it in a `with` block."""
        if self.uri is None:
            running = self.start_server()
            return Graph(Login(running.uri, running.user, running.password, "neo4j"))
        user = os.environ.get("NEO4J_USERNAME") or "neo4j"
        database = os.environ.get("NEO4J_DATABASE") or None
        graph = Graph(Login(self.uri, user, os.environ.get("NEO4J_PASSWORD"), database))
        graph.check_version()
        return graph

    @contextmanager
    def loaded(self, how_to_load: str = 'See "kbq load --help".') -> Iterator[Loaded]:
        """The graph for an analysis. Refuses an empty store, and notes what its loads left out."""
        if self.has_graph:
            with self.connect() as graph:
                state = read_state(graph)
                if state.loads:
                    for warning in state.warnings:
                        self.progress.note(warning)
                    yield self.view(graph, state)
                    return
        raise KbqError(f"Nothing is loaded in {self.uri or self.folder}. {how_to_load}")

    def view(self, graph: Graph, state: GraphState) -> Loaded:
        api = remembered_api(self.history_folder(state)) or f"{state.wiki.url}/w/api.php"
        return Loaded(
            graph, state, api.removesuffix("api.php") + "index.php" if api.startswith("http") else None
        )

    def history_folder(self, state: GraphState) -> Path:
        return self.folder / (f"remote-{state.id}" if self.uri else "history")

    def writing(self) -> AbstractContextManager[None]:
        """While this is held, no other command changes the history, its labels or its scores."""
        self.create()
        return exclusive(self.folder / "load.lock", self.progress, "writing to this store")

    def _check_folder(self) -> bool:
        """Say whether the folder is a store already. One that holds other things is refused."""
        if not self.folder.exists():
            return False
        if not self.folder.is_dir():
            raise KbqError(f"{self.folder} is a file. Give --store a folder.")
        names = {path.name for path in self.folder.iterdir() if not path.name.startswith(".")}
        if "store.json" not in names:
            if names - {"neo4j.conf", "lost+found"}:
                raise KbqError(
                    f"{self.folder} holds other files and is no store. Give --store an empty folder."
                )
            return False
        try:
            found = int(json.loads((self.folder / "store.json").read_bytes())["format"])
        except ValueError, KeyError, TypeError:
            raise KbqError(
                f"{self.folder / 'store.json'} is not kbq's. Give --store another folder."
            ) from None
        check_format(found, f"The store {self.folder}")
        return True


StoreLike = Store | str | os.PathLike[str] | None


def data_folder() -> Path:
    return platformdirs.user_data_path("kbquality")


def remembered_api(history_folder: Path) -> str | None:
    """The address that the user gave for a wiki that is not Wikimedia's."""
    path = history_folder / API_ADDRESS
    return path.read_text(encoding="utf-8") if path.exists() else None


def as_store(store: StoreLike) -> Store:
    return store if isinstance(store, Store) else Store(store)


def refuse_foreign(store: Store, state: GraphState) -> None:
    if state.is_foreign:
        raise KbqError(
            f"The database at {store.uri or store.folder} holds {state.nodes:,} nodes that kbq did not "
            "write, so kbq will not change it. Name an empty one, with --store, --uri or NEO4J_DATABASE."
        )
