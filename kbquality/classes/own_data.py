"""`estimate_mentions`: the same estimate from anyone's table of sightings, with no graph."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date
from functools import partial

import numpy as np
import pandas as pd

from kbquality.arguments import Moment, end_of
from kbquality.classes.counting import PAPER_DAYS, Counting, first_day, per_year, period_of
from kbquality.classes.results import ClassEstimate, Scope, Subject, class_estimate
from kbquality.classes.selection import ITEM_HEADERS, Listed, as_id, read_members
from kbquality.completeness.assess import assess
from kbquality.completeness.backtest import backtest as replay
from kbquality.completeness.estimators import Protocol
from kbquality.completeness.forecast import Forecast, forecast
from kbquality.errors import KbqError
from kbquality.sources.saved_tables import File, read_table, read_times

_COLUMNS = {
    "item": (*ITEM_HEADERS, "individual", "name"),
    "period": ("occasion", "sample", "month", "week", "year"),
    "time": ("timestamp", "date", "datetime", "day"),
}
_LOOKS_LIKE_A_DATE = r"\d[-/]\d|\d\.\d+\.\d|[A-Za-z]{3}.*\d{4}|\d-[A-Za-z]{3}-\d"
_NOT_THE_PAPERS = (
    "It was fitted on the paper's mentions in 30-day periods; pass --protocol paper if these are such."
)


@dataclass(frozen=True)
class _Periods:
    numbers: pd.Series[int]
    days: int
    start: Callable[[int], date] | None = None


def estimate_mentions(
    mentions: pd.DataFrame | File,
    *,
    members: Listed | None = None,
    protocol: Protocol = "default",
    period: int | None = None,
    as_of: Moment | None = None,
    truth: float | None = None,
    backtest: bool = False,
) -> ClassEstimate:
    """The size of a population from a table or CSV file with `item`, and `period` or `time`.

    Times are put into periods of `period` days, 30 by default. For numbered periods it says how long each is,
    so that the verdict knows a year. `members` adds those never mentioned, and leaves out any others.
    """
    counting = Counting(protocol, PAPER_DAYS if period is None else period)
    if isinstance(mentions, pd.DataFrame):
        name, table = "Your mentions", _as_cells(mentions)
    else:
        name, table = os.fspath(mentions), read_table(mentions, _COLUMNS, optional=("period", "time"))
    if table.empty:
        raise KbqError(f"{name} has no mentions. Give a row for each time that an item was seen.")
    for line in table.index[table["item"] == ""]:
        raise KbqError(f"{name}, line {line}: the item is empty. Fill it in or drop the row.")
    if table["item"].iloc[-1].casefold().rstrip(":") in ("total", "totals", "grand total", "sum"):
        raise KbqError(f"{name}, line {table.index[-1]}: this is a row of totals, not a mention. Remove it.")
    periods = _periods(table, name, period, as_of)
    items = table["item"].map({cell: as_id(cell) for cell in table["item"].unique()})
    seen = pd.DataFrame({"item": items[periods.numbers.index], "period": periods.numbers})
    listed = None
    if members is not None:
        listed = pd.DataFrame({"item": _any_members(members)})
        if not seen["item"].isin(listed["item"]).any():
            raise KbqError(f"No listed member is mentioned in {name}. Write their ids the same way in both.")
    year = per_year(periods.days)
    result = assess(
        seen, listed, protocol=protocol, last_period=int(seen["period"].max()), periods_per_year=year
    )
    fits = counting.is_paper and periods.days == PAPER_DAYS
    scope = Scope(
        "mentions",
        f"This is about the mentions given, taking {year:,} periods as a year.",
        as_of=None if as_of is None else end_of(as_of),
    )
    return class_estimate(
        Subject(None, None, os.path.basename(name), scope),  # noqa: PTH119 (not always a path)
        result,
        forecast(result) if fits else Forecast(result.observed, withheld=_NOT_THE_PAPERS),
        period_days=periods.days,
        start_of_period=periods.start,
        truth=truth,
        backtests=(replay(result, year) if backtest else None, None),
    )


def _as_cells(mentions: pd.DataFrame) -> pd.DataFrame:
    """A DataFrame as a file would give it, so that both are checked alike."""
    if "item" not in mentions:
        raise KbqError('The mentions need a column "item", and "period" or "time".')
    cells = mentions[[name for name in _COLUMNS if name in mentions]]
    return cells.astype(str).where(cells.notna(), "").set_axis(pd.RangeIndex(1, len(cells) + 1))


def _any_members(members: Listed) -> list[str]:
    given: Iterable[object] = (
        read_members(members, any_name=True) if isinstance(members, str | os.PathLike) else members
    )
    return [as_id(str(each)) for each in given]


def _periods(table: pd.DataFrame, name: str, days: int | None, as_of: Moment | None) -> _Periods:
    if "period" not in table and "time" not in table:
        raise KbqError(f'{name} needs a column "period" with whole numbers, or "time" with dates.')
    if "time" in table and ("period" not in table or days or as_of):
        seconds = _seconds(table["time"], name, as_of)
        days = days or PAPER_DAYS
        return _Periods(
            pd.Series(period_of(seconds, days), seconds.index), days, partial(first_day, days=days)
        )
    cells = table["period"]
    if cells.str.contains(_LOOKS_LIKE_A_DATE).mean() < 0.5:
        # A spreadsheet may write 3 as 3.0 or 3,00. Three digits after the mark could be thousands.
        plain = cells.mask(cells.str.contains(r"[.,]\d{3}$")).str.replace(",", ".")
        whole = pd.to_numeric(plain, errors="coerce")
        for line, cell in cells[~((whole.abs() < 2**31) & (whole == whole.round()))].items():
            raise KbqError(f'{name}, line {line}: the period "{cell}" is not a whole number, such as 7.')
        if as_of:
            raise KbqError(f'--as-of needs dates, and {name} has numbered periods. Add a column "time".')
        return _Periods(whole.astype(np.int64), days or PAPER_DAYS)
    # Periods named by a date, such as 2019-08, stay as they are: 30-day runs would merge two short months.
    seconds = _seconds(cells, name, as_of)
    steps, starts = pd.factorize(seconds, sort=True)
    spacing = round(np.median(np.diff(starts)) / 86_400) if len(starts) > 1 else PAPER_DAYS
    return _Periods(
        pd.Series(steps, seconds.index),
        days or max(spacing, 1),
        lambda step: pd.Timestamp(starts[step], unit="s").date(),
    )


def _seconds(cells: pd.Series[str], name: str, as_of: Moment | None) -> pd.Series[int]:
    seconds = read_times(cells, name).dt.as_unit("s").astype(np.int64)
    if as_of:
        seconds = seconds[seconds <= end_of(as_of).timestamp()]
        if seconds.empty:
            raise KbqError(f"{name} has no mention by {end_of(as_of):%Y-%m-%d}. Give --as-of a later date.")
    return seconds
