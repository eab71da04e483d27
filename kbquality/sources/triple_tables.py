"""Reads tables with a triple a row: three bare columns, a header that names them, or KGTK's edge files."""

import csv
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from kbquality.errors import BadInputError
from kbquality.sources.blocks import MAX_RECORD_BYTES, Block, Parsed
from kbquality.sources.entity_ids import keeps_entity, owner_and_part
from kbquality.sources.files import OpenFile
from kbquality.sources.filters import Wanted
from kbquality.sources.numbered_lines import as_problems, numbered_lines
from kbquality.sources.records import Entity, Wiki
from kbquality.sources.triple_cells import entity_in, relation_in, snak_in, text_in

_COLUMNS = {
    "subject": ("node1", "head", "s", "item", "entity", "qid", "source", "from"),
    "predicate": ("property", "relation", "p", "prop", "pid", "relationship", "label"),
    "object": ("node2", "tail", "o", "value", "target", "to"),
    "rank": (),
}
_SEPARATORS = "\t,;| "
_START_WITHIN = 50  # rows
_REVISION_COLUMN = re.compile(r"rev(ision)?[\W_]?id", re.IGNORECASE)
_RANK = re.compile(r"(?:.*[#:])?(preferred|normal|deprecated|)(?: ?rank)?", re.IGNORECASE)


class _Layout(NamedTuple):
    separator: str
    first_line: int
    places: list[int]  # of the subject, the predicate, the object and perhaps the rank
    width: int
    header: list[str] | None = None
    is_kgtk: bool = False
    quoting: int = csv.QUOTE_MINIMAL


class TripleTableReader:
    @staticmethod
    def recognises(start: bytes) -> bool:
        return _layout(start) is not None

    def __init__(self, file: OpenFile, wanted: Wanted) -> None:
        self.wiki = Wiki()
        self._file = file

    def blocks(self) -> Iterator[Block]:
        layout = _layout(self._file.start)
        assert layout
        for data, lines_before, end in numbered_lines(self._file):
            yield Block((data,), end, partial(_parse, layout, lines_before))


def _rows(text: str, separator: str, quoting: int, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(MAX_RECORD_BYTES)
    lines = io.StringIO(text, newline=None)
    reader = csv.reader(lines, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=strict)  # type: ignore[arg-type]
    line = 1
    for row in reader:
        cells = [cell.strip() for cell in row]
        # A table pasted from Markdown keeps its rule and its fence.
        if "".join(cells).strip("-:") and not cells[0].startswith(("#", "```")):
            yield line, cells
        line = reader.line_num + 1


def _layout(start: bytes) -> _Layout | None:
    text = start.decode("utf-8-sig", errors="replace")
    if text.lstrip().startswith(("{", "[")) or "\0" in text:
        return None
    for separator in _SEPARATORS:
        rows = list(islice(_rows(text, separator, csv.QUOTE_MINIMAL), _START_WITHIN))
        if layout := _named_layout(rows, separator) or _bare_layout(rows, separator):
            above = (cell for line, cells in rows if line < layout.first_line for cell in cells)
            if any(map(_REVISION_COLUMN.fullmatch, above)):
                return None
            # A quotation mark in a value is KGTK's own or RDF's, unless a spreadsheet has saved the table.
            is_raw = separator == "\t" and not re.search(r'^"|\t"""|\t"[^"\t\n]*""', text, re.MULTILINE)
            return layout._replace(quoting=csv.QUOTE_NONE) if is_raw else layout
    return None


def _named_layout(rows: list[tuple[int, list[str]]], separator: str) -> _Layout | None:
    from kbquality.sources.saved_tables import places_of  # which imports pandas, and workers must not

    for line, cells in rows:
        if separator == " " and len(cells) > len(_COLUMNS):  # any title could hold the three words
            continue
        places = places_of(cells, _COLUMNS)
        if len(places.keys() - {"rank"}) == 3:
            is_kgtk = cells[places["subject"]].lower() == "node1"
            return _Layout(separator, line + 1, list(places.values()), len(cells), cells, is_kgtk)
    return None


def _bare_layout(rows: list[tuple[int, list[str]]], separator: str) -> _Layout | None:
    for _, cells in rows:
        filled = [place for place, cell in enumerate(cells) if cell]
        if len(filled) < 3 or not entity_in(cells[filled[0]]):
            continue
        subject, second, third = filled[:3]
        # Some benchmarks put the relation last.
        for places in ([subject, second, third], [subject, third, second]):
            if relation_in(cells[places[1]]):
                # Titles hold no id, so a flawed first triple does not pass for one.
                first = next(line for line, row in rows if len(row) > 1 and any(map(entity_in, row)))
                # Cells that every row has are a column, and not a value that lacks its quotation marks.
                widths = [len(row) for line, row in rows[:-1] if line >= first]
                return _Layout(separator, first, places, max(third + 1, min(widths, default=0)))
    return None


def _parse(layout: _Layout, lines_before: int, data: bytes, wanted: Wanted) -> Parsed:
    try:
        text = data.decode()
    except UnicodeDecodeError as error:
        line = lines_before + data.count(b"\n", 0, error.start) + 1
        return Parsed(problems=[BadInputError(f"line {line} is not UTF-8 text; save it as CSV in UTF-8")])
    entities: dict[str, Entity] = {}
    flaws, line = [], 0
    try:
        for line, cells in _rows(text, layout.separator, layout.quoting, strict=True):
            if lines_before + line >= layout.first_line and cells != layout.header:
                try:
                    _add(cells, layout, wanted, entities)
                except ValueError as flaw:
                    flaws.append((lines_before + line, str(flaw)))
    except csv.Error as error:
        cause = f"after line {lines_before + line}, a quotation mark is out of place ({error}); mend it"
        return Parsed(problems=[BadInputError(cause)])
    return Parsed(problems=as_problems(flaws), entities=list(entities.values()))


def _add(cells: list[str], layout: _Layout, wanted: Wanted, entities: dict[str, Entity]) -> None:
    subject, predicate, value, *ranks = (cells[at] if at < len(cells) else "" for at in layout.places)
    if not (subject_id := entity_in(subject)):
        raise ValueError(f'has "{subject[:60]}" for its subject, and not an id such as Q42')
    owner, part = owner_and_part(subject_id)
    if not keeps_entity(wanted, owner):
        return
    if not (relation := relation_in(predicate)):
        raise ValueError(f'has "{predicate[:60]}" for its property, and not an id such as P31')
    if any(cells[layout.width :]):
        raise ValueError(f"has too many cells; put quotation marks around a value with {layout.separator!r}")
    if not value:
        raise ValueError("has no value")
    if not (rank := _RANK.fullmatch(ranks[0] if ranks else "")):
        raise ValueError(f'has the rank "{ranks[0][:60]}", and not preferred, normal or deprecated')
    if relation == "type":  # which the id tells
        return
    snak = snak_in(value, layout.is_kgtk) if relation[0] == "P" else None
    entity = entities.get(owner) or entities.setdefault(owner, Entity(owner))
    if snak:
        entity.facts.append((relation, part, rank[1].lower() or "normal", *snak))
    elif relation == "datatype":
        entity.datatype = value
    else:
        entity.terms.append((relation, part, *text_in(value), None))
