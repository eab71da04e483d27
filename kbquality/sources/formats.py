"""Tells a file's format by its first bytes."""

from collections.abc import Iterator
from importlib import import_module

from kbquality.errors import BadInputError
from kbquality.sources.blocks import Reader
from kbquality.sources.files import OpenFile
from kbquality.sources.filters import Wanted

# The first that recognises a file reads it. Each is imported only when the ones before it decline.
_READERS = (
    "log_dump.LogDumpReader",
    "xml_blocks.ExportReader",
    "history_tsv.HistoryTsvReader",
    "stream_events.EventReader",
    "api_replies.ApiReplyReader",
    "entity_json.EntityJsonReader",
    "rdf.RdfReader",
    "triple_tables.TripleTableReader",
    "revision_lists.RevisionListReader",
)


def reader_for(file: OpenFile, wanted: Wanted) -> Reader:
    for reader in _readers():
        if reader.recognises(file.start):
            return reader(file, wanted)
    raise file.failure or BadInputError(_describe_stranger(file.start))


def _readers() -> Iterator[type[Reader]]:
    for entry in _READERS:
        module, _, name = entry.partition(".")
        yield getattr(import_module(f"kbquality.sources.{module}"), name)


def _describe_stranger(start: bytes) -> str:
    text = start.lstrip()
    if not text:
        return "it is empty"
    if text.startswith((b"\xff\xfe", b"\xfe\xff")):
        return "it is in UTF-16; download it again or save it as UTF-8"
    looks = {b"{": "JSON", b"[": "JSON", b"<": "a web page or other XML"}.get(text[:1])
    return "it holds no revisions, entities, triples or logs that kbq knows" + (
        f" (it looks like {looks})" if looks else ""
    )
