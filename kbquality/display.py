"""What analyses add to the graph's rows so that people can read them: names, times and links."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime

import pandas as pd

from kbquality.arguments import Moment, end_of
from kbquality.errors import KbqError
from kbquality.store import Loaded

_ENTITY = re.compile(r"[QPL]\d+")


def names_of(loaded: Loaded, values: Iterable[object]) -> dict[str, str]:
    """`Label (Q42)` for each value that is the id of a known entity."""
    ids = [value for value in set(values) if isinstance(value, str) and _ENTITY.fullmatch(value)]
    return {row["id"]: row["name"] for row in loaded.graph.rows("items/names", ids=ids)} if ids else {}


def named(loaded: Loaded, column: pd.Series) -> pd.Series:
    names = names_of(loaded, column)
    return pd.Series([names.get(value, value) for value in column], column.index, str)


def as_times(seconds: pd.Series) -> pd.Series:
    return pd.to_datetime(seconds.astype("Int64"), unit="s", utc=True)


def diff_links(loaded: Loaded, revision_ids: pd.Series) -> pd.Series:
    url = loaded.index_url
    links = f"{url}?diff=" + revision_ids.astype("Int64").astype("string")
    return links if url else pd.Series(index=revision_ids.index, dtype="string")


def moment_of(loaded: Loaded, as_of: Moment | None) -> datetime:
    """The end of `as_of`, or of the history's last day."""
    moment = end_of(loaded.state.last_time.astimezone(UTC).date() if as_of is None else as_of)
    if moment < loaded.state.first_time:
        raise KbqError(
            f"Nothing is known as of {as_of}: the history starts on {loaded.state.first_time:%Y-%m-%d}."
        )
    return moment
