"""load, status, query and browser, as a user runs them."""

import json
import os
import pty
import subprocess
import sys
from contextlib import suppress

import pytest

import kbquality
from kbquality import KbqError
from kbquality.graph import queries


@pytest.fixture
def export(wiki, tmp_path):
    item = wiki.item("Q1")
    item.edit("Ada", {"P31": "Q5"}, label="Douglas")
    item.edit("Mallory", label="lol")
    item.rollback("Bo")
    return wiki.write(tmp_path / "export.xml")


def test_load_from_a_pipe_then_status_and_query(store, export, kbq):
    loaded = kbq(store, "load", "-", input=export.read_text(encoding="utf-8"))
    assert loaded.stdout.startswith("Loaded 3 new revisions of 1 page"), loaded.stderr
    status = json.loads(kbq(store, "status", "--format", "json").stdout)
    assert (status["revisions"], status["vandalism"], status["first_time"]) == (3, 1, "2020-01-01T00:00:00Z")
    cypher = "MATCH (u)-[:MADE]->(r:Revision {id: $id}) RETURN u.name AS user, r.time AS time"
    found = kbq(store, "query", cypher, "--param", "id=2", "--format", "json")
    assert json.loads(found.stdout) == [{"user": "Mallory", "time": "2020-01-01T00:01:00Z"}]


def test_a_terminal_gets_a_bar_with_bytes_and_revisions(store, export):
    screen, terminal = pty.openpty()
    command = [sys.executable, "-c", "from kbquality.cli import main; main()", "load", export]
    environment = os.environ | {"KBQ_STORE": str(store.folder), "TERM": "xterm", "COLUMNS": "120"}
    shown = b""
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=terminal):
        os.close(terminal)
        with suppress(OSError):  # how Linux says that the other end has closed
            while data := os.read(screen, 4096):
                shown += data
    os.close(screen)
    assert b"kB of" in shown and b"3 revisions" in shown


def test_queries_are_read_only_unless_asked(store, export):
    kbquality.load(export, store=store)
    with pytest.raises(KbqError, match="--write"):
        kbquality.query("MATCH (n) DETACH DELETE n", store=store)
    kbquality.query("MATCH (u:User {name: 'Bo'}) SET u.note = 'mine'", store=store, write=True)
    assert kbquality.query("MATCH (u:User) RETURN count(u.note) AS n", store=store).n[0] == 1
    assert kbquality.query("contents", store=store).revisions[0] == 3


@pytest.mark.parametrize(
    ("cypher", "parameters", "message"),
    [
        ("MATCH (n RETURN n", {}, "Neo4j says: Invalid input"),
        ("store/content", {}, "Did you mean store/contents"),
        ("store/contents", {"item": "Q1"}, 'no parameter "item"'),
        ("RETURN date('-0044-03-15')", {}, "toString"),
        ("RETURN $x", {"x": 10**30}, "too large"),
        (" ", {}, "Give a Cypher query"),
    ],
)
def test_a_mistaken_query(store, cypher, parameters, message):
    with pytest.raises(KbqError, match=message):
        kbquality.query(cypher, parameters, store=store)


def test_help_imports_nothing_heavy():
    code = "import sys, kbquality.cli; print({'pandas', 'neo4j', 'pyarrow', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_neo4j_browser_shows_a_result_and_a_styled_picture(store, export, kbq, browser_page):
    from playwright.sync_api import expect

    def run(text):
        page.locator("#monaco-main-editor").click()
        # Pasted, as the editor would add a closing bracket to typed text.
        page.evaluate("text => navigator.clipboard.writeText(text)", text)
        page.keyboard.press("Control+V")
        page.keyboard.press("Control+Enter")
        return page.get_by_test_id("frame").first

    kbquality.load(export, store=store)
    login, page = json.loads(kbq(store, "browser", "--format", "json").stdout), browser_page
    page.goto(login["browser_url"])
    page.get_by_test_id("username").fill(login["user"])
    page.get_by_test_id("password").fill(login["password"])
    page.get_by_test_id("connect").click()
    page.get_by_text("You are connected").first.wait_for()
    names = run("MATCH (user)-[:MADE]->(:Vandalism) RETURN user.name")
    expect(names).to_contain_text('"Mallory"', timeout=120_000)
    expect(run(":style " + (queries.FOLDER / "style.grass").read_text())).not_to_contain_text('"Mallory"')
    picture = run((queries.FOLDER / "questions/vandal_trail.cypher").read_text())
    expect(picture.locator('circle[fill="#D55E00"]').first).to_be_attached(timeout=60_000)
    expect(picture.locator("g.node", has_text="Mallory")).to_have_count(1)


def test_a_shell_completes_commands(store, kbq):
    asked = {"_KBQ_COMPLETE": "complete_bash", "COMP_WORDS": "kbq re", "COMP_CWORD": "1"}
    assert set(kbq(store, env=asked).stdout.split()) == {"report", "reputation", "restore"}
