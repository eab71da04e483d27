"""Fills an empty store through Neo4j's importer, beside the live data, and swaps the result in."""

import io
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from kbquality.errors import KbqError
from kbquality.graph import java
from kbquality.graph.item_numbers import ItemNumbers
from kbquality.graph.server import Server, last_complaint
from kbquality.progress import Progress
from kbquality.staging import tables
from kbquality.staging.batches import Batch


def bulk_import(
    server: Server, batches: Iterable[Batch], marker: dict[str, object], progress: Progress
) -> None:
    work = server.home / "importing"
    shutil.rmtree(work, ignore_errors=True)
    (work / "conf").mkdir(parents=True)
    try:
        files = _CsvFiles(work)
        _write_tables(files, batches)
        row: dict[str, Any] = marker | {"imported": True}
        kinds = {str: "string", int: "long", bool: "boolean"}
        columns = {f"{name}:{kinds[type(value)]}": pa.array([value]) for name, value in row.items()}
        files.add("--nodes=KbqStore", "store", {":ID": files.ids.reserve(1), **columns})
        _run_importer(server, work, files, progress)
        server.replace_data(work / "data")
    finally:
        shutil.rmtree(work, ignore_errors=True)


class _NodeIds:
    """Numbers the nodes, which spares the importer its slowest step: looking up both ends of each link."""

    def __init__(self) -> None:
        self._count = 0
        self.items = ItemNumbers(self.reserve)
        self._users: dict[str, int] = {}
        self._batch: dict[str, tuple[Any, int]] = {}  # the nodes that no other batch links to

    def reserve(self, count: int) -> Any:
        self._count += count
        return pa.array(np.arange(self._count - count, self._count))

    def for_new(self, label: str, keys: Any) -> Any:
        if label in ("User", "Item"):
            return self.find(label, keys)
        self._batch[label] = keys.combine_chunks(), self._count
        return self.reserve(len(keys))

    def find(self, label: str, keys: Any) -> Any:
        if label in self._batch:
            known, first = self._batch[label]
            return pc.add(pc.index_in(keys, known).cast(pa.int64()), pa.scalar(first))
        encoded = keys.combine_chunks().dictionary_encode()
        if label == "Item":
            return pa.array(self.items.of(encoded.dictionary)).take(encoded.indices)
        ids, distinct = self._users, encoded.dictionary.to_pylist()
        new = [key for key in distinct if key not in ids]
        ids.update(zip(new, self.reserve(len(new)).to_pylist(), strict=True))
        return pa.array([ids[key] for key in distinct], pa.int64()).take(encoded.indices)


class _CsvFiles:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.ids = _NodeIds()
        self.arguments: dict[str, str] = {}
        self.longest_field = 0
        self.has_line_breaks = False

    def add(self, option: str, name: str, columns: dict[str, Any]) -> None:
        data = pa.table(columns)
        if not len(data):
            return
        for column in data.columns:
            if column.type == pa.string():
                self.longest_field = max(self.longest_field, pc.max(pc.binary_length(column)).as_py() or 0)
        buffer = io.BytesIO()
        has_header = name not in self.arguments
        pyarrow.csv.write_csv(data, buffer, pyarrow.csv.WriteOptions(include_header=has_header))
        text = buffer.getvalue()
        self.has_line_breaks |= b"\r" in text or text.count(b"\n") > len(data) + has_header
        with (self._folder / f"{name}.csv").open("ab") as file:
            file.write(text)
        self.arguments[name] = f"{option}={self._folder.name}/{name}.csv"

    def add_nodes(self, table: tables.Table, data: pa.Table) -> None:
        columns: dict[str, Any] = {":ID": self.ids.for_new(str(table.label), data[str(table.key)])}
        for column in table.properties:
            values = data[column.name]
            columns[f"{column.name}:{column.type}"] = _as_iso(values) if column.type == "datetime" else values
        self.add(f"--nodes={table.label}", table.name, columns)

    def add_links(self, table: tables.Table, data: pa.Table) -> None:
        for number, (kind, start, end) in enumerate(table.links):
            ends = data.select([start[1], end[1]]).drop_null()
            columns = {
                ":START_ID": self.ids.find(start[0], ends[0]),
                ":END_ID": self.ids.find(end[0], ends[1]),
            }
            self.add(f"--relationships={kind}", f"{table.name}-{number}", columns)


def _write_tables(files: _CsvFiles, batches: Iterable[Batch]) -> None:
    """Holds one batch, and the users and item ids of all."""
    users, loaded = [], []
    for batch in batches:
        for table in tables.APPENDED:
            data = batch.table(table)
            if table.key == tables.ROW:
                data = data.append_column(tables.ROW, pa.array(np.arange(len(data))))
            if table is tables.ITEMS:
                loaded.append(files.ids.find("Item", data["id"]).to_numpy())
            if table is tables.USERS:
                users.append(data)
            elif table.label:
                files.add_nodes(table, data)
            files.add_links(table, data)
    files.add_nodes(tables.USERS, _latest(pa.concat_tables(users)))
    for named in files.ids.items.ids_other_than(np.concatenate(loaded)):
        blank = {column.name: pa.nulls(len(named), pa.string()) for column in tables.ITEMS.columns}
        files.add_nodes(tables.ITEMS, pa.table(blank | {"id": named, "name": named}))


def _latest(users: pa.Table) -> pa.Table:
    ordered = users.sort_by([("last_edit", "descending"), ("name", "descending")])
    return ordered.take(pc.index_in(pc.unique(ordered["key"]), ordered["key"].combine_chunks()))


def _as_iso(seconds: Any) -> Any:
    return pc.replace_substring(seconds.cast(pa.timestamp("s")).cast(pa.string()), " ", "T")


def _run_importer(server: Server, work: Path, files: _CsvFiles, progress: Progress) -> None:
    (work / "conf" / "neo4j.conf").write_text("db.tx_log.preallocate=false\n", encoding="utf-8")
    options = ["-Xmn200m", *server.java_options()]
    command = java.command(java.ADMIN, server.home, options, progress)
    progress.stage("Importing into Neo4j")
    done = subprocess.run(
        [
            *command,
            *("database", "import", "full", "neo4j", "--id-type=actual", "--legacy-style-quoting=false"),
            f"--multiline-fields={str(files.has_line_breaks).lower()}",  # which costs parallel reading
            f"--read-buffer-size={max(2**22, 8 * files.longest_field)}",
            f"--report-file={work / 'report'}",
            *files.arguments.values(),
        ],
        cwd=server.home,
        env=java.environment() | {"NEO4J_HOME": str(work), "NEO4J_CONF": str(work / "conf")},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    (server.home / "import.log").write_text(done.stdout, encoding="utf-8")
    if done.returncode:
        raise KbqError(
            f"Neo4j's importer failed: {last_complaint(done.stdout)} What was read is kept, and "
            f'"kbq load" tries again. See {server.home / "import.log"}.'
        )
