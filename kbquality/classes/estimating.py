"""`estimate_class`: how large one class of the store is."""

from functools import partial

import numpy as np

from kbquality.arguments import Moment
from kbquality.classes.counting import PAPER_DAYS, Counting, first_day, per_year
from kbquality.classes.members import Members, find_members
from kbquality.classes.mentions import Mentions
from kbquality.classes.results import ClassEstimate, Subject, class_estimate
from kbquality.classes.scope import describe
from kbquality.classes.selection import Ids, Listed, Selection, Where, select
from kbquality.classes.snapshot import HOW_TO_LOAD, Snapshot
from kbquality.completeness.backtest import backtest as replay
from kbquality.completeness.estimators import Protocol
from kbquality.completeness.features import HORIZON, MIN_PERIODS
from kbquality.completeness.sightings import Ints
from kbquality.errors import KbqError
from kbquality.store import StoreLike, as_store


def estimate_class(
    class_id: str | None = None,
    *,
    store: StoreLike = None,
    where: Where = (),
    members: Listed | None = None,
    exclude: Ids = (),
    direct: bool = False,
    as_of: Moment | None = None,
    protocol: Protocol = "default",
    period: int = PAPER_DAYS,
    bots: bool = True,
    reverted: bool = True,
    truth: float | None = None,
    backtest: bool = False,
) -> ClassEstimate:
    """The size of a class, with an interval, a verdict and a forecast.

    The members are the instances of `class_id` and its subclasses, or `members` (ids, or a file of them).
    They must meet every `where`, such as "P17=Q39", and be in no class of `exclude`. `period` is in days.
    """
    counting = Counting(protocol, period, bots, reverted)
    selection = select(class_id, where, members, exclude, direct, counting.is_paper)
    with as_store(store).loaded(HOW_TO_LOAD) as loaded:
        subject, _, mentions, group = read_class(
            Snapshot(loaded, as_of, counting.is_paper), selection, counting
        )
    result, outlook = mentions.assessed(group)
    past = past_forecasts = None
    if backtest:
        past, paper = replay(result, per_year(period)), mentions.by_paper(group)
        past_forecasts = replay(paper) if paper.periods >= MIN_PERIODS + HORIZON else None
    return class_estimate(
        subject,
        result,
        outlook,
        period_days=period,
        start_of_period=partial(first_day, days=period),
        truth=truth,
        backtests=(past, past_forecasts),
    )


def read_class(
    snapshot: Snapshot, selection: Selection, counting: Counting
) -> tuple[Subject, Members, Mentions, Ints]:
    """The last is the places of the members that count."""
    members = find_members(snapshot, selection)
    mentions = Mentions(snapshot, members.ids, counting)
    if not mentions.has_history.any():
        raise KbqError(f"The store has no history of any listed member{snapshot.when}. {HOW_TO_LOAD}")
    # A list is today's, so an earlier date has only those of its items that had appeared by then.
    group = np.flatnonzero(mentions.has_history) if snapshot.as_of else np.arange(len(members.ids))
    unknown = int((~mentions.has_history[group]).sum())
    return describe(snapshot, selection, members, counting, unknown), members, mentions, group
