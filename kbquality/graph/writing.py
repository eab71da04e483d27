"""Brings the graph up to a staged load. Each step can be repeated after a crash."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from typing import Any

import msgspec

from kbquality.changes.revert_summary import knows_wordings
from kbquality.graph.append import append, create_indexes, merge
from kbquality.graph.connection import Graph, Transaction
from kbquality.progress import Progress
from kbquality.staging import tables
from kbquality.staging.batches import Batch
from kbquality.staging.stage import StagedLoad

_BATCHES_A_LABELLING = 40
_BATCHES_JOURNALLED, _JOURNALLED = 5, (tables.REVISIONS, tables.SURVIVALS)


def write_load(
    graph: Graph, load: StagedLoad, batch_of: Callable[[int], Batch], imported: bool, progress: Progress
) -> None:
    """With `imported`, the bulk importer has written the tables and only the labels are left."""
    progress.stage("Indexing")
    create_indexes(graph)
    written = graph.write("load/begin", loads=[_scope(load)])[0]["written"]
    if imported:
        _label_imported(graph, load, batch_of, progress)
    else:
        progress.stage("Writing to Neo4j", load.batches - written, "batches")
        for number in range(written, load.batches):
            batch = batch_of(number)
            with graph.transaction(write=True) as transaction:
                append(transaction, batch)
                joined = _join_namesakes(transaction, batch.table(tables.USERS)["name"].to_pylist())
                _label(transaction, batch.table(tables.STARTS)["id"].to_pylist() + joined, load)
                if load.batches <= _BATCHES_JOURNALLED:
                    ids = [each for table in _JOURNALLED for each in batch.table(table)["id"].to_pylist()]
                    transaction.run("load/journal", numbers=[load.number], revisions=ids)
                transaction.run("load/advance", number=load.number, written=number + 1)
            progress.advance(1)
    graph.write("load/kinds")
    graph.write("load/finish", number=load.number)


def _label_imported(
    graph: Graph, load: StagedLoad, batch_of: Callable[[int], Batch], progress: Progress
) -> None:
    progress.stage("Finding reverts", load.batches, "batches")
    for number in load.merging:
        with graph.transaction(write=True) as transaction:
            merge(transaction, batch_of(number))
    with graph.transaction(write=True) as transaction:
        _join_namesakes(transaction, transaction.run("load/names_without_id")[0]["names"])

    def label_from(first: int) -> None:
        numbers = range(first, min(first + _BATCHES_A_LABELLING, load.batches))
        starts = [
            start for number in numbers for start in batch_of(number).table(tables.STARTS)["id"].to_pylist()
        ]
        with graph.transaction(write=True) as transaction:
            _label(transaction, starts, load)
        progress.advance(len(numbers))

    # Labelling touches only its own pages, so it can share the cores. Appends would meet at busy editors.
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        list(pool.map(label_from, range(0, load.batches, _BATCHES_A_LABELLING)))
    finally:
        pool.shutdown(cancel_futures=True)


def _join_namesakes(transaction: Transaction, names: list[Any]) -> list[int]:
    return [row["start"] for row in transaction.run("load/namesakes", names=names)] if names else []


def _label(transaction: Transaction, starts: list[Any], load: StagedLoad) -> None:
    if not starts:
        return
    plain_names = not knows_wordings(load.wiki.language)
    found = transaction.run("labels/identity_reverts", starts=starts)
    if load.reports_reverts:
        found += transaction.run("labels/reported_reverts", starts=starts)
    found += transaction.run("labels/named_reverts", starts=starts, plain_names=plain_names)
    if found:
        transaction.run("labels/settle", starts=list({row["start"] for row in found}))


def _scope(load: StagedLoad) -> dict[str, object]:
    fields = msgspec.to_builtins(load)
    kept = ("files", "problems", "filters", "pages", "revisions", "with_content", "entities", "log_events")
    times = {
        name: datetime.fromtimestamp(fields[name], UTC).isoformat()
        for name in ("first_time", "last_time")
        if fields[name] is not None
    }
    properties = {name: fields[name] for name in kept} | {"name": f"Load {load.number}"}
    return {"number": load.number, "wiki": fields["wiki"], "properties": properties, **times}
