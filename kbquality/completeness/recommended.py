"""The one estimate to lead with. benchmarks/completeness/accuracy.py measures it against the others."""

import numpy as np

from kbquality.completeness.estimators import Z_95, Floats, Frequencies
from kbquality.completeness.sightings import Flags, Sightings

# Chosen on the simulated scenarios.
CLEARLY_UNEVEN = 0.2  # gamma squared
FEW_RECAPTURES = 10
LARGE_IMPORT = 0.1  # of the members seen by then


def recommended_band(sightings: Sightings, everyone: Frequencies, imported: Flags) -> Floats:
    """Size, low and high after each period.

    Imported members are a known part: how often they are seen says nothing about those still to find.
    """
    rest = sightings.frequencies(~imported) if imported.any() else everyone
    unseen = _unseen(rest)
    if imported.any():
        if np.isnan(unseen).any():
            # The rest has no recaptures yet, so it borrows the whole class's unseen per singleton.
            share = (rest.seen_exactly(1) + rest.scale) / (everyone.seen_exactly(1) + rest.scale)
            unseen = np.where(np.isnan(unseen), _unseen(everyone) * share, unseen)
        large = sightings.arrivals(imported) >= LARGE_IMPORT * everyone.distinct
        unseen *= _share_left_by_imports(rest, large)
    # Scaled counts add up to a hair off the member total.
    size, low, high = everyone.distinct.round(6) + unseen
    return np.array([size, np.floor(low), np.ceil(high)])


def _unseen(frequencies: Frequencies) -> Floats:
    """ICE, drawn towards Jack1 where that is nearer the truth.

    ICE is too low under uneven attention, and leaps far too high while recaptures are few.
    """
    bands = frequencies.intervals(["ice", "chao2", "jack1"]) - frequencies.distinct
    (ice, _, jack1), lows, highs = bands
    uneven = np.minimum(frequencies.unevenness() / CLEARLY_UNEVEN, 1)
    shaky = 1 / (1 + (frequencies.recaptured / frequencies.scale / FEW_RECAPTURES) ** 2)
    size = ice + np.where(jack1 > ice, uneven, shaky) * (jack1 - ice)
    # In a large class ICE's interval is narrower than its slight bias, so Chao2's widens it.
    low = np.minimum(lows[:2].min(axis=0), size)
    high = np.maximum(highs[:2].max(axis=0), highs[0] + uneven * np.maximum(highs[2] - highs[0], 0))
    return np.array([size, low, np.maximum(high, size)])


def _share_left_by_imports(rest: Frequencies, large_import: Flags) -> Floats:
    """An import takes members that editors would have found, so they then find fewer than expected.

    The share left is found over expected since the last large import. It runs from its Poisson lower
    limit to 1, as the import may have brought only members that editors would never have found.
    """
    singletons = rest.seen_exactly(1)
    found = np.diff(rest.distinct, prepend=0)
    seen_again = found - np.diff(singletons, prepend=0)
    # Chao's argument: the unseen are found at the rate at which singletons are seen again.
    per_singleton = np.nan_to_num(rest.sizes("chao2") - rest.distinct) / np.maximum(singletons, 1)
    expected = seen_again * np.concatenate([[0], per_singleton[:-1]])

    last = np.maximum.accumulate(np.where(large_import, np.arange(len(found)), -1))
    found, expected = (total - total[np.maximum(last, 0)] for total in (found.cumsum(), expected.cumsum()))
    found, expected = np.maximum(found, 0) / rest.scale, expected / rest.scale  # as read
    share = (found + 1) / (expected + 2)  # a half, until there is evidence
    low = np.maximum(np.sqrt(found) - Z_95 / 2, 0) ** 2 / (expected + 2)
    return np.where(last < 0, 1, np.minimum([share, low, np.ones_like(share)], 1))
