"""Monthly indicators, with the months not yet published forecast from timelier ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from models.base import Floats
from models.growth.caching import cached
from models.growth.equations import Shrinkage, regress
from models.growth.outliers import RobustScale
from models.growth.timeseries import compound, lagged, last_observed, log_change, observed

MIN_MONTHS = 36
TREND_MONTHS = 12
OWN_LAGS = 3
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
    outside = [column for helper in helpers for column in (helper, lagged(helper))]
    trend = np.convolve(calm, np.full(TREND_MONTHS, 1 / TREND_MONTHS))[: len(calm)]
    trend[: TREND_MONTHS - 1] = np.nan
    own = [*(lagged(calm, lag) for lag in range(1, OWN_LAGS + 1)), lagged(trend)]
    x = np.column_stack([*own, *outside])
    equation = regress(values, x, np.zeros(x.shape[1]), EQUATION)
    filled: Floats = values.copy()
    for month in range(last_observed(values) + 1, len(values)):
        year = calm[month - TREND_MONTHS : month]
        x[month, :OWN_LAGS] = year[::-1][:OWN_LAGS]
        x[month, OWN_LAGS] = year.sum() / TREND_MONTHS
        filled[month] = equation.at(x[month])
        calm[month] = usual.clip(filled[month])
    return filled
