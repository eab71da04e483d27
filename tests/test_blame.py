import copy
import json
from datetime import timedelta

import pytest

import kbquality
from kbquality import KbqError


def blamed(store, **options):
    return kbquality.blame("Q1", store=store, **options).set_index("property")


def test_whoever_puts_a_value_back_is_not_its_author(wiki, load, store, kbq):
    item = wiki.item("Q1")
    item.edit(
        "Ada", {"P1": "rolled back", "P2": "retyped", "P3": "referenced", "P4": "dropped", "P5": "first"}
    )
    item.edit("10.0.0.1", {"P1": "junk"})
    item.rollback("Patroller")
    item.edit("10.0.0.2", {"P2": None})
    item.edit("Bo", {"P4": None, "P5": "second"})
    item.edit("Cy", {"P2": "retyped"})
    entity = copy.deepcopy(item.edits[-1].content)
    entity["claims"]["P3"][0]["references"] = [{"snaks": {"P248": [entity["claims"]["P1"][0]["mainsnak"]]}}]
    item.save("Librarian", entity)
    wiki.now += timedelta(days=400)
    again = item.edit("Di", {"P4": "dropped"})
    load()
    rows = blamed(store)
    assert rows["author"].to_dict() == {"P1": "Ada", "P2": "Ada", "P3": "Ada", "P4": "Di", "P5": "Bo"}
    assert rows["restored_by"].dropna().to_dict() == {"P1": "Patroller", "P2": "Cy"}
    assert rows["earlier_values"].to_dict() == {"P1": ["junk"], "P2": [], "P3": [], "P4": [], "P5": ["first"]}
    assert list(rows.index[rows["referenced"]]) == ["P3"]
    assert rows.loc["P4", "diff"] == f"https://simulatedwiki.invalid/w/index.php?diff={again.id}"
    assert rows.loc["P4", "trust"] < rows.loc["P5", "trust"]

    during = blamed(store, as_of=item.edits[1].time)
    assert during.loc["P1", ["value", "author", "earlier_values"]].tolist() == [
        "junk",
        "10.0.0.1",
        ["rolled back"],
    ]
    printed = json.loads(kbq(store, "blame", "q1", "--property", "p4", "--format", "json").stdout)
    assert [(row["author"], row["revision_id"]) for row in printed] == [("Di", again.id)]
    assert "junk" in kbq(store, "blame", "Q1").stdout


def test_a_vandals_value_is_trusted_less_than_a_regulars(wiki, load, store):
    item = wiki.item("Q1")
    item.edit("Ada", {"P1": "sound"})
    item.edit("10.0.0.1", {"P2": "doubtful"})
    item.edit("Ada", label="thing")
    for _ in range(3):
        item.edit("10.0.0.1", label="junk")
        item.rollback("Ada")
    load()
    trust = blamed(store)["trust"]
    assert trust["P2"] < 0.6 < 0.9 < trust["P1"]


def test_a_value_that_came_across_a_gap_has_no_author(wiki, load, store):
    item = wiki.item("Q1")
    edits = [item.edit("Ada", {"P1": "a"}), item.edit("Bo", {"P2": "b"}), item.edit("Cy", label="c")]
    load(edits[::2])
    rows = blamed(store)
    assert rows["author"].dropna().to_dict() == {"P1": "Ada"}
    assert list(rows["diff"].isna()) == [False, True]


def test_what_is_missing_is_said(wiki, load, store):
    wiki.item("Q1").edit("Ada", {"P31": "Q5"})
    load(stubs=True)
    wiki.now += timedelta(days=40)
    merged = wiki.item("Q2")
    load([merged.edit("Ada", {"P31": "Q5"}), merged.redirect("Ada", "Q1")])
    for item, as_of, sentence in [
        ("Q1", None, "without content"),
        ("Q5", None, "not in this store"),
        ("Q2", None, "merged into Q1"),
        ("Q2", "2020-01", "starts on 2020-02-10"),
        ("mountain", None, "not the id"),
    ]:
        with pytest.raises(KbqError, match=sentence):
            kbquality.blame(item, store=store, as_of=as_of)


def test_real_vandalism_does_not_take_a_statement_from_its_author(items_store):
    (row,) = kbquality.blame("Q22686", "P31", store=items_store).itertuples()
    assert (row.value, row.author, row.set_at.year) == ("Q5", "Dexbot", 2013)
    assert len(row.earlier_values) > 5
