"""Features with their labels, for `train` or for other tools, and the WSDM Cup's score file."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from kbquality.arguments import Moment, period
from kbquality.errors import KbqError
from kbquality.exports.tables import write_chunks
from kbquality.outputs import Destination, Exported, check_destination, choose_format
from kbquality.risk.examples import FACTS, ROWS_AT_ONCE, labels_at
from kbquality.risk.features import FEATURES, ZERO_DELAY
from kbquality.risk.training import open_examples
from kbquality.store import StoreLike, as_store


def export_features(
    path: Destination,
    format: str | None = None,
    *,
    store: StoreLike = None,
    since: Moment | None = None,
    until: Moment | None = None,
    audit: bool = False,
) -> Exported:
    """Write parquet or csv, a row for each edit that a model may learn from. `audit` adds later evidence."""
    store, span = as_store(store), period(since, until)
    format = choose_format(path, format, {"csv": ".csv", "parquet": ".parquet"})
    check_destination(path if str(path) != "-" else "standard output")
    with open_examples((), store) as (source,):
        facts = source.facts[FACTS].assign(label=labels_at(source.facts))
        rows = np.flatnonzero(source.facts["counts"] & facts["time"].between(*span))
        if not len(rows):
            raise KbqError("No edit is selected. Bots, sandboxes and page creations do not count.")
        store.progress.stage("Exporting", len(rows), "revisions")

        def chunks() -> Iterator[pd.DataFrame]:
            for part in np.array_split(rows, len(rows) // ROWS_AT_ONCE + 1):
                values = source.describe(part, list(FEATURES) if audit else ZERO_DELAY, True)
                yield pd.concat([facts.iloc[part].reset_index(drop=True), values], axis=1)
                store.progress.advance(len(part))

        return Exported([str(path)], write_chunks(chunks(), path, format), "revisions")


def export_wsdm_scores(scores: pd.DataFrame, path: Destination) -> Exported:
    """`scores` is what `score_edits` gave."""
    rows = scores[["revision_id", "score"]].sort_values("revision_id")
    named = rows.set_axis(["REVISION_ID", "VANDALISM_SCORE"], axis=1)
    return Exported([str(path)], write_chunks(iter([named]), path, "csv"), "scores")
