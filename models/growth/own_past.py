"""The next print of a monthly series that no model forecasts, from its own past alone."""

import numpy as np
import pandas as pd

from models.expectations import ExpectedLevel
from models.growth.gdp.indicators import complete, next_level, usable
from models.growth.timeseries import month_after
from models.periods import by_period

HISTORY_MONTHS = 360


def expect_from_own_past(values: pd.Series) -> ExpectedLevel | None:
    """Return the next month by the nowcast's equation for indicators, or None with too few.

    A series that is not always positive has no growth rate, so it is read as a survey is.
    """
    months = by_period(values.tail(HISTORY_MONTHS), "M").interpolate().to_numpy()
    levels, survey = np.append(months, np.nan), bool((months <= 0).any())
    if not usable(levels, survey):
        return None
    indicator = complete({"": levels}, {"": ()}, [""] if survey else [])[""]
    return ExpectedLevel(month_after(values), *next_level(indicator, (), survey))
