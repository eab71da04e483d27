import json

import numpy as np
import pandas as pd
import pytest
from shared_data import shared

from kbquality.completeness.assess import assess
from kbquality.completeness.estimators import ESTIMATORS, estimate_counts
from kbquality.completeness.metrics import rho
from kbquality.errors import KbqError

OUR_NAME = {"n1_unif": "good_turing"}


def golden(section):
    return json.loads(shared("completeness/golden-frequencies.json").read_text())[section]


def estimates_of(vector, protocol):
    return estimate_counts(
        {int(i): count for i, count in vector["frequencies"].items()}, vector["k"], protocol
    )


@pytest.mark.parametrize("section", ["cardinal_figures", "authors_code"])
def test_paper_protocol_gives_the_authors_numbers(section):
    for vector in golden(section):
        ours = estimates_of(vector, "paper")
        for name, size in vector["expected"].items():
            expected = pytest.approx(size, rel=1e-9, abs=vector.get("abs_tolerance", 0))
            assert ours[OUR_NAME.get(name, name)].size == expected, (vector["id"], name)


@pytest.mark.parametrize("name", ["chao2", "ichao2", "ice", "jack1", "jack2"])
def test_estimates_and_intervals_match_spader(name):
    for vector in golden("r_reference"):
        theirs, ours = vector["spader"][name], estimates_of(vector, "paper")[name]
        seen = sum(vector["frequencies"].values())
        if theirs["estimate"] is None:
            continue
        assert ours.size == pytest.approx(max(theirs["estimate"], seen)), vector["id"]
        floored = name == "jack2" and theirs["estimate"] <= seen
        # SpadeR's variance is not the delta method's for iChao2, nor for ICE when f2 is 0.
        other_variance = name == "ichao2" or (name == "ice" and "2" not in vector["frequencies"])
        if theirs["lower95"] is not None and not floored and not other_variance:
            expected = pytest.approx((theirs["lower95"], theirs["upper95"]), rel=1e-5)
            assert (ours.low, ours.high) == expected, vector["id"]


def test_estimates_match_vegan_and_inext():
    for vector in golden("r_reference"):
        ours = estimates_of(vector, "paper")
        seen = sum(vector["frequencies"].values())
        for name in ("chao2", "jack1", "jack2"):
            if vector["vegan"][name] is not None:
                assert ours[name].size == pytest.approx(max(vector["vegan"][name], seen)), vector["id"]
        for field, key in (("size", "estimate"), ("low", "lower95"), ("high", "upper95")):
            if vector["inext_chao2"][key] is not None:
                assert getattr(ours["chao2"], field) == pytest.approx(vector["inext_chao2"][key], abs=1e-3)


def test_ichao2_interval_uses_the_full_delta_method():
    tees = next(vector for vector in golden("r_reference") if vector["id"] == "golf_tees")
    ours = estimates_of(tees, "default")["ichao2"]
    unseen = ours.size - 162
    error = unseen * np.sqrt(np.expm1((np.log((ours.high - 162) / unseen) / 1.959964) ** 2))
    assert error == pytest.approx(14.92, abs=0.005)


def test_series_rho_and_phi_match_the_authors_on_capture_histories():
    populations = json.loads(shared("completeness/known-populations.json").read_text())["populations"]
    histories = {population["id"]: population.get("histories") for population in populations}
    for vector in golden("authors_metrics"):
        animals = [history for history, count in histories[vector["id"]].items() for _ in range(count)]
        caught = [
            (i, t) for i, history in enumerate(animals) for t, mark in enumerate(history) if mark == "1"
        ]
        result = assess(pd.DataFrame(caught, columns=["item", "period"]), protocol="paper")
        assert result.series["distinct"].tolist() == vector["D"]
        for name, sizes in vector["estimates"].items():
            ours = OUR_NAME.get(name, name)
            assert result.series[ours].tolist() == pytest.approx(sizes)
            assert result.estimates[ours].rho == pytest.approx(vector["rho"][name])
            assert result.phi(vector["true_n"])[ours] == pytest.approx(vector["phi"][name])


def test_rho_of_the_twenty_classes_in_the_papers_table():
    table = pd.read_csv(shared("completeness/paper-classes.csv")).dropna(subset="published_rho_sor")
    series = pd.read_csv(shared("completeness/class-series.csv.gz"), usecols=["class_id", "D", "sor"])
    assert len(table) == 20
    for row in table.itertuples():
        rows = series[series["class_id"] == row.class_id]
        assert round(rho(rows["sor"].to_numpy(), rows["D"].to_numpy()), 4) == row.published_rho_sor


def test_the_default_drops_the_clamp():
    mostly_singletons = {1: 900, 2: 50}
    assert estimate_counts(mostly_singletons, 10, "paper")["good_turing"].size == 950
    assert estimate_counts(mostly_singletons, 10)["good_turing"].size == pytest.approx(9500)


@pytest.mark.parametrize("frequencies", [{}, {1: 1}, {1: 500}, {1: 500, 2: 0}])
def test_no_recaptures_give_no_estimate(frequencies):
    assert estimate_counts(frequencies, 6) == dict.fromkeys(ESTIMATORS)


@pytest.mark.parametrize("protocol", ["default", "paper"])
def test_every_interval_is_finite_ordered_and_not_below_the_count(protocol):
    random = np.random.default_rng(0)
    for _ in range(200):
        periods = int(random.integers(2, 15))
        counts = random.choice([0, 0, 0.5, 1, 2, 7.25, 3000], periods)
        counts[random.integers(1, periods)] += 1
        for interval in estimate_counts(dict(enumerate(counts, 1)), periods, protocol).values():
            assert counts.sum() - 1e-9 <= interval.low <= interval.size + 1e-9
            assert interval.size <= interval.high < np.inf


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (({1: 3}, 0), "1 or more"),
        (({5: 3}, 4), "from 1 to"),
        (({"1": 3}, 4), "whole numbers"),
        (({1: -3}, 4), "0 or more"),
        (({1: float("nan")}, 4), "0 or more"),
        (({1: 3}, 4, "luggen"), '"paper"'),
    ],
)
def test_bad_counts_say_what_to_do(arguments, advice):
    with pytest.raises(KbqError, match=advice):
        estimate_counts(*arguments)
