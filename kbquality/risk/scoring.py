"""`score_edits`: a model's scores for the store's revisions, kept in the graph."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypedDict, Unpack

import numpy as np
import pandas as pd

from kbquality.arguments import Moment, check_keywords, period
from kbquality.display import as_times, diff_links
from kbquality.errors import KbqError
from kbquality.overview import REVERT_WINDOW
from kbquality.risk.arrays import Numbers, Rows
from kbquality.risk.edits import Edits
from kbquality.risk.examples import ROWS_AT_ONCE, describe, latest_verdicts
from kbquality.risk.history import History
from kbquality.risk.model import Model, ModelLike, as_model
from kbquality.risk.reading import read_history
from kbquality.risk.reasons import reasons_for
from kbquality.store import Loaded, Store, StoreLike, as_store

EVEN_ODDS = 0.5
EXPLAINED = 200


class Goal(TypedDict, total=False):
    min_precision: float | None
    max_false_positives: float | None
    min_recall: float | None


@dataclass(frozen=True)
class Scorer:
    model: Model
    loaded: Loaded
    history: History

    def inputs(self, edits: Edits) -> pd.DataFrame:
        return self.model.inputs(
            describe(edits, self.model.needs, self.loaded if self.model.encoder else None)
        )

    def scores(self, rows: Rows) -> Numbers:
        return self.model.scores(self.inputs(Edits.at(self.history, rows)))

    def reasons(self, rows: Rows) -> list[list[str]]:
        return reasons_for(self.model, self.inputs(Edits.at(self.history, rows)))

    def save(self, rows: Rows, scores: Numbers) -> None:
        name = "risk/save_audit_scores" if self.model.card.settings.audit else "risk/save_scores"
        self.loaded.graph.write(
            name, ids=self.history["id"][rows].tolist(), scores=scores.tolist(), model=self.model.id
        )


def score_edits(
    *,
    store: StoreLike = None,
    model: ModelLike = None,
    audit: bool = False,
    since: Moment | None = None,
    until: Moment | None = None,
    explain: int = EXPLAINED,
    **goal: Unpack[Goal],
) -> pd.DataFrame:
    """Score every revision of the period and store that. Gives those that a goal flags, or all.

    The riskiest come first, and the first `explain` rows have reasons.
    """
    store, (first, last) = as_store(store), period(since, until)
    with _opened(store, model, audit, goal) as (scorer, threshold):
        history = scorer.history
        rows = np.arange(*history.place_of(np.array([first - 1, last])))
        if not len(rows):
            raise KbqError(f"No edit is in that period. The history runs {scorer.loaded.state.span}.")
        scores = _score_and_save(scorer, rows, store)
        order = np.argsort(-scores, kind="stable")[: (scores >= (threshold or 0)).sum()]
        table = _listed(scorer, rows[order], scores[order])
        reasons = ["; ".join(each) for each in scorer.reasons(rows[order][:explain])]
        table.insert(5, "reverted", history.first_revert[rows[order]] >= 0)
        table.insert(6, "reasons", pd.Series(reasons, dtype=str))
    return table


def safe_revisions(
    *, store: StoreLike = None, model: ModelLike = None, audit: bool = False, **goal: Unpack[Goal]
) -> pd.DataFrame:
    """Each article's or item's last revision that shows no reverted edit and no recent suspect one.

    `behind` counts the revisions after it. A page with none has no row.
    """
    store = as_store(store)
    with _opened(store, model, audit, goal) as (scorer, threshold):
        history = scorer.history
        places = np.arange(len(history))
        scores = _score_and_save(scorer, places, store)
        verdicts = latest_verdicts(scorer.loaded)["verdict"].reindex(history["id"]).to_numpy()
        is_suspect = np.where(np.isnan(verdicts), scores >= (threshold or EVEN_ODDS), verdicts == 1)
        # The place from which each edit no longer spoils its page.
        spoils_to = np.where(is_suspect, history.place_of(history["time"] + REVERT_WINDOW.total_seconds()), 0)
        spoils_to[verdicts == 1] = len(history)
        undone, reverts = (
            history.rows_of(np.array(ids, int)) for ids in scorer.loaded.graph.rows("risk/undone")[0].values()
        )
        spoils_to[undone] = reverts
        pages = pd.Series(spoils_to).groupby(history.keys("page"))
        safe = places[(pages.cummax() <= places) & history["in_articles"]]
        rows = safe[~pd.Series(history.keys("page")[safe]).duplicated(keep="last")]
        table = _listed(scorer, rows, scores[rows])
        table.insert(5, "behind", pages.cumcount(ascending=False).to_numpy()[rows])
    return table.sort_values(["behind", "page"], ascending=[False, True], ignore_index=True)


@contextmanager
def _opened(store: Store, model: ModelLike, audit: bool, goal: Goal) -> Iterator[tuple[Scorer, float | None]]:
    check_keywords(goal, Goal)
    model, threshold = as_model(model, store, audit), None
    if any(each is not None for each in goal.values()):
        found = model.threshold(**goal)
        threshold = found.score
        store.progress.note(
            f"Flagging from {found.score:.3f}. On the hold-out that was {found.flagged:.1%} of edits and "
            f"{found.false_positives:.2%} of good ones, with precision {found.precision:.2f} and recall "
            f"{found.recall:.2f}."
        )
    with store.loaded() as loaded, store.writing():
        yield Scorer(model, loaded, read_history(store, loaded)), threshold


def _score_and_save(scorer: Scorer, rows: Rows, store: Store) -> Numbers:
    store.progress.stage("Scoring", len(rows), "revisions")
    scores, writes = [], []
    with ThreadPoolExecutor(1) as writer:
        for part in np.array_split(rows, len(rows) // (1000 if scorer.model.encoder else ROWS_AT_ONCE) + 1):
            scores.append(scorer.scores(part))
            writes.append(writer.submit(scorer.save, part, scores[-1]))
            store.progress.advance(len(part))
    for write in writes:
        write.result()
    return np.concatenate(scores)


def _listed(scorer: Scorer, rows: Rows, scores: Numbers) -> pd.DataFrame:
    edits = scorer.history.table.select(["id", "time", "title", "user"]).take(rows).to_pandas()
    return pd.DataFrame(
        {
            "revision_id": edits["id"],
            "score": scores,
            "time": as_times(edits["time"]),
            "page": edits["title"],
            "user": edits["user"],
            "link": diff_links(scorer.loaded, edits["id"]),
        }
    )
