"""Tables that take long to read from a large graph, kept on disk until the graph next changes."""

import hashlib
import os
import shutil
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import pyarrow.feather


class KeptTables:
    def __init__(self, store_folder: Path, topic: str, graph_version: str) -> None:
        self._folder = _root(store_folder) / topic / _digest(graph_version)

    def table(self, identity: object, read: Callable[[], pd.DataFrame]) -> pd.DataFrame:
        """`identity` must have a repr that tells the table from every other."""
        table: pd.DataFrame = self.arrow(identity, lambda: pyarrow.Table.from_pandas(read())).to_pandas()
        return table

    def arrow(self, identity: object, read: Callable[[], pyarrow.Table]) -> pyarrow.Table:
        path = self._folder / _digest(identity)
        try:
            return pyarrow.feather.read_table(path)
        except FileNotFoundError:
            pass
        table = read()
        for other in self._folder.parent.glob("*"):
            if other != self._folder:
                shutil.rmtree(other, ignore_errors=True)
        draft = path.with_suffix(f".{os.getpid()}")
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            pyarrow.feather.write_feather(table, draft)
            draft.replace(path)
        except OSError:  # a full disk, or a load that has just made the table stale
            draft.unlink(missing_ok=True)
        return table


def forget(store_folder: Path) -> None:
    shutil.rmtree(_root(store_folder), ignore_errors=True)


def _root(store_folder: Path) -> Path:
    return store_folder / "kept-tables"


def _digest(identity: object) -> str:
    return hashlib.sha256(repr(identity).encode()).hexdigest()[:20]
