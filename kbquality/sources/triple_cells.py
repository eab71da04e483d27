"""What the cells of a triple table mean, in KGTK's spelling, RDF's or none."""

import re
from functools import lru_cache

from kbquality.sources.entity_ids import ENTITY_ID
from kbquality.sources.rdf_nodes import amount, iri_snak, point_snak
from kbquality.sources.rdf_spellings import wikibase_time
from kbquality.sources.records import Snak

_ENTITY = re.compile(
    rf"<?(?:wd:|https?://\S+?/(?:entity/|wiki/(?:Property:|Lexeme:|Item:)?))?(?=[QPL])({ENTITY_ID})>?", re.I
)
_PROPERTY = re.compile(r"<?(?:wdt?:|https?://\S+?/(?:prop/direct/|entity/|wiki/Property:))?P(\d+\w*)>?", re.I)
_TERM_KINDS = {
    **dict.fromkeys(("label", "rdfs:label", "http://www.w3.org/2000/01/rdf-schema#label"), "label"),
    **dict.fromkeys(("description", "schema:description", "http://schema.org/description"), "description"),
    **dict.fromkeys(("alias", "skos:altlabel", "http://www.w3.org/2004/02/skos/core#altlabel"), "alias"),
    "datatype": "datatype",
    "type": "type",
}
_IN_LANGUAGE = re.compile(r"""(['"])(.*)\1@([a-zA-Z]+(?:-\w+)*)""", re.DOTALL)
_QUOTED = re.compile(r'"(.*)"(?:\^\^\S+[#:](\w+)>?)?', re.DOTALL)
_ESCAPE = re.compile(r"\\(.)")
_ESCAPED = {"t": "\t", "n": "\n", "r": "\r"}
_TIME = re.compile(r"(\^?)([+-]?\d{4,16}-\d\d-\d\d)(?:[T ](\d\d:\d\d:\d\d)Z?)?(?:/(\d\d?))?")
_DAY, _YEAR = r"[0-3]?\d", r"[12]\d{3}"
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}"
_OTHER_DATE = re.compile(
    rf"(?:{_DAY}([./-]){_DAY}\1{_YEAR}|{_YEAR}/{_DAY}/{_DAY}|{_DAY}/{_DAY}/\d\d"
    rf"|{_DAY}[ -]{_MONTH}[ -]{_YEAR}|{_MONTH} {_DAY}, {_YEAR})(?: \d\d?:.*)?"
)
_NUMBER = r"[+-]?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?"
_QUANTITY = re.compile(rf"(?!0\d)({_NUMBER})(?:\[({_NUMBER}),({_NUMBER})\])?(Q\d+)?")
_PLACE = re.compile(rf"@({_NUMBER})/({_NUMBER})")


def entity_in(cell: str) -> str | None:
    found = _ENTITY.fullmatch(cell)
    return found and found[1].upper()


@lru_cache(maxsize=16_384)
def relation_in(cell: str) -> str | None:
    """A property's id, or else a kind of term. KGTK's made-up properties, such as P31x, keep their names."""
    found = _PROPERTY.fullmatch(cell)
    return f"P{found[1].lower()}" if found else _TERM_KINDS.get(cell.strip("<>").lower())


def snak_in(cell: str, is_kgtk: bool) -> Snak:
    """Outside KGTK a bare number stays text, as it may be an identifier. ValueError if it is ambiguous."""
    if (entity_id := entity_in(cell)) and ("/wiki/" not in cell or "wikidata.org" in cell):
        return "entity", entity_id
    if cell.lower() in ("somevalue", "novalue"):
        return cell.lower(), None
    if _IN_LANGUAGE.fullmatch(cell):
        return "monolingualtext", dict(zip(("language", "text"), text_in(cell), strict=True))
    if found := _QUOTED.fullmatch(cell):
        return (
            snak_in(found[1], True) if found[2] not in (None, "string") else ("string", _unescaped(found[1]))
        )
    if found := _TIME.fullmatch(cell):
        return "time", _time(found)
    if (is_kgtk or cell[0] == "+") and (found := _QUANTITY.fullmatch(cell)) and amount(found[1]):
        numbers = [amount(each or "") for each in found.groups()[:3]]
        fields = ("amount", "lowerBound", "upperBound", "unit")
        return "quantity", dict(zip(fields, [*numbers, found[4]], strict=True))
    if found := _PLACE.fullmatch(cell):
        return "globecoordinate", {"latitude": found[1], "longitude": found[2]}
    if _OTHER_DATE.fullmatch(cell):
        raise ValueError(f'has the date "{cell}"; write it like 2019-08-31')
    return point_snak(cell) or iri_snak(cell[1:-1] if re.fullmatch(r"<\w+:\S+>", cell) else cell)


def text_in(cell: str) -> tuple[str, str]:
    """A term's language, "und" if the cell gives none, and its text."""
    if found := _IN_LANGUAGE.fullmatch(cell):
        return found[3].lower(), _unescaped(found[2])
    found = _QUOTED.fullmatch(cell)
    return "und", _unescaped(found[1]) if found else cell


def _time(found: re.Match[str]) -> dict[str, object]:
    mark, day, clock, precision = found.groups()
    time = f"{day}T{clock or '00:00:00'}Z"
    if mark or precision:  # KGTK and QuickStatements count years as Wikibase does, and not as RDF
        return {"time": time if day[0] in "+-" else f"+{time}", "precision": precision and int(precision)}
    return {"time": wikibase_time(time), "precision": None}


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: _ESCAPED.get(found[1], found[1]), text)
