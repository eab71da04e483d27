"""Wikimedia's mediawiki_history: a line for each event, in time order, with no header and no content.

Holds one block in memory.
"""

import re
from collections.abc import Iterator
from functools import partial
from operator import itemgetter
from time import gmtime, strftime
from typing import NamedTuple

from kbquality.errors import BadInputError
from kbquality.sources.blocks import Block, Parsed, line_blocks
from kbquality.sources.files import OpenFile
from kbquality.sources.filters import Wanted
from kbquality.sources.records import UNKNOWN_PARENT, LogEvent, Page, Revision, Wiki
from kbquality.sources.stubs import LARGEST_ID, by_page, full_title, hide, seconds, set_editor
from kbquality.sources.wikis import page_of, wiki_of_database


class _Row(NamedTuple):
    """The columns that we read. Names that end in "then" are as at the event, the others as at the dump."""

    database: bytes
    log_id: bytes
    entity: bytes
    type: bytes
    time: bytes
    comment: bytes
    user_id: bytes
    user_then: bytes
    user: bytes
    groups_then: bytes
    groups: bytes
    is_anonymous: bytes
    page_id: bytes
    title_then: bytes
    title: bytes
    namespace_then: bytes
    namespace: bytes
    target_then: bytes
    target: bytes
    target_blocks_then: bytes
    target_groups_then: bytes
    id: bytes
    parent_id: bytes
    minor: bytes
    hidden: bytes
    size: bytes
    sha1: bytes
    model: bytes
    reverted_by: bytes
    tags: bytes


# Their numbers in the layout of 78 columns, and the numbers that each layout lacks.
_EVENT, _PAGE, _TARGET = (1, 2, 3, 4, 5, 6, 7, 9, 10, 13, 14, 20), (29, 30, 31, 32, 34), (44, 45, 46, 48)
_NUMBERS = (*_EVENT, *_PAGE, *_TARGET, 61, 62, 63, 64, 66, 68, 69, 74, 78)
_LACKS = {78: (), 76: (2, 23), 74: (2, 23, 8, 43), 70: (2, 23, 8, 43, 21, 22, 56, 57)}
_FIRST_ROW = re.compile(rb"(\w+)\t(?:\d*\t)?(?:revision|page|user)\t[a-z-]+\t(?:\d{4}-\d\d-\d\d [\d:.]+)?\t")
_ESCAPE = re.compile(r"\\[tnr]")
_ESCAPED = {r"\t": "\t", r"\n": "\n", r"\r": "\r"}
_COMMA = re.compile(r"(?<!\\),")


class HistoryTsvReader:
    @staticmethod
    def recognises(start: bytes) -> bool:
        return _FIRST_ROW.match(start) is not None

    def __init__(self, file: OpenFile, wanted: Wanted) -> None:
        cells = file.start.partition(b"\n")[0].split(b"\t")
        if len(cells) not in _LACKS:
            raise BadInputError(
                f"it is mediawiki_history with {len(cells)} columns, but kbq knows only 70, 74, 76 and 78. "
                "Load the file as it was published or, if you did, update kbq"
            )
        self.wiki = wiki_of_database(cells[0].decode())
        self._file = file
        self._members = wanted.members
        self._parse = partial(_parse, self.wiki, len(cells))

    def blocks(self) -> Iterator[Block]:
        blocks = line_blocks(self._file, self._parse)
        return blocks if self._members is None else (_sifted(each, self._members) for each in blocks)


def _sifted(block: Block, members: frozenset[str]) -> Block:
    """Only the lines that hold a member's id, a block or rights. Sifting is cheaper than passing them on."""
    from kbquality.sources.id_search import lines_at, places_of_ids

    data = b"".join(block.parts)
    places = places_of_ids(data, members)
    place = len(data) - 1  # the last line shows whether the file is cut short
    while place >= 0:
        places.append(place)
        place = data.rfind(b"\tuser\talter", 0, place)
    return block._replace(parts=(b"".join(lines_at(data, places)),))


def _parse(wiki: Wiki, width: int, block: bytes, wanted: Wanted) -> Parsed:
    lacks, database = _LACKS[width], (wiki.database or "").encode()
    pick = itemgetter(*(width if n in lacks else n - 1 - sum(gone < n for gone in lacks) for n in _NUMBERS))
    since, until = _written(wanted.since, b""), _written(wanted.until, b"9")
    namespaces = None if wanted.namespaces is None else {b"%d" % each for each in wanted.namespaces}
    parsed, found = Parsed(), []
    for line in block.splitlines():
        cells = line.split(b"\t")
        try:
            if len(cells) != width:
                if not line.strip():
                    continue
                raise ValueError(f"it has {len(cells)} columns, and the first has {width}")
            cells.append(b"")  # for the columns that the layout lacks
            row = _Row._make(pick(cells))
            if row.database != database:
                raise ValueError(f"it is not from {wiki.database}, as the first is")
            if row.time[:1].isdigit() and not since <= row.time[:19] <= until:
                continue
            if row.entity == b"revision":
                if namespaces is None or (row.namespace or row.namespace_then or b"0") in namespaces:
                    found.append((_page(wiki, row), _revision(row)))
            elif row.entity == b"user" and (event := _event(row)):
                parsed.events.append(event)
        except ValueError as error:
            start = " ".join(_text(line[:70]).split())
            cause = f'the line that starts "{start}" cannot be read ({error})'
            parsed.problems.append(BadInputError(cause, salvageable=True))
    parsed.pages = by_page(found)
    return parsed


def _written(time: int | None, otherwise: bytes) -> bytes:
    return otherwise if time is None else strftime("%Y-%m-%d %H:%M:%S", gmtime(max(time, 0))).encode()


def _page(wiki: Wiki, row: _Row) -> Page:
    page_id, namespace = _number(row.page_id), int(row.namespace or row.namespace_then or 0)
    if title := _text(row.title or row.title_then):
        return page_of(wiki, page_id, full_title(wiki, namespace, title), namespace, _text(row.model))
    # Some revisions have outlived every trace of their page.
    return Page(page_id or 0, f"#{page_id or 'r' + _text(row.id)}", namespace)


def _revision(row: _Row) -> Revision:
    comment, parent = _text(row.comment), _number(row.parent_id)
    revision = Revision(
        id=_number(row.id) or 0,
        time=_time(row),
        parent_id=UNKNOWN_PARENT if parent is None else parent or None,
        comment=_ESCAPE.sub(lambda found: _ESCAPED[found[0]], comment) or None,
        minor=row.minor == b"true",
        size=_number(row.size),
        sha1=_text(row.sha1) or None,
        tags=_array(row.tags),
        reverted_by=_number(row.reverted_by) or None,
    )
    if not revision.id:
        raise ValueError("it has no revision id")
    user_id = _number(row.user_id) or (0 if row.is_anonymous == b"true" else None)
    set_editor(revision, _text(row.user or row.user_then), user_id)
    # Past groups are rebuilt from the log, which lacks the earliest bot flags.
    was_bot, is_bot = "bot" in _array(row.groups_then), "bot" in _array(row.groups)
    if revision.user_id and (was_bot or not is_bot):
        revision.by_bot = was_bot
    hide(revision, _array(row.hidden))
    return revision


def _event(row: _Row) -> LogEvent | None:
    target = _text(row.target or row.target_then)  # a rename rewrites the log too
    if not (target and row.time and row.type.startswith(b"alter")):
        return None
    time, log_id = _time(row), _number(row.log_id) or None
    if row.type == b"altergroups":
        return LogEvent("rights", time, target, "rights", log_id, groups=_array(row.target_groups_then))
    # A row has only the block's options, so one with none looks like an unblock. Nobody causes an expiry.
    if row.target_blocks_then:
        return LogEvent("block", time, target, "block", log_id)
    is_expiry = not (row.user_id or row.user or row.user_then)
    return None if is_expiry else LogEvent("block", time, target, "unknown", log_id)


def _time(row: _Row) -> int:
    if not row.time:
        raise ValueError("it has no time")
    return seconds(_text(row.time))


def _text(cell: bytes) -> str:
    return cell.decode(errors="replace")  # old summaries were cut in the middle of a character


def _array(cell: bytes) -> tuple[str, ...]:
    return tuple(sorted(each.replace("\\,", ",") for each in _COMMA.split(_text(cell)))) if cell else ()


def _number(cell: bytes) -> int | None:
    """None if the cell is empty or negative, as the dump marks some unknown ids."""
    number = int(cell) if cell else -1
    if number >= LARGEST_ID:
        raise ValueError(f"{number} is too large")
    return None if number < 0 else number
