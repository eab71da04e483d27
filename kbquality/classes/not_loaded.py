"""Opens the store for a question about a class, and says how to load the class if it is not there."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager

from kbquality.arguments import Moment
from kbquality.classes.selection import Selection
from kbquality.classes.snapshot import HOW_TO_LOAD, Snapshot
from kbquality.errors import KbqError
from kbquality.graph.state import read_state
from kbquality.store import Store, StoreLike, as_store, data_folder


class NotLoaded(KbqError):
    """`kbq load` with the same selection would mend it."""

    def __init__(self, problem: str, command: str | None = None) -> None:
        advice = f'Load a history with "kbq load FILE", or fetch the class: {command}'
        super().__init__(f"{problem} {advice if command else HOW_TO_LOAD}")
        self.problem, self.command = problem, command


@contextmanager
def opened(
    store: StoreLike, selection: Selection, as_of: Moment | None, literal: bool = False
) -> Iterator[Snapshot]:
    store = as_store(store)
    try:
        if _is_empty(store):
            raise NotLoaded(f"Nothing is loaded in {store.uri or store.folder}.")
        with store.loaded() as loaded:
            yield Snapshot(loaded, as_of, literal, store.progress)
    except NotLoaded as error:
        raise NotLoaded(error.problem, _load_command(selection, store)) from None


def _is_empty(store: Store) -> bool:
    if not store.has_graph:
        return True
    with store.connect() as graph:
        return not read_state(graph).loads


def _load_command(selection: Selection, store: Store) -> str:
    options = [
        ("--class", selection.class_id),
        *(("--where", "=".join(pair)) for pair in selection.where),
        ("--members", None if selection.listed is None else selection.typed or "FILE"),
        ("--sparql", selection.query and selection.typed),
        ("--endpoint", selection.endpoint),
        ("--store", None if store.folder == data_folder() / "store" else str(store.folder)),
        ("--uri", store.uri),
    ]
    return shlex.join(["kbq", "load", *(word for flag, value in options if value for word in (flag, value))])
