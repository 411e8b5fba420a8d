"""Monthly indicators, with the months not yet published forecast from timelier ones."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from models.base import Floats
from models.growth.caching import cached
from models.growth.equations import Equation, Shrinkage, regress
from models.growth.outliers import RobustScale
from models.growth.timeseries import compound, lagged, last_observed, log_change, observed

MIN_MONTHS = 36
TREND_MONTHS = 12
OWN_LAGS = 3
RANGE_MONTHS = 36
EQUATION = Shrinkage(prior_rows=4, half_life=180, intercept_half_life=120)


@dataclass(frozen=True)
class Indicator:
    """One indicator on the grid."""

    published: Floats
    """Monthly changes in log percent, or a survey's balance; blank where unpublished."""
    changes: Floats
    """Those changes, forecast to the end of the grid."""
    levels: Floats
    """Levels in the publisher's unit, forecast to the end of the grid."""


def usable(levels: Floats, survey: bool) -> bool:
    held = observed(levels)
    return len(held) >= MIN_MONTHS and (survey or bool((held > 0).all()))


def complete(
    levels: Mapping[str, Floats], helpers: Mapping[str, Sequence[str]], surveys: Sequence[str]
) -> dict[str, Indicator]:
    """Extend each series in turn, from its own past and from the helpers before it."""
    done: dict[str, Indicator] = {}
    for id, values in levels.items():
        done[id] = _completed(
            values, id in surveys, *(done[h].changes for h in helpers[id] if h in done)
        )
    return done


@cached(128)
def _completed(levels: Floats, survey: bool, *helpers: Floats) -> Indicator:
    if survey:
        filled = extend(levels, helpers)
        return Indicator(levels, filled, filled)
    published = log_change(levels)
    changes = extend(published, helpers)
    return Indicator(published, changes, compound(levels, changes))


def extend(values: Floats, helpers: Sequence[Floats]) -> Floats:
    """Forecast a stationary series from its lags, its year's trend and its helpers."""
    usual = RobustScale.of(observed(values))
    calm = usual.clip(values)
    x, equation = _fitted(values, calm, helpers)
    filled: Floats = values.copy()
    for month in range(last_observed(values) + 1, len(values)):
        year = calm[month - TREND_MONTHS : month]
        x[month, :OWN_LAGS] = year[::-1][:OWN_LAGS]
        x[month, OWN_LAGS] = year.sum() / TREND_MONTHS
        filled[month] = equation.at(x[month])
        calm[month] = usual.clip(filled[month])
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
    x, equation = _fitted(values, calm, [helper.changes for helper in helpers])
    for position, helper in enumerate(helpers):
        if np.isnan(helper.published[month]):
            x[:, OWN_LAGS + 1 + 2 * position] = np.nanmedian(helper.published)
    errors = observed(values - equation.intercept - x @ equation.slopes)
    if not len(errors):
        errors = observed(values) - np.nanmedian(values)
    return float(np.quantile(np.abs(errors[-RANGE_MONTHS:]), 0.8, method="weibull"))


def _fitted(values: Floats, calm: Floats, helpers: Sequence[Floats]) -> tuple[Floats, Equation]:
    """Return the regressors (own lags, trend, then each helper and its lag) and their equation."""
    outside = [column for helper in helpers for column in (helper, lagged(helper))]
    trend = np.convolve(calm, np.full(TREND_MONTHS, 1 / TREND_MONTHS))[: len(calm)]
    trend[: TREND_MONTHS - 1] = np.nan
    own = [*(lagged(calm, lag) for lag in range(1, OWN_LAGS + 1)), lagged(trend)]
    x = np.column_stack([*own, *outside])
    return x, regress(values, x, np.zeros(x.shape[1]), EQUATION)
