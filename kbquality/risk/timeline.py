"""Events by subject, to be asked about as of any edit. An answer never depends on a later event."""

from functools import cached_property

import numpy as np
import pandas as pd

from kbquality.reputation.records import HALF_LIFE_DAYS
from kbquality.risk.arrays import Keys, Numbers, Rows, only, taken

_HALF_LIFE = HALF_LIFE_DAYS * 86400
_EPOCH = 1_600_000_000  # weights count from here, so that they stay within a float's range


class Timeline:
    """An event is seen by the edits whose place in the history is after its own. It is about one row."""

    def __init__(self, keys: Keys, places: Rows, rows: Rows, times: Numbers) -> None:
        """Give the events in the order of their places. `times` has the time of each row."""
        given = np.flatnonzero(keys)
        codes, subjects = pd.factorize(keys[given])
        self._subjects = pd.Index(subjects)
        in_order = np.sort(codes << 32 | given)
        self._codes, order = in_order >> 32, in_order & 0xFFFFFFFF
        self._stamps = self._codes << 32 | (places[order] + 1)
        self.rows = rows[order]
        self._times = times

    def seen(self, keys: Keys, places: Rows) -> Seen:
        return Seen(self, keys, places)

    def running(self, values: Numbers) -> Numbers:
        """For each event, the sum so far over its own subject, which no other subject's rounding touches."""
        return pd.Series(values[self.rows]).groupby(self._codes).cumsum().to_numpy()

    def starts_of(self, keys: Keys) -> Rows:
        starts: Rows = self._subjects.get_indexer(pd.Index(keys)).astype(np.int64) << 32
        return starts

    def count_to(self, stamps: Rows) -> Rows:
        counts: Rows = self._stamps.searchsorted(stamps, "right")
        return counts

    @cached_property
    def weights(self) -> Numbers:
        return self.running(np.exp2((self._times - _EPOCH) / _HALF_LIFE))


class Seen:
    """The events of one subject for each of some edits. All is missing for an edit without a subject."""

    def __init__(self, timeline: Timeline, keys: Keys, places: Rows) -> None:
        self._timeline, self._known = timeline, keys != 0
        self._starts = timeline.starts_of(keys)
        self._first, self._end = timeline.count_to(self._starts - 1), timeline.count_to(self._starts + places)

    def count(self, since: Rows | None = None) -> Numbers:
        first = self._first if since is None else self._timeline.count_to(self._starts + since)
        return only(self._known, self._end - first)

    def first(self) -> Rows:
        return self._row(self._first)

    def last(self, back: int = 1) -> Rows:
        return self._row(self._end - back)

    def next(self, ahead: int = 1) -> Rows:
        """Looks past the edits, so it is for audits alone."""
        return self._row(self._end + ahead - 1, self._timeline.count_to(self._starts + 0xFFFFFFFF))

    def total(self, running: Numbers) -> Numbers:
        found = taken(running, np.where(self._end > self._first, self._end - 1, -1))
        return only(self._known, np.nan_to_num(found))

    def decayed(self, now: Numbers) -> Numbers:
        """The count, in which an event halves with each half-life since the time of its row."""
        return np.asarray(self.total(self._timeline.weights) * np.exp2((_EPOCH - now) / _HALF_LIFE))

    def _row(self, events: Rows, end: Rows | None = None) -> Rows:
        is_own = (events >= self._first) & (events < (self._end if end is None else end))
        rows = np.full(len(events), -1)
        rows[is_own] = self._timeline.rows[events[is_own]]
        return rows
