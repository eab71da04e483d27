"""`blame`: who set each statement of an item, and how far it can be trusted."""

from datetime import UTC, datetime
from typing import Any

import pandas as pd

from kbquality.arguments import Moment, end_of, entity_id
from kbquality.display import as_times, diff_links, moment_of, names_of
from kbquality.errors import KbqError
from kbquality.overview import REVERT_WINDOW
from kbquality.reputation.records import refresh, risks
from kbquality.store import Loaded, StoreLike, as_store

UNKNOWN_AUTHOR_RISK = 0.05  # what every reputation starts from
_COLUMNS = [
    *("property", "property_name", "value", "value_name", "rank", "author", "set_at", "restored_by"),
    *(
        "earlier_values",
        "referenced",
        "author_reputation",
        "trust",
        "revision_id",
        "diff",
        "statement_id",
        "part",
    ),
]


def blame(
    item: str, property: str | None = None, *, store: StoreLike = None, as_of: Moment | None = None
) -> pd.DataFrame:
    """A row for each statement that stood at `as_of`, or else today.

    A value that came across a gap or from a dump has no `author`. One with no date counts only today.
    """
    store, item = as_store(store), entity_id(item)
    only = None if property is None else entity_id(property, "P")
    moment = None if as_of is None else end_of(as_of)
    when = {} if moment is None else {"time": int(moment.timestamp())}
    with store.loaded(f"Load the history of {item} first: kbq load --item {item}") as loaded:
        if not _check_history(loaded.graph.rows("items/history", item=item, **when), item, moment):
            store.progress.note(
                f"The latest edits of {item} have no content, so its statements may have changed."
            )
        rows = loaded.graph.table("items/blame", item=item, property=only, **when)
        if rows.empty:
            what = f"no {f'{only} ' if only else ''}statement"
            store.progress.note(
                f"{item} had {what} on {moment:%Y-%m-%d}." if moment else f"{item} has {what}."
            )
            return pd.DataFrame(columns=_COLUMNS)
        risk, days = pd.Series(index=rows.index, dtype=float), pd.Series(0.0, rows.index)
        if rows["author_key"].notna().any():
            refresh(store, loaded.graph)
            risk = _author_risks(loaded, rows.dropna(subset="author_key"), as_of).reindex(rows.index)
        if loaded.state.has_history:  # time past its end has not been watched
            end = min(filter(None, (moment, loaded.state.last_time))).timestamp()
            days = ((end - rows["set_at"].astype(float)) / 86_400).clip(lower=0).fillna(0)
        names = names_of(loaded, [*rows["property"], *rows["value"][rows["type"] == "entity"]])
        links = diff_links(loaded, rows["revision_id"])
    prior = risk.fillna(UNKNOWN_AUTHOR_RISK)
    unnoticed = prior / (1 + days) ** 0.5
    return rows.assign(
        property_name=[names.get(each, each) for each in rows["property"]],
        value_name=[names.get(each, each) for each in rows["value"]],
        set_at=as_times(rows["set_at"]),
        author_reputation=1 - risk,
        trust=((1 - prior) / (1 - prior + unnoticed)).where(risk.notna() | (days > 0)),
        diff=links,
    )[_COLUMNS]


def _check_history(rows: list[dict[str, Any]], item: str, moment: datetime | None) -> bool:
    """Say whether the content is known as of the item's last edit before `moment`."""
    if not rows:
        raise KbqError(f"The history of {item} is not in this store. Fetch it: kbq load --item {item}")
    history = rows[0]
    if moment and not (history["revisions"] or history["has_content"]):
        if history["first_time"] is None:
            raise KbqError(
                f"Nothing is known of {item} as of {moment:%Y-%m-%d}: it comes from a dump that is later or "
                f"has no dates. Leave out --as-of, or fetch its history: kbq load --item {item}"
            )
        first = datetime.fromtimestamp(history["first_time"], UTC)
        raise KbqError(f"The history of {item} starts on {first:%Y-%m-%d}, after {moment:%Y-%m-%d}.")
    if history["revisions"] and not history["has_content"]:
        raise KbqError(f"The history of {item} was loaded without content. Fetch it: kbq load --item {item}")
    if history["redirect"]:
        raise KbqError(
            f"{item} was merged into {history['redirect']}. Ask about that, or give an earlier --as-of."
        )
    return bool(history["is_current"])


def _author_risks(loaded: Loaded, rows: pd.DataFrame, as_of: Moment | None) -> pd.Series:
    """As of a month after each edit, when the author's other edits of that time have been judged."""
    time = int(moment_of(loaded, as_of).timestamp())
    judged = (rows["set_at"] + int(REVERT_WINDOW.total_seconds())).clip(upper=time)
    # By the day, so that authors share their groups' sums.
    judged = (judged // 86_400 * 86_400 + 86_399).clip(upper=time)
    asked = [(f"editor:{key}", int(when)) for key, when in zip(rows["author_key"], judged, strict=True)]
    found = risks(loaded.graph, asked)
    return pd.Series([found.get(pair) for pair in asked], rows.index, dtype=float)
