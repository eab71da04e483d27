"""format-1.zip is a backup of `old_wiki`, with a verdict and a model. It must open in every later kbq."""

import zipfile
from pathlib import Path

import pytest
from snapshots import assert_same_graph, rows, snapshot

import kbquality
from kbquality import KbqError

FORMAT_1 = Path(__file__).with_name("format-1.zip")


def old_wiki(wiki):
    wiki.item("Q1").edit("Ada", {"P31": "Q8502"}, label="Peak")
    wiki.item("Q1").edit("192.0.2.7", label="LOL")
    wiki.item("Q1").rollback("Bo")
    wiki.page("Alps").save("Ada", "High peaks.")
    return wiki


def test_a_store_of_format_1_opens_grows_and_travels(new_store, wiki, tmp_path):
    old, new = new_store(), new_store()
    found = kbquality.restore(FORMAT_1, store=old)
    assert (found.revisions, found.vandalism, found.warnings) == (4, 1, [])
    assert kbquality.validate_labels(store=old)["vandalism"].tolist() == [1]
    added = old_wiki(wiki).page("Alps").save("192.0.2.7", "High peaks. poop")
    kbquality.load(wiki.write(tmp_path / "later.xml", [added]), store=old)
    assert rows(old, "MATCH (r:Revision {id: 5}) RETURN r.added_text") == [("poop",)]
    assert kbquality.score_edits(store=old)["user"][:2].tolist() == ["192.0.2.7"] * 2
    with pytest.raises(KbqError, match="holds data"):
        kbquality.restore(FORMAT_1, store=old)

    graph = snapshot(old)
    kbquality.backup(tmp_path / "backup.zip", store=old)
    kbquality.restore(tmp_path / "backup.zip", store=new)
    assert_same_graph(snapshot(new), graph)
    assert (new.folder / "models/risk.zip").read_bytes() == (old.folder / "models/risk.zip").read_bytes()
    with zipfile.ZipFile(tmp_path / "backup.zip") as archive:
        assert not any("password" in name or "auth" in name for name in archive.namelist())
    new.server.stop()


def test_a_backup_replaces_only_a_backup(tmp_path):
    (tmp_path / "verdicts.csv").write_text("precious")
    with pytest.raises(KbqError, match="is no backup"):
        kbquality.backup(tmp_path / "verdicts.csv", store=tmp_path / "store")


def test_a_newer_or_damaged_backup_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "newer.zip", "w") as archive:
        archive.writestr("store.json", '{"format": 99}')
    (tmp_path / "cut.zip").write_bytes(FORMAT_1.read_bytes()[:5000])
    for name, message in (("newer.zip", "Upgrade kbquality"), ("cut.zip", "damaged")):
        with pytest.raises(KbqError, match=message):
            kbquality.restore(tmp_path / name, store=tmp_path / "store")
    assert not (tmp_path / "store").exists()
