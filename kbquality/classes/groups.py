"""Many classes in one pass: all that the store has, or one class by the values of a property."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kbquality.arguments import Moment, entity_id
from kbquality.classes.counting import PAPER_DAYS, Counting
from kbquality.classes.estimating import read_class
from kbquality.classes.members import descend, nothing_found
from kbquality.classes.mentions import Mentions
from kbquality.classes.results import Scope
from kbquality.classes.scope import store_scope
from kbquality.classes.selection import Ids, Listed, Where, select
from kbquality.classes.snapshot import HOW_TO_LOAD, INSTANCE_OF, SUBCLASS_OF, Snapshot
from kbquality.completeness.estimators import Protocol
from kbquality.completeness.features import PUBLISHED_ESTIMATORS
from kbquality.errors import KbqError
from kbquality.store import StoreLike, as_store

NO_VALUE = "(none)"
_FIGURES = ("size", "low", "high", "share", "rho", "growth_chance")


@dataclass(frozen=True, eq=False)
class Ranking:
    """A row for each group: `class` or `value`, `label`, `verdict`, `members`, `observed`, `periods`, the
    recommended `size`, `low`, `high` and `rho`, `share` (seen over size), `growth_chance`, and the rho of
    the paper's four estimators. Groups with too little data come last.
    """

    title: str
    scope: Scope
    rows: pd.DataFrame


def rank_classes(
    *,
    store: StoreLike = None,
    direct: bool = False,
    as_of: Moment | None = None,
    protocol: Protocol = "default",
    period: int = PAPER_DAYS,
    bots: bool = True,
    reverted: bool = True,
    min_members: int = 1,
) -> Ranking:
    """Every class of the store, most converged first. Each row has the figures of `estimate_class`."""
    counting = Counting(protocol, period, bots, reverted)
    direct = direct or counting.is_paper
    with as_store(store).loaded(HOW_TO_LOAD) as loaded:
        snapshot = Snapshot(loaded, as_of, counting.is_paper)
        groups = snapshot.holders(INSTANCE_OF)
        if not groups:
            raise nothing_found(snapshot, "item that is an instance of a class")
        if not direct:
            groups = _with_subclasses(groups, snapshot.holders(SUBCLASS_OF))
        groups = _large_enough(groups, min_members)
        ids = sorted(set().union(*groups.values()))
        rows = _rows("class", snapshot, Mentions(snapshot, ids, counting), ids, groups)
        scope = store_scope(snapshot, direct, counting)
    return Ranking("Classes, most converged first", scope, _ordered(rows, "rho"))


def break_down(
    class_id: str | None,
    by: str,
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
    min_members: int = 1,
) -> Ranking:
    """A class by the values of property `by`, thinnest first. A member with two values is in both groups."""
    by, counting = entity_id(by, "P"), Counting(protocol, period, bots, reverted)
    selection = select(class_id, where, members, exclude, direct, counting.is_paper)
    with as_store(store).loaded(HOW_TO_LOAD) as loaded:
        snapshot = Snapshot(loaded, as_of, counting.is_paper)
        subject, found, mentions, group = read_class(snapshot, selection, counting)
        counted = [found.ids[place] for place in group]
        groups = snapshot.holders(by, among=counted)
        if not groups:
            raise nothing_found(snapshot, f"member with {by}", "--gaps lists the properties that they have.")
        if rest := set(counted).difference(*groups.values()):
            groups[NO_VALUE] = rest
        rows = _rows("value", snapshot, mentions, found.ids, _large_enough(groups, min_members))
    return Ranking(f"{subject.title} by {by}, thinnest first", subject.scope, _ordered(rows, "share"))


def _with_subclasses(instances: dict[str, set[str]], subclasses: dict[str, set[str]]) -> dict[str, set[str]]:
    def below(classes: set[str]) -> set[str]:
        return set().union(*(subclasses.get(each, ()) for each in classes))

    return {
        top: set().union(*(instances.get(each, ()) for each in descend({top}, below)))
        for top in instances.keys() | subclasses.keys()
    }


def _large_enough(groups: dict[str, set[str]], min_members: int) -> dict[str, set[str]]:
    kept = {name: members for name, members in groups.items() if len(members) >= max(min_members, 1)}
    if not kept:
        largest = max(map(len, groups.values()))
        raise KbqError(f"The largest group has {largest:,} members. Lower --min-members.")
    return kept


def _rows(
    key: str, snapshot: Snapshot, mentions: Mentions, ids: list[str], groups: Mapping[str, Collection[str]]
) -> pd.DataFrame:
    places, labels = {item: place for place, item in enumerate(ids)}, snapshot.labels(list(groups))
    rows = []
    for name, members in groups.items():
        result, outlook = mentions.assessed(np.sort([places[item] for item in members]))
        best, seen = result.recommended, result.observed if mentions.counting.is_paper else result.members
        figures = (
            best.size,
            best.low,
            best.high,
            best.size and seen / best.size,
            best.rho,
            outlook.growth_chance,
        )
        rows.append(
            {key: name, "label": labels.get(name), "verdict": result.verdict}
            | {"members": result.members, "observed": result.observed, "periods": result.periods}
            | dict(zip(_FIGURES, figures, strict=True))
            | {f"rho_{each}": result.estimates[each].rho for each in PUBLISHED_ESTIMATORS}
        )
    table = pd.DataFrame(rows)
    return table.astype(dict.fromkeys(table.loc[:, "size":], float))


def _ordered(rows: pd.DataFrame, figure: str) -> pd.DataFrame:
    keys = pd.DataFrame(
        {
            "figure": rows[figure].where(rows["verdict"] != "too little data"),
            "larger_first": -rows["members"],
            "name": rows.iloc[:, 0],
        }
    )
    return rows.loc[keys.sort_values(list(keys.columns)).index].reset_index(drop=True)
