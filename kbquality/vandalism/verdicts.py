"""People's verdicts on edits: from a blind sample, or from the label files of PAN and the WSDM Cup."""

import os
import re
import uuid
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import pandas as pd

from kbquality.errors import KbqError
from kbquality.graph.state import marker, read_state
from kbquality.sources.saved_tables import converted, read_records
from kbquality.store import StoreLike, as_store, refuse_foreign
from kbquality.vandalism.cases import revision_of

_SPELLINGS = {
    "vandalism": "vandalism vandal v yes y true t 1 bad",
    "good_faith": "goodfaith gf g agf",
    "fine": "fine f regular ok good no n false 0",
    None: "skip unsure unknown dontknow dunno noagreement",
}
_VERDICT_OF = {spelling: verdict for verdict, words in _SPELLINGS.items() for spelling in words.split()}
REVISION_HEADERS = ["case", "newrevisionid", "revision_id", "rev_id", "revid"]
_COLUMNS = {
    "revision": REVISION_HEADERS,
    "verdict": ["class", "vandalism"],
    "rollback_reverted": [],
    "page_id": ["articleid"],
    "diffurl": [],
    "totalannotators": [],
}
_ROWS_A_WRITE = 50_000


@dataclass(frozen=True)
class VerdictsLoaded:
    source: str
    verdicts: int
    in_store: int  # the others count once their revisions are loaded
    skipped: int  # rows with no verdict


def load_verdicts(
    path: str | os.PathLike[str], *, store: StoreLike = None, source: str | None = None
) -> VerdictsLoaded:
    """Store a file's verdicts. One replaces the verdict that the same `source` gave on that edit before."""
    store = as_store(store)
    table, kind = _read(Path(path))
    source = source or kind
    revisions = converted(table["revision"], revision_id, path)
    verdicts = converted(table["verdict"], verdict_of, path)
    pages = table["page_id"].fillna("").tolist() if "page_id" in table else [""] * len(table)
    rows: dict[int, list[object]] = {}
    for line, revision, verdict, page in zip(table.index, revisions, verdicts, pages, strict=True):
        row: list[object] = [revision, verdict, int(page) if page.isdecimal() else None]
        if verdict and rows.setdefault(revision, row)[1] != verdict:
            raise KbqError(f"{path}, line {line}: an earlier line gives this edit another verdict. Keep one.")
    if not rows:
        raise KbqError(
            f'{path} holds no verdict. Fill its "verdict" column with vandalism, good faith or fine.'
        )
    with (
        store.writing(),
        store.connect() as graph,
    ):
        state = read_state(graph)
        refuse_foreign(store, state)
        host = urlsplit(table["diffurl"].iloc[0]).hostname if "diffurl" in table else None
        if host and state.wiki.host and host != state.wiki.host:
            raise KbqError(
                f"{path} is about {host}, but this store is for {state.wiki.host}. Name another --store."
            )
        graph.write("store/claim", stores=[marker(uuid.uuid4().hex)])
        graph.write("verdicts/index")
        listed = list(rows.values())
        in_store = sum(
            graph.write("verdicts/save", rows=listed[start : start + _ROWS_A_WRITE], source=source)[0][
                "loaded"
            ]
            for start in range(0, len(listed), _ROWS_A_WRITE)
        )
    return VerdictsLoaded(source, len(rows), in_store, verdicts.count(None))


def _read(path: Path) -> tuple[pd.DataFrame, str]:
    """The columns `revision` and `verdict` as text, and the kind of file."""
    table = read_records(path, _COLUMNS, optional=_COLUMNS.keys() - {"revision"})
    if "verdict" in table:
        return table, "pan" if "totalannotators" in table or ".jsonl" in path.suffixes else "review"
    if "rollback_reverted" in table:
        return table.rename(columns={"rollback_reverted": "verdict"}), "wsdm-cup"
    raise KbqError(f'{path} has no column "verdict", "class" or "ROLLBACK_REVERTED".')


def revision_id(cell: str) -> int:
    if re.fullmatch(r"\d{1,18}(\.0)?", cell):
        return int(cell.removesuffix(".0"))
    return revision_of(cell)


def verdict_of(cell: str) -> str | None:
    word = re.sub(r"[\W_]", "", cell.casefold())
    if word and word not in _VERDICT_OF:
        raise KbqError(f'"{cell}" is no verdict. Write vandalism, good faith or fine, or leave it empty.')
    return _VERDICT_OF.get(word)
