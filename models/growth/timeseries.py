"""Lags, growth rates and windows of series with a value for each period, or NaN."""

import warnings

import numpy as np
import pandas as pd

from models import libraries
from models.base import Floats, ModelError

UNIT_ROOT_LEVEL = 0.05


def lagged(values: Floats, periods: int = 1) -> Floats:
    shifted = np.empty(values.shape)
    shifted[:periods], shifted[periods:] = np.nan, values[:-periods]
    return shifted


def log_change(levels: Floats) -> Floats:
    """Return growth on the period before, in log percent."""
    return 100 * np.log(levels / lagged(levels))


def percent_change(levels: Floats) -> Floats:
    return 100 * (levels / lagged(levels) - 1)


def compound(levels: Floats, log_changes: Floats) -> Floats:
    """Return the levels, carried on from the last one known."""
    last = last_observed(levels)
    ahead = levels[last] * np.exp(log_changes[last + 1 :].cumsum() / 100)
    return np.concatenate([levels[: last + 1], ahead])


def observed(values: Floats) -> Floats:
    return values[np.isfinite(values)]


def last_observed(values: Floats) -> int:
    return int(np.isfinite(values).nonzero()[0][-1])


def quarter_means(months: Floats) -> Floats:
    means: Floats = (months[0::3] + months[1::3] + months[2::3]) / 3
    return means


def latest(growth: pd.Series, periods: int) -> Floats:
    """Return the last `periods` growth rates, with any missing one taken from its neighbours."""
    if growth.count() < periods:
        raise ModelError(f"the model reads {periods} periods of growth, and fewer are known")
    return np.asarray(growth.interpolate(limit_direction="both").iloc[-periods:])


def windows(growth: pd.Series, length: int) -> Floats:
    """Return every run of `length` periods with none missing, one to a row, oldest first."""
    if len(growth) < length:
        return np.empty((0, length))
    runs = np.lib.stride_tricks.sliding_window_view(growth.to_numpy(), length)
    return np.asarray(runs[~np.isnan(runs).any(axis=1)])


def has_unit_root(values: pd.Series) -> bool:
    """Return whether the augmented Dickey-Fuller test fails to reject a unit root."""
    known = values.dropna().to_numpy()
    if known.std() < 1e-9:
        return False
    with warnings.catch_warnings(action="ignore"):
        p_value = libraries.stattools.adfuller(known, maxlag=min(4, len(known) // 8))[1]
    return bool(p_value > UNIT_ROOT_LEVEL)
