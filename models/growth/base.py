"""What the growth models share: their settings, their target and how they answer."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from models.base import Forecast, ModelError, OfGrowth, Reading, RealTimeData, Snapshot, categorise
from models.growth.inputs import Predictor
from models.periods import PER_YEAR
from models.target import PERIOD_CODES, Frequency, GivenAs, Target

FEWEST_PERIODS = 10
MOST_OPEN_PERIODS = 4


class TargetModel(OfGrowth):
    """A model of a `Target`: by default, the annualised growth of a quarterly level."""

    @property
    def target(self) -> Target:
        return Target(self.series)

    @property
    def reads(self) -> tuple[str, ...]:
        return (self.series,)

    @property
    def unit(self) -> str:
        return self.target.unit

    def outcomes(self, known: Snapshot) -> dict[str, float]:
        try:
            return self.target.outcomes(known)
        except ModelError:  # The model's own forecast reports what is wrong with the series.
            return {}

    def answer(self, period: pd.Period | str, value: float, **details: Any) -> Forecast:
        """Return the forecast of a period, with its category."""
        if not np.isfinite(value):
            raise ModelError(f"the forecast of {self.series} for {period} is not a finite number")
        return Forecast(str(period), float(value), category=categorise(value, self.band), **details)


class GrowthModel(TargetModel):
    """A model whose target can be any monthly, quarterly or annual series."""

    frequency: Frequency = "quarterly"
    """The target's: monthly, quarterly or annual."""
    given_as: GivenAs = "level"
    """The target holds a `level`, or a percentage: `growth` or `annualised_growth`."""
    annualised: bool = True
    """False shows growth on the period before, and scales the default `band` to suit."""
    since: int | None = Field(None, ge=1700, le=2200)
    """The first year to fit on."""
    outlier_limit: float = Field(6.0, ge=0)
    """A fit skips growth over this many interquartile ranges from the median; 0 keeps all."""

    @model_validator(mode="before")
    @classmethod
    def _scale_default_band(cls, given: Any) -> Any:
        """Half a point a year is an eighth of a point a quarter."""
        if isinstance(given, dict) and given.get("annualised") is False:
            period = PERIOD_CODES.get(str(given.get("frequency")), "Q")
            return {"band": cls.model_fields["band"].default / PER_YEAR[period], **given}
        return given

    @property
    def target(self) -> Target:
        return Target(self.series, self.frequency, self.given_as, self.annualised)

    def training_growth(self, past: RealTimeData) -> pd.Series:
        return self.trainable(self.target.log_growth(past.as_of(past.day)))

    def trainable(self, values: pd.Series) -> pd.Series:
        """Return the periods from `since`, with NaN for any far enough out to dominate a fit."""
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

    def last_reading(self, growth: pd.Series) -> dict[str, Reading]:
        """Return the latest growth rate, which is what moves a model of one series."""
        period = growth.last_valid_index()
        return {
            self.series: Reading(
                float(self.target.in_unit(growth[period])), period.start_time.date()
            )
        }

    def open_periods(self, known: Snapshot, ids: Iterable[str]) -> pd.PeriodIndex:
        """Return the first unpublished period, and the later ones that any of `ids` has reached."""
        first = last = self.target.log_growth(known).index[-1] + 1
        for id in known.series.keys() & ids:
            last = max(last, known.series[id].index[-1].to_period(self.target.period))
        return pd.period_range(first, last)[:MOST_OPEN_PERIODS]


class HorizonModel(GrowthModel):
    """A growth model that runs a set number of periods past the last one published."""

    horizon: int = Field(4, ge=1, le=20)
    """How many periods to forecast."""

    def answers(self, growth: pd.Series, path: Iterable[float], **details: Any) -> list[Forecast]:
        """Return a forecast for each log growth rate in `path`, which follows on from `growth`."""
        periods = pd.period_range(growth.index[-1] + 1, periods=self.horizon)
        details = {"readings": self.last_reading(growth), **details}
        return [
            self.answer(period, self.target.in_unit(value), **details)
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
        for name in names:
            if names.count(name) > 1:
                raise ValueError(f"inputs lists {name} twice; keep one")
        return self

    @property
    def reads(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([self.series, *(each.series for each in self.inputs)]))

    def behind(self, columns: Iterable[str]) -> tuple[str, ...]:
        """Return the series behind the named columns."""
        names = set(columns)
        return tuple(dict.fromkeys(each.series for each in self.inputs if each.name in names))

    def absent(self, known: Snapshot, blank: Iterable[str] = ()) -> tuple[str, ...]:
        """Return the inputs' series that have no data at all, or are behind a `blank` column."""
        unloaded = [each.name for each in self.inputs if each.series not in known.series]
        return self.behind([*unloaded, *blank])
