"""Many classes in one pass: all that the store has, or one class by the values of a property."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

import pandas as pd

from kbquality.arguments import Moment, entity_id
from kbquality.classes.counting import PAPER_DAYS, Counting
from kbquality.classes.estimating import read_class
from kbquality.classes.listed import StoredList, class_lists
from kbquality.classes.members import nothing_found
from kbquality.classes.not_loaded import opened
from kbquality.classes.reading import Reading
from kbquality.classes.results import Scope
from kbquality.classes.scope import about_of, store_scope
from kbquality.classes.selection import Ids, Listed, Where, select
from kbquality.classes.snapshot import HOW_TO_LOAD, Row, Snapshot, descend
from kbquality.completeness.estimators import Protocol
from kbquality.completeness.features import PUBLISHED_ESTIMATORS
from kbquality.errors import KbqError
from kbquality.sources.entity_ids import INSTANCE_OF, SUBCLASS_OF
from kbquality.store import StoreLike, as_store

NO_VALUE = "(none)"
_FIGURES = ("size", "low", "high", "share", "rho", "growth_chance")


@dataclass(frozen=True, eq=False)
class Ranking:
    """A row for each group: `class` or `value`, `label`, `verdict`, `members`, `observed`, `periods`, the
    recommended `size`, `low`, `high` and `rho`, `share` (seen over size), `growth_chance`, and the rho of
    the paper's four estimators. Groups with too little data come last. `sampled` is there if a row is from
    a sample, and `about` if a class's members come from a stored list.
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
        rows: list[Row] = []
        sizes: dict[str, int] = {}

        def add(groups: dict[str, set[str]], stored: StoredList | None) -> None:
            groups = {name: members for name, members in groups.items() if name not in sizes}
            sizes.update({name: len(members) for name, members in groups.items()})
            if groups := _large_enough(groups, min_members):
                ids = set().union(*groups.values())
                reading = Reading(snapshot, sorted(ids & stored.drawn if stored else ids), counting, stored)
                about = {"about": about_of(stored)} if lists else {}
                labels = (stored or snapshot).labels(list(groups))
                rows.extend(row | about for row in _rows("class", reading, labels, groups))

        lists = list(class_lists(snapshot, direct))
        for stored in lists:
            below = {} if direct else {each: stored.subclasses({each}) for each in stored.tree}
            add(_with_subclasses(stored.holders(INSTANCE_OF, stored.tree), below), stored)
        if instances := snapshot.holders(INSTANCE_OF):
            add(instances if direct else _with_subclasses(instances, snapshot.holders(SUBCLASS_OF)), None)
        if not sizes:
            raise nothing_found(snapshot, "item that is an instance of a class")
        if not rows:
            raise _all_too_small(sizes.values())
        scope = store_scope(snapshot, direct, counting, bool(lists))
    return Ranking("Classes, most converged first", scope, _ordered(rows, "rho"))


def break_down(
    class_id: str | None,
    by: str,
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
    min_members: int = 1,
) -> Ranking:
    """A class by the values of property `by`, thinnest first. A member with two values is in both groups."""
    by, counting = entity_id(by, "P"), Counting(protocol, period, bots, reverted)
    selection = select(class_id, where, members, exclude, direct, counting.is_paper, sparql, endpoint)
    with opened(store, selection, as_of, counting.is_paper) as snapshot:
        subject, found, reading = read_class(snapshot, selection, counting)
        if found.stored:
            counted = set(found.ids)
            groups = {
                value: kept for value, all_ in found.stored.holders(by).items() if (kept := all_ & counted)
            }
        else:
            counted = {found.ids[place] for place in reading.present(reading.places(found.ids))}
            groups = snapshot.holders(by, among=sorted(counted))
        if not groups:
            advice = "--gaps lists the properties that they have."
            raise nothing_found(snapshot, f"member with {by}", advice, found.stored)
        if rest := counted.difference(*groups.values()):
            groups[NO_VALUE] = rest
        if not (large := _large_enough(groups, min_members)):
            raise _all_too_small(map(len, groups.values()))
        rows = _rows("value", reading, (found.stored or snapshot).labels(list(large)), large)
    return Ranking(f"{subject.title} by {by}, thinnest first", subject.scope, _ordered(rows, "share"))


def _with_subclasses(instances: dict[str, set[str]], subclasses: dict[str, set[str]]) -> dict[str, set[str]]:
    def below(classes: set[str]) -> set[str]:
        return set().union(*(subclasses.get(each, ()) for each in classes))

    return {
        top: set().union(*(instances.get(each, ()) for each in descend({top}, below)))
        for top in instances.keys() | subclasses.keys()
    }


def _large_enough(groups: dict[str, set[str]], min_members: int) -> dict[str, set[str]]:
    return {name: members for name, members in groups.items() if len(members) >= max(min_members, 1)}


def _all_too_small(sizes: Iterable[int]) -> KbqError:
    return KbqError(f"The largest group has {max(sizes):,} members. Lower --min-members.")


def _rows(
    key: str, reading: Reading, labels: dict[str, str], groups: Mapping[str, Collection[str]]
) -> list[Row]:
    rows = []
    for name, members in groups.items():
        result, outlook = reading.assessed(members)
        best, seen = result.recommended, result.observed if result.protocol == "paper" else result.members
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
            | {
                "members": result.members,
                "sampled": result.sampled,
                "observed": result.observed,
                "periods": result.periods,
            }
            | dict(zip(_FIGURES, figures, strict=True))
            | {f"rho_{each}": result.estimates[each].rho for each in PUBLISHED_ESTIMATORS}
        )
    return rows


def _ordered(found: list[Row], figure: str) -> pd.DataFrame:
    rows = pd.DataFrame(found)
    rows = rows.astype(dict.fromkeys(rows.loc[:, "size":].columns.drop("about", errors="ignore"), float))
    if rows["sampled"].isna().all():
        del rows["sampled"]
    else:
        rows["sampled"] = rows["sampled"].astype("Int64")
    keys = pd.DataFrame(
        {
            "figure": rows[figure].where(rows["verdict"] != "too little data"),
            "larger_first": -rows["members"],
            "name": rows.iloc[:, 0],
        }
    )
    return rows.loc[keys.sort_values(list(keys.columns)).index].reset_index(drop=True)
