"""Monthly indicators, with the months not yet published forecast from timelier ones."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.base import Arrays, Floats
from models.growth.caching import cached
from models.growth.equations import Equation, Shrinkage, regress
from models.growth.gdp.quarter_grid import QuarterGrid
from models.growth.outliers import RobustScale
from models.growth.timeseries import compound, lagged, last_observed, log_change, observed

MIN_MONTHS = 36
TREND_MONTHS = 12
OWN_LAGS = 3
RANGE_MONTHS = 36
OWN_TERMS = np.vstack(
    [np.eye(TREND_MONTHS)[::-1][:OWN_LAGS], np.full(TREND_MONTHS, 1 / TREND_MONTHS)]
)
"""Each lag and then the trend, as weights on the last year's months."""
EQUATION = Shrinkage(prior_rows=4, half_life=180, intercept_half_life=120)


@dataclass(frozen=True, eq=False)
class Indicator:
    """One indicator on the grid."""

    published: Floats
    """Monthly changes in log percent, or a survey's balance; blank where unpublished."""
    changes: Floats
    """Those changes, forecast to the end of the grid."""
    levels: Floats
    """Levels in the publisher's unit, forecast to the end of the grid."""


@cached(128)
def on_grid(
    grid: QuarterGrid, series: Arrays, survey: bool, *helpers: Indicator
) -> Indicator | None:
    """Return a series by month, forecast to the end of the grid, or None if it has too few."""
    return completed(grid.means(series, months=1), survey, *helpers)


def completed(levels: Floats, survey: bool, *helpers: Indicator) -> Indicator | None:
    """Return a series extended from its own past and from some helpers, if it can be."""
    held = observed(levels)
    if len(held) < MIN_MONTHS or not (survey or (held > 0).all()):
        return None
    published = levels if survey else log_change(levels)
    changes = _extend(published, helpers)
    return Indicator(published, changes, changes if survey else compound(levels, changes))


def _extend(values: Floats, helpers: Sequence[Indicator]) -> Floats:
    """Forecast a stationary series from its lags, its year's trend and its helpers."""
    usual = RobustScale.of(observed(values))
    calm, first = usual.clip(values), last_observed(values) + 1
    x, equation = _fitted(values, calm, helpers)
    own, outside = equation.slopes[: OWN_LAGS + 1], equation.slopes[OWN_LAGS + 1 :]
    on_last_year, (lowest, highest) = own @ OWN_TERMS, usual.bounds()
    filled: Floats = values.copy()
    filled[first:] = equation.intercept + x[first:, OWN_LAGS + 1 :] @ outside
    for month in range(first, len(values)):
        filled[month] += calm[month - TREND_MONTHS : month] @ on_last_year
        calm[month] = min(max(filled[month], lowest), highest)
    return filled


def next_level(
    indicator: Indicator, helpers: Sequence[Indicator], survey: bool
) -> tuple[float, float, float]:
    """Return the first unpublished month's level, and the low and high ends of its 80% range."""
    month = last_observed(indicator.published) + 1
    level, reach = float(indicator.levels[month]), _reach80(indicator.published, helpers, month)
    if survey:
        return level, level - reach, level + reach
    return level, level * math.exp(-reach / 100), level * math.exp(reach / 100)


def _reach80(values: Floats, helpers: Sequence[Indicator], month: int) -> float:
    """Return the size that four in five of the equation's recent errors stayed within.

    A helper that has yet to publish the month is held at its median, as it is no help yet.
    """
    calm = RobustScale.of(observed(values)).clip(values)
    x, equation = _fitted(values, calm, helpers)
    for position, helper in enumerate(helpers):
        if np.isnan(helper.published[month]):
            x[:, OWN_LAGS + 1 + 2 * position] = np.nanmedian(helper.published)
    errors = observed(values - equation.intercept - x @ equation.slopes)
    if not len(errors):
        errors = observed(values) - np.nanmedian(values)
    return float(np.quantile(np.abs(errors[-RANGE_MONTHS:]), 0.8, method="weibull"))


def _fitted(values: Floats, calm: Floats, helpers: Sequence[Indicator]) -> tuple[Floats, Equation]:
    """Return the regressors (own lags, trend, then each helper and its lag) and their equation."""
    columns = [lagged(calm, lag) for lag in range(1, OWN_LAGS + 1)]
    trend = np.convolve(calm, OWN_TERMS[-1])[: len(calm)]
    trend[: TREND_MONTHS - 1] = np.nan
    columns.append(lagged(trend))
    for helper in helpers:
        columns += [helper.changes, lagged(helper.changes)]
    x = np.array(columns).T
    return x, regress(values, x, np.zeros(len(columns)), EQUATION)
