"""Writes a batch into a running server, by the files of cypher/load/."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from kbquality.graph.connection import Graph, Transaction
from kbquality.staging import tables
from kbquality.staging.batches import Batch

_ROWS_A_QUERY = 20_000
_BLANK_REVISION = {column.name: None for column in tables.REVISIONS.properties if column.name != "id"}


def create_indexes(graph: Graph) -> None:
    with graph.transaction(write=True) as transaction:
        for table in tables.ALL:
            if table.key not in (None, tables.ROW):
                transaction.run_text(
                    f"CREATE CONSTRAINT kbq_{table.name} IF NOT EXISTS "
                    f"FOR (node:{table.label}) REQUIRE node.{table.key} IS UNIQUE"
                )
        for label, name in tables.INDEXES:
            transaction.run_text(
                f"CREATE INDEX kbq_{label.lower()}_{name} IF NOT EXISTS FOR (node:{label}) ON (node.{name})"
            )
    graph.run("CALL db.awaitIndexes(86400)", {})


def append(transaction: Transaction, batch: Batch) -> None:
    cleared = []
    if rebuilt := _rows(tables.REBUILT, batch.table(tables.REBUILT)):
        cleared = transaction.run("load/rebuilt", rows=rebuilt, blank=_BLANK_REVISION)
    data = {table.name: batch.table(table) for table in tables.APPENDED}
    if ids := _named_items(data).to_pylist():
        transaction.run("load/named_items", ids=ids)
    for table in tables.APPENDED:
        cleared += _write(transaction, table, data[table.name])
    merge(transaction, batch)
    if cleared:
        transaction.run("load/tidy", cleared=cleared)


def merge(transaction: Transaction, batch: Batch) -> None:
    for table in tables.MERGED:
        _write(transaction, table, batch.table(table))


def _write(transaction: Transaction, table: tables.Table, data: pa.Table) -> list[dict[str, Any]]:
    slices = (data.slice(start, _ROWS_A_QUERY) for start in range(0, len(data), _ROWS_A_QUERY))
    return [row for each in slices for row in transaction.run(f"load/{table.name}", rows=_rows(table, each))]


def _named_items(data: dict[str, pa.Table]) -> pa.Array[Any]:
    """The ids of the items that the tables link to."""
    chunks = [
        chunk
        for table in tables.APPENDED
        for link in table.links
        if link.end[0] == "Item"
        for chunk in data[table.name][link.end[1]].chunks
    ]
    return pc.unique(pa.chunked_array(chunks, pa.string())).drop_null()


def _rows(table: tables.Table, data: pa.Table) -> list[dict[str, Any]]:
    """Links and times at the top of each row, and what is stored as it is under `properties`."""
    stored = [column.name for column in table.properties if column.type != "datetime"]
    rows = _sparse(data.drop_columns(stored))
    if stored:
        for row, properties in zip(rows, _sparse(data.select(stored)), strict=True):
            row["properties"] = properties
    return rows


def _sparse(data: pa.Table) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = [{} for _ in range(len(data))]
    for name, column in zip(data.column_names, data.columns, strict=True):
        if column.null_count < len(data):
            for row, value in zip(rows, column.to_pylist(), strict=True):
                if value is not None:
                    row[name] = value
    return rows
