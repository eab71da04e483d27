"""The forecast's inputs, from a series made by the paper's protocol."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from kbquality.completeness.estimators import Floats
from kbquality.completeness.metrics import rho_series
from kbquality.completeness.sightings import Flags

HORIZON = 12  # periods of 30 days
MIN_PERIODS = HORIZON + 1
GROWTH = 0.05
PUBLISHED_ESTIMATORS = ("good_turing", "chao92", "jack1", "sor")
# The published series were read from plots, so smaller gaps are noise that a model must not learn.
_GAP_DECIMALS = 5
# No input counts further back, so that a longer history than the published ones is still in range.
_MEMORY = 36


def features(series: pd.DataFrame | Mapping[str, Floats]) -> dict[str, Floats]:
    """A value for each row of the series, from that row and earlier ones only."""
    distinct, singletons = (np.asarray(series[name], dtype=float) for name in ("distinct", "f1"))
    new = np.diff(distinct, prepend=0)
    new_in_year = _last_year(new)
    promoted = new - np.diff(singletons, prepend=0)  # singletons seen for the second time
    values = {
        "age": _periods_since(np.zeros(len(distinct), dtype=bool)),
        "distinct": distinct,
        "singletons": singletons / distinct,
        "periods_with_growth": (new_in_year > 0).mean(axis=0),
        "periods_since_growth": _periods_since(new > 0),
        "periods_since_jump": _periods_since(new > GROWTH * distinct),
        "median_growth": np.median(new_in_year, axis=0) / distinct,
        "median_growth_6": np.median(new_in_year[:6], axis=0) / distinct,
        "least_growth_3": new_in_year[:3].min(axis=0) / distinct,
        "largest_growth": new_in_year.max(axis=0) / distinct,
        "singletons_change": (singletons - _earlier(singletons, 6)) / distinct,
    }
    for span in (1, 3, 6, 12, 24):
        values[f"growth_{span}"] = 1 - _earlier(distinct, span) / distinct
    for span in (3, 12):
        found_again = _last_year(promoted)[:span].sum(axis=0)
        found = new_in_year[:span].sum(axis=0)
        values[f"new_per_recapture_{span}"] = (found + 1) / (found_again + 1)
        values[f"unseen_{span}"] = found * (singletons + 1) / (found_again + 1) / distinct
    for name in PUBLISHED_ESTIMATORS:
        values[f"rho_{name}"] = rho_series(np.asarray(series[name]), distinct).round(_GAP_DECIMALS)
    return values


def grew(now: Floats, later: Floats) -> Flags:
    return 100 * later > round(100 * (1 + GROWTH)) * now


def _periods_since(happened: Flags) -> Floats:
    period = np.arange(1.0, len(happened) + 1)
    return np.asarray(np.minimum(period - np.maximum.accumulate(period * happened), _MEMORY))


def _earlier(values: Floats, periods: int) -> Floats:
    return np.concatenate([np.zeros(periods), values])[: len(values)]


def _last_year(values: Floats) -> Floats:
    """Row i holds the values of i periods before."""
    return np.array([_earlier(values, lag) for lag in range(HORIZON)])
