"""A seeded community that fills a class of known size, with vandals, patrollers and a bulk import."""

import heapq
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from itertools import accumulate, count, takewhile

from kbquality.simulation.wiki import Edit, SimulatedPage, SimulatedWiki

CLASS = "Q8502"
IMPORT_BOT = "GazetteerBot"
PATROLLERS = ("Patrol Ada", "Patrol Bo", "Patrol Cy")

_MONTH = timedelta(days=365.25 / 12)
_FIRST_MEMBER, _FIRST_VALUE = 1_000_000, 100_000
_COUNTRIES = ("Q39", "Q40", "Q38", "Q142", "Q837")
_LINKS = ("P131", "P4552", "P138", "P706", "P3137")
_GRAFFITI = ("LOL", "ur mom", "poop mountain", "asdfghjkl", "I WAS HERE!!!", "fake", "hahahaha")
_VANDALISM_RATE, _MISTAKE_RATE = 0.04, 0.02  # per visit to an item
_IMPORTED_SHARE = 0.25  # of the members that are missing at the time


@dataclass
class Truth:
    """What really happened. The sets hold revision ids."""

    class_id: str
    class_size: int  # with the members that nobody has created
    members: int = 0
    imported: int = 0
    revisions: int = 0
    damage: set[int] = field(default_factory=set)  # every edit by a vandal, caught or not
    rolled_back: set[int] = field(default_factory=set)
    reverted: set[int] = field(default_factory=set)  # by someone else, in any way
    reverts: set[int] = field(default_factory=set)
    vandals: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Simulation:
    wiki: SimulatedWiki
    truth: Truth


def simulate(class_size: int = 1000, *, visits: int = 6, months: int = 36, seed: int = 0) -> Simulation:
    """About `class_size * visits` revisions, held in memory. `simulate().wiki.write(path)` exports them."""
    community = _Community(class_size, random.Random(seed))
    community.live(class_size * visits, months * _MONTH)
    return Simulation(community.wiki, community.truth)


class _Community:
    def __init__(self, class_size: int, chance: random.Random) -> None:
        self.wiki = SimulatedWiki()
        self.wiki.tick = timedelta(seconds=1)
        self.truth = Truth(CLASS, class_size)
        self._chance = chance
        self._editors = [f"Editor {number}" for number in range(1, 11 + class_size // 25)]
        self._activity = list(accumulate(1 / rank for rank in range(1, len(self._editors) + 1)))
        self._vandals = [_vandal_name(number) for number in range(1, 6 + class_size // 20)]
        self._agenda: list[tuple[datetime, int, Callable[[], None]]] = []
        self._order = count()
        self._awaiting_revert: set[SimulatedPage] = set()

    def live(self, visits: int, span: timedelta) -> None:
        chance, size = self._chance, self.truth.class_size
        self.wiki.item(CLASS).edit(self._editors[0], {"P279": "Q271669"}, label="mountain")
        fame = [chance.lognormvariate(0, 0.7) for _ in range(size)]
        for member in chance.choices(range(size), fame, k=visits):
            self._after(span * chance.random(), partial(self._visit, member))
        self._after(span / 3, self._import)
        while self._agenda:
            time, _, action = heapq.heappop(self._agenda)
            self.wiki.now = max(self.wiki.now, time.replace(microsecond=0))
            action()
        self.truth.revisions = self.wiki.last_id

    def _after(self, delay: timedelta, action: Callable[[], None]) -> None:
        heapq.heappush(self._agenda, (self.wiki.now + delay, next(self._order), action))

    def _visit(self, member: int) -> None:
        page, luck = self.wiki.pages.get(_item_id(member)), self._chance.random()
        if page is None:
            self._create(member, self._editor())
        elif page in self._awaiting_revert:
            return
        elif luck < _VANDALISM_RATE:
            self._vandalise(page)
        elif luck < _VANDALISM_RATE + _MISTAKE_RATE:
            mistake = page.edit(self._editor(), {"P2044": f"{len(page.edits)}0000 m"})
            self._revert_later(page, "undo", self._chance.choice([str(mistake.user), self._editor()]))
        elif luck < 0.2:
            page.edit(self._editor(), description=f"mountain, as of survey {len(page.edits)}")
        else:
            # Each value is new to its page, so that no honest edit restores an earlier revision by chance.
            value = f"Q{_FIRST_VALUE + member % 100 + len(page.edits)}"
            page.edit(self._editor(), {self._chance.choice(_LINKS): value})

    def _create(self, member: int, user: str, note: str = "") -> None:
        claims = {"P31": CLASS, "P17": _COUNTRIES[member % len(_COUNTRIES)]}
        self.wiki.item(_item_id(member)).edit(user, claims, label=f"Peak {member + 1}", note=note)
        self.truth.members += 1

    def _import(self) -> None:
        for member in range(self.truth.class_size):
            if _item_id(member) not in self.wiki.pages and self._chance.random() < _IMPORTED_SHARE:
                self._create(member, IMPORT_BOT, "#quickstatements; #temporary_batch_1")
                self.truth.imported += 1

    def _vandalise(self, page: SimulatedPage) -> None:
        chance = self._chance
        vandal = chance.choice(self._vandals)
        self.truth.vandals.add(vandal)
        for _ in range(chance.choice((1, 1, 1, 2))):
            self.truth.damage.add(self._damage(page, vandal).id)
        if (kind := chance.choices(("rollback", "undo", "missed"), (80, 12, 8))[0]) != "missed":
            self._revert_later(page, kind, chance.choice(PATROLLERS))

    def _damage(self, page: SimulatedPage, vandal: str) -> Edit:
        graffiti = f"{self._chance.choice(_GRAFFITI)} {len(page.edits)}"
        match self._chance.choice(("label", "description", "statement")):
            case "label":
                return page.edit(vandal, label=graffiti)
            case "description":
                return page.edit(vandal, description=graffiti)
        return page.edit(vandal, {"P17": f"Q{2 * _FIRST_VALUE + len(page.edits)}"})

    def _revert_later(self, page: SimulatedPage, kind: str, user: str) -> None:
        self._awaiting_revert.add(page)
        delay = timedelta(minutes=self._chance.lognormvariate(3, 1.8))
        self._after(delay, partial(self._revert, page, kind, user))

    def _revert(self, page: SimulatedPage, kind: str, user: str) -> None:
        last = page.edits[-1]
        if kind == "rollback":
            undone = {edit.id for edit in takewhile(lambda e: e.user == last.user, reversed(page.edits))}
            self.truth.rolled_back |= undone
            revert = page.rollback(user)
        else:
            undone, revert = {last.id}, page.undo(user)
        self.truth.reverts.add(revert.id)
        if user != last.user:
            self.truth.reverted |= undone
        self._awaiting_revert.remove(page)

    def _editor(self) -> str:
        return self._chance.choices(self._editors, cum_weights=self._activity)[0]


def _item_id(member: int) -> str:
    return f"Q{_FIRST_MEMBER + member}"


def _vandal_name(number: int) -> str:
    """Mostly addresses, from the range that is kept for benchmarks."""
    return f"198.18.{number // 256 % 256}.{number % 256}" if number % 4 else f"Prankster {number}"
