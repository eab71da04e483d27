"""The filters keep the same revisions from every source, and skipping work changes nothing."""

import json
import random
import re
from functools import partial

import pandas as pd
import pytest
from records_read import Read
from shared_data import shared

from kbquality.simulation import history_tsv
from kbquality.simulation.wiki import SimulatedWiki
from kbquality.sources import formats
from kbquality.sources.id_search import places_of_ids
from kbquality.sources.xml_blocks import ExportReader

START = 1577836800  # of the story, which has an edit a minute


@pytest.fixture
def members(tmp_path):
    def listed(*ids):
        path = tmp_path / f"members-{hash(ids)}.txt"
        path.write_text("\n".join(ids))
        return path

    return listed


def story():
    wiki = SimulatedWiki("wikidatawiki")
    wiki.item("Q7").edit("Ada", label="A member")  # 1
    wiki.item("Q8").edit("Ada", label="Q7")  # 2
    wiki.item("Q8").edit("Bo", {"P17": "Q7"})  # 3 names the member
    wiki.item("Q8").edit("Bo", {"P31": "Q77"}, note="like [[Q77]]")  # 4
    wiki.item("Q7").edit("Ada", {"P31": "Q5"})  # 5
    wiki.item("Q70").edit("Ada", label="A stranger")  # 6
    wiki.page("Talk:Q7", 1).save("Cy", "[[Q7]]", "on [[Q7]]")  # 7
    return wiki


def as_xml(wiki, path):
    return wiki.write(path)


def as_history(wiki, path):
    return history_tsv.write(path, "wikidatawiki", history_tsv.revision_events(Read(wiki.write(path)).edits))


def as_list(wiki, path):
    rows = [(edit.id, edit.time, edit.page.title, edit.comment, "wikidatawiki") for edit in wiki.edits]
    pd.DataFrame(rows, columns=["rev_id", "timestamp", "title", "comment", "wiki"]).to_csv(path)
    return path


def as_events(wiki, path):
    events = (
        {"wiki": "wikidatawiki", "type": "edit", "title": edit.page.title, "namespace": edit.page.namespace}
        | {"timestamp": int(edit.time.timestamp()), "comment": edit.comment, "revision": {"new": edit.id}}
        for edit in wiki.edits
    )
    path.write_text("\n".join(map(json.dumps, events)))
    return path


@pytest.mark.parametrize("write", [as_xml, as_history, as_list, as_events])
def test_every_source_keeps_the_same(tmp_path, members, write):
    path = write(story(), tmp_path / "source")

    def kept(**filters):
        return [revision.id for revision in Read(path, **filters).revisions]

    assert kept() == [1, 2, 3, 4, 5, 6, 7]
    assert kept(members_file=members("Q7", "P9")) == [1, 3, 5]
    assert kept(members_file=members()) == []
    assert kept(since=START + 60, until=START + 180) == [2, 3, 4]
    assert kept(namespaces=frozenset([1, 4])) == [7]
    assert kept(members_file=members("Q7"), since=START + 1, namespaces=frozenset([0])) == [3, 5]


@pytest.mark.parametrize("block_bytes", [300, 2**20])
@pytest.mark.parametrize("value", ['"id":"Q7"', '"numeric-id":7', '"numeric-id":7,"id":"Q7"'])
def test_content_shows_the_edits_whose_summaries_are_silent(
    tmp_path, members, monkeypatch, value, block_bytes
):
    reader = partial(ExportReader, block_bytes=block_bytes)
    reader.recognises = ExportReader.recognises
    monkeypatch.setattr(formats, "_readers", lambda: [reader])
    wiki = SimulatedWiki()
    wiki.page("Padding").save("Ada", "x" * 2**18)  # the first block is always this large
    item = wiki.item("Q8")
    item.edit("Ada", {"P17": "Q7"}, label="A")  # 2
    item.edit("Ada", label="B")
    item.edit("Ada", {"P17": None}, label="C")  # 4
    item.edit("Ada", label="D")
    path = wiki.write(tmp_path / "export.xml")
    path.write_text(path.read_text().replace('"id":"Q7"', value))
    found = Read(path, members_file=members("Q7")).revisions
    assert {(each.id, each.content) for each in found} == {(2, "stub"), (4, "stub")}
    assert {each.id for each in found if each.named == ("Q7",)} == {2, 4}


def test_a_class_keeps_blocks_and_rights_and_sees_a_cut(tmp_path, members):
    rights = {"event_entity": "user", "event_type": "altergroups", "user_text": "Bo", "user_groups": ["bot"]}
    rights["event_timestamp"] = history_tsv.timestamp(START)
    path = as_history(story(), tmp_path / "history.tsv")
    text = path.read_text()
    path.write_text(text + "".join(history_tsv.lines("wikidatawiki", [rights])) + text[:-50])
    found = Read(path, members_file=members("Q9"))
    assert ([event.target for event in found.events], len(found.problems)) == (["Bo"], 1)


def by_id(edits):
    """With a class, the blocks of an export overlap by one revision."""
    return {revision.id: (page, revision) for page, revision in edits}


@pytest.mark.parametrize("name", ["dumpTest.xml", "Q28300019.xml"])
def test_real_history_is_filtered_as_if_all_were_parsed(tmp_path, members, name):
    export = shared(f"wikidata/history/small/{name}")
    edits = Read(export).edits
    history = history_tsv.write(tmp_path / "history", "wikidatawiki", history_tsv.revision_events(edits))
    values = sorted(set(re.findall(rb"numeric-id\D+(\d+)", export.read_bytes())))
    listed = members(edits[-1][0].title, *(f"Q{number.decode()}" for number in values[::2]))
    for path in (export, history):
        for filters in ({"members_file": listed}, {"since": edits[len(edits) // 2][1].time}):
            found, expected = (Read(path, skips=skips, **filters).edits for skips in (True, False))
            assert by_id(found) == by_id(expected) != {}


def test_the_search_for_ids_finds_what_a_pattern_does():
    chance = random.Random(0)
    numbers = [chance.randrange(1, 10 ** chance.randrange(1, 12)) for _ in range(2000)]
    ids = frozenset(f"{chance.choice('QP')}{number}" for number in numbers[:500])
    words = (chance.choice(["Q", "q", "P", "aQ", "1Q", "Q1", "ü"]) + str(each) for each in numbers * 30)
    text = "".join(word + chance.choice("\t\n]]-x:/é") for word in words).encode()
    for block in (text + min(ids).encode(), min(ids, key=len).encode(), b""):
        found = re.finditer(rb"(?<![A-Za-z\d])[QPqp]\d+", block)
        assert sorted(places_of_ids(block, ids)) == [x.start() for x in found if x[0].decode().upper() in ids]
