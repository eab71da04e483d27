"""Reputation and blame, for a terminal."""

import pandas as pd

from kbquality.reputation.ranking import Explanation
from kbquality.reputation.records import HALF_LIFE_DAYS
from kbquality.views.output import printable, table

DECAY = f"Credit and damage halve every {HALF_LIFE_DAYS} days; edits and reverted are plain counts."
_EARLIER_VALUES_SHOWN = 3


def for_reading(rows: pd.DataFrame) -> pd.DataFrame:
    decimals = {
        "reputation": 4,
        "starts_from": 4,
        "trust": 4,
        "credit": 1,
        "damage": 2,
        "kept": 2,
        "weight": 2,
    }
    shown = {name: _fixed(rows[name], places) for name, places in decimals.items() if name in rows}
    if "label" in rows:
        rows = rows.assign(name=rows["label"])
    return rows.drop(columns=["risk", "label"], errors="ignore").assign(**shown)


def ranking_text(rows: pd.DataFrame) -> str:
    return f"{table(for_reading(rows))}\n\nReputation is the chance that the next edit stands. {DECAY}"


def explanation_text(found: Explanation) -> str:
    kept = "" if found.kept is None else f" {found.kept:.0%} of their content outlived others' edits."
    parts = [
        f"{printable(found.name)} ({found.kind}) has a reputation of {found.reputation:.4f} as of "
        f"{found.as_of:%Y-%m-%d}, from {found.edits:,} edits ({found.reverted:,} reverted).{kept}",
        f"Each record starts from the one above it:\n{table(for_reading(found.levels))}",
    ]
    if len(found.offences):
        offences = found.offences.drop(columns="revision_id").assign(time=found.offences["time"].dt.date)
        parts.append(f"The reverted edits that weigh most:\n{table(for_reading(offences))}")
    return "\n\n".join([*parts, DECAY])


def blame_text(rows: pd.DataFrame) -> str:
    if rows.empty:
        return table(rows)
    shown = {
        "property": rows["property_name"],
        "value": rows["value_name"],
        "author": rows["author"].fillna("(unknown)"),
        "set": rows["set_at"].dt.date,
        "ref": rows["referenced"],
        "trust": rows["trust"],
        "earlier values": rows["earlier_values"].map(_few),
        "diff": rows["diff"],
    }
    return table(for_reading(pd.DataFrame(shown)))


def _few(values: list[str]) -> str:
    more = len(values) - _EARLIER_VALUES_SHOWN
    return "; ".join(values[-_EARLIER_VALUES_SHOWN:]) + (f" and {more} more" if more > 0 else "")


def _fixed(numbers: pd.Series, places: int) -> list[str]:
    return ["" if pd.isna(number) else f"{number:.{places}f}" for number in numbers]
