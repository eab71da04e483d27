"""Label validation as in Heindorf et al.: a blind sample out, each label's precision back."""

from statistics import NormalDist
from typing import Any, Unpack

import numpy as np
import pandas as pd

from kbquality.errors import KbqError
from kbquality.overview import REVERT_WINDOW
from kbquality.store import StoreLike, as_store
from kbquality.vandalism.cases import case_of
from kbquality.vandalism.changes import read_changes
from kbquality.vandalism.corpus import Corpus, Selection, open_corpus

STRATA = ("rollback", "undo_restore", "other_revert", "unreverted")


def draw_sample(
    size: int = 100, *, seed: int = 0, store: StoreLike = None, **selection: Unpack[Selection]
) -> pd.DataFrame:
    """Up to `size` random edits for each label, shuffled: `case`, `page`, `removed`, `added`, `verdict`.

    Nothing in it shows an edit's label, editor, summary or date.
    """
    if size < 1 or seed < 0:
        raise KbqError("The size of a sample must be 1 or more, and its seed 0 or more.")
    chance = np.random.default_rng(seed)
    with open_corpus(store, **selection) as corpus:
        undone, edits = corpus.undone, corpus.edits
        judged = edits.loc[edits["time"] <= corpus.horizon, "revision_id"]
        strata = _strata(undone)
        pools = [undone["revision_id"][strata == name] for name in STRATA[:-1]]
        pools.append(judged[~judged.isin(pd.concat(pools))])
        drawn = [_draw(corpus, chance.permutation(pool.to_numpy(copy=True)).tolist(), size) for pool in pools]
        changes = [change for each in drawn for change in each]
        if not changes:
            raise KbqError(
                "A sample needs edits with content that were reverted or are 30 days old, and there are none."
            )
        counts = ", ".join(f"{len(each):,} {name}" for name, each in zip(STRATA, drawn, strict=True))
        corpus.store.progress.note(f"Drew {counts}.")
    return pd.DataFrame([changes[i] | {"verdict": ""} for i in chance.permutation(len(changes))])


def validate_labels(*, store: StoreLike = None) -> pd.DataFrame:
    """For each source of verdicts and each label, the share judged vandalism, with a 95% Wilson interval.

    That share is a label's precision, and for `unreverted` the miss rate.
    """
    with as_store(store).loaded() as loaded:
        verdicts = loaded.graph.table("verdicts/judged")
        horizon = int((loaded.state.last_time - REVERT_WINDOW).timestamp())
        ids = verdicts["revision_id"].unique().tolist()
        edits = loaded.graph.table("corpus/describe", ids=ids, horizon=horizon)
    if verdicts.empty:
        raise KbqError(
            'No loaded edit has a verdict. Draw a sample with "kbq verdicts sample", or load a label file.'
        )
    edits["label"] = pd.Categorical(_strata(edits), [*STRATA, "unknown"])
    rows = verdicts.merge(edits[["revision_id", "label"]])
    rows = rows.assign(**{name: rows["verdict"] == name for name in ("vandalism", "good_faith")})
    table = (
        rows.groupby(["source", "label"], observed=True)
        .agg(judged=("verdict", "size"), vandalism=("vandalism", "sum"), good_faith=("good_faith", "sum"))
        .reset_index()
        .astype({"label": str})
    )
    table.insert(
        2,
        "measure",
        table["label"].map({"unreverted": "miss rate", "unknown": "too new"}).fillna("precision"),
    )
    share, judged, z = table["vandalism"] / table["judged"], table["judged"], NormalDist().inv_cdf(0.975)
    centre = share + z**2 / (2 * judged)
    spread = z * np.sqrt(share * (1 - share) / judged + z**2 / (4 * judged**2))
    low, high = ((centre + sign * spread) / (1 + z**2 / judged) for sign in (-1, 1))
    return table.assign(share=share, low=low.clip(0, 1).round(12), high=high.clip(0, 1).round(12))


def _strata(edits: pd.DataFrame) -> np.typing.NDArray[np.str_]:
    conditions = [edits[name].to_numpy(bool) for name in ("rollback", "undo_restore", "reverted")]
    return np.select([*conditions, (edits["label"] == "good").to_numpy(bool)], STRATA, "unknown")


def _draw(corpus: Corpus, shuffled: list[int], size: int) -> list[dict[str, Any]]:
    found: list[dict[str, Any]] = []
    step = max(size, 1000)
    for start in range(0, len(shuffled), step):
        ids = shuffled[start : start + step]
        changes = read_changes(corpus.loaded, ids)
        found += [{"case": case_of(each)} | changes[each] for each in ids if each in changes]
        if len(found) >= size:
            break
    return found[:size]
