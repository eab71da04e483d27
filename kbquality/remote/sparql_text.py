"""A user's SPARQL query: which form it has, and the prefixes that it leaves to the service."""

import re
from dataclasses import dataclass
from pathlib import Path

from kbquality.errors import KbqError

_COMMENT = r"#[^\r\n]*+"
_IRI = r"<[^<>\s\"]*>"
_GAP = rf"(?:\s|{_COMMENT})*+"
_PROLOGUE = re.compile(rf"(?:{_GAP}(?:BASE|PREFIX{_GAP}[\w.-]*:){_GAP}{_IRI})*+{_GAP}", re.IGNORECASE)
_NOT_CODE = re.compile(rf"""(?s){_IRI}|("{{3}}|'{{3}}|"|')(?:\\.|.)*?\1|{_COMMENT}""")
_KEYWORD = r"(?i)(?<![\w?$:.-])(?:{})(?![\w:-])"
_UPDATE = re.compile(_KEYWORD.format("INSERT|DELETE|LOAD|CLEAR|DROP|CREATE|ADD|MOVE|COPY"))
# With these, a part of the graph can give rows that the whole would not.
_NEEDS_WHOLE_GRAPH = re.compile(_KEYWORD.format("LIMIT|OFFSET|MINUS|EXISTS|BOUND|GROUP|COUNT"))

_WIKIBASE_PATHS = {
    "wd": "entity/", "wds": "entity/statement/", "wdv": "value/", "wdref": "reference/",
    "p": "prop/", "wdt": "prop/direct/", "wdtn": "prop/direct-normalized/", "wdno": "prop/novalue/",
    "ps": "prop/statement/", "psv": "prop/statement/value/", "pq": "prop/qualifier/",
    "pqv": "prop/qualifier/value/", "pr": "prop/reference/", "prv": "prop/reference/value/",
}  # fmt: skip
_VOCABULARIES = {
    "wikibase": "http://wikiba.se/ontology#",
    "schema": "http://schema.org/",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "prov": "http://www.w3.org/ns/prov#",
    "dct": "http://purl.org/dc/terms/",
    "ontolex": "http://www.w3.org/ns/lemon/ontolex#",
}


def query_text(given: str) -> str:
    """The query itself, or that in the file that "@FILE" names."""
    if not given.startswith("@"):
        return given
    return Path(given[1:]).expanduser().read_text(encoding="utf-8-sig", errors="replace")


@dataclass(frozen=True)
class Query:
    prologue: str
    body: str

    @classmethod
    def parse(cls, text: str) -> Query:
        """Refuses whatever is not a SELECT or a CONSTRUCT."""
        text = text.removeprefix("\ufeff").strip()
        body = _PROLOGUE.sub("", text, count=1)
        query = cls(text[: len(text) - len(body)], body)
        if _UPDATE.search(query._code):
            raise KbqError(
                "kbq only reads, and this query is an update. Give --sparql a SELECT or CONSTRUCT."
            )
        if query.form not in ("SELECT", "CONSTRUCT"):
            raise KbqError('--sparql takes a SELECT or a CONSTRUCT, such as "SELECT ?item { ?item ... }".')
        return query

    @property
    def form(self) -> str:
        return re.split(r"\W", self.body, maxsplit=1)[0].upper()

    @property
    def adds_up(self) -> bool:
        """Whether its rows from each part of a split graph are all rows of the whole graph."""
        return not _NEEDS_WHOLE_GRAPH.search(self._code)

    @property
    def _code(self) -> str:
        return _NOT_CODE.sub(" ", self.body)

    def counted(self) -> Query:
        return Query(self.prologue, f"SELECT (COUNT(*) AS ?kbq_rows) {{\n{self.body}\n}}")

    def text(self, base: str) -> str:
        """With every usual prefix that it uses declared. `base` is the IRI that ends before `entity/`."""
        known = {name: base + path for name, path in _WIKIBASE_PATHS.items()} | _VOCABULARIES
        used, declared = (
            set(re.findall(r"(?<![\w-])(\w+):", code))
            for code in (self._code, _NOT_CODE.sub(" ", self.prologue))
        )
        added = "".join(f"PREFIX {name}: <{iri}>\n" for name, iri in known.items() if name in used - declared)
        return added + self.prologue + self.body
