"""What a model owes to which features: the variants of Trokhymovych et al., and West and Lee's rankings."""

from dataclasses import replace

import numpy as np
import pandas as pd

from kbquality.errors import KbqError
from kbquality.risk import fitting
from kbquality.risk.curves import Ranking
from kbquality.risk.encoder import ENCODER_SCORE
from kbquality.risk.examples import Examples
from kbquality.risk.measures import Measurer
from kbquality.risk.model import Model, sentence_of
from kbquality.risk.training import fit, judged, training_edits, usable_features
from kbquality.store import Store

_BINS, _CANDIDATES, _SUBSET_ROUNDS, _SUBSET_ROWS = 10, 30, 40, 50_000
_SHOWN = {
    "roc_auc": ("all", "roc_auc"),
    "pr_auc": ("all", "pr_auc"),
    "roc_auc_unregistered": ("unregistered", "roc_auc"),
    "impact_over_true": ("all", "impact_over_true"),
}


class Study:
    """Trains again on what `model` learned from. `tested` has the inputs of later edits, if there are any."""

    def __init__(
        self, model: Model, sources: list[Examples], tested: pd.DataFrame | None, store: Store
    ) -> None:
        self._card, self._sources, self._tested, self._store = model.card, sources, tested, store
        self._cutoff = int(model.card.cutoff.timestamp())
        self._settings = replace(
            model.card.settings, editor_features=True, unregistered_only=False, fair=True
        )
        edits = training_edits(sources, self._cutoff, self._settings, store)
        self._prepared = fitting.prepare(edits, self._settings, store.progress, model.encoder, is_tuned=True)

    def variants(self) -> pd.DataFrame:
        whole, settings = self._prepared, self._settings
        plain = replace(
            whole, text_features=[name for name in whole.text_features if name not in ENCODER_SCORE]
        )
        blind = replace(settings, editor_features=False)
        variants = {"default": (whole, settings), "without fairness": (whole, replace(settings, fair=False))}
        variants["without editor features"] = whole, blind
        if settings.encoder:
            variants |= {"without language model": (plain, settings), "without both": (plain, blind)}
        variants["trained on unregistered only"] = whole, replace(blind, unregistered_only=True)
        rows = []
        for name, (prepared, changed) in variants.items():
            try:
                model = fit(prepared, self._sources, self._cutoff, changed, self._store)
            except KbqError as error:
                self._store.progress.note(f'No variant "{name}": {error}')
                continue
            edits = (
                model.held_out if self._tested is None else judged(self._tested, model.scores(self._tested))
            )
            figures = Measurer(edits).figures()
            rows.append(
                {"variant": name} | {column: figures.get(key, np.nan) for column, key in _SHOWN.items()}
            )
        return pd.DataFrame(rows)

    def ranking(self) -> pd.DataFrame:
        """Each feature's information gain, over its deciles and "missing"."""
        from sklearn.metrics import mutual_info_score

        inputs, names = self._prepared.inputs, usable_features(self._prepared, self._card.settings)
        bins = (np.ceil(inputs[name].rank(pct=True).fillna(0) * _BINS).astype(int) for name in names)
        bits = [mutual_info_score(inputs["label"].astype(int), each) / np.log(2) for each in bins]
        rows = pd.DataFrame({"feature": names, "bits": bits, "meaning": map(sentence_of, names)})
        return rows.sort_values("bits", ascending=False, ignore_index=True)

    def subsets(self, size: int, ranking: pd.DataFrame) -> pd.DataFrame:
        """Adds, step by step, the feature that raises PR-AUC on the hold-out in time the most."""
        prepared = self._prepared
        early, late = (
            prepared.inputs.iloc[: prepared.folds[0]].tail(_SUBSET_ROWS),
            prepared.held_out.head(_SUBSET_ROWS),
        )

        def pr_auc(names: list[str]) -> float:
            trees = fitting.grow(
                early, names, 0, _SUBSET_ROUNDS, learning_rate=0.2, feature_fraction=1, num_leaves=7
            )
            scores = trees.predict(late[names].to_numpy(np.float32))
            return Ranking(scores, late["label"].to_numpy()).curve(late["weight"].to_numpy()).pr_auc

        candidates, chosen, rows = list(ranking["feature"][: max(_CANDIDATES, size)]), list[str](), []
        self._store.progress.stage("Choosing features")
        while candidates and len(chosen) < size:
            area, best = max((pr_auc([*chosen, name]), name) for name in candidates)
            chosen.append(best)
            candidates.remove(best)
            rows.append((len(chosen), best, area, sentence_of(best)))
        return pd.DataFrame(rows, columns=["features", "added", "pr_auc", "meaning"])
