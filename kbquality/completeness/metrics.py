"""The two measures of Luggen et al. (2019): convergence (rho) and error (phi)."""

import numpy as np

from kbquality.completeness.estimators import Floats
from kbquality.errors import KbqError

RHO_PERIODS = 4


def rho_series(sizes: Floats, distinct: Floats) -> Floats:
    """At each period, the mean gap between estimate and count over the last four; 1 before the fourth."""
    values = np.ones(len(sizes))
    if len(sizes) >= RHO_PERIODS:
        gaps = np.abs(sizes - distinct) / distinct
        values[RHO_PERIODS - 1 :] = np.convolve(gaps, np.ones(RHO_PERIODS), "valid") / RHO_PERIODS
    return values


def rho(sizes: Floats, distinct: Floats) -> float:
    """Convergence at the last period: near 0 once editing has stopped finding new members."""
    return float(rho_series(sizes, distinct)[-1]) if len(sizes) else 1.0


def phi(sizes: Floats, distinct: Floats, truth: float) -> float:
    """Mean distance from the true size, in members, with period i weighing i.

    A period with no estimate is charged the distinct count's error, so declining is no advantage.
    """
    if not 0 < truth < np.inf:
        raise KbqError(f"The true size must be above 0, not {truth}.")
    if not len(sizes):
        return float(truth)
    errors = np.abs(np.where(np.isnan(sizes), distinct, sizes) - truth)
    return float(np.average(errors, weights=np.arange(1, len(sizes) + 1)))
