"""Other people's text stays text in a terminal, a spreadsheet and JSON."""

import csv
import io
import json
from datetime import UTC, datetime

import pandas as pd
import pytest

from kbquality.views import output


def as_csv(rows):
    file = io.StringIO(newline="")
    output.write_csv(rows, file)
    return list(csv.reader(io.StringIO(file.getvalue(), newline="")))


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\tx", "\r=1"])
def test_a_formula_is_defused(text):
    assert as_csv(pd.DataFrame({text: [text]})) == [[f"'{text}"]] * 2


@pytest.mark.parametrize("text", ["-5", "+10.38", 'a "b", c', "two\nlines", "a\r=1", "山"])
def test_other_text_is_kept(text):
    assert as_csv(pd.DataFrame({"text": [text], "number": [-1]}))[1:] == [[text, "-1"]]


def test_nothing_steers_the_terminal():
    text = "a\x1b[2Jb\x9b\u202e\nc [red]"
    assert output.table(pd.DataFrame({"t": [text]})).splitlines()[2:] == ["a [2Jb   c [red]"]
    assert output.facts({"t": text}) == "t  a [2Jb   c [red]"


def test_a_table_groups_counts_but_not_ids():
    rows = pd.DataFrame({"revision_id": [1234567], "edits": [1234567]})
    assert output.table(rows).splitlines()[2].split() == ["1234567", "1,234,567"]


def test_json_has_null_for_what_is_missing(capsys):
    times = [datetime(2020, 1, 2, tzinfo=UTC), None]
    rows = pd.DataFrame({"id": pd.array([2**60 + 1, None]), "share": [0.5, float("nan")], "time": times})
    output.show("json", rows)
    assert json.loads(capsys.readouterr().out) == [
        {"id": 2**60 + 1, "share": 0.5, "time": "2020-01-02T00:00:00Z"},
        {"id": None, "share": None, "time": None},
    ]
