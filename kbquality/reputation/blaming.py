"""`blame`: who set each statement of an item, and how far it can be trusted."""

from datetime import UTC, datetime

import pandas as pd

from kbquality.arguments import Moment, entity_id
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
    """A row for each statement that stood at `as_of`. A value that came across a gap has no `author`."""
    store, item = as_store(store), entity_id(item)
    only = None if property is None else entity_id(property, "P")
    with store.loaded(f"Load the history of {item} first: kbq load FILE") as loaded:
        moment = moment_of(loaded, as_of)
        time = int(moment.timestamp())
        if not _check_history(loaded, item, moment):
            store.progress.note(
                f"The latest edits of {item} have no content, so its statements may have changed."
            )
        rows = loaded.graph.table("items/blame", item=item, time=time, property=only)
        if rows.empty:
            store.progress.note(f"{item} had no {f'{only} ' if only else ''}statement on {moment:%Y-%m-%d}.")
            return pd.DataFrame(columns=_COLUMNS)
        refresh(store, loaded.graph)
        risk = _author_risks(loaded, rows, time)
        names = names_of(loaded, [*rows["property"], *rows["value"][rows["type"] == "entity"]])
        links = diff_links(loaded, rows["revision_id"])
    # Time past the end of the history has not been watched.
    days = (min(time, loaded.state.last_time.timestamp()) - rows["set_at"].astype(float)) / 86_400
    prior = risk.fillna(UNKNOWN_AUTHOR_RISK)
    unnoticed = prior / (1 + days) ** 0.5
    return rows.assign(
        property_name=[names.get(each, each) for each in rows["property"]],
        value_name=[names.get(each, each) for each in rows["value"]],
        set_at=as_times(rows["set_at"]),
        author_reputation=1 - risk,
        trust=(1 - prior) / (1 - prior + unnoticed),
        diff=links,
    )[_COLUMNS]


def _check_history(loaded: Loaded, item: str, moment: datetime) -> bool:
    """Say whether the item's last edit before `moment` has content."""
    rows = loaded.graph.rows("items/history", item=item, time=int(moment.timestamp()))
    if not rows:
        raise KbqError(
            f"The history of {item} is not in this store. Load an export that has it: kbq load FILE"
        )
    history = rows[0]
    if not history["revisions"]:
        first = datetime.fromtimestamp(history["first_time"], UTC)
        raise KbqError(f"The history of {item} starts on {first:%Y-%m-%d}, after {moment:%Y-%m-%d}.")
    if not history["has_content"]:
        raise KbqError(f"The history of {item} was loaded without content. Load a full-text export of it.")
    if history["redirect"]:
        raise KbqError(
            f"{item} was merged into {history['redirect']}. Ask about that, or give an earlier --as-of."
        )
    return bool(history["is_current"])


def _author_risks(loaded: Loaded, rows: pd.DataFrame, time: int) -> pd.Series:
    """As of a month after each edit, when the author's other edits of that time have been judged."""
    judged = (rows["set_at"] + int(REVERT_WINDOW.total_seconds())).clip(upper=time)
    # By the day, so that authors share their groups' sums.
    judged = (judged // 86_400 * 86_400 + 86_399).clip(upper=time)
    asked = [(f"editor:{key}", int(when)) for key, when in zip(rows["author_key"], judged, strict=True)]
    found = risks(loaded.graph, asked)
    return pd.Series([found.get(pair) for pair in asked], dtype=float)
