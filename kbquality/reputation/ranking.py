"""Reputation tables, and the edits behind one subject's figure."""

import ipaddress
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, get_args

import pandas as pd

from kbquality.arguments import Moment, entity_id
from kbquality.changes.editors import named_editor
from kbquality.classes.members import member_ids
from kbquality.display import as_times, diff_links, moment_of, named
from kbquality.errors import KbqError
from kbquality.reputation.groups import ranges_of
from kbquality.reputation.records import EVERYTHING, HALF_LIFE_DAYS, figures, refresh, with_counts
from kbquality.store import Loaded, StoreLike, as_store

Kind = Literal["editor", "range", "country", "account", "page", "property", "class", "category"]
KINDS: tuple[Kind, ...] = get_args(Kind)

_FIGURES = ["reputation", "risk", "edits", "reverted", "credit", "damage", "starts_from"]
_NEEDS = {
    "range": "edits by IP addresses",
    "country": "edits by public IP addresses",
    "property": "edits to statements",
    "class": "items whose content is loaded",
    "category": "wikitext pages whose content is loaded",
}


@dataclass(frozen=True, eq=False)
class Explanation:
    """`levels` leads from the broadest group to the subject. `offences` are its reverted edits."""

    name: str
    kind: str
    as_of: datetime
    reputation: float
    risk: float
    edits: int
    reverted: int
    kept: float | None
    levels: pd.DataFrame
    offences: pd.DataFrame


def rank_reputation(
    kind: Kind = "editor",
    *,
    store: StoreLike = None,
    as_of: Moment | None = None,
    class_id: str | None = None,
    worst_first: bool = False,
    limit: int | None = None,
) -> pd.DataFrame:
    """Every subject of one kind by its `reputation`, from 0 to 1, using only what was known by `as_of`.

    `class_id` lists only its members, or their editors. The figures still come from the whole store.
    """
    _check(kind, limit)
    if class_id is not None and kind not in ("editor", "page"):
        raise KbqError(f"--class narrows a ranking of editors or pages, not of {kind} records.")
    store = as_store(store)
    with store.loaded() as loaded:
        time = int(moment_of(loaded, as_of).timestamp())
        refresh(store, loaded.graph)
        subjects: dict[str, object] = {"kind": kind, "time": time}
        if class_id is not None:
            members = member_ids(loaded, class_id, as_of)
            keys = [f"page:{member}" for member in members]
            if kind == "editor":
                keys = loaded.graph.rows("reputation/editors_of", items=members, time=time)[0]["keys"]
            subjects = {"asked": [[key, time] for key in keys]}
        rows = figures(loaded.graph, **subjects, worst_first=worst_first, limit=limit or EVERYTHING)
        rows = with_counts(loaded.graph, rows, time)
        if rows.empty:
            needs = _NEEDS.get(kind, "a whole day of edits")
            store.progress.note(
                f"No {kind} has a record{f' as of {as_of}' if as_of else ''}: that needs {needs}."
            )
        if kind == "editor":
            return rows[["name", "account", *_FIGURES, "kept"]]
        if kind in ("page", "property", "class"):
            return rows.assign(label=named(loaded, rows["name"]))[["name", "label", *_FIGURES]]
    return rows[["name", *_FIGURES]]


def explain_reputation(
    subject: str,
    kind: Kind | None = None,
    *,
    store: StoreLike = None,
    as_of: Moment | None = None,
    limit: int | None = None,
) -> Explanation:
    """One subject's figure and its causes. `kind` is needed only where a name could mean two things."""
    _check(kind, limit)
    store = as_store(store)
    with store.loaded() as loaded:
        moment = moment_of(loaded, as_of)
        time = int(moment.timestamp())
        refresh(store, loaded.graph)
        key, kind = _find(loaded, subject, kind, moment)
        row = with_counts(loaded.graph, figures(loaded.graph, asked=[[key, time]], explain=True), time).iloc[
            0
        ]
        offences = loaded.graph.table(
            "reputation/evidence",
            key=key,
            time=time,
            half_life_days=HALF_LIFE_DAYS,
            limit=limit or EVERYTHING,
        )
        offences = offences.assign(
            time=as_times(offences["time"]), diff=diff_links(loaded, offences["revision_id"])
        )
    levels = pd.DataFrame(row["levels"])
    names = [", ".join(sorted(each.replace(":", " ", 1) for each in keys)) for keys in levels["keys"]]
    levels = levels.assign(record=[*names[:-1], row["name"]], reputation=1 - levels["risk"])
    return Explanation(
        name=row["name"],
        kind=kind,
        as_of=moment,
        reputation=float(row["reputation"]),
        risk=float(row["risk"]),
        edits=int(row["edits"]),
        reverted=int(row["reverted"]),
        kept=None if pd.isna(row["kept"]) else float(row["kept"]),
        levels=levels[["record", "credit", "damage", "reputation"]],
        offences=offences,
    )


def _check(kind: str | None, limit: int | None) -> None:
    if kind is not None and kind not in KINDS:
        raise KbqError(f'"{kind}" is no kind of subject. The kinds are: {", ".join(KINDS)}.')
    if limit is not None and limit < 0:
        raise KbqError(f"The limit must be 0 (for all) or more, not {limit}.")


def _find(loaded: Loaded, subject: str, kind: Kind | None, moment: datetime) -> tuple[str, Kind]:
    text = " ".join(subject.replace("_", " ").split())
    title = text[:1].upper() + text[1:]
    bare = title.removeprefix("User:").removeprefix("Category:")
    keys = [f"country:{text.upper()}", f"account:{text.lower()}", f"category:{bare}"]
    with suppress(KbqError):
        keys += [f"{each}:{entity_id(text)}" for each in ("property", "class", "page")]
    with suppress(ValueError):
        keys.append(f"range:{ipaddress.ip_network(text, strict=False)}")
    rows = loaded.graph.rows(
        "reputation/find", names=[subject, title, named_editor(bare, None).name], keys=keys
    )
    rows = [row for row in rows if kind in (None, row["kind"])]
    if not rows:
        hint = (
            f' Its range may have: try "{ranges[-1]}" or "{ranges[0]}".'
            if (ranges := ranges_of(text))
            else ""
        )
        what = kind or "editor, page or group"
        raise KbqError(
            f'No {what} named "{subject}" has an edit in this store.{hint} Names are case-sensitive, '
            "and an item goes by its id."
        )
    time = moment.timestamp()
    rows = [
        row for row in rows if min(row["first_day"] or time + 1, row["first_offence"] or time + 1) <= time
    ]
    if not rows:
        raise KbqError(f'"{subject}" had no record yet on {moment:%Y-%m-%d}. Give a later date.')
    kinds = list(dict.fromkeys(row["kind"] for row in rows))
    if len(kinds) > 1:
        raise KbqError(
            f'"{subject}" could mean several things. Add {" or ".join(f"--kind {k}" for k in kinds)}.'
        )
    return rows[0]["key"], kinds[0]
