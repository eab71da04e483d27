"""Some edits, each with what the history held when it was saved. Features are functions of this."""

from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from kbquality.risk.arrays import Keys, Mask, Numbers, Rows, keys_of, only, taken
from kbquality.risk.history import Columns, History, Profile
from kbquality.risk.texts import Texts
from kbquality.risk.timeline import Seen
from kbquality.vandalism.corpus import UNREGISTERED

HOUR, DAY, WEEK, MONTH = 3600, 86400, 7 * 86400, 30 * 86400

# Each subject's risk starts from that of the one named here.
_BROADER = {
    "editor": "range",
    "range": "wide_range",
    "wide_range": "country",
    "country": "kind",
    "page": "group",
    "page subject": "subject",
    "page editor": "editor",
}
_FIRST_RISK = 0.05


class Edits(Columns):
    def __init__(
        self, table: pa.Table, history: History, places: Rows, stated: Profile | None = None
    ) -> None:
        """An edit sees the rows of `history` before its place. `stated` stands for the stored profiles."""
        super().__init__(table)
        self.history, self.places, self.stated = history, places, stated

    @classmethod
    def at(cls, history: History, rows: Rows) -> Edits:
        return cls(history.table.take(rows), history, rows)

    def text(self, column: str) -> Texts:
        return self.once(("text", column), lambda: Texts(self[column]))

    def previous_text(self, column: str) -> Texts:
        """Of the page's last edit, and empty where there is none."""
        rows: Any = pa.array(self.previous, mask=self.previous < 0)
        return self.once(
            ("previous", column), lambda: Texts(self.history.table[column].take(rows).to_numpy())
        )

    def earlier(self, subject: str) -> Seen:
        return self.once(
            ("earlier", subject), lambda: self.history.edits(subject).seen(self.keys(subject), self.places)
        )

    def reverted(self, subject: str) -> Seen:
        timeline = self.history.reverted(subject)
        return self.once(("reverted", subject), lambda: timeline.seen(self.keys(subject), self.places))

    def reverting(self, subject: str) -> Seen:
        return self.history.reverting(subject).seen(self.keys(subject), self.places)

    def last(self, seconds: int) -> Rows:
        """Where the last so many seconds begin."""
        return self.once(("last", seconds), lambda: self.history.place_of(self["time"] - seconds))

    def since(self, rows: Rows) -> Numbers:
        return self["time"] - self.of(rows, "time")

    def of(self, rows: Rows, column: str) -> Numbers:
        return taken(self.history[column], rows)

    def share(self, rows: Rows, subject: str) -> Numbers:
        """Whether each of those rows has the same subject as its edit."""
        return only(rows >= 0, self.history.keys(subject)[rows] == self.keys(subject))

    def risk(self, subject: str, pull: int = 10) -> Numbers:
        """The share of the subject's edits that were reverted, recent ones counting most."""
        return only(self.keys(subject) != 0, self._risk(subject, pull))

    def others(self, rows: Rows) -> Edits:
        """Those rows, as they were known when these edits were saved. Mask the result where a row is -1."""
        return _Others(self, rows)

    @cached_property
    def unregistered(self) -> Mask:
        return np.isin(self.keys("kind"), keys_of(UNREGISTERED))

    @cached_property
    def previous(self) -> Rows:
        return np.where(self["after_gap"], -1, self.earlier("page").last())

    @cached_property
    def previous_size(self) -> Numbers:
        return self.of(self.previous, "size")

    @cached_property
    def run_start(self) -> Rows:
        """The first of the editor's consecutive edits before this one, if any."""
        return np.where(self.share(self.previous, "editor") == 1, self.history.run_start[self.previous], -1)

    @cached_property
    def before_run(self) -> Rows:
        """The page's last edit by someone else."""
        return np.where(self.run_start >= 0, self.history.previous[self.run_start], self.previous)

    @cached_property
    def undone(self) -> tuple[Numbers, Rows]:
        """How many edits each one reverts, and the latest of those."""
        reverts, rows = self.history.undone_by(self.table)
        latest = np.full(len(self), -1)
        np.maximum.at(latest, reverts, rows)
        return np.bincount(reverts, minlength=len(self)), latest

    def _risk(self, subject: str, pull: int = 10) -> Numbers:
        def work_out() -> Numbers:
            start = self._risk(_BROADER[subject]) if subject in _BROADER else _FIRST_RISK
            reverted, edits = (
                np.nan_to_num(ask(subject).decayed(self["time"])) for ask in (self.reverted, self.earlier)
            )
            risk: Numbers = (reverted + pull * start) / (edits + pull)
            return risk

        return self.once(("risk", subject, pull), work_out)


class _Others(Edits):
    def __init__(self, edits: Edits, rows: Rows) -> None:
        super().__init__(edits.table, edits.history, edits.places)
        self._rows = rows

    def keys(self, subject: str) -> Keys:
        return np.where(self._rows >= 0, self.history.keys(subject)[self._rows], np.uint64(0))
