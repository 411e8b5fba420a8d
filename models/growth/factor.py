"""A two-step dynamic factor nowcast: factors from monthly series, then growth on the factors."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from models.base import Forecast, Known, ModelError, Past
from models.growth.inputs import PER_YEAR, panel, readings
from models.growth.target import InputModel

MOST_ITERATIONS = 500


@dataclass(frozen=True)
class FactorFit:
    mean: pd.Series
    deviation: pd.Series
    parameters: np.ndarray
    bridge: np.ndarray
    """The intercept, then each factor's weight."""


class DynamicFactor(InputModel):
    factors: int = Field(1, ge=1, le=5)
    """How many common factors. It needs more inputs than this."""

    def fit(self, past: Past) -> FactorFit:
        known = past.as_of(past.day)
        growth = self.trainable(self.growth(known)).dropna()
        self.require_history(len(growth))
        months = panel(self.inputs, known, "M").apply(self.trainable)
        months = months.loc[growth.index[0].asfreq("M", how="start") :, months.std() > 0]
        if months.shape[1] <= self.factors:
            raise ModelError(
                f"{self.factors} factors need more inputs than the {months.shape[1]} that have data"
            )
        self.require_history(int(months.count().min()), 24)
        mean, deviation = months.mean(), months.std()
        standard = (months - mean) / deviation
        parameters = self._estimated(standard)
        rows = self._by_period(standard, parameters).reindex(growth.index).dropna()
        self.require_history(len(rows))
        bridge = np.linalg.lstsq(np.column_stack([np.ones(len(rows)), rows]), growth[rows.index])[0]
        return FactorFit(mean, deviation, parameters, bridge)

    def forecast(self, fit: FactorFit, known: Known) -> list[Forecast]:
        periods = self.open_periods(known, self.reads)
        span = pd.period_range((periods[0] - 8).asfreq("M", how="start"), periods[-1].asfreq("M"))
        months = panel(self.inputs, known, "M").reindex(index=span, columns=fit.mean.index)
        recent = months.loc[(periods[0] - 1).asfreq("M", how="start") :]
        if recent.isna().all(axis=None):
            raise ModelError(f"no recent data for {', '.join(self.absent(months.columns))}")
        rows = self._by_period((months - fit.mean) / fit.deviation, fit.parameters).loc[periods]
        behind = self.absent(recent.columns[recent.isna().all()])
        absent = tuple(id for id in self.reads if id in behind or id not in known.series)
        used = readings(self.inputs, recent.ffill().iloc[-1], known)
        return [
            self.answer(period, self.shown(growth), readings=used, absent=absent)
            for period, growth in (fit.bridge[0] + rows @ fit.bridge[1:]).items()
        ]

    def _state_space(self, standard: pd.DataFrame) -> Any:
        from statsmodels.tsa.statespace.dynamic_factor_mq import DynamicFactorMQ

        return DynamicFactorMQ(
            standard, factors=self.factors, idiosyncratic_ar1=False, standardize=False
        )

    def _estimated(self, standard: pd.DataFrame) -> np.ndarray:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                result = self._state_space(standard).fit(maxiter=MOST_ITERATIONS, tolerance=1e-4)
        except (ValueError, np.linalg.LinAlgError) as error:
            raise ModelError(f"the factor model could not be fitted: {error}") from error
        if result.mle_retvals.iter >= MOST_ITERATIONS or not np.isfinite(result.llf):
            raise ModelError("the factor model did not converge; use fewer factors or other inputs")
        return np.asarray(result.params)

    def _by_period(self, standard: pd.DataFrame, parameters: np.ndarray) -> pd.DataFrame:
        """Smoothed factors as growth from period to period: the change in their mean level."""
        states = self._state_space(standard).smooth(parameters, return_ssm=True).smoothed_state
        levels = pd.DataFrame(states[: self.factors].T, standard.index).cumsum()
        periods = levels.groupby(levels.index.asfreq(self.period))
        return periods.mean().where(periods.count() == 12 // PER_YEAR[self.period]).diff()
