"""Small made-up economies under the papers' series ids."""

import numpy as np
import pandas as pd

from models.base import Snapshot
from models.papers import uk, us
from models.papers.single_vintage import SingleVintage, through


def index(changes, dates):
    return pd.Series(100 * np.exp(np.cumsum(changes) / 100), dates)


def united_states():
    """Growth follows producer prices and last quarter's shares. The other inputs are noise."""
    random, quarters = np.random.default_rng(0), pd.date_range("2008", "2022-12", freq="QS")
    changes = {id: random.normal(1, 1, len(quarters)) for id in us.SERIES}
    changes["GDP"] = (
        changes["PPIACO"]
        + 0.7 * np.roll(changes["NASDAQCOM"], 1)
        + random.normal(0, 0.1, len(quarters))
    )
    series = {id: index(values, quarters) for id, values in changes.items()}
    return SingleVintage(Snapshot(pd.Timestamp("2023-03-01"), series))


class UnitedKingdom:
    """Each quarter is the mean of its months, and output falls by 1% a month through 2005."""

    day = pd.Timestamp("2008-03-01")

    def __init__(self):
        random, months = np.random.default_rng(0), pd.date_range("1997", "2007-12", freq="MS")
        trend = np.where(months.year == 2005, -1, 0.3)
        self.series = {}
        for quarterly, monthly in zip(uk.NAMES, uk.MONTHLY, strict=True):
            self.series[monthly] = index(trend + random.normal(0, 0.15, len(months)), months)
            self.series[quarterly] = self.series[monthly].resample("QS").mean()

    def as_of(self, day):
        return through(Snapshot(day, self.series), day.to_period("D"))
