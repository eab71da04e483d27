"""Estimates from a user's own table, and the reader of saved tables. No graph."""

import json

import pandas as pd
import pytest

import kbquality
from kbquality.classes.selection import read_members
from kbquality.errors import KbqError
from kbquality.sources.saved_tables import read_table, read_times
from kbquality.views.completeness import estimate_text
from kbquality.views.completeness_plot import plot_svg

COLUMNS = {"item": ["qid"], "period": []}
ROWS = [["Q1", "1"], ["Q2", "2"]]


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (path := tmp_path / "saved.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return save


@pytest.mark.parametrize(
    "text",
    [
        "item,period\nQ1,1\nQ2,2",
        "\ufeffITEM;Period\r\nQ1;1\r\n;\r\n\r\nQ2;2\r\n",
        "Each item by period, 2020\n\n?qid\tnote\tperiod\nQ1\ta, b; c\t1\nQ2\t\t2\n",
        'sep=|\rperiod | item\r1 | "Q1"\r2 | Q2 \r',
        ",item,period,\n0,Q1,1,\n,item,period,\n1,Q2,2\n",
        "```csv\nitem ,period \nQ1,1\nQ2,2\n```\n",
        "item  period\nQ1    1\nQ2    2\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(saved, text):
    assert read_table(saved(text), COLUMNS).to_numpy().tolist() == ROWS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "is empty"),
        ("thing,when\nQ1,1\n", "needs a header with a column for item"),
        ("item,period\nQ1,1\nSmith, J.,2\n", "line 3: more cells"),
        ("item,period,Item\nQ1,1,Q2\n", 'two columns could be "item"'),
        ('item,period,note\nQ1,1,"open\nQ2,2,\n', "never closed"),
        ("item,period\nQ1,1\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_an_unreadable_table_names_the_cause(saved, text, message):
    with pytest.raises(KbqError, match=message):
        read_table(saved(text), COLUMNS)


@pytest.mark.parametrize(
    "cells",
    [
        ("2019-02-01", "2019-08-31"),
        ("2019/02/01", "2019/8/31"),
        ("01/02/2019", "31/08/2019"),
        ("2/1/19", "8/31/19"),
        ("01.02.2019", "31.08.2019"),
        ("1 Feb 2019", "August 31, 2019"),
        ("20190201000000", "20190831000000"),
        ("1548979200", "1567209600"),
        ("2019-02-01T02:00:00+02:00", "2019-08-31 00:00"),
    ],
)
def test_dates_in_any_spelling(cells):
    times = read_times(pd.Series(cells), "file")
    assert list(times) == [pd.Timestamp("2019-02-01", tz="UTC"), pd.Timestamp("2019-08-31", tz="UTC")]


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("01/02/2019", "day or the month first"),
        ("31 Aug", "not a date"),
        ("43708", "not a date"),
        ("", "not a date"),
    ],
)
def test_a_doubtful_date_is_refused(cell, message):
    with pytest.raises(KbqError, match=f"file, line 3: .*{message}"):
        read_times(pd.Series(["2019-08-31", cell], index=[2, 3]), "file")


@pytest.mark.parametrize(
    "text",
    [
        "Q1\nq2\n",
        "My mountains\n\nwd:Q1\nhttps://www.wikidata.org/wiki/Q2\n",
        "?item\t?itemLabel\n<http://www.wikidata.org/entity/Q1>\tEiger\n<http://www.wikidata.org/entity/Q2>\tK2\n",
        "mountain;height\nQ1;3967\nQ2;8611\n",
    ],
)
def test_a_list_of_members(saved, text):
    assert read_members(saved(text)) == ["Q1", "Q2"]


@pytest.mark.parametrize(
    ("text", "message"), [("Q1\nEiger\n", 'line 2: "Eiger"'), ("Q1,Q5\n", "several cells")]
)
def test_a_doubtful_list_is_refused(saved, text, message):
    with pytest.raises(KbqError, match=message):
        read_members(saved(text))


def test_a_file_a_frame_and_counts_agree(kbq, tmp_path):
    mentions = pd.DataFrame({"item": list("abcdabeaf"), "period": [1, 1, 1, 1, 2, 2, 2, 3, 3]})
    mentions.to_csv(path := tmp_path / "mentions.csv", index=False)
    store = kbquality.Store(tmp_path / "store")
    printed = json.loads(kbq(store, "completeness", "--mentions", path, "--format", "json").stdout)
    sizes = [
        printed["estimates"]["jack1"]["size"],
        kbquality.estimate_mentions(mentions).estimates["jack1"].size,
        kbquality.estimate_counts({1: 4, 2: 1, 3: 1}, periods=3)["jack1"].size,
    ]
    assert sizes == pytest.approx([6 + 4 * 2 / 3] * 3)
    assert not store.folder.exists()
    listed = kbquality.estimate_mentions(mentions, members=["a", "b", "z"])
    assert (listed.members, listed.observed) == (3, 2)


def test_times_fall_into_periods_and_named_months_stay_apart(saved):
    times = pd.to_datetime(["2013-01-01", "2013-01-30", "2013-01-31", "2014-01-01"])
    dated = pd.DataFrame({"item": ["Q1", "q1", "Q1", "Q2"], "time": times})
    assert list(kbquality.estimate_mentions(dated).series["period"]) == [0, 1, 12]
    result = kbquality.estimate_mentions(dated, period=7, as_of="2013")
    assert (result.members, list(result.series["period"])) == (1, [0, 4])
    months = pd.period_range("2013-01", periods=120, freq="M")
    assert kbquality.estimate_mentions(pd.DataFrame({"item": "a", "period": months})).periods == 120


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("item,period\n", {}, "no mentions"),
        ("item\nQ1\n", {}, 'needs a column "period"'),
        ("item,period\nQ1,1\n,2\n", {}, "line 3: the item is empty"),
        ("item,period\nQ1,1\nQ2,1.5\n", {}, 'line 3: the period "1.5"'),
        ("item,period\nQ1,1.5\nQ2,1\n", {}, 'line 2: the period "1.5"'),
        ("item,period\nQ1,1\nQ2,1.000\n", {}, 'line 3: the period "1.000"'),
        ("item,period\nQ1,1\nTotal,1\n", {}, "line 3: this is a row of totals"),
        ("item,period\nQ1,1\n", {"as_of": "2020"}, "needs dates"),
        ("item,period\nQ1,1\n", {"backtest": True}, "more than 12 periods"),
        ("item,period\nQ1,1\n", {"members": ["Q2"]}, "No listed member"),
    ],
)
def test_bad_mentions_name_the_cause(saved, text, options, message):
    with pytest.raises(KbqError, match=message):
        kbquality.estimate_mentions(saved(text), **options)


@pytest.mark.parametrize(("items", "periods"), [(["a"], [0]), (list("abcdefgh"), 3), ("a", range(40))])
def test_one_member_or_one_period_is_too_little_data(items, periods):
    result = kbquality.estimate_mentions(pd.DataFrame({"item": items, "period": periods}))
    assert result.verdict == "too little data"
    assert "no reliable estimate" in estimate_text(result)
    assert "too little data" in plot_svg(result)
