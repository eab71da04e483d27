import numpy as np
import pandas as pd
import pytest

from kbquality.completeness.assess import Estimate, assess
from kbquality.completeness.estimators import estimate_counts
from kbquality.errors import KbqError


def table(*rows):
    return pd.DataFrame(list(rows), columns=["item", "period"])


def edited(size, chance, periods, seed=0):
    item, period = np.nonzero(np.random.default_rng(seed).random((size, periods)) < chance)
    return pd.DataFrame({"item": [f"Q{i}" for i in item], "period": period})


def test_an_item_counts_once_a_period_and_empty_periods_are_dropped():
    result = assess(table(("Q1", 7), ("Q1", 7), ("Q2", 7), ("Q1", -2), ("Q3", 90)))
    assert result.series[["period", "distinct", "new", "f1", "f2"]].to_numpy().tolist() == [
        [-2, 1, 1, 1, 0],
        [7, 2, 1, 1, 1],
        [90, 3, 1, 2, 1],
    ]


def test_each_row_of_the_series_is_the_estimate_from_the_mentions_so_far():
    mentions = edited(200, 0.2, 30)
    series = assess(mentions).series
    for period in (1, 9, 29):
        counts = mentions[mentions["period"] <= period]["item"].value_counts().value_counts().to_dict()
        for name, interval in estimate_counts(counts, period + 1).items():
            assert series[name][period] == pytest.approx(interval.size)


def test_order_and_repeats_of_rows_change_nothing():
    mentions = edited(200, 0.1, 20)
    shuffled = pd.concat([mentions, mentions]).sample(frac=1, random_state=0)
    pd.testing.assert_frame_equal(assess(shuffled).series, assess(mentions).series)


def test_unmentioned_members_count_by_default_but_not_in_the_paper():
    mentions = edited(50, 0.5, 20)
    members = pd.DataFrame({"item": [f"Q{i}" for i in range(10, 90)] * 2, "period": [3, None] * 80})
    default, paper = assess(mentions, members), assess(mentions, members, protocol="paper")
    assert (default.members, default.observed) == (paper.members, paper.observed) == (80, 40)
    assert min(each.low for each in [default.recommended, *default.estimates.values()]) >= 80
    assert paper.estimates["jack1"].size == 40


@pytest.mark.parametrize("protocol", ["default", "paper"])
@pytest.mark.parametrize(
    ("mentions", "members"),
    [
        (table(), None),
        (table(), table()),
        (table(), pd.DataFrame({"item": ["Q1", "Q2"]})),
        (table(("Q1", 3)), None),
        (table(("Q1", 3), ("Q1", 4)), table(("Q1", 3))),
        (table(*[(i, 0) for i in range(500)]), None),
        (table(*[(i, i % 40) for i in range(500)]), None),
    ],
)
def test_thin_classes_have_too_little_data(mentions, members, protocol):
    assert assess(mentions, members, protocol=protocol).verdict == "too little data"


def test_a_history_that_misses_most_members_is_too_little_data():
    result = assess(edited(50, 0.5, 20), pd.DataFrame({"item": [f"Q{i}" for i in range(500)]}))
    assert result.verdict == "too little data"
    assert "Only 50 of the 500" in result.explanation


def test_no_recaptures_give_no_figures():
    result = assess(table(*[(i, i % 40) for i in range(500)]))
    assert {result.recommended, *result.estimates.values()} == {Estimate(None, None, None, None)}
    assert "two different periods" in result.explanation


@pytest.mark.parametrize(("chance", "verdict"), [(0.3, "complete"), (0.075, "growing"), (0.02, "incomplete")])
def test_the_verdict_follows_how_much_has_been_found(chance, verdict):
    result = assess(edited(2000, chance, 36))
    assert result.verdict == verdict
    assert result.recommended.low <= 2000 <= result.recommended.high


@pytest.mark.parametrize(
    ("mentions", "advice"),
    [
        (pd.DataFrame({"id": [1], "period": [1]}), 'column "item"'),
        (pd.DataFrame({"item": [1]}), 'column "period"'),
        (table((None, 1)), "no item"),
        (table(("Q1", None)), "no period"),
        (table(("Q1", "May")), "whole number"),
        (table(("Q1", 1.5)), "whole number"),
        (table(("Q1", pd.Timestamp("2020-01-01"))), "whole number"),
        (pd.DataFrame({"item": 1, "period": range(6000)}), "longer periods"),
    ],
)
def test_bad_mentions_say_what_to_do(mentions, advice):
    with pytest.raises(KbqError, match=advice):
        assess(mentions)
