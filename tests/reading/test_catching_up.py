import json
from itertools import permutations

from entities_read import Entities

from kbquality.changes.entity import EntityState
from kbquality.changes.snapshots import catch_up, read_snapshot
from kbquality.sources.records import Entity


def statement(time, **detail):
    value = {"type": "time", "value": {"time": f"+{time}T00:00:00Z", "precision": 11, **detail}}
    return {"id": "Q1$a", "mainsnak": {"snaktype": "value", "datavalue": value}}


def original(time, *statements):
    return Entity("Q1", time, json.dumps({"claims": {"P569": statements}}).encode())


def changes(history, *entities):
    """The same in every order."""
    found = []
    for order in permutations(entities):
        state = EntityState()
        state.advance(history.json)
        diffs = catch_up(state, history.time, [], [read_snapshot(each) for each in order])
        found.append([(time, each.value[1:11]) for time, diff in diffs for each in diff.added])
    assert all(each == found[0] for each in found)
    return found[0]


def test_what_rdf_cannot_show_is_no_change():
    history = original(10, statement("1952-03-11", after=1))
    same, other = (
        Entity("Q1", time, statements=[("P569", None, json.dumps(statement(day)).encode())])
        for time, day in ((20, "1952-03-11"), (30, "1952-03-12"))
    )
    assert changes(history, same, other) == [(30, "1952-03-12")]


def test_a_truthy_date_is_the_julian_day_that_the_history_has():
    history = original(10, statement("1582-10-05", calendarmodel="Q1985786"))
    facts = [
        ("P569", None, "normal", "time", {"time": f"+{day}T00:00:00Z", "precision": None})
        for day in ("1582-10-15", "1600-01-02")
    ]
    assert changes(history, Entity("Q1", facts=facts)) == [(None, "1600-01-02")]


def test_an_undated_dump_does_not_give_a_statement_a_second_value():
    assert changes(original(10, statement("1952-03-11")), original(None, statement("1900-01-02"))) == []


def test_a_redirect_gains_nothing():
    merged = Entity("Q1", 10, b'{"entity": "Q1", "redirect": "Q2"}')
    assert (
        changes(merged, original(None, statement("1952-03-11")), original(5, statement("1900-01-02"))) == []
    )


def test_a_reply_in_one_language_leaves_the_others(tmp_path):
    def item(**labels):
        terms = {language: {"language": language, "value": value} for language, value in labels.items()}
        empty = {part: {} for part in ("claims", "descriptions", "aliases", "sitelinks")}
        return {"id": "Q1", "modified": "2024-01-01T00:00:00Z", "labels": terms, **empty}

    def removed_by(content):
        (tmp_path / "item.json").write_text(json.dumps(content))
        state = EntityState()
        state.advance(json.dumps(item(en="hill", de="Berg")).encode())
        snapshots = list(map(read_snapshot, Entities(tmp_path / "item.json").records["Q1"]))
        return {each.value for _, diff in catch_up(state, 10, [], snapshots) for each in diff.removed}

    assert removed_by({"entities": {"Q1": item(en="mountain")}, "success": 1}) == {"hill"}
    assert removed_by([item(en="mountain")]) == {"hill", "Berg"}
