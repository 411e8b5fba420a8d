"""The forecast of a run of monthly changes from its own past, and the size of its errors."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from models.base import Floats
from models.growth.caching import cached
from models.growth.equations import Shrinkage, decay, regress
from models.growth.timeseries import observed

TREND_MONTHS = 36
SPANS = (1, 3, 12)
"""The forecast is the trend, moved toward the means of this many last months."""
PRIOR = np.array([0.2, 0.1, 0.3])
SHRINKAGE = Shrinkage(prior_rows=0, half_life=60, intercept_half_life=60, prior_doubt=1.0)
ERROR_HALF_LIFE = 12
NORMAL_RATIO = np.sqrt(np.pi / 2)
"""A normal error's standard deviation over its mean size."""


def _mean_of_last(count: int) -> Floats:
    return (np.arange(TREND_MONTHS) >= TREND_MONTHS - count) / count


TREND = _mean_of_last(TREND_MONTHS)
GAPS = np.array([_mean_of_last(span) - TREND for span in SPANS])
PRIOR_WEIGHTS = TREND + PRIOR @ GAPS


def fit_weights(changes: Floats) -> Floats:
    """Return the weight of each of the last months, oldest first. They add up to one."""
    windows = sliding_window_view(changes[:-1], TREND_MONTHS)
    above_trend = changes[TREND_MONTHS:] - windows @ TREND
    weights: Floats = TREND + regress(above_trend, windows @ GAPS.T, PRIOR, SHRINKAGE).slopes @ GAPS
    return weights


@cached(64)
def extend(changes: Floats, weights: Floats, count: int) -> Floats:
    """Return the `count` changes that follow."""
    path = np.concatenate([_padded(changes)[-TREND_MONTHS:], np.empty(count)])
    for step in range(count):
        path[TREND_MONTHS + step] = path[step : TREND_MONTHS + step] @ weights
    return path[TREND_MONTHS:]


def error_variances(changes: Floats, weights: Floats, count: int) -> Floats:
    """Return the variance of the error in each of the `count` changes that follow."""
    padded = _padded(changes)
    errors = padded[TREND_MONTHS:] - np.correlate(padded[:-1], weights)
    shock = np.append(np.zeros(TREND_MONTHS), 1.0)
    echoes = np.append(1.0, extend(shock, weights, count))[:count]
    variances: Floats = recent_variance(errors) * np.cumsum(echoes**2)
    return variances


def recent_variance(errors: Floats) -> float:
    """Return a variance from the mean size of recent errors, which one shock sways little."""
    sizes = np.abs(observed(errors))
    weights = decay(len(sizes), ERROR_HALF_LIFE)
    return float(NORMAL_RATIO * (weights @ sizes) / weights.sum()) ** 2


def _padded(changes: Floats) -> Floats:
    """Return the known changes, after enough months at their early mean to start a forecast."""
    known = observed(changes)
    return np.concatenate([np.full(TREND_MONTHS, known[:TREND_MONTHS].mean()), known])
