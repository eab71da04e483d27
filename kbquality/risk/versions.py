"""Sums up the statements and terms that an edit added and removed."""

import math
import re
from typing import NamedTuple

import msgspec

TEXT_CHARACTERS = 1000  # of what an edit added, and of what it removed

_DATE = re.compile(r"([+-]?\d+)-(\d\d)-(\d\d)")


class Version(msgspec.Struct, array_like=True, order=True, gc=False):
    kind: str  # statement, or a term's kind
    subject: str  # the property, language or site
    value: str
    added: bool
    since: int | None = None
    type: str | None = None
    references: int | None = None


class ItemChange(NamedTuple):
    part: str | None = None
    value_type: str | None = None
    value: str | None = None  # the first that was added, with its subject
    old_value: str | None = None
    statements_added: int | None = None
    statements_removed: int | None = None
    statements_amended: int | None = None
    terms_added: int | None = None
    terms_removed: int | None = None
    references_gained: int | None = None
    old_since: int | None = None
    old_references: int | None = None
    number_moved: float | None = None
    years_moved: float | None = None
    degrees_moved: float | None = None


def summarise(versions: list[Version]) -> tuple[ItemChange, str, str]:
    """Also the values added and removed, a line each."""
    versions = sorted(versions, key=lambda each: (each.kind, each.subject, each.value, each.since or 0))
    sides = {(each.kind, each.subject, each.value, each.added) for each in versions}
    moved = [each for each in versions if (each.kind, each.subject, each.value, not each.added) not in sides]
    added, removed = [each for each in moved if each.added], [each for each in moved if not each.added]
    new = added[0] if added else None
    replaced = next(
        (each for each in removed if new and (each.kind, each.subject) == (new.kind, new.subject)), None
    )
    old = replaced or (removed[0] if removed else None)
    main = new or old or (versions[0] if versions else None)
    statements_added, statements_removed = (
        sum(each.kind == "statement" for each in side) for side in (added, removed)
    )
    change = ItemChange(
        main.kind if main else None,
        main.type if main else None,
        _named(new),
        _named(old),
        statements_added,
        statements_removed,
        (len(versions) - len(moved)) // 2,
        len(added) - statements_added,
        len(removed) - statements_removed,
        sum((each.references or 0) * (1 if each.added else -1) for each in versions),
        old.since if old else None,
        old.references if old else None,
        *(_distances(replaced, new) if replaced and new and replaced.type == new.type else ()),
    )
    return change, "\n".join(each.value for each in added), "\n".join(each.value for each in removed)


def _named(version: Version | None) -> str | None:
    return f"{version.subject} {version.value[:100]}" if version else None


def _distances(old: Version, new: Version) -> tuple[float | None, float | None, float | None]:
    try:
        match new.type:
            case "quantity":
                return abs(math.asinh(float(new.value)) - math.asinh(float(old.value))), None, None
            case "time":
                return None, abs(_years(new.value) - _years(old.value)), None
            case "globecoordinate":
                return None, None, math.dist(*([*map(float, each.value.split(","))] for each in (old, new)))
    except ValueError, OverflowError:  # Wikibase has stored values that it would refuse today
        pass
    return None, None, None


def _years(time: str) -> float:
    if not (found := _DATE.match(time)):
        raise ValueError(time)
    year, month, day = map(int, found.groups())
    return year + month / 12 + day / 365
