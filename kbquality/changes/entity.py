"""What changed between two revisions of an entity.

A revision repeats its whole entity. Parts whose bytes did not change are never decoded.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from hashlib import blake2b
from typing import Any

import msgspec
from msgspec import Raw

from kbquality.changes.legacy import modernised
from kbquality.changes.values import Value, snak_value
from kbquality.sources.records import Fact, snak_json

_ABSENT = Raw(b"[]")
_encode = msgspec.json.Encoder().encode


class Statement(msgspec.Struct, frozen=True, gc=False):
    """One version of a statement. Equal hashes mean equal content."""

    hash: int
    id: str
    property: str
    type: str
    value: str
    detail: str | None
    rank: str
    qualifiers: str | None
    references: str | None
    reference_count: int | None  # None where the source does not say
    part: str | None  # the form or sense of a lexeme that holds it


class Term(msgspec.Struct, frozen=True, gc=False):
    hash: int
    kind: str
    language: str  # the site, for a sitelink
    value: str
    badges: str | None
    part: str | None


class EntityDiff(msgspec.Struct, gc=False):
    added: list[Statement | Term]
    removed: list[Statement | Term]


class UnreadableEntityError(ValueError):
    pass


class _Entity(msgspec.Struct, gc=False):
    claims: dict[str, Raw] | list[Raw] | None = None
    statements: dict[str, Raw] | list[Raw] | None = None  # the claims of a file on Commons
    labels: Raw = _ABSENT
    descriptions: Raw = _ABSENT
    aliases: Raw = _ABSENT
    sitelinks: Raw = _ABSENT
    lemmas: Raw = _ABSENT
    forms: Raw = _ABSENT
    senses: Raw = _ABSENT
    language: str | None = None
    lexical_category: str | None = msgspec.field(default=None, name="lexicalCategory")
    datatype: str | None = None
    redirect: str | None = None
    entity: Any = None  # only legacy JSON and redirects have this


class _Part(msgspec.Struct):
    id: str
    claims: dict[str, Raw] | list[Raw] | None = None
    representations: Raw = _ABSENT
    glosses: Raw = _ABSENT
    features: list[str] = msgspec.field(default_factory=list, name="grammaticalFeatures")


class _Statement(msgspec.Struct, gc=False):
    mainsnak: dict[str, Any]
    id: str | None = None
    rank: str = "normal"
    qualifiers: Raw = _ABSENT
    references: Raw = _ABSENT


class _Text(msgspec.Struct, gc=False):
    value: str


class _Sitelink(msgspec.Struct, gc=False):
    title: str
    badges: list[str] | dict[str, str] | None = None


_decode_entity = msgspec.json.Decoder(_Entity).decode
_decode_parts = msgspec.json.Decoder(list[_Part] | None).decode
_decode_statement = msgspec.json.Decoder(_Statement).decode
_decode_list = msgspec.json.Decoder(list[Raw]).decode
# PHP writes an empty object as [], and a list with holes as an object.
_decode_texts = msgspec.json.Decoder(dict[str, _Text] | tuple[()] | None).decode
_decode_aliases = msgspec.json.Decoder(dict[str, list[_Text] | dict[str, _Text]] | tuple[()] | None).decode
_decode_sitelinks = msgspec.json.Decoder(dict[str, _Sitelink] | tuple[()] | None).decode

_TermKey = tuple[str, str, str | None]  # language, value, badges
_Group = tuple[str, str | None]  # a property or a kind of term, and the lexeme part


class EntityState:
    """An entity as of the last text given to `advance`. Holds that one revision."""

    def __init__(self) -> None:
        self.digest = 0  # equal for equal entities, however they were serialised
        self.redirect: str | None = None
        self.datatype: str | None = None
        self._raw_claims: dict[str, Raw] = {}
        self._raw_terms: dict[str, Raw] = {}
        self._statements: dict[str, dict[Any, Statement]] = {}  # by their text
        self._terms: dict[str, set[_TermKey]] = {}

    def advance(self, text: bytes) -> EntityDiff:
        """Move on to the next revision. An unreadable one leaves the state as it was."""
        try:
            entity = _decode_entity(text)
            if entity.entity is not None and entity.redirect is None:
                entity = _decode_entity(_encode(modernised(msgspec.json.decode(text))))
            raw_claims, raw_terms = _groups(entity)
            statements = {
                group: self._read_statements(group, raw)
                for group, raw in _changed(self._raw_claims, raw_claims)
            }
            terms = {group: _read_terms(group, raw) for group, raw in _changed(self._raw_terms, raw_terms)}
        except (
            ValueError,
            KeyError,
            TypeError,
            AttributeError,
            RecursionError,
            msgspec.DecodeError,
        ) as error:
            raise UnreadableEntityError(str(error)) from error
        self._raw_claims, self._raw_terms, self.datatype = raw_claims, raw_terms, entity.datatype
        self.redirect = entity.redirect and entity.redirect.upper()
        diff = EntityDiff([], [])
        for group, versions in statements.items():
            after = {version.hash: version for version in versions.values()}
            if earlier := self._statements.get(group):
                before = {version.hash: version for version in earlier.values()}
                diff.removed += [version for key, version in before.items() if key not in after]
                diff.added += [version for key, version in after.items() if key not in before]
            else:
                diff.added += after.values()
            self._statements[group] = versions
        for group, keys in terms.items():
            kind, part = _split(group)
            earlier_keys = self._terms.get(group, set())
            diff.removed += [make_term(kind, part, key) for key in earlier_keys - keys]
            diff.added += [make_term(kind, part, key) for key in keys - earlier_keys]
            self._terms[group] = keys
        for changed in (diff.added, diff.removed):
            for each in changed:
                self.digest ^= each.hash
        return diff

    def versions(self) -> Iterator[Statement | Term]:
        for statements in self._statements.values():
            yield from statements.values()
        for group, keys in self._terms.items():
            yield from (make_term(*_split(group), key) for key in keys)

    def hold(self, versions: Iterable[Statement | Term]) -> None:
        """Take these for the entity's content. No revision may follow."""
        statements: defaultdict[str, dict[Any, Statement]] = defaultdict(dict)
        terms: defaultdict[str, set[_TermKey]] = defaultdict(set)
        for each in versions:
            if isinstance(each, Statement):
                statements[_group(each.property, each.part)][each.hash] = each
            else:
                terms[_group(each.kind, each.part)].add((each.language, each.value, each.badges))
        self._statements, self._terms = statements, terms
        self.redirect = min((key[1] for key in terms["redirect"]), default=None)

    def best_values(self, property_id: str) -> set[str]:
        """The entities that a property's preferred statements name, or else its normal ones."""
        versions = self._statements.get(property_id, {}).values()
        rank = "preferred" if any(version.rank == "preferred" for version in versions) else "normal"
        return {version.value for version in versions if version.rank == rank and version.type == "entity"}

    def label(self) -> str | None:
        labels = self._terms.get("label") or self._terms.get("lemma") or ()
        best = min(labels, key=lambda key: (key[0] != "en", key[0] != "mul", key[0]), default=None)
        return best and best[1]

    def _read_statements(self, group: str, raw: Raw) -> dict[bytes, Statement]:
        known = self._statements.get(group, {})
        return {
            text: known.get(text) or read_statement(*_split(group), text)
            for text in map(bytes, _decode_list(raw))
        }


def _groups(entity: _Entity) -> tuple[dict[str, Raw], dict[str, Raw]]:
    """Undecoded statements by property and terms by kind. A lexeme's parts add their id after a space."""
    claims = _claims(entity.claims or entity.statements)
    terms = {
        "label": entity.labels,
        "description": entity.descriptions,
        "alias": entity.aliases,
        "sitelink": entity.sitelinks,
    }
    if entity.redirect:
        terms["redirect"] = _as_texts([entity.redirect.upper()])
    if entity.lexical_category:
        terms["lemma"] = entity.lemmas
        terms["lexical_category"] = _as_texts([entity.lexical_category])
        terms["lexeme_language"] = _as_texts([entity.language or ""])
        for part in (*(_decode_parts(entity.forms) or ()), *(_decode_parts(entity.senses) or ())):
            claims |= {f"{property_id} {part.id}": raw for property_id, raw in _claims(part.claims).items()}
            terms[f"representation {part.id}"] = part.representations
            terms[f"gloss {part.id}"] = part.glosses
            terms[f"grammatical_features {part.id}"] = _as_texts(part.features)
    return claims, terms


def _claims(claims: dict[str, Raw] | list[Raw] | None) -> dict[str, Raw]:
    if isinstance(claims, list) and claims:
        raise ValueError("its claims are a list, not grouped by property")
    return claims if isinstance(claims, dict) else {}


def _as_texts(values: list[str]) -> Raw:
    return Raw(_encode({"": _Text(" ".join(sorted(values)))})) if values else _ABSENT


def _changed(before: dict[str, Raw], after: dict[str, Raw]) -> Iterator[tuple[str, Raw]]:
    for group, raw in after.items():
        if before.get(group, _ABSENT) != raw:
            yield group, raw
    for group in before.keys() - after.keys():
        yield group, _ABSENT


def _group(name: str, part: str | None) -> str:
    return f"{name} {part}" if part else name


def _split(group: str) -> _Group:
    name, _, part = group.partition(" ")
    return name, part or None


def _hash(content: tuple[object, ...]) -> int:
    return int.from_bytes(blake2b(_encode(content), digest_size=8).digest()) >> 1


def bare_statement(entity_id: str, fact: Fact) -> Statement:
    """A triple gives no id, so it gets one from its content."""
    property_id, part, rank, kind, value = fact
    detail = None
    if kind not in ("entity", "string"):
        main = snak_value(snak_json(kind, value))
        value, detail = main.value, _encode(main.detail).decode() if main.detail else None
    key = _hash((property_id, kind, value, detail, rank, part))
    return Statement(
        key, f"{entity_id}${key:x}", property_id, kind, value, detail, rank, None, None, None, part
    )


def read_statement(property_id: str, part: str | None, text: bytes) -> Statement:
    stored = _decode_statement(text)
    main = snak_value(stored.mainsnak)
    content = (
        property_id.upper(),
        main.type,
        main.value,
        _encode(main.detail).decode() if main.detail else None,
        stored.rank,
        _qualifiers(bytes(stored.qualifiers)),
        *_references(bytes(stored.references)),
        part,
    )
    statement_id = stored.id or f"${_hash(content[:3]):x}"  # the first statements had no id
    return Statement(_hash((statement_id.lower(), content)), statement_id, *content)


def _snaks(snaks: dict[str, list[dict[str, Any]]] | None) -> dict[str, list[Value]]:
    return {key.upper(): [snak_value(snak) for snak in snaks[key]] for key in sorted(snaks)} if snaks else {}


@lru_cache(maxsize=4096)
def _qualifiers(text: bytes) -> str | None:
    snaks = _snaks(msgspec.json.decode(text))
    return _encode(snaks).decode() if snaks else None


@lru_cache(maxsize=4096)
def _references(text: bytes) -> tuple[str | None, int]:
    references = sorted(_encode(_snaks(each["snaks"])) for each in msgspec.json.decode(text) or ())
    return f"[{b','.join(references).decode()}]" if references else None, len(references)


def _read_terms(group: str, raw: Raw) -> set[_TermKey]:
    if group == "sitelink":
        links = _decode_sitelinks(raw) or {}
        return {(site, link.title, _badges(link) if link.badges else None) for site, link in links.items()}
    if group == "alias":
        return {
            (language, text.value, None)
            for language, texts in (_decode_aliases(raw) or {}).items()
            for text in (texts.values() if isinstance(texts, dict) else texts)
        }
    return {(language, text.value, None) for language, text in (_decode_texts(raw) or {}).items()}


def _badges(link: _Sitelink) -> str:
    return " ".join(sorted(link.badges.values() if isinstance(link.badges, dict) else link.badges or ()))


@lru_cache(maxsize=8192)  # bots give thousands of items the same descriptions
def make_term(kind: str, part: str | None, key: _TermKey) -> Term:
    return Term(_hash((kind, part, key)), kind, *key, part)
