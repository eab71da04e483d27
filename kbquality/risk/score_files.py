"""Other people's scores and labels, by revision id."""

import math

import pandas as pd

from kbquality.errors import KbqError
from kbquality.risk.tables import LABEL_HEADERS, read_labels
from kbquality.sources.saved_tables import File, converted, read_records
from kbquality.vandalism.verdicts import REVISION_HEADERS, revision_id


def read_scores(path: File, need: str, score_column: str | None = None) -> pd.DataFrame:
    """`label` and `unregistered` where the file has them. `need` is "label", or "score" to read that too."""
    score = score_column or "score"
    columns = {
        "revision": REVISION_HEADERS,
        "label": [*LABEL_HEADERS, "rollback_reverted"],
        "unregistered": ["anonymous", "is_anon", "is_anonymous"],
    }
    if need == "score":
        columns[score] = [] if score_column else ["vandalism_score", "probability", "risk"]
    table = read_records(path, columns, optional={"label", "unregistered"} - {need} | {score})
    if need == "score" and score not in table:
        raise KbqError(f'{path} has no column "{score}". Name its column of scores with --column.')
    values = {name: read_labels(table[name], path) for name in ("label", "unregistered") if name in table}
    if need == "score":
        values["score"] = converted(table[score], _number, path)
    rows = pd.DataFrame({"revision": converted(table["revision"], revision_id, path), **values}, table.index)
    rows = rows.drop_duplicates()
    for line in rows.index[rows["revision"].duplicated()]:
        raise KbqError(f"{path}, line {line}: an earlier line says otherwise of this revision. Keep one.")
    return rows.set_index("revision")


def _number(cell: str) -> float:
    try:
        number = float(cell.replace(",", ".").removesuffix("%") or "nan")
    except ValueError:
        number = math.inf
    if math.isinf(number):
        raise KbqError(f'"{cell}" is not a score. Write a number such as 0.25, or leave it empty.')
    return number / 100 if cell.endswith("%") else number
