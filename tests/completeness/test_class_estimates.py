"""`kbq completeness` on a simulated wiki of known size and on real history."""

import csv
import io
import json
from xml.etree import ElementTree

import pytest
from mountain_wiki import SIZE, WELL_KNOWN, mountains

import kbquality
from kbquality.classes import snapshot
from kbquality.simulation.wiki import SimulatedWiki
from kbquality.views.completeness_plot import plot_svg
from kbquality.views.output import jsonable

ARTICLE = "Q13442814"


@pytest.fixture(scope="module")
def mountain_store(empty, tmp_path_factory):
    """On the shared server, so no test of this file may ask for `store`."""
    store = empty()
    kbquality.load(mountains(SimulatedWiki()).write(tmp_path_factory.mktemp("wiki") / "all.xml"), store=store)
    return store


def test_the_interval_holds_the_known_size(mountain_store):
    thin = kbquality.estimate_class("Q1", store=mountain_store, where="P17=Q38", truth=SIZE - WELL_KNOWN)
    assert thin.verdict == "incomplete"
    assert thin.members < thin.recommended.low < SIZE - WELL_KNOWN < thin.recommended.high
    assert thin.phi["recommended"] < thin.phi["distinct"]
    full = kbquality.estimate_class("Q1", store=mountain_store, where="P17=Q39")
    assert (full.verdict, full.members) == ("complete", WELL_KNOWN)


def test_a_breakdown_has_each_groups_own_figures_thinnest_first(mountain_store):
    rows = kbquality.break_down("Q1", "P17", store=mountain_store).rows
    assert list(rows["value"]) == ["Q38", "Q39"]
    for row in rows.itertuples():
        alone = kbquality.estimate_class("Q1", store=mountain_store, where={"P17": row.value})
        assert (row.verdict, row.size, row.rho) == (
            alone.verdict,
            alone.recommended.size,
            alone.recommended.rho,
        )
    assert list(kbquality.break_down("Q1", "P17", store=mountain_store, min_members=101).rows["value"]) == [
        "Q38"
    ]


def test_reading_in_chunks_changes_nothing(mountain_store, monkeypatch):
    def answers():
        return jsonable(
            [ask("Q1", store=mountain_store) for ask in (kbquality.estimate_class, kbquality.find_gaps)]
        )

    whole = answers()
    monkeypatch.setattr(snapshot, "CHUNK", 70)
    assert answers() == whole


def test_json_has_the_contracts_keys_and_takes_an_address(kbq, mountain_store):
    done = kbq(
        mountain_store, "completeness", "--class", "https://www.wikidata.org/wiki/Q1", "--format", "json"
    )
    result = json.loads(done.stdout)
    assert {"class", "members", "observed", "periods", "scope", "verdict", "series"} <= set(result)
    assert (result["class"], result["periods"], len(result["series"])) == ("Q1", 36, 36)
    assert result["forecast"]["growth_chance"] is not None
    for name in ("jack1", "jack2", "chao92", "sor", "good_turing"):
        assert set(result["estimates"][name]) == {"size", "low", "high", "rho"}
        assert result["estimates"][name]["low"] >= result["members"]


def test_the_text_leads_with_the_verdict_and_the_page_keeps_a_label_as_text(
    completeness, mountain_store, tmp_path
):
    page = tmp_path / "plot.html"
    done = completeness(mountain_store, "--class", "q1", "--truth", SIZE, "--backtest", "--plot", page)
    assert done.stdout.splitlines()[0].endswith("(Q1): incomplete")
    for part in ("lower bound", "about the store", "█", "phi", "overtaken", "\nforecast "):
        assert part in done.stdout
    assert "\x1b" not in done.stdout
    html = page.read_text(encoding="utf-8")
    assert "<svg" in html
    assert "&lt;script&gt;" in html
    assert "<script" not in html


def test_plots(mountain_store, tmp_path):
    result = kbquality.estimate_class("Q1", store=mountain_store, truth=SIZE)
    words = "".join(ElementTree.fromstring(plot_svg(result)).itertext())
    for part in ('<script>alert("$x^$")</script>', "True size", "Seen only once", "95% interval", "Jack1"):
        assert part in words
    kbquality.save_plot(result, tmp_path / "plot.PNG")
    assert (tmp_path / "plot.PNG").read_bytes().startswith(b"\x89PNG")


def test_rankings_and_gaps_print_rows(completeness, mountain_store):
    done = completeness(mountain_store, "--all", "--format", "csv")
    (row,) = csv.DictReader(io.StringIO(done.stdout))
    assert (row["class"], row["label"][:2], row["verdict"]) == ("Q1", "'=", "incomplete")
    assert "about the store" in done.stderr
    assert "1 more" in completeness(mountain_store, "--class", "Q1", "--by", "P17", "--limit", 1).stdout
    assert "reference  P31" in completeness(mountain_store, "--class", "Q1", "--gaps").stdout
    done = completeness(
        mountain_store, "--class", "Q1", "--missing", "label:de", "--limit", 2, "--format", "json"
    )
    assert [set(row) for row in json.loads(done.stdout)] == [{"item", "label"}] * 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "Say which class"),
        ("--class mountain", '"mountain" is not the id of an item'),
        ("--class Q1", "Nothing is loaded"),
        ("--class Q1 --class Q2", "Give --class once"),
        ("--class Q1 --where P17", "--where takes a property and an item"),
        ("--where P17=Q39 --direct", "--direct is about"),
        ("--class Q1 --all", "--class does not go with --all"),
        ("--class Q1 --by P17 --truth 0", "--truth does not go with --by"),
        ("--class Q1 --usual 0.5", "--usual goes only with --gaps"),
        ("--class Q1 --protocol paper --no-bots", "counts every edit"),
        ("--class Q1 --period 0", "whole number of days"),
        ("--class Q1 --plot plot.gif", ".png, .svg or .html"),
        ("--class Q1 --missing colour", "--missing takes"),
    ],
)
def test_a_slip_gets_one_sentence_and_starts_no_server(completeness, tmp_path, arguments, message):
    store = kbquality.Store(tmp_path / "store")
    done = completeness(store, *arguments.split())
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert message in done.stderr
    assert not store.folder.exists()


def test_the_papers_protocol_gives_the_known_answers(taxon_store):
    result = kbquality.estimate_class(ARTICLE, store=taxon_store, protocol="paper")
    assert (result.members, result.periods, result.observed) == (9_789, 81, 5_517)
    assert result.series["f1"].iloc[-1] == 2_631
    known = {"jack1": 8_115.52, "good_turing": 7_196.23, "chao92": 8_226.30, "sor": 6_558.27}
    assert {name: result.estimates[name].size for name in known} == pytest.approx(known, abs=0.005)
    assert kbquality.estimate_class(where="P1433=Q220370", store=taxon_store).members == 963


def test_no_default_estimate_is_below_the_members_and_the_ranking_agrees(taxon_store):
    result = kbquality.estimate_class(ARTICLE, store=taxon_store)
    assert (
        min(each.low for each in [result.recommended, *result.estimates.values()]) >= result.members == 9_789
    )
    assert result.forecast == kbquality.estimate_class(ARTICLE, store=taxon_store, protocol="paper").forecast
    rows = kbquality.rank_classes(store=taxon_store).rows.set_index("class")
    assert tuple(rows.loc[ARTICLE, ["verdict", "size"]]) == (result.verdict, result.recommended.size)
    judged = rows[rows["verdict"] != "too little data"]
    assert judged["rho"].is_monotonic_increasing
    assert judged["members"].min() > 1  # one much-edited item is not a complete class


def test_taxon_articles_were_not_complete_in_august_2019(taxon_store):
    result = kbquality.estimate_class(ARTICLE, store=taxon_store, as_of="2019-08-31")
    assert result.members < 9_789 / 2
    assert result.verdict == "driven by imports"
    assert result.forecast.growth_chance > 0.5
