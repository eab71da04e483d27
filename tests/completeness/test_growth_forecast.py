import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from kbquality.completeness.assess import assess
from kbquality.completeness.backtest import backtest
from kbquality.completeness.forecast import forecast
from kbquality.completeness.trees import LEAF, Trees
from kbquality.errors import KbqError


def edited(chance, periods=40):
    seen = np.random.default_rng(0).random((2000, periods)) < chance
    return pd.DataFrame(np.argwhere(seen), columns=["item", "period"])


def paper(mentions):
    return assess(mentions, protocol="paper")


def test_trees_go_left_up_to_the_threshold_and_add_up():
    trees = Trees(*map(np.array, ([0, 3], [1, LEAF, LEAF, LEAF], [0.5, 10, 20, 1], [2, 0, 0, 0])))
    assert trees.predict(np.array([[9, 0.5], [0, 0.6]])).tolist() == [11, 21]


def test_a_class_still_being_found_is_forecast_to_grow_and_a_settled_one_is_not():
    filling, settled = forecast(paper(edited(0.015))), forecast(paper(edited(0.3)))
    assert filling.growth_chance > 0.8
    assert filling.count_now < filling.low <= filling.count <= filling.high
    assert settled.growth_chance < 0.15
    assert settled.count == pytest.approx(2000, rel=0.01)


@pytest.mark.parametrize("periods", [0, 1, 12])
def test_a_short_history_has_no_forecast(periods):
    result = forecast(paper(edited(0.1, periods)))
    assert (result.growth_chance, result.count) == (None, None)
    assert "13 periods" in result.withheld


def test_a_class_larger_than_any_in_training_has_no_forecast():
    small = paper(edited(0.3))
    series = small.series.copy()
    series.loc[:, "distinct":] *= 10_000
    result = forecast(replace(small, columns=dict(series.items())))
    assert result.growth_chance is None
    assert "distinct" in result.withheld


def test_the_forecast_refuses_the_default_protocol():
    with pytest.raises(KbqError, match='protocol="paper"'):
        forecast(assess(edited(0.1)))


def test_a_likely_rise_keeps_a_class_from_being_called_complete():
    assert assess(edited(0.3), growth_chance=0.05).verdict == "complete"
    assert assess(edited(0.3), growth_chance=0.5).verdict == "growing"


def test_the_backtest_shows_what_would_have_been_said_at_the_time():
    mentions = edited(0.03)
    row = backtest(paper(mentions)).rows.set_index("period").loc[20]
    then = paper(mentions[mentions["period"] <= 20])
    assert row["jack1"] == then.estimates["jack1"].size
    assert row["forecast"] == pytest.approx(forecast(then).count)
    assert row["later"] == mentions[mentions["period"] <= 32]["item"].nunique()


def test_the_backtest_scores_each_estimate():
    mentions = pd.DataFrame({"item": list("aabbcd"), "period": [0, 1, 1, 2, 2, 2]})
    summary = backtest(assess(mentions), horizon=1).summary.set_index("estimate")
    assert summary.loc["distinct"].tolist() == [2, 0.5, 0.5, 1]
    assert summary.loc["jack1"].tolist() == [1, 0.375, 0.375, 1]


@pytest.mark.parametrize(("horizon", "advice"), [(0, "1 period or more"), (40, "Load more history")])
def test_a_backtest_needs_periods_to_look_ahead_to(horizon, advice):
    with pytest.raises(KbqError, match=advice):
        backtest(assess(edited(0.1)), horizon)


def test_no_fitting_library_is_imported():
    code = "import sys, kbquality.completeness.backtest; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"scipy", "sklearn", "lightgbm"} & set(loaded)
