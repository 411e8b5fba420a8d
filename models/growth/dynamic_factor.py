"""A two-step dynamic factor nowcast: factors from monthly series, then growth on the factors."""

from typing import NamedTuple

import pandas as pd
from pydantic import Field

from models.base import Forecast, ModelError, RealTimeData, Snapshot
from models.growth.base import InputModel
from models.growth.equations import Equation, least_squares
from models.growth.factor_state_space import FactorModel
from models.growth.inputs import panel, readings
from models.periods import first_month, last_month, whole_means

MAX_ITERATIONS = 500
TOLERANCE = 1e-4


class FactorFit(NamedTuple):
    mean: pd.Series
    deviation: pd.Series
    model: FactorModel
    equation: Equation
    """Growth regressed on the factors."""


class DynamicFactor(InputModel):
    factors: int = Field(1, ge=1, le=5)
    """How many common factors. It needs more inputs than this."""

    def fit(self, past: RealTimeData) -> FactorFit:
        known = past.as_of(past.day)
        growth = self.trainable(self.target.log_growth(known)).dropna()
        self.require_history(len(growth))
        months = panel(self.inputs, known, "M").apply(self.trainable)
        months = months.loc[first_month(growth.index[0]) :, months.std() > 0]
        if months.shape[1] <= self.factors:
            raise ModelError(
                f"{self.factors} factors need more inputs than the {months.shape[1]} that have data"
            )
        self.require_history(int(months.count().min()), 24)
        mean, deviation = months.mean(), months.std()
        standard = (months - mean) / deviation
        model = FactorModel.estimate(
            standard.to_numpy(), MAX_ITERATIONS, TOLERANCE, factors=self.factors
        )
        rows = self._by_period(model, standard).reindex(growth.index).dropna()
        self.require_history(len(rows))
        return FactorFit(mean, deviation, model, least_squares(growth[rows.index], rows))

    def forecast(self, fit: FactorFit, known: Snapshot) -> list[Forecast]:
        periods = self.open_periods(known, self.reads)
        span = pd.period_range(first_month(periods[0] - 8), last_month(periods[-1]))
        months = panel(self.inputs, known, "M").reindex(index=span, columns=fit.mean.index)
        recent = months.loc[first_month(periods[0] - 1) :]
        if recent.isna().all(axis=None):
            raise ModelError(f"no recent data for {', '.join(self.behind(months.columns))}")
        rows = self._by_period(fit.model, (months - fit.mean) / fit.deviation).loc[periods]
        absent = self.absent(known, recent.columns[recent.isna().all()])
        used = readings(self.inputs, recent.ffill().iloc[-1], known)
        return [
            self.answer(period, self.target.in_unit(growth), readings=used, absent=absent)
            for period, growth in (fit.equation.intercept + rows @ fit.equation.slopes).items()
        ]

    def _by_period(self, model: FactorModel, standard: pd.DataFrame) -> pd.DataFrame:
        """Return the smoothed factors as growth: the change in their mean level by period."""
        factors = model.smooth(standard.to_numpy())[: self.factors]
        levels = pd.DataFrame(factors.T, standard.index).cumsum()
        return whole_means(levels, "M", self.target.period).diff()
