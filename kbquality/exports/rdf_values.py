"""A statement's value as Wikibase writes it in RDF."""

import re
from typing import Any
from urllib.parse import quote

from rdflib import XSD, BNode, Literal, Namespace, URIRef
from rdflib.namespace import GEO
from rdflib.term import Identifier

from kbquality.sources.rdf_spellings import COMMONS_DATA, COMMONS_FILE, xsd_time

_URL = re.compile(r"(?:https?|ftps?|ircs?|git|svn|ssh)://\S+|mailto:\S+")
_MEDIA = re.compile(
    r"[^/:]+\.(?:jpe?g|png|svg|gif|tiff?|webp|og[gav]|webm|wav|flac|mp3|midi?|opus|pdf|djvu|stl|xcf)", re.I
)
_LANGUAGE = re.compile(r"[a-z]+(-[a-z0-9]+)*", re.IGNORECASE)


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
        case "time" if time := xsd_time(value, detail):
            return Literal(time, datatype=XSD.dateTime, normalize=False)
        case "globecoordinate" if "{" not in value:
            latitude, longitude = (part.removesuffix(".0") for part in value.split(","))
            globe = f"<{entity}{detail['globe']}> " if "globe" in detail else ""
            return Literal(f"{globe}Point({longitude} {latitude})", datatype=GEO.wktLiteral)
    match datatype or _guessed_datatype(value):
        case "url":
            return iri(value)
        case "commonsMedia":
            return URIRef(COMMONS_FILE + quote(value, safe=""))
        case "geo-shape" | "tabular-data":
            return URIRef(COMMONS_DATA + wiki_title(value))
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
