"""Bad input gets a sentence that names file, page and cause, and changes nothing."""

import bz2
import gzip
import re

import pytest
from snapshots import assert_same_graph, snapshot

import kbquality
from kbquality import KbqError
from kbquality.simulation.wiki import SimulatedWiki


@pytest.fixture
def export(wiki, load, tmp_path):
    """The bytes of an export of Q2 and Q3, with two revisions each. Q1 is loaded already."""
    for item in ("Q1", "Q2", "Q3"):
        for label in ("first", "second"):
            wiki.item(item).edit("Ada", label=f"{label} of {item}")
    load(wiki.edits[:2])
    return wiki.write(tmp_path / "whole.xml", wiki.edits[2:]).read_bytes()


def last_replaced(data, old, new):
    return new.join(data.rsplit(old, 1))


SALVAGEABLE = {
    "at page Q3: it is cut short": lambda data: data[:-200],
    "at page Q3: revision 6 cannot be read .its timestamp": lambda data: last_replaced(data, b"2020-", b"?"),
    "at page Q3: revision .no id. cannot be read": lambda data: data.replace(b"<id>6</id>", b""),
    "at page Q3: revision 6 does not hold readable entity JSON": lambda data: last_replaced(
        data, b"}}}", b""
    ),
    "at page Q3: it is not well-formed XML": lambda data: last_replaced(data, b"second", b"a & b"),
}
HOPELESS = {
    "it is empty": lambda data: b"",
    "it holds no revisions.* .it looks like JSON": lambda data: b'[{"colour": "red"}]',
    "it holds no revisions.* .it looks like a web page": lambda data: b"<html>404</html>",
    "it is cut short": lambda data: gzip.compress(data)[:-150],
    "it (cannot be decompressed|is cut short)": lambda data: bz2.compress(data)[:-150],
    "it cannot be decompressed": lambda data: b"7z\xbc\xaf\x27\x1c" + data,
    "it is in UTF-16": lambda data: data.decode().encode("utf-16"),
    "it declares a DOCTYPE": lambda data: b'<!DOCTYPE mediawiki [<!ENTITY a "b">]>' + data,
    "several exports are joined": lambda data: data + data,
    "no revisions found": lambda data: data[: data.index(b"<page>")] + b"</mediawiki>",
}


@pytest.mark.parametrize("message", SALVAGEABLE | HOPELESS)
def test_a_failed_load_changes_nothing(store, export, tmp_path, message):
    before, path = snapshot(store), tmp_path / "bad.xml"
    path.write_bytes((SALVAGEABLE | HOPELESS)[message](export))
    with pytest.raises(KbqError, match=f"bad.xml.*{message}"):
        kbquality.load(path, store=store)
    assert_same_graph(snapshot(store), before)
    path.write_bytes(export)
    assert kbquality.load(path, store=store).revisions == 4


@pytest.mark.parametrize("message", SALVAGEABLE)
def test_skip_bad_loads_the_rest_and_says_so_until_it_is_mended(store, export, tmp_path, message):
    path = tmp_path / "bad.xml"
    path.write_bytes(SALVAGEABLE[message](export))
    with pytest.raises(KbqError, match="--skip-bad"):
        kbquality.load(path, store=store)
    status = kbquality.load(path, store=store, skip_bad=True).status
    assert sum(load.with_content for load in status.loads) == 5
    assert re.search(message, status.loads[-1].problems[0]) and re.search(message, status.warnings[0])
    path.write_bytes(export)
    status = kbquality.load(path, store=store).status
    assert (status.revisions, sum(load.with_content for load in status.loads), status.warnings) == (6, 6, [])


def test_one_bad_file_among_good_ones(store, export, tmp_path):
    (tmp_path / "bad.xml").write_bytes(export[:-200])
    with pytest.raises(KbqError, match="Nothing was loaded"):
        kbquality.load([tmp_path / "whole.xml", tmp_path / "bad.xml"], store=store)
    assert kbquality.status(store=store).revisions == 2
    assert kbquality.load(tmp_path / "whole.xml", store=store).revisions == 4


def test_another_wiki_is_refused(store, export, tmp_path):
    other = SimulatedWiki("otherwiki")
    other.page("A").save("Ada", "text")
    with pytest.raises(KbqError, match=r"other\.xml is from otherwiki.*--store"):
        kbquality.load(other.write(tmp_path / "other.xml"), store=store)
    assert kbquality.status(store=store).revisions == 2


def test_the_command_prints_one_sentence(store, export, kbq, tmp_path):
    (tmp_path / "bad.xml").write_bytes(export[:-200])
    done = kbq(store, "load", tmp_path / "bad.xml")
    assert (done.returncode, done.stdout) == (1, "")
    assert re.fullmatch(r"Reading\.\.\.\nkbq: \S+bad.xml, at page Q3: it is cut short\..*\n", done.stderr)


def test_novelties_load(store, wiki, tmp_path):
    snak = {"snaktype": "value", "datavalue": {"type": "hologram", "value": {"depth": 3}}}
    entity = {"claims": {"P1": [{"id": "Q1$a", "mainsnak": snak}]}, "moods": {}}
    wiki.item("Q1").save("Ada", entity, "/* wbteleport:1|x */ away")
    path = wiki.write(tmp_path / "new.xml")
    path.write_bytes(path.read_bytes().replace(b"<model>", b"<aura><id>9</id></aura><model>"))
    kbquality.load(path, store=store)
    found = kbquality.query("MATCH (r)-[:ADDED]->(s) RETURN r.id, r.action, s.type, s.value", store=store)
    assert found.to_numpy().tolist() == [[1, "wbteleport", "hologram", '{"depth":3}']]


def test_a_folder_of_other_things_is_no_store(wiki, tmp_path):
    wiki.page("A").save("Ada", "text")
    path = wiki.write(tmp_path / "export.xml")
    with pytest.raises(KbqError, match="is no store"):
        kbquality.load(path, store=tmp_path)
    assert list(tmp_path.iterdir()) == [path]


def test_a_store_of_a_later_format_is_refused(tmp_path):
    (tmp_path / "store.json").write_text('{"format": 99}')
    with pytest.raises(KbqError, match="Upgrade"):
        kbquality.status(store=tmp_path)
