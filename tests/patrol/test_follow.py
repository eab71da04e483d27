import gzip
import json
import os
import random
import subprocess
import sys
import time

import pytest
from patrolling import eventually, stream_reply
from shared_data import shared
from small_server import Reply, serving
from snapshots import assert_same_graph, rows, snapshot

import kbquality
from kbquality import KbqError
from kbquality.patrol.pace import Heartbeat

SINCE = "2026"
SCORES = "MATCH (r:Revision) RETURN r.id, r.score ORDER BY r.id"


def item(item_id, of_class, label="Peak"):
    snak = {
        "snaktype": "value",
        "property": "P31",
        "datavalue": {"type": "wikibase-entityid", "value": {"id": of_class}},
    }
    statement = {"id": f"{item_id}$1", "type": "statement", "rank": "normal", "mainsnak": snak}
    return {
        "type": "item",
        "id": item_id,
        "labels": {"en": {"language": "en", "value": label}},
        "claims": {"P31": [statement]},
    }


def change(number, timestamp, **more):
    return {"wiki": "wikidatawiki", "type": "edit", "title": "Q1", "user": "Ada", "timestamp": timestamp} | {
        "revision": {"new": number, "old": number - 1},
        **more,
    }


def graph_of(store):
    """The ledger counts batches, which differ."""
    kbquality.query("MATCH (ledger:Ledger) REMOVE ledger.loads", store=store, write=True)
    return snapshot(store)


def test_polling_labels_scores_and_resumes(live, store, model):
    def follow():
        return kbquality.follow(store=store, wiki=live.api_url, model=model, once=True)

    live.edit("Alps", "High peaks.")
    kbquality.follow(store=store, wiki=live.api_url, model=model, once=True, since=SINCE)
    damage = live.edit("Alps", "High peaks. LOL", "192.0.2.7")
    assert follow().revisions == 1
    live.edit("Andes", "A long range.", "Bo")
    live.rollback("Alps", "192.0.2.7")
    live.edit("Alps", "High peaks. poop", "192.0.2.7")
    assert (follow().revisions, follow().revisions) == (3, 0)
    assert rows(store, "MATCH (r:Vandalism) RETURN r.id, r.added_text") == [(damage, "LOL")]
    assert rows(store, "MATCH (u:User {name: 'Admin'}) RETURN u.groups CONTAINS 'sysop', u.edit_count") == [
        (True, 1)
    ]
    assert rows(store, "MATCH (r:Record {name: '192.0.2.7', kind: 'editor'}) RETURN r.offence_edits") == [
        ([damage],)
    ]
    assert len(kbquality.status(store=store).loads) == 1
    live_scores = rows(store, SCORES)
    later = kbquality.score_edits(store=store, model=model).sort_values("revision_id")
    assert live_scores == list(zip(later["revision_id"], later["score"], strict=True))


def test_what_the_wiki_hides_leaves_the_store(live, store):
    live.edit("Alps", "High peaks.")
    damage = live.edit("Alps", "High peaks. Secretword", "Secretname", "Secretsummary")
    live.edit("Alps", "High peaks.")
    kbquality.follow(store=store, wiki=live.api_url, once=True, since=SINCE)
    assert all(f"Secret{part}" in str(snapshot(store)) for part in ("word", "name", "summary"))
    live.hide(damage)
    kbquality.follow(store=store, once=True)
    assert "Secret" not in str(snapshot(store))


def test_a_move_and_a_deletion_are_followed(live, store):
    for title in ("Lake", "Spam"):
        live.edit(title, "Text.")
    kbquality.follow(store=store, wiki=live.api_url, once=True, since=SINCE)
    live.act("move", **{"from": "Lake", "to": "Big Lake"})
    live.act("delete", title="Spam")
    kbquality.follow(store=store, once=True)
    pages = (
        "MATCH (p:Page)<-[:EDITS]-() WHERE p.title <> 'Main Page' RETURN p.title, count(*), count(p.deleted)"
    )
    assert sorted(rows(store, pages)) == [("Big Lake", 2, 0), ("Lake", 1, 0), ("Spam", 1, 1)]


def test_a_class_keeps_its_members_old_and_new(live, store):
    live.edit("Q1", item("Q1", "Q8502"))
    kbquality.load(items="Q1", wiki=live.api_url, store=store)
    live.edit("Q1", item("Q1", "Q8502", "Other"))
    live.edit("Q2", item("Q2", "Q8502"))
    live.edit("Q3", item("Q3", "Q5"))
    live.edit("Alps", "High peaks.")
    kbquality.follow(store=store, class_id="Q8502", once=True)
    assert rows(store, "MATCH (:Revision)-[:EDITS]->(p) RETURN p.title, count(*) ORDER BY p.title") == [
        ("Q1", 2),
        ("Q2", 1),
    ]


def test_a_stream_with_cuts_repeats_and_kills_gives_the_graph_of_a_clean_pass(empty):
    files = sorted(shared("wikidata/events").iterdir())
    events = [json.loads(line) for file in files for line in gzip.decompress(file.read_bytes()).splitlines()]
    events.sort(key=lambda event: event["timestamp"])
    chance, store = random.Random(1), empty()
    options = {"wiki": "wikidatawiki", "content": False, "once": True}
    with serving(lambda request: stream_reply(events, request)) as server:
        assert kbquality.follow(store=store, stream=server.url, since="2018", **options).revisions > 5000
    clean, store = graph_of(store), empty()

    rough = sorted(events, key=lambda event: event["timestamp"] + chance.uniform(0, 20))
    rough.insert(100, change(5, 1520000000, meta={"domain": "canary"}))
    rough.insert(200, change(6, 1520000000, wiki="enwiki"))

    def answer(request):
        time.sleep(0.2)
        reply = stream_reply(rough, request, count=400, back=30)
        reply.cut = len(reply.body) - chance.randrange(3000) if len(reply.body) > 300_000 else None
        return Reply(status=429) if chance.random() < 0.2 else reply

    with serving(answer) as server:
        command = [sys.executable, "-c", "from kbquality.cli import main; main()", "follow", "--no-content"]
        command += ["--wiki", "wikidatawiki", "--stream", server.url, "--store", store.folder]
        for held in (1, 1500, 3000):
            with subprocess.Popen(command + ["--since", "2018"] * (held == 1), env=os.environ) as process:
                try:
                    eventually(lambda held=held: kbquality.status(store=store).revisions >= held)
                    time.sleep(chance.random() / 2)
                finally:
                    process.kill()
        assert Heartbeat.of(store) is None
        server.answer = lambda request: stream_reply(rough, request)
        kbquality.follow(store=store, stream=server.url, **options)
        assert "Last-Event-ID" in server.requests[-1].headers
    assert_same_graph(graph_of(store), clean)


def test_a_gap_that_the_stream_cannot_fill_is_reported(store):
    with serving(lambda request: stream_reply([change(9, 1_600_000_000)], request)) as server:
        found = kbquality.follow(
            store=store, wiki="wikidata", stream=server.url, content=False, once=True, since="2020-01"
        )
    assert "from 2020-01-01T00:00:00Z to 2020-09-13T12:26:40Z" in found.gaps[0]
    assert kbquality.status(store=store).warnings == found.gaps


def test_an_address_that_is_no_stream_is_refused(store):
    with serving(lambda request: Reply("<html>")) as server, pytest.raises(KbqError, match="no stream"):
        kbquality.follow(store=store, wiki="wikidata", stream=server.url, content=False)
