"""A two-step dynamic factor nowcast: factors from monthly series, then growth on the factors."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from models.base import Forecast, ModelError, RealTimeData, Snapshot
from models.em import fit_em
from models.growth.inputs import panel, readings
from models.growth.samples import least_squares
from models.growth.target import InputModel
from models.periods import first_month, last_month, whole_means

MAX_ITERATIONS = 500
TOLERANCE = 1e-4


@dataclass(frozen=True)
class FactorFit:
    mean: pd.Series
    deviation: pd.Series
    parameters: np.ndarray
    intercept: float
    weights: np.ndarray
    """Of growth on each factor."""


class DynamicFactor(InputModel):
    factors: int = Field(1, ge=1, le=5)
    """How many common factors. It needs more inputs than this."""

    def fit(self, past: RealTimeData) -> FactorFit:
        known = past.as_of(past.day)
        growth = self.trainable(self.growth(known)).dropna()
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
        parameters = fit_em(self._state_space(standard), MAX_ITERATIONS, TOLERANCE)
        rows = self._by_period(standard, parameters).reindex(growth.index).dropna()
        self.require_history(len(rows))
        return FactorFit(mean, deviation, parameters, *least_squares(rows, growth[rows.index]))

    def forecast(self, fit: FactorFit, known: Snapshot) -> list[Forecast]:
        periods = self.open_periods(known, self.reads)
        span = pd.period_range(first_month(periods[0] - 8), last_month(periods[-1]))
        months = panel(self.inputs, known, "M").reindex(index=span, columns=fit.mean.index)
        recent = months.loc[first_month(periods[0] - 1) :]
        if recent.isna().all(axis=None):
            raise ModelError(f"no recent data for {', '.join(self.behind(months.columns))}")
        rows = self._by_period((months - fit.mean) / fit.deviation, fit.parameters).loc[periods]
        absent = self.absent(known, recent.columns[recent.isna().all()])
        used = readings(self.inputs, recent.ffill().iloc[-1], known)
        return [
            self.answer(period, self.shown(growth), readings=used, absent=absent)
            for period, growth in (fit.intercept + rows @ fit.weights).items()
        ]

    def _state_space(self, standard: pd.DataFrame) -> Any:
        from statsmodels.tsa.statespace.dynamic_factor_mq import DynamicFactorMQ

        return DynamicFactorMQ(
            standard, factors=self.factors, idiosyncratic_ar1=False, standardize=False
        )

    def _by_period(self, standard: pd.DataFrame, parameters: np.ndarray) -> pd.DataFrame:
        """Smoothed factors as growth from period to period: the change in their mean level."""
        states = self._state_space(standard).smooth(parameters, return_ssm=True).smoothed_state
        levels = pd.DataFrame(states[: self.factors].T, standard.index).cumsum()
        return whole_means(levels, "M", self.period).diff()
