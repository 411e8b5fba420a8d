"""A dynamic factor model: statsmodels estimates it, and new data meets the stored parameters."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from models.base import Floats, ModelError
from models.em import fit_em
from models.gdp.grid import HISTORY_QUARTERS
from models.gdp.outliers import RobustScale, capped
from models.gdp.regression import Shrinkage, regress
from models.periods import annualise

MAX_ITERATIONS = 300
TOLERANCE = 1e-5
FILTER_QUARTERS = 40
DRIFT = Shrinkage(prior_rows=0, half_life=40, intercept_half_life=12, prior_doubt=0.1)
_FACTOR_STATES = 5
"""The state opens with the factor's five months that make up a quarter's growth."""
_MATRICES = ("design", "obs_cov", "transition", "selection", "state_cov")


@dataclass(frozen=True)
class Factors:
    ids: tuple[str, ...]
    usual: RobustScale
    """Of each indicator, and last of GDP growth."""
    matrices: Mapping[str, Floats]
    initial_cov: Floats

    def growth(self, changes: Mapping[str, Floats], gdp_growth: Floats) -> Floats:
        """Annualised growth by quarter of the grid.

        The model's means are constant and productivity is not, so its recent gap to published
        growth is carried forward.
        """
        common = self.common_growth(changes, gdp_growth)
        equation = regress(gdp_growth, common[:, None], np.ones(1), DRIFT)
        return annualise(equation.intercept + equation.slopes[0] * common)

    def common_growth(self, changes: Mapping[str, Floats], gdp_growth: Floats) -> Floats:
        """The growth that the smoothed factor implies, in log percent a quarter."""
        from statsmodels.tsa.statespace.kalman_smoother import SMOOTHER_STATE, KalmanSmoother

        start = HISTORY_QUARTERS - FILTER_QUARTERS
        table = self.usual.clip(_table(self.ids, changes, gdp_growth)[3 * start :])
        states, shocks = self.matrices["selection"].shape
        smoother = KalmanSmoother(table.shape[1], states, shocks, **self.matrices)
        smoother.bind(np.ascontiguousarray((table - self.usual.centre) / self.usual.spread))
        smoother.initialize_known(np.zeros(states), self.initial_cov)
        state = smoother.smooth(SMOOTHER_STATE).smoothed_state
        standard = (self.matrices["design"][-1, :_FACTOR_STATES] @ state[:_FACTOR_STATES])[2::3]
        growth = self.usual.centre[-1] + self.usual.spread[-1] * standard
        return np.concatenate([np.full(start, np.nan), growth])


def estimate(changes: Mapping[str, Floats], gdp_growth: Floats) -> Factors:
    """Fit one factor to monthly changes and quarterly growth, with outliers left blank."""
    if len(changes) < 2:
        raise ModelError("fewer than two of its indicators have data")
    table = _table(tuple(changes), changes, gdp_growth)[: 3 * HISTORY_QUARTERS]
    table = table[3 * (np.isfinite(table).any(axis=1).argmax() // 3) :]
    columns = [capped(column) for column in table.T]
    usual = RobustScale(np.array([c.mean() for c in columns]), np.array([c.std() for c in columns]))
    if (usual.spread < 1e-6).any():
        raise ModelError("one of its inputs grows at a constant rate")
    calm = np.where(usual.clip(table) == table, table, np.nan)
    matrices, initial_cov = _maximise((calm - usual.centre) / usual.spread)
    return Factors(tuple(changes), usual, matrices, initial_cov)


def _maximise(table: Floats) -> tuple[dict[str, Floats], Floats]:
    from scipy.linalg import solve_discrete_lyapunov
    from statsmodels.tsa.statespace.dynamic_factor_mq import DynamicFactorMQ

    # Only the rows' place within a quarter matters, not their year.
    frame = pd.DataFrame(table, pd.period_range("2000-01", periods=len(table), freq="M"))
    model = DynamicFactorMQ(
        frame.rename(columns=str),
        k_endog_monthly=table.shape[1] - 1,
        factor_orders=2,
        idiosyncratic_ar1=False,
        standardize=False,
    )
    model.update(fit_em(model, MAX_ITERATIONS, TOLERANCE))
    matrices = {name: np.array(model.ssm[name]) for name in _MATRICES}
    if np.abs(np.linalg.eigvals(matrices["transition"])).max() >= 1:
        raise ModelError("its fitted factor is explosive")
    shocks = matrices["selection"] @ matrices["state_cov"] @ matrices["selection"].T
    return matrices, solve_discrete_lyapunov(matrices["transition"], shocks)


def _table(ids: tuple[str, ...], changes: Mapping[str, Floats], gdp_growth: Floats) -> Floats:
    """A column for each indicator, then GDP growth in each quarter's third month."""
    blank = np.full(3 * len(gdp_growth), np.nan)
    quarterly = blank.copy()
    quarterly[2::3] = gdp_growth
    return np.column_stack([*(changes.get(id, blank) for id in ids), quarterly])
