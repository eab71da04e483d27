"""From tables of mentions and members to who was seen in which period."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kbquality.completeness.estimators import Floats, Frequencies, Protocol
from kbquality.errors import KbqError

Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

MAX_PERIODS = 5_000  # the table of counts grows with the square of this


@dataclass(frozen=True)
class Sightings:
    """One entry for each member and period in which it was seen, ordered by member and then period.

    Members are numbered in the order of the members table. Empty periods are dropped, as in the paper.
    Counts that come from a sample are scaled to the whole class.
    """

    member: Ints
    step: Ints  # position in `periods`
    times: Ints  # 1 at a member's first sighting, 2 at its second
    periods: Ints
    members: int
    observed: int
    protocol: Protocol
    scale: float = 1  # the members of the class for each that was drawn
    drawn: int = 0  # the sample's size, with those that had not yet appeared
    copies: Ints | None = None  # how often a resample drew each member

    def arrivals(self, among: Flags | None = None) -> Floats:
        """Members first seen in each period: all, or those flagged in `among`."""
        first = self.times == 1
        if among is not None:
            first &= among[self.member]
        return self._count(self.step[first], first, len(self.periods)) * self.scale

    def frequencies(self, among: Flags | None = None) -> Frequencies:
        """The frequency counts after each period, of all members or of those flagged in `among`."""
        chosen = slice(None) if among is None else among[self.member]
        step, times = self.step[chosen], self.times[chosen]
        rows, width = len(self.periods), int(times.max(initial=1)) + 1
        reached = self._count(step * width + times - 1, chosen, rows * width).reshape(rows, width)
        at_least = reached.cumsum(axis=0)
        counts = (at_least[:, :-1] - at_least[:, 1:]) * self.scale
        return Frequencies(counts, np.arange(1.0, rows + 1), self.protocol, self.scale)

    def scaled(self, count: float) -> int:
        return round(count * self.scale)

    def _count(self, cells: Ints, entries: Flags | slice, size: int) -> Floats:
        weights = None if self.copies is None else self.copies[self.member[entries]]
        return np.bincount(cells, weights, size).astype(float)


def one_row_each(members: pd.DataFrame) -> pd.DataFrame:
    items = _items(members, "members")
    return members if items.is_unique else members[~items.duplicated()]


def find_sightings(mentions: pd.DataFrame, members: pd.DataFrame | None, protocol: Protocol) -> Sightings:
    """Mentions of items that are not in `members` (one row each) are ignored."""
    items, period = _items(mentions, "mentions"), _periods(mentions, "mentions")
    if np.isnan(period).any():
        raise KbqError("Some mentions have no period. Fill it in or drop those rows.")
    if members is None:
        member, names = items.factorize()
        return sightings_of(member, period, np.full(len(names), np.nan), protocol)
    count = len(members)
    member = pd.concat([members["item"], items], ignore_index=True).factorize()[0][count:]
    is_used = "period" in members and protocol == "default"
    appeared = _periods(members, "members") if is_used else np.full(count, np.nan)
    return sightings_of(member[member < count], period[member < count], appeared, protocol)


def sightings_of(member: Ints, period: NDArray[Any], appeared: Floats, protocol: Protocol) -> Sightings:
    """A member is its place in `appeared`, which has the period of its first appearance or NaN.

    By default a member with no mention is seen once: in that period, or else in the earliest.
    """
    count = len(appeared)
    unmentioned = np.flatnonzero(np.bincount(member, minlength=count) == 0)
    if len(unmentioned) and protocol == "default":
        earliest = np.nan_to_num(np.fmin.reduce(np.concatenate([period, appeared])))
        member = np.concatenate([member, unmentioned])
        period = np.concatenate([period, np.nan_to_num(appeared[unmentioned], nan=earliest)])

    step, periods = pd.factorize(period.astype(np.int64), sort=True)
    if len(periods) > MAX_PERIODS:
        raise KbqError(
            f"The mentions fall in {len(periods):,} periods and the limit is {MAX_PERIODS:,}. "
            "Use longer periods, such as 30 days."
        )
    keys = np.sort(member * len(periods) + step)
    member, step = np.divmod(keys[_starts_run(keys)], max(len(periods), 1))
    position = np.arange(len(member))
    times = position - np.maximum.accumulate(position * _starts_run(member)) + 1
    return Sightings(member, step, times, np.asarray(periods), count, count - len(unmentioned), protocol)


def _starts_run(ordered: Ints) -> Flags:
    starts = np.ones(len(ordered), dtype=bool)
    starts[1:] = ordered[1:] != ordered[:-1]
    return starts


def _column(table: pd.DataFrame, name: str, table_name: str) -> pd.Series:
    if name not in table:
        found = ", ".join(map(str, table.columns)) or "none"
        raise KbqError(f'The {table_name} need a column "{name}". Their columns are: {found}.')
    return table[name]


def _items(table: pd.DataFrame, table_name: str) -> pd.Series:
    items = _column(table, "item", table_name)
    if items.hasnans:
        raise KbqError(f"Some {table_name} have no item. Fill it in or drop those rows.")
    return items


def _periods(table: pd.DataFrame, table_name: str) -> Floats:
    advice = f'The "period" of {table_name} must be a whole number, such as days since a start date // 30.'
    values = numbers(_column(table, "period", table_name), advice)
    if (np.floor(values) < values).any():
        raise KbqError(advice)
    return values


def numbers(column: pd.Series, advice: str) -> Floats:
    """The column as finite numbers, or NaN where missing."""
    try:
        values = column.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise KbqError(advice) from error
    if column.dtype.kind in "mM" or np.isinf(values).any():
        raise KbqError(advice)
    return values
