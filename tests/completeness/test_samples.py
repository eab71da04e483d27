"""Estimates scaled up from a random sample of members. No graph."""

import numpy as np
import pandas as pd
import pytest

from kbquality.completeness.assess import assess, assess_sightings
from kbquality.completeness.sampling import Sample
from kbquality.completeness.sightings import find_sightings


def population(size, chance):
    items, periods = np.nonzero(np.random.default_rng(1).random((size, 36)) < chance)
    return pd.DataFrame({"item": items, "period": periods})


def from_sample(mentions, drawn, seed=0, protocol="default"):
    members = mentions[["item"]].drop_duplicates()
    sightings = find_sightings(mentions, members.sample(drawn, random_state=seed), protocol)
    return assess_sightings(Sample(drawn, len(members)).scaled_up(sightings))


@pytest.mark.parametrize("protocol", ["default", "paper"])
def test_a_samples_intervals_hold_the_estimates_from_all_members(protocol):
    mentions = population(20_000, 0.04)
    whole = assess(mentions, protocol=protocol)
    for seed in range(3):
        result = from_sample(mentions, 1_000, seed, protocol)
        assert (result.members, result.sampled, result.verdict) == (whole.members, 1_000, whole.verdict)
        assert result.series["distinct"].iloc[-1] == whole.members
        assert whole.members < result.recommended.low < whole.recommended.size < result.recommended.high
        for name in ("jack1", "chao2"):
            mine, theirs = result.estimates[name], whole.estimates[name]
            assert mine.low < theirs.size < mine.high
            assert 2 < (mine.high - mine.low) / (theirs.high - theirs.low) < 8


def test_sors_interval_allows_for_the_rare_counts_that_a_sample_misses():
    chance = np.full((100_000, 1), 0.02)
    chance[:40, 0] = np.linspace(0.1, 1, 40)  # a few much-edited members
    mentions = population(100_000, chance)
    whole, result = assess(mentions, protocol="paper"), from_sample(mentions, 2_000, protocol="paper")
    assert result.recommended.size > 1.1 * whole.recommended.size
    for estimate in (result.recommended, result.estimates["sor"]):
        assert estimate.low < whole.recommended.size


def test_a_sample_of_everyone_adds_no_error():
    mentions = population(500, 0.04)
    whole = assess(mentions)
    result = from_sample(mentions, whole.members)
    assert (result.recommended, result.estimates) == (whole.recommended, whole.estimates)


def test_only_a_large_enough_sample_shows_a_class_complete():
    mentions = population(20_000, 0.4)
    assert assess(mentions).verdict == from_sample(mentions, 2_000).verdict == "complete"
    thin = from_sample(mentions, 50)
    assert thin.verdict == "too little data"
    assert "too few to show it" in thin.explanation
