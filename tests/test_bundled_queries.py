import neo4j
import pytest

import kbquality
from kbquality.graph import queries

QUESTIONS = [name for name in queries.names() if name.startswith("questions/")]


def run_as_it_stands(store, name):
    """The file's own text, with no parameters, as pasted into Neo4j Browser. Nothing is committed."""
    running = store.start_server()
    with (
        neo4j.GraphDatabase.driver(running.uri, auth=(running.user, running.password)) as driver,
        driver.session(notifications_min_severity="OFF") as session,
    ):
        transaction = session.begin_transaction()
        result = transaction.run((queries.FOLDER / f"{name}.cypher").read_text(encoding="utf-8"))
        graph = result.graph()
        transaction.rollback()
    return graph


def test_every_file_runs_as_it_stands(wiki, load, store):
    wiki.item("Q42").edit("Ada", {"P31": "Q5"})
    load()
    failures = {}
    for name in queries.names():
        try:
            run_as_it_stands(store, name)
        except neo4j.exceptions.Neo4jError as error:
            failures[name] = error.message
    assert failures == {}


@pytest.mark.thorough
@pytest.mark.parametrize("name", QUESTIONS)
def test_each_question_draws_a_picture(name, request):
    store = request.getfixturevalue("taxon_store" if name == "questions/merged_items" else "items_store")
    assert len(run_as_it_stands(store, name).relationships) > 2


def test_a_question_takes_parameters(items_store):
    rows = kbquality.query("item_history", {"item": "Q4152", "limit": 3}, store=items_store)
    assert [item["id"] for item in rows["item"]] == ["Q4152"] * 3


def test_the_list_gives_each_files_question():
    listed = kbquality.list_queries().set_index("name")["question"]
    assert len(QUESTIONS) >= 12
    assert all("?" in listed[name] for name in QUESTIONS)
