"""The smoothed path of a model's one factor, from monthly series and one quarterly series.

All is jointly normal, so the path is the solution of one linear system. That is the Kalman
smoother's answer, without the time that it takes to load and run statsmodels.
"""

import numpy as np
from numpy.typing import NDArray

from models.base import Floats
from models.growth.caching import cached
from models.growth.factor_state_space import FactorModel

MONTH_WEIGHTS = np.array([1.0, 2.0, 3.0, 2.0, 1.0])
"""How the growth of five months in a row makes up a quarter's (Mariano and Murasawa)."""
EARLIER_MONTHS = len(MONTH_WEIGHTS) - 1
"""The factor's path starts this long before the data, as the state of the Kalman filter does."""
LAGS = 2


def smoothed_growth(model: FactorModel, months: Floats, quarters: Floats) -> Floats:
    """Return the factor's part of the quarterly series. Both tables are standardised."""
    published, seen = np.isfinite(quarters), np.isfinite(months)
    precision, quarter_gains = _given_quarters(model, published)
    loadings, quarter_loading = np.split(model.matrices["design"][:, 0], [-1])
    month_gains = loadings / model.matrices["obs_cov"].diagonal()[:-1]
    from_months = np.append(np.zeros(EARLIER_MONTHS), seen @ (loadings * month_gains))
    evidence = quarter_gains @ quarters[published]
    evidence[EARLIER_MONTHS:] += np.where(seen, months, 0.0) @ month_gains
    factor = np.linalg.solve(precision + np.diag(from_months), evidence)
    return np.asarray(quarter_loading * np.convolve(factor, MONTH_WEIGHTS, "valid")[2::3])


@cached(8)
def _given_quarters(model: FactorModel, published: NDArray[np.bool_]) -> tuple[Floats, Floats]:
    """Return the path's precision once these quarters are known, and the weight of each.

    The quarterly series' noise is monthly, and adds up as its growth does.
    """
    matrices, length = model.matrices, EARLIER_MONTHS + 3 * len(published)
    shock_variance, noise_variance = matrices["state_cov"].diagonal()
    sums = _moving_sums(MONTH_WEIGHTS, length)[2::3][published]
    design = matrices["design"][-1, 0] * sums
    gains = np.linalg.solve(noise_variance * sums @ sums.T, design).T
    oldest_first = matrices["transition"][0, :LAGS][::-1]
    shocks = _moving_sums(np.append(-oldest_first, 1.0), length)
    precision = shocks.T @ shocks / shock_variance + gains @ design
    precision[:LAGS, :LAGS] += np.linalg.inv(model.initial_cov[:LAGS, :LAGS])
    return precision, gains


def _moving_sums(weights: Floats, length: int) -> Floats:
    """Return the matrix that turns a path into the weighted sum of each run of its months."""
    rows = np.arange(length - len(weights) + 1)
    matrix = np.zeros((len(rows), length))
    for position, weight in enumerate(weights):
        matrix[rows, rows + position] = weight
    return matrix
