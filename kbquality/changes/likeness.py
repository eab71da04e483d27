"""When two sources say the same, though one says it less exactly."""

from collections.abc import Hashable
from decimal import Decimal
from typing import Any
from urllib.parse import unquote

import msgspec

from kbquality.changes.entity import Statement, Term
from kbquality.sources.rdf_spellings import merged_language, xsd_time

_decode = msgspec.json.Decoder().decode
_IN_RDF = ("unit", "lowerBound", "upperBound", "calendar")


def claim_of(version: Statement | Term) -> Hashable:
    """Equal for statements that make one truthy triple, and for terms of which an entity has only one."""
    if isinstance(version, Term):
        value = version.value if version.kind == "alias" else None
        return version.kind, version.part, merged_language(version.language), value
    if version.type == "entity":
        return version.property, version.part, version.value
    return (
        version.property,
        version.part,
        _simple(version.type, version.value, _decode(version.detail or "{}")),
    )


def rdf_view(version: Statement | Term) -> Hashable:
    """Equal for versions that full RDF cannot tell apart."""
    if isinstance(version, Term):
        return claim_of(version), version.value, version.badges
    return (
        *(version.id.lower(), version.property, version.rank),
        _full({"type": version.type, "value": version.value, "detail": _decode(version.detail or "{}")}),
        _snaks(_decode(version.qualifiers or "{}")),
        frozenset(map(_snaks, _decode(version.references or "[]"))),
    )


def _snaks(snaks: dict[str, list[dict[str, Any]]]) -> Hashable:
    return frozenset((name, _full(value)) for name, values in snaks.items() for value in values)


def _full(snak: dict[str, Any]) -> Hashable:
    detail = snak.get("detail", {})
    precision = detail.get("precision") if snak["type"] == "time" else None  # RDF makes one up for places
    return _simple(snak["type"], snak["value"], detail), precision, *map(detail.get, _IN_RDF)


def _simple(kind: str, value: str, detail: dict[str, Any]) -> Hashable:
    """With no type, because a plain table's number is text."""
    match kind:
        case "time":
            return xsd_time(value, detail) or value
        case "quantity":
            try:
                return f"{Decimal(value).normalize():f}"
            except ArithmeticError:
                return value
        case "monolingualtext":
            return value, merged_language(detail.get("language", ""))
    return unquote(value) if "%" in value else value  # RDF escapes more in a URL than JSON does
