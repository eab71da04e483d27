"""`estimate_class`: how large one class of the store is."""

from functools import partial

from kbquality.arguments import Moment
from kbquality.classes.counting import PAPER_DAYS, Counting, first_day, per_year
from kbquality.classes.members import Members, find_members
from kbquality.classes.not_loaded import NotLoaded, opened
from kbquality.classes.reading import Reading
from kbquality.classes.results import ClassEstimate, Subject, class_estimate
from kbquality.classes.scope import describe
from kbquality.classes.selection import Ids, Listed, Selection, Where, select
from kbquality.classes.snapshot import Snapshot
from kbquality.completeness.backtest import backtest as replay
from kbquality.completeness.estimators import Protocol
from kbquality.completeness.features import HORIZON, MIN_PERIODS
from kbquality.errors import KbqError
from kbquality.store import StoreLike


def estimate_class(
    class_id: str | None = None,
    *,
    store: StoreLike = None,
    where: Where = (),
    members: Listed | None = None,
    sparql: str | None = None,
    endpoint: str | None = None,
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

    The members are the instances of `class_id` and its subclasses, or `members` (ids, or a file of them),
    or those of a `sparql` query that was loaded. They must meet every `where`, such as "P17=Q39", and be in
    no class of `exclude`. `period` is in days. `endpoint` serves what a stored member list lacks.
    """
    counting = Counting(protocol, period, bots, reverted)
    selection = select(class_id, where, members, exclude, direct, counting.is_paper, sparql, endpoint)
    with opened(store, selection, as_of, counting.is_paper) as snapshot:
        subject, found, reading = read_class(snapshot, selection, counting)
    result, outlook = reading.assessed(found.ids)
    past = past_forecasts = None
    if backtest:
        if not result.periods:
            raise KbqError(f"There is no estimate to replay. {result.explanation}")
        past = replay(result, per_year(period))
        paper = reading.mentions.by_paper(reading.present(reading.places(found.ids)))
        if paper.periods >= MIN_PERIODS + HORIZON and not found.is_sample:
            past_forecasts = replay(paper)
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
) -> tuple[Subject, Members, Reading]:
    members = find_members(snapshot, selection)
    read, is_own_list = members.read, selection.listed is not None
    known = f"{len(members.ids):,} member{'s' * (len(members.ids) != 1)}"
    no_history = NotLoaded(
        f"The store has no history of any listed member{snapshot.when}."
        if is_own_list
        else f"The store knows {known} but has no edit of any, which an estimate needs."
    )
    if not snapshot.loaded.state.has_history:
        raise no_history
    reading = Reading(snapshot, read, counting, members.stored, is_own_list and not members.is_sample)
    if read and not reading.mentions.has_history.any():
        if not reading.lacking.all():
            raise KbqError(f"No member had appeared{snapshot.when}. Give --as-of a later date.")
        raise no_history
    group = reading.present(reading.places(read))
    unknown = ~reading.mentions.has_history[group] if is_own_list else reading.lacking
    return describe(snapshot, selection, members, counting, int(unknown.sum())), members, reading
