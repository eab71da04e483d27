"""Reads saved Action API replies: one, a list of them, or one after another.

Holds one reply and one block in memory.
"""

import codecs
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain

import msgspec

from kbquality.errors import BadInputError
from kbquality.sources import api_records
from kbquality.sources.api_records import Json
from kbquality.sources.blocks import BLOCK_BYTES, MAX_RECORD_BYTES, Parsed, Ready
from kbquality.sources.files import CUT_SHORT, OpenFile
from kbquality.sources.filters import Wanted
from kbquality.sources.records import Page, PageRevisions, Wiki

_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?[\s\[]*\{")
_MARKS = re.compile(
    rb'"query"\s*:\s*\{|"revid"\s*:\s*\d|"logid"\s*:\s*\d|\A[^"]*"errors?"\s*:[\s\[]*\{\s*"code"\s*:'
)
_BETWEEN = re.compile(r"[\s,\[\]\ufeff]*")
# What a value of the wrong type or shape raises.
_FLAWS = (ValueError, TypeError, KeyError, AttributeError, OverflowError, msgspec.ValidationError)


class ApiReplyReader:
    @staticmethod
    def recognises(start: bytes) -> bool:
        return bool(_OPENING.match(start) and _MARKS.search(start))

    def __init__(self, file: OpenFile, wanted: Wanted) -> None:
        replies = json_objects(file)
        first = next(replies)
        self._replies = chain([first], replies)
        self._parsed = Parsed()
        self._pages: dict[Page, PageRevisions] = {}
        self._holds_history = False
        self.wiki = Wiki()
        with self._or_problem("its site information"):
            self.wiki = api_records.wiki_of(first[0].get("query", {}))
        self._known_wiki = wanted.wiki.completed_by(self.wiki)

    def blocks(self) -> Iterator[Ready]:
        start = end = 0
        try:
            for reply, end in self._replies:
                with self._or_problem("a reply"):
                    self._read(reply)
                if end - start >= BLOCK_BYTES:
                    yield self._block(end)
                    start = end
        except BadInputError as problem:
            self._parsed.problems.append(problem)
        if not (self._holds_history or self._parsed.problems):
            raise BadInputError(
                "its API replies hold no revisions or log entries; ask for prop=revisions or list=logevents"
            )
        yield self._block(end + 1)

    def _read(self, reply: Json) -> None:
        if error := api_records.error_of(reply):
            cause = f"it holds the wiki's error {error[0]} ({error[1]}) in place of a reply"
            self._parsed.problems.append(BadInputError(cause, salvageable=True))
        if api_records.wiki_of(reply.get("query", {})).differs_from(self.wiki):
            raise BadInputError("it holds replies from several wikis; save each wiki's in a file of its own")
        for holder, given in api_records.revisions_in(reply):
            self._holds_history = True
            with self._or_problem(f"revision {given.get('revid', '(no id)')}", holder.get("title")):
                page = api_records.page_from(holder, given, self._known_wiki)
                revision, text = api_records.revision_from(given)
                msgspec.msgpack.encode((page, revision))  # refuses what an archive could not hold
                found = self._pages.setdefault(page, PageRevisions(page, [], []))
                found.revisions.append(revision)
                found.texts.append(text)
        for given in api_records.listed(reply.get("query", {}).get("logevents")) or [reply]:
            self._holds_history |= "action" in given or "logid" in given
            with self._or_problem(f"log entry {given.get('logid', '(no id)')}"):
                if event := api_records.event_from(given):
                    msgspec.msgpack.encode(event)
                    self._parsed.events.append(event)

    def _block(self, end: int) -> Ready:
        parsed, self._parsed = self._parsed, Parsed()
        parsed.pages, self._pages = list(self._pages.values()), {}
        return Ready(parsed, end)

    @contextmanager
    def _or_problem(self, what: str, page: str | None = None) -> Iterator[None]:
        try:
            yield
        except _FLAWS as error:
            reason = f"it has no {error}" if isinstance(error, KeyError) else error
            self._parsed.problems.append(BadInputError(f"{what} cannot be read ({reason})", page, True))


def json_objects(file: OpenFile) -> Iterator[tuple[Json, int]]:
    """Each outermost JSON object, with the number of characters up to its end."""
    decode, parse = codecs.getincrementaldecoder("utf-8")().decode, json.JSONDecoder().raw_decode
    text, place, passed, open_lists = "", 0, 0, 0
    while True:
        between = next(_BETWEEN.finditer(text, place))
        open_lists, place = open_lists + between[0].count("[") - between[0].count("]"), between.end()
        try:
            value, place = parse(text, place)
        except (ValueError, RecursionError) as error:
            if len(text) - place > MAX_RECORD_BYTES:
                cause = (
                    f"an object in it is larger than {MAX_RECORD_BYTES // 2**20} MiB, or is not valid JSON"
                )
                raise BadInputError(cause, salvageable=True) from None
            try:
                data = file.read(BLOCK_BYTES)
                text, place, passed = text[place:] + decode(data), 0, passed + place
            except UnicodeDecodeError:
                raise BadInputError("it is not UTF-8 text; save it as UTF-8") from None
            if data:
                continue
            if text or open_lists:
                raise BadInputError(_why_unreadable(error), salvageable=True) from None
            return
        if not isinstance(value, dict):
            raise BadInputError("it holds a JSON value that is not an object", salvageable=True)
        yield value, passed + place


def _why_unreadable(error: Exception) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return "it is not valid JSON"
    rest = error.doc[error.pos :].strip()
    is_last_token = len(rest) < len(r"\u0000") and not rest.endswith(("}", "]"))
    if is_last_token or error.msg.startswith("Unterminated"):
        return CUT_SHORT
    return f"it is not valid JSON where it reads {rest[:30]!r}"
