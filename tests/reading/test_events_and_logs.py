"""Saved stream events, and log dumps."""

import json

import pytest
from msgspec.structs import replace
from records_read import Read
from shared_data import shared

from kbquality.errors import BadInputError
from kbquality.sources.records import LogEvent, Page, Revision
from kbquality.sources.wikis import wiki_named

TIME, WRITTEN = 1577934245, "2020-01-02T03:04:05Z"
CHANGE = {
    "$schema": "/mediawiki/recentchange/1.0.0",
    "wiki": "enwiki",
    "type": "edit",
    "id": 99,
    "title": "Talk:Mont Blanc",
    "namespace": 1,
    "timestamp": TIME,
    "user": "Ada",
    "comment": "größer",
    "revision": {"old": 11, "new": 12},
    "length": {"old": 1, "new": 345},
}
CREATE = {
    "$schema": "/mediawiki/revision/create/2.0.0",
    "database": "enwiki",
    "page_id": 5,
    "page_namespace": 1,
    "page_title": "Talk:Mont_Blanc",
    "rev_id": 12,
    "rev_parent_id": 11,
    "rev_timestamp": WRITTEN,
    "rev_len": 345,
    "rev_sha1": "a" * 31,
    "comment": "größer",
    "performer": {"user_text": "Ada", "user_id": 17, "user_groups": ["*", "bot"]},
}
PAGE_CHANGE = {
    "wiki_id": "enwiki",
    "page_change_kind": "edit",
    "page": {"page_id": 5, "page_title": "Talk:Mont_Blanc", "namespace_id": 1},
    "revision": {
        "rev_id": 12,
        "rev_parent_id": 11,
        "rev_dt": WRITTEN,
        "rev_size": 345,
        "rev_sha1": "a" * 31,
        "comment": "größer",
        "editor": {"user_text": "Ada", "user_id": 17, "groups": ["bot"]},
    },
}
POOR = Revision(12, TIME, 11, "Ada", comment="größer", size=345)
RICH = replace(POOR, user_id=17, sha1="a" * 31, by_bot=True)


def lines(*events):
    return "".join(json.dumps(event) + "\n" for event in events)


@pytest.fixture
def read(tmp_path):
    def saved(text, **filters):
        (tmp_path / "saved").write_bytes(text.encode())
        return Read(tmp_path / "saved", **filters)

    return saved


@pytest.mark.parametrize(
    ("event", "page_id", "revision"),
    [
        (CHANGE, 0, POOR),
        (CREATE, 5, RICH),
        (PAGE_CHANGE, 5, RICH),
        # Whoever tags a revision need not be its author.
        (CREATE | {"tags": ["mw-undo"]}, 5, replace(POOR, user_name="", sha1="a" * 31, tags=("mw-undo",))),
    ],
)
def test_each_stream(read, event, page_id, revision):
    assert read(lines(event)).edits == [(Page(page_id, "Talk:Mont Blanc", 1), revision)]


@pytest.mark.parametrize(
    "save",
    [
        lambda events: "\ufeff" + lines(*events).replace("\n", "\r\n\r\n"),
        lambda events: json.dumps(events),
        lambda events: json.dumps(events, indent=2),
        lambda events: "\n".join(json.dumps(event, indent=2) for event in events),
        lambda events: ":ok\n\n" + "".join(f"event: message\nid: [{{}}]\ndata: {lines(e)}\n" for e in events),
    ],
)
def test_the_same_events_however_saved(read, save):
    canary = CHANGE | {"meta": {"domain": "canary"}, "wiki": "examplewiki"}
    found = read(save([canary, CHANGE, CHANGE | {"type": "categorize"}]))
    assert (found.revisions, found.wiki.database, found.problems) == ([POOR], "enwiki", [])


def test_what_an_event_hides_is_dropped(read):
    [found] = read(lines(CREATE | {"visibility": {"text": True, "comment": False, "user": False}})).revisions
    assert (found.user_name, found.comment, found.comment_hidden) == (None, None, True)


def test_a_block_in_recent_changes(read):
    block = {"type": "log", "log_type": "block", "log_action": "block", "log_id": 3, "title": "User:Bo"}
    found = read(lines(CHANGE | block | {"log_params": {"duration": "31 hours"}}))
    assert (found.edits, found.events) == ([], [LogEvent("block", TIME, "Bo", "block", 3, TIME + 31 * 3600)])


def test_a_stream_mixes_wikis(read):
    mixed = lines(CREATE | {"database": "dewiki"}, CHANGE)
    assert read(mixed, wiki=wiki_named("enwiki")).revisions == [POOR]
    with pytest.raises(BadInputError, match=r"mixes dewiki, enwiki.*--wiki"):
        read(mixed)
    with pytest.raises(BadInputError, match=r"not from es\.wikipedia"):
        read(mixed, wiki=wiki_named("eswiki"))


@pytest.mark.parametrize("bad", [lines(CHANGE)[:-30], lines(CHANGE | {"revision": {}})], ids=["cut", "no id"])
def test_a_bad_event_costs_only_itself(read, bad):
    found = read(lines(CHANGE) + bad)
    assert found.revisions == [POOR] and ["cannot be read" in each for each in found.problems] == [True]


def log_dump(*entries):
    items = (
        f"<logitem><id>{number}</id><timestamp>{WRITTEN}</timestamp><contributor><id>9</id></contributor>"
        f"<type>{kind}</type><action>{action}</action><logtitle>{title}</logtitle>"
        f'<params xml:space="preserve">{params}</params></logitem>\n'
        for number, (kind, action, title, params) in enumerate(entries, 1)
    )
    return f"<mediawiki><siteinfo><dbname>dewiki</dbname></siteinfo>\n{''.join(items)}</mediawiki>\n"


def test_log_entries_old_and_new(read):
    groups = 'a:2:{s:12:"4::oldgroups";a:0:{}s:12:"5::newgroups";a:2:{i:0;s:5:"sysop";i:1;s:3:"bot";}}'
    dump = log_dump(
        ("block", "block", "Benutzer:192.0.2.0/24", 'a:1:{s:11:"5::duration";s:8:"31 hours";}'),
        ("block", "reblock", "Benutzer:Bo", "1 week\nnocreate"),
        ("block", "block", "Benutzer:Cy", "infinite\n"),
        ("block", "unblock", "Benutzer:Cy", ""),
        ("rights", "rights", "Benutzer:Di", groups),
        ("rights", "rights", "Benutzer:Di", "bot, sysop\n(none)"),
        ("delete", "delete", "Benutzer:Di", ""),
    )
    assert read(dump).events == [
        LogEvent("block", TIME, "192.0.2.0/24", "block", 1, TIME + 31 * 3600),
        LogEvent("block", TIME, "Bo", "reblock", 2, TIME + 7 * 86_400),
        LogEvent("block", TIME, "Cy", "block", 3),
        LogEvent("block", TIME, "Cy", "unblock", 4),
        LogEvent("rights", TIME, "Di", "rights", 5, None, ("bot", "sysop"), ()),
        LogEvent("rights", TIME, "Di", "rights", 6, None, (), ("bot", "sysop")),
    ]


def test_a_damaged_log_dump(read):
    dump = log_dump(("block", "block", "User:A & B", ""), ("block", "block", "User:Bo", ""))
    found = read(dump)
    assert [event.id for event in found.events] == [2] and "log entry 1 cannot be read" in found.problems[0]
    with pytest.raises(BadInputError, match="cut short"):
        read(dump[:-40])


def test_real_events_and_logs():
    events = [Read(path) for path in shared("wikidata/events").iterdir()]
    assert sum(len(found.edits) for found in events) == 5_666  # the other 27 are of other logs
    assert [found.problems for found in events] == [[]] * 4
    assert Read(shared("wikipedia/api/recentchange.json")).pages == [Page(0, "Q45553520", 0, "Q45553520")]
    blocks = Read(shared("wikipedia/logs/gnwikibooks-20221201-pages-logging.xml")).events
    assert blocks[0] == LogEvent(
        "block", 1194929086, "85.140.22.252", "block", 1772, 1194929086 + 30 * 86_400
    )
