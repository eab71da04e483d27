"""Results as a table, JSON or CSV. Other people's text stays text in each."""

import csv
import dataclasses
import json
import math
import re
import shutil
import sys
from collections.abc import Callable, Mapping
from datetime import UTC, date, datetime, time
from typing import Any, TextIO

import numpy as np
import pandas as pd
from rich.cells import cell_len, set_cell_size

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")
_NARROWEST_CUT = 24


def show(
    output_format: str, data: object, rows: pd.DataFrame | None = None, text: Callable[[], str] | None = None
) -> None:
    """Print `data` as JSON, `rows` as CSV or `text()` for a terminal. Each defaults to the one before it."""
    if output_format == "json":
        print(json.dumps(jsonable(data), indent=2, ensure_ascii=False))
        return
    if rows is None:
        rows = data if isinstance(data, pd.DataFrame) else pd.DataFrame([jsonable(data)])
    if output_format == "csv":
        write_csv(rows, sys.stdout)
    else:
        print(text() if text else table(rows))


def jsonable(value: Any) -> Any:
    """Plain lists and dicts. A trailing underscore leaves a field's name, as in `class_`."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if value is pd.NaT or value is pd.NA:
        return None
    if isinstance(value, datetime):
        return (value.astimezone(UTC) if value.tzinfo else value).isoformat().replace("+00:00", "Z")
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, np.generic):
        return jsonable(value.item())
    if isinstance(value, pd.DataFrame):
        return [dict(zip(value.columns, row, strict=True)) for row in _cells(value)]
    if dataclasses.is_dataclass(value):
        return {
            each.name.rstrip("_"): jsonable(getattr(value, each.name)) for each in dataclasses.fields(value)
        }
    if isinstance(value, Mapping):
        return {str(key): jsonable(each) for key, each in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [jsonable(each) for each in value]
    return str(value)


def write_csv(rows: pd.DataFrame, file: TextIO, header: bool = True) -> None:
    """A text that a spreadsheet would run as a formula gets an apostrophe in front."""
    # With both characters in its line ending, the writer quotes a text that holds either.
    writer = csv.writer(file, lineterminator="\r\n")
    if header:
        writer.writerow(map(_csv_cell, rows.columns))
    writer.writerows([_csv_cell(cell) for cell in row] for row in _cells(rows))


def table(rows: pd.DataFrame) -> str:
    """Aligned columns. Only a terminal gets long texts cut to its width."""
    if not len(rows):
        return "(no rows)"
    cells = _cells(rows)
    lines = [[printable(str(name)) for name in rows.columns]]
    grouped = [not re.search(r"(^|[_.])(id|revision|year)$", name) for name in lines[0]]
    lines += [[readable(cell, group) for cell, group in zip(row, grouped, strict=True)] for row in cells]
    numeric = [
        all(type(cell) in (int, float) or cell is None for cell in column)
        for column in zip(*cells, strict=True)
    ]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    if sys.stdout.isatty():
        cuttable = [i for i, cell in enumerate(lines[1]) if not cell.startswith("http")]
        room = shutil.get_terminal_size().columns - 2 * (len(widths) - 1)
        while (
            sum(widths) > room
            and cuttable
            and widths[widest := max(cuttable, key=widths.__getitem__)] > _NARROWEST_CUT
        ):
            widths[widest] -= 1
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join("  ".join(map(_fitted, line, widths, numeric, strict=True)).rstrip() for line in lines)


def facts(pairs: Mapping[str, object]) -> str:
    """A name and a value on each line."""
    width = max(map(len, pairs))
    return "\n".join(f"{name:{width}}  {readable(jsonable(value))}" for name, value in pairs.items())


def readable(cell: Any, grouped: bool = True) -> str:
    if cell is None:
        return ""
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, int):
        return f"{cell:,}" if grouped else str(cell)
    if isinstance(cell, float):
        return f"{cell:,.1f}" if abs(cell) >= 100 else f"{cell:#.3g}" if cell else "0"
    return printable(cell if isinstance(cell, str) else json.dumps(cell, ensure_ascii=False))


def printable(text: str) -> str:
    """Without the characters that would steer a terminal."""
    return _CONTROL.sub(" ", text)


def _cells(rows: pd.DataFrame) -> list[tuple[Any, ...]]:
    return list(zip(*(map(jsonable, column.tolist()) for _, column in rows.items()), strict=True))


def _csv_cell(cell: Any) -> Any:
    if isinstance(cell, list | dict | bool):
        return json.dumps(cell, ensure_ascii=False)
    if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell


def _fitted(text: str, width: int, numeric: bool) -> str:
    spare = width - cell_len(text)
    if spare < 0:
        return set_cell_size(text, width - 1) + "…"
    return " " * spare + text if numeric else text + " " * spare
