"""The review queue and the blind sample: who is shown which edits, and their verdicts."""

import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal

from kbquality.arguments import entity_id, period
from kbquality.classes.members import member_ids
from kbquality.errors import KbqError
from kbquality.patrol.cards import Card, Cards
from kbquality.patrol.station import Station
from kbquality.vandalism.cases import revision_of
from kbquality.vandalism.changes import Names
from kbquality.vandalism.corpus import UNREGISTERED
from kbquality.vandalism.validation import draw_sample

Verdict = Literal["vandalism", "good_faith", "fine"]
EDITOR_KINDS = {"unregistered": UNREGISTERED, "registered": ("registered",), "bot": ("bot",)}
HAND = 5  # cards that a reviewer holds
LEASE_SECONDS = 60  # an open page renews it
_FORGOTTEN_SECONDS, _MEMBERS_SECONDS = 86_400, 300


@dataclass(frozen=True)
class Filters:
    class_id: str = ""
    property: str = ""
    language: str = ""
    editors: str = ""
    since: str = ""
    until: str = ""


@dataclass
class _Reviewer:
    seen_at: float = 0
    holds: set[int] = field(default_factory=set)
    skipped: set[int] = field(default_factory=set)


class Desk:
    def __init__(self, station: Station, more_names: Names) -> None:
        self._station, self._cards = station, Cards(station, more_names)
        self._reviewers: dict[str, _Reviewer] = {}
        self._dealing = threading.Lock()
        self._members, self._sample = lru_cache(4)(self._read_members), lru_cache(4)(self._draw)

    def queue(self, reviewer: str, filters: Filters, keep: int | None) -> list[Card]:
        """The riskiest runs that nobody else holds. That of `keep` stays among them while it stands."""
        station, narrowed = self._station, self._parameters(filters)
        graph = station.loaded().graph
        editors = None if station.model else list(station.worst_editors)

        def deal(taken: set[int]) -> list[list[int]]:
            def waiting(**which: Any) -> list[int]:
                return [row["id"] for row in graph.rows("patrol/queue", excluded=list(taken), **which)]

            runs: list[list[int]] = []
            while len(runs) < HAND and (leads := waiting(editors=editors, limit=2 * HAND, **narrowed)):
                leads += waiting(ids=[keep], **narrowed) if keep else []
                around = {row["id"]: row["run"] for row in graph.rows("patrol/runs", ids=leads)}
                members = list({each for run in around.values() for each in run})
                standing = set(waiting(ids=members, limit=len(members), since=-(2**40)))
                for lead in leads:
                    if lead not in taken and (len(runs) < HAND or keep in around.get(lead, ())):
                        run = [
                            each for each in around.get(lead, ()) if each in standing and each not in taken
                        ]
                        runs += [run] if run else []
                        taken.update(run, [lead])
            return runs

        return self._cards.of(self._dealt(reviewer, deal))

    def sample(self, reviewer: str, size: int, seed: int) -> tuple[list[Card], int, int]:
        """The next case, how many are left, and how many were drawn."""
        loaded, drawn = self._station.loaded(), self._sample(size, seed)
        left = loaded.graph.rows("patrol/unjudged", ids=drawn)[0]["ids"]
        runs = self._dealt(reviewer, lambda taken: [[each] for each in left if each not in taken][:1])
        return self._cards.blind([run[0] for run in runs]), len(left), len(drawn)

    def judge(self, ids: list[int], verdict: Verdict | None, blind: bool) -> None:
        """None takes the verdict back."""
        loaded = self._station.loaded()
        counts_from = None if blind else int(loaded.state.last_time.timestamp())
        source = "review" if blind else "queue"
        if not loaded.graph.write(
            "patrol/judge", ids=ids, verdict=verdict, source=source, counts_from=counts_from
        ):
            raise KbqError("The store holds none of those edits.")

    def skip(self, reviewer: str, ids: Iterable[int], skipped: bool) -> None:
        with self._dealing:
            own = self._reviewer(reviewer)
            own.skipped = own.skipped.union(ids) if skipped else own.skipped.difference(ids)

    def others_hold(self, reviewer: str) -> int:
        with self._dealing:
            return len(self._held_by_others(self._reviewer(reviewer)))

    def leave(self, reviewer: str) -> None:
        self._dealt(reviewer, lambda _: [])

    def _dealt(self, reviewer: str, deal: Callable[[set[int]], list[list[int]]]) -> list[list[int]]:
        with self._dealing:
            own = self._reviewer(reviewer)
            runs = deal(own.skipped | self._held_by_others(own))
            own.holds = {each for run in runs for each in run}
        return runs

    def _held_by_others(self, own: _Reviewer) -> set[int]:
        since = time.time() - LEASE_SECONDS
        return set().union(
            *(each.holds for each in self._reviewers.values() if each is not own and each.seen_at > since)
        )

    def _reviewer(self, name: str) -> _Reviewer:
        now = time.time()
        self._reviewers = {
            key: each for key, each in self._reviewers.items() if each.seen_at > now - _FORGOTTEN_SECONDS
        }
        own = self._reviewers.setdefault(name, _Reviewer())
        own.seen_at = now
        return own

    def _parameters(self, filters: Filters) -> dict[str, object]:
        if filters.editors and filters.editors not in EDITOR_KINDS:
            raise KbqError(f"The kinds of editor are: {', '.join(EDITOR_KINDS)}.")
        since, until = period(filters.since.strip(), filters.until.strip())
        class_id = filters.class_id.strip() and entity_id(filters.class_id)
        return {
            "members": self._members(class_id, time.time() // _MEMBERS_SECONDS) if class_id else None,
            "property": entity_id(filters.property, "P") if filters.property.strip() else None,
            "language": filters.language.strip().lower() or None,
            "kinds": list(EDITOR_KINDS[filters.editors]) if filters.editors else None,
            "since": since,
            "until": until,
        }

    def _read_members(self, class_id: str, _period: float) -> dict[str, bool]:
        return dict.fromkeys(member_ids(self._station.loaded(), class_id), True)

    def _draw(self, size: int, seed: int) -> list[int]:
        return [revision_of(case) for case in draw_sample(size, seed=seed, store=self._station.store)["case"]]
