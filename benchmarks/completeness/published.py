"""Luggen et al.'s published class series, as rows to forecast from."""

from pathlib import Path

import numpy as np
import pandas as pd

from kbquality.completeness.features import HORIZON, MIN_PERIODS, features, grew
from kbquality.completeness.metrics import rho_series
from kbquality.completeness.verdict import is_complete


def forecast_rows(folder: Path, split: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Inputs and outcomes for each class of `split` ("train" or "test") and period with a year to follow."""
    classes = pd.read_csv(folder / "classes.csv")
    series = pd.read_csv(folder / "class-series.csv.gz")
    series = series.rename(columns={"D": "distinct", "n1_unif": "good_turing"})
    series = series[series["class_id"].isin(classes["class_id"][classes["split"] == split])]
    inputs = pd.concat(pd.DataFrame(features(rows), rows.index) for _, rows in series.groupby("class_id"))
    series["rho_sor"] = pd.concat(  # the baseline, unrounded
        pd.Series(rho_series(rows["sor"].to_numpy(), rows["distinct"].to_numpy()), rows.index)
        for _, rows in series.groupby("class_id")
    )
    series["later"] = series.groupby("class_id")["distinct"].shift(-HORIZON)
    outcomes = series[(series["k"] >= MIN_PERIODS) & series["later"].notna()].copy()
    outcomes["grew"] = grew(outcomes["distinct"].to_numpy(), outcomes["later"].to_numpy())
    outcomes["log_growth"] = np.log(outcomes["later"] / outcomes["distinct"])
    return inputs.loc[outcomes.index], outcomes


def count_error(counts: np.ndarray, outcomes: pd.DataFrame) -> pd.Series:
    return (counts / outcomes["later"] - 1).abs()


def called_complete(inputs: pd.DataFrame, outcomes: pd.DataFrame, chances: np.ndarray | None) -> np.ndarray:
    """The verdict's rule. The series lack f2, so Jack1 stands in for the recommended estimate."""
    seen = outcomes["distinct"]
    recent = (seen * inputs["growth_12"]).round()
    known = [None] * len(seen) if chances is None else chances
    return np.array([is_complete(*row) for row in zip(seen, outcomes["jack1"], recent, known, strict=True)])
