"""A vector autoregression of the target's growth and its inputs."""

import warnings
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field

from models import libraries
from models.base import Forecast, ModelError, RealTimeData, Snapshot
from models.growth.base import HorizonModel, InputModel
from models.growth.inputs import panel, readings
from models.growth.timeseries import has_unit_root


class VarFit(NamedTuple):
    columns: list[str]
    """The target, then the inputs that passed the screen."""
    differenced: list[str]
    intercept: np.ndarray
    weights: np.ndarray
    """By lag (the latest first), equation and column."""


class Var(HorizonModel, InputModel):
    granger: float = Field(0.05, gt=0, le=1)
    """Keep the inputs that Granger-cause the target at this level; 1 keeps all."""
    difference: bool = True
    """Whether to difference a column in which the Dickey-Fuller test leaves a unit root."""
    criterion: Literal["aic", "bic"] = "bic"
    """What chooses the number of lags: aic or bic."""
    max_lags: int = Field(4, ge=1, le=12)
    """The most lags to try."""

    def fit(self, past: RealTimeData) -> VarFit:
        frame = self._frame(past.as_of(past.day)).apply(self.trainable)
        self.require_history(len(frame.dropna()))
        frame = frame.loc[:, (frame.std() > 0) | (frame.columns == self.series)]
        differenced = [c for c in frame if self.difference and has_unit_root(frame[c])]
        frame = _differenced(frame, differenced).interpolate(limit_area="inside").dropna()
        try:
            with warnings.catch_warnings(action="ignore"):
                frame = frame[[self.series, *self._screened(frame)]]
                intercept, weights = self._estimated(frame)
        except (ValueError, np.linalg.LinAlgError) as error:
            raise ModelError(f"the VAR of {self.series} could not be fitted: {error}") from error
        return VarFit(list(frame), [c for c in differenced if c in frame], intercept, weights)

    def forecast(self, fit: VarFit, known: Snapshot) -> list[Forecast]:
        growth = self.target.log_growth(known)
        frame = self._frame(known).reindex(columns=fit.columns).interpolate(limit_area="inside")
        recent = _differenced(frame, fit.differenced).tail(len(fit.weights))
        stopped = self.behind(recent.columns[recent.isna().any()])
        if stopped:
            raise ModelError(f"no recent data for {', '.join(stopped)}")
        state, path = recent.to_numpy()[::-1], []
        for _ in range(self.horizon):
            step = fit.intercept + np.einsum("lec,lc->e", fit.weights, state)
            state = np.vstack([step, state[:-1]])
            path.append(step[0])
        if self.series in fit.differenced:
            path = list(frame[self.series].iloc[-1] + np.cumsum(path))
        used = readings(self.inputs, frame.iloc[-1], known) | self.last_reading(growth)
        absent = self.absent(known)
        note = f"VAR({len(fit.weights)}) of {', '.join(fit.columns)}."
        return self.answers(growth, path, readings=used, absent=absent, notes=(note,))

    def _frame(self, known: Snapshot) -> pd.DataFrame:
        growth = self.target.log_growth(known).rename(self.series)
        return growth.to_frame().join(panel(self.inputs, known, self.target.period, extend=True))

    def _lags(self, frame: pd.DataFrame) -> int:
        """Return the most lags that leave the residual covariance of full rank."""
        rows, columns = frame.shape
        return int(min(self.max_lags, (rows - columns - 2) // (columns + 1)))

    def _screened(self, frame: pd.DataFrame) -> list[str]:
        """Return the inputs whose past helps to predict the target, by Granger's F test."""

        def p_value(name: str) -> float:
            pair = frame[[self.series, name]]
            return float(
                libraries.var_model.VAR(pair.to_numpy())
                .fit(self._lags(pair))
                .test_causality(0, 1)
                .pvalue
            )

        return [c for c in frame.columns[1:] if self.granger == 1 or p_value(c) < self.granger]

    def _estimated(self, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        if frame.shape[1] < 2:
            raise ModelError(
                f"no input Granger-causes {self.series} at {self.granger:g}; "
                "add inputs, or set granger = 1 to keep them all"
            )
        most = self._lags(frame)
        if most < 1:
            self.require_history(len(frame), 2 * frame.shape[1] + 3)
        model = libraries.var_model.VAR(frame.to_numpy())
        result = model.fit(max(1, model.select_order(most).selected_orders[self.criterion]))
        return result.intercept, result.coefs


def _differenced(frame: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    return frame.assign(**{name: frame[name].diff() for name in columns})
