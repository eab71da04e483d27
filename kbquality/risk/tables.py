"""Examples from files: exported features, or labelled edits that come with no history."""

import ast
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa

from kbquality.changes.editors import named_editor
from kbquality.changes.revert_summary import revert_claim
from kbquality.errors import KbqError
from kbquality.risk.arrays import Rows
from kbquality.risk.edits import Edits
from kbquality.risk.examples import FACTS, IN_WORDS, TEXTS, Examples, describe
from kbquality.risk.features import FEATURES
from kbquality.risk.history import History
from kbquality.risk.rows import RawEdit, RawPage, table_of
from kbquality.sources.saved_tables import File, converted, read_records, read_times
from kbquality.vandalism.verdicts import REVISION_HEADERS, revision_id, verdict_of

LABEL_HEADERS = ["vandalism", "class", "verdict", "revision_is_identity_reverted", "reverted", "damaging"]
_COLUMNS = {
    "label": LABEL_HEADERS,
    "time": ["timestamp", "edittime", "event_timestamp", "date"],
    "user": ["editor", "event_user_text_historical", "user_name", "user_text"],
    "revision": REVISION_HEADERS,
    "title": ["articletitle", "page_title", "page"],
    "comment": ["editcomment", "event_comment", "summary"],
    "added": ["added_text"],
    "removed": ["removed_text"],
    "wiki": ["wiki_db"],
    **{name: [] for name in ("texts_insert", "texts_removed", "texts_change", "history_end")},
}


def read_examples(path: File) -> Examples:
    frame = _exported(path) if Path(path).suffix.lower() == ".parquet" else _labelled(path)

    def describe_rows(rows: Rows, names: Sequence[str], in_words: bool) -> pd.DataFrame:
        return frame.iloc[rows].reindex(columns=[*TEXTS, *IN_WORDS, *names]).reset_index(drop=True)

    features = [name for name in FEATURES if name in frame]
    return Examples(Path(path).name, frame[FACTS].assign(counts=frame["counts"]), features, describe_rows)


def read_labels(cells: pd.Series[str], path: File) -> list[float]:
    """1 for vandalism, 0 for anything else, and NaN for no verdict."""
    verdicts = converted(cells.str.removesuffix(".0"), verdict_of, path)
    return [np.nan if verdict is None else float(verdict == "vandalism") for verdict in verdicts]


def _exported(path: File) -> pd.DataFrame:
    try:
        frame = pd.read_parquet(Path(path).expanduser())
    except (OSError, pa.ArrowException) as error:
        raise KbqError(f"{path} cannot be read as Parquet: {error}") from None
    if missing := [name for name in (*FACTS, *TEXTS) if name not in frame]:
        raise KbqError(
            f'{path} is not from "kbq export features": it lacks "{missing[0]}". Save labelled edits as CSV.'
        )
    return frame.assign(counts=True)


def _labelled(path: File) -> pd.DataFrame:
    table = read_records(path, _COLUMNS, optional=_COLUMNS.keys() - {"label", "time", "user"})
    if "history_end" in table:
        raise KbqError(f'{path} holds exported features as text. Give "kbq export features" a .parquet name.')
    if table.empty:
        raise KbqError(f"{path} has a header and no edits.")
    times = read_times(table["time"], path).dt.as_unit("s").astype("int64").tolist()
    added, removed = _sides(table, path)
    titles, users = table.get("title", table["time"]).tolist(), table["user"].tolist()
    comments = table["comment"].tolist() if "comment" in table else [""] * len(table)
    pages = []
    for row, name in enumerate(users):
        editor = named_editor(name, None)
        edit = RawEdit(
            row, times[row], editor.key, editor.name, editor.kind if name else "hidden", comments[row]
        )
        edit.claimed_revert = (claim := revert_claim(comments[row])) and claim.kind
        edit.added, edit.removed = added[row], removed[row]
        edit.lacks_content = "stub" if added[row] is None and removed[row] is None else None
        pages.append(RawPage(None, row, titles[row].replace("_", " ") if "title" in table else "", 0, [edit]))
    history = History(table_of(pages))
    edits = Edits.at(history, history.rows_of(np.arange(len(table))))
    return describe(edits, [name for name, feature in FEATURES.items() if feature.alone]).assign(
        wiki=table["wiki"].tolist() if "wiki" in table else "",
        revision_id=converted(table["revision"], revision_id, path) if "revision" in table else table.index,
        time=times,
        page=[title.replace("_", " ") for title in titles],
        user=edits["user"],
        verdict=read_labels(table["label"], path),
        counts=edits["kind"] != "bot",
        **dict.fromkeys(("reverted_at", "contested_at", "judged_at"), np.nan),
        history_end=0,
    )


def _sides(table: pd.DataFrame, path: File) -> list[Sequence[str | None]]:
    """What each edit added and removed. Trokhymovych et al. give lists, and changed sentences in pairs."""
    if "texts_change" not in table:
        return [
            table[side].tolist() if side in table else [None] * len(table) for side in ("added", "removed")
        ]
    changes = converted(table["texts_change"], partial(_listed, list[tuple[str, str]]), path)
    sides: list[Sequence[str | None]] = []
    for name, own in (("texts_insert", 1), ("texts_removed", 0)):
        whole = converted(table.get(name, table["time"].str[:0]), partial(_listed, list[str]), path)
        changed = ([_only_in(pair[own], pair[1 - own]) for pair in pairs] for pairs in changes)
        sides.append(["\n".join(first + second) for first, second in zip(whole, changed, strict=True)])
    return sides


def _listed(shape: Any, cell: str) -> Any:
    try:
        return msgspec.json.decode(msgspec.json.encode(ast.literal_eval(cell or "[]")), type=shape)
    except ValueError, SyntaxError, TypeError, RecursionError, msgspec.MsgspecError:
        raise KbqError(f"{cell[:40]} is not a list of texts or of pairs, as Python writes one.") from None


def _only_in(text: str, other: str) -> str:
    shared = set(re.findall(r"\S+", other))
    return " ".join(word for word in text.split() if word not in shared)
