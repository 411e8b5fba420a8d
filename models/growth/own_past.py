"""The next print of a weekly or monthly series that no model forecasts, from its own past alone."""

from datetime import date

import numpy as np
import pandas as pd

from models.expectations import ExpectedLevel
from models.growth.gdp.indicators import completed, next_level
from models.periods import by_period

HISTORY_PERIODS = 360


def expect_from_own_past(values: pd.Series, period: date) -> ExpectedLevel | None:
    """Return the next period by the nowcast's equation for indicators, or None with too few.

    A series that is not always positive has no growth rate, so it is read as a survey is.
    """
    recent = values.tail(HISTORY_PERIODS)
    if recent.index.is_month_start.all():
        recent = by_period(recent, "M").interpolate()
    levels, survey = np.append(recent.to_numpy(), np.nan), bool((recent <= 0).any())
    indicator = completed(levels, survey)
    return ExpectedLevel(period, *next_level(indicator, (), survey)) if indicator else None
