import csv
import io
import json
import re
from datetime import timedelta

import networkx
import pandas as pd
import pytest
from shared_data import shared

import kbquality
from kbquality import KbqError
from kbquality.changes.summary import parse_summary
from kbquality.vandalism.analyses import ANALYSES


@pytest.fixture
def story(wiki, load):
    """Q1 is a person and Q2 a peak. Each named edit shows one rule."""
    person, peak, edits = wiki.item("Q1"), wiki.item("Q2"), {}
    wiki.item("Q77").edit("ClassBot", {"P279": "Q8502"}, label="peak")
    person.edit("Ada", {"P31": "Q5"}, label="Person")
    peak.edit("Ada", {"P31": "Q77"}, label="Peak")
    edits["missed"] = peak.edit("8.8.8.8", {"P17": "Q666"})
    edits["first"] = person.edit("8.8.8.8", label="=1+1", language="de")
    edits["second"] = person.edit("8.8.8.8", {"P21": "Q9"})
    person.rollback("Bo")
    wiki.now = wiki.now.replace(month=3)
    edits["temporary"] = person.edit("~2026-1-2", description="junk")
    person.rollback("Bo")
    edits["undone"] = peak.edit("Cy", {"P2044": "1"})
    peak.undo("Bo")
    edits["batch"] = peak.edit("Cy", {"P2044": "2"})
    note = "([[:toollabs:editgroups/b/EG/abc|details]])"
    peak.save("Bo", peak.edits[-2].content, f"/* undo:0||{edits['batch'].id}|Cy */ {note}")
    edits["bot"] = peak.edit("Talbot", {"P2044": "3"})
    peak.rollback("Bo")
    sandbox = wiki.item("Q4115189")
    sandbox.edit("Ada", label="sandbox")
    sandbox.edit("8.8.8.8", label="test")
    sandbox.rollback("Bo")
    wiki.page("Talk:Q1", 1).save("Ada", "hello")
    wiki.now = wiki.now.replace(month=6)
    edits["new"] = peak.edit("9.9.9.9", description="a peak")
    load()
    return {name: edit.id for name, edit in edits.items()}


def analysis(store, name, **options):
    return kbquality.analyse_vandalism(name, store=store, **options)[name]


def test_the_analyses_of_a_story(story, store):
    tables = {
        name: rows.to_dict("records") for name, rows in kbquality.analyse_vandalism(store=store).items()
    }
    assert tables["summary"] == [
        {"revisions": 14, "groups": 13, "pages": 2, "reverted": 5, "vandalism": 3, "vandalism_cases": 2}
        | {"undo_restore": 1, "good_faith": 0, "batch_undo": 1, "revert_war": 0, "unknown": 1}
    ]
    months = [(row["month"], row["revisions"], row["text"], row["vandalism"]) for row in tables["months"]]
    assert months[:3] == [("2020-01", 6, 1, 2), ("2020-02", 0, 0, 0), ("2020-03", 7, 1, 1)]
    assert tables["items"] == [
        {"page": "Q1", "name": "Person (Q1)", "cases": 2, "vandalism": 3, "revisions": 6}
    ]
    shares = [(row["category"], row["vandalised_share"], row["edited_share"]) for row in tables["categories"]]
    assert shares == [("People", 1, 0.5), ("Places", 0, 0.5)]
    content = [(row["content_type"], row["unregistered"], row["registered"]) for row in tables["content"]]
    assert content == [("text", 2, 0), ("statement", 1, 0), ("misc", 0, 0)]
    assert [tables["editors"][0][name] for name in ("revisions", "vandals", "repeats")] == [5, 2, 1]
    assert [(row["user"], row["vandalism"]) for row in tables["offenders"]] == [("8.8.8.8", 2)]
    assert [tables["baseline"][0][name] for name in ("precision", "recall", "f1")] == [3 / 4, 1, 6 / 7]
    assert [tables["time_to_revert"][0][name] for name in ("median_minutes", "within_1_minute")] == [1, 2 / 3]
    assert [(row["property"], row["rate"]) for row in tables["properties"]] == [("P21", 1)]
    assert [(row["language"], row["rate"]) for row in tables["languages"]] == [("de", 1), ("en", 0.5)]
    assert [(row["revision_id"], row["value"]) for row in tables["missed"]] == [(story["missed"], "Q666")]
    assert tables["wars"] == []


def test_selections(story, store, tmp_path):
    def counts(**options):
        return analysis(store, "summary", **options).loc[0, ["revisions", "vandalism"]].tolist()

    assert counts(class_id="Q8502") == [8, 0]
    assert counts(since="2020-03", until="2020-03-01") == [7, 1]
    assert counts(sandboxes=["q1"]) == [8, 0]
    assert counts(bots=[]) == [16, 4]
    (tmp_path / "bots.txt").write_text("ClassBot\nbo\n")
    assert counts(bots=tmp_path / "bots.txt") == [10, 4]
    assert analysis(store, "items", label="undo_restore")["page"].tolist() == ["Q2"]
    nothing_damaged = kbquality.analyse_vandalism(store=store, since="2020-06")
    assert nothing_damaged["items"].empty
    assert nothing_damaged["baseline"]["precision"].isna().all()
    for options, sentence in [
        ({"since": "2021"}, "runs from 2020-01-01 to 2020-06-01"),
        ({"since": "2021", "until": "2020"}, "is after"),
        ({"class_id": "Q404"}, "Q404"),
    ]:
        with pytest.raises(KbqError, match=sentence):
            counts(**options)


def test_answers_follow_changes_to_the_graph(story, wiki, load, store):
    assert analysis(store, "summary").loc[0, "revisions"] == 14
    load([wiki.item("Q1").edit("Ada", label="later")])
    assert analysis(store, "summary").loc[0, "revisions"] == 15
    kbquality.query("MATCH (user:User {name: 'Ada'}) SET user.kind = 'bot'", store=store, write=True)
    assert analysis(store, "summary").loc[0, "revisions"] == 12


def test_wars_are_cycles_on_one_page_at_one_time(wiki, load, store):
    ring, chain = wiki.page("Ring"), wiki.page("Chain")
    for page in (ring, chain):
        page.save("Di", "start")
        page.save("Ada", "disputed")
        page.undo("Bo")
        page.undo("Cy")
    ring.undo("Ada")
    wiki.now += timedelta(days=40)
    chain.undo("Ada")
    load()
    wars = analysis(store, "wars")
    assert wars[["page", "editors", "reverts"]].values.tolist() == [["Ring", ["Ada", "Bo", "Cy"], 3]]
    assert analysis(store, "summary").loc[0, "revert_war"] == 4
    assert analysis(store, "items", label="reverted", drop_wars=True)["vandalism"].tolist() == [1, 1]


def test_without_summaries_vandalism_is_unavailable_not_zero(wiki, load, store, kbq, tmp_path):
    page = wiki.page("Rocket")
    for user, text in (("Ada", "a"), ("10.0.0.1", "junk"), ("Ada", "a")):
        page.save(user, text)
    load()
    assert analysis(store, "summary").loc[0, ["reverted", "vandalism"]].tolist() == [1, None]
    refused = kbq(store, "vandalism")
    assert refused.returncode == 1
    assert "--label reverted" in refused.stderr
    assert "unavailable" in kbq(store, "vandalism", "--label", "reverted").stdout
    kbquality.export_corpus(tmp_path / "corpus.csv", store=store)
    assert pd.read_csv(tmp_path / "corpus.csv")["rollback"].isna().all()


def test_the_command_prints_every_analysis(story, store, kbq):
    assert list(json.loads(kbq(store, "vandalism", "--format", "json").stdout)) == list(ANALYSES)
    assert "Person (Q1)" in kbq(store, "vandalism").stdout
    assert kbq(store, "vandalism", "time-to-revert", "--format", "csv").stdout.startswith("editors,vandalism")
    assert set(ANALYSES) <= set(re.findall(r"\w+", kbq(store, "vandalism", "--help").stdout))


def test_the_corpus_is_exported_in_three_formats(story, store, kbq, tmp_path):
    rows = {
        int(row["revision_id"]): row
        for row in csv.DictReader(io.StringIO(kbq(store, "export", "corpus").stdout))
    }
    labels = {name: rows[revision]["label"] for name, revision in story.items() if revision in rows}
    assert labels == dict.fromkeys(("first", "second", "temporary"), "vandalism") | {
        "missed": "good",
        "undone": "reverted",
        "batch": "batch_undo",
        "new": "unknown",
    }
    assert rows[story["second"]]["group_id"] == str(story["first"])

    kbquality.export_corpus(tmp_path / "corpus.parquet", store=store)
    table = pd.read_parquet(tmp_path / "corpus.parquet").set_index("revision_id")
    assert list(table.index) == list(rows)
    assert table.loc[story["first"], ["seconds_to_revert", "reverted_by"]].tolist() == [120, "Bo"]

    kbquality.export_corpus(tmp_path / "cup", "wsdm", store=store)
    meta, truth = ((tmp_path / "cup" / name).read_text().splitlines() for name in ("meta.csv", "truth.csv"))
    assert meta[0].startswith("REVISION_ID,REVISION_SESSION_ID,USER_COUNTRY_CODE,USER_CONTINENT_CODE")
    assert f"{story['second']},{story['first']},US,,,,,," in meta
    assert truth[0] == "REVISION_ID,ROLLBACK_REVERTED,UNDO_RESTORE_REVERTED"
    assert {f"{story['first']},T,F", f"{story['undone']},F,T", f"{story['missed']},F,F"} < set(truth)
    assert len(truth) - 1 == len(rows) - 1  # the edit that is too new to judge is left out

    with pytest.raises(KbqError, match="csv, parquet, wsdm"):
        kbquality.export_corpus(tmp_path / "corpus.xlsx", store=store)


def test_the_revert_network_is_graphml(story, store, kbq, tmp_path):
    assert kbq(store, "export", "graph", tmp_path / "reverts.graphml").returncode == 0
    network = networkx.read_graphml(tmp_path / "reverts.graphml")
    names = dict(network.nodes(data="name"))
    edges = {(names[a], names[b], data["weight"], data["edits"]) for a, b, data in network.edges(data=True)}
    assert edges == {
        ("Bo", "8.8.8.8", 1, 2),
        ("Bo", "~2026-1-2", 1, 1),
        ("Bo", "Cy", 2, 2),
        ("Bo", "Talbot", 1, 1),
    }


def named_kind(comment):
    """A reading of Wikidata's wordings that shares nothing with the product's."""
    wordings = {
        "undo": r"/\* undo:|Und(o|id) revision \d",
        "restore": r"/\* restore:|Restored? revision \d|Reverted to revision \d",
        "rollback": r"Reverted (\d+ )?edit(s|\(s\))? by",
    }
    return next((kind for kind, pattern in wordings.items() if re.match(pattern, comment)), None)


def test_every_revert_that_the_real_items_name_is_read_as_such(items_store):
    rows = kbquality.query(
        "MATCH (r:Revision) WHERE r.comment IS NOT NULL "
        "RETURN r.id AS id, r.comment AS comment, "
        "COLLECT { MATCH (r)-[l:REVERTS]->() RETURN DISTINCT l.kind } AS kinds",
        store=items_store,
    )
    named = {
        row.id: (named_kind(row.comment), row.kinds) for row in rows.itertuples() if named_kind(row.comment)
    }
    assert len(named) > 250
    assert {revision: pair for revision, pair in named.items() if [pair[0]] != pair[1]} == {}


def test_every_revert_in_the_researchers_list_is_read_as_such():
    table = pd.read_csv(shared("wikidata/revision-lists/reverted_edit.csv"), dtype=str)
    comments = table.drop_duplicates("revision_id")["comment"].dropna()
    named = [(comment, named_kind(comment)) for comment in comments if named_kind(comment)]
    assert len(named) > 1000
    misread = [
        comment
        for comment, kind in named
        if getattr(parse_summary(comment, True).revert, "kind", None) != kind
    ]
    assert misread == []


def test_pages_without_summaries_do_not_pass_for_free_of_vandalism(wiki, load, store, tmp_path):
    bare, worded = wiki.page("Bare"), wiki.page("Worded")
    for number in range(20):
        bare.save(*(("10.0.0.1", f"junk {number}") if number % 2 else ("Ada", "a")))
    wiki.now += timedelta(days=400)
    worded.save("Ada", "a")
    worded.save("10.0.0.1", "junk")
    worded.rollback("Ada")
    load()
    assert analysis(store, "summary").loc[0, ["revisions", "vandalism"]].tolist() == [3, 1]
    assert analysis(store, "summary", label="reverted").loc[0, "revisions"] == 23
    assert analysis(store, "summary", until="2020").loc[0, "vandalism"] is None
    kbquality.export_corpus(tmp_path / "corpus.csv", store=store)
    rows = pd.read_csv(tmp_path / "corpus.csv")
    assert rows["rollback"].isna().tolist() == (rows["page"] == "Bare").tolist()
