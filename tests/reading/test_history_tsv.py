"""mediawiki_history gives the records that an XML export of the same history does."""

import bz2

import pytest
from busy_wiki import busy_wiki
from msgspec.structs import replace
from records_read import Read
from shared_data import shared

from kbquality.changes.editors import editor_of
from kbquality.errors import BadInputError
from kbquality.simulation import history_tsv
from kbquality.sources.records import LogEvent, Page, Revision

# By the numbers of Wikimedia's description, so that the reader is not checked by our own writer alone.
BY_NUMBER = {
    1: "wikidatawiki",
    3: "revision",
    4: "create",
    5: "2020-01-02 03:04:05.0",
    6: r"one\ttwo\nthree",
    7: "17",
    8: "9001",
    9: "Old name",
    10: "Ada",
    13: "bot,sysop",
    14: "sysop",
    29: "138",
    30: "P1",
    31: "P31",
    32: "0",
    34: "120",
    61: "12",
    62: "11",
    63: "true",
    66: "345",
    67: "-5",
    68: "a" * 31,
    69: "wikibase-property",
    73: "true",
    74: "13",
    75: "60",
    78: r"mw-reverted,a\,b",
}
LACKS = {78: [], 76: [2, 23], 74: [2, 23, 8, 43], 70: [2, 23, 8, 43, 21, 22, 56, 57]}
OF_A_USER = {1: "wikidatawiki", 3: "user", 5: "2020-01-02 03:04:05.0", 44: "Old name", 45: "Bo"}
TIME = 1577934245


def line(cells, width=78):
    return "\t".join(cells.get(number, "") for number in range(1, 79) if number not in LACKS[width]) + "\n"


def read(tmp_path, text):
    (tmp_path / "history.tsv").write_bytes(text.encode())
    return Read(tmp_path / "history.tsv")


@pytest.mark.parametrize("width", history_tsv.LAYOUTS)
def test_each_column_is_where_wikimedia_puts_it(tmp_path, width):
    rows = [
        BY_NUMBER,
        OF_A_USER | {2: "7", 4: "altergroups", 7: "17", 48: "sysop,bot"},
        OF_A_USER | {4: "alterblocks", 7: "17", 46: "nocreate"},
        OF_A_USER | {4: "alterblocks", 7: "17"},
        OF_A_USER | {4: "alterblocks"},  # a block ran out
        OF_A_USER | {4: "create"},
        {1: "wikidatawiki", 3: "page", 4: "move", 5: "2020-01-02 03:04:05.0", 29: "138", 31: "P31"},
    ]
    found = read(tmp_path, "".join(line(row, width) for row in rows))
    revision = Revision(
        12, TIME, 11, "Ada", 17, comment="one\ttwo\nthree", minor=True, size=345, sha1="a" * 31
    )
    revision = replace(revision, tags=("a,b", "mw-reverted"), by_bot=True, reverted_by=13)
    assert found.edits == [(Page(138, "Property:P31", 120, "P31"), revision)]
    assert found.events == [
        LogEvent("rights", TIME, "Bo", "rights", 7 if width == 78 else None, groups=("bot", "sysop")),
        LogEvent("block", TIME, "Bo", "block"),
        LogEvent("block", TIME, "Bo", "unknown"),
    ]
    assert (found.wiki.host, found.problems) == ("www.wikidata.org", [])


ONE_SIDED = dict.fromkeys(["by_bot", "reverted_by", "user_id", "user_is_ip"])


def comparable(found):
    """Without what only one of the two has. The file has no prefixes, so a title's is the English one."""
    return [
        (
            (page.id, page.namespace, page.entity_id, page.title.partition(":")[2 * bool(page.namespace)]),
            editor_of(revision),
            replace(revision, content=revision.content == "hidden", **ONE_SIDED),
        )
        for page, revision in found.edits
    ]


@pytest.mark.parametrize(
    "name",
    [
        None,
        "wikidata/history/items/Q4152.xml.zst",
        "wikidata/history/small/sample-daily-dump-20140220.xml",
        "wikipedia/history/acewiki/wiki-00000006.xml.gz",
        "wikipedia/history/Rocket-0-999.xml.7z",
        "wikipedia/history/simplewiki-content-export.xml",
    ],
)
def test_a_history_gives_the_same_revisions_in_each_layout(tmp_path, name):
    export = Read(shared(name) if name else busy_wiki(0).write(tmp_path / "busy.xml"))
    assert export.edits
    events = list(history_tsv.revision_events(export.edits))
    for width in history_tsv.LAYOUTS:
        found = Read(history_tsv.write(tmp_path / "h.tsv", export.wiki.database or "enwiki", events, width))
        assert (comparable(found), found.problems) == (comparable(export), [])


def test_what_a_row_marks_as_hidden_is_dropped(tmp_path):
    found = read(tmp_path, line(BY_NUMBER | {64: "text,comment,user"}))
    assert replace(found.revisions[0], tags=(), reverted_by=None) == Revision(
        12, TIME, 11, comment_hidden=True, minor=True, content="hidden"
    )


@pytest.mark.parametrize(("then", "now", "by_bot"), [("bot", "", True), ("", "", False), ("", "bot", None)])
def test_a_bot_is_told_by_its_groups(tmp_path, then, now, by_bot):
    assert read(tmp_path, line(BY_NUMBER | {13: then, 14: now})).revisions[0].by_bot is by_bot


def test_joined_streams_and_windows_line_ends(tmp_path):
    lines = [line(BY_NUMBER | {61: str(number)}).encode() for number in (12, 13)]
    (tmp_path / "h.tsv.bz2").write_bytes(
        b"".join(bz2.compress(each.replace(b"\n", b"\r\n")) for each in lines)
    )
    assert Read(tmp_path / "h.tsv.bz2").edits == read(tmp_path, b"".join(lines).decode()).edits


def test_an_unknown_layout_is_refused(tmp_path):
    with pytest.raises(BadInputError, match=r"79 columns.*update kbq"):
        read(tmp_path, line(BY_NUMBER | {40: "1\t2"}))


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (line(BY_NUMBER)[:90], "columns, and the first has 78"),
        (line(BY_NUMBER, 76), "it has 76 columns"),
        (line(BY_NUMBER | {1: "enwiki"}), "not from wikidatawiki"),
        (line(BY_NUMBER | {61: ""}), "no revision id"),
        (line(BY_NUMBER | {61: "9" * 30}), "too large"),
        (line(BY_NUMBER | {5: "yesterday"}), "yesterday"),
        (line(BY_NUMBER | {5: ""}), "no time"),
    ],
    ids=range(7),
)
def test_a_bad_line_is_named_and_costs_only_itself(tmp_path, bad, cause):
    found = read(tmp_path, line(BY_NUMBER) + bad)
    assert len(found.edits) == 1
    assert [cause in problem and "the line that starts" in problem for problem in found.problems] == [True]
