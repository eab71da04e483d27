"""Edits to learn from or to judge a model on, and what was known of their fate at a date."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from kbquality.arguments import FOREVER
from kbquality.display import names_of
from kbquality.overview import REVERT_WINDOW
from kbquality.risk.arrays import Numbers, Rows, keys_of, taken
from kbquality.risk.edits import Edits
from kbquality.risk.features import values_of
from kbquality.risk.history import History
from kbquality.store import Loaded
from kbquality.vandalism.corpus import SANDBOXES

# Times are seconds since 1970. `contested_at` is when its revert was reverted. A verdict is 1 or 0.
FACTS = [
    *("wiki", "revision_id", "time", "page", "user"),
    *("reverted_at", "contested_at", "verdict", "judged_at", "history_end"),
]
TEXTS = ["title", "comment", "added", "removed"]
IN_WORDS = ["added_in_words", "removed_in_words"]  # missing where the text is in words already
ROWS_AT_ONCE = 50_000


@dataclass(frozen=True)
class Examples:
    name: str
    facts: pd.DataFrame  # FACTS, and `counts`: false for bots, sandboxes and page creations
    features: Sequence[str]  # those that it can give
    # TEXTS and the named features for some rows of `facts`, and with a third argument IN_WORDS.
    describe: Callable[[Rows, Sequence[str], bool], pd.DataFrame]


def labels_at(
    facts: pd.DataFrame, cutoff: int = FOREVER, verdicts_only: bool = False, wars: bool = False
) -> Numbers:
    """1, 0 or NaN for each edit, as known at the cut-off. A revert war gives a label only with `wars`."""
    known_to = np.fmin(facts["history_end"], cutoff)
    is_settled = facts["time"] <= known_to - REVERT_WINDOW.total_seconds()
    by_revert = (facts["reverted_at"] <= known_to).astype(float)
    is_clear = ~(facts["contested_at"] <= known_to) | wars
    by_revert = by_revert.where(is_settled & is_clear & (not verdicts_only))
    by_people = facts["verdict"].where(~(facts["judged_at"] > cutoff))
    return by_people.fillna(by_revert).where(facts["counts"] & (facts["time"] <= cutoff)).to_numpy()


def of_store(loaded: Loaded, history: History, features: Sequence[str]) -> Examples:
    times, revert = history["time"], history.first_revert
    pages = history.table["page"].to_pandas()
    verdicts = latest_verdicts(loaded).reindex(history["id"])
    facts = pd.DataFrame(
        {
            "wiki": loaded.state.wiki.database or "",
            "revision_id": history["id"],
            "time": times,
            "page": pages,
            "user": history.table["user"].to_pandas(),
            "reverted_at": taken(times, revert),
            "contested_at": taken(times, np.where(revert >= 0, revert[revert], -1)),
            "verdict": verdicts["verdict"].to_numpy(float),
            "judged_at": verdicts["judged_at"].to_numpy(float, na_value=np.nan),
            "history_end": times[-1],
            "counts": (history.keys("kind") != keys_of(["bot"]))
            & ~history["creates"]
            & ~pages.isin(SANDBOXES),
        }
    )

    def describe_rows(rows: Rows, names: Sequence[str], in_words: bool) -> pd.DataFrame:
        parts = np.array_split(rows, len(rows) // ROWS_AT_ONCE + 1)
        described = [describe(Edits.at(history, part), names, loaded if in_words else None) for part in parts]
        return pd.concat(described, ignore_index=True)

    return Examples(loaded.state.wiki.name, facts, features, describe_rows)


def describe(edits: Edits, names: Sequence[str], labels_from: Loaded | None = None) -> pd.DataFrame:
    texts: dict[str, Any] = {name: edits.table[name].to_pandas() for name in TEXTS}
    if labels_from:
        texts["title"] = edits.table["label"].to_pandas().fillna(texts["title"])
        texts |= dict(zip(IN_WORDS, _in_words(edits, labels_from), strict=True))
    values = pd.DataFrame(values_of(edits, names), columns=list(names), copy=False)
    return pd.concat([pd.DataFrame(texts, dtype=str), values], axis=1)


def latest_verdicts(loaded: Loaded) -> pd.DataFrame:
    """By revision id. The WSDM Cup's are left out: they are rollbacks, which no person judged."""
    rows = loaded.graph.table("verdicts/judged")
    rows = rows[rows["source"] != "wsdm-cup"].sort_values(["judged_at", "source"], na_position="first")
    rows = rows.drop_duplicates("revision_id", keep="last").set_index("revision_id")
    return rows.assign(verdict=(rows["verdict"] == "vandalism").astype(float))


def _in_words(edits: Edits, loaded: Loaded) -> list[list[str | None]]:
    sides: list[list[list[str]]] = [
        [text.split("\n") if text else [] for text in edits[side]] for side in ("added", "removed")
    ]
    ids = [*edits["subject"], *(value for side in sides for values in side for value in values)]
    names = {key: name.removesuffix(f" ({key})") for key, name in names_of(loaded, ids).items()}
    whats = [
        names.get(subject, subject) if part == "statement" else f"{part} {subject}"
        for part, subject in zip(edits["part"], edits["subject"], strict=True)
    ]
    return [
        [
            f"{what}: {', '.join(names.get(value, value) for value in values)}"
            if on_item and values
            else None
            for on_item, what, values in zip(edits["on_item"], whats, side, strict=True)
        ]
        for side in sides
    ]
