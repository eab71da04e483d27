"""Intervals for a class of which only a random sample of members has been read."""

from dataclasses import dataclass, replace

import numpy as np

from kbquality.completeness.estimators import Floats, Frequencies
from kbquality.completeness.sightings import Sightings

MIN_SAMPLED = 30
RESAMPLES = 200
_TRACE = 1e-9
_OVERLOOKED = 3  # the rule of three: a sample may hold none of a kind of which this many were due


@dataclass(frozen=True)
class Sample:
    drawn: int
    members: int  # of the class, exactly

    def scaled_up(self, sightings: Sightings) -> Sightings:
        return replace(sightings, scale=self.members / self.drawn, drawn=self.drawn)


def too_few(drawn: int, members: int) -> str:
    return (
        f"The sample has {drawn} of these {members:,} members, and a figure needs {MIN_SAMPLED}. "
        "Load them by themselves, or with a larger --sample."
    )


def resamples(sightings: Sightings) -> list[Sightings]:
    """The members drawn again with replacement. The seed is fixed, so that an answer can be repeated."""
    drawn = sightings.drawn
    copies = np.random.default_rng(0).multinomial(drawn, np.full(drawn, 1 / drawn), RESAMPLES)
    return [replace(sightings, copies=row[: sightings.members]) for row in copies]


def widened(band: Floats, again: Floats, sightings: Sightings) -> Floats:
    """Size, low and high, with the limits moved out as far as 95% of the resamples' `again` move them."""
    size, low, high = band
    again = np.where(np.isnan(again), band, again)
    unread = _unread(sightings)
    lowest = low + unread * np.minimum(np.quantile(again[:, 1], 0.025, axis=0) - low, 0)
    highest = high + unread * np.maximum(np.quantile(again[:, 2], 0.975, axis=0) - high, 0)
    return np.array([size, lowest, np.maximum(highest, size + unread * _OVERLOOKED * sightings.scale)])


def lowest_sor(frequencies: Frequencies) -> Floats:
    """SOR's lower limit if every f_i is above 0 in the whole class.

    Its cap on singletons falls as more f_i are, and no resample shows those that the sample missed.
    """
    counts, periods = frequencies.counts, frequencies.periods
    times = np.arange(1, max(periods.max(), counts.shape[1]) + 1)
    counts = np.pad(counts, ((0, 0), (0, len(times) - counts.shape[1])))
    filled = np.where(times <= periods[:, None], np.maximum(counts, _TRACE), 0)
    low = Frequencies(filled, periods, frequencies.protocol, frequencies.scale).intervals(["sor"])[1, 0]
    return np.asarray(np.where(frequencies.recaptured > 0, low, np.inf))


def at_most(count: float, sightings: Sightings) -> float:
    """The upper 95% limit of a scaled count of members."""
    limit = (np.sqrt(count / sightings.scale + 1) + 1) ** 2 * sightings.scale
    return float(count + _unread(sightings) * (limit - count))


def _unread(sightings: Sightings) -> float:
    """The finite population correction: a sample of everyone has no error."""
    return float(np.sqrt(1 - 1 / sightings.scale))
