"""--uri. The suite's shared server plays the user's own."""

import socket

import pytest
from busy_wiki import busy_wiki
from snapshots import assert_same_graph, rows, snapshot

import kbquality
from kbquality import KbqError, Store


@pytest.fixture
def remote(store, tmp_path, monkeypatch):
    running = store.server.status()
    monkeypatch.setenv("NEO4J_PASSWORD", running.password)
    return Store(tmp_path / "client", running.uri)


@pytest.fixture
def export(tmp_path):
    return busy_wiki(seed=4, edits=60).write(tmp_path / "export.xml")


def test_the_graph_is_the_same_and_no_server_is_started(store, remote, empty, export, kbq):
    kbquality.load(export, store=store)
    expected = snapshot(store)
    empty()
    assert kbq(remote, "load", export, "--uri", remote.uri).returncode == 0
    assert_same_graph(snapshot(remote), expected)
    assert kbquality.load(export, store=remote).revisions == 0
    assert "Revisions" in kbq(remote, "status", env={"NEO4J_URI": remote.uri}).stdout
    assert not remote.server.home.exists()


def test_a_foreign_database_is_never_changed(store, remote, export):
    kbquality.query("CREATE (:Customer {name: 'Ada'})", store=store, write=True)
    schema = "SHOW INDEXES YIELD name RETURN name ORDER BY name"
    before = snapshot(store), rows(store, schema)
    with pytest.raises(KbqError, match="did not write"):
        kbquality.load(export, store=remote)
    with pytest.raises(KbqError, match="did not write"):
        kbquality.query("MATCH (n) DETACH DELETE n", store=remote, write=True)
    assert (snapshot(store), rows(store, schema)) == before
    assert rows(remote, "MATCH (n) RETURN count(n)") == [(1,)]


def test_a_graph_needs_the_folder_that_loaded_it(remote, export, tmp_path):
    kbquality.load(export, store=remote)
    with pytest.raises(KbqError, match="Pass the --store that loaded this graph"):
        kbquality.load(export, store=Store(tmp_path / "other", remote.uri))


def test_a_wrong_password(remote, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", "wrong")
    with pytest.raises(KbqError, match="refused the login"):
        kbquality.status(store=remote)


@pytest.mark.parametrize(
    ("uri", "message"),
    [
        ("bolt://127.0.0.1:{}", "does not answer"),
        ("http://127.0.0.1:{}", "not a Neo4j address"),
        ("127.0.0.1:{}", "not a Neo4j address"),
        ("bolt://127.0.0.1:port", "not a Neo4j address"),
        ("bolt://me:secret@127.0.0.1:{}", "Leave the login out"),
    ],
)
def test_a_bad_address(tmp_path, uri, message):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(KbqError, match=message):
            kbquality.status(store=Store(tmp_path, uri.format(closed.getsockname()[1])))
