"""The graph as it was at one moment. Nothing here depends on what happened later."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence, Set
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from kbquality.arguments import Moment, end_of
from kbquality.errors import KbqError
from kbquality.progress import SILENT, Progress
from kbquality.sources.entity_ids import INSTANCE_OF, SUBCLASS_OF
from kbquality.store import Loaded

HOW_TO_LOAD = 'Load the full history of the class\'s members with "kbq load FILE".'
CHUNK = 20_000  # items a query: bounds the server's memory, and lets it use several cores

Row = dict[str, Any]


class Snapshot:
    """A `literal` one, as the paper's protocol wants, neither folds merged items nor discounts vandalism."""

    def __init__(
        self, loaded: Loaded, as_of: Moment | None = None, literal: bool = False, progress: Progress = SILENT
    ) -> None:
        self.loaded, self.literal, self.progress = loaded, literal, progress
        self.as_of = None if as_of is None else end_of(as_of)
        state = loaded.state
        if self.as_of and self.as_of < state.first_time:
            raise KbqError(
                f"The loaded history starts on {state.first_time:%Y-%m-%d}. Give --as-of a later date."
            )
        self.when = f" as of {self.as_of:%Y-%m-%d}" if self.as_of else ""
        has_undated = any(load.entities for load in state.loads)  # which count today and at no date
        self._is_today = self.as_of is None or (self.as_of >= state.last_time and not has_undated)
        self._until = {"until": int(self.as_of.timestamp())} if self.as_of else {}

    def rows(self, name: str, /, **parameters: Any) -> list[Row]:
        return self.loaded.graph.rows(f"classes/{name}", **(self._until | parameters))

    def in_chunks(self, name: str, items: Sequence[str], /, **parameters: Any) -> list[tuple[int, Row]]:
        """Each row comes with the place in `items` at which its chunk starts."""

        def run(start: int) -> list[tuple[int, Row]]:
            chunk = list(items[start : start + CHUNK])
            return [(start, row) for row in self.rows(name, items=chunk, **parameters)]

        with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
            return [row for rows in pool.map(run, range(0, len(items), CHUNK)) for row in rows]

    @cached_property
    def last_time(self) -> datetime:
        if self._is_today:
            return self.loaded.state.last_time
        time = self.rows("last_edit")[0]["time"]
        return self.loaded.state.first_time if time is None else datetime.fromtimestamp(time, UTC)

    def history_end(self, listed_at: datetime | None) -> datetime:
        return min(self.last_time, listed_at or self.last_time)

    @cached_property
    def redirects(self) -> dict[str, str]:
        """Each merged item's final target. Redirects that go round in a circle are left out."""
        if self.literal:
            return {}
        (row,) = self.rows("redirects", today=self._is_today)
        steps, final = dict(zip(row["items"], row["targets"], strict=True)), {}
        for item, target in steps.items():
            passed = {item}
            while target in steps and target not in passed:
                passed.add(target)
                target = steps[target]
            if target not in passed:
                final[item] = target
        return final

    def merged(self, item: str) -> str:
        return self.redirects.get(item, item)

    @cached_property
    def vandalism(self) -> Row:
        return {"edits": [], "put_back": []} if self.literal else self.rows("vandalism")[0]

    def holders(
        self, property_id: str, values: Iterable[str] | None = None, among: Sequence[str] | None = None
    ) -> dict[str, set[str]]:
        """The items that have each best-ranked value: of these `values`, `among` these items, or of all."""
        ids = None
        if values is not None:
            wanted = set(map(self.merged, values))
            ids = [*wanted, *(old for old, target in self.redirects.items() if target in wanted)]
        if among is not None:
            rows = [row for _, row in self.in_chunks("statements", among, property=property_id, values=None)]
        else:
            has_links = self._is_today and property_id in (INSTANCE_OF, SUBCLASS_OF)
            rows = self.rows("links" if has_links else "statements", property=property_id, values=ids)
        damaged = defaultdict(set)
        for item, damaged_property, value in self.vandalism["put_back"]:
            if damaged_property == property_id:
                damaged[value].add(item)
        found: defaultdict[str, set[str]] = defaultdict(set)
        for row in rows:
            value, items = row["value"], row["items"]
            if value in damaged:
                items = set(items) - damaged[value]
            if items:
                found[self.merged(value)].update(items)
        return dict(found)

    def subclasses(self, classes: set[str]) -> set[str]:
        return set().union(*self.holders(SUBCLASS_OF, classes).values())

    def without_history(self, items: Sequence[str]) -> list[str]:
        return [item for _, row in self.in_chunks("without_history", items) for item in row["items"]]

    def labels(self, items: Sequence[str]) -> dict[str, str]:
        return {
            item: label
            for _, row in self.in_chunks("labels", items)
            for item, label in zip(row["items"], row["labels"], strict=True)
        }


def descend(
    top: set[str], below: Callable[[set[str]], Iterable[str]], stop: Set[str] = frozenset()
) -> set[str]:
    """These classes and all under them, a level at a time. Each is visited once, so cycles end."""
    found, level = set(top), top
    while level:
        level = set(below(level)) - found - stop
        found |= level
    return found
