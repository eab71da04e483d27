"""Histories and logs from a real MediaWiki, against its own dumps."""

import subprocess
import sys
import threading
from contextlib import ExitStack, closing

import httpx
import pytest
from local_wiki import running_wiki
from msgspec.structs import replace
from records_read import Read
from small_server import Reply
from snapshots import rows

import kbquality
from kbquality.remote import walk
from kbquality.remote.histories import Fetcher
from kbquality.remote.manners import Manners
from kbquality.remote.wiki_api import WikiApi
from kbquality.simulation.wiki import SimulatedWiki
from kbquality.sources.filters import Wanted

SHORT = [f"Q{number}" for number in range(100, 160)]
LONG = ["Q99", "Long page"]
VANDAL = "203.0.113.7"


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    """Tests that edit do so on pages of their own."""
    folder, history = tmp_path_factory.mktemp("wiki"), SimulatedWiki()
    for number in range(3):
        for item in SHORT:
            history.item(item).edit("Ada", {"P1": f"value {number}"})
    for number in range(110):
        history.tick *= number != 40  # from here on all in one second, so that time alone orders nothing
        history.item("Q99").edit("Bo", {"P1": f"value {number}"})
        history.page("Long page").save(VANDAL, f"Text {number}")
    with running_wiki(folder) as wiki:
        wiki.import_history(history.write(folder / "history.xml"))
        wiki.imported = Read(wiki.dump(folder / "imported.xml")).edits
        yield wiki


@pytest.fixture
def connect(local):
    with ExitStack() as apis:
        yield lambda address=local.api_url: apis.enter_context(closing(WikiApi(address, Manners())))


@pytest.fixture
def run(connect, tmp_path):
    """One run of the fetcher: what it brought, less the tags that no dump has, and its count of requests."""

    def fetch(titles, **filters):
        api = connect()
        fetcher = Fetcher(api, tmp_path / "fetched")
        edits = [edit for path in fetcher.fetch(titles, Wanted(**filters)).files for edit in Read(path).edits]
        fetcher.loaded()
        assert not list(tmp_path.glob("fetched/*/replies-*"))
        edits.sort(key=lambda edit: edit[1].id)
        return [(page, replace(revision, tags=())) for page, revision in edits], api.requests

    return fetch


def of(titles, edits):
    found = [edit for edit in edits if edit[0].title in titles]
    assert found
    return found


def item(item_id, label):
    return {"type": "item", "id": item_id, "labels": {"en": {"language": "en", "value": label}}}


def test_the_api_gives_the_graph_that_the_wikis_own_dump_gives(local, empty, tmp_path):
    local.edit("Q1", item("Q1", "Alps"), summary="/* wbeditentity-create:0| */")
    damage = local.edit("Q1", item("Q1", "Poo"), VANDAL)
    local.rollback("Q1", VANDAL)
    local.edit("Alps", "High <b>mountains</b> & valleys. Zürich is near.")
    mistake = local.edit("Alps", "Low hills.", "Bo", minor=True)
    local.undo("Alps", mistake)
    local.block(VANDAL)
    local.act("userrights", user="Bo", add="sysop|bot")
    asked = {"wiki": local.url, "items": ["Q1"], "pages": ["Alps"], "logs": True}
    store = empty()
    first = kbquality.load(store=store, **asked)
    assert (first.revisions, first.log_events) == (6, 2)

    second_damage = local.edit("Alps", "", "198.51.100.1")
    local.rollback("Alps", "198.51.100.1")
    local.block("198.51.100.0/24", "infinite")
    second = kbquality.load(store=store, **asked)
    assert (second.revisions, second.log_events) == (2, 1)
    assert rows(store, "MATCH (r:Reverted) RETURN r.id, r:Vandalism ORDER BY r.id") == [
        (damage, True),
        (mistake, False),
        (second_damage, True),
    ]

    def story():
        revisions = """
            MATCH (user:User)-[:MADE]->(r:Revision)-[:EDITS]->(page) WHERE page.title IN ['Q1', 'Alps']
            RETURN r.id, r.time, r.sha1, coalesce(r.comment, ""), user.key, page.title,
                r:Reverted, r:Vandalism, [(r)-[link:REVERTS]->(undone) | [link.kind, toString(undone.id)]]
            ORDER BY r.id"""
        logs = "MATCH (event:LogEvent) RETURN properties(event) ORDER BY event.time"
        return rows(store, revisions), rows(store, logs)

    fetched = story()
    dumps = [local.dump(tmp_path / f"{kind}.xml", kind) for kind in ("full", "logs")]
    assert kbquality.load(dumps, store=empty(), since="2020-09").log_events == 3
    assert story() == fetched


def test_hidden_moved_and_imported_revisions_are_as_in_the_dump(local, run, tmp_path):
    local.edit("Q2", item("Q2", "Jura"), summary="/* wbeditentity-create:0| */")
    hidden = local.edit("Q2", item("Q2", "A telephone number"), "Bo", "Private")
    local.edit("Q2", item("Q2", "Jura"))
    local.hide(hidden)
    local.edit("Property:P1", {"type": "property", "id": "P1", "datatype": "string"})
    local.edit("Old name", "Text")
    local.act("move", **{"from": "Old name", "to": "Talk:New name"})
    older = SimulatedWiki()  # it lies before the creation, where no chain of parents leads
    older.item("Q3").edit("Cy", label="Imported")
    local.edit("Q3", item("Q3", "Made here"))
    local.import_history(older.write(tmp_path / "older.xml"))
    titles = ["Q2", "Q3", "Property:P1", "Old name", "Talk:New name", *SHORT]
    edits, _ = run(titles)
    assert edits == of(titles, Read(local.dump(tmp_path / "dump.xml")).edits)
    assert [(each.user_name, each.comment, each.content) for _, each in edits if each.id == hidden] == [
        (None, None, "hidden")
    ]


def test_short_histories_share_requests_and_long_ones_continue(local, run):
    edits, requests = run(SHORT)
    assert edits == of(SHORT, local.imported)
    assert requests <= 10  # page by page takes 63
    assert run(LONG) == (of(LONG, local.imported), 2 + 3 + 3)


def test_a_walk_that_grows_too_large_goes_on_as_a_listing(local, run, monkeypatch):
    monkeypatch.setattr(walk, "_WALK_BYTES", 1000)
    titles = ["Q99", *SHORT[:4]]
    assert run(titles)[0] == of(titles, local.imported)


def test_a_second_run_fetches_only_what_is_new(local, run):
    items = ["Q4", "Q5", "Q6"]
    for each in items:
        local.edit(each, item(each, "First"), summary="/* wbeditentity-create:0| */")
    titles = [*items, "Jura", "Long page"]
    local.edit("Jura", "First")
    assert len(run(titles)[0]) == 114
    assert run(titles) == ([], 2)  # about the wiki, and the latest revisions
    new = [local.edit(each, item(each, "Second")) for each in items] + [local.edit("Jura", "Second")]
    edits, requests = run(titles)
    assert ([revision.id for _, revision in edits], requests) == (new, 4)


def test_a_wider_window_fetches_what_the_narrow_one_left(local, run):
    titles = [*LONG, *SHORT[:3]]
    everything = of(titles, local.imported)
    times = sorted({revision.time for _, revision in everything})
    since, until = times[4], times[20]
    inside = [edit for edit in everything if since <= edit[1].time <= until]
    assert run(titles, namespaces=frozenset({1}))[0] == []
    assert run(titles, since=since, until=until)[0] == inside
    assert run(titles, since=since)[0] == [edit for edit in everything if edit[1].time > until]
    assert run(titles)[0] == [edit for edit in everything if edit[1].time < since]


def test_a_killed_run_resumes(local, run, serve, tmp_path):
    stuck, released = threading.Event(), threading.Event()

    def relay(request):
        if len(server.requests) == 11:
            stuck.set()
            released.wait()
        return Reply(httpx.post(local.api_url, data=request.fields, trust_env=False).content)

    server, titles = serve(relay), [*SHORT, *LONG]
    script = f"""
from pathlib import Path
from kbquality.remote import histories, ledger, manners, wiki_api
ledger.FILE_SECONDS = 0
api = wiki_api.WikiApi("{server.url}/api.php", manners.Manners())
histories.Fetcher(api, Path("fetched")).fetch({titles}, histories.Wanted())
"""
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path) as process:
        was_stuck = stuck.wait(60)
        process.kill()
    released.set()
    assert was_stuck
    edits, requests = run(titles)
    assert edits == of(titles, local.imported)
    assert requests < len(server.requests)


def test_titles_are_taken_as_people_type_them(local, connect, tmp_path):
    api = connect(f"{local.url}/index.php?title=Main_Page")
    assert (api.url, api.entity_title("P7"), api.entity_title("Q7")) == (local.api_url, "Property:P7", "Q7")
    assert api.wiki == Read(local.folder / "imported.xml").wiki
    absent = ["Nowhere", "Q100|Q101", "[bad]", "Special:Random", "line\nbreak"]
    fetched = Fetcher(api, tmp_path).fetch(["main_Page", "Main Page", *absent], Wanted())
    assert fetched.missing == absent
    assert [page.title for path in fetched.files for page in Read(path).pages] == ["Main Page"]


def test_the_plan_counts_only_pages_not_yet_held(connect, run, tmp_path):
    fetcher = Fetcher(connect(), tmp_path / "fetched")
    assert fetcher.plan(SHORT[:5]).requests == 1 + 5
    assert fetcher.plan([f"Q{number}" for number in range(1, 2001)]).requests == 40 + 820
    run(SHORT[:5])
    assert fetcher.plan(SHORT[:5]).requests == 1


@pytest.mark.parametrize("version", [1, 2])
def test_replies_saved_from_the_wiki_read_as_its_dump_does(local, tmp_path, version):
    query = {"action": "query", "format": "json", "formatversion": version, "meta": "siteinfo"}
    query |= {"titles": "Q100", "rvlimit": "max"} | walk.WITH_CONTENT
    (tmp_path / "reply.json").write_bytes(httpx.get(local.api_url, params=query, trust_env=False).content)
    assert Read(tmp_path / "reply.json").edits == of(["Q100"], local.imported)
