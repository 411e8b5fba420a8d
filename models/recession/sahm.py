"""The Sahm rule: unemployment rises this fast only in a recession."""

from typing import Literal

import pandas as pd
from pydantic import Field

from models.base import Forecast, ModelError, Reading, RealTimeData, Snapshot
from models.periods import by_period
from models.recession.model import RecessionModel

GAP = "gap"
TRIPPED = "tripped"
"""A forecast with this measure is shown as a yes or a no, and not as a probability."""


class Sahm(RecessionModel):
    """A yes or a no, stored as 1 or 0. Its `gap` shows how near it is to tripping."""

    horizon_months: Literal[0] = 0
    series: str = "UNRATE"
    """The unemployment rate, in percent."""
    threshold: float = Field(0.5, gt=0)
    """In percentage points of unemployment."""

    @property
    def reads(self) -> tuple[str, ...]:
        return (self.series,)

    @property
    def measures(self) -> tuple[str, ...]:
        return (GAP, TRIPPED)

    def fit(self, past: RealTimeData) -> None:
        """There is nothing to learn."""

    def forecast(self, fit: None, known: Snapshot) -> list[Forecast]:
        known.require(self.series)
        rates = known.series[self.series]
        months = by_period(rates, "M")
        gap = float(gaps(months).iloc[-1])
        if pd.isna(gap):
            raise ModelError(f"the rule needs 15 months of {self.series}, with few missing")
        notes = [f"The gap is {gap:.2f} points, and the rule trips at {self.threshold:.2f}"]
        notes += [
            f"{self.series} has no value for {month}, so the mean is of two months"
            for month, rate in months.iloc[-3:].items()
            if pd.isna(rate)
        ]
        reading = Reading(float(rates.iloc[-1]), rates.index[-1].date())
        tripped = float(gap >= self.threshold)
        return [
            Forecast(
                self.target,
                tripped,
                readings={self.series: reading},
                measures={GAP: gap, TRIPPED: tripped},
                notes=tuple(notes),
            )
        ]


def gaps(months: pd.Series) -> pd.Series:
    """The three-month mean, less its low over the 12 months before. Takes a row for every month."""
    means = months.rolling(3, min_periods=2).mean().iloc[2:].reindex(months.index)
    # Rounded as published: in floating point, a gap of exactly 0.5 can fall just short.
    return (means - means.shift().rolling(12).min()).round(2)
