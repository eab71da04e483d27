"""What has been fetched from a wiki: the files that wait to be loaded, and the spans that they cover."""

import gzip
import os
import sqlite3
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import msgspec

from kbquality.errors import KbqError
from kbquality.sources.api_records import Json

FILE_SECONDS = 3.0
_FILE_BYTES = 64 * 2**20
_SCHEMA = """
CREATE TABLE IF NOT EXISTS spans (
    subject TEXT, title TEXT, start_time INTEGER, start_id INTEGER, end_time INTEGER, end_id INTEGER,
    file TEXT  -- null once loaded
);
CREATE INDEX IF NOT EXISTS spans_by_subject ON spans (subject);
"""

Place = tuple[int, int]  # a time and an id, which order revisions and log entries


class Span(NamedTuple):
    start: Place
    end: Place  # the first place after it

    def holds(self, place: Place) -> bool:
        return self.start <= place < self.end

    def without(self, others: Iterable[Span]) -> list[Span]:
        gaps, start = [], self.start
        for other in [*sorted(others), Span(self.end, self.end)]:
            if start < (end := min(other.start, self.end)):
                gaps.append(Span(start, end))
            start = max(start, other.end)
        return gaps


class Ledger:
    """A subject is a page, by its id, or a log, by its name.

    The loader filters by time, so a file that waits counts only for a window that holds all of its span.
    """

    def __init__(self, folder: Path, site_facts: Json) -> None:
        self._folder = folder
        self._heading = msgspec.json.encode({"query": site_facts})
        self._lines: list[bytes] = []
        self._rows: list[tuple[object, ...]] = []
        self._bytes, self._saved_at = 0, time.monotonic()
        self._handed: dict[int, str] = {}  # the file of each row that is about to be loaded

    def titles(self) -> set[str]:
        with self._database() as database:
            return {title for (title,) in database.execute("SELECT title FROM spans")}

    def held(self, subjects: list[str], window: Span) -> dict[str, list[Span]]:
        found: dict[str, list[Span]] = {subject: [] for subject in subjects}
        for _, subject, span, _ in self._counting(subjects, window):
            found[subject].append(span)
        return found

    def add(self, subject: str, title: str, span: Span, query: Json | None) -> None:
        """`query` holds all that the subject has in the span, and is None if that is nothing."""
        self._rows.append((subject, title, *span.start, *span.end, query is not None))
        if query is not None:
            self._lines.append(msgspec.json.encode({"query": query}))
            self._bytes += len(self._lines[-1])
        if self._bytes > _FILE_BYTES or time.monotonic() - self._saved_at > FILE_SECONDS:
            self.save()

    def save(self) -> None:
        """Ends the current file."""
        lines, rows, name = self._lines, self._rows, f"replies-{uuid.uuid4().hex}.jsonl.gz"
        self._lines, self._rows, self._bytes, self._saved_at = [], [], 0, time.monotonic()
        if not rows:
            return
        with self._database() as database:
            database.executemany(
                "INSERT INTO spans VALUES (?, ?, ?, ?, ?, ?, ?)",
                [(*row[:-1], name if row[-1] else None) for row in rows],
            )
            if lines:
                draft = self._folder / f"{name}.part"
                with draft.open("wb") as file:
                    file.write(gzip.compress(b"\n".join([self._heading, *lines, b""]), compresslevel=1))
                    file.flush()
                    os.fsync(file.fileno())
                draft.replace(self._folder / name)

    def hand_over(self, subjects: list[str], window: Span) -> list[Path]:
        """The files to load for these subjects, and for those handed over before."""
        self._handed |= {row: file for row, _, _, file in self._counting(subjects, window) if file}
        return [self._folder / name for name in sorted(set(self._handed.values()))]

    def loaded(self) -> None:
        with self._database() as database:
            database.executemany(
                "UPDATE spans SET file = NULL WHERE rowid = ? AND file = ?", self._handed.items()
            )
            # What else these files held was not asked for, and the loader may have filtered it out.
            gone = msgspec.json.encode(set(self._handed.values())).decode()
            database.execute("DELETE FROM spans WHERE file IN (SELECT value FROM json_each(?))", [gone])
            waiting = {name for (name,) in database.execute("SELECT DISTINCT file FROM spans")}
            for path in self._folder.glob("replies-*"):
                if path.name not in waiting:
                    path.unlink()
        self._handed = {}

    def _counting(self, subjects: list[str], window: Span) -> Iterator[tuple[int, str, Span, str | None]]:
        with self._database() as database:
            rows = database.execute(
                "SELECT rowid, * FROM spans WHERE subject IN (SELECT value FROM json_each(?))",
                [msgspec.json.encode(subjects).decode()],
            ).fetchall()
        for row, subject, _, start_time, start_id, end_time, end_id, file in rows:
            span = Span((start_time, start_id), (end_time, end_id))
            if file is None or (not span.without([window]) and (self._folder / file).exists()):
                yield row, subject, span, file

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        """One transaction."""
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._folder / "ledger.sqlite", timeout=60)) as database, database:
                database.executescript(_SCHEMA)
                yield database
        except (OSError, sqlite3.Error) as error:
            cause = getattr(error, "strerror", None) or error
            raise KbqError(
                f"What was fetched cannot be kept in {self._folder}: {cause}. "
                "Free some space or mend the cause, then run the same command to resume."
            ) from error
