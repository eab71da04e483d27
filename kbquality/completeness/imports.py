"""Which members arrived in bulk rather than one by one."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from kbquality.completeness.estimators import Floats
from kbquality.completeness.sightings import Flags, Ints, Sightings, numbers

MIN_BATCH = 10  # a tool also gives a batch id to an item or two made by hand
MIN_BURST = 20
BURST_SHARE = 1 / 3  # of the day's new members: in a huge class, busy editors pass MIN_BURST unaided
SPIKE_FACTOR = 4
SPIKE_BASELINE_PERIODS = 6
NOTABLE_SHARE = 0.01
_DAY = 86_400


@dataclass(frozen=True)
class BulkImport:
    """The members that arrived in bulk in one period."""

    period: int
    members: int


class Origins(NamedTuple):
    """How each member came to be. Creators and batches are numbered; -1 and NaN are unknown."""

    creator: Ints
    created: Floats  # epoch seconds
    batch: Ints
    bot: Flags

    @classmethod
    def read(cls, members: pd.DataFrame) -> Origins:
        known = members.reindex(columns=list(cls._fields))
        return cls(
            known["creator"].factorize()[0],
            numbers(known["created"], 'The "created" of members must be a number: seconds since 1970.'),
            known["batch"].factorize()[0],
            known["bot"].to_numpy(dtype=bool, na_value=False),
        )

    def of(self, group: Ints) -> Origins:
        return Origins(self.creator[group], self.created[group], self.batch[group], self.bot[group])


def find_imported(sightings: Sightings, origins: Origins | None, overlooked: float = 0) -> Flags:
    """Flags the members made by a bot, in a tool batch or in one editor's burst.

    Where the origins cannot show bursts, a period with a sudden flood of new members counts as one.
    A sample shows only some of a batch or burst, and each is sized as if it showed `overlooked` more.
    """

    def sizes(codes: Ints, more: float = 0) -> Floats:
        others = _group_sizes(codes) - 1
        return 1 + others * sightings.scale + more * (sightings.scale - 1)

    if origins is None:
        return _in_spike(sightings)
    shows_bursts = (origins.creator >= 0).any() and not np.isnan(origins.created).all()
    in_batch = (origins.batch >= 0) & (sizes(origins.batch, overlooked) >= MIN_BATCH)
    if not shows_bursts:
        return _in_spike(sightings) | origins.bot | in_batch
    creator, (day, days) = origins.creator, pd.factorize(origins.created // _DAY)
    known = (creator >= 0) & (day >= 0)
    burst = sizes(pd.factorize(np.where(known, creator * len(days) + day, -1))[0], overlooked)
    in_burst = known & (burst >= MIN_BURST) & (burst >= BURST_SHARE * sizes(day))
    return np.asarray(in_burst | origins.bot | in_batch)


def notable_imports(sightings: Sightings, imported: Flags) -> tuple[BulkImport, ...]:
    """The periods whose imports are large enough to see on a plot of the class."""
    counts = sightings.arrivals(imported)
    steps = np.flatnonzero(counts >= max(MIN_BATCH, NOTABLE_SHARE * sightings.members * sightings.scale))
    return tuple(BulkImport(int(sightings.periods[step]), round(counts[step])) for step in steps)


def _in_spike(sightings: Sightings) -> Flags:
    new = (sightings.arrivals() / sightings.scale).round().tolist()
    spike = np.zeros(len(new), dtype=bool)
    for step in range(1, len(new)):
        if new[step] >= MIN_BURST:
            before = new[max(0, step - SPIKE_BASELINE_PERIODS) : step]
            spike[step] = new[step] >= SPIKE_FACTOR * sum(before) / len(before)
    imported = np.zeros(sightings.members, dtype=bool)
    imported[sightings.member[(sightings.times == 1) & spike[sightings.step]]] = True
    return imported


def _group_sizes(codes: Ints) -> Ints:
    """For each entry, how many share its code. Codes start at -1, which pandas gives to missing values."""
    return np.bincount(codes + 1)[codes + 1]
