"""The mentions of some items, read once and assessed for any group of them."""

from collections.abc import Sequence
from datetime import datetime
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kbquality.classes.counting import PAPER_DAYS, Counting, per_year, period_of
from kbquality.classes.snapshot import Snapshot
from kbquality.completeness.assess import Completeness, assess_sightings
from kbquality.completeness.forecast import Forecast, forecast, too_short
from kbquality.completeness.imports import Origins
from kbquality.completeness.sampling import Sample
from kbquality.completeness.sightings import Ints, Sightings, sightings_of

_CHANGE, _PAPER = 1, 2  # the kinds of cypher/classes/mentions.cypher
_TOO_QUIET = "Members were mentioned in under half of the months of the last two years."
_NOT_FROM_A_SAMPLE = "It rests on single arrivals, most of which a sample misses."


class _Seen:
    """The periods in which each member was seen, ordered by member so that a group's are quick to take."""

    def __init__(self, member: Ints, period: Ints, count: int) -> None:
        order = np.argsort(member, kind="stable")
        self._periods = period[order]
        self._starts = np.searchsorted(member[order], np.arange(count + 1))

    def of(self, group: Ints) -> tuple[Ints, Ints]:
        """A member is now its place in `group`."""
        starts, lengths = self._starts[group], self._starts[group + 1] - self._starts[group]
        places = np.arange(lengths.sum()) + np.repeat(starts - (lengths.cumsum() - lengths), lengths)
        return np.repeat(np.arange(len(group)), lengths), self._periods[places]


class Mentions:
    """A member is its place in `ids`. What was merged into a member counts as that member.

    Without `elsewhere`, only a member's own page is read. Nothing after `listed_at` is, as a list lacks the
    members that came later.
    """

    def __init__(
        self,
        snapshot: Snapshot,
        ids: Sequence[str],
        counting: Counting,
        elsewhere: bool = True,
        listed_at: datetime | None = None,
    ) -> None:
        self.counting, self._count = counting, len(ids)
        until = int(snapshot.history_end(listed_at).timestamp())
        self._last_period = int(period_of(until, counting.period))
        redirects = snapshot.redirects if elsewhere else {}
        involved = {*redirects, *redirects.values()}
        places = {item: place for place, item in enumerate(ids) if item in involved}
        merged = {old: places[new] for old, new in redirects.items() if new in places and old not in places}
        owner = np.concatenate([np.arange(len(ids)), np.array(list(merged.values()), dtype=np.int64)])
        discounted = snapshot.vandalism["edits"]
        if not counting.reverted:
            discounted = discounted + snapshot.rows("reverted")[0]["edits"]
        chunks = snapshot.in_chunks(
            "mentions",
            [*ids, *merged],
            discounted=discounted,
            bots=counting.bots,
            elsewhere=elsewhere,
            until=until,
        )

        def column(name: str, dtype: type = np.int64) -> NDArray[Any]:
            parts: list[NDArray[Any]] = [np.array(row[name], dtype=dtype) for _, row in chunks]
            if name.endswith("members"):
                parts = [part + start for part, (start, _) in zip(parts, chunks, strict=True)]
            return np.concatenate([np.empty(0, dtype), *parts])

        page, time, kind = column("members"), column("times"), column("kinds")
        self._paper = (page, time, (kind & _PAPER > 0) & (page < len(ids)))
        member = owner[page]
        counts = self._paper[2] if counting.is_paper else kind & _CHANGE > 0
        self._counted = _Seen(member[counts], period_of(time[counts], counting.period), len(ids))
        self.has_history = np.bincount(member, minlength=len(ids)) > 0

        # Of pages that were merged, the oldest brought the member in.
        first_times = column("first_times")
        oldest_first = np.argsort(first_times, kind="stable")
        started, rows = np.unique(owner[column("first_members")[oldest_first]], return_index=True)

        def by_member(values: NDArray[Any], unknown: float) -> NDArray[Any]:
            filled = np.full(len(ids), unknown)
            filled[started] = values[oldest_first[rows]]
            return filled

        self._appeared = by_member(period_of(first_times, counting.period), np.nan)
        self.has_own_history = ~np.isnan(self._appeared)
        self._origins = Origins(
            creator=by_member(_codes(column("creators", object)), -1),
            created=by_member(first_times, np.nan),
            batch=by_member(_codes(column("batches", object)), -1),
            bot=by_member(column("bots", bool), False),
        )

    @cached_property
    def _by_paper(self) -> _Seen:
        page, time, counts = self._paper
        return _Seen(page[counts], period_of(time[counts], PAPER_DAYS), self._count)

    def by_paper(self, group: Ints) -> Completeness:
        """With the mentions and periods that the forecast was fitted on."""
        return assess_sightings(self._paper_sightings(group))

    def mentioned(self, group: Ints) -> int:
        return len(np.unique(self._counted.of(group)[0]))

    def assessed(self, group: Ints, sample: Sample | None = None) -> tuple[Completeness, Forecast]:
        paper = self._paper_sightings(group)
        sightings = sightings_of(*self._counted.of(group), self._appeared[group], self.counting.protocol)
        if sample:
            sightings = sample.scaled_up(sightings)
            outlook = Forecast(sightings.scaled(paper.observed), withheld=_NOT_FROM_A_SAMPLE)
        else:
            # Most of a store's classes are too small for a forecast, and need not be assessed twice.
            outlook = too_short(len(paper.periods), paper.observed) or forecast(assess_sightings(paper))
            # The forecast counts in periods with a mention, and twelve of those must be near to a year.
            two_years_ago = self._last_period * self.counting.period // PAPER_DAYS - 2 * per_year(PAPER_DAYS)
            if not outlook.withheld and paper.periods[-per_year(PAPER_DAYS)] <= two_years_ago:
                outlook = Forecast(paper.observed, withheld=_TOO_QUIET)
        result = assess_sightings(
            sightings,
            self._origins.of(group),
            self._last_period,
            per_year(self.counting.period),
            outlook.growth_chance,
        )
        return result, outlook

    def _paper_sightings(self, group: Ints) -> Sightings:
        return sightings_of(*self._by_paper.of(group), self._appeared[group], "paper")


def _codes(names: NDArray[Any]) -> Ints:
    return np.where(names == "", -1, pd.factorize(names)[0])
