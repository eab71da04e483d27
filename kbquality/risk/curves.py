"""What flagging every edit from some score upwards achieves."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kbquality.errors import KbqError
from kbquality.risk.arrays import Mask, Numbers

FAIR_RECALL = 0.75


@dataclass(frozen=True)
class Threshold:
    score: float
    precision: float
    recall: float
    false_positives: float  # the share of good edits that are flagged
    flagged: float  # the share of all edits


class Ranking:
    """Labelled edits by falling score. It is sorted once, for many sets of weights."""

    def __init__(self, scores: Numbers, labels: Numbers) -> None:
        self._order = np.argsort(-scores, kind="stable")
        ranked, self._labels = scores[self._order], labels[self._order]
        self._ends = np.flatnonzero(np.diff(ranked, append=-np.inf))
        self._scores = ranked[self._ends]

    def curve(self, weights: Numbers) -> Curve:
        ranked = weights[self._order]
        hits, flagged = np.cumsum(ranked * self._labels)[self._ends], np.cumsum(ranked)[self._ends]
        return Curve(self._scores, hits, flagged)


@dataclass(frozen=True)
class Curve:
    scores: Numbers
    hits: Numbers
    flagged: Numbers

    @property
    def has_both_labels(self) -> bool:
        return bool(len(self.hits) and 0 < self.hits[-1] < self.flagged[-1])

    @cached_property
    def recall(self) -> Numbers:
        return np.asarray(self.hits / self.hits[-1])

    @cached_property
    def precision(self) -> Numbers:
        shares: Numbers = self.hits / self.flagged.clip(1e-9)
        return shares

    @cached_property
    def false_positives(self) -> Numbers:
        good: Numbers = self.flagged - self.hits
        return np.asarray(good / good[-1])

    @property
    def roc_auc(self) -> float:
        return float(np.trapezoid(np.append(0, self.recall), np.append(0, self.false_positives)))

    @property
    def pr_auc(self) -> float:
        return float((np.diff(self.recall, prepend=0) * self.precision).sum())

    def at_recall(self, recall: float) -> Threshold:
        return self._at(int(self.recall.searchsorted(recall - 1e-12)))

    def for_goal(
        self, min_precision: float | None, max_false_positives: float | None, min_recall: float | None
    ) -> Threshold:
        """The one that finds the most, or with `min_recall` the one that flags the fewest."""
        finds_enough = self.recall >= max((min_recall or 0) - 1e-12, 1e-12)
        meets = finds_enough & (self.precision >= (min_precision or 0))
        meets &= self.false_positives <= (1 if max_false_positives is None else max_false_positives)
        if not meets.any():
            best = self._at(len(meets) - 1 - int(np.where(finds_enough, self.precision, 0)[::-1].argmax()))
            raise KbqError(
                f"No threshold met that goal on the hold-out. The nearest has precision {best.precision:.2f} "
                f"and recall {best.recall:.2f}, and flags {best.false_positives:.2%} of good edits."
            )
        return self._at(int((meets if min_recall else np.where(meets, self.recall, 0)).argmax()))

    def _at(self, place: int) -> Threshold:
        parts = (
            self.scores,
            self.precision,
            self.recall,
            self.false_positives,
            self.flagged / self.flagged[-1],
        )
        return Threshold(*(float(each[place]) for each in parts))


def impact_ratio(flagged: Numbers, unregistered: Mask, weights: Numbers) -> float:
    """How many times as often unregistered editors' edits are flagged as the others'."""
    with np.errstate(all="ignore"):
        first, second = (
            (flagged * weights)[each].sum() / weights[each].sum() for each in (unregistered, ~unregistered)
        )
        return float(first / second)
