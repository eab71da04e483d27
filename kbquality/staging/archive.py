"""The store's record of every loaded revision, in SQLite.

The graph of a page is a function of its revisions here. That is what lets a later load diff across a
join, fill a gap or honour a hiding, in any order. Fragments count as loaded once their source does.
"""

import sqlite3
from array import array
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from kbquality.changes.survival import WINDOW
from kbquality.staging.batches import PageWork
from kbquality.staging.fragments import Fragment
from kbquality.staging.history import Held

_SCHEMA = """
PRAGMA auto_vacuum = FULL;
PRAGMA secure_delete = ON;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value BLOB);
CREATE TABLE IF NOT EXISTS sources (
    id INTEGER PRIMARY KEY AUTOINCREMENT, fingerprint TEXT UNIQUE, name TEXT,
    state TEXT DEFAULT 'reading', read_bytes INTEGER DEFAULT 0
);
CREATE TABLE IF NOT EXISTS fragments (
    id INTEGER PRIMARY KEY AUTOINCREMENT, source INTEGER, page TEXT,
    first_time INTEGER, first_id INTEGER, last_time INTEGER, last_id INTEGER, highest_id INTEGER,
    revisions INTEGER, text_bytes INTEGER, ids BLOB, records BLOB, texts BLOB, stand_in TEXT
);
CREATE INDEX IF NOT EXISTS fragments_by_page ON fragments (page);
CREATE INDEX IF NOT EXISTS fragments_by_source ON fragments (source);
CREATE INDEX IF NOT EXISTS fragments_by_stand_in ON fragments (stand_in) WHERE stand_in IS NOT NULL;
CREATE TABLE IF NOT EXISTS homes (revision INTEGER PRIMARY KEY, page TEXT);
-- A history merge moves revisions between pages, so two dumps can disagree. The newer page gets them.
CREATE TEMP TABLE strays (page TEXT, revision INTEGER, PRIMARY KEY (page, revision));
CREATE TEMP TRIGGER contest BEFORE UPDATE ON homes BEGIN
    INSERT OR IGNORE INTO strays VALUES (iif(yields(NEW.page, OLD.page), NEW.page, OLD.page), OLD.revision);
    SELECT RAISE(IGNORE) WHERE yields(NEW.page, OLD.page);
END;
"""
_COLUMNS = ", ".join(Fragment._fields)
_STAGED = "source IN (SELECT id FROM sources WHERE state != 'loaded')"
_REPACKED = 0  # the source of fragments that were merged from several


class Source(NamedTuple):
    id: int
    name: str
    state: str  # reading, read or loaded
    read_bytes: int


class _Outline(NamedTuple):
    id: int
    staged: bool
    first: tuple[int, int]
    last: tuple[int, int]
    highest_id: int
    revisions: int
    text_bytes: int


class Archive:
    def __init__(self, path: Path) -> None:
        self._db = sqlite3.connect(path, isolation_level=None)
        self._db.create_function("yields", 2, lambda page, other: _claim(page) < _claim(other))
        self._db.executescript(_SCHEMA)

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self._db.execute("BEGIN")
        try:
            yield
        except BaseException:
            self._db.rollback()
            raise
        self._db.commit()

    def fact(self, name: str, kind: Any) -> Any:
        row = self._db.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
        return msgspec.json.decode(row[0], type=kind | None) if row else None

    def set_fact(self, name: str, value: object) -> None:
        self._db.execute("REPLACE INTO facts VALUES (?, ?)", (name, msgspec.json.encode(value)))

    def source(self, fingerprint: str, name: str) -> Source:
        self._db.execute(
            "INSERT OR IGNORE INTO sources (fingerprint, name) VALUES (?, ?)", (fingerprint, name)
        )
        query = "SELECT id, name, state, read_bytes FROM sources WHERE fingerprint = ?"
        return Source(*self._db.execute(query, (fingerprint,)).fetchone())

    def staged_sources(self) -> list[Source]:
        query = "SELECT id, name, state, read_bytes FROM sources WHERE state != 'loaded' ORDER BY id"
        return [Source(*row) for row in self._db.execute(query)]

    def discard(self, source: Source) -> None:
        self._db.execute("DELETE FROM fragments WHERE source = ?", (source.id,))
        self._db.execute("DELETE FROM sources WHERE id = ?", (source.id,))

    def forget_fingerprint(self, source_id: int) -> None:
        """Have the same file read again by the next load that names it."""
        self._db.execute("UPDATE sources SET fingerprint = NULL WHERE id = ?", (source_id,))

    def forget_source(self, source_id: int) -> None:
        """Its fragments stay loaded."""
        self._db.execute("DELETE FROM sources WHERE id = ?", (source_id,))

    def stage(self, source_id: int, fragments: Iterable[Fragment]) -> None:
        insert = f"INSERT INTO fragments (source, {_COLUMNS}) VALUES (?{', ?' * len(Fragment._fields)})"
        self._db.executemany(insert, ((source_id, *fragment) for fragment in fragments))

    def mark(self, source_id: int, state: str, read_bytes: int) -> None:
        self._db.execute(
            "UPDATE sources SET state = ?, read_bytes = ? WHERE id = ?", (state, read_bytes, source_id)
        )

    def staged_weight(self) -> int:
        query = (
            f"SELECT total(iif(revisions, revisions, 1 + text_bytes / 2000)) FROM fragments WHERE {_STAGED}"
        )
        return int(self._db.execute(query).fetchone()[0])

    def staged_work(self) -> Iterator[PageWork]:
        """Each page that the staged fragments touch. Run it in the transaction that accepts them."""
        self._identify_pages()
        claim = (
            "INSERT INTO homes VALUES (?, ?) "
            "ON CONFLICT DO UPDATE SET page = excluded.page WHERE page != excluded.page"
        )
        staged = self._db.execute(f"SELECT page, ids FROM fragments WHERE {_STAGED}")
        self._db.executemany(
            claim, ((revision, page) for page, ids in staged for revision in array("q", ids))
        )
        strays: dict[str, set[int]] = {}
        for page, revision in self._db.execute("DELETE FROM strays RETURNING page, revision"):
            strays.setdefault(page, set()).add(revision)
        # A page gives its revisions up before another takes them.
        for page in sorted(strays, key=_claim):
            yield self._work(page, frozenset(strays[page]))
        for (page,) in self._db.execute(
            f"SELECT page FROM fragments WHERE {_STAGED} GROUP BY page ORDER BY min(id)"
        ):
            if page not in strays:
                yield self._work(page, frozenset())

    def replace(self, dropped: list[int], new: list[Fragment]) -> None:
        self._db.executemany("DELETE FROM fragments WHERE id = ?", ((each,) for each in dropped))
        self.stage(_REPACKED, new)

    def accept_staged(self) -> None:
        self._db.execute("UPDATE sources SET state = 'loaded' WHERE state != 'loaded'")

    def _identify_pages(self) -> None:
        """Stage again, under its id, each page that was known by title alone and now has one."""
        self._db.execute(
            f"INSERT INTO fragments (source, {_COLUMNS})"
            " SELECT (SELECT max(id) FROM sources WHERE state != 'loaded'), known,"
            f" {', '.join(Fragment._fields[1:])} FROM ("
            "   SELECT *, (SELECT page FROM fragments WHERE stand_in = unknown.page"
            "              ORDER BY last_time DESC, page DESC LIMIT 1) AS known"
            "   FROM fragments unknown WHERE page GLOB '-*'"
            " ) WHERE known IS NOT NULL ORDER BY id"
        )

    def _work(self, page: str, strays: frozenset[int]) -> PageWork:
        rows = self._db.execute(
            "SELECT f.id, coalesce(state != 'loaded', 0), first_time, first_id, last_time, last_id,"
            " highest_id, revisions, text_bytes"
            " FROM fragments f LEFT JOIN sources s ON s.id = source WHERE page = ?",
            (page,),
        )
        outlines = sorted(
            (_Outline(row[0], row[1], row[2:4], row[4:6], *row[6:]) for row in rows), key=lambda o: o.first
        )
        stored = [each for each in outlines if not each.staged]
        staged = [self._held(each.id) for each in outlines if each.staged]
        extends = (
            bool(stored)
            and not strays
            and all(each.revisions for each in outlines)
            and min(held.fragment[1:3] for held in staged) > stored[-1].last
            and min(min(array("q", held.fragment.ids)) for held in staged) > max(o.highest_id for o in stored)
        )
        needed = _tail(stored) if extends else stored
        total = sum(each.revisions for each in stored)
        return PageWork([self._held(each.id) for each in needed], staged, extends, total, strays)

    def _held(self, fragment_id: int) -> Held:
        query = f"SELECT source, {_COLUMNS} FROM fragments WHERE id = ?"
        source, *columns = self._db.execute(query, (fragment_id,)).fetchone()
        return Held(fragment_id, source, Fragment(*columns))


def _claim(page: str) -> tuple[bool, bool, int, str]:
    """Of two pages that have one revision, the greater keeps it."""
    return not page.startswith("-"), page[0].isalpha(), len(page), page


def _tail(stored: list[_Outline]) -> list[_Outline]:
    """Enough fragments to replay the edits whose survival is still open, from the content before them."""
    start, revisions = len(stored), 0
    while start > 0 and revisions <= WINDOW:
        start -= 1
        revisions += stored[start].revisions
    return stored[next((i for i in range(start - 1, -1, -1) if stored[i].text_bytes), start) :]
