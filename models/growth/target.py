"""What the growth models share: reading the target series, and wording a forecast.

Inside the models, growth is 100 times the change in the log from one period to the next.
"""

from collections.abc import Iterable
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from models.base import Forecast, ModelError, OfGrowth, Reading, RealTimeData, Snapshot, categorise
from models.growth.inputs import Predictor
from models.periods import PER_YEAR, by_label, by_period, frequency_of, percent

FEWEST_PERIODS = 10
MOST_OPEN_PERIODS = 4
FREQUENCY_NAMES = {"M": "monthly or more frequent", "Q": "quarterly", "Y": "annual"}


class GrowthModel(OfGrowth):
    frequency: Literal["quarterly", "annual"] = "quarterly"
    """The target's: quarterly or annual."""
    given_as: Literal["level", "growth", "annualised_growth"] = "level"
    """The target holds a `level`, or a percentage: `growth` or `annualised_growth`."""
    annualised: bool = True
    """False shows growth quarter on quarter, and divides the default `band` by four."""
    since: int | None = Field(None, ge=1700, le=2200)
    """The first year to fit on."""
    outlier_limit: float = Field(6.0, ge=0)
    """A fit skips growth over this many interquartile ranges from the median; 0 keeps all."""

    @model_validator(mode="before")
    @classmethod
    def _scale_default_band(cls, given: Any) -> Any:
        """Half a point a year is an eighth of a point a quarter."""
        quarterly = isinstance(given, dict) and given.get("frequency") != "annual"
        if quarterly and given.get("annualised") is False:
            return {"band": cls.model_fields["band"].default / 4, **given}
        return given

    @property
    def reads(self) -> tuple[str, ...]:
        return (self.series,)

    @property
    def unit(self) -> str:
        if self.frequency == "annual":
            return "year on year"
        return "annualised" if self.annualised else "quarter on quarter"

    @property
    def period(self) -> str:
        return "Y" if self.frequency == "annual" else "Q"

    def growth(self, known: Snapshot) -> pd.Series:
        """Log growth for every period up to the last one published; NaN where it is unknown."""
        known.require(self.series)
        values = known.series[self.series]
        if len(values) < 2:
            raise ModelError(f"{self.series} has only one value; load more of its history")
        if (found := frequency_of(values)) != self.period:
            raise ModelError(
                f"{self.series} is {FREQUENCY_NAMES[found]}, but the model's frequency is "
                f'"{self.frequency}"; the target must be quarterly or annual, and match it'
            )
        values = by_period(values, self.period)
        positive = values if self.given_as == "level" else 1 + values / 100
        if (positive <= 0).any():
            raise ModelError(
                f"{self.series} falls to {values.min():g}, which it cannot as "
                f'given_as = "{self.given_as}"; use "level" for levels and "growth" for percentages'
            )
        logs = 100 * np.log(positive)
        if self.given_as == "level":
            self.require_history(logs.diff().count(), 1)
            return logs.diff().iloc[1:]
        return logs if self.given_as == "growth" else logs / PER_YEAR[self.period]

    def outcomes(self, known: Snapshot) -> dict[str, float]:
        return by_label(self.shown(self.growth(known)))

    def training_growth(self, past: RealTimeData) -> pd.Series:
        return self.trainable(self.growth(past.as_of(past.day)))

    def trainable(self, values: pd.Series) -> pd.Series:
        """The periods from `since`, with NaN for any far enough out to dominate a fit."""
        if self.since is not None:
            values = values[values.index.year >= self.since]
        spread = values.quantile(0.75) - values.quantile(0.25)
        if not (self.outlier_limit and spread > 0):
            return values
        return values.where((values - values.median()).abs() <= self.outlier_limit * spread)

    def require_history(self, periods: int, fewest: int = FEWEST_PERIODS) -> None:
        if periods < fewest:
            raise ModelError(
                f"{', '.join(self.reads)}: {periods} usable periods to fit on, and the model "
                f"needs {fewest}; load more history"
            )

    def shown(self, growth: Any) -> Any:
        """Log growth as a percentage in the model's unit."""
        return percent(growth, PER_YEAR[self.period] if self.annualised else 1)

    def answer(self, period: pd.Period, value: float, **details: Any) -> Forecast:
        if not np.isfinite(value):
            raise ModelError(f"the forecast of {self.series} for {period} is not a finite number")
        return Forecast(str(period), float(value), category=categorise(value, self.band), **details)

    def last_reading(self, growth: pd.Series) -> dict[str, Reading]:
        """The latest growth rate, which is what moves a model of one series."""
        period = growth.last_valid_index()
        return {self.series: Reading(float(self.shown(growth[period])), period.start_time.date())}

    def open_periods(self, known: Snapshot, ids: Iterable[str]) -> pd.PeriodIndex:
        """The first unpublished period, and the later ones that any of `ids` has reached."""
        first = self.growth(known).index[-1] + 1
        ends = [known.series[id].index[-1] for id in ids if id in known.series]
        last = max([first, *(end.to_period(self.period) for end in ends)])
        return pd.period_range(first, last)[:MOST_OPEN_PERIODS]


class HorizonModel(GrowthModel):
    """A growth model that runs a set number of periods past the last one published."""

    horizon: int = Field(4, ge=1, le=20)
    """How many periods to forecast."""

    def answers(self, growth: pd.Series, path: Iterable[float], **details: Any) -> list[Forecast]:
        """A forecast for each log growth rate in `path`, which follows on from `growth`."""
        periods = pd.period_range(growth.index[-1] + 1, periods=self.horizon)
        details = {"readings": self.last_reading(growth), **details}
        return [
            self.answer(period, self.shown(value), **details)
            for period, value in zip(periods, path, strict=True)
        ]


class InputModel(GrowthModel):
    """A growth model that reads other series too."""

    inputs: tuple[Predictor, ...] = Field(min_length=1, max_length=100)
    """Series ids, or tables of `series`, `transform` and `lag`."""

    @model_validator(mode="after")
    def _check_inputs(self) -> Self:
        names = [each.name for each in self.inputs]
        if self.series in names:
            raise ValueError(f"{self.series} is the target: as an input it needs lag = 1 or more")
        if repeated := sorted({name for name in names if names.count(name) > 1}):
            raise ValueError(f"inputs lists {', '.join(repeated)} twice; keep one")
        return self

    @property
    def reads(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([self.series, *(each.series for each in self.inputs)]))

    def behind(self, columns: Iterable[str]) -> tuple[str, ...]:
        """The series behind the named columns."""
        names = set(columns)
        return tuple(dict.fromkeys(each.series for each in self.inputs if each.name in names))

    def absent(self, known: Snapshot, blank: Iterable[str] = ()) -> tuple[str, ...]:
        """The inputs' series that have no data at all, or are behind a `blank` column."""
        unloaded = [each.name for each in self.inputs if each.series not in known.series]
        return self.behind([*unloaded, *blank])
