import csv
import gzip
import shutil
from datetime import timedelta

import pytest
from shared_data import shared

import kbquality
from kbquality import KbqError
from kbquality.simulation.wiki import SimulatedWiki
from kbquality.vandalism.cases import case_of, revision_of


@pytest.fixture
def judged_wiki(wiki, load):
    """Ten rolled-back edits, of which eight write "junk", and ten edits that stand, of which one does."""
    for number in range(1, 11):
        item = wiki.item(f"Q{number}")
        item.edit("CreatorBot", label=f"Thing {number}")
        item.edit("Visitor", description="junk" if number <= 8 else "=harmless")
        item.rollback("PatrolBot")
        item.edit("Regular", {"P373": "junk" if number == 1 else "sound"})
    wiki.now += timedelta(days=31)
    wiki.item("Q1").edit("Regular", description="too new")
    load()
    return wiki


def shares(store):
    rows = kbquality.validate_labels(store=store)
    return {(row.source, row.label): (row.judged, row.vandalism) for row in rows.itertuples()}


def test_a_blind_sample_comes_back_as_precision_and_miss_rate(judged_wiki, load, store, kbq, tmp_path):
    path = tmp_path / "sample.csv"
    assert kbq(store, "verdicts", "sample", path).returncode == 0
    text = path.read_text(encoding="utf-8-sig")
    assert not any(secret in text for secret in ("Visitor", "Regular", "2020", "rollback", "too new"))
    assert "exists" in kbq(store, "verdicts", "sample", path).stderr
    rows = list(csv.DictReader(text.splitlines()))
    with path.open("w", newline="") as file:
        writer = csv.writer(file, delimiter=";")
        writer.writerows([["Judged on Monday"], [], ["CASE", "Added", "Verdict"]])
        writer.writerows(
            [row["case"].upper(), row["added"], "Vandalism" if "junk" in row["added"] else "ok"]
            for row in rows
        )
    assert "Stored 20 verdicts" in kbq(store, "verdicts", "load", path).stdout

    rollback, unreverted = kbquality.validate_labels(store=store).itertuples()
    assert (rollback.measure, rollback.share, unreverted.measure, unreverted.share) == (
        "precision",
        0.8,
        "miss rate",
        0.1,
    )
    assert (rollback.low, rollback.high) == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert "80.0%" in kbq(store, "verdicts", "report").stdout

    # A backfill rebuilds the page, and a late rollback relabels an edit.
    judged_wiki.now = judged_wiki.edits[0].time - timedelta(days=1)
    judged_wiki.item("Q3").edit("CreatorBot", label="earlier")
    judged_wiki.now += timedelta(days=40)
    judged_wiki.item("Q2").rollback("PatrolBot")
    load()
    assert shares(store) == {("review", "rollback"): (11, 8), ("review", "unreverted"): (9, 1)}


def test_the_seed_decides_the_sample(judged_wiki, store):
    first, same, other = (kbquality.draw_sample(3, seed=seed, store=store) for seed in (1, 1, 2))
    assert len(first) == 6
    assert first.equals(same)
    assert set(first["case"]) != set(other["case"])


def test_case_names_hide_the_id_and_catch_typing_errors():
    assert [revision_of(case_of(each)) for each in (1, 2, 2_500_000_000)] == [1, 2, 2_500_000_000]
    assert case_of(1000)[:4] != case_of(1001)[:4]
    with pytest.raises(KbqError, match="neither"):
        revision_of(case_of(1000)[::-1])


def test_a_bad_file_stores_nothing(judged_wiki, store, tmp_path):
    path = tmp_path / "verdicts.csv"
    for text, sentence in [
        ("revision_id,verdict\n2,vandalism\n4,perhaps\n", 'line 3: "perhaps" is no verdict'),
        ("revision_id,verdict\n2,vandalism\n2,fine\n", "line 3: an earlier line"),
        ("revision_id,verdict\n1.2E+09,fine\n", "line 2"),
        ("revision_id,verdict\n2,\n", "holds no verdict"),
        ("revision_id,comment\n2,hello\n", 'no column "verdict"'),
    ]:
        path.write_text(text)
        with pytest.raises(KbqError, match=sentence):
            kbquality.load_verdicts(path, store=store)
    with pytest.raises(KbqError, match="No loaded edit has a verdict"):
        shares(store)


@pytest.fixture
def never_loaded(store):
    shutil.rmtree(store.folder / "history", ignore_errors=True)


def test_verdicts_given_before_the_first_load_survive_it(store, never_loaded, tmp_path, monkeypatch):
    monkeypatch.setattr("kbquality.loader.BULK_REVISIONS", 0)
    with gzip.open(tmp_path / "truth.csv.gz", "wt") as file:
        file.write("REVISION_ID,ROLLBACK_REVERTED,UNDO_RESTORE_REVERTED\n2,T,F\n")
    assert kbquality.load_verdicts(tmp_path / "truth.csv.gz", store=store).in_store == 0
    wiki = SimulatedWiki()
    wiki.item("Q1").edit("Ada", label="a")
    wiki.item("Q1").edit("10.0.0.1", label="junk")
    wiki.item("Q1").rollback("Ada")
    kbquality.load(wiki.write(tmp_path / "wiki.xml"), store=store)
    assert shares(store) == {("wsdm-cup", "rollback"): (1, 1)}


def test_published_label_files_load(store, never_loaded, wiki, load):
    pan_11 = shared("wikipedia/labelled/pan-wvc-11-edits-en.csv")
    files = [
        pan_11,
        shared("wikipedia/labelled/pan-wvc-10-balanced.jsonl.gz"),
        shared("wikidata/wsdm-cup/truth.csv.gz"),
    ]
    results = [kbquality.load_verdicts(path, store=store) for path in files]
    assert [(each.source, each.verdicts + each.skipped) for each in results[:2]] == [
        ("pan", 9985),
        ("pan", 4685),
    ]
    assert results[2].source == "wsdm-cup"
    # This wiki has a revision with the number of one of PAN's, on another page.
    wiki.last_id = 326825756
    load([wiki.page("Other").save("Ada", "text")])
    with pytest.raises(KbqError, match="No loaded edit has a verdict"):
        shares(store)
    with pytest.raises(KbqError, match=r"is about en\.wikipedia\.org"):
        kbquality.load_verdicts(pan_11, store=store)
