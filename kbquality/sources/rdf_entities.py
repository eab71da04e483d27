"""Puts an entity together from the nodes that describe it."""

import re
from collections.abc import Callable
from datetime import datetime
from typing import Any
from urllib.parse import unquote

import msgspec

from kbquality.sources.rdf_nodes import UNKNOWN, Said, amount
from kbquality.sources.rdf_spellings import JULIAN, site_of, wikibase_time
from kbquality.sources.records import Entity, Snak, snak_json

Lookup = Callable[[str], list[Said] | None]

_NO_VALUE: Snak = ("novalue", None)
_NO_UNIT = "/entity/Q199"
_RANK = re.compile(r"(Preferred|Deprecated)Rank$")
_ARTICLE = re.compile(r"https?://([\w.:-]+)/wiki/(.+)")
# A UUID can start like a form's id, but has only five groups.
_STATEMENT = re.compile(r"/statement/([A-Z]\d+(?:-[FS]\d+(?=(?:-\w+){5}))?)-(.+)", re.IGNORECASE)
_encode = msgspec.json.Encoder().encode


def assemble(entity_id: str, said: list[Said], lookup: Lookup, may_be_whole: bool) -> Entity | None:
    """It gets its time only if the counts that Wikibase gives with it show that nothing is missing."""
    assembly = _Assembly(Entity(entity_id), lookup)
    assembly.add(said, None)
    entity, fields = assembly.entity, assembly.fields
    if "propertyType" in fields:
        name = re.sub(r"(?<=.)(?=[A-Z])", "-", fields["propertyType"].rpartition("#")[2]).lower()
        entity.datatype = "commonsMedia" if name == "commons-media" else name
    if may_be_whole and assembly.is_whole():
        entity.time = seconds_of(fields.get("modified"))
        entity.facts = []  # each repeats a statement
    return entity if entity.statements or entity.facts or entity.terms or entity.datatype else None


def seconds_of(time: str | None) -> int | None:
    """None unless it is in ISO 8601, with a zone."""
    try:
        moment = datetime.fromisoformat(time or "")
    except ValueError:
        return None
    return int(moment.timestamp()) if moment.tzinfo else None


class _Assembly:
    def __init__(self, entity: Entity, lookup: Lookup) -> None:
        self.entity = entity
        self.fields: dict[str, str] = {}
        self._lookup = lookup
        self._seen: set[tuple[str, str]] = set()  # dumps repeat triples
        self._lacks_nodes = False

    def is_whole(self) -> bool:
        sitelinks = sum(name == "sitelink" for name, _ in self._seen)
        return (
            not self._lacks_nodes
            and self.fields.get("statements") == str(len(self.entity.statements))
            and self.fields.get("sitelinks", str(sitelinks)) == str(sitelinks)
            and any(term[0] != "sitelink" for term in self.entity.terms)
        )

    def add(self, said: list[Said], part: str | None) -> None:
        entity, features = self.entity, set()
        has_labels = entity.id[0] != "L"  # a lexeme's only repeat its other terms
        for role, name, kind, value in said:
            if role == "term":
                if has_labels or name != "label":
                    entity.terms.append((name, part, kind, value, None))
            elif role == "fact":
                entity.facts.append((name, part, "normal", kind, value))
            elif role == "novalue":
                entity.facts.append((name, part, "normal", *_NO_VALUE))
            elif role == "field":
                self.fields[name] = value
            elif name == "grammatical_features":
                features.add(value)
            elif role == "names":
                entity.terms.append((name, part, "", value, None))
            elif role == "link" and (name, value) not in self._seen:
                self._seen.add((name, value))
                self._follow(name, value, part)
        if features:
            entity.terms.append(("grammatical_features", part, "", " ".join(sorted(features)), None))

    def _follow(self, name: str, key: str, part: str | None) -> None:
        said = self._lookup(key) or []
        if name == "part":
            self.add(said, key)
        elif name == "sitelink":
            if found := _ARTICLE.fullmatch(key):
                badges = " ".join(sorted({each[3] for each in said if each[1] == "badge"})) or None
                title = unquote(found[2]).replace("_", " ")
                self.entity.terms.append(("sitelink", None, site_of(found[1]), title, badges))
        elif statement := self._statement(name, key, said):
            self.entity.statements.append((name, part, _encode(statement)))

    def _statement(self, property_id: str, key: str, said: list[Said]) -> dict[str, Any] | None:
        main = self._snaks(said, "main").get(property_id)
        qualifiers = self._snaks(said, "side")
        if not main and snak_json(*_NO_VALUE) in qualifiers.get(property_id, ()):  # RDF writes the two alike
            main = [qualifiers[property_id].pop()]
        if not main:
            return None
        ranks = (_RANK.search(value) for _, name, _, value in said if name == "rank")
        sources = dict.fromkeys(value for _, name, _, value in said if name == "reference")
        references = [self._snaks(self._node(source), "side") for source in sources]
        own_id = _STATEMENT.search(key)
        return {
            "id": own_id and f"{own_id[1]}${own_id[2]}",
            "rank": next((found[1].lower() for found in ranks if found), "normal"),
            "mainsnak": main[0],
            "qualifiers": {name: snaks for name, snaks in qualifiers.items() if snaks},
            "references": [{"snaks": snaks} for snaks in references if snaks],
        }

    def _snaks(self, said: list[Said], role: str) -> dict[str, list[dict[str, Any]]]:
        """By property. A value node says more than the simple value beside it."""
        simple: dict[str, list[Snak]] = {}
        full: dict[str, list[Snak | None]] = {}
        for each_role, name, kind, value in said:
            if each_role == role:
                simple.setdefault(name, []).append((kind, value))
            elif each_role == f"{role} value":
                full.setdefault(name, []).append(_value_of(self._node(value)))
        for name, snaks in full.items():
            if all(snaks):
                simple[name] = [
                    *filter(None, snaks),
                    *(s for s in simple.get(name, ()) if s[0] == UNKNOWN[0]),
                ]
        for each_role, name, _, _ in said:
            if each_role == "novalue" and role == "side":
                simple.setdefault(name, []).append(_NO_VALUE)
        return {
            name: [snak_json(*snak) for place, snak in enumerate(snaks) if snak not in snaks[:place]]
            for name, snaks in simple.items()
        }

    def _node(self, key: str) -> list[Said]:
        said = self._lookup(key)
        self._lacks_nodes |= not said
        return said or []


def _value_of(said: list[Said]) -> Snak | None:
    fields = {name: value for role, name, _, value in said if role == "field"}
    try:
        if "timeValue" in fields:
            precision, calendar = int(fields["timePrecision"]), fields.get("timeCalendarModel", "")
            time = wikibase_time(fields["timeValue"], precision, calendar.endswith(JULIAN))
            zone = int(fields.get("timeTimezone", 0))
            value = {"time": time, "precision": precision, "calendarmodel": calendar, "timezone": zone}
            return ("time", value) if time else None
        if "geoLatitude" in fields:
            names = ("latitude", "longitude", "precision", "globe")
            return "globecoordinate", {name: fields.get(f"geo{name.title()}") for name in names}
        unit = fields.get("quantityUnit", _NO_UNIT)
        return "quantity", {
            "amount": amount(fields["quantityAmount"]) or fields["quantityAmount"],
            "lowerBound": amount(fields.get("quantityLowerBound", "")),
            "upperBound": amount(fields.get("quantityUpperBound", "")),
            "unit": "1" if unit.endswith(_NO_UNIT) else unit,
        }
    except KeyError, ValueError:
        return None
