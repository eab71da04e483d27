"""Sources of one wiki in one graph: each revision is one node, and what only some sources have is used."""

import pandas as pd
import pytest
from busy_wiki import busy_wiki
from msgspec.structs import replace
from records_read import Read
from shared_data import shared
from snapshots import assert_same_graph, rows, snapshot

import kbquality
from kbquality.simulation import history_tsv
from kbquality.simulation.wiki import SimulatedWiki
from kbquality.sources.records import UNKNOWN_PARENT

VISITOR = "192.0.2.7"
REVERTS = """
MATCH (a)-[r:REVERTS]->(b)<-[:MADE]-(user)
RETURN a.id, b.id, r.kind, r.exact, r.self, r.stands, b:Reverted, b:Vandalism, user.key, user.kind
"""


def as_history(path, edits, width=78, more=(), database="simulatedwiki"):
    return history_tsv.write(path, database, [*history_tsv.revision_events(edits), *more], width)


def test_a_real_history_gives_the_same_reverts_from_all_layouts(empty, tmp_path):
    export = shared("wikipedia/history/Rocket-2000-2999.xml.7z")
    events = sorted(history_tsv.revision_events(Read(export).edits), key=lambda each: each["event_timestamp"])
    buckets = [
        history_tsv.write(tmp_path / f"{width}.tsv", "enwiki", events[250 * number :][:250], width)
        for number, width in enumerate(history_tsv.LAYOUTS)
    ]
    found = []
    for source in (export, buckets):
        store = empty()
        assert kbquality.load(source, store=store).revisions == len(events)
        found.append({row[:-1] for row in rows(store, REVERTS)})
    assert found[0] == found[1] and {row[2] for row in found[0]} >= {"rollback", "undo", "manual"}


def test_the_richer_source_fills_in_the_poorer_in_either_order(empty, tmp_path):
    wiki = busy_wiki(1, edits=60)
    export = wiki.write(tmp_path / "export.xml")
    edits = Read(export).edits
    listed = pd.DataFrame(
        [(each.id, each.time, page.title, each.user_name, page.entity_id) for page, each in edits],
        columns=["rev_id", "timestamp", "title", "user", "item"],
    )
    listed.assign(rev_deleted=4 * listed["user"].isna()).to_csv(tmp_path / "list.csv")
    tagged = [(page, replace(each, tags=("mobile edit",), comment=None)) for page, each in edits]
    sources = [tmp_path / "list.csv", as_history(tmp_path / "history.tsv", tagged), export]

    def graph(*loads):
        store = empty()
        for each in loads:
            kbquality.load(each, store=store)
        assert rows(store, "MATCH (r:Revision) RETURN count(r)") == [(60,)]
        return store

    store = graph(*sources)
    assert rows(store, "MATCH (r:Revision) RETURN DISTINCT r.tags") == [("mobile edit",)]
    whole = snapshot(store)
    with store.connect() as connection:
        connection.run("MATCH (r:Revision) REMOVE r.tags, r.reverted_by", {}, write=True)
        connection.run("MATCH (u:User) REMOVE u.flagged SET u.kind = null", {}, write=True)
    without_history = snapshot(store)
    assert_same_graph(snapshot(graph(*sources[::-1])), whole)
    with graph(export).connect() as connection:
        connection.run("MATCH (u:User) REMOVE u.kind", {}, write=True)
    assert_same_graph(snapshot(store), without_history)


def test_a_filtered_load_is_filled_in_by_the_whole_file(empty, wiki, tmp_path):
    wiki.item("Q7").edit("Ada", label="A member")
    wiki.item("Q8").edit("Ada", label="A stranger")
    wiki.item("Q8").edit("Bo", {"P17": "Q7"}, label="A neighbour")
    wiki.item("Q8").edit("Bo", {"P31": "Q5"})
    export = wiki.write(tmp_path / "export.xml")
    store = empty()
    assert kbquality.load(export, store=store, items="Q7").revisions == 2
    found = "MATCH (r:Revision)-[:NAMES]->(named) RETURN r.id, named.id, COUNT { (:Statement) }"
    assert rows(store, found) == [(3, "Q7", 0)]
    kbquality.load(export, store=store)
    filled_in = snapshot(store)
    kbquality.load(export, store=empty())
    assert_same_graph(filled_in, snapshot(store))


def damaged(page, edits=1, vandal=VISITOR):
    page.save("Ada", "good")
    for number in range(edits):
        page.save(vandal, f"bad {number}")
    return page


@pytest.fixture(scope="module")
def reverts(empty, tmp_path_factory):
    """By title: {(revert, undone): kind}, by position. A title's first word is the tag on its last edit."""
    wiki, folder = SimulatedWiki(), tmp_path_factory.mktemp("tags")
    damaged(wiki.page("rollback in words of its own"), 2).save("Bo", "good", "no thanks")
    damaged(wiki.page("rollback without hashes"), 2).save("Bo", "good")
    damaged(wiki.page("undo in words of its own")).save("Bo", "good", "no thanks")
    damaged(wiki.page("undo worded as a rollback")).rollback("Bo")
    damaged(wiki.page("manual-revert worded as a rollback")).rollback("Bo")
    page = damaged(wiki.page("undo worded as a restore"), 2)
    page.restore("Bo", page.edits[0])
    damaged(wiki.page("rollback after the start"), 2).rollback("Bo")
    damaged(wiki.page("none after the start"), 2).save("Bo", "good")
    damaged(wiki.page("none without hashes or parents"), 2).rollback("Bo")
    page = damaged(wiki.page("none without hashes or parents, after a gap"), 2)
    page.save("Bo", "good", f"Reverted edits by {VISITOR} to last version by Cy")
    damaged(wiki.page("none without hashes or addresses")).rollback("Bo")
    item = wiki.item("Q1")
    good, *_ = (item.edit(user, label=user) for user in ("Ada", "Cy", "Di"))
    item.restore("Bo", good)
    damaged(wiki.page("none falsely reported")).save("Bo", "better")
    last = {page.edits[-1].id for page in wiki.pages.values()}
    edits = [edit for edit in Read(wiki.write(folder / "export.xml")).edits if edit[1].id != good.id]
    for page, revision in edits:
        tag = page.title.split()[0]
        revision.tags = (f"mw-{tag}",) if revision.id in last and tag not in ("none", "Q1") else ()
        revision.sha1 = None if "without hashes" in page.title or page.entity_id else revision.sha1
        if "or addresses" in page.title and revision.user_is_ip:
            revision.user_name = ""
        revision.parent_id = UNKNOWN_PARENT if "or parents" in page.title else revision.parent_id
    events = [dict(event) for event in history_tsv.revision_events(edits)]
    events[-2]["revision_first_identity_reverting_revision_id"] = events[-1]["revision_id"]
    kept = [
        each for each in events if each["revision_parent_id"] != 0 or "the_start" not in each["page_title"]
    ]
    store = empty()
    kbquality.load(history_tsv.write(folder / "history.tsv", wiki.database, kept), store=store)
    found = {title: {} for title in wiki.pages}
    links = "MATCH (a)-[r:REVERTS]->(b)-[:EDITS]->(p) RETURN p.title, a.position, b.position, r.kind"
    for title, revert, undone, kind in rows(store, links):
        found[title][revert, undone] = kind
    return found


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("rollback in words of its own", {(3, 1): "rollback", (3, 2): "rollback"}),
        ("rollback without hashes", {(3, 1): "rollback", (3, 2): "rollback"}),
        ("undo in words of its own", {(2, 1): "undo"}),
        ("undo worded as a rollback", {(2, 1): "undo"}),
        ("manual-revert worded as a rollback", {(2, 1): "manual"}),
        ("undo worded as a restore", {(3, 1): "restore", (3, 2): "restore"}),
        # The good revision is not loaded, so only the source knows that it came back.
        ("rollback after the start", {(2, 0): "rollback", (2, 1): "rollback"}),
        ("none after the start", {(2, 0): "manual", (2, 1): "manual"}),
        ("none falsely reported", {}),
        ("none without hashes or addresses", {(2, 1): "rollback"}),
        ("Q1", {(2, 0): "restore", (2, 1): "restore"}),
        ("none without hashes or parents", {(3, 1): "rollback", (3, 2): "rollback"}),
        ("none without hashes or parents, after a gap", {(3, 2): "rollback"}),
    ],
)
def test_tags_and_reported_reverts(reverts, title, expected):
    assert reverts[title] == expected


LOG = """<mediawiki><siteinfo><dbname>simulatedwiki</dbname></siteinfo>
<logitem><id>1</id><timestamp>2020-01-02T00:00:00Z</timestamp><type>block</type><action>reblock</action>
<logtitle>User:Talbot</logtitle><params>1 day\nnocreate</params></logitem>
<logitem><id>2</id><timestamp>2020-01-02T00:00:00Z</timestamp><type>rights</type><action>rights</action>
<logtitle>User:Retired</logtitle><params>bot\nsysop</params></logitem></mediawiki>"""


def test_groups_tell_bots_and_the_log_fills_in_the_history(empty, wiki, tmp_path):
    for user in ("Talbot", "Tireless", "Retired", "Ada"):
        wiki.page("A").save(user, user)
    edits = Read(wiki.write(tmp_path / "export.xml")).edits
    edits[1][1].by_bot = True
    event = {"event_entity": "user", "event_timestamp": "2020-01-02 00:00:00.0", "event_user_id": 9}
    events = [
        event | {"event_type": "alterblocks", "user_text": "Talbot", "user_blocks_historical": ["nocreate"]},
        event | {"event_type": "altergroups", "user_text": "Retired", "user_groups_historical": ["sysop"]},
    ]
    (tmp_path / "log.xml").write_text(LOG)
    sources, graphs = [as_history(tmp_path / "history.tsv", edits, more=events), tmp_path / "log.xml"], []
    for order in (sources, sources[::-1]):
        store = empty()
        for source in order:
            kbquality.load(source, store=store)
        graphs.append(snapshot(store))
    assert_same_graph(*graphs)
    kinds = dict(rows(store, "MATCH (user:User) RETURN user.name, user.kind"))
    assert kinds == {"Talbot": "registered", "Tireless": "bot", "Retired": "bot", "Ada": "registered"}
    found = "MATCH (e:LogEvent) RETURN e.name, coalesce(toString(e.until), e.old_groups) ORDER BY e.id"
    assert rows(store, found) == [("reblock Talbot", "2020-01-03T00:00:00Z"), ("rights Retired", "bot")]
