"""From labelled edits to trees that are calibrated and fair on a hold-out in time."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from kbquality.errors import KbqError
from kbquality.progress import Progress
from kbquality.risk.arrays import Numbers, Rows, keys_of
from kbquality.risk.curves import FAIR_RECALL, Ranking, impact_ratio
from kbquality.risk.encoder import ENCODER_SCORE, Encoder, has_text
from kbquality.risk.model import Settings, with_text_scores
from kbquality.risk.wording import NGRAM_SCORES, WORD_COUNTS, learn_ngrams, word_counts

FEWEST = 50  # edits of each label
ROUNDS = 400
TREES: dict[str, Any] = {
    "objective": "binary",
    "learning_rate": 0.04,
    "num_leaves": 31,
    "min_data_in_leaf": 20,
    "feature_fraction": 0.3,
    "lambda_l2": 5,
    "max_bin": 63,
    "extra_trees": True,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}
_ENOUGH_FOR_ONE_FOLD = 10_000  # positives
_ENCODER_EDITS = 10_000  # of each label
_OFFSETS = np.arange(0, -4.01, -0.05)


@dataclass(frozen=True)
class Prepared:
    """Labelled edits in the order of time, with scores for their text that did not see their labels."""

    inputs: pd.DataFrame  # with `label` and `weight`
    folds: Rows  # where each part of the hold-out starts
    held_out: pd.DataFrame  # the inputs of the hold-out, as a model from before its part would have them
    wars: pd.DataFrame  # the inputs of its time's revert wars, which count only towards fairness
    text_features: list[str]
    ngram_weights: Numbers
    encoder: Encoder | None


def prepare(
    edits: pd.DataFrame,
    settings: Settings,
    progress: Progress,
    encoder: Encoder | None,
    is_tuned: bool = False,
) -> Prepared:
    wars, edits = edits[edits["war"]], edits[~edits["war"]].reset_index(drop=True)
    labels = edits["label"].to_numpy()
    folds = _folds(labels)
    progress.stage("Learning n-grams")
    weights, running, frozen = learn_ngrams(edits, labels, folds, settings.seed)
    columns = dict(zip(NGRAM_SCORES, running.T, strict=True))
    if settings.words:
        columns |= zip(WORD_COUNTS, word_counts(settings.words, edits).T, strict=True)
    if encoder:
        columns |= dict.fromkeys(
            ENCODER_SCORE, _encoded(encoder, is_tuned, edits, folds[0], settings.seed, progress)
        )
    inputs = pd.concat([edits, pd.DataFrame(columns)], axis=1)
    held_out = inputs.iloc[folds[0] :].assign(**dict(zip(NGRAM_SCORES, frozen[folds[0] :].T, strict=True)))
    wars = with_text_scores(wars[wars["time"] >= held_out["time"].iloc[0]], weights, settings, encoder)
    return Prepared(inputs, folds, held_out, wars, list(columns), weights, encoder)


def grow(
    inputs: pd.DataFrame, features: Sequence[str], seed: int, rounds: int = ROUNDS, **changes: Any
) -> Any:
    import lightgbm

    data = lightgbm.Dataset(inputs[list(features)].to_numpy(np.float32), inputs["label"].to_numpy())
    return lightgbm.train(TREES | {"seed": seed} | changes, data, rounds)


def grow_all(prepared: Prepared, features: Sequence[str], settings: Settings) -> tuple[str, Numbers]:
    """Trees from every edit, and log-odds: the hold-out's by trees from before each part, then the wars'."""
    folds, inputs = prepared.folds, prepared.inputs
    learns = inputs["unregistered"] == 1 if settings.unregistered_only else inputs["label"].notna()
    if min(inputs["label"][learns].value_counts().reindex([0, 1], fill_value=0)) < FEWEST:
        raise KbqError(
            f"Unregistered editors made under {FEWEST} bad or good edits, too few to learn from alone."
        )
    # A core for each forest is faster than all cores for each tree.
    with ThreadPoolExecutor() as pool:
        final, *earlier = pool.map(
            lambda end: grow(
                inputs.loc[learns & (inputs.index < end), [*features, "label"]],
                features,
                settings.seed,
                num_threads=_threads(len(folds) + 1),
            ),
            [len(inputs), *folds],
        )
    values = prepared.held_out[list(features)].to_numpy(np.float32)
    parts = pairwise([*(folds - folds[0]), len(values)])
    log_odds = [
        trees.predict(values[start:end], raw_score=True)
        for trees, (start, end) in zip(earlier, parts, strict=True)
    ]
    if len(prepared.wars):
        log_odds.append(final.predict(prepared.wars[list(features)].to_numpy(np.float32), raw_score=True))
    # What follows the trees names the threads, which would make two machines' models differ.
    return final.model_to_string().partition("\nfeature_importances:")[0], np.concatenate(log_odds)


def fair_offset(log_odds: Numbers, prepared: Prepared) -> float:
    """The least lowering of unregistered editors' log-odds that flags them no more than reverts do."""
    edits = pd.concat(
        [each[["label", "weight", "unregistered"]] for each in (prepared.held_out, prepared.wars)]
    )
    labels, weights, unregistered = (
        edits["label"].to_numpy(),
        edits["weight"].to_numpy(),
        edits["unregistered"].to_numpy() == 1,
    )
    true_ratio = impact_ratio(labels, unregistered, weights)
    if not 0 < true_ratio < np.inf:
        return 0.0
    for offset in _OFFSETS:
        shifted = log_odds + offset * unregistered
        threshold = Ranking(shifted, labels).curve(weights).at_recall(FAIR_RECALL).score
        if impact_ratio(shifted >= threshold, unregistered, weights) <= true_ratio:
            break
    return round(float(offset), 2) or 0.0


def calibration(log_odds: Numbers, labels: Numbers, weights: Numbers) -> tuple[float, float]:
    from sklearn.linear_model import LogisticRegression

    fitted = LogisticRegression().fit(log_odds[:, None], labels, sample_weight=weights)
    slope = float(fitted.coef_[0, 0])
    if slope > 0:
        return round(slope, 6), round(float(fitted.intercept_[0]), 6)
    # The trees have found nothing that lasts, so every edit gets about the base rate.
    rate = np.average(labels, weights=weights)
    return 0.01, round(float(np.log(rate / (1 - rate)) - 0.01 * log_odds.mean()), 6)


def _threads(forests: int) -> int:
    import loky

    return max(1, int(loky.cpu_count(only_physical_cores=True)) // forests)


def _folds(labels: Numbers) -> Rows:
    """Few positives need a long hold-out, which is then scored in parts."""
    rarer = np.flatnonzero(labels == (labels.mean() <= 0.5))
    shares = [0.8] if len(rarer) >= _ENOUGH_FOR_ONE_FOLD else [0.55, 0.7, 0.85]
    folds: Rows = rarer[[int(len(rarer) * share) for share in shares]]
    if any(part.min() == part.max() for part in np.split(labels, folds[:1])):
        raise KbqError(
            "The earlier or the later edits all have one label, so no hold-out in time can test a model."
        )
    return folds


def _encoded(
    encoder: Encoder, is_tuned: bool, edits: pd.DataFrame, hold_out: int, seed: int, progress: Progress
) -> Numbers:
    """It learns from half of the pages, and the trees learn what its scores are worth on the others."""
    is_early, labels = np.arange(len(edits)) < hold_out, edits["label"].to_numpy()
    pages = keys_of((edits["wiki"] + " " + edits["page"]).tolist())
    is_own = is_early & np.isin(pages, np.unique(pages[is_early])[::2])
    chance, usable = np.random.default_rng(seed), is_own & has_text(edits)
    by_label = [chance.permutation(np.flatnonzero(usable & (labels == label))) for label in (0, 1)]
    size = min(_ENCODER_EDITS, *map(len, by_label))
    if size < FEWEST // 5 or is_own.sum() == hold_out:
        raise KbqError(
            "The language model needs reverted edits with text on more pages. Load more, or leave it out."
        )
    rows = np.concatenate([each[:size] for each in by_label])
    if not is_tuned:
        encoder.learn(edits.iloc[rows], labels[rows], seed, progress)
    progress.stage("Scoring with the language model")
    scores = np.full(len(edits), np.nan)
    scores[~is_own] = encoder.scores(edits[~is_own])
    return scores
