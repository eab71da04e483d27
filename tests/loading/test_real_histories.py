"""Known answers on real dumps."""

import json
import random
from collections import Counter
from datetime import datetime

import pandas as pd
import pytest
from lxml import etree
from shared_data import shared
from snapshots import rows

import kbquality
from kbquality import KbqError
from kbquality.sources.files import find_files, open_file


@pytest.mark.parametrize(
    ("pattern", "count"),
    [
        ("(:Revision)", 114_921),
        ("(item:Item) WHERE (item)<-[:EDITS]-()", 9_832),
        ("(:User)", 210),
        ("(:Item)-[:REDIRECTS_TO]->()", 15),
        ("(statement:Statement) WHERE statement.until IS NULL", 139_409),
        ("(revision:Revision) WHERE (revision)-[:REVERTS {exact: true}]->()", 179),
        ("(:Item)-[:INSTANCE_OF]->(:Item {id: 'Q13442814'})", 9_789),
        (
            "(item:Item) WHERE EXISTS "
            "{ (item)-[:HAS]->(s {property: 'P1433', value: 'Q220370'}) WHERE s.until IS NULL }",
            963,
        ),
    ],
)
def test_taxon_articles(taxon_store, pattern, count):
    assert rows(taxon_store, f"MATCH {pattern} RETURN count(*)") == [(count,)]


def sampled_revisions(path, chance):
    """Time and JSON of some revisions that are the last of their second, read without our parser."""
    picked = None
    with open_file(find_files([path])[0]) as file:
        for _, element in etree.iterparse(file, tag="{*}revision", huge_tree=True):
            time = datetime.fromisoformat(element.findtext("{*}timestamp"))
            if picked and picked[0] < time:
                yield picked
            picked = (time, json.loads(element.findtext("{*}text"))) if chance.random() < 0.01 else None
            element.clear()


def spelled(snak):
    match snak.get("datavalue", {}).get("value"):
        case {"time": time, "precision": precision} if precision < 11:  # kbq has 00 for what is not meant
            year, month, day = time.removesuffix("T00:00:00Z").rsplit("-", 2)
            month = "00" if precision < 10 and (month, day) in (("01", "01"), ("01", "00")) else month
            return f"{year}-{month}-{'00' if day == '01' else day}T00:00:00Z"
        case str(text) | {"id": text} | {"text": text} | {"amount": text} | {"time": text}:
            return text
        case {"entity-type": "item", "numeric-id": number}:
            return f"Q{number}"
        case {"latitude": latitude, "longitude": longitude}:
            return f"{float(f'{latitude:.14g}')},{float(f'{longitude:.14g}')}"
    return {"somevalue": "unknown value", "novalue": "no value"}[snak["snaktype"]]


def by_property(snaks):
    return {name: [spelled(snak) for snak in group] for name, group in (snaks or {}).items()}


def stored_by_property(snaks):
    return {name: [snak["value"] for snak in group] for name, group in snaks.items()}


def comparable(statement_id, name, value, rank, qualifiers, references):
    references = sorted(json.dumps(each, sort_keys=True) for each in references)
    return json.dumps([statement_id.lower(), name, value, rank, qualifiers, references], sort_keys=True)


STANDING = """
MATCH (:Item {id: $item})-[:HAS|HAS_TERM]->(v) WHERE v.since <= $time AND (v.until IS NULL OR v.until > $time)
"""


def test_the_graph_at_any_moment_equals_that_revisions_json(items_store):
    chance, checked = random.Random(0), 0
    for path in sorted(shared("wikidata/history/items").glob("*.zst")):
        item = path.name.partition(".")[0]
        for time, entity in sampled_revisions(path, chance):
            expected = Counter(
                comparable(
                    *(each["id"], name, spelled(each["mainsnak"]), each["rank"]),
                    by_property(each.get("qualifiers")),
                    [by_property(reference["snaks"]) for reference in each.get("references", [])],
                )
                for name, statements in (entity["claims"] or {}).items()
                for each in statements
            )
            cypher = "AND v:Statement RETURN v.id, v.property, v.value, v.rank, [v.qualifiers, v.references]"
            found = Counter(
                comparable(
                    *row,
                    stored_by_property(json.loads(qualifiers or "{}")),
                    map(stored_by_property, json.loads(references or "[]")),
                )
                for *row, (qualifiers, references) in rows(
                    items_store, STANDING + cypher, item=item, time=time
                )
            )
            assert found == expected, (item, time)
            cypher = "AND v.kind = 'label' RETURN v.language, v.value"
            labels = {language: label["value"] for language, label in (entity["labels"] or {}).items()}
            assert dict(rows(items_store, STANDING + cypher, item=item, time=time)) == labels
            checked += 1
    assert checked > 50


def assert_agrees_with_mwreverts(store, name):
    expected = set(pd.read_csv(shared(f"expected/reverts/{name}.csv")).itertuples(index=False, name=None))
    found = set(rows(store, "MATCH (a)-[:REVERTS {exact: true}]->(b) RETURN a.id, b.id"))
    print(f"{name}: mwreverts {len(expected)}, kbq {len(found)}, both {len(found & expected)}")
    assert len(found & expected) >= 0.98 * max(len(found), len(expected))


def test_exact_reverts_on_wikidata(items_store):
    assert_agrees_with_mwreverts(items_store, "wikidata-items")


@pytest.mark.parametrize(
    ("name", "patterns", "revisions"),
    [("enwiki", ["Rocket-*", "Anarchism.*"], 19_023), ("acewiki", ["acewiki"], 86_274)],
)
@pytest.mark.thorough
def test_exact_reverts_on_wikipedia(new_store, name, patterns, revisions):
    store = new_store(*(path for pattern in patterns for path in shared("wikipedia/history").glob(pattern)))
    status = kbquality.status(store=store)
    assert status.revisions == revisions and status.vandalism > 0
    assert_agrees_with_mwreverts(store, name)
    store.server.stop()


@pytest.mark.parametrize(
    ("name", "problem"),
    [
        ("wikidata/history/small/Q28300019.xml", None),
        ("wikidata/history/small/dbpedia-minidump.xml.bz2", None),
        ("wikidata/history/small/dumpTest.xml", None),
        ("wikidata/history/small/sample-daily-dump-20140220.xml", None),
        ("wikidata/history/small/1000_2013_01.xml", "cut short"),
        ("wikidata/history/small/wdvc15_old_data.xml", "cut short"),
        ("wikipedia/history/aawiki-20260101-pages-meta-history.xml.7z", None),
        ("wikipedia/history/simplewiki-content-export.xml", None),
    ],
)
def test_every_other_export_loads(store, name, problem):
    path = shared(name)
    if problem:
        with pytest.raises(KbqError, match=f"{path.name}, at page .*{problem}"):
            kbquality.load(path, store=store)
    with open_file(find_files([path])[0]) as file:
        revisions = b"".join(iter(lambda: file.read(2**20), b"")).count(b"</revision>")
    assert kbquality.load(path, store=store, skip_bad=bool(problem)).status.revisions == revisions


@pytest.mark.parametrize(
    ("pattern", "revisions", "log_events"),
    [
        ("wikidata/events/*", 5_666, 0),
        ("wikidata/revision-lists/*.csv", 3_970, 0),
        ("wikipedia/logs/*simplewiki*", 0, 35),  # four more name only the number of an autoblock
        ("wikipedia/logs/gnwikibooks*", 0, 189),
    ],
)
def test_every_list_stream_and_log_loads(store, pattern, revisions, log_events):
    kbquality.load(shared("").glob(pattern), store=store)
    found = rows(store, "RETURN COUNT { (:User)-[:MADE]->(:Revision)-[:EDITS]->() }, COUNT { (:LogEvent) }")
    assert found == [(revisions, log_events)]
