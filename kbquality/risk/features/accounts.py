"""What logs, talk pages and the wiki's own word tell of an editor. All is missing until there is any."""

import numpy as np
import pyarrow.compute as pc

from kbquality.risk.arrays import Keys, Numbers, Rows, only, taken
from kbquality.risk.edits import Edits
from kbquality.risk.history import Profile
from kbquality.risk.timeline import Seen

# The marker of the standard warning templates, and the stems that most wikis use.
_WARNING = r"(?i)\buw-|[vw]andal|вандал|warning|\{\{test"
_TRUSTED = {
    "sysop",
    "rollbacker",
    "bureaucrat",
    "steward",
    "patroller",
    "reviewer",
    "editor",
    "autopatrolled",
}
_TRUSTED |= {"autoreviewer", "autoreview", "extendedconfirmed", "propertycreator"}


def blocks(edits: Edits, places: Rows) -> Numbers:
    history, entries = edits.history, edits.history.accounts.blocks
    began = history.once("blocks began", lambda: min((time for _, time in entries), default=np.inf))
    seen = history.logged("blocks", entries).seen(edits.keys("user"), places)
    return only(began < (edits["time"] if places is edits.places else np.inf), seen.count())


def is_trusted(edits: Edits) -> Numbers:
    if edits.stated:
        return np.full(len(edits), _has_trust(edits.stated))
    history, accounts = edits.history, edits.history.accounts
    entries = history.once("groups", lambda: accounts.rights + accounts.profiles)
    trusted = history.once("trusted", lambda: np.array([_has_trust(each) for each in entries]))
    began = history.once("rights began", lambda: min((each.time for each in accounts.rights), default=np.inf))
    found = taken(trusted, history.logged("rights", entries).seen(edits.keys("user"), edits.places).last())
    return np.where(began < edits["time"], np.nan_to_num(found), found)


def profile(edits: Edits, field: str) -> Numbers:
    if edits.stated:
        return np.full(len(edits), getattr(edits.stated, field), float)
    history, entries = edits.history, edits.history.accounts.profiles
    values = history.once(
        ("profile", field), lambda: np.array([getattr(each, field) for each in entries], float)
    )
    return taken(values, history.logged("profiles", entries).seen(edits.keys("user"), edits.places).last())


def talk_size(edits: Edits, places: Rows) -> Numbers:
    latest = edits.history.edits("talk_of").seen(edits.keys("user"), places).last()
    return _once_there_is_talk(edits, np.where(latest < 0, 0, edits.of(latest, "size")))


def talk_warnings(edits: Edits, since: Rows | None = None) -> Numbers:
    return _once_there_is_talk(edits, _warnings(edits).count(since))


def _has_trust(profile: Profile) -> bool:
    return not _TRUSTED.isdisjoint(profile.groups.split(","))


def _warnings(edits: Edits) -> Seen:
    history = edits.history

    def events() -> tuple[Keys, Rows, Rows]:
        owners = history.keys("talk_of")
        rows = np.flatnonzero((owners != 0) & (owners != history.keys("user")))
        messages = history.table.select(["added", "comment"]).take(rows)
        found = [
            pc.match_substring_regex(each, _WARNING).fill_null(False).to_numpy() for each in messages.columns
        ]
        rows = rows[found[0] | found[1]]
        return owners[rows], rows, rows

    return history.timeline("warnings", events).seen(edits.keys("user"), edits.places)


def _once_there_is_talk(edits: Edits, values: Numbers) -> Numbers:
    history = edits.history
    began = history.once("talk began", lambda: history.edits("talk_of").rows.min(initial=len(history)))
    return only(began < edits.places, values)
