"""Saved events of Wikimedia's EventStreams: a line each, as the server sends them, or as one JSON text."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from itertools import chain

import msgspec

from kbquality.errors import BadInputError
from kbquality.phrases import a_few
from kbquality.sources.blocks import MAX_RECORD_BYTES, Parsed, Ready, line_blocks
from kbquality.sources.event_records import Event, decode_event, records_of
from kbquality.sources.files import OpenFile
from kbquality.sources.filters import Wanted
from kbquality.sources.records import Wiki
from kbquality.sources.stubs import read_whole

_FIELD = rb"(?::|(?:event|id|retry|data):)"
_START = re.compile(rb"\s*(?:[\[{]|%s)" % _FIELD)
_NO_DATA = re.compile(rb"(?!data:)%s" % _FIELD)
_LINE_EACH = re.compile(rb"\s*(?:%s|\{.*\}[ \r]*\n)" % _FIELD)
_ENVELOPE = re.compile(
    rb'"(?:\$schema|schema_uri)"\s*:\s*"/?mediawiki/|"server_script_path"|"page_change_kind"'
)
_WIKI_AND_EDIT = re.compile(rb'"(?:wiki|database)"\s*:'), re.compile(rb'"(?:performer|revision)"\s*:\s*\{')


class EventReader:
    @staticmethod
    def recognises(start: bytes) -> bool:
        return _START.match(start.removeprefix(BOM_UTF8)) is not None and (
            _ENVELOPE.search(start) is not None or all(each.search(start) for each in _WIKI_AND_EDIT)
        )

    def __init__(self, file: OpenFile, wanted: Wanted) -> None:
        self._is_chosen = bool(wanted.wiki.database or wanted.wiki.url)
        self._rest = (_decoded(texts, end) for texts, end in _texts(file))
        self._first = []
        wikis: list[Wiki] = []
        for batch in self._rest:
            self._first.append(batch)
            if wikis := [event.wiki for event in batch[0] if event.wiki != Wiki()]:
                break
        self.wiki = next((wiki for wiki in wikis if not wiki.differs_from(wanted.wiki)), wanted.wiki)

    def blocks(self) -> Iterator[Ready]:
        seen: dict[Wiki, bool] = {}  # whether it is the one to keep
        for events, problems, end in chain(self._first, self._rest):
            seen |= {wiki: not wiki.differs_from(self.wiki) for wiki in {event.wiki for event in events}}
            if not (self._is_chosen or all(seen.values())):
                raise BadInputError(f"it mixes {_names(seen)}; choose one with --wiki")
            parsed = records_of(event for event in events if seen[event.wiki])
            parsed.problems += problems
            yield Ready(parsed, end)
        if seen and not any(seen.values()):
            raise BadInputError(
                f"it is from {_names(seen)}, not from {self.wiki.name}; give each wiki a --store of its own"
            )


def _names(wikis: dict[Wiki, bool]) -> str:
    return a_few(sorted({wiki.database or wiki.name for wiki in wikis}))


def _texts(file: OpenFile) -> Iterator[tuple[list[bytes], int]]:
    """The JSON of some events, and how far into the file they reach."""
    if _LINE_EACH.match(file.start.removeprefix(BOM_UTF8)):
        for block in line_blocks(file, lambda *_: Parsed()):
            lines = map(bytes.strip, b"".join(block.parts).removeprefix(BOM_UTF8).splitlines())
            yield (
                [each.removeprefix(b"data:") for each in lines if each and not _NO_DATA.match(each)],
                block.end,
            )
        return
    data = read_whole(file, MAX_RECORD_BYTES, "save it with one event a line, which has no limit")
    try:
        if data.lstrip().startswith(b"["):
            texts = msgspec.json.decode(data, type=list[msgspec.Raw])
        else:
            texts = msgspec.json.Decoder(msgspec.Raw).decode_lines(data)
    except msgspec.DecodeError as error:
        raise BadInputError(f"it is not valid JSON ({error})") from None
    yield list(map(bytes, texts)), len(data)


def _decoded(texts: list[bytes], end: int) -> tuple[list[Event], list[BadInputError], int]:
    events, problems = [], []
    for text in texts:
        try:
            events.append(decode_event(text))
        except BadInputError as problem:
            problems.append(problem)
    return [event for event in events if not event.is_canary], problems, end
