"""Reads Wikibase's RDF, truthy or full, from N-Triples or Turtle in any order.

Truthy N-Triples go to the workers a block at a time. In the rest, a statement's parts can lie anywhere,
so nodes wait in a temporary file until the end. Either way, memory holds one block or one entity.
"""

import re
import sqlite3
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from hashlib import blake2b
from itertools import chain, groupby, islice

import msgspec
from pyoxigraph import Quad, RdfFormat, parse

from kbquality.errors import BadInputError
from kbquality.sources.blocks import Block, Parsed, Ready
from kbquality.sources.entity_ids import keeps_entity
from kbquality.sources.files import OpenFile
from kbquality.sources.filters import Wanted
from kbquality.sources.numbered_lines import as_problems, numbered_lines
from kbquality.sources.rdf_entities import assemble
from kbquality.sources.rdf_nodes import Nodes, Said, Vocabulary, is_entity
from kbquality.sources.wikis import wiki_named

_TRIPLES_A_STEP = 30_000
_PAST_ANY_FILE = 2**60
_PREAMBLE = rb"(?:\xef\xbb\xbf)?(?:\s|#[^\n]*\n)*+"
_NODE = rb"(?:<[a-zA-Z][^<>\s]*:[^<>\s]*>|_:\S+)"
_DIRECTIVE = rb"(?i:@?prefix\s+\S*:\s*<|@?base\s+<)"
_START = re.compile(
    _PREAMBLE + rb"(?:%s|%s\s+(?:%s|a\s).*?[.;,]\s*(?:#|\n|\Z))" % (_DIRECTIVE, _NODE, _NODE), re.S
)
_TURTLE = re.compile(rb"^(?:\xef\xbb\xbf)?\s*%s|^[^#\n]*[;,][ \t\r]*$|^%s\s+a\s" % (_DIRECTIVE, _NODE), re.M)
# Values can name another Wikibase's entities, so properties tell best whose file it is.
_BASES = [
    re.compile(rb"<https?://([^<>\s]+?/)%s" % path) for path in (rb"prop/(?:direct/|P\d|>)", rb"entity/")
]
# Dumps repeat references and values, which the key stores once.
_WAITING = """
PRAGMA journal_mode = OFF;
PRAGMA cache_size = -32000;
CREATE TABLE nodes (is_entity INTEGER, key TEXT, checksum BLOB, said BLOB, UNIQUE (is_entity, key, checksum));
"""
_ABOUT_ENTITY = re.compile(rb"^<[^>\n]*/entity/([A-Z]\d+)[->][^\n]*", re.MULTILINE)


class RdfReader:
    @staticmethod
    def recognises(start: bytes) -> bool:
        return _START.match(start) is not None

    def __init__(self, file: OpenFile, wanted: Wanted) -> None:
        found = next(filter(None, (each.search(file.start) for each in _BASES)), None)
        if found is None:
            raise BadInputError(
                "it is RDF, but not of Wikidata or another Wikibase: its start names no entity such as "
                "<http://www.wikidata.org/entity/Q42>"
            )
        self._base = found[1].decode(errors="replace")
        self.wiki = wiki_named(f"http://{self._base}")
        self._file = file
        self._wanted = wanted

    def blocks(self) -> Iterator[Block | Ready]:
        vocabulary = Vocabulary(self._base, self._wanted)
        if _TURTLE.search(self._file.start.rpartition(b"\n")[0] or self._file.start):
            yield from _joined(_turtle_steps(self._file, vocabulary), 0, may_be_whole=True)
            return
        marks = [f"//{self._base}{path}/".encode() for path in ("entity/statement", "reference", "value")]
        pieces, start = numbered_lines(self._file), 0
        for data, line, end in pieces:
            if any(mark in data for mark in marks):
                rest = chain([(data, line, end)], pieces)
                steps = (_read_lines(text, before, vocabulary) for text, before, _ in rest)
                # If blocks have gone before, no entity is known to be whole.
                yield from _joined(steps, start, may_be_whole=start == 0)
                return
            yield Block((data,), end, partial(_parse_truthy, self._base, line))
            start = end


def _parse_truthy(base: str, lines_before: int, data: bytes, wanted: Wanted) -> Parsed:
    if not wanted.keeps_all:  # emptied lines keep the numbers of the others
        data = _ABOUT_ENTITY.sub(
            lambda line: line[0] if keeps_entity(wanted, line[1].decode()) else b"", data
        )
    nodes, problems = _read_lines(data, lines_before, Vocabulary(base, wanted))
    entities = (assemble(key, said, nodes.get, False) for key, said in nodes.items() if _is_owner(key))
    return Parsed(problems=problems, entities=list(filter(None, entities)))


def _read_lines(data: bytes, lines_before: int, vocabulary: Vocabulary) -> tuple[Nodes, list[BadInputError]]:
    try:
        return vocabulary.nodes(parse(data, RdfFormat.N_TRIPLES, lenient=True)), []
    except SyntaxError:
        pass
    # The parser can give a triple before it finds the flaw in its line.
    triples: list[Quad] = []
    flaws = []
    for number, line in enumerate(data.split(b"\n"), lines_before + 1):
        try:
            triples += list(parse(line, RdfFormat.N_TRIPLES, lenient=True))
        except SyntaxError as error:
            flaws.append((number, f"is no triple ({_cause(error)})"))
    return vocabulary.nodes(triples), as_problems(flaws)


def _turtle_steps(file: OpenFile, vocabulary: Vocabulary) -> Iterator[tuple[Nodes, list[BadInputError]]]:
    if file.start.startswith(BOM_UTF8):
        file.read(len(BOM_UTF8))
    triples = parse(file, RdfFormat.TURTLE, lenient=True)  # type: ignore[arg-type]
    while True:
        step: list[Quad] = []
        try:
            step += islice(triples, _TRIPLES_A_STEP)
        except (SyntaxError, BadInputError) as error:
            # Past a flaw there is no telling which subject a value belongs to. The last one may be cut.
            yield vocabulary.nodes(step[:-1]), []
            if isinstance(error, BadInputError):
                raise
            cause = f"it is not valid Turtle from line {error.lineno} on ({_cause(error)})"
            raise BadInputError(cause, salvageable=True) from None
        if not step:
            return
        yield vocabulary.nodes(step), []


def _cause(error: SyntaxError) -> str:
    return error.msg.partition(": ")[2][:200] or error.msg


def _joined(
    steps: Iterator[tuple[Nodes, list[BadInputError]]], end: int, may_be_whole: bool
) -> Iterator[Ready]:
    with closing(_Waiting()) as waiting:
        try:
            for nodes, flaws in steps:
                waiting.add(nodes)
                may_be_whole &= not flaws
                end += 1
                yield Ready(Parsed(problems=flaws), end)
        except BadInputError as problem:
            may_be_whole = False
            yield Ready(Parsed(problems=[problem]), end := end + 1)
        parsed, size, end = Parsed(), 0, _PAST_ANY_FILE
        for key, said in waiting.entities():
            parsed.entities += filter(None, [assemble(key, said, waiting.node, may_be_whole)])
            size += len(said)
            if size > _TRIPLES_A_STEP:
                yield Ready(parsed, end := end + 1)
                parsed, size = Parsed(), 0
        yield Ready(parsed, end + 1)


def _is_owner(key: str) -> bool:
    return "-" not in key and is_entity(key)


class _Waiting:
    """Nodes on disk. SQLite deletes a database with no name however the process ends."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.executescript(_WAITING)
        self._encode = msgspec.msgpack.Encoder().encode
        self._decode = msgspec.msgpack.Decoder(list[Said]).decode

    def close(self) -> None:
        self._db.close()

    def add(self, nodes: Nodes) -> None:
        packed = zip(nodes, map(self._encode, nodes.values()), strict=True)
        rows = ((_is_owner(key), key, blake2b(said, digest_size=8).digest(), said) for key, said in packed)
        self._db.executemany("INSERT OR IGNORE INTO nodes VALUES (?, ?, ?, ?)", rows)

    def entities(self) -> Iterator[tuple[str, list[Said]]]:
        rows = self._db.execute("SELECT key, said FROM nodes WHERE is_entity = 1 ORDER BY key")
        for key, pieces in groupby(rows, lambda row: row[0]):
            yield key, [each for _, said in pieces for each in self._decode(said)]

    def node(self, key: str) -> list[Said]:
        rows = self._db.execute(
            "SELECT said FROM nodes WHERE is_entity = 0 AND key = ? ORDER BY rowid", (key,)
        )
        return [each for (said,) in rows for each in self._decode(said)]
