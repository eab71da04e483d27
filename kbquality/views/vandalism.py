"""The vandalism analyses and label validation, for a terminal."""

from typing import TYPE_CHECKING

import pandas as pd

from kbquality.vandalism.analyses import ANALYSES
from kbquality.views.output import facts, printable, table

if TYPE_CHECKING:
    from kbquality.vandalism.verdicts import VerdictsLoaded

_MEANING = {
    "vandalism": "rolled back",
    "undo_restore": "undone or restored",
    "reverted": "reverted in any way",
}
_SUMMARY = {
    "revisions": "Revisions by people",
    "groups": "Groups of consecutive edits",
    "pages": "Pages",
    "reverted": "Reverted",
    "vandalism": "Vandalism (rolled back)",
    "vandalism_cases": "Cases (groups with vandalism)",
    "undo_restore": "Undone or restored",
    "good_faith": "Reverted as good faith",
    "batch_undo": "Undone with their batch",
    "revert_war": "Revert was itself reverted",
    "unknown": "Too new to judge",
}
_SHARES = r"share$|^(rate|precision|recall|low|high|within_.*)$"
_MONTHS_IN_OVERVIEW = 12


def analyses_text(tables: dict[str, pd.DataFrame], label: str) -> str:
    parts = []
    for name, rows in tables.items():
        title = ANALYSES[name][0]
        if name == "months" and len(tables) > 1 and len(rows) > _MONTHS_IN_OVERVIEW:
            title, rows = (
                f'{title} (the latest; "kbq vandalism months" shows all)',
                rows.tail(_MONTHS_IN_OVERVIEW),
            )
        if name == "summary":
            parts.append(f"{title}\n{facts(summary_facts(rows))}")
        elif len(rows) or len(tables) == 1:
            parts.append(f"{title}\n{table(for_reading(name, rows))}")
    if tables.keys() - {"summary", "wars", "missed"}:
        parts.append(f"In these tables, vandalism is an edit that was {_MEANING[label]}.")
    return "\n\n".join(parts)


def summary_facts(summary: pd.DataFrame) -> dict[str, object]:
    row = summary.iloc[0]
    return {
        words: "unavailable" if pd.isna(row[name]) else int(row[name]) for name, words in _SUMMARY.items()
    }


def for_reading(name: str, rows: pd.DataFrame) -> pd.DataFrame:
    """Fewer columns, days for times and percentages for shares."""
    repeated = {"items": ["page"], "properties": ["property"], "missed": ["value", "revision_id"]}
    rows = rows.drop(columns=repeated.get(name, [])).rename(columns={"value_name": "value"})
    for column in rows.filter(regex=_SHARES).columns:
        rows[column] = rows[column].map(percent)
    for column in rows.select_dtypes("datetimetz").columns:
        rows[column] = rows[column].dt.strftime("%Y-%m-%d")
    if name == "wars":
        rows = rows.assign(editors=[", ".join(each) for each in rows["editors"]])
    return rows


def percent(share: float) -> str:
    return "" if pd.isna(share) else f"{share:.1%}"


def verdicts_text(result: VerdictsLoaded) -> str:
    text = f'Stored {result.verdicts:,} verdicts from "{printable(result.source)}".'
    if result.skipped:
        text += f" {result.skipped:,} rows had none."
    if waiting := result.verdicts - result.in_store:
        text += f" {waiting:,} are on revisions that are not loaded, and count once they are."
    return text + (' "kbq verdicts report" compares them with the labels.' if result.in_store else "")


def validation_text(rows: pd.DataFrame) -> str:
    note = "Share is how many were judged vandalism; low and high bound its 95% interval."
    return f"{table(for_reading('validation', rows))}\n\n{note}"
