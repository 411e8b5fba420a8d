"""Arithmetic on series that lie on the grid, where a blank is NaN."""

import numpy as np

from models.base import Floats


def lagged(values: Floats, periods: int = 1) -> Floats:
    return np.concatenate([np.full((periods, *values.shape[1:]), np.nan), values[:-periods]])


def log_change(levels: Floats) -> Floats:
    """Growth on the period before, in log percent."""
    return 100 * np.log(levels / lagged(levels))


def compound(levels: Floats, log_changes: Floats) -> Floats:
    """The levels, carried on from the last one known."""
    last = last_observed(levels)
    ahead = levels[last] * np.exp(log_changes[last + 1 :].cumsum() / 100)
    return np.concatenate([levels[: last + 1], ahead])


def observed(values: Floats) -> Floats:
    return values[np.isfinite(values)]


def last_observed(values: Floats) -> int:
    return int(np.flatnonzero(np.isfinite(values))[-1])


def quarter_means(months: Floats) -> Floats:
    means: Floats = months.reshape(-1, 3).mean(axis=1)
    return means
