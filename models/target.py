"""What a growth model forecasts: a series, its transformation, its periods and its unit."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from models.base import ModelError, Snapshot
from models.periods import PER_YEAR, by_period, frequency_of, percent

Frequency = Literal["monthly", "quarterly", "annual"]
GivenAs = Literal["level", "growth", "annualised_growth"]

PERIOD_CODES = {"monthly": "M", "quarterly": "Q", "annual": "Y"}
PERIOD_ON_PERIOD = {"M": "month on month", "Q": "quarter on quarter", "Y": "year on year"}


@dataclass(frozen=True)
class Target:
    """The growth of one series from each period to the next.

    Models work in log growth, which is 100 times the change in the log, and answer in `unit`.
    """

    series: str
    frequency: Frequency = "quarterly"
    given_as: GivenAs = "level"
    annualised: bool = True

    @property
    def period(self) -> str:
        """The pandas code of its periods."""
        return PERIOD_CODES[self.frequency]

    @property
    def per_year(self) -> int:
        return PER_YEAR[self.period]

    @property
    def unit(self) -> str:
        if self.annualised and self.frequency != "annual":
            return "annualised"
        return PERIOD_ON_PERIOD[self.period]

    @property
    def digits(self) -> int:
        """The decimals worth showing. A change on the month is small, so it has one more."""
        return 2 if self.frequency == "monthly" and not self.annualised else 1

    def in_unit(self, log_growth: Any) -> Any:
        """Return log growth as a percentage in the target's unit."""
        return percent(log_growth, self.per_year if self.annualised else 1)

    def log_growth(self, known: Snapshot) -> pd.Series:
        """Return log growth for every period up to the last one published, with NaN in gaps."""
        values = self._by_period(known)
        positive = values if self.given_as == "level" else 1 + values / 100
        if (positive <= 0).any():
            raise ModelError(
                f"{self.series} falls to {values.min():g}, which it cannot as "
                f'given_as = "{self.given_as}"; use "level" for levels and "growth" for percentages'
            )
        logs = 100 * np.log(positive)
        if self.given_as == "growth":
            return logs
        if self.given_as == "annualised_growth":
            return logs / self.per_year
        growth = logs.diff().iloc[1:]
        if not growth.count():
            raise ModelError(f"{self.series} has no two periods in a row; load more of its history")
        return growth

    def outcomes(self, known: Snapshot) -> dict[str, float]:
        """Return published growth in the target's unit, by period (`2027-01`, `2027Q1`, `2027`)."""
        published = self.in_unit(self.log_growth(known)).dropna()
        return dict(zip(published.index.astype(str), published.tolist(), strict=True))

    def _by_period(self, known: Snapshot) -> pd.Series:
        known.require(self.series)
        values = known.series[self.series]
        if len(values) < 2:
            raise ModelError(f"{self.series} has only one value; load more of its history")
        found = "more frequent than monthly"
        if values.index.is_month_start.all():
            found = list(PERIOD_CODES)[list(PER_YEAR).index(frequency_of(values))]
        if found != self.frequency:
            raise ModelError(
                f'{self.series} is {found}, but the model\'s frequency is "{self.frequency}"; '
                "the target must be monthly, quarterly or annual, and match it"
            )
        return by_period(values, self.period)
