"""Every row of a SPARQL pattern, in parts that each fit the service's time and match a count."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from kbquality.errors import KbqError
from kbquality.remote.manners import host_of
from kbquality.remote.sparql import Refused, Row, Service, Term, Unfinished
from kbquality.remote.sparql_text import Query

PAGE = 1_000_000  # rows a query. High, as each part of a split costs the service nearly the whole work
KEYS = 4_000  # ids a query, each sent twice: under the 200 KB that services take
MAX_ROWS = 5_000_000
MAX_HALVINGS = 6
DRIFT = 0.01  # the wiki is edited between the queries
UNKNOWN_VALUE = "(unknown value)"
_HASHES = 256  # an item's part is the first byte of its IRI's MD5


def holders(
    service: Service, pattern: str, key: str = "", ids: Iterable[str] = (), main_only: bool = False
) -> dict[str, list[str]]:
    """The `?item`s of each `?value` in `pattern`, or of "" if it has none. Variable `key` takes the `ids`."""
    found = defaultdict(set)
    for row in _rows(service, pattern, key, sorted(ids), main_only):
        if item := service.entity(row["item"]):
            found[_value(service, row.get("value"))].add(item)
    return {value: sorted(found[value]) for value in sorted(found)}


def labels(service: Service, ids: Iterable[str]) -> dict[str, str]:
    """English, else `mul`, else in the wiki's language."""
    missing = set(ids)
    found: dict[str, str] = {}
    own = service.wiki.language or "en"
    for language in dict.fromkeys(["en", "mul", own if own.replace("-", "").isalnum() else "en"]):
        pattern = f'?item rdfs:label ?value FILTER(LANG(?value) = "{language}")'
        for label, items in holders(service, pattern, "item", missing).items():
            found |= dict.fromkeys(items, label)
        missing -= found.keys()
    return found


def selected(service: Service, query: Query) -> list[str]:
    """The entities in a user's query's column `?item`, else in the first one that has any."""
    found = service.everywhere(query, lambda url: _selected(service, url, query))
    return sorted(set().union(*found))


def _selected(service: Service, url: str, query: Query) -> set[str]:
    reply = service.select(url, query)
    try:
        count = int(service.select(url, query.counted()).results.bindings[0]["kbq_rows"].value)
    except Refused:  # FROM, or a service's own syntax, cannot be a subquery
        count = 0
    if len(reply.results.bindings) < count:  # the wiki may have grown since
        reply = service.select(url, query)
        if len(reply.results.bindings) < count:
            raise Unfinished(url)
    rows = reply.results.bindings
    for name in ["item"] if "item" in reply.head.vars else reply.head.vars:
        if ids := {item for row in rows if name in row and (item := service.entity(row[name]))}:
            return ids
    return set()


def _value(service: Service, term: Term | None) -> str:
    if term is None:
        return ""
    if term.type == "bnode" or "/.well-known/genid/" in term.value:
        return UNKNOWN_VALUE
    return service.entity(term) or term.value


def _rows(service: Service, pattern: str, key: str, ids: Sequence[str], main_only: bool) -> Iterator[Row]:
    for url in service.urls[: 1 if main_only else None]:
        for start in range(0, len(ids) if key else 1, KEYS):
            yield from _Parts(service, url, pattern, key).rows(ids[start : start + KEYS], range(_HASHES))


class _Parts:
    """Never OFFSET: without ORDER BY it skips and repeats rows, and sorting a large class times out."""

    def __init__(self, service: Service, url: str, pattern: str, key: str) -> None:
        self._service, self._url, self._pattern, self._key = service, url, pattern, key

    def rows(self, ids: Sequence[str], hashes: range, halvings: int = 0) -> Iterator[Row]:
        try:
            total, rows = self._page(ids, hashes)
        except Unfinished:
            if halvings == MAX_HALVINGS or len(hashes) == 1:
                raise
            self._service.manners.progress.note(f"{host_of(self._url)} did not finish. Asking in halves.")
            # Fewer ids spare the service work. Fewer hashes spare it only the sending.
            by_ids = len(ids) > 1 and not halvings % 2
            for half in range(2):
                part = (ids[half::2], hashes) if by_ids else (ids, _divided(hashes, 2)[half])
                yield from self.rows(*part, halvings + 1)
            return
        if total == len(rows):
            yield from rows
            return
        if total > MAX_ROWS:
            raise KbqError(
                f"{host_of(self._url)} has {total:,} rows for this, and kbq lists up to {MAX_ROWS:,}. "
                "Narrow the class with --where."
            )
        if len(hashes) == 1:
            raise Unfinished(self._url)
        count = 0
        for part_hashes in _divided(hashes, math.ceil(1.2 * total / len(rows))):
            for row in self.rows(ids, part_hashes, halvings):
                count += 1
                yield row
        if abs(count - total) > DRIFT * total:
            raise KbqError(f"{host_of(self._url)} counts {total:,} rows but sends {count:,}. Try again.")

    def _page(self, ids: Sequence[str], hashes: range) -> tuple[int, list[Row]]:
        """The count comes in the same reply, so no edit can fall between it and the rows."""
        values = f"VALUES ?{self._key} {{ {' '.join(f'wd:{each}' for each in ids)} }} " if self._key else ""
        pattern = values + self._pattern
        if hashes.start:
            pattern += f' FILTER(SUBSTR(MD5(STR(?item)), 1, 2) >= "{hashes.start:02x}")'
        if hashes.stop < _HASHES:
            pattern += f' FILTER(SUBSTR(MD5(STR(?item)), 1, 2) < "{hashes.stop:02x}")'
        names = "?item ?value" if "?value" in pattern else "?item"
        query = (
            f"SELECT ?total {names} {{ {{ SELECT (COUNT(*) AS ?total) {{ {pattern} }} }} "
            f"UNION {{ SELECT {names} {{ {pattern} }} LIMIT {PAGE} }} }}"
        )
        found = self._service.select(self._url, Query("", query)).results.bindings
        rows = [row for row in found if "item" in row]
        totals = [int(row["total"].value) for row in found if "total" in row]
        if not totals or totals[0] < len(rows) or (totals[0] and not rows):
            raise Unfinished(self._url)
        return totals[0], rows


def _divided(hashes: range, parts: int) -> list[range]:
    size = math.ceil(len(hashes) / parts)
    return [hashes[start : start + size] for start in range(0, len(hashes), size)]
