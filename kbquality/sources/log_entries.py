"""A block or a change of rights, from the fields that every form of the log has."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

from kbquality.sources.records import LogEvent
from kbquality.sources.stubs import seconds

_SECONDS = {"sec": 1, "second": 1, "min": 60, "minute": 60, "hour": 3600, "day": 86_400}
_SECONDS |= {"week": 7 * 86_400, "fortnight": 14 * 86_400}
_MONTHS = {"month": 1, "year": 12}
_SPAN = re.compile(rf"\+?(\d+) *({'|'.join(_SECONDS | _MONTHS)})s?\b(?:[ ,]|and)*")


def log_event(
    kind: str,
    action: str,
    time: int,
    title: str,
    log_id: int | None,
    duration: str = "",
    old_groups: Iterable[str] | None = None,
    groups: Iterable[str] | None = None,
) -> LogEvent | None:
    """None for other kinds of entry, and where the target is hidden or only the number of an autoblock."""
    target = title.partition(":")[2].replace("_", " ")  # the prefix is "User" in the wiki's language
    if not target or target.startswith("#"):
        return None
    if kind == "block":
        until = None if action == "unblock" else block_end(time, duration)
        return LogEvent("block", time, target, action, log_id or None, until)
    if kind == "rights":
        after, before = (None if each is None else tuple(sorted(each)) for each in (groups, old_groups))
        return LogEvent("rights", time, target, action, log_id or None, None, after, before)
    return None


def block_end(start: int, duration: str) -> int | None:
    """An admin types a span such as "1 year, 2 days", or a date. None is never, or a wording we lack."""
    text = duration.strip()
    with suppress(ValueError, OverflowError):
        if text and not _SPAN.sub("", text.lower()):
            return _after(datetime.fromtimestamp(start, UTC), _SPAN.findall(text.lower()))
    with suppress(ValueError):
        return seconds(re.sub(r"^(\d{8})(\d{6})$", r"\1T\2", text))
    with suppress(ValueError, OverflowError):
        return seconds(parsedate_to_datetime(text if ":" in text else f"{text} 00:00").isoformat())
    return None


def _after(start: datetime, spans: list[tuple[str, str]]) -> int:
    months, rest = (sum(int(n) * units.get(unit, 0) for n, unit in spans) for units in (_MONTHS, _SECONDS))
    years, month = divmod(start.month - 1 + months, 12)
    # As in PHP, a month after 31 January is early in March.
    end = start.replace(start.year + years, month + 1, 1) + timedelta(start.day - 1, rest)
    return int(end.timestamp())
