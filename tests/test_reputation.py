import random
from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest

import kbquality
from kbquality import KbqError
from kbquality.reputation.ranking import KINDS
from kbquality.simulation.community import simulate


def figures(store, kind="editor", **options):
    return kbquality.rank_reputation(kind, store=store, **options).set_index("name")


def test_a_figure_worked_out_by_hand(wiki, load, store):
    page = wiki.page("Rocket")
    page.save("Ada", "a")
    page.save("10.0.0.1", "a junk")
    wiki.now = datetime(2020, 1, 1, 23, 59, 59, tzinfo=UTC)
    page.rollback("Ada")
    load()
    damage = 0.5 ** ((86_399 - 60) / (180 * 86_400))
    risk = 0.05
    for pull in (20, 20, 20, 2):  # account, /16, /24, address
        risk = (damage + pull * risk) / (1 + pull)
    assert figures(store).loc["10.0.0.1", "risk"] == pytest.approx(risk)
    half_a_year_on = figures(store, as_of=datetime(2020, 1, 1, 23, 59, 59) + timedelta(days=180))
    assert half_a_year_on.loc["10.0.0.1", ["damage", "credit"]].tolist() == pytest.approx([damage / 2, 0.5])


def test_a_newcomer_starts_from_their_range_and_a_new_item_from_its_class(wiki, load, store):
    attacked, quiet = wiki.item("Q1"), wiki.item("Q2")
    attacked.edit("Ada", {"P31": "Q5"})
    quiet.edit("Ada", {"P31": "Q6"})
    for number in range(1, 6):
        for address in (f"8.8.8.{number}", f"2001:4860:0:0:0:0:0:{number}"):
            attacked.edit(address, {"P21": f"Q{number}"})
            attacked.rollback("Ada")
        quiet.edit(f"9.9.9.{number}", {"P17": f"Q{number}"})
    wiki.now += timedelta(days=2)
    for number, address in enumerate(
        ["8.8.8.200", "2001:4860:0:0:0:0:0:FF", "8.8.4.4", "7.7.7.7", "9.9.9.200"]
    ):
        wiki.page(f"Page {number}").save(address, "text")
    wiki.item("Q3").edit("Ada", {"P31": "Q5"})
    wiki.item("Q4").edit("Ada", {"P31": "Q6"})
    load()
    editors = figures(store)["reputation"]
    assert editors["8.8.8.200"] < editors["8.8.4.4"] < editors["7.7.7.7"] < editors["9.9.9.200"]
    assert editors["2001:4860:0:0:0:0:0:FF"] < editors["8.8.4.4"]
    pages = figures(store, "page")["reputation"]
    assert pages["Q3"] < pages["Q4"]
    assert figures(store, "property", worst_first=True).index[0] == "P21"
    assert figures(store, "country").loc["US", "reverted"] == 10
    assert list(figures(store, "page", class_id="Q6").index) == ["Q2", "Q4"]
    levels = kbquality.explain_reputation("8.8.8.200", store=store).levels
    assert list(levels["record"]) == ["account ip", "range 8.8.0.0/16", "range 8.8.8.0/24", "8.8.8.200"]


def test_categories_have_a_record(wiki, load, store):
    page = wiki.page("Rocket")
    page.save("Ada", "text [[Category:Space travel]]")
    page.save("10.0.0.1", "")
    page.rollback("Ada")
    load()
    found = kbquality.explain_reputation("Category:Space_travel", store=store)
    assert (found.kind, found.edits, list(found.offences["revision_id"])) == ("category", 3, [2])


def test_content_that_survives_other_peoples_edits_earns_credit(wiki, load, store):
    for title, author in (("Kept", "Ada"), ("Lost", "Bo")):
        page = wiki.page(title)
        page.save(author, "alpha beta")
        for number in range(3):
            page.save(f"Other {number}", f"alpha beta {number}" if title == "Kept" else f"gamma {number}")
    load()
    editors = figures(store)
    assert editors.loc[["Ada", "Bo"], "kept"].tolist() == [1, 0]
    assert editors.loc["Ada", "reputation"] > editors.loc["Bo", "reputation"]


@pytest.mark.parametrize("fights_back", [True, False])
def test_a_ring_that_reverts_a_patroller_leaves_the_patroller_on_top(wiki, load, store, fights_back):
    ring = ["Sock A", "Sock B", "Sock C", "10.0.0.1", "10.0.1.1"]
    items = [wiki.item(f"Q{number}") for number in range(1, 41)]
    wiki.tick = timedelta(hours=6)
    for number, item in enumerate(items):
        item.edit(f"Regular {number % 8}", {"P31": "Q5"})
        item.edit(ring[number % 5], label="junk")
        item.rollback("Patroller")
        for value in "abc":
            item.edit("Patroller", {"P373": value})
    wiki.tick = timedelta(minutes=1)
    wiki.now += timedelta(days=31)
    for number, item in enumerate(items[:15]):
        item.undo(ring[number % 5])
        if fights_back:
            item.rollback("Patroller")
    load()
    editors = figures(store)
    assert editors.loc["Patroller", "reverted"] == 15
    assert editors.index[0] == "Patroller"
    assert set(editors.index[-5:]) == set(ring)
    offences = kbquality.explain_reputation("patroller", store=store).offences
    assert offences["weight"].max() < 0.05
    assert set(offences["reinstated"]) == {fights_back}


def test_self_reverts_and_good_faith_reverts_are_no_offence(wiki, load, store):
    page = wiki.page("Rocket")
    first = page.save("Ada", "a")
    page.save("Bo", "a b")
    page.undo("Bo")
    page.save("Cy", "a c")
    page.save("Ada", first.content, "Reverted [[WP:AGF|good faith]] edits by [[Special:Contributions/Cy|Cy]]")
    load()
    assert figures(store)["damage"].tolist() == [0, 0, 0]


def test_later_history_never_changes_an_earlier_figure(empty, tmp_path):
    wiki = simulate(60, visits=12, months=5, seed=4).wiki
    edits = sorted(wiki.edits, key=lambda edit: edit.time)
    dates = sorted(edit.time for edit in random.Random(0).sample(edits[100:], 3))

    def everything(store, date):
        return pd.concat([figures(store, kind, as_of=date) for kind in KINDS[:-1]]).drop(columns="label")

    store, at_the_time = empty(), []
    for number, date in enumerate(dates):
        so_far = [edit for edit in wiki.edits if edit.time <= date]
        kbquality.load(wiki.write(tmp_path / f"{number}.xml", so_far), store=store)
        at_the_time.append(everything(store, date))
    assert at_the_time[-1]["reverted"].sum() > 20
    whole = wiki.write(tmp_path / "whole.xml")
    kbquality.load(whole, store=store)
    step_by_step = everything(store, None)
    kbquality.load(whole, store=empty())
    pd.testing.assert_frame_equal(everything(store, None).sort_index(), step_by_step.sort_index())
    for date, expected in zip(dates, at_the_time, strict=True):
        pd.testing.assert_frame_equal(everything(store, date).sort_index(), expected.sort_index())


def test_a_backfill_gives_the_figures_of_one_load(empty, tmp_path):
    wiki = simulate(30, visits=10, months=3, seed=1).wiki
    store = empty()
    kbquality.load(wiki.write(tmp_path / "whole.xml"), store=store)
    expected = figures(store).sort_index()
    empty()
    for name, is_late in (("late", True), ("early", False)):
        part = [edit for edit in wiki.edits if (edit.id > wiki.last_id // 2) == is_late]
        kbquality.load(wiki.write(tmp_path / f"{name}.xml", part), store=store)
        found = figures(store)
    pd.testing.assert_frame_equal(found.sort_index(), expected)


def test_what_is_missing_is_said(wiki, load, store, kbq):
    with pytest.raises(KbqError, match="Nothing is loaded"):
        figures(store)
    wiki.item("Q1").edit("Ada", {"P31": "Q5"})
    wiki.now += timedelta(days=40)
    wiki.item("Q5").edit("Bo", label="human")
    load()
    for subject, as_of, sentence in [
        ("Nobody", None, 'named "Nobody"'),
        ("10.1.2.3", None, "10.1.2.0/24"),
        ("Bo", "2020-01", "no record yet on 2020-01-31"),
        ("Ada", "2019", "history starts on 2020-01-01"),
        ("Ada", "soon", "not a date"),
        ("Q5", None, "--kind"),
    ]:
        with pytest.raises(KbqError, match=sentence):
            kbquality.explain_reputation(subject, store=store, as_of=as_of)
    assert "reputation of" in kbq(store, "reputation", "Q5", "--kind", "class").stdout
    assert kbq(store, "reputation", "--format", "csv").stdout.startswith("name,account,reputation")


def test_thousands_of_offences_in_one_month(store, wiki, load):
    wiki.tick = timedelta(seconds=1)
    for number in range(100):
        item = wiki.item(f"Q{number + 1}")
        item.edit("Ada", label="sound")
        for spoiled in range(100):
            item.edit("Mallory", label=f"junk {spoiled}")
        item.rollback("Ada")
    load()
    assert figures(store).loc["Mallory", "damage"] == pytest.approx(10_000, rel=0.01)
