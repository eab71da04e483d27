"""Small tables and lists as people, scripts and spreadsheets save them."""

import csv
import io
import os
import re
import warnings
from codecs import BOM_UTF8
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import nullcontext
from functools import lru_cache
from itertools import islice
from pathlib import Path

import msgspec
import pandas as pd

from kbquality.errors import BadInputError, KbqError
from kbquality.sources.files import OpenFile, one_file, open_file

File = str | os.PathLike[str]

_SEPARATORS = (",", "\t", ";", "|", " ")
_ALWAYS_READ_BYTES, _MOST_COMPRESSED = 64 * 2**20, 100
_HEADER_WITHIN = 50  # rows
_HEADER_CHARACTERS = 100_000  # below csv's limit for a cell, which a wrong separator could reach
_DAY_AND_MONTH = re.compile(r"(\d\d?)([./-])(\d\d?)\2(\d{4}|\d\d)(?!\d)(.*)")
_HAS_YEAR = re.compile(r"\d{4}|\d\d?[ -][A-Za-z]{3,}[ -]\d\d")


def read_table(
    source: File | OpenFile,
    columns: Mapping[str, Sequence[str]],
    *,
    optional: Collection[str] = (),
    bare: Callable[[str], object] | None = None,
) -> pd.DataFrame:
    """The wanted columns as trimmed strings, indexed by line number. "-" is standard input.

    `columns` maps each wanted name to its accepted headers, best first; case and punctuation do not matter.
    An `optional` column that the file lacks is absent from the result. With `bare`, a file with no header is
    a list of the first wanted column, which starts at the first line or cell that `bare` accepts.
    """
    path = source.name if isinstance(source, OpenFile) else source
    return parse_table(_bytes(source, path), path, columns, optional=optional, bare=bare)


def read_records(
    path: File, columns: Mapping[str, Sequence[str]], *, optional: Collection[str] = ()
) -> pd.DataFrame:
    """`read_table`, also for a file named .jsonl that has a JSON object a line."""
    if ".jsonl" not in Path(str(path).lower()).suffixes:
        return read_table(path, columns, optional=optional)
    try:
        records = msgspec.json.Decoder(dict[str, object]).decode_lines(
            _bytes(path, path).removeprefix(BOM_UTF8)
        )
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise KbqError(f"{path} cannot be read as JSON lines ({error}).") from None
    table = pd.DataFrame(records, range(1, len(records) + 1), dtype=object)
    places = places_of(list(table.columns), columns)
    for name in columns:
        if name not in places and name not in optional:
            raise KbqError(f"{path} needs a field for {name} ({', '.join([name, *columns[name]])}).")
    return pd.DataFrame(
        {name: table.iloc[:, place].fillna("").astype(str).str.strip() for name, place in places.items()}
    )


def parse_table(
    data: bytes,
    path: File,
    columns: Mapping[str, Sequence[str]],
    *,
    optional: Collection[str] = (),
    bare: Callable[[str], object] | None = None,
) -> pd.DataFrame:
    """`read_table` for a file that is already read."""
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()
    except UnicodeDecodeError:
        raise KbqError(f"{path} is not UTF-8 text. If it is a table, save it as CSV in UTF-8.") from None
    if not text.strip():
        raise KbqError(f"{path} is empty.")
    try:
        found = _with_header(text, path, columns, optional)
        if found is None and bare:
            found = _without_header(text, path, next(iter(columns)), bare)
    except csv.Error as error:
        raise KbqError(
            f"{path} is not a readable table ({error}). Mend it, or save it again as CSV."
        ) from None
    if found is None:
        needed = [name for name in columns if name not in optional] or list(columns)[:1]
        wanted = " and one for ".join(
            f"{name} ({', '.join(dict.fromkeys([name, *columns[name]]))})" for name in needed
        )
        start = text.strip().splitlines()[0][:80]
        raise KbqError(f'{path} needs a header with a column for {wanted}, but starts "{start}".')
    return found


def converted[T](cells: pd.Series[str], convert: Callable[[str], T], path: File) -> list[T]:
    """Each cell of a column of `read_table`, converted. A KbqError gains the file and the line."""
    values: dict[str, T] = {}
    for line, cell in cells.drop_duplicates().items():
        try:
            values[cell] = convert(cell)
        except KbqError as error:
            raise KbqError(f"{path}, line {line}: {error}") from None
    return [values[cell] for cell in cells.tolist()]


def read_times(cells: pd.Series[str], path: File) -> pd.Series[pd.Timestamp]:
    """A column of `read_table` as times in UTC. Day and month are told apart by the whole column."""
    if cells.str.fullmatch(r"\d{9,10}(\.\d*)?|\d{12,13}").all():
        numbers = cells.astype(float)
        return pd.to_datetime(numbers.where(numbers < 1e11, numbers / 1000), unit="s", utc=True)
    # MediaWiki's database writes a time as 14 digits.
    iso = cells.where(cells.str.match(r"\d{4}")).str.replace(r"^(\d{8})(\d{6})(\.0+)?$", r"\1T\2", regex=True)
    times = pd.to_datetime(iso, format="ISO8601", utc=True, errors="coerce")
    if times.hasnans:
        spelled = _year_first(cells, path)
        with warnings.catch_warnings(action="ignore"):
            # Without a year the parser would fill one in.
            dated = spelled.where(spelled.str.contains(_HAS_YEAR))
            times = pd.to_datetime(dated, format="mixed", utc=True, errors="coerce")
    for line, cell in cells[times.isna()].items():
        raise KbqError(f'{path}, line {line}: "{cell}" is not a date. Write it like 2019-08-31.')
    return times


def _year_first(cells: pd.Series[str], path: File) -> pd.Series[str]:
    dates = {cell: found for cell in cells.unique() if (found := _DAY_AND_MONTH.fullmatch(cell))}
    day_first = any(int(found[1]) > 12 or found[2] == "." for found in dates.values())
    month_first = any(int(found[3]) > 12 for found in dates.values())
    for cell, found in dates.items():
        if day_first == month_first and int(found[1]) != int(found[3]):
            raise KbqError(
                f'{path}, line {(cells == cell).idxmax()}: the dates do not show whether "{cell}" has the '
                "day or the month first. Write them like 2019-08-31."
            )

    def rewritten(cell: str) -> str:
        if cell not in dates:
            return cell
        first, _, second, year, rest = dates[cell].groups()
        day, month = (first, second) if day_first else (second, first)
        century = "" if len(year) == 4 else "20" if year < "69" else "19"  # as POSIX reads them
        return f"{century}{year}-{month:0>2}-{day:0>2}{rest}"

    return cells.map(rewritten)


def _bytes(source: File | OpenFile, path: File) -> bytes:
    try:
        with nullcontext(source) if isinstance(source, OpenFile) else open_file(one_file(source)) as file:
            pieces, size = [], 0
            while piece := file.read(2**22):
                pieces.append(piece)
                if (size := size + len(piece)) > max(
                    _ALWAYS_READ_BYTES, _MOST_COMPRESSED * (file.position or size)
                ):
                    raise KbqError(
                        f"{path} unpacks to over {_MOST_COMPRESSED} times its size. Unpack it yourself."
                    )
            return b"".join(pieces)
    except BadInputError as problem:
        raise KbqError(f"{problem.in_file(str(path))}. Fetch it again.") from None
    except OSError as error:
        raise KbqError(f"{path} cannot be read: {error.strerror}.") from None


def _rows(text: str, separator: str, whole: bool = False) -> Iterator[tuple[int, list[str]]]:
    is_raw = whole and separator == "\t" and _never_quotes(text)
    reader = csv.reader(
        io.StringIO((text if whole else text[:_HEADER_CHARACTERS]) + "\n\n"),
        delimiter=separator,
        skipinitialspace=True,
        quoting=csv.QUOTE_NONE if is_raw else csv.QUOTE_MINIMAL,
    )
    for row in reader:
        cells = [cell.strip() for cell in row]
        # A quotation mark that is never closed swallows the rest of the file.
        if whole and row and row[-1].endswith("\n\n") and reader.line_num == text.count("\n") + 2:
            raise csv.Error("a quotation mark is never closed")
        if any(cells) and not cells[0].startswith("```"):  # a table pasted from Markdown keeps its fence
            yield reader.line_num, cells


def _never_quotes(text: str) -> bool:
    """A database's client writes a row a line, and a quotation mark in it is text."""
    lines = text.strip("\n").split("\n")
    if '"' not in text or "\t" not in lines[0] or len({line.count("\t") for line in lines}) > 1:
        return False
    try:
        return sum(1 for _ in csv.reader(lines, delimiter="\t", strict=True)) != len(lines)
    except csv.Error:
        return True


def places_of(headers: Sequence[str], columns: Mapping[str, Sequence[str]]) -> dict[str, int]:
    """Where the headers have each of the wanted columns."""
    keys = [_key(header) for header in headers]
    return {
        name: keys.index(best)
        for name, others in columns.items()
        if (best := next((key for key in map(_key, (name, *others)) if key in keys), None))
    }


@lru_cache(maxsize=1024)
def _key(header: str) -> str:
    return re.sub(r"[\W_]", "", header.casefold())


def _with_header(
    text: str, path: File, columns: Mapping[str, Sequence[str]], optional: Collection[str]
) -> pd.DataFrame | None:
    known = {_key(each) for name, headers in columns.items() for each in (name, *headers)}
    candidates = []
    for separator in _SEPARATORS:
        for line, cells in islice(_rows(text, separator), _HEADER_WITHIN):
            keys, places = [_key(cell) for cell in cells], places_of(cells, columns)
            # Split at spaces, any title with a header's word in it would pass for the header.
            is_plausible = separator != " " or set(keys) - {""} <= known
            if places and is_plausible and all(name in places or name in optional for name in columns):
                candidates.append((line, separator, keys, places))
    if not candidates:
        return None
    start, separator, keys, places = min(
        candidates, key=lambda each: (-len(each[3]), each[0], each[1] == " ", -len(each[2]))
    )
    for name, place in places.items():
        if keys.count(keys[place]) > 1:
            raise KbqError(f'{path}, line {start}: two columns could be "{name}". Rename or remove one.')
    lines, rows, header = [], [], None
    for line, cells in _rows(text, separator, whole=True):
        if line == start:
            header = cells
        elif line > start and cells != header:  # files that were joined repeat their header
            if any(cells[len(keys) :]):
                raise KbqError(
                    f"{path}, line {line}: more cells than the header has. "
                    f"Put quotation marks around any that holds a {separator!r}."
                )
            lines.append(line)
            rows.append([cells[place] if place < len(cells) else "" for place in places.values()])
    return pd.DataFrame(rows, index=lines, columns=list(places), dtype=str)


def _without_header(text: str, path: File, name: str, bare: Callable[[str], object]) -> pd.DataFrame | None:
    starts = [
        (line, separator, places)
        for separator in ("\x1f", *_SEPARATORS[:-1])  # the first is in no text, so it keeps lines whole
        for line, cells in islice(_rows(text, separator), _HEADER_WITHIN)
        if (places := [place for place, cell in enumerate(cells) if cell and bare(cell)])
    ]
    if not starts:
        return None
    start, separator, (place, *others) = min(starts, key=lambda each: each[0])
    if others:
        raise KbqError(
            f'{path}, line {start}: several cells could be the "{name}". '
            f'Give one a line, or add a header that names the column "{name}".'
        )
    found = {
        line: cells[place] if place < len(cells) else ""
        for line, cells in _rows(text, separator, whole=True)
        if line >= start
    }
    return pd.DataFrame({name: found}, dtype=str)
