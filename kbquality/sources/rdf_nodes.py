"""Sorts triples by subject, and keeps those that Wikibase's vocabulary gives a meaning."""

import re
from collections.abc import Iterable
from decimal import Decimal, InvalidOperation
from typing import Any
from urllib.parse import unquote

from pyoxigraph import Literal, NamedNode, Quad

from kbquality.sources.entity_ids import ENTITY_ID, keeps_entity, owner_and_part
from kbquality.sources.filters import Wanted
from kbquality.sources.rdf_spellings import COMMONS_DATA, COMMONS_FILE, language_code, wikibase_time
from kbquality.sources.records import Snak

# What a triple says of its subject: a role, a name within the role, and two fields that depend on the role.
Said = tuple[str, str, str, Any]
Nodes = dict[str, list[Said]]  # an entity goes by its id, and any other node by its IRI or blank name

UNKNOWN: Snak = ("somevalue", None)

_XSD = "http://www.w3.org/2001/XMLSchema#"
_ONTOLOGY = re.compile(r"http://wikiba\.se/ontology(?:-beta)?#(\w+)")
_PROPERTY = re.compile(r"prop/(direct/|(?:statement|qualifier|reference)/(?:value/)?|novalue/|)(P\d+\w*)")
_ROLES = {
    "http://www.w3.org/2000/01/rdf-schema#label": ("term", "label"),
    "http://schema.org/description": ("term", "description"),
    "http://www.w3.org/2004/02/skos/core#altLabel": ("term", "alias"),
    "http://www.w3.org/2004/02/skos/core#definition": ("term", "gloss"),
    "http://www.w3.org/ns/lemon/ontolex#representation": ("term", "representation"),
    "lemma": ("term", "lemma"),
    "http://www.w3.org/2002/07/owl#sameAs": ("names", "redirect"),
    "http://purl.org/dc/terms/language": ("names", "lexeme_language"),
    "lexicalCategory": ("names", "lexical_category"),
    "grammaticalFeature": ("names", "grammatical_features"),
    "badge": ("names", "badge"),
    "http://www.w3.org/1999/02/22-rdf-syntax-ns#type": ("type", ""),
    "http://schema.org/about": ("about", ""),
    "http://schema.org/dateModified": ("field", "modified"),
    "http://www.w3.org/ns/prov#wasDerivedFrom": ("link", "reference"),
}
_PROPERTY_ROLES = {
    "direct/": "fact",
    "": "link",
    "statement/": "main",
    "qualifier/": "side",
    "reference/": "side",
    "statement/value/": "main value",
    "qualifier/value/": "side value",
    "reference/value/": "side value",
}
_FIELDS = re.compile(r"rank|statements|sitelinks|propertyType|(?:time|quantity|geo)[A-Z]\w+")
_POINT = re.compile(r"(?:<(\S+)>\s*)?Point\s*\(\s*([-+.\de]+)\s+([-+.\de]+)\s*\)", re.IGNORECASE)
_NUMBER_TYPES = {_XSD + name for name in ("decimal", "integer", "int", "long", "double", "float")}
_is_entity_id = re.compile(ENTITY_ID).fullmatch
_STATEMENT_OWNER = re.compile(r"/statement/([A-Za-z]\d+)-")


class Vocabulary:
    """The IRIs of the Wikibase at `base`, such as "www.wikidata.org/", under either scheme."""

    def __init__(self, base: str, wanted: Wanted) -> None:
        self._bases = f"http://{base}", f"https://{base}"
        self._entities = tuple(f"{each}entity/" for each in self._bases)
        self._wanted = None if wanted.keeps_all else wanted
        self._roles: dict[str, tuple[str, str] | None] = {}

    def nodes(self, triples: Iterable[Quad]) -> Nodes:
        nodes: Nodes = {}
        roles, last_subject = self._roles, None
        said: list[Said] | None = None
        triple: Any
        for triple in triples:
            predicate = triple.predicate.value
            try:
                meaning = roles[predicate]
            except KeyError:
                meaning = roles[predicate] = self._meaning(predicate)
            if meaning is None:
                continue
            subject = triple.subject
            if subject != last_subject:
                last_subject, said = subject, self._open(nodes, subject)
            if said is None:
                continue
            (role, name), target = meaning, triple.object
            if role == "term":
                if type(target) is Literal:
                    said.append((role, name, language_code(target.language or "und"), target.value))
            elif role in ("fact", "main", "side"):
                said.append((role, name, *self._snak(target)))
            elif role == "type":
                if found := self._property(_name(target), "novalue/"):
                    said.append(("novalue", found, "", None))
            elif role in ("about", "names"):
                self._relate(nodes, said, meaning, subject, target)
            else:
                said.append((role, name, "", _name(target)))
        return {key: said if is_entity(key) else _distinct(said) for key, said in nodes.items() if said}

    def _relate(
        self, nodes: Nodes, said: list[Said], meaning: tuple[str, str], subject: Any, target: Any
    ) -> None:
        kind, entity_id = self._snak(target)
        if kind != "entity":
            return
        if meaning[0] == "names":
            said.append((*meaning, "", entity_id))
        elif is_entity(self._key(subject)) or type(subject) is not NamedNode:
            return  # the record about the entity's own data
        elif (about := self._open(nodes, target)) is not None:
            about.append(("link", "sitelink", "", subject.value))

    def _open(self, nodes: Nodes, subject: Any) -> list[Said] | None:
        """Where to note what is said of a subject. None if the filters leave it out."""
        key = self._key(subject)
        if key in nodes:
            return nodes[key]
        if is_entity(key):
            owner, part = owner_and_part(key)
            if self._wanted and not keeps_entity(self._wanted, owner):
                return None
            if part:
                nodes.setdefault(owner, []).append(("link", "part", "", part))
        elif self._wanted:
            found = _STATEMENT_OWNER.search(key)
            if found and not keeps_entity(self._wanted, found[1].upper()):
                return None
        return nodes.setdefault(key, [])

    def _key(self, subject: Any) -> str:
        name = _name(subject)
        folder, _, last = name.rpartition("/")
        is_ours = f"{folder}/" in self._entities or folder.endswith("Special:EntityData")
        return last if is_ours and _is_entity_id(last) else name

    def _meaning(self, predicate: str) -> tuple[str, str] | None:
        if found := _ONTOLOGY.fullmatch(predicate):
            return ("field", found[1]) if _FIELDS.fullmatch(found[1]) else _ROLES.get(found[1])
        for path, role in _PROPERTY_ROLES.items():
            if property_id := self._property(predicate, path):
                return role, property_id
        return _ROLES.get(predicate)

    def _property(self, iri: str, path: str) -> str | None:
        for base in self._bases:
            if iri.startswith(base) and (found := _PROPERTY.fullmatch(iri, len(base))) and found[1] == path:
                return found[2]
        return None

    def _snak(self, target: Any) -> Snak:
        if type(target) is Literal:
            return _literal(target)
        if type(target) is not NamedNode:
            return UNKNOWN
        iri = target.value
        if iri.startswith(self._entities) and _is_entity_id(entity_id := iri[iri.rindex("/") + 1 :]):
            return "entity", entity_id
        return iri_snak(iri)


def is_entity(key: str) -> bool:
    return _is_entity_id(key) is not None


def iri_snak(iri: str) -> Snak:
    """For an IRI that is no entity."""
    if iri.startswith(COMMONS_FILE):
        return "string", unquote(iri.removeprefix(COMMONS_FILE))
    if iri.startswith(COMMONS_DATA):
        return "string", unquote(iri.removeprefix(COMMONS_DATA)).replace("_", " ").replace("+", " ")
    return UNKNOWN if "/.well-known/genid/" in iri else ("string", iri)


def point_snak(text: str) -> Snak | None:
    if not (found := _POINT.fullmatch(text)):
        return None
    return "globecoordinate", {"globe": found[1], "longitude": found[2], "latitude": found[3]}


def amount(text: str) -> str | None:
    """With a sign and no exponent, as Wikibase writes it. None if it is no number."""
    try:
        number = Decimal(text)
    except InvalidOperation:
        return None
    return f"{number:+f}" if number.is_finite() and abs(number.adjusted()) < 1000 else None


def _distinct(said: list[Said]) -> list[Said]:
    """Dumps repeat shared nodes. Some values are dicts, which no set takes."""
    return list({repr(each) if type(each[3]) is dict else each: each for each in said}.values())


def _name(term: Any) -> str:
    return term.value if type(term) in (NamedNode, Literal) else str(term)


def _literal(literal: Literal) -> Snak:
    text = literal.value
    if literal.language:
        return "monolingualtext", {"text": text, "language": language_code(literal.language)}
    datatype = literal.datatype.value
    if datatype == f"{_XSD}string":
        return "string", text
    if datatype in _NUMBER_TYPES and (number := amount(text)):
        return "quantity", {"amount": number}
    if datatype.startswith(f"{_XSD}date") and (time := wikibase_time(text)):
        return "time", {"time": time, "precision": None}
    return (datatype.endswith("#wktLiteral") and point_snak(text)) or ("string", text)
