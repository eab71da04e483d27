"""Scores the shipped forecast and the verdict on the held-out classes. Choose nothing by its output."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from fit_forecast import fit
from published import called_complete, count_error, forecast_rows
from sklearn.metrics import roc_auc_score
from tables import print_table

from kbquality.completeness.forecast import Model, shipped_model
from kbquality.completeness.verdict import PAPER_COMPLETE_RHO

LAST_EARLY_PERIOD = 28
FIRST_LATE_PERIOD = 40
RESAMPLES = 200


def spread_over_classes(outcomes: pd.DataFrame, chances: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """95% limits of ROC-AUC and mean count error, resampling whole classes."""
    classes = list(outcomes.groupby("class_id").indices.values())
    picks = np.random.default_rng(0).integers(len(classes), size=(RESAMPLES, len(classes)))
    samples = (np.concatenate([classes[i] for i in pick]) for pick in picks)
    grew = outcomes["grew"].to_numpy()
    scores = [(roc_auc_score(grew[rows], chances[rows]), errors[rows].mean()) for rows in samples]
    return np.percentile(scores, [2.5, 97.5], axis=0).T


def report(title: str, model: Model, inputs: pd.DataFrame, outcomes: pd.DataFrame) -> None:
    """Every row is scored, in range or not, so that the baselines see the same rows."""
    figures = model.predict(inputs.to_numpy(), outcomes["distinct"].to_numpy())
    chances, grew = figures["growth_chance"], outcomes["grew"]
    errors = count_error(figures["count"], outcomes)
    auc_limits, error_limits = spread_over_classes(outcomes, chances, errors.to_numpy())
    in_range = outcomes["later"].between(figures["low"].round(), figures["high"].round())
    scores = {
        "Rows": f"{len(outcomes):,}",
        "Outside the fitted range": f"{model.outside(inputs.to_numpy()).any(axis=1).mean():.1%}",
        "ROC-AUC": "{:.3f} ({:.3f} to {:.3f})".format(roc_auc_score(grew, chances), *auc_limits),
        "ROC-AUC of SOR's rho": f"{roc_auc_score(grew, outcomes['rho_sor']):.3f}",
        "Brier score": f"{((chances - grew) ** 2).mean():.3f}",
        "Mean count error": "{:.1%} ({:.1%} to {:.1%})".format(errors.mean(), *error_limits),
        "Median count error": f"{errors.median():.1%}",
        "Mean count error of SOR": f"{count_error(outcomes['sor'], outcomes).mean():.1%}",
        "Inside the 80% range": f"{in_range.mean():.1%}",
    }
    calls = {
        "Complete by the paper": outcomes["rho_sor"] < PAPER_COMPLETE_RHO,
        "Complete by the verdict": called_complete(inputs, outcomes, chances),
        "The same with no forecast": called_complete(inputs, outcomes, None),
    }
    for name, complete in calls.items():
        scores[name] = f"{complete.sum():,} rows, {grew[complete].mean():.1%} grew"
    print_table(title, pd.DataFrame({"": scores}))

    bins = pd.DataFrame({"said": chances, "grew": grew}).groupby(pd.cut(chances, np.linspace(0, 1, 6)))
    print_table(f"{title}: calibration", bins.mean().map("{:.1%}".format).assign(rows=bins.size()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder with class-series.csv.gz and classes.csv")
    folder = parser.parse_args().data
    inputs, outcomes = forecast_rows(folder, "test")
    report("Held-out classes", shipped_model(), inputs, outcomes)

    train_inputs, train_outcomes = forecast_rows(folder, "train")
    early, late = train_outcomes["k"] <= LAST_EARLY_PERIOD, outcomes["k"] >= FIRST_LATE_PERIOD
    early_model = Model.parse(fit(train_inputs[early], train_outcomes[early]))
    report("Later periods", early_model, inputs[late], outcomes[late])
