"""Fits the forecast on the training classes and writes kbquality/completeness/forecast.json."""

import argparse
import json
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
from published import called_complete, count_error, forecast_rows
from sklearn.metrics import roc_auc_score

from kbquality.completeness.forecast import MODEL_FILE, Model
from kbquality.completeness.trees import LEAF
from kbquality.completeness.verdict import PAPER_COMPLETE_RHO

FOLDS = 3
SETTINGS = {
    "num_iterations": 150,
    "num_leaves": 16,
    "learning_rate": 0.1,
    "min_data_in_leaf": 200,
    "feature_fraction": 0.5,
    "max_bin": 63,
    "seed": 0,
    "deterministic": True,
    "force_row_wise": True,
    "num_threads": 1,
    "verbose": -1,
}
RANGE_SETTINGS = {"objective": "quantile", "num_iterations": 60, "num_leaves": 8, "learning_rate": 0.2}


def fit(inputs: pd.DataFrame, outcomes: pd.DataFrame) -> str:
    """The text of a model file."""
    growth = outcomes["log_growth"]
    # With these weights the absolute error of log growth is close to the relative error of the count.
    relative = outcomes["distinct"] / outcomes["later"]
    targets = {
        "growth_chance": (outcomes["grew"], None, {"objective": "binary", "extra_trees": True}),
        "count": (growth, relative, {"objective": "l1"}),
        "low": (growth, None, RANGE_SETTINGS | {"alpha": 0.1}),
        "high": (growth, None, RANGE_SETTINGS | {"alpha": 0.9}),
    }
    stored = {
        "fitted_on": {
            "data": "training classes of the series of Luggen et al. (eXascaleInfolab/cardinal, MIT)",
            "classes": outcomes["class_id"].nunique(),
            "rows": len(outcomes),
            "lightgbm": lightgbm.__version__,
            "settings": SETTINGS,
        },
        "ranges": {name: [values.min().item(), values.max().item()] for name, values in inputs.items()},
        "trees": {
            name: flatten(lightgbm.train(SETTINGS | settings, lightgbm.Dataset(inputs, label, weight=weight)))
            for name, (label, weight, settings) in targets.items()
        },
    }
    return json.dumps(stored, separators=(",", ":")).replace('],"', '],\n"') + "\n"


def flatten(booster: lightgbm.Booster) -> dict[str, list[float]]:
    roots, feature, value, skip = [], [], [], []

    def add(node: dict) -> None:
        position = len(feature)
        feature.append(node.get("split_feature", LEAF))
        value.append(
            float(f"{node['threshold']:.6g}") if "threshold" in node else round(node["leaf_value"], 6)
        )
        skip.append(0)
        if "threshold" in node:
            add(node["left_child"])
            skip[position] = len(feature) - position
            add(node["right_child"])

    for tree in booster.dump_model()["tree_info"]:
        roots.append(len(feature))
        add(tree["tree_structure"])
    return {"roots": roots, "feature": feature, "value": value, "skip": skip}


def cross_validate(inputs: pd.DataFrame, outcomes: pd.DataFrame) -> None:
    folds = outcomes["class_id"].factorize()[0] % FOLDS
    chances, counts = np.zeros((2, len(inputs)))
    for fold in range(FOLDS):
        held = folds == fold
        model = Model.parse(fit(inputs[~held], outcomes[~held]))
        figures = model.predict(inputs[held].to_numpy(), outcomes["distinct"][held].to_numpy())
        chances[held], counts[held] = figures["growth_chance"], figures["count"]
    print(f"ROC-AUC {roc_auc_score(outcomes['grew'], chances):.4f}")
    print(f"mean count error {count_error(counts, outcomes).mean():.2%}")
    calls = {
        "the paper": outcomes["rho_sor"] < PAPER_COMPLETE_RHO,
        "the verdict": called_complete(inputs, outcomes, chances),
    }
    for name, complete in calls.items():
        grew = outcomes["grew"][complete]
        print(f"complete by {name}: {len(grew):,} rows, of which {grew.mean():.1%} grew")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder with class-series.csv.gz and classes.csv")
    parser.add_argument("--cross-validate", action="store_true", help="score by class folds; write nothing")
    arguments = parser.parse_args()
    rows = forecast_rows(arguments.data, "train")
    if arguments.cross_validate:
        cross_validate(*rows)
    else:
        MODEL_FILE.write_text(fit(*rows), encoding="utf-8")
