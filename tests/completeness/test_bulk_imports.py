import numpy as np
import pandas as pd
import pytest

from kbquality.completeness.assess import assess
from kbquality.completeness.imports import BulkImport
from kbquality.errors import KbqError

MONTH = 30 * 86_400


def wiki(imported=1000, at=30, periods=36, touched=0.0, **marks):
    """Editors find 500 members one by one; `imported` more arrive at once, with `marks` as their columns."""
    random = np.random.default_rng(0)
    seen = random.random((500 + imported, periods)) < np.repeat([0.15, touched], [500, imported])[:, None]
    seen[500:, :at], seen[500:, at] = False, True
    mentions = pd.DataFrame(np.argwhere(seen), columns=["item", "period"])
    members = mentions.groupby("item", as_index=False).min()
    members = members.assign(
        creator=members["item"].astype(str),
        created=members["period"] * MONTH + random.integers(MONTH, size=len(members)),
        batch=None,
        bot=False,
    )
    for column, value in marks.items():
        members.loc[members["item"] >= 500, column] = value
    return mentions, members


@pytest.mark.parametrize(
    "marks", [{"bot": True}, {"batch": "qs/7"}, {"creator": "Ada", "created": 30 * MONTH}]
)
def test_an_import_is_found_and_does_not_inflate_the_recommended_estimate(marks):
    result = assess(*wiki(**marks))
    assert result.imports == (BulkImport(period=30, members=1000),)
    assert result.verdict == "driven by imports"
    assert result.recommended.size == pytest.approx(1500, abs=15)
    assert result.estimates["jack1"].size > 2400


def test_with_no_creators_a_flood_of_new_members_is_an_import():
    mentions, members = wiki()
    for result in (assess(mentions), assess(mentions, members.assign(creator=None, created=None))):
        assert [each.period for each in result.imports] == [30]
        assert result.recommended.size == pytest.approx(1500, abs=15)


@pytest.mark.parametrize("marks", [{}, {"creator": None, "created": 30 * MONTH}])
def test_many_editors_or_hidden_ones_are_not_one_importer(marks):
    assert assess(*wiki(**marks)).imported == 0


def test_a_tiny_batch_is_not_an_import():
    assert assess(*wiki(imported=3, batch="qs/7")).imported == 0


def test_an_old_import_that_nobody_touched_is_not_called_complete():
    assert assess(*wiki(at=2, periods=80, bot=True)).verdict == "driven by imports"


def test_an_old_import_that_editors_keep_meeting_can_be_complete():
    assert assess(*wiki(at=2, periods=80, touched=0.1, bot=True)).verdict == "complete"


def test_a_class_made_wholly_by_bots_still_has_an_estimate():
    mentions, members = wiki(at=2, periods=80, touched=0.1)
    assert assess(mentions, members.assign(bot=True)).recommended.size == pytest.approx(1500, abs=2)


def test_quiet_periods_after_the_last_mention_age_an_import():
    tables = wiki(imported=100, bot=True)
    assert assess(*tables).verdict == "driven by imports"
    assert assess(*tables, last_period=60).verdict == "complete"


def test_later_edits_do_not_change_earlier_estimates():
    mentions, members = wiki(at=10, touched=0.05, bot=True)
    earlier = assess(mentions[mentions["period"] < 20], members[members["period"] < 20])
    pd.testing.assert_frame_equal(earlier.series, assess(mentions, members).series.iloc[:20])


@pytest.mark.parametrize("created", ["yesterday", pd.Timestamp("2020-01-01")])
def test_creation_times_must_be_seconds(created):
    mentions, members = wiki()
    with pytest.raises(KbqError, match="seconds since 1970"):
        assess(mentions, members.assign(created=created))
