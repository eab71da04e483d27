"""`kbq completeness` on members listed by a real SPARQL server, whole or sampled, and on a missing class."""

import json

import pytest
from local_sparql import local_sparql
from mountain_wiki import mountains

import kbquality
from kbquality.errors import KbqError
from kbquality.graph.listings import read_listing, save_listing, saved_listings
from kbquality.simulation.wiki import SimulatedWiki
from kbquality.views.output import jsonable
from kbquality.views.terminal_progress import TerminalProgress

NOBODY = "http://127.0.0.1:1/query"
VOLCANOES = [f"Q{number}" for number in range(1000, 1040)]
SWISS = "SELECT ?item { ?item wdt:P17 wd:Q39 }"


@pytest.fixture(scope="module")
def today(tmp_path_factory):
    """A history file, and a service that knows more: a subclass, P361 and a member that is newer."""
    wiki = mountains(SimulatedWiki())
    wiki.item("Q900").edit("Ada", {"P31": "Q9", "P47": "Q1000"})
    file = wiki.write(tmp_path_factory.mktemp("wiki") / "history.xml")
    wiki.item("Q2").edit("Ada", {"P279": "Q1"}, label="volcano")
    wiki.item("Q50").edit("Ada", label="Alps")
    for item in VOLCANOES:
        wiki.item(item).edit("Ada", {"P31": "Q2", "P361": "Q50"})
    wiki.item("Q1000").edit("Ada", {"P31": ["Q2", "Q8"]})
    wiki.item("Q8").edit("Ada", {"P279": "Q7"})
    wiki.item("Q5000").edit("Ada", {"P31": "Q1", "P17": "Q40"})
    with local_sparql() as server:
        server.mirror(wiki)
        count = sum("P17" in page.edits[-1].content["claims"] for page in wiki.pages.values())
        yield file, {"endpoint": server.url, "wiki": "https://simulatedwiki.invalid"}, count


def test_members_tree_and_values_come_from_the_list_and_history_from_the_file(today, store):
    file, source, count = today
    kbquality.load(file, store=store, class_id="Q1", **source)

    def ask(class_id="Q1", **options):
        return kbquality.estimate_class(class_id, store=store, **options)

    result = ask()
    assert (result.members, result.sampled, result.scope.about) == (count, None, "wiki")
    assert "lacks 1 of them" in result.scope.text
    assert "volcano (Q2) with 40" in result.scope.text
    assert (ask("Q2").members, ask("Q2").title) == (40, "volcano (Q2)")
    assert ask("Q2").recommended == ask(None, members=VOLCANOES).recommended
    assert ask(direct=True).members == ask(exclude="Q2").members == count - 40
    assert ask(exclude="Q7").members == count - 1
    assert ask(as_of="2020-03").members < count / 2

    with pytest.raises(KbqError, match="no answer"):
        kbquality.break_down("Q1", "P361", store=store, endpoint=NOBODY)
    for endpoint in (None, NOBODY):  # asked once, then kept
        rows = kbquality.break_down("Q1", "P361", store=store, endpoint=endpoint).rows.set_index("value")
        assert rows["members"].to_dict() == {"Q50": 40, "(none)": count - 40}
        assert rows.loc["Q50", "label"] == "Alps"
    with pytest.raises(KbqError, match="knows 1 member but has no edit"):
        ask(where="P17=Q40")
    with pytest.raises(KbqError, match="has no member with P17=Q7"):
        ask(where="P17=Q7")

    ranked = kbquality.rank_classes(store=store).rows.set_index("class")
    assert tuple(ranked.loc["Q1", ["members", "size", "about"]]) == (count, result.recommended.size, "wiki")

    with pytest.raises(KbqError, match="no member list for this query"):
        ask(None, sparql=SWISS)
    kbquality.load(file, store=store, sparql=SWISS, **source)
    assert ask(None, sparql=f"{SWISS}\n").recommended == ask(where="P17=Q39").recommended


def test_a_sample_is_scaled_up_and_never_pooled(today, store, completeness):
    file, source, count = today
    kbquality.load(file, store=store, class_id="Q1", sample=120, by="P17", **source)
    with store.connect() as graph:  # as if fetched, which finds no edits elsewhere
        save_listing(graph, read_listing(graph, saved_listings(graph)[0]), elsewhere=False)

    def answers():
        found = [
            kbquality.estimate_class("Q1", store=store),
            kbquality.break_down("Q1", "P17", store=store).rows,
            kbquality.find_gaps("Q1", store=store).rows,
        ]
        return jsonable(found)

    alone = estimate, groups, gaps = answers()
    assert (estimate["members"], estimate["sampled"], estimate["scope"]["about"]) == (count, 120, "sample")
    assert [(row["value"], row["size"] is None) for row in groups] == [
        ("Q38", False),
        ("Q39", False),
        ("Q40", True),
    ]
    assert (groups[1]["members"], sum(row["sampled"] for row in groups)) == (100, 120)
    assert 119 <= gaps[0]["of"] <= 120
    kbquality.load(file, store=store)
    again = answers()
    again[0]["scope"] = estimate["scope"]  # it gives the span of the store's history
    assert again == alone

    text = " ".join(completeness(store, "--class", "Q1").stdout.split())
    assert f"{count} members, from a sample of 120;" in text
    assert "--sample 0" in text
    few = json.loads(completeness(store, "--class", "Q2", "--format", "json").stdout)
    assert (few["members"], few["verdict"], few["series"]) == (40, "too little data", [])
    assert {figure for each in few["estimates"].values() for figure in each.values()} == {None}
    assert "a figure needs 30" in few["explanation"]
    assert "a figure needs 30" in completeness(store, "--class", "Q2", "--gaps").stderr
    assert "from a sample" in completeness(store, "--class", "Q1", "--missing", "P18").stderr
    ranked = kbquality.rank_classes(store=store).rows.set_index("class")
    assert tuple(ranked.loc["Q1", ["size", "about"]]) == (estimate["recommended"]["size"], "sample")
    assert ranked.loc["Q9", "about"] == "store"

    kbquality.load(file, store=store, class_id="Q1", **source)
    whole = kbquality.estimate_class("Q1", store=store)
    assert whole.sampled is None
    assert estimate["recommended"]["low"] < whole.recommended.size < estimate["recommended"]["high"]


def test_a_class_that_is_not_loaded_is_offered(today, store, completeness, monkeypatch):
    file, source, _ = today
    question = ("--class", "Q2", "--where", "P361=Q50", "--endpoint", source["endpoint"])
    command = f"kbq load {' '.join(question)} --store {store.folder}"
    for reply in (None, "", "n"):
        monkeypatch.setattr(TerminalProgress, "ask", lambda *_, reply=reply: reply)
        done = completeness(store, *question)
        assert (done.returncode, done.stderr.endswith(f"{command}\n")) == (1, True)

    asked, load = [], kbquality.load
    monkeypatch.setattr(TerminalProgress, "ask", lambda _, text: asked.append(text) or "Y")
    # The file stands in for the wiki's API.
    monkeypatch.setattr(kbquality, "load", lambda **options: load(file, wiki=source["wiki"], **options))
    assert json.loads(completeness(store, *question, "--format", "json").stdout)["members"] == 40
    assert [command in text for text in asked] == [True]


def test_undated_statements_count_today_and_at_no_date(store, wiki, load, tmp_path):
    wiki.database = "wikidatawiki"
    (table := tmp_path / "triples.csv").write_text(
        "subject,predicate,object\nQ11,P31,Q1\nQ11,P17,Q39\nQ12,P31,Q1\n", encoding="utf-8"
    )
    kbquality.load(table, store=store)
    with pytest.raises(KbqError, match=r"knows 2 members but has no edit.*kbq load --class Q1"):
        kbquality.estimate_class("Q1", store=store)
    rows = kbquality.find_gaps("Q1", store=store).rows
    assert rows[rows["kind"] != "label"][["kind", "key", "items"]].to_numpy().tolist() == [
        ["property", "P31", []],
        ["property", "P17", ["Q12"]],
    ]

    wiki.item("Q13").edit("Ada", {"P31": "Q1", "P17": "Q39"})
    load()
    now = kbquality.estimate_class("Q1", store=store)
    assert (now.members, now.recommended.size) == (3, None)
    assert "no history of 2 of the 3" in now.explanation
    assert kbquality.estimate_class("Q1", store=store, where="P17=Q39").members == 2
    assert kbquality.estimate_class("Q1", store=store, as_of="2030").members == 1
