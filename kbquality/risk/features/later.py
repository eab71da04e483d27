"""West and Lee's ex post facto evidence, for auditing old history."""

import numpy as np
import pyarrow.compute as pc

from kbquality.risk.arrays import Numbers, Rows, only, ratio
from kbquality.risk.edits import HOUR, Edits
from kbquality.risk.features import accounts
from kbquality.risk.features.declaring import Feature, column
from kbquality.risk.features.editor import kept_share
from kbquality.risk.features.page import is_unregistered

_CLEANING_UP = r"(?i)\brvv?\b|revert|[vw]andal|вандал"


def _next(edits: Edits, ahead: int = 1) -> Rows:
    return edits.earlier("page").next(1 + ahead)  # the first to come is the edit itself


def _diversity(edits: Edits) -> Numbers:
    around = [
        rows for step in range(1, 11) for rows in (edits.earlier("page").last(step), _next(edits, step))
    ]
    own = np.array([edits.share(rows, "editor") for rows in around])
    return ratio(np.nansum(own, axis=0), np.isfinite(own).sum(axis=0))


def _next_cleans_up(edits: Edits) -> Numbers:
    rows = _next(edits)
    said = pc.match_substring_regex(edits.history.table["remark"].take(rows.clip(0)), _CLEANING_UP).to_numpy()
    return only(rows >= 0, said | edits.history["claims_revert"][rows])


def _talk_growth(edits: Edits) -> Numbers:
    later = edits.history.place_of(edits["time"] + HOUR)
    return accounts.talk_size(edits, later) - accounts.talk_size(edits, edits.places)


FEATURES = [
    feature._replace(later=True)
    for feature in [
        Feature(
            "was_reverted",
            "someone else reverted it",
            lambda e: e.history.first_revert[e.places] >= 0,
            "flag",
        ),
        column("kept", "share of its content that others kept", "share"),
        Feature(
            "kept_beyond_usual",
            "that share, less the editor's usual one",
            lambda e: e["kept"] - kept_share(e),
            of_editor=True,
        ),
        Feature(
            "blocked_ever",
            "the editor's blocks at any time",
            lambda e: accounts.blocks(e, np.full(len(e), len(e.history))),
            of_editor=True,
        ),
        Feature(
            "talk_growth",
            "bytes added to the editor's talk page in the next hour",
            _talk_growth,
            of_editor=True,
        ),
        Feature("diversity", "the editor's share of the twenty edits around it", _diversity, "share"),
        Feature("next_ahead", "time until the page's next edit", lambda e: -e.since(_next(e)), "seconds"),
        Feature(
            "next_unregistered",
            "the next editor is unregistered",
            lambda e: is_unregistered(e, _next(e)),
            "flag",
        ),
        Feature(
            "next_same_editor",
            "the next edit is the editor's own",
            lambda e: e.share(_next(e), "editor"),
            "flag",
        ),
        Feature(
            "next_cleans_up", "the next summary speaks of reverting or vandalism", _next_cleans_up, "flag"
        ),
    ]
]
