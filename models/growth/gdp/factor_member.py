"""The nowcast's factor member: one factor common to the monthly indicators and GDP growth."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from models.base import Floats, ModelError
from models.growth.equations import Shrinkage, regress
from models.growth.factor_state_space import FactorModel
from models.growth.gdp.one_factor import LAGS, smoothed_growth
from models.growth.gdp.quarter_grid import HISTORY_QUARTERS
from models.growth.outliers import RobustScale, capped
from models.periods import annualise

MAX_ITERATIONS = 300
TOLERANCE = 1e-5
FILTER_QUARTERS = 40
DRIFT = Shrinkage(prior_rows=0, half_life=40, intercept_half_life=12, prior_doubt=0.1)


@dataclass(frozen=True)
class Factors:
    ids: tuple[str, ...]
    usual: RobustScale
    """The mean and deviation of each indicator, and last of GDP growth."""
    model: FactorModel

    def growth(self, changes: Mapping[str, Floats], gdp_growth: Floats) -> Floats:
        """Return annualised growth by quarter of the grid.

        The model's means are constant and productivity is not, so its recent gap to published
        growth is carried forward.
        """
        common = self.common_growth(changes, gdp_growth)
        equation = regress(gdp_growth, common[:, None], np.ones(1), DRIFT)
        return annualise(equation.intercept + equation.slopes[0] * common)

    def common_growth(self, changes: Mapping[str, Floats], gdp_growth: Floats) -> Floats:
        """Return the growth that the smoothed factor implies, in log percent a quarter."""
        start = HISTORY_QUARTERS - FILTER_QUARTERS
        table = self.usual.clip(_table(self.ids, changes, gdp_growth)[3 * start :])
        standard = (table - self.usual.centre) / self.usual.spread
        common = smoothed_growth(self.model, standard[:, :-1], standard[2::3, -1])
        growth = self.usual.centre[-1] + self.usual.spread[-1] * common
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
    standard = (calm - usual.centre) / usual.spread
    model = FactorModel.estimate(
        standard, MAX_ITERATIONS, TOLERANCE, k_endog_monthly=len(changes), factor_orders=LAGS
    )
    return Factors(tuple(changes), usual, model)


def _table(ids: tuple[str, ...], changes: Mapping[str, Floats], gdp_growth: Floats) -> Floats:
    """Return a column for each indicator, then GDP growth in each quarter's third month."""
    blank = np.full(3 * len(gdp_growth), np.nan)
    quarterly = blank.copy()
    quarterly[2::3] = gdp_growth
    return np.column_stack([*(changes.get(id, blank) for id in ids), quarterly])
