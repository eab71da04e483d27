import gzip
import json
import random

import pyoxigraph
import pytest
from entities_read import Entities
from shared_data import shared

from kbquality.errors import BadInputError
from kbquality.sources import blocks
from kbquality.sources.rdf_spellings import JULIAN, wikibase_time, xsd_time

WD, WDT = "http://www.wikidata.org/entity/", "http://www.wikidata.org/prop/direct/"
PREFIXES = f"""
@prefix wd: <{WD}> . @prefix wdt: <{WDT}> . @prefix s: <{WD}statement/> .
@prefix p: <http://www.wikidata.org/prop/> . @prefix ps: <http://www.wikidata.org/prop/statement/> .
@prefix pq: <http://www.wikidata.org/prop/qualifier/> .
@prefix wdno: <http://www.wikidata.org/prop/novalue/> .
@prefix wikibase: <http://wikiba.se/ontology#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix schema: <http://schema.org/> .
"""
CLASSES = [("Q1", "P31", "entity", "Q5"), ("Q2", "P31", "entity", "Q6")]


@pytest.fixture
def saved(tmp_path):
    def save(content, name="input"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


def item(item_id, class_id, **more):
    value = {"type": "wikibase-entityid", "value": {"id": class_id}}
    claims = {"P31": [{"id": f"{item_id}$a", "mainsnak": {"snaktype": "value", "datavalue": value}}]}
    terms = {"labels": {}, "descriptions": {}, "aliases": {}, "sitelinks": {}}
    return {"type": "item", "id": item_id, "claims": claims, **terms, **more}


def triple(subject, value):
    return f"<{WD}{subject}> <{WDT}P31> <{WD}{value}> .\n"


def as_ntriples(turtle):
    triples = pyoxigraph.parse(turtle, pyoxigraph.RdfFormat.TURTLE, lenient=True)
    return pyoxigraph.serialize(triples, format=pyoxigraph.RdfFormat.N_TRIPLES).splitlines(keepends=True)


ONE, TWO = json.dumps(item("Q1", "Q5")), json.dumps(item("Q2", "Q6"))
BOTH = [item("Q1", "Q5"), item("Q2", "Q6")]
FORMS = {
    "dump": f"[\n{ONE},\n{TWO}\n]\n",
    "dump from Windows": f"\ufeff[\r\n{ONE},\r\n{TWO}\r\n]",
    "lines": f"{ONE}\n\n{TWO}",
    "array on a line": json.dumps(BOTH),
    "pretty array": json.dumps(BOTH, indent=2),
    "reply": json.dumps({"entities": {"Q9": {"id": "Q9", "missing": ""}, "Q1": BOTH[0], "Q2": BOTH[1]}}),
    "pretty replies": "".join(json.dumps({"entities": {each["id"]: each}}, indent=1) for each in BOTH),
    "ntriples": "# saved\n" + triple("Q1", "Q5") + triple("Q2", "Q6") + triple("Q1", "Q5"),
    "turtle": f"\ufeff{PREFIXES} wd:Q1 wdt:P31 wd:Q5, wd:Q5 . wd:Q2 wdt:P31 wd:Q6 .",
    "bare table": "Q1\tP31\tQ5\nQ2\tP31\tQ6",
    "scores beside": "Q1,P31,Q5,0.9\nQ2,P31,Q6,1\n",
    "markdown": "| item | property | value |\n|---|:--|---|\n| Q1 | P31 | Q5 |\n| Q2 | P31 | Q6 |\n",
    "relation last": "Q1 Q5 P31\nQ2 Q6 P31\n",
    "spreadsheet": "\ufeffMy triples;;\r\n;;\r\nObject;Subject;Predicate\r\nq5;q1;p31\r\n;;\r\nQ6; Q2 ;P31",
    "query result": f"s,p,o\n{WD}Q1,{WDT}P31,{WD}Q5\nwd:Q2,wdt:P31,wd:Q6\n",
    "kgtk": "id\tnode1\tlabel\tnode2\ne1\tQ1\tP31\tQ5\ne2\tQ2\tP31\tQ6\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_statements_and_obeys_the_filters(saved, form):
    path = saved(FORMS[form])
    read = Entities(path)
    assert (read.triples, read.problems) == (CLASSES, [])
    assert Entities(path, members_file=saved("Q2\n", f"members of {form}")).triples == CLASSES[1:]
    assert Entities(path, namespaces=frozenset({120})).triples == []


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (f'{ONE}\n{{"labels": {{}}}}\n{TWO}', 'line 2 is no entity (it has no "id")'),
        (f"{ONE}\n{TWO}\n{ONE[:50]}", "line 3 is no entity"),
        (json.dumps([*BOTH, BOTH[0]], indent=1)[:-60], "cut short"),
        (triple("Q1", "Q5") + triple("Q3", "Q5")[:-3] + "\n" + triple("Q2", "Q6"), "line 2 is no triple"),
        (
            f"{PREFIXES}wd:Q1 wdt:P31 wd:Q5 . wd:Q2 wdt:P31 wd:Q6 .\nwd:Q3 wdt:P31 wd:Q7, ",
            "Turtle from line 9",
        ),
        ("Q1,P31,Q5\nQ2,P31,Q6\nQ3,born in,Q7", 'line 3 has "born in" for its property'),
        ("Q0x,P31,Q5\nQ1,P31,Q5\nQ2,P31,Q6", 'line 1 has "Q0x" for its subject'),
        ("Q1,P31,Q5\nQ2,P31,Q6\nQ3,P373,Paris, Texas", "line 3 has too many cells"),
        ("Q1,P31,Q5\nQ2,P31,Q6\nQ3,P569,01/02/1952", "write it like 2019-08-31"),
    ],
)
def test_a_flaw_is_named_and_the_rest_is_kept(saved, content, problem):
    read = Entities(saved(content))
    assert read.triples == CLASSES
    (found,) = read.problems
    assert problem in found


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"[\n{ONE},\n{TWO},\n", "cut short"),
        (gzip.compress((triple("Q1", "Q5") * 3000).encode())[:-20], "cut short"),
        ("<http://example.invalid/a> <http://example.invalid/b> _:c .\n", "not of Wikidata"),
    ],
    ids=["array", "gzip", "other RDF"],
)
def test_a_file_is_not_taken_for_what_it_is_not(saved, content, cause):
    with pytest.raises(BadInputError, match=cause):
        Entities(saved(content))


def test_only_an_entity_that_is_whole_has_a_time(saved):
    whole = item("Q1", "Q5", modified="1970-01-01T00:01:00Z")
    labels_only = {"id": "Q2", "modified": whole["modified"], "labels": {}}
    path = saved(json.dumps({"entities": {"Q1": whole, "Q2": labels_only}}))
    assert [records[0].time for records in Entities(path).records.values()] == [60, None]
    assert not Entities(path, until=59).records
    turtle = f"""{PREFIXES} wd:Q1 schema:dateModified "1970-01-01T00:01:00Z"^^xsd:dateTime ;
        rdfs:label "One"@en ; p:P31 s:Q1-a ; wikibase:statements %d . s:Q1-a ps:P31 wd:Q5 ."""
    assert [Entities(saved(turtle % count)).records["Q1"][0].time for count in (1, 2)] == [60, None]


def test_rdf_kgtk_and_plain_values_are_read_alike(saved):
    turtle = saved(
        f"""{PREFIXES} wd:Q1 rdfs:label "It's"@en ; a wdno:P40 ; wdt:P22 [] ;
        wdt:P569 "-0043-03-15T00:00:00Z"^^xsd:dateTime ; wdt:P2044 8848.5 ; wdt:P1476 "Titel"@de ;
        wdt:P625 "Point(86.9 27.5)"^^<http://www.opengis.net/ont/geosparql#wktLiteral> ; wdt:P214 "007" ;
        wdt:P18 <http://commons.wikimedia.org/wiki/Special:FilePath/A%20b.jpg> .""",
        "turtle",
    )
    cells = {
        "label": r"'It\'s'@en",
        "P40": "novalue",
        "P22": "somevalue",
        "P1476": "'Titel'@de",
        "P569": "^-0044-03-15T00:00:00Z/11",
        "P2044": "+8848.5Q11573",
        "P625": "@27.5/86.9",
        "P214": '"007"',
        "P18": '"A b.jpg"',
    }
    kgtk = saved("node1\tlabel\tnode2\n" + "".join(f"Q1\t{a}\t{b}\n" for a, b in cells.items()), "kgtk")
    plain = saved("Q1,P2044,8848.5\nQ1,P214,007\n", "plain")
    for read in (Entities(turtle), Entities(kgtk), Entities(plain, turtle, kgtk)):
        assert [each[1:] for each in read.triples] == [
            ("P1476", "monolingualtext", "Titel"),
            ("P18", "string", "A b.jpg"),
            ("P2044", "quantity", "+8848.5"),
            ("P214", "string", "007"),
            ("P22", "somevalue", "unknown value"),
            ("P40", "novalue", "no value"),
            ("P569", "time", "-0044-03-15T00:00:00Z"),
            ("P625", "globecoordinate", "27.5,86.9"),
        ]
        assert read.terms("Q1") == {("label", "en", "It's", None, None)}
    assert '{"unit":"Q11573"}' in [each.detail for each in read.statements("Q1")]


def test_full_rdf_has_each_statement_once_wherever_its_parts_lie(saved, monkeypatch):
    lines = as_ntriples(
        f"""{PREFIXES} wd:Q1 wdt:P31 wd:Q5 ; wdt:P17 wd:Q30 ; p:P31 s:q1-a, s:Q1-b, s:Q1-c ; p:P40 s:Q1-d .
        s:q1-a ps:P31 wd:Q5 ; pq:P642 wd:Q7 . s:Q1-b ps:P31 wd:Q5 . s:Q1-d a wdno:P40 .
        s:Q1-c ps:P31 wd:Q6 ; wikibase:rank wikibase:DeprecatedRank ."""
    )
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 200)
    for order in (lines, lines[::-1], lines * 2):
        found = {each.id: each for each in Entities(saved(b"".join(order))).statements("Q1")}
        assert sorted(each.value for each in found.values()) == ["Q30", "Q5", "Q5", "Q6", "no value"]
        assert found["Q1$c"].rank == "deprecated"
        assert json.loads(found["q1$a"].qualifiers) == {"P642": [{"type": "entity", "value": "Q7"}]}


def test_rdf_names_its_wiki(saved):
    assert Entities(saved(triple("Q1", "Q5"))).wiki.database == "wikidatawiki"
    own = Entities(saved(triple("Q1", "Q5").replace("www.wikidata.org", "base.invalid")))
    assert (own.wiki.host, own.triples) == ("base.invalid", CLASSES[:1])


@pytest.mark.parametrize("year", [-4000, -44, -1, 1, 300, 1500, 1700, 1900])
def test_a_julian_day_survives_rdf(year):
    for day in ("01-01", "02-28", "03-01", "12-31"):
        time = f"{year:+05}-{day}T00:00:00Z"
        assert wikibase_time(xsd_time(time, {"precision": 11, "calendar": JULIAN}), 11, True) == time


@pytest.mark.parametrize("entity", ["L42", "L42353", "Q120248304", "Q17633526", "Q42", "Q51605722"])
def test_real_json_and_turtle_say_the_same(entity):
    as_json, as_rdf = (Entities(shared(f"wikidata/rdf/{entity}.{kind}")) for kind in ("json", "ttl"))
    assert len(as_json.statements(entity)) > 8
    assert set(as_json.versions[entity]) == set(as_rdf.versions[entity])


def test_real_rdf_in_any_order_gives_the_same_statements(saved):
    lines = as_ntriples(shared("wikidata/rdf/Q42.ttl").read_bytes())
    random.Random(0).shuffle(lines)
    shuffled, as_json = Entities(saved(b"".join(lines))), Entities(shared("wikidata/rdf/Q42.json"))
    assert shuffled.triples == as_json.triples
    assert shuffled.records["Q42"][0].time == as_json.records["Q42"][0].time


@pytest.mark.parametrize(
    ("name", "entities", "statements"),
    [
        ("entities/five-entities-20140929.json", 5, 26),
        ("entities/sample-dump-20150815.json.gz", 101, 149),
        ("entities/test1.jsonl", 3, 593),
        ("entities/legacy/oldJson04.json", 1, 158),
        ("rdf/Q513-munged.ttl", 1, 74),
        ("rdf/small_dump_chunk.ttl", 2, 2),
        ("triples/codex-s.tsv.gz", 1702, 32_888),
    ],
)
def test_real_files(name, entities, statements):
    read = Entities(shared(f"wikidata/{name}"))
    assert (len(read.versions), len(read.triples), read.problems) == (entities, statements, [])
