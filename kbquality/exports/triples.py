"""The entities as they stood at a date, in Wikibase's RDF. Holds 500 entities at a time."""

import hashlib
import json
import logging
from collections.abc import Iterator
from typing import Any

import rdflib
from rdflib import OWL, PROV, RDF, RDFS, SKOS, Namespace, URIRef
from rdflib.plugins.serializers.nt import NTSerializer
from rdflib.term import Identifier

from kbquality.arguments import Moment, end_of
from kbquality.classes.members import member_ids
from kbquality.errors import KbqError
from kbquality.exports.rdf_values import iri, rdf_value, text_in, wiki_title
from kbquality.outputs import Destination, Exported, binary_output, choose_format
from kbquality.overview import unavailable
from kbquality.sources.rdf_spellings import site_host
from kbquality.store import StoreLike, as_store

Triple = tuple[Identifier, URIRef, Identifier]

_CHUNK = 500
_SCHEMA = Namespace("http://schema.org/")
_WIKIBASE = Namespace("http://wikiba.se/ontology#")
_PATHS = {
    "wd": "entity/",
    "wds": "entity/statement/",
    "wdref": "reference/",
    "wdt": "prop/direct/",
    "p": "prop/",
    "ps": "prop/statement/",
    "pq": "prop/qualifier/",
    "pr": "prop/reference/",
    "wdno": "prop/novalue/",
}
_TEXTS = {
    "label": RDFS.label,
    "description": _SCHEMA.description,
    "alias": SKOS.altLabel,
    "lemma": _WIKIBASE.lemma,
    "representation": URIRef("http://www.w3.org/ns/lemon/ontolex#representation"),
    "gloss": SKOS.definition,
}

# rdflib logs a traceback for each date that Python cannot hold, such as one before the year 1.
logging.getLogger("rdflib.term").setLevel(logging.ERROR)


def export_triples(
    path: Destination,
    format: str | None = None,
    *,
    store: StoreLike = None,
    as_of: Moment | None = None,
    class_id: str | None = None,
    full: bool = False,
) -> Exported:
    """Write turtle or ntriples: best-ranked values and terms, and with `full` every statement's own node."""
    format = choose_format(path, format, {"turtle": ".ttl", "ntriples": ".nt"})
    store, count = as_store(store), 0
    with store.loaded() as loaded, binary_output(path) as file:
        if why := unavailable(loaded).get("statements"):
            raise KbqError(why)
        when = {} if as_of is None else {"time": int(end_of(as_of).timestamp())}
        found = loaded.graph.rows("items/loaded", **when)[0]
        if not found["ids"]:
            raise KbqError(f"Nothing is known as of {as_of}. Give a later --as-of, or none for today.")
        ids = found["ids"] if class_id is None else member_ids(loaded, class_id, as_of)
        writer = _Writer(loaded.state.wiki.host or "www.wikidata.org", dict(found["datatypes"]), full)
        store.progress.stage("Exporting", len(ids), "items")
        for start in range(0, len(ids), _CHUNK):
            rows = loaded.graph.rows("items/content", ids=ids[start : start + _CHUNK], **when)
            triples = dict.fromkeys(
                triple for row in rows for triple in writer.entity(row["id"], row["versions"])
            )
            if format == "turtle":
                writer.graph_of(list(triples)).serialize(file, "turtle")
            else:  # a list serves, and spares building a graph's indexes
                NTSerializer(list(triples)).serialize(file, encoding="utf-8")  # type: ignore[arg-type]
            count += len(triples)
            store.progress.advance(len(rows))
    return Exported([str(path)], count, "triples")


class _Writer:
    def __init__(self, host: str, datatypes: dict[str, str], full: bool) -> None:
        self._spaces = {prefix: Namespace(f"http://{host}/{path}") for prefix, path in _PATHS.items()}
        self._datatypes = datatypes
        self._full = full

    def graph_of(self, triples: list[Triple]) -> rdflib.Graph:
        graph = rdflib.Graph("SimpleMemory", bind_namespaces="core")
        for prefix, space in (self._spaces | {"schema": _SCHEMA, "wikibase": _WIKIBASE}).items():
            graph.bind(prefix, space)
        graph.bind("skos", SKOS)
        graph.bind("prov", PROV)
        for triple in triples:
            graph.add(triple)
        return graph

    def entity(self, entity_id: str, versions: list[dict[str, Any]]) -> Iterator[Triple]:
        preferred = {
            (each.get("part"), each["property"]) for each in versions if each.get("rank") == "preferred"
        }
        for version in versions:
            subject = self._iri("wd", version.get("part", entity_id))
            if "kind" in version:
                yield from self._term(subject, version)
                continue
            best_rank = "preferred" if (version.get("part"), version["property"]) in preferred else "normal"
            is_best = version["rank"] == best_rank
            snak = {**version, "detail": json.loads(version["detail"]) if "detail" in version else {}}
            if is_best:
                yield self._snak(subject, "wdt", version["property"], snak)
            if self._full:
                yield from self._statement(subject, snak, is_best)

    def _term(self, subject: URIRef, term: dict[str, Any]) -> Iterator[Triple]:
        kind, language, value = term["kind"], term["language"], term["value"]
        if kind in _TEXTS:
            yield subject, _TEXTS[kind], text_in(language, value)
        elif kind == "redirect":
            yield subject, OWL.sameAs, self._iri("wd", value)
        elif kind == "sitelink" and (host := site_host(language)):
            yield iri(f"https://{host}/wiki/{wiki_title(value)}"), _SCHEMA.about, subject

    def _statement(self, subject: URIRef, statement: dict[str, Any], is_best: bool) -> Iterator[Triple]:
        own_id = statement["id"]
        if own_id.startswith("$"):  # the first statements had no id
            own_id = subject.removeprefix(self._spaces["wd"]) + own_id
        node = self._iri("wds", own_id.replace("$", "-"))
        yield subject, self._iri("p", statement["property"]), node
        yield node, RDF.type, _WIKIBASE.Statement
        yield node, _WIKIBASE.rank, _WIKIBASE[f"{statement['rank'].title()}Rank"]
        if is_best:
            yield node, RDF.type, _WIKIBASE.BestRank
        yield self._snak(node, "ps", statement["property"], statement)
        yield from self._snaks(node, "pq", json.loads(statement.get("qualifiers", "{}")))
        for reference in json.loads(statement.get("references", "[]")):
            source = self._iri("wdref", hashlib.sha1(json.dumps(reference).encode()).hexdigest())
            yield node, PROV.wasDerivedFrom, source
            yield from self._snaks(source, "pr", reference)

    def _snaks(
        self, subject: URIRef, prefix: str, snaks: dict[str, list[dict[str, Any]]]
    ) -> Iterator[Triple]:
        return (self._snak(subject, prefix, name, snak) for name, values in snaks.items() for snak in values)

    def _snak(self, subject: URIRef, prefix: str, property_id: str, snak: dict[str, Any]) -> Triple:
        if snak["type"] == "novalue":
            return subject, RDF.type, self._iri("wdno", property_id)
        datatype, detail = self._datatypes.get(property_id), snak.get("detail", {})
        value = rdf_value(snak["type"], snak["value"], detail, datatype, self._spaces["wd"])
        return subject, self._iri(prefix, property_id), value

    def _iri(self, prefix: str, name: str) -> URIRef:
        return iri(self._spaces[prefix] + name)
