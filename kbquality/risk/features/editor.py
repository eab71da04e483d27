"""Who made the edit."""

import numpy as np

from kbquality.risk.arrays import Numbers, keys_of, only, ratio
from kbquality.risk.edits import DAY, HOUR, MONTH, Edits
from kbquality.risk.features import accounts
from kbquality.risk.features.declaring import (
    Feature,
    earlier_edits,
    earlier_reverts,
    recent_edits,
    revert_rate,
)


def _age(edits: Edits) -> Numbers:
    in_store = np.nan_to_num(edits.since(edits.earlier("editor").first()))
    return np.asarray(np.fmax(in_store, edits["time"] - accounts.profile(edits, "registered")))


def _edit_count(edits: Edits) -> Numbers:
    earlier, asked = edits.earlier("editor"), edits.history.place_of(accounts.profile(edits, "time"))
    return np.asarray(np.fmax(earlier.count(), accounts.profile(edits, "edits") + earlier.count(asked)))


def kept_share(edits: Edits) -> Numbers:
    history, settled = edits.history, edits.history.settled()
    seen = settled.seen(edits.keys("editor"), edits.places)
    return ratio(
        seen.total(history.once("kept so far", lambda: settled.running(history["kept"]))), seen.count()
    )


def _pages(edits: Edits) -> Numbers:
    history = edits.history

    def firsts() -> Numbers:
        is_first = (
            history.edits("page editor").seen(history.keys("page editor"), np.arange(len(history))).count()
            == 0
        )
        return history.edits("editor").running(is_first)

    return edits.earlier("editor").total(history.once("pages so far", firsts))


def _last_was_reverted(edits: Edits) -> Numbers:
    last = edits.earlier("editor").last()
    revert = edits.history.first_revert[last]
    return only(last >= 0, (revert >= 0) & (revert < edits.places))


def _time_since_reverted(edits: Edits) -> Numbers:
    last = edits.reverted("editor").last()
    return edits.since(np.where(last >= 0, edits.history.first_revert[last], -1))


def _of_name(edits: Edits, values: Numbers) -> Numbers:
    return only((edits.keys("kind") == keys_of(["registered"])), values)


FEATURES = [
    feature._replace(of_editor=True)
    for feature in [
        Feature("unregistered", "the editor is unregistered", lambda e: e.unregistered, "flag", alone=True),
        Feature(
            "editor_is_bot",
            "the editor is a bot",
            lambda e: e.keys("kind") == keys_of(["bot"]),
            "flag",
            alone=True,
        ),
        Feature("editor_is_trusted", "the editor is in a trusted group", accounts.is_trusted, "flag"),
        Feature("editor_age", "age of the account or address", _age, "seconds"),
        Feature("editor_edits", "the editor's earlier edits", _edit_count),
        *recent_edits("editor", "the editor's"),
        Feature(
            "editor_edits_a_day", "the editor's edits a day", lambda e: _edit_count(e) / (1 + _age(e) / DAY)
        ),
        Feature("editor_pages", "pages that the editor has edited", _pages),
        Feature(
            "editor_idle",
            "time since the editor's last edit",
            lambda e: e.since(e.earlier("editor").last()),
            "seconds",
        ),
        earlier_reverts("editor_reverted", "editor", "the editor's edits that were reverted"),
        Feature(
            "editor_reverted_hour",
            "the editor's edits reverted in the last hour",
            lambda e: e.reverted("editor").count(e.last(HOUR)),
        ),
        Feature(
            "editor_reverted_month",
            "the editor's edits reverted in the last month",
            lambda e: e.reverted("editor").count(e.last(MONTH)),
        ),
        Feature("editor_last_reverted", "the editor's last edit was reverted", _last_was_reverted, "flag"),
        Feature(
            "editor_since_reverted",
            "time since the editor was last reverted",
            _time_since_reverted,
            "seconds",
        ),
        Feature(
            "editor_reverting",
            "share of the editor's edits that revert others",
            lambda e: ratio(e.reverting("editor").count(), e.earlier("editor").count()),
            "share",
        ),
        revert_rate("editor_risk", "editor", "the editor", pull=2),
        revert_rate("range_risk", "range", "the editor's IP range"),
        revert_rate("wide_range_risk", "wide_range", "the editor's provider"),
        revert_rate("country_risk", "country", "the editor's country"),
        revert_rate("account_risk", "kind", "this kind of account"),
        earlier_edits("wide_range_edits", "wide_range", "earlier edits from the editor's provider"),
        Feature("editor_kept", "share of the editor's content that others kept", kept_share, "share"),
        earlier_edits("editor_edits_here", "page editor", "the editor's earlier edits to this page"),
        revert_rate("editor_risk_here", "page editor", "the editor on this page", pull=2),
        Feature("editor_blocks", "the editor's earlier blocks", lambda e: accounts.blocks(e, e.places)),
        Feature(
            "editor_talk_size", "bytes on the editor's talk page", lambda e: accounts.talk_size(e, e.places)
        ),
        Feature("editor_warnings", "warnings on the editor's talk page", accounts.talk_warnings),
        Feature(
            "editor_warnings_day",
            "warnings to the editor in the last day",
            lambda e: accounts.talk_warnings(e, e.last(DAY)),
        ),
        Feature(
            "name_length",
            "length of the account's name",
            lambda e: _of_name(e, e.text("user").lengths),
            alone=True,
        ),
        Feature(
            "name_digits",
            "digits in the account's name",
            lambda e: _of_name(e, e.text("user").count("digit")),
            alone=True,
        ),
    ]
]
