"""Will the class grow in the next year? Fitted by benchmarks/completeness/fit_forecast.py."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from kbquality.completeness.assess import Completeness
from kbquality.completeness.estimators import Floats
from kbquality.completeness.features import MIN_PERIODS, features
from kbquality.completeness.sightings import Flags
from kbquality.completeness.trees import Trees
from kbquality.errors import KbqError

MODEL_FILE = Path(__file__).with_name("forecast.json")


@dataclass(frozen=True)
class Forecast:
    """About the members that the paper's protocol sees, `count_now`, after 12 more periods with a mention.

    The figures are None when `withheld` gives a reason.
    """

    count_now: int
    growth_chance: float | None = None  # of growing by more than 5%
    count: float | None = None
    low: float | None = None  # with `high`, an 80% range
    high: float | None = None
    withheld: str | None = None


@dataclass(frozen=True)
class Model:
    ranges: dict[str, tuple[float, float]]  # of each input in training, in the trees' order
    trees: dict[str, Trees]

    @classmethod
    def parse(cls, text: str) -> Model:
        stored = json.loads(text)
        trees = {
            name: Trees(**{field: np.array(values) for field, values in fields.items()})
            for name, fields in stored["trees"].items()
        }
        return cls({name: (low, high) for name, (low, high) in stored["ranges"].items()}, trees)

    def outside(self, inputs: Floats) -> Flags:
        low, high = np.array(list(self.ranges.values())).T
        return np.asarray(~((low <= inputs) & (inputs <= high)))

    def predict(self, inputs: Floats, count_now: Floats) -> dict[str, Floats]:
        count, low, high = (
            count_now * np.exp(np.maximum(self.trees[name].predict(inputs), 0))
            for name in ("count", "low", "high")
        )
        return {
            "growth_chance": 1 / (1 + np.exp(-self.trees["growth_chance"].predict(inputs))),
            "count": count,
            "low": np.minimum(low, count),
            "high": np.maximum(high, count),
        }


@cache
def shipped_model() -> Model:
    return Model.parse(MODEL_FILE.read_text(encoding="utf-8"))


def forecast(paper: Completeness) -> Forecast:
    """`paper` is the class assessed by the paper's protocol: its mentions, in periods of 30 days."""
    inputs = _inputs(paper)[-1:]
    if refusal := too_short(paper.periods, paper.observed):
        return refusal
    model = shipped_model()
    unusual = [name for name, outside in zip(model.ranges, model.outside(inputs)[0], strict=True) if outside]
    if unusual:
        reason = f"The class is unlike those that the forecast was fitted on, in: {', '.join(unusual)}."
        return Forecast(paper.observed, withheld=reason)
    figures = model.predict(inputs, np.array([paper.observed], dtype=float))
    return Forecast(
        paper.observed, **{name: values.item() for name, values in figures.items()}, withheld=None
    )


def too_short(periods: int, observed: int) -> Forecast | None:
    if periods >= MIN_PERIODS:
        return None
    reason = (
        f"A forecast needs {MIN_PERIODS} periods with a mention in a summary, and the class has {periods}."
    )
    return Forecast(observed, withheld=reason)


def past_forecasts(paper: Completeness) -> pd.DataFrame:
    """What `forecast` would have said at each row of the series; NaN where withheld."""
    model, inputs = shipped_model(), _inputs(paper)
    figures = pd.DataFrame(model.predict(inputs, paper.series["distinct"].to_numpy(dtype=float)))
    figures.loc[model.outside(inputs).any(axis=1)] = np.nan
    return figures


def _inputs(paper: Completeness) -> Floats:
    if paper.protocol != "paper":
        raise KbqError(
            'The forecast was fitted on the paper\'s protocol. Assess with protocol="paper" first.'
        )
    values = features(paper.columns)
    return np.column_stack([values[name] for name in shipped_model().ranges])
