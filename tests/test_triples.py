import json
from datetime import timedelta

import pytest
import rdflib
from shared_data import shared

import kbquality
from kbquality import KbqError
from kbquality.exports.rdf_values import rdf_value

WD = rdflib.Namespace("http://www.wikidata.org/entity/")
WDT = rdflib.Namespace("http://www.wikidata.org/prop/direct/")


@pytest.fixture
def load_as_wikidata(wiki, store, tmp_path):
    def load():
        path = wiki.write(tmp_path / "wikidata.xml")
        text = path.read_text(encoding="utf-8")
        path.write_text(text.replace("simulatedwiki.invalid", "www.wikidata.org"), encoding="utf-8")
        kbquality.load(path, store=store)

    return load


def test_triples_are_those_of_the_date(wiki, load_as_wikidata, store, kbq, tmp_path):
    item, awkward = wiki.item("Q1"), 'say "hi" .\n<x> \\ ü'
    item.edit("Ada", {"P31": "Q5", "P373": awkward, "P856": "https://example.invalid/a>b"}, label="Old")
    wiki.now += timedelta(days=40)
    item.edit("Ada", {"P31": "Q6"})
    wiki.item("Q2").redirect("Ada", "Q1")
    load_as_wikidata()
    then = rdflib.Graph().parse(
        data=kbq(store, "export", "triples", "--as-of", "2020-01").stdout, format="turtle"
    )
    assert set(then) == {
        (WD.Q1, WDT.P31, WD.Q5),
        (WD.Q1, WDT.P373, rdflib.Literal(awkward)),
        (WD.Q1, WDT.P856, rdflib.URIRef("https://example.invalid/a%3Eb")),
        (WD.Q1, rdflib.RDFS.label, rdflib.Literal("Old", "en")),
    }
    assert kbquality.export_triples(tmp_path / "now.nt", store=store).count == 5
    now = rdflib.Graph().parse(tmp_path / "now.nt")
    assert set(now) - set(then) == {(WD.Q1, WDT.P31, WD.Q6), (WD.Q2, rdflib.OWL.sameAs, WD.Q1)}


def test_a_store_without_content_leaves_an_earlier_file_alone(wiki, load, store, tmp_path):
    wiki.item("Q1").edit("Ada", {"P31": "Q5"})
    load(stubs=True)
    (tmp_path / "out.ttl").write_text("earlier")
    with pytest.raises(KbqError, match="without content"):
        kbquality.export_triples(tmp_path / "out.ttl", store=store)
    assert (tmp_path / "out.ttl").read_text() == "earlier"


@pytest.mark.parametrize(
    ("value", "detail", "expected"),
    [
        ("+1952-00-00T00:00:00Z", {"precision": 9}, "1952-01-01T00:00:00Z"),
        ("-0044-00-00T00:00:00Z", {"precision": 9, "calendar": "Q1985786"}, "-0043-01-01T00:00:00Z"),
        ("+1582-10-05T00:00:00Z", {"precision": 11, "calendar": "Q1985786"}, "1582-10-15T00:00:00Z"),
        ("-0044-03-15T00:00:00Z", {"precision": 11, "calendar": "Q1985786"}, "-0043-03-13T00:00:00Z"),
    ],
)
def test_times_are_written_as_in_rdf(value, detail, expected):
    assert str(rdf_value("time", value, detail, None, WD)) == expected


def test_a_real_item_matches_wikidatas_own_rdf(wiki, load_as_wikidata, store, tmp_path):
    entity = json.loads(shared("wikidata/rdf/Q42.json").read_bytes())["entities"]["Q42"]
    wiki.item("Q42").save("Ada", entity)
    load_as_wikidata()
    kbquality.export_triples(tmp_path / "Q42.nt", store=store, full=True)
    ours, theirs = (
        rdflib.Graph().parse(path) for path in (tmp_path / "Q42.nt", shared("wikidata/rdf/Q42.ttl"))
    )

    def comparable(graph):
        """Less unknown values, whose nodes have no name, and references, which are named by another hash."""
        return {
            triple
            for triple in graph
            if not any(
                isinstance(term, rdflib.BNode) or "/reference/" in term or "genid" in term for term in triple
            )
        }

    assert comparable(ours) - comparable(theirs) == set()
    direct = {triple for triple in comparable(theirs) if triple[0] == WD.Q42 and triple[1].startswith(WDT)}
    assert len(direct) > 300
    assert direct <= comparable(ours)
