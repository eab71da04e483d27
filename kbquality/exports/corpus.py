"""The labelled corpus as CSV, Parquet or the WSDM Cup's files. Holds 50,000 described revisions at a time."""

from collections.abc import Iterator
from pathlib import Path
from typing import Unpack

import pandas as pd
from iptocc import country_code

from kbquality.display import as_times
from kbquality.errors import KbqError
from kbquality.exports.tables import write_chunks
from kbquality.outputs import Destination, Exported, choose_format, text_output
from kbquality.store import StoreLike
from kbquality.vandalism.corpus import Corpus, Selection, open_corpus
from kbquality.views.output import write_csv

_CHUNK = 50_000
_TYPES = {
    **dict.fromkeys(("revision_id", "group_id", "time"), "Int64"),
    "page": "string",
    "page_id": "Int64",
    **dict.fromkeys(
        ("user", "user_kind", "content_type", "property", "language", "comment", "label"), "string"
    ),
    **dict.fromkeys(("rollback", "undo_restore", "reverted", "revert_war"), "boolean"),
    "revert_id": "Int64",
    **dict.fromkeys(("revert_kind", "reverted_by"), "string"),
    "seconds_to_revert": "Int64",
}
_UNKNOWN_META = ("CONTINENT_CODE", "TIME_ZONE", "REGION_CODE", "CITY_NAME", "COUNTY_NAME")


def export_corpus(
    path: Destination,
    format: str | None = None,
    *,
    store: StoreLike = None,
    drop_wars: bool = False,
    **selection: Unpack[Selection],
) -> Exported:
    """Write csv, parquet or wsdm. For wsdm, `path` is a folder that gets meta.csv and truth.csv."""
    format = choose_format(path, format, {"csv": ".csv", "parquet": ".parquet", "wsdm": None})
    with open_corpus(store, **selection) as corpus:
        if format == "wsdm":
            return _write_wsdm(corpus, drop_wars, path)
        if corpus.why_no_rollbacks:
            corpus.store.progress.note(
                f"The rollback and undo_restore columns are empty. {corpus.why_no_rollbacks}"
            )
        else:
            corpus.note_unworded("Their rollback and undo_restore columns are empty.")
        chunks = _chunks(corpus, corpus.edits, drop_wars)
        count = write_chunks(chunks, path, format)
    return Exported([str(path)], count, "revisions")


def _chunks(corpus: Corpus, edits: pd.DataFrame, drop_wars: bool) -> Iterator[pd.DataFrame]:
    corpus.store.progress.stage("Exporting", len(edits), "revisions")
    for start in range(0, len(edits), _CHUNK):
        rows = corpus.describe(edits.iloc[start : start + _CHUNK])
        corpus.store.progress.advance(len(rows))
        if drop_wars:
            rows = rows[~rows["revert_war"]]
        rows = rows[list(_TYPES)].astype(_TYPES).assign(time=as_times(rows["time"]))
        untold = rows["page"].isin(corpus.unworded) | bool(corpus.why_no_rollbacks)
        rows.loc[untold, ["rollback", "undo_restore"]] = None
        yield rows


def _write_wsdm(corpus: Corpus, drop_wars: bool, path: Destination) -> Exported:
    if corpus.why_no_rollbacks:
        raise KbqError(f"The WSDM Cup's truth is rollbacks. {corpus.why_no_rollbacks} Export CSV instead.")
    corpus.leave_out_unworded()
    folder = Path(path).expanduser()
    if str(path) == "-" or folder.is_file():
        raise KbqError("The WSDM Cup's format is two files. Name a folder for them.")
    edits, count, unknown = corpus.edits.sort_values("revision_id"), 0, 0
    folder.mkdir(parents=True, exist_ok=True)
    with text_output(folder / "meta.csv") as meta, text_output(folder / "truth.csv") as truth:
        for number, chunk in enumerate(_chunks(corpus, edits, drop_wars)):
            rows = chunk[chunk["label"] != "unknown"].sort_values("revision_id")
            count, unknown = count + len(rows), unknown + len(chunk) - len(rows)
            write_csv(_meta(rows), meta, header=number == 0)
            flags = rows[["rollback", "undo_restore"]].map(lambda flag: "T" if flag else "F")
            flags.columns = pd.Index(["ROLLBACK_REVERTED", "UNDO_RESTORE_REVERTED"])
            write_csv(
                pd.concat([rows["revision_id"].rename("REVISION_ID"), flags], axis=1),
                truth,
                header=number == 0,
            )
    if unknown:
        corpus.store.progress.note(
            f"Left out {unknown:,} edits of the last 30 days, as the format has no 'unknown'."
        )
    return Exported([str(folder / "meta.csv"), str(folder / "truth.csv")], count, "revisions")


def _meta(rows: pd.DataFrame) -> pd.DataFrame:
    users = zip(rows["user"], rows["user_kind"], strict=True)
    columns = {
        "REVISION_ID": rows["revision_id"],
        "REVISION_SESSION_ID": rows["group_id"],
        "USER_COUNTRY_CODE": [country_code(name) if kind == "ip" else None for name, kind in users],
    }
    return pd.DataFrame(columns | {f"USER_{name}": None for name in _UNKNOWN_META} | {"REVISION_TAGS": None})
