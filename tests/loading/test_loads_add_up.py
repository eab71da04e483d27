"""The same revisions give the same graph, however they arrive."""

import random
import re
from dataclasses import replace
from itertools import pairwise

import pytest
from busy_wiki import busy_wiki
from snapshots import assert_same_graph, rows, snapshot

import kbquality


def in_pieces(edits, chance, pieces):
    cuts = [0, *sorted(chance.sample(range(1, len(edits)), pieces - 1)), len(edits)]
    return [edits[start:end] for start, end in pairwise(cuts)]


def by_time(edits):
    return sorted(edits, key=lambda edit: edit.id)


def in_order(edits, chance):
    return [(piece, False) for piece in in_pieces(by_time(edits), chance, 6)]


def newest_first(edits, chance):
    return in_order(edits, chance)[::-1]


def shuffled_and_repeated(edits, chance):
    pieces = in_pieces(edits, chance, 5) + in_pieces(by_time(edits), chance, 4)[1:3]
    return [(piece, False) for piece in chance.sample(pieces, len(pieces))]


def with_gaps(edits, chance):
    return [(piece, False) for piece in in_pieces(chance.sample(edits, len(edits)), chance, 4)]


def stubs_and_text(edits, chance):
    pieces = [(piece, stubs) for stubs in (True, False) for piece in in_pieces(by_time(edits), chance, 3)]
    return pieces[:1] + chance.sample(pieces[1:], 5)


ARRIVALS = [in_order, newest_first, shuffled_and_repeated, with_gaps, stubs_and_text]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("arrival", ARRIVALS)
def test_any_order_and_split_gives_the_same_graph(empty, tmp_path, arrival, seed):
    chance = random.Random(f"{arrival.__name__}{seed}")
    wiki = busy_wiki(chance.random())
    store = empty()
    kbquality.load(wiki.write(tmp_path / "whole.xml"), store=store)
    expected = snapshot(store)
    files = [
        wiki.write(tmp_path / f"{number}.xml", edits, stubs)
        for number, (edits, stubs) in enumerate(arrival(wiki.edits, chance))
    ]
    for loads in (files, [files]):
        empty()
        for each in loads:
            kbquality.load(each, store=store)
        assert_same_graph(snapshot(store), expected)


def test_bulk_import_and_append_give_the_same_graph(new_store, store, tmp_path):
    wiki = busy_wiki(seed=1, edits=400)
    edits = by_time(wiki.edits)
    early, late = wiki.write(tmp_path / "1.xml", edits[:300]), wiki.write(tmp_path / "2.xml", edits[300:])
    imported = new_store(early)
    assert rows(imported, "MATCH (store:KbqStore) RETURN store.imported") == [(True,)]
    kbquality.load(early, store=store)
    assert_same_graph(snapshot(imported), snapshot(store))
    for each in (imported, store):
        kbquality.load(late, store=each)
    assert_same_graph(snapshot(imported), snapshot(store))
    imported.server.stop()


def test_loading_again_changes_nothing(store, tmp_path):
    wiki = busy_wiki(seed=2)
    path = wiki.write(tmp_path / "first.xml")
    kbquality.load(path, store=store)
    expected = snapshot(store)
    for again in (path, wiki.write(tmp_path / "copy.xml")):
        result = kbquality.load(again, store=store)
        assert (result.revisions, len(result.status.loads)) == (0, 1)
    assert_same_graph(snapshot(store), expected)


def test_each_load_records_its_scope(wiki, load):
    first, second = (wiki.item("Q1").edit("Ada", label=label) for label in "ab")
    load([first])
    loads = load([second], stubs=True).status.loads
    assert [(each.revisions, each.with_content, each.last_time, each.finished) for each in loads] == [
        (1, 1, first.time, True),
        (1, 0, second.time, True),
    ]


def test_a_gap_is_credited_to_nobody_until_it_is_filled(wiki, store, load):
    item = wiki.item("Q1")
    edits = [item.edit(user, {name: "Q5"}) for user, name in [("Ada", "P1"), ("Bo", "P2"), ("Cy", "P3")]]
    authors = (
        "MATCH (s:Statement) RETURN s.property, [(u)-[:MADE]->()-[:ADDED]->(s) | u.name] ORDER BY s.property"
    )
    load(edits[::2])
    assert rows(store, authors) == [("P1", ["Ada"]), ("P2", []), ("P3", [])]
    load(edits[1:2])
    assert rows(store, authors) == [("P1", ["Ada"]), ("P2", ["Bo"]), ("P3", ["Cy"])]


def test_stubs_give_mentions_and_labels(wiki, store, load):
    item = wiki.item("Q1")
    item.edit("Ada", label="Peak")
    bad = item.edit("192.0.2.7", {"P17": "Q39"})
    item.rollback("Bo")
    status = load(stubs=True).status
    assert (status.vandalism, list(status.unavailable)) == (1, ["statements"])
    assert rows(store, "MATCH (r)-[:NAMES]->(i) RETURN r.id, r.property, i.id") == [(bad.id, "P17", "Q39")]


@pytest.mark.parametrize("order", [1, -1])
def test_what_the_wiki_hid_stays_hidden(wiki, empty, tmp_path, order):
    item = wiki.item("Q1")
    item.edit("Ada", label="Peak")
    secret = item.edit("Secret Name", label="secret label", note="secret note")
    item.save("Bo", item.edits[0].content)
    shown = wiki.write(tmp_path / "shown.xml")
    hidden = wiki.write(
        tmp_path / "hidden.xml", [replace(e, user=None) if e is secret else e for e in item.edits]
    )
    text = re.sub(
        "<comment>[^<]*secret.*</sha1>",
        '<comment deleted="deleted"/><text deleted="deleted"/><sha1/>',
        hidden.read_text(encoding="utf-8"),
    )
    hidden.write_text(text, encoding="utf-8")
    store = empty()
    kbquality.load(hidden, store=store)
    expected = snapshot(store)
    assert "secret" not in "".join(expected).lower()
    empty()
    for path in (shown, hidden)[::order]:
        kbquality.load(path, store=store)
    assert_same_graph(snapshot(store), expected)


def test_an_editor_known_by_name_joins_their_account(wiki, empty, tmp_path):
    page = wiki.page("Alps")
    for user, text in [("Ada", "good"), ("Bo", "oops"), ("Bo", "good")]:
        page.save(user, text)
    old, new = (
        wiki.write(tmp_path / "old.xml", page.edits[:2]),
        wiki.write(tmp_path / "new.xml", page.edits[2:]),
    )
    old.write_text(re.sub(r"(?<=</username>)<id>\d+</id>", "", old.read_text("utf-8")), "utf-8")
    graphs = []
    for loads in ([old, new], [new, old], [[old, new]]):
        store = empty()
        for each in loads:
            status = kbquality.load(each, store=store).status
        assert (status.users, status.reverts, status.reverted) == (2, 1, 0)
        graphs.append(snapshot(store))
    for graph in graphs[1:]:
        assert_same_graph(graph, graphs[0])
