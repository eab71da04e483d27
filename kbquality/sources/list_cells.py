"""The cells of a revision list as text, whatever saved it, and the values that they spell."""

import ast
import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any

import msgspec
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from kbquality.errors import BadInputError, KbqError
from kbquality.sources.hashes import EMPTY_SHA1, from_hex
from kbquality.sources.saved_tables import parse_table, places_of

MAX_PARQUET_ROWS = 2_000_000

_BYTE_STRING = re.compile(r"""(?:bytearray\()?(b'.*'|b".*")\)?""")
_NULLS = ("NULL", r"\N")
_NO_VALUE = ("", "null", "none", "nan", "na", "n/a", "<na>", "#n/a")  # where no text can stand
_GROUPED = re.compile(r"[1-9]\d{0,2}([,.' \xa0\u202f])\d{3}(?:\1\d{3})*")
_WHOLE = re.compile(r"(-?\d{1,18})(?:[.,]0+)?")
_SCIENTIFIC = re.compile(r"\d(?:[.,](\d{1,20}))?e\+?(\d\d?)", re.IGNORECASE)
_PARTS = {"text": 1, "comment": 2, "user": 4}  # the bits of rev_deleted


class _QuarryResult(msgspec.Struct):
    headers: list[str]
    rows: list[list[Any]]


def read_cells(data: bytes, path: str, columns: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    """Those of the columns that the file has, indexed by line or row. A null is empty, except in a title."""
    if data.startswith(b"PAR1"):
        table = _as_text(_parquet_columns(data, columns))
    elif data.lstrip().startswith((b"{", b"[")):
        table = _as_text(_json_columns(data, columns))
    else:
        table = parse_table(data, path, columns, optional=columns.keys())
    for name, cells in table.items():
        cells = cells.mask(cells.isin(_NULLS[1:] if "title" in str(name) else _NULLS), "")
        printed = cells.str.match(r"b['\"]|bytearray\(")
        table[name] = cells.map(_unprinted) if printed.any() else cells
    return table


def _parquet_columns(data: bytes, columns: Mapping[str, Sequence[str]]) -> dict[str, Iterable[Any]]:
    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        if file.metadata.num_rows > MAX_PARQUET_ROWS:
            raise BadInputError(f"it has more than {MAX_PARQUET_ROWS:,} rows; split it into several files")
        headers = file.schema_arrow.names
        places = places_of(headers, columns)
        table = file.read([headers[place] for place in places.values()])
        return {name: table[headers[place]].to_pylist() for name, place in places.items()}
    except (pa.ArrowException, OSError, KeyError) as error:
        raise BadInputError(f"it is not readable Parquet ({error}); save it again") from None


def _json_columns(data: bytes, columns: Mapping[str, Sequence[str]]) -> dict[str, Iterable[Any]]:
    try:
        texts = msgspec.json.Decoder().decode_lines(data)
        if len(texts) == 1 and isinstance(texts[0], dict) and "headers" in texts[0]:
            result = msgspec.convert(texts[0], _QuarryResult)
            rows = [dict(zip(result.headers, row, strict=True)) for row in result.rows]
        else:
            rows = msgspec.convert(texts[0] if isinstance(texts[0], list) else texts, list[dict[str, Any]])
    except (ValueError, msgspec.MsgspecError) as error:
        raise BadInputError(f"it is not a table in JSON ({error}); download it again") from None
    headers = list(dict.fromkeys(header for row in rows for header in row))
    return {name: [row.get(headers[at]) for row in rows] for name, at in places_of(headers, columns).items()}


def _as_text(columns: dict[str, Iterable[Any]]) -> pd.DataFrame:
    table = pd.DataFrame({name: list(map(_text, values)) for name, values in columns.items()}, dtype=str)
    return table.set_axis(range(1, len(table) + 1))


def _text(value: object) -> str:
    if isinstance(value, list):
        return ",".join(map(_text, value))
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if value is None else str(value).strip()


def _unprinted(cell: str) -> str:
    """The replicas hold text as bytes, which a script saves as b'Caf\\xc3\\xa9'."""
    try:
        found = _BYTE_STRING.fullmatch(cell)
        value = ast.literal_eval(found[1]) if found else None
    except SyntaxError, ValueError:
        return cell
    return _text(value) if isinstance(value, bytes) else cell


def digits(cell: str) -> str:
    """A whole number without a spreadsheet's formatting. Any other cell stays as it is."""
    if found := _SCIENTIFIC.fullmatch(cell):
        if len(found[1] or "") < int(found[2]):
            raise KbqError(
                f"a spreadsheet has rounded a number to {cell}. Load the file as it was downloaded, "
                "or import its columns as text before you save it."
            )
        cell = format(Decimal(cell.replace(",", ".")), "f")
    if found := _GROUPED.fullmatch(cell):
        return cell.replace(found[1], "")
    return found[1] if (found := _WHOLE.fullmatch(cell)) else cell


def number(cell: str) -> int | None:
    """None if it is missing or negative, as some lists mark unknown ids."""
    text = cell if cell.isdecimal() else digits(cell)
    if re.fullmatch(r"\d{1,18}", text):
        return int(text)
    if cell.lower() in _NO_VALUE or re.fullmatch(r"-\d+", text):
        return None
    raise KbqError(f'"{cell[:40]}" is not a whole number.')


def spaced(name: str) -> str:
    """A title or a user's name as the wiki shows it."""
    return " ".join(name.replace("_", " ").split())


def flag(cell: str) -> bool:
    return cell.lower() in ("1", "1.0", "true", "t", "yes", "y", "m")


def sha1(cell: str) -> str | None:
    text = cell.lower()
    if re.fullmatch(r"[\da-f]{40}", text):
        return from_hex(text)
    if re.fullmatch(r"[\da-z]{25,31}", text):
        return text.zfill(len(EMPTY_SHA1))
    if text in _NO_VALUE:
        return None
    raise KbqError(f'"{cell[:50]}" is not a SHA-1 in base 36 or hexadecimal. Mend or remove that column.')


def tags(cell: str) -> tuple[str, ...]:
    names = {each.strip("[]{}'\" ") for each in re.split(r"[,|;]|' '", cell)}
    return tuple(sorted(name for name in names if name.lower() not in _NO_VALUE))


def hidden_parts(cell: str) -> list[str]:
    if (named := set(tags(cell))) <= _PARTS.keys():
        return list(named)
    return [part for part, bit in _PARTS.items() if (number(cell) or 0) & bit]
