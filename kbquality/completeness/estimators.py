"""Class size from frequency counts: f_i members were seen in exactly i of k periods.

docs/estimators.md gives the sources. Each formula is written once, for a whole series at a time.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from kbquality.errors import KbqError

Protocol = Literal["default", "paper"]
Floats = NDArray[np.float64]
_Numbers = NDArray[Any]  # real, or complex while slopes are taken

Z_95 = 1.959963984540054
ICE_CUTOFF = 10  # Lee and Chao (1994): members seen more often say nothing about the unseen
SOR_DEVIATIONS = 3
_STEP = 1e-30  # a complex step has no cancellation error, so it can be this small


@dataclass(frozen=True)
class Interval:
    """A class size with its 95% interval for sampling error."""

    size: float
    low: float
    high: float


@dataclass(frozen=True)
class _Sums:
    """All that the formulas need, in the notation of docs/estimators.md."""

    k: Floats
    paper: bool
    one: float  # the count that one member of a sample stands for
    d: _Numbers
    n: _Numbers
    s: _Numbers
    f1: _Numbers
    f2: _Numbers
    f3: _Numbers
    f4: _Numbers
    rare_d: _Numbers
    rare_n: _Numbers
    rare_s: _Numbers
    singleton_cap: _Numbers

    @cached_property
    def a(self) -> Floats:
        return 1 - 1 / self.k


def _positive(values: _Numbers) -> _Numbers:
    return np.where(values.real > 0, values, 0)


def _ratio(top: _Numbers, bottom: _Numbers) -> _Numbers:
    """Zero where the divisor is not positive."""
    divisor: _Numbers = np.where(bottom.real > 0, bottom, np.inf)
    ratio: _Numbers = top / divisor
    return ratio


def _jack1(x: _Sums) -> _Numbers:
    size: _Numbers = x.d + x.a * x.f1
    return size


def _jack2(x: _Sums) -> _Numbers:
    return x.d + _positive((2 - 3 / x.k) * x.f1 - _ratio((x.k - 2) ** 2, x.k * (x.k - 1)) * x.f2)


def _coverage(x: _Sums) -> _Numbers:
    missed = _ratio(x.f1, x.n)
    if x.paper:  # the authors' clamp, which makes a class of mostly singletons look complete
        missed = _positive(missed - _positive(_ratio(x.d, x.n - x.f1) - 1))
    return 1 - missed


def _variation(even_size: _Numbers, s: _Numbers, n: _Numbers) -> _Numbers:
    """Gamma squared: the squared coefficient of variation of the members' chances of being seen."""
    return _positive(_ratio(even_size * s, n * (n - 1)) - 1)


def _chao_lee(x: _Sums, coverage: _Numbers) -> _Numbers:
    even_size = _ratio(x.d, coverage)
    variation = _variation(even_size, x.s, x.n)
    return np.asarray(even_size + _ratio(x.n * (1 - coverage), coverage) * variation)


def _good_turing(x: _Sums) -> _Numbers:
    return _ratio(x.d, _coverage(x))


def _chao92(x: _Sums) -> _Numbers:
    return _chao_lee(x, _coverage(x))


def _sor(x: _Sums) -> _Numbers:
    singletons = np.where(x.f1.real > x.singleton_cap.real, x.singleton_cap, x.f1)
    return _chao_lee(x, 1 - _ratio(singletons, x.n))


def _chao2(x: _Sums) -> _Numbers:
    unseen_per_singleton = np.where(x.f2.real > 0, _ratio(x.f1, x.f2), _positive(x.f1 / x.one - 1))
    size: _Numbers = x.d + x.a / 2 * x.f1 * unseen_per_singleton
    return size


def _ichao2(x: _Sums) -> _Numbers:
    beyond_three = _positive(x.k - 3)
    f3_per_f4 = x.f3 / np.where(x.f4.real > 0, x.f4, x.one)
    excess = _positive(x.f1 - _ratio(beyond_three, 2 * (x.k - 1)) * x.f2 * f3_per_f4)
    size: _Numbers = _chao2(x) + beyond_three / (4 * x.k) * f3_per_f4 * excess
    return size


def _ice(x: _Sums) -> _Numbers:
    found_again = np.where(
        x.f2.real > 0,
        _ratio(2 * x.f2, (x.k - 1) * x.f1 + 2 * x.f2),
        2 / ((x.k - 1) * _positive(x.f1 / x.one - 1) + 2),
    )
    coverage = 1 - _ratio(x.f1, x.rare_n) * (1 - found_again)
    even_size = _ratio(x.rare_d, coverage)
    variation = _variation(_ratio(even_size, x.a), x.rare_s, x.rare_n)
    return np.asarray(x.d - x.rare_d + even_size + _ratio(x.f1, coverage) * variation)


_FORMULAS: dict[str, Callable[[_Sums], _Numbers]] = {
    "jack1": _jack1,
    "jack2": _jack2,
    "chao92": _chao92,
    "sor": _sor,
    "good_turing": _good_turing,
    "chao2": _chao2,
    "ichao2": _ichao2,
    "ice": _ice,
}
ESTIMATORS = tuple(_FORMULAS)


class Frequencies:
    """Frequency counts at one or more moments: `counts[row, i - 1]` is f_i after `periods[row]` periods.

    Where no member was seen twice, the default protocol gives NaN and the paper's what its code gives.
    The counts of a sample come multiplied by `scale`.
    """

    def __init__(
        self, counts: Floats, periods: Floats, protocol: Protocol = "default", scale: float = 1
    ) -> None:
        if protocol not in get_args(Protocol):
            raise KbqError(f'There is no protocol "{protocol}". Use "default" or "paper".')
        self.counts = counts
        self.periods = periods
        self.protocol = protocol
        self.scale = scale
        self._times = times = np.arange(1.0, counts.shape[1] + 1)
        moments = np.array([times**0, times, times * (times - 1)])
        self._weights = np.vstack([moments, np.eye(4, len(times)), moments * (times <= ICE_CUTOFF)])
        cap, self._cap_slopes = _singleton_cap(counts)
        self._totals = np.vstack([self._weights @ counts.T, cap])
        self._sums = _Sums(periods, protocol == "paper", scale, *self._totals)
        self.distinct: Floats = self._sums.d
        self.recaptured: Floats = counts[:, 1:].sum(axis=1)

    def seen_exactly(self, times: int) -> Floats:
        return np.asarray(self.counts[:, times - 1 : times].sum(axis=1))

    def unevenness(self) -> Floats:
        """Gamma squared at each moment: 0 when every member is as likely to be seen as any other."""
        return _variation(_ratio(_good_turing(self._sums), self._sums.a), self._sums.s, self._sums.n)

    def last(self) -> Frequencies:
        return Frequencies(self.counts[-1:], self.periods[-1:], self.protocol, self.scale)

    def sizes(self, estimator: str) -> Floats:
        """The estimate at each moment, never below the distinct count."""
        sizes = np.maximum(_formula(estimator)(self._sums), self.distinct)
        if self.protocol == "default":
            return np.where(self.recaptured > 0, sizes, np.nan)
        if estimator in ("good_turing", "chao92", "sor"):
            return np.where(self.recaptured > 0, sizes, self.distinct)
        return sizes

    def intervals(self, estimators: Iterable[str]) -> Floats:
        """Size, low and high, shaped (3, estimators, moments): Chao's log-normal 95% interval."""
        names = list(estimators)
        sizes = np.array([self.sizes(name) for name in names])
        unseen = sizes - self.distinct
        some_unseen = unseen > 1e-9
        relative_variance = self._variances(names, sizes) / np.where(some_unseen, unseen, 1) ** 2
        spread = np.exp(Z_95 * np.sqrt(np.log1p(relative_variance)))
        high = self.distinct + unseen * spread
        if (unseen <= 1e-9).any():
            high = np.where(unseen <= 1e-9, self._high_with_none_unseen(), high)
        return np.array([sizes, self.distinct + unseen / spread, high])

    def _variances(self, names: list[str], sizes: Floats) -> Floats:
        """The delta method, with each formula's slopes taken by complex-step differentiation."""
        nudges = np.eye(len(self._totals))[:, :, None] * (_STEP * 1j)
        nudged = _Sums(self.periods, self._sums.paper, self.scale, *(self._totals[:, None, :] + nudges))
        by_total = np.array([_formula(name)(nudged).imag.T for name in names]) / _STEP
        slopes = by_total[..., :-1] @ self._weights + by_total[..., -1:] * self._cap_slopes
        weighted = slopes * self.counts
        return _positive((slopes * weighted).sum(axis=2) - _ratio(weighted.sum(axis=2) ** 2, sizes))

    def _high_with_none_unseen(self) -> Floats:
        """The log-normal interval is undefined there. This is SpadeR's fallback, without its NaN."""
        miss = np.exp(-self._times)
        variance = self.counts @ (miss - miss**2) - (self.counts @ (self._times * miss)) ** 2 / self.periods
        seen_share = 1 - _ratio(self.counts @ miss, self.distinct)
        return _ratio(self.distinct + Z_95 * np.sqrt(_positive(variance)), seen_share)


def _formula(estimator: str) -> Callable[[_Sums], _Numbers]:
    if estimator not in _FORMULAS:
        raise KbqError(f'There is no estimator "{estimator}". Use one of {", ".join(ESTIMATORS)}.')
    return _FORMULAS[estimator]


def _singleton_cap(counts: Floats) -> tuple[Floats, Floats]:
    """SOR's limit on f1, from the spread of the other non-zero counts, and its slope in each count."""
    used = counts > 0
    used[:, :1] = False
    weights = used / np.maximum(used.sum(axis=1, keepdims=True), 1)
    mean = (weights * counts).sum(axis=1, keepdims=True)
    deviation = np.sqrt((weights * (counts - mean) ** 2).sum(axis=1, keepdims=True))
    slopes = weights * (1 + SOR_DEVIATIONS * _ratio(counts - mean, deviation))
    return (mean + SOR_DEVIATIONS * deviation)[:, 0], slopes


def estimate_counts(
    frequencies: Mapping[int, float], periods: int | None, protocol: Protocol = "default"
) -> dict[str, Interval | None]:
    """Every estimator on `{i: members seen in exactly i periods}`; None where it has no answer.

    `periods` is None for counts of events that were not divided into periods.
    """
    if periods is not None and periods < 1:
        raise KbqError(f"The number of periods must be 1 or more, not {periods}.")
    k = 1e12 if periods is None else periods  # the formulas' limit, in which (k - 1) / k is 1
    for times, count in frequencies.items():
        if not isinstance(times, int | np.integer) or not 1 <= times <= k:
            raise KbqError(
                f"No member can be seen in {times!r} periods. "
                "Key the counts by whole numbers from 1 to the number of periods."
            )
        if not isinstance(count, int | float | np.number) or not 0 <= count < np.inf:
            raise KbqError(f"The count for {times} periods is {count!r}. Give a number that is 0 or more.")
    counts = np.zeros((1, max(frequencies, default=1)))
    counts[0, [times - 1 for times in frequencies]] = list(frequencies.values())
    rows = Frequencies(counts, np.array([float(k)]), protocol).intervals(ESTIMATORS)[:, :, 0].T
    return {
        name: None if np.isnan(row[0]) else Interval(*row.tolist())
        for name, row in zip(ESTIMATORS, rows, strict=True)
    }
