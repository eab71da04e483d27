"""A statement's value as Wikibase writes it in RDF."""

import re
from datetime import date
from typing import Any
from urllib.parse import quote

from rdflib import XSD, BNode, Literal, Namespace, URIRef
from rdflib.namespace import GEO
from rdflib.term import Identifier

_JULIAN = "Q1985786"
_TIME = re.compile(r"([+-]\d+)-(\d\d)-(\d\d)(T.*)")
_URL = re.compile(r"(?:https?|ftps?|ircs?|git|svn|ssh)://\S+|mailto:\S+")
_MEDIA = re.compile(
    r"[^/:]+\.(?:jpe?g|png|svg|gif|tiff?|webp|og[gav]|webm|wav|flac|mp3|midi?|opus|pdf|djvu|stl|xcf)", re.I
)
_LANGUAGE = re.compile(r"[a-z]+(-[a-z0-9]+)*", re.IGNORECASE)
_COMMONS = "http://commons.wikimedia.org/"
_DAY_PRECISION = 11


def rdf_value(
    kind: str, value: str, detail: dict[str, Any], datatype: str | None, entity: Namespace
) -> Identifier:
    match kind:
        case "entity":
            return iri(entity + value)
        case "somevalue":
            return BNode()
        case "monolingualtext":
            return text_in(detail.get("language", ""), value)
        case "quantity":
            return Literal(value, datatype=XSD.decimal, normalize=False)
        case "time" if found := _TIME.fullmatch(value):
            return Literal(_as_xsd(found, detail), datatype=XSD.dateTime, normalize=False)
        case "globecoordinate" if "{" not in value:
            latitude, longitude = (part.removesuffix(".0") for part in value.split(","))
            globe = f"<{entity}{detail['globe']}> " if "globe" in detail else ""
            return Literal(f"{globe}Point({longitude} {latitude})", datatype=GEO.wktLiteral)
    match datatype or _guessed_datatype(value):
        case "url":
            return iri(value)
        case "commonsMedia":
            return URIRef(f"{_COMMONS}wiki/Special:FilePath/{quote(value, safe='')}")
        case "geo-shape" | "tabular-data":
            return URIRef(f"{_COMMONS}data/main/{wiki_title(value)}")
    return Literal(value)


def text_in(language: str, text: str) -> Literal:
    tag = language.replace("_", "-")
    return Literal(text, lang=tag if _LANGUAGE.fullmatch(tag) else "und")


def iri(text: str) -> URIRef:
    return URIRef(re.sub(r'[\x00-\x20<>"{}|\\^`]', lambda found: quote(found[0]), text))


def wiki_title(title: str) -> str:
    return quote(title.replace(" ", "_"), safe=";@$!*(),/~:")


def _guessed_datatype(value: str) -> str | None:
    """Revisions do not store a value's datatype, and its property's history is seldom loaded."""
    if _URL.fullmatch(value):
        return "url"
    if re.fullmatch(r"Data:.+\.(map|tab)", value):
        return "tabular-data"
    return "commonsMedia" if _MEDIA.fullmatch(value) else None


def _as_xsd(found: re.Match[str], detail: dict[str, Any]) -> str:
    year, month, day = int(found[1]), max(int(found[2]), 1), max(int(found[3]), 1)
    precision = detail.get("precision", _DAY_PRECISION)
    if year < 0 and precision >= 9:  # RDF has a year 0, and JSON has none
        year += 1
    if detail.get("calendar") == _JULIAN and precision >= _DAY_PRECISION:
        year, month, day = _gregorian(year, month, day)
    return f"{'-' if year < 0 else ''}{abs(year):04}-{month:02}-{day:02}{found[4]}"


def _gregorian(year: int, month: int, day: int) -> tuple[int, int, int]:
    years, months = divmod(year * 12 + month - 3, 12)  # from March, so that leap days come last
    ordinal = years * 365 + years // 4 + (153 * months + 2) // 5 + day - 308
    cycles, rest = divmod(ordinal - 1, 146_097)  # the calendar repeats every 400 years
    found = date.fromordinal(rest + 1)
    return found.year + 400 * cycles, found.month, found.day
