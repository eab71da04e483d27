"""Keeps the :Record nodes up with the loads, and reads figures from them.

A record lists a subject's edits by day and its offences by the time of their revert, so any date can
be read from it. A load only changes records from its earliest month on.

Once a query has read a long list of numbers, Neo4j takes as long over every short one. So the queries
take records in the order of their `length`.
"""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from functools import partial
from itertools import takewhile
from typing import Any

import pandas as pd

from kbquality.graph.connection import Graph
from kbquality.graph.state import read_state
from kbquality.progress import Progress
from kbquality.reputation.groups import WIKI, Subject, subjects_of
from kbquality.store import Store

METHOD = 1  # raise it when the records or their settings change, and stores rebuild theirs
HALF_LIFE_DAYS = 180  # chosen before the cut-offs of benchmarks/reputation.py
EVERYTHING = 2**31 - 1
_REVERTS_AT_ONCE = 50_000


def refresh(store: Store, graph: Graph) -> None:
    if _stale_since(graph) is None and not graph.rows("reputation/verdicts_changed"):
        return
    with store.writing():
        since = _stale_since(graph)
        if since is not None:
            finished = [
                load.number for load in takewhile(lambda load: load.finished, read_state(graph).loads)
            ]
            _rebuild(graph, since, store.progress)
            graph.write("reputation/covered", ledgers=[{"method": METHOD, "loads": max(finished, default=0)}])
        if graph.rows("reputation/verdicts_changed"):
            graph.write("reputation/verdicts", half_life_days=HALF_LIFE_DAYS)


def figures(graph: Graph, **parameters: Any) -> pd.DataFrame:
    defaults = {"kind": None, "limit": EVERYTHING, "half_life_days": HALF_LIFE_DAYS}
    return graph.table("reputation/figures", **defaults | parameters)


def with_counts(graph: Graph, found: pd.DataFrame, time: int) -> pd.DataFrame:
    """Adds `edits`, `reverted` and `kept` to a table of `figures`."""
    counts = graph.table("reputation/counts", keys=list(found["key"]), time=time)
    return found.join(counts.set_index("key"), on="key")


def risks(graph: Graph, asked: list[tuple[str, int]], propagate: bool = True) -> dict[tuple[str, int], float]:
    """The risk of each pair of a record's key and a time."""
    found = figures(graph, asked=[list(pair) for pair in set(asked)], propagate=propagate)
    return dict(zip(zip(found["key"], found["time"], strict=True), found["risk"], strict=True))


def _stale_since(graph: Graph) -> int | None:
    rows = graph.rows("reputation/stale_since", method=METHOD)
    if not rows:
        return None
    moment = datetime.fromtimestamp(rows[0]["since"], UTC)
    return int(moment.replace(day=1, hour=0, minute=0, second=0).timestamp())


def _rebuild(graph: Graph, since: int, progress: Progress) -> None:
    progress.stage("Working out reputation (once after a load)")
    for index in ("index_keys", "index_kinds"):
        graph.write(f"reputation/{index}")
    graph.write("reputation/rebuilding")
    graph.write("reputation/rewind", since=since)
    months = graph.rows("reputation/reverts_by_month", since=since)
    cores = os.cpu_count() or 1
    shared = {"since": since, "half_life_days": HALF_LIFE_DAYS, "parts": 4 * cores}

    def count(step: str, part: int | None = None, known: Sequence[Subject] = ()) -> None:
        with graph.transaction(write=True) as transaction:
            transaction.run("reputation/open", part=part, known=known, **shared)
            transaction.run("reputation/tally", part=part, step=step, **shared)

    def judge_editors() -> None:
        editors = graph.rows("reputation/editors_since", since=since)[0]["editors"]
        known = {subject["key"]: subject for editor in editors for subject in subjects_of(*editor)}
        count("editors", known=[WIKI, *known.values()])
        graph.write("reputation/tally", step="groups", kind="editor", **shared)
        # Standings are frozen at each month's start, so a new edit costs little and the past never changes.
        for month in months:
            standings = risks(graph, [(editor, month["month"] - 1) for editor in month["editors"]])
            by_editor = {editor: risk for (editor, _), risk in standings.items()}
            with graph.transaction(write=True) as transaction:
                transaction.run("reputation/weigh", reverts=month["reverts"], risks=by_editor)
                transaction.run("reputation/offences", reverts=month["reverts"], editors=True, **shared)

    # An editor's standing needs no page's, so the two share the cores.
    with ThreadPoolExecutor(cores) as pool:
        judged = pool.submit(judge_editors)
        list(pool.map(partial(count, "pages"), range(shared["parts"])))
        graph.write("reputation/tally", step="groups", kind="page", **shared)
        judged.result()
    reverts: list[int] = []
    for month in months:
        reverts += month["reverts"]
        if len(reverts) > _REVERTS_AT_ONCE or month is months[-1]:
            graph.write("reputation/offences", reverts=reverts, editors=False, **shared)
            reverts = []
