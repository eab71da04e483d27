"""Who is a member and what is a mention, as short stories on a real graph."""

import copy
from datetime import UTC, datetime, timedelta

import pytest
from mountain_wiki import mountains

import kbquality
from kbquality.classes.members import member_ids
from kbquality.errors import KbqError
from kbquality.views.completeness import estimate_text
from kbquality.views.output import jsonable

MONTH = timedelta(days=30)
VANDAL = "192.0.2.1"


def ids(store, class_id=None, **options):
    """No member has P9999, so all of them are listed."""
    return set(kbquality.items_to_fix(class_id, "P9999", store=store, **options)["item"])


def sightings(store, class_id, **options):
    """For a class of one: the periods in which it was seen, counted from the first."""
    periods = kbquality.estimate_class(class_id, store=store, **options).series["period"]
    return (periods - periods.min()).tolist()


def test_subclasses_cycles_exclusions_and_conditions(wiki, load, store):
    wiki.item("Q1").edit("Ada", {"P279": "Q3"}, label="mountain")
    wiki.item("Q2").edit("Ada", {"P279": "Q1"}, label="volcano")
    wiki.item("Q3").edit("Ada", {"P279": "Q2"}, label="stratovolcano")
    wiki.item("Q11").edit("Ada", {"P31": "Q1", "P17": "Q39", "P361": "Q50"})
    wiki.item("Q12").edit("Ada", {"P31": "Q2", "P17": "Q39"})
    wiki.item("Q13").edit("Ada", {"P31": "Q3", "P17": "Q38"})
    wiki.item("Q14").edit("Ada", {"P31": ["Q1", "Q3"]})
    wiki.item("Q15").edit("Ada", {"P31": "Q9", "P17": "Q39"})
    wiki.now += MONTH
    wiki.item("Q16").edit("Ada", {"P31": "Q9"})
    load()

    with store.loaded() as loaded:
        assert member_ids(loaded, "q1") == ["Q11", "Q12", "Q13", "Q14"]
    for as_of in (None, "2020-01-15"):  # today's links, and the statements of a date
        assert ids(store, "Q1", as_of=as_of) == {"Q11", "Q12", "Q13", "Q14"}
        assert ids(store, "Q1", as_of=as_of, direct=True) == {"Q11", "Q14"}
        assert ids(store, "Q1", as_of=as_of, exclude="Q2") == {"Q11"}
    assert ids(store, "Q1", exclude=["Q3"]) == {"Q11", "Q12"}
    assert ids(store, "Q1", where="P17=Q39") == {"Q11", "Q12"}
    assert ids(store, "Q1", where={"P17": "Q39", "P361": "Q50"}) == {"Q11"}
    assert ids(store, where="p17=q39") == {"Q11", "Q12", "Q15"}
    assert ids(store, members=["Q12", "Q13"], where="P17=Q39") == {"Q12"}

    result = kbquality.estimate_class("Q1", store=store)
    assert (result.class_, result.label, result.members) == ("Q1", "mountain", 4)
    assert "the largest: stratovolcano (Q3) with 2, volcano (Q2) with 1" in result.scope.text
    assert "tree is not loaded" in kbquality.estimate_class("Q9", store=store).scope.text
    paper = kbquality.estimate_class("Q1", store=store, protocol="paper")
    assert (paper.members, paper.observed, paper.verdict) == (2, 0, "too little data")
    assert "2 members, 0 of them mentioned" in estimate_text(paper)
    counts = kbquality.rank_classes(store=store).rows.set_index("class")["members"].to_dict()
    assert counts == {"Q1": 4, "Q2": 4, "Q3": 4, "Q9": 2}

    for options, message in [
        ({"class_id": "Q77"}, 'no member of Q77.*"kbq load FILE"'),
        ({"class_id": "Q1", "where": "P17=Q7"}, "no member with P17=Q7"),
        ({"class_id": "Q1", "exclude": "Q1"}, "leave nothing"),
        ({"where": "P17=Q38", "exclude": "Q3"}, "leaves no member"),
        ({"class_id": "Q1", "as_of": "2019"}, "starts on 2020-01-01"),
        ({"members": ["Q404"]}, "no history of any listed member"),
    ]:
        with pytest.raises(KbqError, match=message):
            kbquality.estimate_class(store=store, **options)


def test_only_the_best_rank_makes_a_member(wiki, load, store):
    for item, ranks in {"Q11": ("normal", "preferred"), "Q12": ("deprecated", "normal")}.items():
        entity = copy.deepcopy(wiki.item(item).edit("Ada", {"P31": ["Q1", "Q2"]}).content)
        for statement, rank in zip(entity["claims"]["P31"], ranks, strict=True):
            statement["rank"] = rank
        wiki.item(item).save("Ada", entity)
    wiki.item("Q13").edit("Ada", {"P31": ["Q1", "Q2"]})
    wiki.now += MONTH
    wiki.item("Q13").edit("Ada", {"P31": "Q2"})
    load()

    assert ids(store, "Q1", as_of="2020-01-15") == {"Q13"}
    assert ids(store, "Q2") == ids(store, "Q2", as_of="2020-01-15") == {"Q11", "Q12", "Q13"}


def test_a_mention_is_a_creation_or_a_change_to_an_item_valued_statement(wiki, load, store):
    member, other = wiki.item("Q11"), wiki.item("Q99")
    member.edit("Ada", {"P31": "Q1"})
    other.edit("Ada", label="other")
    for page, user, change in [
        (member, "Ada", {"label": "a term"}),
        (member, "Ada", {"claims": {"P2044": "a text"}}),
        (member, "Ada", {"claims": {"P17": "Q39"}}),
        (other, "Ada", {"claims": {"P47": "Q11"}}),
        (member, "CleanBot", {"claims": {"P17": "Q38"}}),
        (member, "Bo", {"claims": {"P361": "Q50", "P131": "Q51"}}),
    ]:
        wiki.now += MONTH
        page.edit(user, **change)
    member.undo("Ada")
    load()

    assert sightings(store, "Q1") == [0, 3, 4, 5, 6]
    assert sightings(store, "Q1", bots=False) == [0, 3, 4, 6]
    assert sightings(store, "Q1", reverted=False) == [0, 3, 4, 5]
    assert sightings(store, "Q1", protocol="paper") == [0, 1, 2]
    assert sightings(store, "Q1", period=3650) == [0]
    assert kbquality.estimate_class("Q1", store=store).verdict == "too little data"


def test_an_edit_whose_revert_was_undone_counts_again(wiki, load, store):
    member = wiki.item("Q11")
    member.edit("Ada", {"P31": "Q1"})
    wiki.now += MONTH
    member.edit("Bo", {"P17": "Q39"})
    member.undo("Cy")
    wiki.now += MONTH
    member.undo("Ada")
    load()

    assert sightings(store, "Q1", reverted=False) == [0, 1]
    assert sightings(store, "Q1", reverted=False, as_of="2020-02-15") == [0]


def test_vandalism_makes_no_member_and_no_mention(wiki, load, store):
    member, target, wronged = wiki.item("Q11"), wiki.item("Q12"), wiki.item("Q13")
    member.edit("Ada", {"P31": "Q1"})
    target.edit("Ada", {"P31": "Q5"})
    wronged.edit("Ada", {"P31": "Q2"})
    wiki.now += MONTH
    for _ in range(2):
        target.edit(VANDAL, {"P31": "Q1", "P47": "Q11"})
        wiki.now += MONTH
        target.rollback("Patroller")
    target.edit(VANDAL, {"P31": "Q1", "P47": "Q11"})
    wronged.edit("Mallory", {"P31": None})
    for user in ("Patroller", "Mallory", "Patroller"):
        wronged.rollback(user)
    load()

    assert ids(store, "Q1") == {"Q11"}
    assert sightings(store, "Q1") == [0]
    assert ids(store, "Q2") == {"Q13"}
    assert ids(store, "Q1", as_of="2020-02-15") == {"Q11", "Q12"}  # nobody knew yet


def test_merged_items_count_once(wiki, load, store):
    wiki.item("Q11").edit("Ada", {"P31": "Q1"})
    for duplicate in ("Q12", "Q13"):
        wiki.now += MONTH
        wiki.item(duplicate).edit("Bo", {"P31": "Q1"})
    wiki.item("Q2").edit("Ada", label="the same class")
    wiki.item("Q3").edit("Ada", label="another class")
    wiki.item("Q4").edit("Ada", label="its duplicate")
    wiki.item("Q21").edit("Ada", {"P31": "Q4"})
    wiki.now += MONTH
    for old, target in [("Q13", "Q12"), ("Q12", "Q11"), ("Q2", "Q1"), ("Q4", "Q3")]:
        wiki.item(old).redirect("Ada", target)
    wiki.now += MONTH
    wiki.item("Q99").edit("Ada", {"P47": "Q13"})
    load()

    assert sightings(store, "Q1") == [0, 1, 2, 3, 4]
    assert ids(store, "Q3") == {"Q21"}
    assert kbquality.estimate_class(members=["Q11", "Q13"], store=store).members == 1
    assert kbquality.estimate_class("Q1", store=store, as_of="2020-03-15").members == 3
    assert sightings(store, "Q1", as_of="2020-04-15") == [0, 1, 2, 3]
    result = kbquality.estimate_class("Q2", store=store)
    assert (result.class_, result.members) == ("Q1", 1)
    assert "Q2 was merged into Q1" in result.scope.text


def test_a_store_without_content_has_no_members_but_can_use_a_list(wiki, load, store):
    wiki.item("Q11").edit("Ada", {"P31": "Q1"})
    wiki.now += MONTH
    wiki.item("Q11").edit("Ada", {"P17": "Q39"})
    load(stubs=True)

    for ask in (
        lambda: kbquality.estimate_class("Q1", store=store),
        lambda: kbquality.rank_classes(store=store),
    ):
        with pytest.raises(KbqError, match="without content"):
            ask()
    result = kbquality.estimate_class(members=["Q11", "Q404"], store=store)
    assert (result.members, result.observed, result.periods, result.scope.about) == (2, 1, 2, "list")
    assert "lacks 1 of them" in result.scope.text


def test_gaps_list_the_items_to_fix(wiki, load, store):
    for number in range(11, 16):
        wiki.item(f"Q{number}").edit(
            "Ada", {"P31": "Q1", "P17": "Q39" if number > 12 else None}, label="peak"
        )
    wiki.item("Q11").edit("Ada", {"P18": "rare.jpg"}, label="Gipfel", language="de")
    wiki.item("Q12").edit("Ada", label="Eiger", language="mul")
    entity = copy.deepcopy(wiki.item("Q13").edits[-1].content)
    statement = entity["claims"]["P17"][0]
    statement["references"] = [{"snaks": {"P17": [statement["mainsnak"]]}}]
    wiki.item("Q13").save("Ada", entity)
    wiki.now = datetime(2021, 1, 1, tzinfo=UTC)
    wiki.item("Q11").edit("Ada", {"P17": "Q39"})
    load()

    rows = kbquality.find_gaps("Q1", store=store, as_of="2020").rows
    assert {(row.kind, row.key): (row.have, row.of, row.items) for row in rows.itertuples()} == {
        ("property", "P31"): (5, 5, []),
        ("property", "P17"): (3, 5, ["Q11", "Q12"]),
        ("reference", "P31"): (0, 5, ["Q11", "Q12", "Q13", "Q14", "Q15"]),
        ("reference", "P17"): (1, 3, ["Q14", "Q15"]),
        ("label", "en"): (5, 5, []),
        ("label", "de"): (2, 5, ["Q13", "Q14", "Q15"]),
    }
    assert "P18" in set(kbquality.find_gaps("Q1", store=store, usual=0.2).rows["key"])
    assert kbquality.items_to_fix("Q1", "P17", store=store).to_numpy().tolist() == [["Q12", "peak"]]
    assert list(kbquality.items_to_fix("Q1", "reference:P17", store=store)["item"]) == ["Q11", "Q14", "Q15"]
    assert len(kbquality.items_to_fix("Q1", "label:fr", store=store)) == 4


def test_as_of_is_the_same_whether_or_not_later_history_is_loaded(load, store, wiki):
    mountains(wiki, size=30)
    first, second, third, fourth = [page for page in wiki.pages.values() if page.title != "Q1"][:4]
    fourth.redirect("Ada", third.title)
    first.edit("192.0.2.1", {"P31": "Q1", "P47": second.title})
    wiki.item("Q2").edit("Ada", {"P279": "Q1"}, label="hill")
    wiki.item("Q20").edit("Ada", {"P31": "Q2"})
    load()
    wiki.now = datetime(2023, 6, 1, tzinfo=UTC)
    listed = [first.title, second.title, "Q21"]

    def answers():
        options = {"store": store, "as_of": "2023-03"}
        return jsonable(
            [
                kbquality.estimate_class("Q1", backtest=True, reverted=False, **options),
                kbquality.estimate_class("Q1", protocol="paper", **options),
                kbquality.estimate_class(members=listed, **options),
                kbquality.rank_classes(**options),
                kbquality.break_down("Q1", "P17", **options),
                kbquality.find_gaps("Q1", **options),
            ]
        )

    before = answers()
    later = [
        first.rollback("Patroller"),
        second.redirect("Ada", first.title),
        third.edit("Ada", {"P31": "Q5", "P17": None}),
        fourth.undo("Bo"),
        wiki.item("Q1").edit("Ada", label="renamed"),
        wiki.item("Q2").edit("Ada", {"P279": None}),
        wiki.item("Q21").edit("Ada", {"P31": "Q1"}),
    ]
    load(later)
    assert answers() == before
    assert kbquality.estimate_class("Q1", store=store).members == before[0]["members"] - 1


def test_a_class_that_went_quiet_gets_no_forecast(wiki, load, store):
    wiki.tick = timedelta(days=4)
    for number in range(100):
        wiki.item(f"Q{100 + number}").edit("Ada", {"P31": "Q5"})
        wiki.item(f"Q{100 + number // 2}").edit("Bo", {"P17": f"Q{number + 1000}"})
    busy_until = wiki.now
    wiki.now += timedelta(days=800)
    wiki.item("Q9").edit("Ada", label="elsewhere")
    load()
    assert kbquality.estimate_class("Q5", store=store, as_of=busy_until).forecast.growth_chance > 0.5
    assert "last two years" in kbquality.estimate_class("Q5", store=store).forecast.withheld
