"""Wikibase values in one spelling, whichever serialisation they were stored in."""

import re
from typing import Any

import msgspec

_ID_PREFIXES = {"item": "Q", "property": "P", "lexeme": "L"}
_GREGORIAN = "Q1985727"
_EARTH = "Q2"
_MONTH_PRECISION = 10
_PADDED_YEAR = re.compile(r"^([+-])0*(\d{4,})")
_WIKIDATA_ENTITY = re.compile(r"^https?://www\.wikidata\.org/(?:entity|wiki)/")


class Value(msgspec.Struct, omit_defaults=True, gc=False):
    """`value` is the readable part. `detail` is the rest, less whatever has its usual value."""

    type: str
    value: str
    detail: dict[str, Any] | None = None


def snak_value(snak: dict[str, Any]) -> Value:
    match snak.get("snaktype"):
        case "somevalue":
            return Value("somevalue", "unknown value")
        case "novalue":
            return Value("novalue", "no value")
    datavalue = snak.get("datavalue") or {}
    kind, raw = datavalue.get("type"), datavalue.get("value")
    try:
        if known := _known_value(kind, raw):
            return known
    except KeyError, TypeError, ValueError, AttributeError:
        pass  # old revisions hold invalid values, which are kept as they are
    return Value(
        str(kind), raw if isinstance(raw, str) else msgspec.json.encode(raw, order="sorted").decode()
    )


def _known_value(kind: str | None, raw: Any) -> Value | None:
    match kind:
        case "wikibase-entityid":
            entity_id = raw.get("id") or f"{_ID_PREFIXES[raw['entity-type']]}{int(raw['numeric-id'])}"
            return Value("entity", entity_id.upper())
        case "monolingualtext":
            return Value(kind, str(raw["text"]), {"language": raw["language"]})
        case "time":
            detail = {key: raw[key] for key in ("timezone", "before", "after") if raw.get(key)}
            if raw["precision"] is not None:  # a truthy triple has none
                detail["precision"] = raw["precision"]
            if (calendar := _entity_id(raw.get("calendarmodel"))) not in (None, _GREGORIAN):
                detail["calendar"] = calendar
            return Value(kind, _time(raw["time"], raw["precision"]), detail or None)
        case "quantity":
            detail = {key: raw[key] for key in ("lowerBound", "upperBound") if raw.get(key) is not None}
            if (unit := _entity_id(raw.get("unit"))) not in (None, "1"):
                detail["unit"] = unit
            return Value(kind, str(raw["amount"]), detail or None)
        case "globecoordinate":
            detail = {
                key: _rounded(raw[key]) for key in ("precision", "altitude") if raw.get(key) is not None
            }
            if (globe := _entity_id(raw.get("globe"))) not in (None, _EARTH):
                detail["globe"] = globe
            return Value(kind, f"{_rounded(raw['latitude'])},{_rounded(raw['longitude'])}", detail or None)
    return None


def _time(time: str, precision: int | None) -> str:
    """A month or a day below the precision is written as 00 or as 01, and RDF has only the second."""
    time = _PADDED_YEAR.sub(r"\1\2", time)
    if precision is None or precision > _MONTH_PRECISION:
        return time
    time = time.replace("-01T", "-00T")
    return time if precision == _MONTH_PRECISION else time.replace("-01-00T", "-00-00T")


def _entity_id(iri: str | None) -> str | None:
    return _WIKIDATA_ENTITY.sub("", iri) if iri else None


def _rounded(number: float) -> float:
    # PHP wrote the same number with 14 or 17 digits, depending on its version.
    return float(f"{float(number):.14g}")
