"""Simulated classes of known size, as the tables that `assess` takes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

PERIODS = 60
PERIOD_SECONDS = 30 * 86_400
EDITORS = 300
SIZES = (100, 1_000, 10_000, 100_000)
CHOOSING_SEEDS = range(1_000)
REPORTING_SEEDS = range(1_000, 2_000)


@dataclass(frozen=True)
class Scenario:
    name: str
    attention: float  # mean mentions of a member in a period
    unevenness: float = 0  # standard deviation of log attention between members
    late: float = 0  # share of members that cannot be found before a random period
    imports: tuple[float, ...] = ()  # share of the members still unseen that each import brings
    obscure: float = 0  # share that only an import finds, and that then gets a fifth of the attention
    follow_up: bool = False  # the importer edits its members again in the next period
    creators_known: bool = True


SCENARIOS = (
    Scenario("even, slow", 0.02),
    Scenario("even, fast", 0.08),
    Scenario("uneven", 0.06, unevenness=0.7),
    Scenario("very uneven", 0.12, unevenness=1.4),
    Scenario("late arrivals", 0.08, unevenness=0.5, late=0.3),
    Scenario("import of half", 0.02, unevenness=0.5, imports=(0.5,)),
    Scenario("import of all", 0.02, unevenness=0.5, imports=(1.0,)),
    Scenario("import of the obscure", 0.06, unevenness=0.5, imports=(1.0,), obscure=0.6),
    Scenario("three imports, edited again", 0.02, unevenness=0.5, imports=(0.4, 0.5, 0.6), follow_up=True),
    Scenario("import, creators unknown", 0.02, unevenness=0.5, imports=(0.8,), creators_known=False),
)


def simulate(scenario: Scenario, size: int, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Mentions and members. Editing is busier in some periods than in others in every scenario."""
    random = np.random.default_rng([seed, size])
    attention = scenario.attention * _around_one(random, scenario.unevenness, size)
    activity = _around_one(random, 0.4, PERIODS)
    findable_from = np.where(random.random(size) < scenario.late, random.integers(0, PERIODS, size), 0)
    obscure = random.random(size) < scenario.obscure
    attention[obscure] /= 5
    findable_from[obscure] = PERIODS
    import_periods = np.sort(random.choice(np.arange(5, 30), len(scenario.imports), replace=False))
    import_shares = dict(zip(import_periods.tolist(), scenario.imports, strict=True))

    first = np.full(size, -1)
    imported = np.zeros(size, dtype=bool)
    mentioned = []
    for period in range(PERIODS):
        seen = (random.random(size) < -np.expm1(-attention * activity[period])) & (findable_from <= period)
        if scenario.follow_up:
            seen |= imported & (first == period - 1)
        if period in import_shares:
            brought = (first < 0) & ~seen & (random.random(size) < import_shares[period])
            if scenario.obscure:
                brought &= obscure
            imported |= brought
            findable_from[brought] = period
            seen |= brought
        first[seen & (first < 0)] = period
        mentioned.append(np.flatnonzero(seen))

    periods = np.repeat(np.arange(PERIODS), [len(items) for items in mentioned])
    members = pd.DataFrame({"item": np.arange(size), "period": first})
    if scenario.creators_known:
        # An importer is an ordinary account with no batch id, so only its burst gives it away.
        share = 1 / np.arange(1, EDITORS + 1)
        members["creator"] = np.where(imported, 7, random.choice(EDITORS, size, p=share / share.sum()))
        offset = random.random(size) * np.where(imported, 3_600, PERIOD_SECONDS)
        members["created"] = first * PERIOD_SECONDS + offset.astype(int)
    return pd.DataFrame({"item": np.concatenate(mentioned), "period": periods}), members[first >= 0]


def _around_one(random: np.random.Generator, spread: float, count: int) -> np.ndarray:
    return random.lognormal(-(spread**2) / 2, spread, count)
