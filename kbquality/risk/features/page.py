"""The page, the edits before this one, and the time."""

import numpy as np
import pyarrow.compute as pc

from kbquality.risk.arrays import Numbers, Rows, keys_of, only, ratio
from kbquality.risk.edits import DAY, HOUR, MONTH, WEEK, Edits
from kbquality.risk.features.declaring import Feature, column, earlier_edits, recent_edits, revert_rate
from kbquality.vandalism.corpus import UNREGISTERED


def is_unregistered(edits: Edits, rows: Rows) -> Numbers:
    return only(rows >= 0, np.isin(edits.history.keys("kind")[rows], keys_of(UNREGISTERED)))


def _age(edits: Edits) -> Numbers:
    return edits.since(edits.earlier("page").first())


def _growth(edits: Edits, before: Numbers) -> Numbers:
    return np.asarray(edits["size"] - np.where(edits["creates"], 0, before))


def _run_growth(edits: Edits) -> Numbers:
    return _growth(
        edits, np.where(edits.run_start >= 0, edits.of(edits.before_run, "size"), edits.previous_size)
    )


def _previous_growth(edits: Edits) -> Numbers:
    return edits.of(edits.previous, "size") - edits.of(edits.history.previous[edits.previous], "size")


def _previous_remark_length(edits: Edits) -> Numbers:
    return only(edits.previous >= 0, edits.previous_text("remark").lengths)


def _run_length(edits: Edits) -> Numbers:
    return 1 + edits.earlier("page").count(np.where(edits.run_start >= 0, edits.run_start, edits.places))


def _undoes_count(edits: Edits, rows: Rows) -> Numbers:
    counts = edits.history.once(
        "undoes", lambda: pc.list_value_length(edits.history.table["undoes"]).to_numpy()
    )
    return only(rows >= 0, counts[rows])


def _editors(edits: Edits) -> Numbers:
    recent = np.sort(
        [edits.others(edits.earlier("page").last(back)).keys("editor") for back in range(1, 11)], axis=0
    )
    return np.asarray(np.count_nonzero(np.diff(recent, axis=0, prepend=np.uint64(0)), axis=0))


FEATURES = [
    Feature("hour", "hour of the day, in UTC", lambda e: e["time"] % DAY // HOUR, alone=True),
    Feature("weekday", "day of the week, from Monday as 0", lambda e: (e["time"] // DAY + 3) % 7, alone=True),
    Feature("in_articles", "the page is an article or an item", lambda e: e["in_articles"], "flag"),
    Feature("page_age", "age of the page", _age, "seconds"),
    earlier_edits("page_edits", "page", "the page's earlier edits"),
    *recent_edits("page", "the page's"),
    Feature(
        "page_edits_a_day",
        "the page's edits a day",
        lambda e: e.earlier("page").count() / (1 + _age(e) / DAY),
    ),
    Feature("page_editors", "editors among the page's last ten edits", _editors),
    Feature(
        "page_reverted_day",
        "the page's edits reverted in the last day",
        lambda e: e.reverted("page").count(e.last(DAY)),
    ),
    Feature(
        "page_reverted_week",
        "share of the page's edits reverted in the last week",
        lambda e: ratio(e.reverted("page").count(e.last(WEEK)), e.earlier("page").count(e.last(WEEK))),
        "share",
    ),
    Feature(
        "page_reverted_month",
        "the page's edits reverted in the last month",
        lambda e: e.reverted("page").count(e.last(MONTH)),
    ),
    revert_rate("page_risk", "page", "the page"),
    revert_rate("group_risk", "group", "the page's class or category"),
    revert_rate("section_risk", "page section", "this section or kind of edit on the page"),
    column("size", "bytes of the page"),
    Feature("size_change", "bytes gained", lambda e: _growth(e, e.previous_size)),
    Feature(
        "size_ratio",
        "size after the edit over size before",
        lambda e: (e["size"] + 1) / (e.previous_size + 1),
    ),
    Feature("run_length", "the editor's edits in a row here", _run_length),
    Feature("run_size_change", "bytes gained over the editor's edits in a row", _run_growth),
    Feature("previous_ago", "time since the page's last edit", lambda e: e.since(e.previous), "seconds"),
    Feature(
        "previous_same_editor",
        "the page's last edit was the editor's own",
        lambda e: e.share(e.previous, "editor"),
        "flag",
    ),
    Feature(
        "other_ago", "time since someone else edited the page", lambda e: e.since(e.before_run), "seconds"
    ),
    Feature(
        "other_unregistered",
        "the editor before was unregistered",
        lambda e: is_unregistered(e, e.before_run),
        "flag",
    ),
    Feature(
        "other_risk",
        "revert rate of the editor before",
        lambda e: e.others(e.before_run).risk("editor", 2),
        "share",
    ),
    Feature(
        "other_reverts", "edits that the editor before had reverted", lambda e: _undoes_count(e, e.before_run)
    ),
    Feature("previous_size_change", "bytes that the page's last edit gained", _previous_growth),
    Feature("previous_remark_length", "length of the page's last summary", _previous_remark_length),
    column("creates", "it creates the page", "flag"),
    Feature("reverts", "edits that it reverts", lambda e: e.undone[0]),
    Feature("reverts_self", "it reverts its own editor", lambda e: e.share(e.undone[1], "editor"), "flag"),
    Feature(
        "reverts_revert",
        "edits reverted by the edit that it reverts",
        lambda e: _undoes_count(e, e.undone[1]),
    ),
    Feature(
        "reverts_risk",
        "revert rate of the editor whom it reverts",
        lambda e: e.others(e.undone[1]).risk("editor", 2),
        "share",
    ),
]
