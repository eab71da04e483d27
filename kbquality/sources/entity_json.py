"""Reads entities in Wikibase's JSON: a dump, JSON Lines, an array, or replies of wbgetentities."""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from functools import partial

import msgspec
from msgspec import UNSET, Raw, UnsetType

from kbquality.errors import BadInputError
from kbquality.sources.api_replies import json_objects
from kbquality.sources.blocks import BLOCK_BYTES, Block, Parsed, Ready
from kbquality.sources.entity_ids import keeps_entity
from kbquality.sources.files import CUT_SHORT, OpenFile
from kbquality.sources.filters import Wanted
from kbquality.sources.numbered_lines import as_problems, numbered_lines
from kbquality.sources.rdf_entities import seconds_of
from kbquality.sources.records import Entity, Wiki

_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:\[\s*)?\{")
_MARKS = re.compile(
    rb'"(?:entities|labels|descriptions|claims|sitelinks|lemmas|mainsnak)"\s*:\s*[{\[]'
    rb'|"entity"\s*:\s*(?:\[\s*"(?:item|property)"|"[QqPpL]\d+")|"label"\s*:\s*\{\s*"[a-z-]+"\s*:\s*"'
)
# The first entity starts a line and fills it, unless it is longer than what is at hand.
_LINE_EACH = re.compile(rb'\s*(?:\[[ \r]*\n\s*)?\{ ?"[^\n]*(?:\},?[ \r]*\n(?!\s*")|\Z)')
_LEADING_ID = re.compile(rb'\{[^{\[]*?"id": ?"([A-Z]\d+)"')
_ID = re.compile(r"[A-Z][1-9]\d*")
_LEGACY_LETTERS = {"item": "Q", "property": "P"}


class _Redirect(msgspec.Struct):
    source: str = msgspec.field(name="from")
    to: str


class _Outline(msgspec.Struct):
    """What tells whether to keep an entity. Its content stays undecoded."""

    id: str | None = None
    entity: str | tuple[str, int] | None = None  # the id, in legacy JSON and redirects
    modified: str | None = None
    claims: Raw = Raw()
    labels: Raw = Raw()
    descriptions: Raw = Raw()
    aliases: Raw = Raw()
    sitelinks: Raw = Raw()
    lemmas: Raw = Raw()
    # The rest is in replies alone.
    entities: dict[str, Raw] | list[Raw] | None = None
    missing: str | bool | UnsetType = UNSET
    redirects: _Redirect | None = None
    error: Raw = Raw()
    success: Raw = Raw()  # marks wbgetentities, which does not say if it was asked for some languages only

    def is_whole(self, entity_id: str) -> bool:
        """A reply holds only the parts that were asked for."""
        terms = (self.lemmas,) if entity_id[0] == "L" else (self.labels, self.descriptions, self.aliases)
        return all(map(len, (self.claims, *terms))) and (entity_id[0] != "Q" or len(self.sitelinks) > 0)


_decode_outline = msgspec.json.Decoder(_Outline).decode


class EntityJsonReader:
    @staticmethod
    def recognises(start: bytes) -> bool:
        return bool(_OPENING.match(start) and _MARKS.search(start))

    def __init__(self, file: OpenFile, wanted: Wanted) -> None:
        self.wiki = Wiki()
        self._file = file
        self._wanted = wanted

    def blocks(self) -> Iterator[Block | Ready]:
        start = self._file.start.removeprefix(BOM_UTF8)
        return self._lines(start.lstrip().startswith(b"[")) if _LINE_EACH.match(start) else self._objects()

    def _lines(self, is_array: bool) -> Iterator[Block]:
        last = b""
        for data, lines_before, end in numbered_lines(self._file):
            last = data[-4096:].rstrip()[-1:] or last
            yield Block((data,), end, partial(_parse_lines, lines_before))
        if is_array and last != b"]":
            raise BadInputError(f'{CUT_SHORT}: it does not end with "]"', salvageable=True)

    def _objects(self) -> Iterator[Ready]:
        parsed, start, end = Parsed(), 0, 0
        try:
            for number, (found, end) in enumerate(json_objects(self._file), 1):
                for cause in _read(json.dumps(found).encode(), self._wanted, parsed):
                    parsed.problems.append(BadInputError(f"object {number} {cause}", salvageable=True))
                if end - start > BLOCK_BYTES:
                    yield Ready(parsed, end)
                    parsed, start = Parsed(), end
        except BadInputError as problem:
            parsed.problems.append(problem)
        yield Ready(parsed, end + 1)


def _parse_lines(lines_before: int, data: bytes, wanted: Wanted) -> Parsed:
    parsed, flaws = Parsed(), []
    for number, line in enumerate(data.split(b"\n"), lines_before + 1):
        if text := line.strip(b" \t\r,[]"):
            leading = not wanted.keeps_all and _LEADING_ID.match(text)
            if not leading or keeps_entity(wanted, leading[1].decode()):
                flaws += [(number, cause) for cause in _read(text, wanted, parsed)]
    parsed.problems = as_problems(flaws)
    return parsed


def _read(text: bytes, wanted: Wanted, parsed: Parsed) -> list[str]:
    """Add its entities to `parsed`, and return what is wrong with it."""
    try:
        parsed.entities += _entities(text, wanted)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        return [f"is no entity ({error})"]
    return []


def _entities(text: bytes, wanted: Wanted, some_languages: bool = False) -> Iterator[Entity]:
    outline = _decode_outline(text)
    if len(outline.error):
        raise ValueError(f"the wiki answered {bytes(outline.error)[:200].decode(errors='replace')}")
    if (several := outline.entities) is not None:
        for each in several.values() if isinstance(several, dict) else several:
            yield from _entities(bytes(each), wanted, len(outline.success) > 0)
    elif outline.missing is UNSET:
        if moved := outline.redirects:
            outline.id = moved.to  # some versions answer under the id that was asked for
            yield from _entities(msgspec.json.encode({"entity": moved.source, "redirect": moved.to}), wanted)
        entity_id, time = _id_of(outline), seconds_of(outline.modified)
        if keeps_entity(wanted, entity_id) and (time is None or wanted.covers(time)):
            time = time if outline.is_whole(entity_id) else None
            yield Entity(entity_id, time, text, some_languages=some_languages)


def _id_of(outline: _Outline) -> str:
    given = outline.id or outline.entity or ""
    name = given.upper() if isinstance(given, str) else f"{_LEGACY_LETTERS.get(given[0])}{given[1]}"
    if not _ID.fullmatch(name):
        raise ValueError(f'its id is "{name[:40]}", not one like Q42' if name else 'it has no "id"')
    return name
