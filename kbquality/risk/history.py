"""A wiki's revisions in order, with the timelines that features ask. Holds under 1 kB a revision."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kbquality.risk.arrays import Keys, Numbers, Rows, keys_of, paired
from kbquality.risk.timeline import Timeline

_ROWS_A_SLICE = 200  # cost as much to copy as a slice does to make


class Profile(NamedTuple):
    """What the wiki said of an account, which holds for its edits from `time` on."""

    name: str
    time: int
    groups: str
    edits: int | None = None
    registered: int | None = None


@dataclass(frozen=True)
class Accounts:
    blocks: tuple[tuple[str, int], ...] = ()  # name and time
    rights: tuple[Profile, ...] = ()
    profiles: tuple[Profile, ...] = ()


class Columns:
    """A table of risk/rows, column by column."""

    def __init__(self, table: pa.Table) -> None:
        self.table = table
        self._made: dict[Hashable, Any] = {}

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, name: str) -> Numbers:
        return self.once(name, lambda: self.table[name].to_numpy())

    def keys(self, subject: str) -> Keys:
        """A subject is a keyed column, or several with spaces between."""
        rest, _, last = subject.rpartition(" ")
        return paired(self.keys(rest), self.keys(last)) if rest else self[f"{last}_key"]

    def once[T](self, name: Hashable, make: Callable[[], T]) -> T:
        if name not in self._made:
            self._made[name] = make()
        made: T = self._made[name]
        return made


def _in_order(table: pa.Table) -> pa.Table:
    """A table that is nearly in order is copied once, stretch by stretch."""
    order = np.lexsort((table["id"].to_numpy(), table["time"].to_numpy()))
    starts = np.flatnonzero(np.diff(order, prepend=-2) != 1)
    if len(starts) * _ROWS_A_SLICE >= len(order):
        return table.take(order).combine_chunks()
    stretches = [table.slice(order[start], end - start) for start, end in pairwise([*starts, len(order)])]
    return pa.concat_tables(stretches).combine_chunks()


class History(Columns):
    def __init__(self, table: pa.Table, accounts: Accounts = Accounts()) -> None:
        super().__init__(_in_order(table))
        self.accounts = accounts

    def updated(self, table: pa.Table, accounts: Accounts) -> History:
        replaced = np.sort(self.rows_of(table["id"].to_numpy()))
        bounds = [-1, *replaced[replaced >= 0], len(self)]
        others = [self.table.slice(start + 1, end - start - 1) for start, end in pairwise(bounds)]
        return History(pa.concat_tables([*others, table]), accounts)

    def rows_of(self, ids: Numbers) -> Rows:
        order = self.once("by id", lambda: np.argsort(self["id"], kind="stable"))
        rows: Rows = order[self["id"].searchsorted(ids, sorter=order).clip(max=len(self) - 1)]
        return np.where(self["id"][rows] == ids, rows, -1)

    def place_of(self, times: Numbers) -> Rows:
        """The place of the first edit after each time."""
        return self["time"].searchsorted(times, "right")

    def edits(self, subject: str) -> Timeline:
        return self.timeline(("edits", subject), lambda: (self.keys(subject), self._all, self._all))

    def reverted(self, subject: str) -> Timeline:
        """Each edit that someone else reverted, from the moment that they first did."""

        def events() -> tuple[Keys, Rows, Rows]:
            rows = np.flatnonzero(self.first_revert >= 0)
            rows = rows[np.argsort(self.first_revert[rows], kind="stable")]
            return self.keys(subject)[rows], self.first_revert[rows], rows

        return self.timeline(("reverted", subject), events)

    def reverting(self, subject: str) -> Timeline:
        rows = self.once("reverting rows", lambda: np.unique(self._reverts_of_others[0]))
        return self.timeline(("reverting", subject), lambda: (self.keys(subject)[rows], rows, rows))

    def settled(self) -> Timeline:
        """Each editor's edits whose survival is known, from the moment that it is."""

        def events() -> tuple[Keys, Rows, Rows]:
            rows = np.argsort(self["kept_at"], kind="stable")[: np.isfinite(self["kept_at"]).sum()]
            return self.keys("editor")[rows], self.place_of(self["kept_at"][rows]) - 1, rows

        return self.timeline("settled", events)

    def logged(self, name: str, entries: Sequence[tuple[Any, ...]]) -> Timeline:
        """Events that each start with a user's name and a time. Their rows are their places in `entries`."""

        def events() -> tuple[Keys, Rows, Rows]:
            times = np.array([each[1] for each in entries], np.int64)
            rows = np.argsort(times, kind="stable")
            return keys_of([each[0] for each in entries])[rows], self.place_of(times[rows]) - 1, rows

        return self.timeline(name, events)

    def timeline(self, name: Hashable, events: Callable[[], tuple[Keys, Rows, Rows]]) -> Timeline:
        return self.once(("timeline", name), lambda: Timeline(*events(), self["time"]))

    def undone_by(self, table: pa.Table) -> tuple[Rows, Rows]:
        """A pair for each revert in the table and edit that it undid: the first's index, the second's row."""
        lists = table["undoes"].combine_chunks()
        reverts, undone = (
            pc.list_parent_indices(lists).to_numpy(),
            self.rows_of(pc.list_flatten(lists).to_numpy()),
        )
        return reverts[undone >= 0], undone[undone >= 0]

    @cached_property
    def first_revert(self) -> Rows:
        reverts, undone = self._reverts_of_others
        first = np.full(len(self), len(self))
        np.minimum.at(first, undone, reverts)
        return np.where(first < len(self), first, -1)

    @cached_property
    def previous(self) -> Rows:
        return self.edits("page").seen(self.keys("page"), self._all).last()

    @cached_property
    def run_start(self) -> Rows:
        """The first of the consecutive edits by one editor that each edit belongs to."""
        by_page, editors = self.edits("page").rows, self.keys("editor")
        previous = self.previous[by_page]
        goes_on = (previous >= 0) & (editors[previous] == editors[by_page])
        starts = np.empty(len(self), np.int64)
        starts[by_page] = by_page[np.maximum.accumulate(np.where(goes_on, 0, self._all))]
        return starts

    @cached_property
    def _reverts_of_others(self) -> tuple[Rows, Rows]:
        reverts, undone = self.undone_by(self.table)
        by_others = self.keys("editor")[reverts] != self.keys("editor")[undone]
        return reverts[by_others], undone[by_others]

    @cached_property
    def _all(self) -> Rows:
        return np.arange(len(self))
