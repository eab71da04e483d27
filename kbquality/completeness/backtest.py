"""How a class's past estimates fared against what was found afterwards."""

from dataclasses import dataclass

import pandas as pd

from kbquality.completeness.assess import Completeness
from kbquality.completeness.estimators import ESTIMATORS
from kbquality.completeness.features import HORIZON
from kbquality.completeness.forecast import past_forecasts
from kbquality.errors import KbqError


@dataclass(frozen=True, eq=False)
class Backtest:
    """`rows` has each past period's estimates beside `later`, the count `horizon` periods on.

    `summary` has, for each `estimate`: `periods` in which it gave a figure, its `mean_error` and
    `median_error` as shares of the later count, and `overtaken`, the share of its figures that the count has
    since passed. An estimate aims at the final size, so only being overtaken proves it wrong.
    """

    horizon: int
    rows: pd.DataFrame
    summary: pd.DataFrame


def backtest(result: Completeness, horizon: int = HORIZON) -> Backtest:
    """Replays the series. By the paper's protocol and at its own horizon, the forecast is replayed too."""
    if horizon < 1:
        raise KbqError(f"The horizon must be 1 period or more, not {horizon}.")
    if result.periods <= horizon:
        raise KbqError(
            f"Looking {horizon} periods ahead needs more than {horizon} periods with a mention, and the "
            f"class has {result.periods}. Load more history or use shorter periods."
        )
    names = ["distinct", "recommended", *ESTIMATORS]
    rows = result.series[["period", *names]].copy()
    if result.protocol == "paper" and horizon == HORIZON and not result.sampled:
        forecasts = past_forecasts(result)
        rows["forecast"], rows["growth_chance"] = forecasts["count"], forecasts["growth_chance"]
        names.append("forecast")
    rows["later"] = rows["distinct"].shift(-horizon, fill_value=0)
    rows = rows.iloc[:-horizon]

    sizes = rows[names]
    errors = sizes.sub(rows["later"], axis=0).abs().div(rows["later"], axis=0)
    overtaken = (sizes.round() < result.series["distinct"].iloc[-1]).sum() / sizes.count()
    summary = pd.DataFrame(
        {
            "periods": sizes.count(),
            "mean_error": errors.mean(),
            "median_error": errors.median(),
            # The forecast is of the count a year on, which later growth is expected to pass.
            "overtaken": overtaken.drop("forecast", errors="ignore"),
        },
        index=names,
    )
    return Backtest(horizon, rows, summary.rename_axis("estimate").reset_index())
