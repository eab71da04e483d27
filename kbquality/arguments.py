"""Ids and dates as people type them."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta

from kbquality.errors import KbqError

Moment = str | date | datetime
FOREVER = 2**40

_ENTITY = re.compile(r"(?:.*[/:])?([QPL][1-9]\d*)/?(?:[#?].*)?", re.IGNORECASE)
_PARTIAL_DATE = re.compile(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?")


def entity_id(text: str, letters: str = "QPL") -> str:
    """Q42 from `Q42`, `q42`, `wd:Q42` or its address on the wiki."""
    found = _ENTITY.fullmatch(str(text).strip())
    if found is None or found[1][0].upper() not in letters:
        what, example = ("a property", "P31") if letters == "P" else ("an item", "Q42")
        raise KbqError(f'"{text}" is not the id of {what}. One looks like {example}.')
    return found[1].upper()


def start_of(moment: Moment) -> datetime:
    """The first second of a year, month or day, or the very time given. UTC unless it says otherwise."""
    return _span(moment)[0]


def end_of(moment: Moment) -> datetime:
    """The last second of a year, month or day, or the very time given."""
    return _span(moment)[1]


def period(since: Moment | None, until: Moment | None) -> tuple[int, int]:
    """Its first and last second, counted from 1970."""
    first = int(start_of(since).timestamp()) if since else -FOREVER
    last = int(end_of(until).timestamp()) if until else FOREVER
    if first > last:
        raise KbqError(f"--since {since} is after --until {until}.")
    return first, last


def check_keywords(given: Iterable[str], declared: type) -> None:
    if unknown := set(given) - declared.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {unknown.pop()!r}")


def _span(moment: Moment) -> tuple[datetime, datetime]:
    text = moment.isoformat() if isinstance(moment, date) else str(moment).strip()
    try:
        if re.fullmatch(r"\d{8}", text):
            text = date.fromisoformat(text).isoformat()
        found = _PARTIAL_DATE.fullmatch(text)
        if found is None:
            time = datetime.fromisoformat(text.upper())
            time = time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
            return time, time
        year, month, day = (int(part or 1) for part in found.groups())
        start = datetime(year, month, day, tzinfo=UTC)
        days = 1 if found[3] else 31 if found[2] else 366
        after = start + timedelta(days)
        return start, (after if found[3] else after.replace(day=1)) - timedelta(seconds=1)
    except ValueError, OverflowError:
        raise KbqError(
            f'"{text}" is not a date. Write it like 2019, 2019-08, 2019-08-31 or 2019-08-31T12:00.'
        ) from None
