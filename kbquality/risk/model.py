"""A trained detector, and its file: a zip of JSON, trees as text and plain arrays, none of which is code."""

import hashlib
import tempfile
import zipfile
import zlib
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import numpy as np
import pandas as pd

from kbquality.errors import KbqError
from kbquality.outputs import Destination, binary_output
from kbquality.risk.arrays import Numbers
from kbquality.risk.curves import Ranking, Threshold
from kbquality.risk.encoder import ENCODER_SCORE, Encoder
from kbquality.risk.features import FEATURES
from kbquality.risk.texts import NGRAM_BITS
from kbquality.risk.wording import NGRAM_SCORES, WORD_COUNTS, ngram_scores, word_counts
from kbquality.store import Store, StoreLike, as_store

if TYPE_CHECKING:
    from lightgbm import Booster

MODEL_FORMAT = 1
TEXT_FEATURES = NGRAM_SCORES | WORD_COUNTS | ENCODER_SCORE
HELD_OUT = ["score", "label", "weight", "unregistered", "newcomer", "editor"]
_FEW_ROWS = 200  # for which more threads only cost time


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    audit: bool = False
    fair: bool = True
    editor_features: bool = True
    unregistered_only: bool = False
    encoder: str | None = None
    words: tuple[str, ...] = ()


@dataclass(frozen=True)
class Card:
    """What a model learned from."""

    data: list[str]
    wikis: list[str]
    first_time: datetime
    cutoff: datetime
    edits: int
    positives: int
    verdicts: int
    settings: Settings
    features: list[str]
    unregistered_offset: float  # added to the trees' log-odds, for fairness
    calibration: tuple[float, float]  # the slope and intercept that follow
    versions: dict[str, str]
    format: int = MODEL_FORMAT


@dataclass(frozen=True, repr=False)
class Model:
    card: Card
    trees: str
    ngram_weights: Numbers
    held_out: pd.DataFrame  # HELD_OUT, for edits that were scored by earlier ones alone
    encoder: Encoder | None = None

    def __repr__(self) -> str:
        return f"<Model {self.id} of {', '.join(self.card.data)}>"

    @cached_property
    def id(self) -> str:
        return hashlib.sha256(msgspec.json.encode(self.card) + self.trees.encode()).hexdigest()[:12]

    @property
    def needs(self) -> list[str]:
        """The features that `inputs` must be given."""
        return [
            name
            for name in dict.fromkeys([*self.card.features, "unregistered", "editor_edits"])
            if name in FEATURES
        ]

    def inputs(self, edits: pd.DataFrame) -> pd.DataFrame:
        return with_text_scores(edits, self.ngram_weights, self.card.settings, self.encoder)

    def scores(self, inputs: pd.DataFrame) -> Numbers:
        return calibrated(self.card, self._predict(inputs, raw_score=True), inputs["unregistered"].to_numpy())

    def contributions(self, inputs: pd.DataFrame) -> Numbers:
        """What each feature adds to the log-odds of each edit."""
        return self._predict(inputs, pred_contrib=True)[:, :-1]

    def threshold(
        self,
        *,
        min_precision: float | None = None,
        max_false_positives: float | None = None,
        min_recall: float | None = None,
    ) -> Threshold:
        """The score that met the goal on the hold-out, and what it achieved there."""
        goals = [each for each in (min_precision, max_false_positives, min_recall) if each is not None]
        if not goals or not all(isinstance(each, Real) and 0 <= float(each) <= 1 for each in goals):
            raise KbqError("A goal is a share between 0 and 1, such as a precision of 0.9.")
        scores, labels, weights = (self.held_out[name].to_numpy() for name in HELD_OUT[:3])
        return Ranking(scores, labels).curve(weights).for_goal(min_precision, max_false_positives, min_recall)

    def save(self, path: Destination) -> None:
        with binary_output(path) as file, zipfile.ZipFile(file, "w") as archive:
            for name, data in (
                ("card.json", msgspec.json.format(msgspec.json.encode(self.card))),
                ("trees.txt", self.trees.encode()),
                ("ngrams.f32", self.ngram_weights.astype("<f4").tobytes()),
                ("held_out.f64", self.held_out[HELD_OUT].to_numpy("<f8").tobytes()),
            ):
                archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, 1)
            if self.encoder:
                with tempfile.TemporaryDirectory() as folder:
                    self.encoder.save(Path(folder))
                    for part in sorted(Path(folder).iterdir()):
                        archive.write(part, f"encoder/{part.name}")

    @cached_property
    def _booster(self) -> Booster:
        from lightgbm import Booster

        return Booster(model_str=self.trees)

    def _predict(self, inputs: pd.DataFrame, **kind: bool) -> Numbers:
        values = inputs[self.card.features].to_numpy(np.float32)
        if not len(values):
            return np.empty((0, values.shape[1] + 1) if "pred_contrib" in kind else 0)
        return np.asarray(self._booster.predict(values, num_threads=int(len(values) < _FEW_ROWS), **kind))


def with_text_scores(
    edits: pd.DataFrame, weights: Numbers, settings: Settings, encoder: Encoder | None
) -> pd.DataFrame:
    columns = dict(zip(NGRAM_SCORES, ngram_scores(weights, edits).T, strict=True))
    if settings.words:
        columns |= zip(WORD_COUNTS, word_counts(settings.words, edits).T, strict=True)
    if encoder:
        columns |= dict.fromkeys(ENCODER_SCORE, encoder.scores(edits))
    return pd.concat([edits, pd.DataFrame(columns, edits.index)], axis=1)


def calibrated(card: Card, log_odds: Numbers, unregistered: Numbers) -> Numbers:
    slope, intercept = card.calibration
    scores: Numbers = 1 / (
        1 + np.exp(-slope * (log_odds + card.unregistered_offset * unregistered) - intercept)
    )
    return scores.round(6)


def sentence_of(feature: str) -> str:
    return FEATURES[feature].sentence if feature in FEATURES else TEXT_FEATURES[feature]


ModelLike = Model | Destination | None


def model_path(store: Store, audit: bool = False) -> Path:
    return store.folder / "models" / ("audit.zip" if audit else "risk.zip")


def as_model(model: ModelLike, store: Store, audit: bool = False) -> Model:
    if model is None and not model_path(store, audit).exists():
        raise KbqError(
            f'No model in this store yet. Run "kbq train{" --audit" if audit else ""}", or pass --model.'
        )
    return model if isinstance(model, Model) else load_model(model or model_path(store, audit))


class ModelFile:
    """The model at a path, read again whenever the file changes."""

    def __init__(self, store: Store, path: Destination | None) -> None:
        self._path = Path(path).expanduser() if path else model_path(store)
        self._model, self._stamp = load_model(path) if path else None, 0

    def current(self) -> Model | None:
        stamp = self._path.stat().st_mtime_ns if self._path.exists() else 0
        if stamp != self._stamp:
            self._model, self._stamp = load_model(self._path) if stamp else None, stamp
        if self._model and self._model.card.settings.audit:
            raise KbqError(f"{self._path} is an audit model, which needs later evidence. Name another.")
        return self._model


def load_model(path: Destination | None = None, *, store: StoreLike = None) -> Model:
    """From a file, or else the store's own."""
    if path is None:
        return as_model(None, as_store(store))
    try:
        with zipfile.ZipFile(Path(path).expanduser()) as archive:
            if any(each.file_size > max(2**26, 100 * each.compress_size) for each in archive.infolist()):
                raise ValueError("it unpacks to more than any model")
            fields = msgspec.json.decode(archive.read("card.json"))
            if fields["format"] > MODEL_FORMAT or {*fields["features"]} - {*FEATURES, *TEXT_FEATURES}:
                raise KbqError(f"{path} is a model of a newer kbq. Upgrade kbquality, or train again.")
            card = msgspec.convert(fields, Card)
            held_out = np.frombuffer(archive.read("held_out.f64"), "<f8").reshape(-1, len(HELD_OUT))
            return Model(
                card,
                archive.read("trees.txt").decode(),
                np.frombuffer(archive.read("ngrams.f32"), "<f4").reshape(
                    len(NGRAM_SCORES), 2**NGRAM_BITS + 1
                ),
                pd.DataFrame(held_out, columns=HELD_OUT),
                _encoder_in(archive) if card.settings.encoder else None,
            )
    except OSError as error:
        raise KbqError(f"{path} cannot be read: {error.strerror}.") from None
    except zipfile.BadZipFile, zlib.error, KeyError, TypeError, ValueError, msgspec.MsgspecError:
        raise KbqError(f'{path} is not a model that "kbq train" wrote, or it is damaged.') from None


def _encoder_in(archive: zipfile.ZipFile) -> Encoder:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        archive.extractall(folder, [name for name in archive.namelist() if name.startswith("encoder/")])
        return Encoder(Path(folder) / "encoder")
