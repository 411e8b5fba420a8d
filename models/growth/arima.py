"""ARIMA on the log level, with its order chosen by AIC."""

import warnings
from dataclasses import dataclass
from itertools import product
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from models import libraries
from models.base import Forecast, ModelError, RealTimeData, Snapshot
from models.growth.base import HorizonModel
from models.growth.timeseries import has_unit_root

Terms = Annotated[int, Field(ge=0, le=8)]
FINALISTS = 2
PERIODS_PER_TERM = 5
LARGEST_ROUGH_ROOT = 0.99
LARGEST_FITTED_ROOT = 0.999


@dataclass(frozen=True)
class ArimaFit:
    order: tuple[int, int, int]
    mean: float
    parameters: np.ndarray
    aic: float


class Arima(HorizonModel):
    """Ranks every order by conditional least squares, then fits the best few exactly."""

    max_p: Terms = 3
    """The most autoregressive terms to try."""
    max_q: Terms = 3
    """The most moving-average terms to try."""
    order: tuple[Terms, Annotated[int, Field(ge=1, le=2)], Terms] | None = None
    """`[p, d, q]`, in place of the search."""

    def fit(self, past: RealTimeData) -> ArimaFit:
        growth = self.training_growth(past)
        self.require_history(growth.count())
        if growth.std() < 1e-9:
            raise ModelError(f"the growth of {self.series} never varies, so ARIMA has no fit")
        d = self.order[1] if self.order else 1 + has_unit_root(growth)
        mean = float(growth.mean()) if d == 1 else 0.0
        values = np.diff(growth.to_numpy() - mean, d - 1)
        terms = [self.order[::2]] if self.order else self._ranked(values)
        fits: list[ArimaFit] = []
        for p, q in terms:
            fit = _maximum_likelihood(values, (p, d, q), mean)
            if fit:
                fits.append(fit)
            if len(fits) == FINALISTS:
                break
        if not fits:
            raise ModelError(f"ARIMA found no stable fit to {self.series}; try a lower order")
        return min(fits, key=lambda fit: fit.aic)

    def forecast(self, fit: ArimaFit, known: Snapshot) -> list[Forecast]:
        growth = self.target.log_growth(known)
        p, d, q = fit.order
        # Weights fitted without outliers would echo one for years, so the filter skips them too.
        usual = self.trainable(growth)
        notes = [f"ARIMA({p},{d},{q}) on the log level."]
        if np.isnan(usual.iloc[-1]) and np.isfinite(growth.iloc[-1]):
            notes.append(f"{growth.index[-1]} is an outlier, and is not projected forward.")
        model = _state_space(usual.to_numpy() - fit.mean, (p, d - 1, q))
        parameters = np.append(fit.parameters, 1.0)
        path = fit.mean + model.filter(parameters, cov_type="none").forecast(self.horizon)
        return self.answers(growth, path, notes=tuple(notes))

    def _ranked(self, values: np.ndarray) -> list[tuple[int, int]]:
        """Return the orders that the sample can support, the most promising first."""
        most = np.isfinite(values).sum() // PERIODS_PER_TERM
        grid = product(range(self.max_p + 1), range(self.max_q + 1))
        return sorted((t for t in grid if sum(t) <= most), key=lambda t: _rough_aic(values, *t))


def _rough_aic(values: np.ndarray, p: int, q: int) -> float:
    seen, filled = np.isfinite(values), np.nan_to_num(values)

    def errors(weights: np.ndarray) -> Any:
        return libraries.signal.lfilter(
            np.append(1, -weights[:p]), np.append(1, weights[p:]), filled
        )[seen]

    weights = np.zeros(p + q)
    if p + q:
        weights = libraries.optimize.leastsq(errors, weights, ftol=1e-5, full_output=True)[0]
    if max(_largest_root(-weights[:p]), _largest_root(weights[p:])) > LARGEST_ROUGH_ROOT:
        return float("inf")
    return float(seen.sum() * np.log(np.mean(errors(weights) ** 2)) + 2 * (p + q))


def _maximum_likelihood(
    values: np.ndarray, order: tuple[int, int, int], mean: float
) -> ArimaFit | None:
    p, _, q = order
    if p + q == 0:
        fitted = np.isfinite(values).sum() * (np.log(2 * np.pi * np.nanmean(values**2)) + 1)
        return ArimaFit(order, mean, np.empty(0), float(fitted + 2))
    model = _state_space(values, (p, 0, q), concentrate_scale=True)
    try:
        with warnings.catch_warnings(action="ignore"):
            result = model.fit(disp=False, cov_type="none", low_memory=True, maxiter=200)
    except np.linalg.LinAlgError:
        return None
    if not (result.mle_retvals["converged"] and np.isfinite(result.llf)):
        return None
    # On the unit circle the filter breaks down: the likelihood looks best, and forecasts explode.
    if _largest_root(-result.params[:p]) > LARGEST_FITTED_ROOT:
        return None
    return ArimaFit(order, mean, result.params, float(2 * (p + q + 1 - result.llf)))


def _largest_root(weights: np.ndarray) -> float:
    """Return the largest inverse root of the lag polynomial 1 + weights, in modulus."""
    return float(np.abs(np.roots(np.append(1, weights))).max(initial=0))


def _state_space(values: np.ndarray, order: tuple[int, int, int], **options: bool) -> Any:
    return libraries.sarimax.SARIMAX(values, order=order, **options)
