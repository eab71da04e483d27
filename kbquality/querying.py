"""`query`: Cypher of the user's own, or a file of cypher/ by name."""

import difflib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from kbquality.errors import KbqError
from kbquality.graph import queries
from kbquality.graph.state import read_state
from kbquality.store import StoreLike, as_store, refuse_foreign


def query(
    cypher: str, parameters: Mapping[str, Any] | None = None, *, store: StoreLike = None, write: bool = False
) -> pd.DataFrame:
    """Run Cypher, a bundled query by name, or a .cypher file by path. Read-only unless `write`."""
    store, given = as_store(store), dict(parameters or {})
    text, defaults = cypher, {}
    if found := _named(cypher.strip()):
        text, defaults = found.text, found.defaults
        if unknown := [name for name in given if f"${name}" not in text]:
            takes = ", ".join(defaults) or "none"
            raise KbqError(f'{found.name} has no parameter "{unknown[0]}". Its parameters: {takes}.')
    with store.connect() as graph:
        state = read_state(graph)
        if write:
            refuse_foreign(store, state)
        for warning in state.warnings:
            store.progress.note(warning)
        return graph.run(text, defaults | given, write)


def list_queries() -> pd.DataFrame:
    """The bundled queries, worked questions first: `name`, `question` and `parameters`."""
    names = sorted(queries.names(), key=lambda name: not name.startswith("questions/"))
    rows = [(each.name, each.question, ", ".join(each.defaults)) for each in map(queries.named, names)]
    return pd.DataFrame(rows, columns=["name", "question", "parameters"])


def _named(text: str) -> queries.NamedQuery | None:
    if not text:
        raise KbqError('Give a Cypher query or the name of one. "kbq query --list" shows the names.')
    if text.endswith(".cypher") and Path(text).is_file():
        return queries.parse(text, Path(text).read_text(encoding="utf-8-sig"))
    if not re.fullmatch(r"[\w./-]+", text):
        return None
    name, names = (
        text.removeprefix("cypher/").removesuffix(".cypher").lower().replace("-", "_"),
        queries.names(),
    )
    matches = [each for each in names if each == name] or [
        each for each in names if each.endswith(f"/{name}")
    ]
    if len(matches) == 1:
        return queries.named(matches[0])
    close = matches or difflib.get_close_matches(name, names, cutoff=0.5)
    hint = f" Did you mean {' or '.join(close)}?" if close else ""
    raise KbqError(f'No one query is named "{text}".{hint} "kbq query --list" shows the names.')
