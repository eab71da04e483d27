"""Scores for an edit's text: character n-grams learned from the wiki's own reverts, and the user's words."""

import re
from collections.abc import Collection
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import sparse

from kbquality.risk.arrays import Numbers, Rows, only
from kbquality.risk.texts import NGRAM_BITS, Texts

NGRAM_SCORES = {
    "added_wording": "the added text is like that of reverted edits",
    "removed_wording": "the removed text is like that of reverted edits",
    "changed_wording": "the change is like those of reverted edits",
    "comment_wording": "the summary is like those of reverted edits",
}
WORD_COUNTS = {"listed_words_added": "listed words added", "listed_words_removed": "listed words removed"}

_BLOCKS, _ROWS_AT_ONCE = 30, 5_000
_EPOCHS, _STEP, _PENALTY = 3, 0.3, 1e-5
_COMMENT_CHARACTERS = 200


def ngram_scores(weights: Numbers, edits: pd.DataFrame) -> Numbers:
    """A column for each of NGRAM_SCORES. Each row of `weights` ends in its intercept."""
    starts = range(0, max(len(edits), 1), _ROWS_AT_ONCE)
    return np.vstack(
        [_scores(weights, _matrices(edits.iloc[start : start + _ROWS_AT_ONCE])) for start in starts]
    )


def learn_ngrams(
    edits: pd.DataFrame, labels: Numbers, pauses: Rows, seed: int
) -> tuple[Numbers, Numbers, Numbers]:
    """Learn from edits in the order of time. Gives the weights, and two sets of scores that saw no own label.

    The first is by all earlier edits, and the second by those before the last of `pauses`.
    """
    from sklearn.linear_model import SGDClassifier

    learners = [
        SGDClassifier("log_loss", alpha=_PENALTY, learning_rate="constant", eta0=_STEP, random_state=seed)
        for _ in NGRAM_SCORES
    ]
    weights = paused = np.zeros((len(learners), 2**NGRAM_BITS + 1), np.float32)
    running, frozen = np.full((2, len(edits), len(NGRAM_SCORES)), np.nan)
    blocks = max(_BLOCKS, len(edits) // _ROWS_AT_ONCE)
    bounds = np.union1d(np.linspace(0, len(edits), blocks + 1).astype(int), pauses)
    for start, end in pairwise(bounds):
        matrices = _matrices(edits.iloc[start:end])
        paused = weights if start in pauses else paused
        if start:
            running[start:end], frozen[start:end] = _scores(weights, matrices), _scores(paused, matrices)
        weights = weights.copy()
        for place, (learner, matrix) in enumerate(zip(learners, matrices, strict=True)):
            rows = np.tile(np.flatnonzero(np.diff(matrix.indptr)), _EPOCHS)
            if len(rows):
                learner.partial_fit(matrix[rows], labels[start:end][rows], classes=[0, 1])
                weights[place] = np.append(learner.coef_, learner.intercept_)
    return weights, running, frozen


def word_counts(words: Collection[str], edits: pd.DataFrame) -> Numbers:
    """A column for each of WORD_COUNTS."""
    listed = frozenset(words)
    phrases = [f" {each} " for each in listed if " " in each]

    def count(text: str) -> int:
        plain = plain_words(text)
        return sum(word in listed for word in plain.split()) + sum(
            f" {plain} ".count(each) for each in phrases
        )

    return np.column_stack([[*map(count, _texts(edits[side]))] for side in ("added", "removed")])


def plain_words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


def _texts(column: pd.Series) -> list[str]:
    return [text if isinstance(text, str) else "" for text in column.tolist()]


def _matrices(edits: pd.DataFrame) -> list[sparse.csr_matrix]:
    comment = Texts([text[:_COMMENT_CHARACTERS] for text in _texts(edits["comment"])]).ngrams()
    gained = Texts(_texts(edits["added"])).ngrams() - Texts(_texts(edits["removed"])).ngrams()
    gained.eliminate_zeros()
    return [_unit_rows(each) for each in (gained.maximum(0), -gained.minimum(0), gained, comment)]


def _unit_rows(matrix: sparse.csr_matrix) -> sparse.csr_matrix:
    counts = np.diff(matrix.indptr)
    matrix.data /= np.sqrt(np.repeat(counts, counts))
    return matrix


def _scores(weights: Numbers, matrices: list[sparse.csr_matrix]) -> Numbers:
    return np.column_stack(
        [
            only(np.diff(each.indptr) > 0, each @ row[:-1] + row[-1])
            for row, each in zip(weights, matrices, strict=True)
        ]
    )
