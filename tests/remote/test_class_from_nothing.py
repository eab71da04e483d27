"""`kbq load --class` and then `kbq completeness`, on a real MediaWiki and a real SPARQL server."""

import bz2
import json
from datetime import timedelta
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace

import pytest
from local_sparql import local_sparql
from local_wiki import running_wiki
from snapshots import rows

import kbquality
from kbquality import KbqError
from kbquality.remote import listing
from kbquality.simulation.wiki import SimulatedWiki

MEMBERS = [f"Q{number}" for number in range(101, 141)]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """30 mountains (Q1) and 10 volcanoes (Q2), and a city that names a mountain."""
    folder, history = tmp_path_factory.mktemp("site"), SimulatedWiki()
    history.tick = timedelta(days=3)
    history.item("Q1").edit("Ada", label="mountain")
    history.item("Q2").edit("Ada", {"P279": "Q1"})
    for number, member in enumerate(MEMBERS):
        history.item(member).edit("Ada", {"P31": "Q1" if number < 30 else "Q2"})
    for number, member in enumerate(MEMBERS[:32]):
        history.item(member).edit("Bo", {"P17": f"Q{7 + number % 2}"})
    history.item("Q200").edit("Ada", {"P31": "Q3"})
    history.item("Q200").edit("Bo", {"P610": "Q140"})
    with running_wiki(folder) as wiki, local_sparql() as sparql:
        wiki.import_history(history.write(folder / "history.xml"))
        sparql.mirror(history)
        yield SimpleNamespace(
            wiki=wiki,
            dump=wiki.dump(folder / "dump.xml"),
            addresses={"wiki": wiki.api_url, "endpoint": sparql.url},
        )


def edited(store):
    return {item for (item,) in rows(store, "MATCH (item:Item)<-[:EDITS]-() RETURN item.id")}


def test_a_class_is_fetched_estimated_and_caught_up(site, store, kbq):
    flags = [part for name, value in site.addresses.items() for part in (f"--{name}", value)]
    first = kbq(store, "load", "--class", "q1", "--by", "P17", *flags)
    assert first.returncode == 0, first.stderr
    assert "mountain (Q1): 40 members. Fetching all: about" in first.stderr
    assert "Loaded 72 new revisions of 40 pages" in first.stdout
    answer = json.loads(kbq(store, "completeness", "--class", "Q1", "--format", "json").stdout)
    assert (answer["members"], answer["observed"], answer["scope"]["about"]) == (40, 40, "wiki")
    assert answer["estimates"]["jack1"]["size"] > 40

    site.wiki.now = 1_700_000_000
    site.wiki.edit("Q101", {"type": "item", "id": "Q101", "claims": {}}, "203.0.113.7")
    site.wiki.rollback("Q101", "203.0.113.7")
    site.wiki.block("203.0.113.7")
    again = kbquality.load(store=store, class_id="Q1", logs=True, endpoint=site.addresses["endpoint"])
    assert (again.revisions, again.log_events, again.status.vandalism) == (2, 1, 1)
    assert [each.members for each in again.status.listings] == [40]

    with pytest.raises(KbqError, match='has no page "Q999"'):
        kbquality.load(store=store, items=["Q999", "Q200"])
    assert edited(store) == {*MEMBERS, "Q200"}
    with pytest.raises(KbqError, match=r"not en\.wikipedia\.org"):
        kbquality.load(site.dump, store=store, wiki="enwiki")


def test_a_large_class_is_sampled(site, store, monkeypatch):
    class Notes(kbquality.Progress):
        text = ""

        def note(self, text):
            self.text += text

    monkeypatch.setattr(listing, "SAMPLED_ABOVE", 35)
    monkeypatch.setattr(listing, "DEFAULT_SAMPLE", 32)
    noting = kbquality.Store(store.folder, "", Notes())
    kbquality.load(store=noting, class_id="Q1", **site.addresses)
    assert "a random sample of 32" in noting.progress.text
    assert "For an exact answer add --sample 0" in noting.progress.text
    assert len(edited(store)) == 32
    result = kbquality.estimate_class("Q1", store=store)
    assert (result.members, result.sampled) == (40, 32)


def test_a_dump_is_cut_to_the_members_and_the_edits_that_name_them(site, store):
    kbquality.load(site.dump, store=store, class_id="Q2", **site.addresses)
    assert edited(store) == {*MEMBERS[30:], "Q200"}
    assert rows(store, "MATCH (:Item {id: 'Q200'})<-[:EDITS]-(edit) RETURN edit.property") == [("P610",)]
    assert kbquality.estimate_class("Q2", store=store).members == 10
    with pytest.raises(KbqError, match="Give --wiki that wiki's address"):
        kbquality.load(store=store, items="Q101")


def test_a_class_is_streamed_from_the_newest_published_dump(site, store, tmp_path, monkeypatch):
    run = tmp_path / "other/mediawiki_content_history/testwiki/2026-11-01/xml/bzip2"
    run.mkdir(parents=True)
    (run / "history.xml.bz2").write_bytes(bz2.compress(site.dump.read_bytes()))
    (run / "SHA256SUMS").write_text(f"{'0' * 64}  history.xml.bz2\n")
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as mirror:
        Thread(target=mirror.serve_forever, daemon=True).start()
        monkeypatch.setenv("KBQ_DUMPS_URL", f"http://127.0.0.1:{mirror.server_port}")
        kbquality.load(store=store, class_id="Q2", dump="content", **site.addresses)
        mirror.shutdown()
    assert edited(store) == {*MEMBERS[30:], "Q200"}


def test_a_construct_query_gives_statements(site, store, tmp_path):
    (tmp_path / "query.rq").write_text("CONSTRUCT WHERE { ?item wdt:P31 wd:Q2 }")
    addresses = site.addresses | {"wiki": "simulatedwiki.invalid"}  # as in the IRIs; it is never asked
    result = kbquality.load(store=store, sparql=f"@{tmp_path / 'query.rq'}", **addresses)
    assert (result.entities, result.status.statement_versions) == (10, 10)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sample": 5}, "--sample is about a class's members"),
        ({"class_id": "mountain"}, "mountain"),
        ({"class_id": "Q1", "sparql": "SELECT ?item {}"}, "one or the other"),
        ({"items": "Q1", "since": "2021", "until": "2020"}, "is after"),
        ({"pages": "A|B"}, "one title"),
    ],
)
def test_a_mistaken_request_starts_nothing(tmp_path, options, message):
    with pytest.raises(KbqError, match=message):
        kbquality.load(store=tmp_path / "store", wiki="http://127.0.0.1:9", **options)
    assert not (tmp_path / "store").exists()
