"""A class's estimates, series and verdict from its mentions. No graph is needed."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kbquality.completeness import metrics, sampling
from kbquality.completeness.estimators import ESTIMATORS, Floats, Frequencies, Protocol
from kbquality.completeness.imports import BulkImport, Origins, find_imported, notable_imports
from kbquality.completeness.recommended import recommended_band
from kbquality.completeness.sightings import Flags, Sightings, find_sightings, one_row_each, sightings_of
from kbquality.completeness.verdict import Evidence, Verdict, confirm_complete, judge, judge_as_paper
from kbquality.errors import KbqError

_COUNT_COLUMNS = ("period", "distinct", "new", "imported", "f1", "f2")
_SIZE_COLUMNS = (*ESTIMATORS, "recommended", "low", "high")


@dataclass(frozen=True)
class Estimate:
    """A size, its 95% interval for sampling error and its convergence. None where it cannot be told."""

    size: float | None
    low: float | None
    high: float | None
    rho: float | None


@dataclass(frozen=True, eq=False)
class Completeness:
    """`series` has a row for each period with a mention: `period`, `distinct`, `new`, `imported` (of the
    new), `f1`, `f2`, each estimator, and `recommended` with its `low` and `high`. NaN is no estimate.
    """

    protocol: Protocol
    members: int
    observed: int
    periods: int
    verdict: Verdict
    explanation: str
    recommended: Estimate
    estimates: dict[str, Estimate]
    imported: int
    imports: tuple[BulkImport, ...]
    columns: dict[str, NDArray[Any]] = field(repr=False)  # of `series`
    sampled: int | None = None  # the members read, if the counts are scaled up from a random sample

    @cached_property
    def series(self) -> pd.DataFrame:
        return pd.DataFrame(self.columns)

    def phi(self, truth: float) -> dict[str, float]:
        """The paper's error metric for each estimate, and for taking the distinct count as the size."""
        distinct = self.series["distinct"].to_numpy()
        return {
            name: metrics.phi(self.series[name].to_numpy(), distinct, truth)
            for name in ("recommended", *ESTIMATORS, "distinct")
        }


def assess(
    mentions: pd.DataFrame,
    members: pd.DataFrame | None = None,
    *,
    protocol: Protocol = "default",
    last_period: int | None = None,
    periods_per_year: int = 12,
    growth_chance: float | None = None,
) -> Completeness:
    """Estimates the size of a class.

    `mentions` has `item` and `period` (whole numbers); repeats are harmless. `members` has `item` and any
    of `period` (of first appearance), `creator`, `created` (epoch seconds), `batch` and `bot`. Without
    it, the members are the items mentioned. `last_period` is where the history ends, if that is after the
    class's last mention, and the verdict looks at growth in the year up to there. `growth_chance` is the
    forecast's; without it, "complete" needs a quieter year.
    """
    if periods_per_year < 1:
        raise KbqError(f"periods_per_year must be 1 or more, not {periods_per_year}.")
    members = None if members is None else one_row_each(members)
    sightings = find_sightings(mentions, members, protocol)
    origins = None if members is None else Origins.read(members)
    return assess_sightings(sightings, origins, last_period, periods_per_year, growth_chance)


def assess_sightings(
    sightings: Sightings,
    origins: Origins | None = None,
    last_period: int | None = None,
    periods_per_year: int = 12,
    growth_chance: float | None = None,
) -> Completeness:
    """`assess` on arrays: for a small class, reading tables costs as much as the estimates."""
    protocol, frequencies = sightings.protocol, sightings.frequencies()
    distinct = frequencies.distinct
    imported = find_imported(sightings, origins)
    new, new_imported = sightings.arrivals(), sightings.arrivals(imported)

    sizes = [frequencies.sizes(name) for name in ESTIMATORS]
    last, band = frequencies.last().intervals(ESTIMATORS), _band(sightings, frequencies, imported)
    largest = None
    if sightings.scale > 1 and len(distinct):
        last, band, largest = _resampled(sightings, origins, imported, last, band)
    estimates = {name: _estimate(last[:, i], sizes[i], distinct) for i, name in enumerate(ESTIMATORS)}
    recommended = _estimate(band, band[0], distinct)

    end = sightings.periods.max(initial=np.iinfo(np.int32).min if last_period is None else last_period)
    is_recent = sightings.periods > end - periods_per_year
    seen, recent = round(new.sum()), round(new[is_recent].sum())
    seen_again = sightings.scaled(int(imported[sightings.member[sightings.times == 2]].sum()))
    evidence = Evidence(
        seen=seen,
        mentioned=sightings.scaled(sightings.observed),
        periods=len(distinct),
        recaptures=int((sightings.times > 1).sum()),
        size=recommended.size,
        recent=recent,
        recent_imported=round(new_imported[is_recent].sum()),
        recent_periods=periods_per_year,
        imported_untouched=round(new_imported.sum()) - seen_again,
        growth_chance=growth_chance,
    )
    if protocol == "paper":
        verdict, explanation = judge_as_paper(evidence, metrics.rho(band[0], distinct))
    else:
        verdict, explanation = judge(evidence)
    if verdict == "complete" and largest is not None:
        worst = replace(evidence, size=largest, recent=round(sampling.at_most(recent, sightings)))
        verdict, explanation = confirm_complete(worst, explanation, protocol == "paper")

    counts = [sightings.periods, distinct, new, new_imported, *map(frequencies.seen_exactly, (1, 2))]
    columns = [*np.rint(counts).astype(np.int64), *sizes, *band]
    return Completeness(
        protocol=protocol,
        members=sightings.scaled(sightings.members),
        observed=evidence.mentioned,
        periods=len(distinct),
        verdict=verdict,
        explanation=explanation,
        recommended=recommended,
        estimates=estimates,
        imported=sightings.scaled(int(imported.sum())),
        imports=notable_imports(sightings, imported),
        columns=dict(zip(_COUNT_COLUMNS + _SIZE_COLUMNS, columns, strict=True)),
        sampled=sightings.drawn or None,
    )


def withheld(
    reason: str, protocol: Protocol, members: int, observed: int, sample: sampling.Sample | None
) -> Completeness:
    """For a class of which too little was read for any figure."""
    nobody = np.empty(0, np.int64)
    empty = assess_sightings(sightings_of(nobody, nobody, np.empty(0), protocol))
    sampled = None if sample is None else sample.drawn
    return replace(empty, members=members, observed=observed, explanation=reason, sampled=sampled)


def _band(sightings: Sightings, frequencies: Frequencies, imported: Flags) -> Floats:
    # The authors recommend Jack1 and SOR, and rank classes by SOR.
    if sightings.protocol == "paper":
        return frequencies.intervals(["sor"])[:, 0]
    return recommended_band(sightings, frequencies, imported)


def _resampled(
    sightings: Sightings, origins: Origins | None, imported: Flags, last: Floats, band: Floats
) -> tuple[Floats, Floats, float]:
    """Both with wider limits, and the largest recommended size that reading all members might give.

    A sample misses some bursts and suggests others, so the resamples also vary in who counts as imported.
    """
    readings = [imported, *(find_imported(sightings, origins, overlooked) for overlooked in (-1, 1))]
    final_counts, bands = [], []
    for each, flags in zip(sampling.resamples(sightings), cycle(readings)):
        frequencies = each.frequencies()
        final_counts.append(frequencies.counts[-1])
        bands.append(_band(each, frequencies, flags))
    periods = np.full(len(bands), float(len(sightings.periods)))
    finals = Frequencies(np.array(final_counts), periods, sightings.protocol, sightings.scale)
    lasts = np.moveaxis(finals.intervals(ESTIMATORS), 2, 0)[..., None]
    again, size_only = np.array(bands), [0, 0, 0]
    largest = sampling.widened(band[size_only], again[:, size_only], sightings)[2, -1]
    last, band = sampling.widened(last, lasts, sightings), sampling.widened(band, again, sightings)
    sor, lowest_sor = ESTIMATORS.index("sor"), sampling.lowest_sor(sightings.frequencies())
    last[1, sor] = np.minimum(last[1, sor], lowest_sor[-1])
    if sightings.protocol == "paper":
        band[1] = np.minimum(band[1], lowest_sor)
    return last, band, float(largest)


def _estimate(band: Floats, sizes: Floats, distinct: Floats) -> Estimate:
    if not len(sizes):
        return Estimate(None, None, None, None)
    figures = [*band[:, -1].tolist(), metrics.rho(sizes, distinct)]
    return Estimate(*(None if np.isnan(figure) else figure for figure in figures))
