import json
from datetime import timedelta

import pytest
import rdflib
from snapshots import assert_same_graph, rows, snapshot

import kbquality
from kbquality import KbqError

STATEMENTS = """
MATCH (item:Item {id: $item})-[:HAS]->(version)
RETURN version.value, coalesce(toString(date(version.since)), ''),
       coalesce(toString(date(version.until)), ''),
       EXISTS { (version)<-[:ADDED]-() }
ORDER BY version.value
"""


def dumped(path, *edits):
    whole = {"labels": {}, "descriptions": {}, "aliases": {}, "sitelinks": {}}
    lines = [json.dumps(whole | edit.content | {"modified": edit.time.isoformat()}) for edit in edits]
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


@pytest.fixture
def sources(wiki, tmp_path):
    """Q1 has history, a dump from within it and one from after it. Q2 is in a dump alone, Q3 in a table."""
    item = wiki.item("Q1")
    history = [item.edit("Ada", {"P31": "Q5", "P17": "Q30"}, label="One"), item.edit("Bo", {"P17": "Q31"})]
    wiki.now += timedelta(days=60)
    later = [item.edit("Cy", {"P31": "Q6"}), wiki.item("Q2").edit("Cy", {"P31": "Q6"}, label="Two")]
    table = tmp_path / "table.tsv"
    table.write_text("Q1\tP17\tQ30\nQ1\tP31\tQ6\nQ1\tP50\tQ9\nQ1\tlabel\t'Uno'@en\nQ3\tP31\tQ6\n")
    dumps = dumped(tmp_path / "old.json", history[0]), dumped(tmp_path / "new.json", *later)
    return [wiki.write(tmp_path / "history.xml", history), *dumps, table]


def test_dumps_and_history_join_in_any_order(sources, empty, tmp_path):
    store = empty()
    for source in reversed(sources):
        kbquality.load(source, store=store)
    backwards = snapshot(store)
    kbquality.load(sources[0], store=empty())
    assert kbquality.load(sources[1:], store=store).entities == 3
    assert_same_graph(snapshot(store), backwards)
    assert rows(store, STATEMENTS, item="Q1") == [
        ("Q30", "2020-01-01", "2020-01-01", True),  # the table does not bring back what an edit removed
        ("Q31", "2020-01-01", "", True),
        ("Q5", "2020-01-01", "2020-03-01", True),
        ("Q6", "2020-03-01", "", False),
        ("Q9", "", "", False),
    ]
    members = "MATCH (item)-[:INSTANCE_OF]->(class) RETURN item.name, class.id ORDER BY item.id"
    assert rows(store, members) == [("One (Q1)", "Q6"), ("Two (Q2)", "Q6"), ("Q3", "Q6")]

    today = kbquality.blame("Q1", store=store).set_index("value")
    assert today["author"].fillna("").to_dict() == {"Q31": "Bo", "Q6": "", "Q9": ""}
    assert today["set_at"].isna().tolist() == [False, False, True]
    assert today["trust"].notna().tolist() == today["author"].notna().tolist()
    assert kbquality.blame("Q1", store=store, as_of="2020-02")["value"].tolist() == ["Q31", "Q5"]
    assert kbquality.blame("Q1", store=store, as_of="2030")["value"].tolist() == ["Q31", "Q6"]
    classes = "MATCH (record:Record {key: 'page:Q1'}) RETURN record.groups"
    assert set(rows(store, classes)[0][0]) == {"wiki:all", "class:Q5", "class:Q6"}
    counts = [
        kbquality.export_triples(tmp_path / "out.nt", store=store, as_of=as_of).count
        for as_of in ("2020-02", "2030", None)
    ]
    assert counts == [3, 5, 7]


def test_a_store_with_no_history(sources, store, kbq, tmp_path):
    broken = tmp_path / "broken.json"
    broken.write_text('{"id": "Q2", "claims": {"P31": [{"rank": "normal"}]}}\n{"id": "Q4", "claims": {}}')
    kbquality.load(sources[2:], store=store)
    with pytest.raises(KbqError, match=r"broken\.json, at page Q2: it is no entity"):
        kbquality.load(broken, store=store)
    assert kbquality.load(broken, store=store, skip_bad=True).status.items == 4
    assert kbquality.blame("Q2", store=store, as_of="2021")["value"].tolist() == ["Q6"]
    with pytest.raises(KbqError, match="Nothing is known of Q3 as of 2021-12-31"):
        kbquality.blame("Q3", store=store, as_of="2021")
    shown = kbq(store, "blame", "Q1")
    assert shown.stdout.count("(unknown)") == 4, shown.stderr
    assert "NaT" not in shown.stdout
    kbquality.export_triples(tmp_path / "out.ttl", store=store, class_id="Q6")
    assert len(set(rdflib.Graph().parse(tmp_path / "out.ttl").subjects())) == 3
    with pytest.raises(KbqError, match="Nothing is known as of 2019"):
        kbquality.export_triples(tmp_path / "out.ttl", store=store, as_of="2019")
