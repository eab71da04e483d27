"""Action API replies as people save them."""

import gzip
import json

import pytest
from records_read import Read
from shared_data import shared

from kbquality.errors import BadInputError
from kbquality.sources import api_replies
from kbquality.sources.log_entries import block_end
from kbquality.sources.records import LogEvent, Page, Revision

TIME, SECONDS = "2020-01-31T00:00:00Z", 1580428800
DAY = 86_400
EDITS = [
    {"revid": 1, "parentid": 0, "timestamp": TIME, "user": "Zoë", "userid": 7, "comment": "New", "minor": ""},
    {"revid": 2, "parentid": 1, "timestamp": TIME, "user": "203.0.113.7", "anon": "", "size": 5},
]
EXPECTED = [
    Revision(1, SECONDS, None, "Zoë", 7, comment="New", minor=True),
    Revision(2, SECONDS, 1, "203.0.113.7", user_is_ip=True, size=5),
]
PAGE = {"pageid": 3, "ns": 0, "title": "Alps"}


def reply(*edits):
    return {"query": {"pages": {"3": PAGE | {"revisions": edits}}}}


@pytest.fixture
def read(tmp_path):
    def write_and_read(content):
        text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
        (tmp_path / "saved.json").write_text(text, encoding="utf-8")
        return Read(tmp_path / "saved.json")

    return write_and_read


@pytest.mark.parametrize(
    "content",
    [
        reply(*EDITS),
        [reply(each) for each in EDITS],
        "\r\n".join(json.dumps(reply(each)) for each in EDITS),
        "\ufeff" + "".join(json.dumps(reply(each), indent=2) for each in EDITS),
        {"query": {"allrevisions": [PAGE | {"revisions": EDITS}]}},
        {"query": {"usercontribs": [PAGE | each for each in EDITS]}},
        PAGE | {"revisions": EDITS},
        [PAGE | each for each in EDITS],
        [PAGE | each | {"revid": float(each["revid"])} for each in EDITS],
    ],
)
def test_every_way_of_saving_gives_the_same_revisions(read, monkeypatch, content):
    monkeypatch.setattr(api_replies, "BLOCK_BYTES", 7)
    found = read(content)
    assert (found.edits, found.problems) == ([(Page(3, "Alps", 0), each) for each in EXPECTED], [])


def test_recent_changes_give_their_edits_alone(read):
    edit = {"type": "edit", "revid": 2, "old_revid": 1, "newlen": 5, "timestamp": TIME, "user": "203.0.113.7"}
    changes = [PAGE | edit, edit | {"type": "categorize", "title": "Category:Ranges", "ns": 14}]
    assert read({"query": {"recentchanges": changes}}).edits == [(Page(3, "Alps", 0), EXPECTED[1])]


def test_what_only_an_administrator_may_see_is_dropped(read):
    flags = {"userhidden": True, "commenthidden": True}
    slots = {"slots": {"main": {"texthidden": True, "content": "Private"}}, "sha1": "ab" * 20}
    assert read(reply(EDITS[0] | flags | slots)).revisions == [
        Revision(1, SECONDS, comment_hidden=True, minor=True, content="hidden")
    ]


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        (json.dumps(reply(EDITS[1]))[:-30], "cut short"),
        ('{"error": {"code": "maxlag", "info": "Waiting"}}', "the wiki's error maxlag"),
        ('{"query": {},}', "not valid JSON"),
        ("<html>Too many requests</html>", "not valid JSON where it reads '<html>"),
        (json.dumps(reply(EDITS[1] | {"timestamp": "yesterday"})), "revision 2 cannot be read (its time"),
        (json.dumps(reply({"user": "Ada", "timestamp": TIME})), "it has no revid"),
        (json.dumps(reply(EDITS[1] | {"tags": 5})), "revision 2 cannot be read"),
        (json.dumps(EDITS[1]), "it names no page"),
    ],
)
def test_a_flaw_is_reported_and_costs_only_its_own_part(read, rest, cause):
    found = read(f"{json.dumps(reply(EDITS[0]))}\n{rest}")
    assert found.revisions == EXPECTED[:1]
    assert [cause in problem for problem in found.problems] == [True]


def test_replies_of_two_wikis_are_not_mixed(read):
    found = read([{"query": {"general": {"wikiid": name}}} for name in ("dewiki", "frwiki")])
    assert "several wikis" in found.problems[0]


def test_a_reply_with_nothing_to_load_is_refused(read):
    with pytest.raises(BadInputError, match="no revisions or log entries"):
        read({"query": {"search": [{"title": "Alps"}]}})


def test_log_entries_in_their_old_and_new_forms(read):
    entries = [
        {"type": "block", "action": "block", "params": {"duration": "x", "expiry": "2020-02-01T00:00:00Z"}},
        {"type": "block", "action": "reblock", "block": {"duration": "2 days"}},
        {"type": "rights", "action": "rights", "rights": {"old": "", "new": "sysop, bot"}},
        {"type": "block", "action": "unblock", "title": "Benutzer:#123"},
        {"type": "block", "action": "block", "actionhidden": ""},
        {"type": "move", "action": "move"},
    ]
    common = {"timestamp": TIME, "title": "Benutzer:Bo"}
    found = read(
        {"query": {"logevents": [common | {"logid": n} | each for n, each in enumerate(entries, 1)]}}
    )
    assert not found.problems
    assert found.events == [
        LogEvent("block", SECONDS, "Bo", "block", 1, SECONDS + DAY),
        LogEvent("block", SECONDS, "Bo", "reblock", 2, SECONDS + 2 * DAY),
        LogEvent("rights", SECONDS, "Bo", "rights", 3, None, ("bot", "sysop"), ()),
    ]


@pytest.mark.parametrize(
    ("duration", "days"),
    [
        ("1 week, 24 Hours", 8),
        ("1 month", 31),
        ("1 year and 1 day", 367),
        ("20200202000000", 2),
        ("Mon, 03 Feb 2020 00:00:00 GMT", 3),
        ("infinite", None),
        ("99999 years", None),
    ],
)
def test_a_block_ends_when_its_admin_said(duration, days):
    assert block_end(SECONDS, duration) == (days and SECONDS + days * DAY)


@pytest.mark.parametrize("title", ["BBC", "CNN"])
def test_real_saved_revisions_are_all_read(title):
    path = shared(f"wikipedia/api/{title}.json.gz")
    saved, found = json.loads(gzip.decompress(path.read_bytes())), Read(path)
    assert not found.problems
    assert {page.title for page in found.pages} == {title}
    assert [(each.id, each.user_name) for each in found.revisions] == sorted(
        (each["revid"], each.get("user")) for each in saved
    )
    comments = [each.comment or "" for each in found.revisions]
    assert any("edits by [[Special:Contributions/" in comment for comment in comments)
    assert not any("<a href" in comment or "<span " in comment for comment in comments)
