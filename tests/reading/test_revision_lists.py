"""A list of revisions reads alike however it was saved, or says why not."""

import csv
import io
import json
from datetime import datetime

import pandas as pd
import pytest
from records_read import Read
from shared_data import shared

from kbquality.errors import KbqError
from kbquality.sources.hashes import EMPTY_SHA1
from kbquality.sources.records import UNKNOWN_PARENT, Page, Revision
from kbquality.sources.wikis import WIKIDATA, wiki_named

WORSE, WORSE_IN_HEX = "9ac69usrsg6sj7ixr4wolffuffuvazz", "4f8180239c18b3c600ae7870140229543f9f336f"
COMMENT = '"Größer", I said; twice'
QUARRY = {
    "rev_id": [1200345601, 1200345702],
    "rev_timestamp": ["20190803120005", "20190814010203"],
    "rev_page": [5, 6],
    "page_namespace": [0, 1],
    "page_title": ["Mont_Blanc", "NaN"],
    "rev_parent_id": [0, 1200345600],
    "actor_name": ["José Ñ", "192.0.2.7"],
    "actor_user": [17, None],
    "comment_text": [COMMENT, ""],
    "rev_len": [1520, 0],
    "rev_minor_edit": [1, 0],
    "rev_sha1": [WORSE, EMPTY_SHA1],
    "tags": ["mw-undo,mobile edit", None],
}
FIRST = Revision(
    1200345601, 1564833605, None, "José Ñ", 17, comment=COMMENT, minor=True, size=1520, sha1=WORSE
)
FIRST.tags = ("mobile edit", "mw-undo")
EDITS = [
    (Page(5, "Mont Blanc", 0), FIRST),
    (
        Page(6, "Talk:NaN", 1),
        Revision(1200345702, 1565744523, 1200345600, "192.0.2.7", None, True, size=0, sha1=EMPTY_SHA1),
    ),
]


def rows(columns=QUARRY):
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def saved(table=None, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(table or rows())
    return text.getvalue().encode()


def changed(**columns):
    return saved(rows({name: cells for name, cells in (QUARRY | columns).items() if cells}))


def timed(spelling):
    return changed(rev_timestamp=[f"{datetime.strptime(t, '%Y%m%d%H%M%S'):{spelling}}" for t in TIMES])


def as_bytes():
    """As a driver gives the replicas' columns."""
    return pd.DataFrame(QUARRY).map(lambda cell: cell.encode() if isinstance(cell, str) else cell)


TIMES = QUARRY["rev_timestamp"]
SAVED = {
    "csv": saved,
    "tsv": lambda: saved(delimiter="\t"),
    "semicolons and a byte order mark": lambda: b"\xef\xbb\xbf" + saved(delimiter=";"),
    "a title and empty rows": lambda: saved([["Edits of 2019"], [], *rows()[:2], [""] * 13, rows()[2]]),
    "other headers": lambda: saved([[name.upper().replace("_", " ") for name in QUARRY], *rows()[1:]]),
    "another order": lambda: saved([row[::-1] for row in rows()]),
    "two files joined": lambda: saved() + saved(),
    "a database's client": lambda: "".join(
        "\t".join("NULL" if cell is None else str(cell) for cell in row) + "\n" for row in rows()
    ).encode(),
    "Quarry's JSON": lambda: json.dumps({"meta": {}, "headers": rows()[0], "rows": rows()[1:]}).encode(),
    "JSON Lines": lambda: pd.DataFrame(QUARRY).to_json(orient="records", lines=True).encode(),
    "Parquet": lambda: pd.DataFrame(QUARRY | {"rev_timestamp": pd.to_datetime(TIMES)}).to_parquet(),
    "Parquet of bytes": lambda: as_bytes().to_parquet(),
    "printed bytes": lambda: as_bytes().to_csv().encode(),
    "ISO times": lambda: timed("%Y-%m-%dT%H:%M:%SZ"),
    "day first": lambda: timed("%d.%m.%Y %H:%M:%S"),
    "month first": lambda: timed("%m/%d/%Y %I:%M:%S %p"),
    "Unix times": lambda: changed(rev_timestamp=[1564833605, 1565744523]),
    "a time zone": lambda: changed(rev_timestamp=["2019-08-03 14:00:05+02", "2019-08-14 03:02:03+02"]),
    "grouped digits": lambda: changed(rev_id=["1,200,345,601", "1.200345702E+09"], rev_len=["1 520", "0.0"]),
    "hexadecimal hashes": lambda: changed(rev_sha1=[WORSE_IN_HEX, EMPTY_SHA1]),
    "whole titles": lambda: changed(
        page_title=None, page_namespace=None, title=["Mont\xa0Blanc", "Talk:NaN"]
    ),
}
REFUSED = {
    "column for the revision's id": lambda: changed(rev_id=None),
    "header with a column for rev_id": lambda: b"colour,shape\nred,round\n",
    "column for the time": lambda: changed(rev_timestamp=None),
    "column for the page": lambda: changed(rev_page=None, page_title=None),
    "line 3: it has no revision id": lambda: changed(rev_id=[1, None]),
    "line 3: it names no page": lambda: changed(rev_page=[5, None], page_title=["A", None]),
    'line 3: "Total" is not a whole number': lambda: changed(rev_id=[1, "Total"]),
    "line 2: a spreadsheet has rounded": lambda: changed(rev_timestamp=["2.01908E+13", "2.01908E+13"]),
    "line 2: the time .* has lost its seconds": lambda: timed("%Y-%m-%d %H:%M"),
    "the day or the month first": lambda: changed(rev_timestamp=["01/02/2019 10:00:00"] * 2),
    "revision 7 has two pages or two times": lambda: changed(rev_id=[7, 7]),
    "line 2: .* is not a SHA-1": lambda: changed(rev_sha1=["abc", "abc"]),
    "mixes 2 wikis": lambda: changed(wiki=["enwiki", "dewiki"]),
    "not UTF-8": lambda: saved().decode().encode("latin-1"),
    "not readable Parquet": lambda: pd.DataFrame(QUARRY).to_parquet()[:-20],
    "save the sheet as CSV": lambda: b"PK\3\4 a workbook",
    "kbq verdicts load": lambda: b"REVISION_ID,ROLLBACK_REVERTED\n16,F\n",
}


def read(tmp_path, data, name="list.csv", **filters):
    (tmp_path / name).write_bytes(data)
    return Read(tmp_path / name, **filters)


@pytest.mark.parametrize("how", SAVED)
def test_the_same_revisions_however_saved(tmp_path, how):
    assert read(tmp_path, SAVED[how]()).edits == EDITS


@pytest.mark.parametrize("message", REFUSED)
def test_a_refusal_names_the_cause(tmp_path, message):
    with pytest.raises(KbqError, match=message):
        read(tmp_path, REFUSED[message]())


def test_the_bits_of_rev_deleted_hide_their_parts(tmp_path):
    first, second = read(tmp_path, changed(rev_deleted=[3, 4])).revisions
    assert (first.sha1, first.comment, first.user_name) == (None, None, "José Ñ")
    assert (second.sha1, second.user_name) == (EMPTY_SHA1, None)


def test_one_wiki_of_several(tmp_path):
    assert (
        read(tmp_path, changed(wiki=["enwiki_p", "dewiki_p"]), wiki=wiki_named("dewiki")).edits == EDITS[1:]
    )


def test_which_titles_are_entities(tmp_path):
    short = b"rev_id,timestamp,title\n7,20190803120005,Q7\n"
    revision = Revision(7, 1564833605, UNKNOWN_PARENT, "")
    for wiki in ({}, {"wiki": WIKIDATA}):
        assert read(tmp_path, short, **wiki).edits == [(Page(0, "Q7", 0, "Q7"), revision)]
    assert read(tmp_path, short, wiki=wiki_named("enwiki")).pages == [Page(0, "Q7", 0)]
    named_after_it = read(tmp_path, b"rev_id,timestamp\n7,20190803120005\n", "P7.csv")
    assert named_after_it.pages == [Page(0, "Property:P7", 120, "P7")]


def test_a_real_list_agrees_with_the_items_export():
    listed, exported = (
        [
            (page.entity_id, each.id, each.time, each.user_name, each.comment)
            for page, each in Read(path).edits
        ]
        for path in map(
            shared, ["wikidata/revision-lists/Q37200.csv", "wikidata/history/items/Q37200.xml.zst"]
        )
    )
    assert len(listed) == 649 and set(exported) <= set(listed)
