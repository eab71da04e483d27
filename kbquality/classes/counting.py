"""Which mentions count, and in what periods: runs of whole days from the start of 2013, as in the paper."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import get_args

import numpy as np
from numpy.typing import ArrayLike

from kbquality.completeness.estimators import Protocol
from kbquality.completeness.sightings import Ints
from kbquality.errors import KbqError

PAPER_DAYS = 30
LONGEST_DAYS = 3_660
_START = date(2013, 1, 1)
_START_DAY = (_START - date(1970, 1, 1)).days


@dataclass(frozen=True)
class Counting:
    protocol: Protocol = "default"
    period: int = PAPER_DAYS
    bots: bool = True
    reverted: bool = True

    def __post_init__(self) -> None:
        if not isinstance(self.period, int) or not 1 <= self.period <= LONGEST_DAYS:
            raise KbqError(
                f"A period is a whole number of days from 1 to {LONGEST_DAYS:,}, not {self.period}."
            )
        if self.protocol not in get_args(Protocol):
            raise KbqError(f'The protocol is "default" or "paper", not "{self.protocol}".')
        if self.is_paper and not (self.bots and self.reverted):
            raise KbqError("The paper's protocol counts every edit. Leave out --no-bots and --no-reverted.")

    @property
    def is_paper(self) -> bool:
        return self.protocol == "paper"


def period_of(epoch_seconds: ArrayLike, days: int) -> Ints:
    return (np.asarray(epoch_seconds, dtype=np.int64) // 86_400 - _START_DAY) // days


def first_day(period: int, days: int) -> date:
    return _START + timedelta(days=period * days)


def per_year(days: int) -> int:
    return max(1, round(365 / days))
