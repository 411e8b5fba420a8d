"""A fitted model with one factor, as plain arrays, and the factor's path given the data."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from models.base import Floats
from models.growth.caching import cached
from models.growth.factors import FactorModel

MONTH_WEIGHTS = np.array([1.0, 2.0, 3.0, 2.0, 1.0])
"""How the growth of five months in a row makes up a quarter's (Mariano and Murasawa)."""
EARLIER_MONTHS = len(MONTH_WEIGHTS) - 1
"""The factor's path starts this long before the data, as the state of the Kalman filter does."""
LAGS = 2


@dataclass(frozen=True, eq=False)
class OneFactor:
    """Monthly series and one quarterly series, each a multiple of the factor plus noise.

    All is jointly normal, so the smoothed factor is the solution of one linear system. That is
    the Kalman smoother's answer, without the time that it takes to load and run statsmodels.
    """

    loadings: Floats
    """One for each monthly series, and last for the quarterly one."""
    noise_variances: Floats
    """In the same order. The quarterly series' noise is monthly, and adds up as its growth does."""
    autoregression: Floats
    """The factor's slopes on its last months, the latest first."""
    shock_variance: float
    initial_cov: Floats
    """The stationary covariance of `LAGS` months of the factor."""

    @classmethod
    def of(cls, model: FactorModel) -> Self:
        """Read the parameters from statsmodels' matrices, whose first states are the factor's."""
        matrices = model.matrices
        shock_variance, quarterly_noise = matrices["state_cov"].diagonal()
        return cls(
            loadings=matrices["design"][:, 0],
            noise_variances=np.append(matrices["obs_cov"].diagonal()[:-1], quarterly_noise),
            autoregression=matrices["transition"][0, :LAGS],
            shock_variance=float(shock_variance),
            initial_cov=model.initial_cov[:LAGS, :LAGS],
        )

    def common_growth(self, months: Floats, quarters: Floats) -> Floats:
        """Return the factor's part of the quarterly series. Both tables are standardised."""
        published, seen = np.isfinite(quarters), np.isfinite(months)
        precision, quarter_gains = self._given_quarters(published)
        loadings = self.loadings[:-1]
        month_gains = loadings / self.noise_variances[:-1]
        from_months = np.append(np.zeros(EARLIER_MONTHS), seen @ (loadings * month_gains))
        evidence = quarter_gains @ quarters[published]
        evidence[EARLIER_MONTHS:] += np.where(seen, months, 0.0) @ month_gains
        factor = np.linalg.solve(precision + np.diag(from_months), evidence)
        return np.asarray(self.loadings[-1] * np.convolve(factor, MONTH_WEIGHTS, "valid")[2::3])

    @cached(8)
    def _given_quarters(self, published: NDArray[np.bool_]) -> tuple[Floats, Floats]:
        """Return the path's precision once these quarters are known, and the weight of each."""
        length = EARLIER_MONTHS + 3 * len(published)
        sums = _moving_sums(MONTH_WEIGHTS, length)[2::3][published]
        noise_cov = self.noise_variances[-1] * sums @ sums.T
        design = self.loadings[-1] * sums
        gains = np.linalg.solve(noise_cov, design).T
        shocks = _moving_sums(np.append(-self.autoregression[::-1], 1.0), length)
        precision = shocks.T @ shocks / self.shock_variance + gains @ design
        precision[:LAGS, :LAGS] += np.linalg.inv(self.initial_cov)
        return precision, gains


def _moving_sums(weights: Floats, length: int) -> Floats:
    """Return the matrix that turns a path into the weighted sum of each run of its months."""
    rows = np.arange(length - len(weights) + 1)
    matrix = np.zeros((len(rows), length))
    for position, weight in enumerate(weights):
        matrix[rows, rows + position] = weight
    return matrix
