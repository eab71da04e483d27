"""A feature is a name, a sentence and a function."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from kbquality.risk.arrays import Numbers
from kbquality.risk.edits import DAY, HOUR, MONTH, WEEK, Edits

Unit = Literal["number", "flag", "share", "seconds"]
SPANS = {"hour": HOUR, "day": DAY, "week": WEEK, "month": MONTH}


class Feature(NamedTuple):
    name: str
    sentence: str
    function: Callable[[Edits], Numbers]
    unit: Unit = "number"
    alone: bool = False  # it needs no history, so a table of edits can give it
    of_editor: bool = False  # it is about who made the edit
    later: bool = False  # it uses what happened after the edit


def recent_edits(subject: str, whose: str) -> list[Feature]:
    def within(seconds: int) -> Callable[[Edits], Numbers]:
        return lambda edits: edits.earlier(subject).count(edits.last(seconds))

    return [
        Feature(f"{subject}_edits_{span}", f"{whose} edits in the last {span}", within(seconds))
        for span, seconds in SPANS.items()
    ]


def revert_rate(name: str, subject: str, whose: str, pull: int = 10) -> Feature:
    return Feature(name, f"revert rate of {whose}", lambda edits: edits.risk(subject, pull), "share")


def earlier_edits(name: str, subject: str, sentence: str) -> Feature:
    return Feature(name, sentence, lambda edits: edits.earlier(subject).count())


def earlier_reverts(name: str, subject: str, sentence: str) -> Feature:
    return Feature(name, sentence, lambda edits: edits.reverted(subject).count())


def column(name: str, sentence: str, unit: Unit = "number", alone: bool = False) -> Feature:
    return Feature(name, sentence, lambda edits: edits[name], unit, alone)
