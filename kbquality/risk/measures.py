"""Accuracy and fairness of scores, with 95% intervals from resampling whole editors."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from kbquality.risk.arrays import Numbers
from kbquality.risk.curves import FAIR_RECALL, Curve, Ranking, impact_ratio

ACCURACY = {
    "roc_auc": "ROC-AUC",
    "pr_auc": "PR-AUC",
    "precision_at_recall_75": "Precision at recall 0.75",
    "saved_at_recall_90": "Review saved at recall 0.9",
    "saved_at_recall_99": "Review saved at recall 0.99",
}
FAIRNESS = {
    "impact_ratio": "Disparate impact ratio",
    "true_impact_ratio": "That of the labels",
    "impact_over_true": "The first over the second",
    "auc_gap": "ROC-AUC, unregistered less registered",
    "false_positives_unregistered": "Good edits flagged: unregistered",
    "false_positives_newcomers": "Good edits flagged: newcomers",
    "false_positives_others": "Good edits flagged: other accounts",
}
_RESAMPLES, _FEWEST_RESAMPLES, _WORK = 1000, 100, 5_000_000

Name = tuple[str, str]  # the editors and the measure


class Measurer:
    def __init__(self, edits: pd.DataFrame) -> None:
        """`edits` has the columns of a model's hold-out."""
        self._scores, self._labels, self._weights = (
            edits[name].to_numpy(float) for name in ("score", "label", "weight")
        )
        self._unregistered, self._registered = (edits["unregistered"].to_numpy() == each for each in (1, 0))
        self._newcomers = edits["newcomer"].to_numpy() == 1
        self._editors = pd.factorize(edits["editor"])[0]
        self._ranking = Ranking(self._scores, self._labels)

    def curves(self, weights: Numbers | None = None) -> dict[str, Curve]:
        weights = self._weights if weights is None else weights
        groups = {"all": True, "unregistered": self._unregistered, "registered": self._registered}
        curves = {name: self._ranking.curve(weights * members) for name, members in groups.items()}
        return {name: curve for name, curve in curves.items() if curve.has_both_labels}

    def figures(self, weights: Numbers | None = None) -> dict[Name, float]:
        return dict(self._figures(self._weights if weights is None else weights))

    def with_intervals(self) -> pd.DataFrame:
        """Columns `editors`, `measure`, `value`, `low` and `high`."""
        chance, editors = np.random.default_rng(0), self._editors.max() + 1
        figures = self.figures()
        resamples = []
        for _ in range(np.clip(_WORK // len(self._scores), _FEWEST_RESAMPLES, _RESAMPLES)):
            drawn = np.bincount(chance.integers(editors, size=editors), minlength=editors)
            again = self.figures(self._weights * drawn[self._editors])
            resamples.append([again.get(name, np.nan) for name in figures])
        bounds = pd.DataFrame(resamples).quantile([0.025, 0.975], interpolation="nearest").to_numpy()
        rows = [
            (*name, value, *bound) for (name, value), bound in zip(figures.items(), bounds.T, strict=True)
        ]
        return pd.DataFrame(rows, columns=["editors", "measure", "value", "low", "high"])

    def _figures(self, weights: Numbers) -> Iterator[tuple[Name, float]]:
        curves = self.curves(weights)
        areas = {name: curve.roc_auc for name, curve in curves.items()}
        for name, curve in curves.items():
            if name != "registered":
                saved = (1 - curve.at_recall(recall).flagged for recall in (0.9, 0.99))
                values = areas[name], curve.pr_auc, curve.at_recall(0.75).precision, *saved
                yield from (((name, measure), value) for measure, value in zip(ACCURACY, values, strict=True))
        if len(curves) < 3:
            return
        flagged = self._scores >= curves["all"].at_recall(FAIR_RECALL).score
        ratio, true_ratio = (
            impact_ratio(each, self._unregistered, weights) for each in (flagged, self._labels)
        )
        fairness = [ratio, true_ratio, ratio / true_ratio, areas["unregistered"] - areas["registered"]]
        for group in (self._unregistered, self._newcomers, self._registered & ~self._newcomers):
            good = weights * (group & (self._labels == 0))
            fairness.append((good * flagged).sum() / good.sum() if good.any() else np.nan)
        yield from (
            (("all", name), value) for name, value in zip(FAIRNESS, fairness, strict=True) if value == value
        )
