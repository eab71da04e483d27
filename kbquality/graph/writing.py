"""Brings the graph up to a staged load. Each step can be repeated after a crash."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import msgspec

from kbquality.changes.revert_summary import knows_wordings
from kbquality.graph.append import append, create_indexes
from kbquality.graph.connection import Graph, Transaction
from kbquality.progress import Progress
from kbquality.staging import tables
from kbquality.staging.batches import Batch
from kbquality.staging.stage import StagedLoad


def write_load(
    graph: Graph, load: StagedLoad, batch_of: Callable[[int], Batch], imported: bool, progress: Progress
) -> None:
    """With `imported`, the bulk importer has written the tables and only the labels are left."""
    progress.stage("Indexing")
    create_indexes(graph)
    written = graph.write("load/begin", loads=[_scope(load)])[0]["written"]
    progress.stage("Finding reverts" if imported else "Writing to Neo4j", load.batches - written, "batches")

    def write_batch(number: int) -> None:
        batch = batch_of(number)
        with graph.transaction(write=True) as transaction:
            starts = batch.table(tables.STARTS)["id"].to_pylist()
            if not imported:
                append(transaction, batch)
                starts += _join_namesakes(transaction, batch.table(tables.USERS)["name"].to_pylist())
                transaction.run("load/advance", number=load.number, written=number + 1)
            _label(transaction, starts, load)
        progress.advance(1)

    if imported:
        with graph.transaction(write=True) as transaction:
            _join_namesakes(transaction, None)
    # Labelling touches only its own pages, so it can share the cores. Appends would meet at busy editors.
    pool = ThreadPoolExecutor(os.cpu_count() if imported else 1)
    try:
        list((pool.map if imported else map)(write_batch, range(written, load.batches)))
    finally:
        pool.shutdown(cancel_futures=True)
    graph.write("load/finish", number=load.number)


def _join_namesakes(transaction: Transaction, names: list[str | None] | None) -> list[int]:
    if names is None:
        names = transaction.run("load/names_without_id")[0]["names"]
    return [row["start"] for row in transaction.run("load/namesakes", names=names)] if names else []


def _label(transaction: Transaction, starts: list[int | None], load: StagedLoad) -> None:
    plain_names = not knows_wordings(load.wiki.language)
    found = transaction.run("labels/identity_reverts", starts=starts)
    found += transaction.run("labels/named_reverts", starts=starts, plain_names=plain_names)
    if found:
        transaction.run("labels/settle", starts=list({row["start"] for row in found}))


def _scope(load: StagedLoad) -> dict[str, object]:
    fields = msgspec.to_builtins(load)
    counts = {name: fields[name] for name in ("files", "problems", "pages", "revisions", "with_content")}
    return {**fields, "properties": counts | {"name": f"Load {load.number}"}}
