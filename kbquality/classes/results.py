"""What an estimate of a class gives back."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime

import pandas as pd

from kbquality.completeness.assess import Completeness, Estimate
from kbquality.completeness.backtest import Backtest
from kbquality.completeness.estimators import Protocol
from kbquality.completeness.forecast import Forecast
from kbquality.completeness.verdict import Verdict

MEANING = "a lower bound on what editing would find, with a 95% interval for sampling error only"


@dataclass(frozen=True)
class Subclass:
    id: str
    label: str | None
    members: int


@dataclass(frozen=True)
class Scope:
    about: str  # "store", "wiki" (all its members), a "sample" of those, or the user's "list" or "mentions"
    text: str
    wiki: str | None = None
    first_time: datetime | None = None
    last_time: datetime | None = None
    as_of: datetime | None = None
    largest_subclasses: tuple[Subclass, ...] = ()
    listed_at: datetime | None = None


@dataclass(frozen=True)
class Subject:
    class_id: str | None
    label: str | None
    title: str
    scope: Scope


@dataclass(frozen=True)
class Import:
    period: int
    start: date | None
    members: int


@dataclass(frozen=True, eq=False)
class ClassEstimate:
    """`series` is that of `Completeness`, with each period's `start` where dates are known."""

    class_: str | None
    label: str | None
    title: str
    verdict: Verdict
    explanation: str
    members: int
    sampled: int | None  # the members read, if the other counts are scaled up from a random sample
    observed: int
    periods: int
    period_days: int
    protocol: Protocol
    scope: Scope
    recommended: Estimate
    estimates: dict[str, Estimate]
    forecast: Forecast
    imported: int
    imports: tuple[Import, ...]
    truth: float | None
    phi: dict[str, float] | None
    backtest: Backtest | None
    forecast_backtest: Backtest | None  # of the paper's series, on which the forecast works
    series: pd.DataFrame


def class_estimate(
    subject: Subject,
    result: Completeness,
    outlook: Forecast,
    *,
    period_days: int,
    start_of_period: Callable[[int], date] | None,
    truth: float | None,
    backtests: tuple[Backtest | None, Backtest | None] = (None, None),
) -> ClassEstimate:
    series = result.series.copy()
    if start_of_period:
        series.insert(1, "start", pd.Series(map(start_of_period, series["period"].tolist()), dtype=object))
    return ClassEstimate(
        class_=subject.class_id,
        label=subject.label,
        title=subject.title,
        verdict=result.verdict,
        explanation=result.explanation,
        members=result.members,
        sampled=result.sampled,
        observed=result.observed,
        periods=result.periods,
        period_days=period_days,
        protocol=result.protocol,
        scope=subject.scope,
        recommended=result.recommended,
        estimates=result.estimates,
        forecast=outlook,
        imported=result.imported,
        imports=tuple(
            Import(each.period, start_of_period(each.period) if start_of_period else None, each.members)
            for each in result.imports
        ),
        truth=truth,
        phi=None if truth is None else result.phi(truth),
        backtest=backtests[0],
        forecast_backtest=backtests[1],
        series=series,
    )
