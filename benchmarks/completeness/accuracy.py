"""Error and interval coverage of every estimator, on simulated classes and on populations of known size."""

import argparse
import json
import math
from pathlib import Path

import pandas as pd
from scenarios import CHOOSING_SEEDS, REPORTING_SEEDS, SCENARIOS, SIZES, simulate
from tables import print_table

from kbquality.completeness.assess import Completeness, Estimate, assess
from kbquality.completeness.estimators import Interval, estimate_counts

RUNS = dict(zip(SIZES, (100, 100, 40, 20), strict=True))


def figures(result: Completeness) -> dict[str, Estimate]:
    have = Estimate(result.members, result.members, result.members, 0)
    return {"recommended": result.recommended, **result.estimates, "distinct": have}


def covers(figure: Estimate | Interval, truth: int) -> bool:
    return figure.size is not None and math.floor(figure.low) <= truth <= math.ceil(figure.high)


def simulated_runs(seeds: range) -> pd.DataFrame:
    runs = []
    for scenario in SCENARIOS:
        for size, count in RUNS.items():
            for seed in seeds[:count]:
                tables = simulate(scenario, size, seed)
                result = assess(*tables)
                paper_errors = assess(*tables, protocol="paper").phi(size)
                errors = result.phi(size)
                for name, figure in figures(result).items():
                    # The published Jack1 and SOR are the baselines, so they run by the authors' rules.
                    error = (paper_errors if name in ("jack1", "sor") else errors)[name]
                    runs.append((scenario.name, size, name, 100 * error / size, 100 * covers(figure, size)))
    return pd.DataFrame(runs, columns=["scenario", "size", "estimate", "phi", "coverage"])


def print_simulated(runs: pd.DataFrame) -> None:
    cells = runs.groupby(["scenario", "size", "estimate"], sort=False).mean()
    overall = cells.groupby(["scenario", "estimate"], sort=False).mean()
    phi, coverage = (overall[name].unstack(sort=False) for name in ("phi", "coverage"))
    print_table(
        "phi as % of the true size, and (coverage in %)",
        phi.map("{:.1f}".format) + coverage.map(" ({:.0f})".format),
    )

    def against_baseline(errors: pd.DataFrame) -> pd.Series:
        return errors["recommended"] / errors[["jack1", "sor"]].min(axis=1)

    ratio = against_baseline(cells["phi"].unstack()).unstack().loc[phi.index]
    ratio["all"] = against_baseline(phi)
    covered = cells["coverage"].unstack()["recommended"].unstack().loc[phi.index]
    covered["all"] = coverage["recommended"]
    print_table(
        "Recommended, by class size: phi over the better of Jack1's and SOR's, and (coverage in %)",
        ratio.map("{:.2f}".format) + covered.map(" ({:.0f})".format),
    )


def print_known(folder: Path) -> None:
    sizes, errors = {}, {}
    for population in json.loads((folder / "known-populations.json").read_text("utf-8"))["populations"]:
        truth = population["true_n"]
        label = f"{population['id']} ({truth:,})"
        counts = {int(times): count for times, count in population["frequencies"].items()}
        if "histories" in population:
            individuals = [
                history for history, count in population["histories"].items() for _ in range(count)
            ]
            caught = [
                (i, t) for i, marks in enumerate(individuals) for t, mark in enumerate(marks) if mark == "1"
            ]
            result = assess(pd.DataFrame(caught, columns=["item", "period"]))
            found, errors[label] = figures(result), result.phi(truth)
        else:
            found = {
                **estimate_counts(counts, population["k"]),
                "distinct": Interval(*[sum(counts.values())] * 3),
            }
        sizes[label] = {name: f"{each.size:,.0f}{'*' * covers(each, truth)}" for name, each in found.items()}
    print_table(
        "Known populations: the estimate, with * where its interval holds the truth",
        pd.DataFrame(sizes).T.fillna("-"),
    )
    print_table("Known populations with capture histories: phi", pd.DataFrame(errors).T.map("{:.0f}".format))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", help="folder with known-populations.json")
    parser.add_argument("--choosing", action="store_true", help="use the seeds set aside for trying changes")
    arguments = parser.parse_args()
    print_simulated(simulated_runs(CHOOSING_SEEDS if arguments.choosing else REPORTING_SEEDS))
    if arguments.data:
        print_known(arguments.data)
