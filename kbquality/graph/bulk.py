"""Fills an empty store through Neo4j's importer, beside the live data, and swaps the result in."""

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
from kbquality.graph.append import named_items
from kbquality.graph.server import Server, last_complaint, memory_share_mib
from kbquality.progress import Progress
from kbquality.staging import tables
from kbquality.staging.batches import Batch

_LARGE_IMPORT_BYTES = 2**30  # below this, Java's slower optimising compiler does not pay for itself


def bulk_import(
    server: Server, batches: Iterable[Batch], marker: dict[str, object], progress: Progress
) -> None:
    work = server.home / "importing"
    shutil.rmtree(work, ignore_errors=True)
    (work / "conf").mkdir(parents=True)
    try:
        files = _CsvFiles(work)
        _write_tables(files, batches)
        row = marker | {"imported": True}
        kinds = {str: "string", int: "long", bool: "boolean"}
        columns = {f"{name}:{kinds[type(value)]}": pa.array([value]) for name, value in row.items()}
        files.add("--nodes=KbqStore", "store", columns)
        _run_importer(server, work, files, progress)
        server.replace_data(work / "data")
    finally:
        shutil.rmtree(work, ignore_errors=True)


class _CsvFiles:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.arguments: dict[str, str] = {}
        self.longest_field = 0

    def add(self, option: str, name: str, columns: dict[str, Any]) -> None:
        data = pa.table(columns)
        if not len(data):
            return
        for column in data.columns:
            if column.type == pa.string():
                self.longest_field = max(self.longest_field, pc.max(pc.binary_length(column)).as_py() or 0)
        with (self._folder / f"{name}.csv").open("ab") as file:
            pyarrow.csv.write_csv(
                data, file, pyarrow.csv.WriteOptions(include_header=name not in self.arguments)
            )
        self.arguments[name] = f"{option}={self._folder.name}/{name}.csv"

    def add_nodes(self, table: tables.Table, data: pa.Table) -> None:
        keys = data[str(table.key)]
        key_type = "string" if keys.type == pa.string() else "long"
        columns: dict[str, Any] = {f":ID({table.label}){{id-type:{key_type}}}": keys}
        for column in table.properties:
            values = data[column.name]
            columns[f"{column.name}:{column.type}"] = _as_iso(values) if column.type == "datetime" else values
        self.add(f"--nodes={table.label}", table.name, columns)

    def add_links(self, table: tables.Table, data: pa.Table) -> None:
        for number, (kind, start, end) in enumerate(table.links):
            ends = data.select([start[1], end[1]]).drop_null()
            columns = {f":START_ID({start[0]})": ends[0], f":END_ID({end[0]})": ends[1]}
            self.add(f"--relationships={kind}", f"{table.name}-{number}", columns)


def _write_tables(files: _CsvFiles, batches: Iterable[Batch]) -> None:
    """Holds one batch, and the users and item ids of all."""
    users, loaded, named, rows = [], [], [], 0
    for batch in batches:
        data = {table.name: batch.table(table) for table in tables.APPENDED}
        users.append(data[tables.USERS.name])
        loaded += data[tables.ITEMS.name]["id"].chunks
        named.append(named_items(data))
        for table in tables.APPENDED:
            found = data[table.name]
            if table.key == tables.ROW:
                found = found.append_column(tables.ROW, pa.array(np.arange(rows, rows + len(found))))
                rows += len(found)
            if table.label and table is not tables.USERS:
                files.add_nodes(table, found)
            files.add_links(table, found)
    files.add_nodes(tables.USERS, _latest(pa.concat_tables(users)))
    ids = pc.unique(pa.chunked_array(named, pa.string()))
    ids = ids.filter(pc.invert(pc.is_in(ids, pa.chunked_array(loaded, pa.string()).combine_chunks())))
    blank = {column.name: pa.nulls(len(ids), pa.string()) for column in tables.ITEMS.columns}
    files.add_nodes(tables.ITEMS, pa.table(blank | {"id": ids, "name": ids}))


def _latest(users: pa.Table) -> pa.Table:
    ordered = users.sort_by([("last_edit", "descending"), ("name", "descending")])
    return ordered.take(pc.index_in(pc.unique(ordered["key"]), ordered["key"].combine_chunks()))


def _as_iso(seconds: Any) -> Any:
    return pc.replace_substring(seconds.cast(pa.timestamp("s")).cast(pa.string()), " ", "T")


def _run_importer(server: Server, work: Path, files: _CsvFiles, progress: Progress) -> None:
    (work / "conf" / "neo4j.conf").write_text("db.tx_log.preallocate=false\n", encoding="utf-8")
    options = [f"-Xmx{memory_share_mib()}m"]
    if sum(path.stat().st_size for path in work.glob("*.csv")) < _LARGE_IMPORT_BYTES:
        options.append("-XX:TieredStopAtLevel=1")
    command = java.command(java.ADMIN, server.home, options, progress)
    progress.stage("Importing into Neo4j")
    done = subprocess.run(
        [
            *command,
            *(
                "database",
                "import",
                "full",
                "neo4j",
                "--multiline-fields=true",
                "--legacy-style-quoting=false",
            ),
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
