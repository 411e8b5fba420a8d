"""A nowcast from a monthly estimate of the same thing, such as the ONS's monthly GDP."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field

from models.base import Floats, Forecast, ModelError, Reading, RealTimeData, Snapshot
from models.growth.base import MOST_OPEN_PERIODS, GrowthModel
from models.growth.equations import Equation, least_squares
from models.growth.timeseries import windows
from models.periods import by_period, frequency_of, last_month, percent

FEWEST_ERRORS = 8
Z80 = NormalDist().inv_cdf(0.9)


class MonthlyFit(NamedTuple):
    autoregression: Equation
    """Of monthly log growth. The slopes run from the oldest month."""
    deviations: tuple[float, ...]
    """The spread of past errors, by the number of months that were missing."""


class MonthlyNowcast(GrowthModel):
    """Completes the period's months by autoregression, and compares its mean with the last one."""

    indicator: str = Field(min_length=1)
    """A monthly estimate of the target, in levels."""
    lags: int = Field(3, ge=0, le=12)
    """Terms in the autoregression that completes its missing months."""

    @property
    def reads(self) -> tuple[str, ...]:
        return (self.series, self.indicator)

    @property
    def measures(self) -> tuple[str, ...]:
        return ("fall_probability", "low80", "high80")

    @property
    def _months(self) -> int:
        return 12 // self.target.per_year

    @property
    def _months_read(self) -> int:
        return 2 * self._months + self.lags

    def fit(self, past: RealTimeData) -> MonthlyFit:
        known = past.as_of(past.day)
        levels = self._log_levels(known)
        runs = windows(self.trainable(levels.diff()), self.lags + 1)
        self.require_history(len(runs), 2 * (self.lags + 1))
        autoregression = least_squares(runs[:, -1], runs[:, :-1])
        return MonthlyFit(autoregression, self._deviations(autoregression, levels, known))

    def forecast(self, fit: MonthlyFit, known: Snapshot) -> list[Forecast]:
        levels = self._log_levels(known)
        periods = self.open_periods(known, [self.indicator])
        return [self._nowcast(fit, levels, period) for period in periods]

    def _nowcast(self, fit: MonthlyFit, levels: pd.Series, period: pd.Period) -> Forecast:
        end = last_month(period)
        levels = levels.interpolate().loc[:end]
        self.require_history(len(levels), self._months_read)
        missing = (end - levels.index[-1]).n
        if missing > MOST_OPEN_PERIODS * self._months:
            raise ModelError(
                f"{self.indicator} ends in {levels.index[-1]}, too long before {period}; "
                "check its source"
            )
        growth = self._period_growth(fit.autoregression, levels.to_numpy(), missing)
        change = percent(levels.iloc[-1] - levels.iloc[-2])
        seen = max(self._months - missing, 0)
        notes = [f"{seen} of {self._months} months of {self.indicator} known."]
        measures = {}
        if missing < len(fit.deviations):
            measures = self._range(growth, fit.deviations[missing])
        else:
            notes.append(f"No range: it takes {FEWEST_ERRORS} past errors to measure one.")
        return self.answer(
            period,
            self.target.in_unit(growth),
            readings={self.indicator: Reading(float(change), levels.index[-1].start_time.date())},
            measures=measures,
            notes=tuple(notes),
        )

    def _period_growth(self, autoregression: Equation, levels: Floats, missing: int) -> float:
        """Return the log growth of the period that ends `missing` months after the log levels."""
        path = list(levels[-self._months_read :])
        for _ in range(missing):
            path.append(path[-1] + autoregression.at(np.diff(path[-self.lags - 1 :])))
        months = np.exp(np.array(path[-2 * self._months :]) / 100)
        before, now = months.reshape(2, self._months).sum(axis=1)
        return float(100 * np.log(now / before))

    def _range(self, growth: float, deviation: float) -> dict[str, float]:
        """Return the chance of a fall and the 80% range, for normal errors in log growth."""
        return {
            "fall_probability": NormalDist(growth, max(deviation, 1e-9)).cdf(0),
            "low80": float(self.target.in_unit(growth - Z80 * deviation)),
            "high80": float(self.target.in_unit(growth + Z80 * deviation)),
        }

    def _log_levels(self, known: Snapshot) -> pd.Series:
        known.require(self.indicator)
        values = known.series[self.indicator]
        if frequency_of(values) != "M" or (values <= 0).any():
            raise ModelError(
                f"the indicator {self.indicator} must be a level above zero, monthly or more "
                "frequent; other series can be inputs of a regression"
            )
        return 100 * np.log(by_period(values, "M"))

    def _deviations(
        self, autoregression: Equation, levels: pd.Series, known: Snapshot
    ) -> tuple[float, ...]:
        """Return normal deviations whose 80% range holds 80% of past errors, crises or not."""
        actual = self.trainable(self.target.log_growth(known)).dropna()
        ends = last_month(actual.index).asi8 - levels.index[0].ordinal + 1
        path = levels.interpolate().to_numpy()
        deviations = []
        for missing in range(MOST_OPEN_PERIODS * self._months + 1):
            errors = [
                growth - self._period_growth(autoregression, path[: end - missing], missing)
                for end, growth in zip(ends, actual, strict=True)
                if self._months_read <= end - missing <= len(path)
            ]
            if len(errors) < FEWEST_ERRORS:
                break
            deviations.append(np.quantile(np.abs(errors), 0.8) / Z80)
        return tuple(np.maximum.accumulate(deviations).tolist())
