"""Series of any frequency, laid out on one index of months, quarters or years."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from models.base import ModelError, Reading, Settings, Snapshot
from models.periods import PER_YEAR, by_period, frequency_of, whole_means

DRIFT_YEARS = 10


class Predictor(Settings):
    """One explanatory series. In the config, a bare id stands for the defaults."""

    series: str = Field(min_length=1)
    transform: Literal["growth", "difference", "level"] = "growth"
    lag: int = Field(0, ge=0, le=40)

    @model_validator(mode="before")
    @classmethod
    def _from_id(cls, given: Any) -> Any:
        return {"series": given} if isinstance(given, str) else given

    @property
    def name(self) -> str:
        return f"{self.series} (lag {self.lag})" if self.lag else self.series

    def column(self, values: pd.Series, frequency: str, *, extend: bool = False) -> pd.Series:
        """Return the transformed and lagged value for each whole period.

        `extend` carries the series a year past its end, to complete the periods under way: at its
        usual rate of growth, or at its last value for the other transforms.
        """
        own = frequency_of(values)
        levels = _without_short_gaps(by_period(values, own), PER_YEAR[own])
        if self.transform == "growth" and (levels <= 0).any():
            raise ModelError(
                f"{self.series} has values of zero or less, so it has no growth rate; "
                'give it transform = "difference" or "level"'
            )
        if extend:
            levels = self._extended(levels, PER_YEAR[own])
        if PER_YEAR[own] >= PER_YEAR[frequency]:
            column = self._transformed(whole_means(levels, own, frequency))
        else:
            column = _held(self._transformed(levels), frequency, PER_YEAR[own])
        return column.set_axis(column.index + self.lag).rename(self.name)

    def _extended(self, levels: pd.Series, per_year: int) -> pd.Series:
        rate = 1.0
        if self.transform == "growth":
            rate = (levels / levels.shift()).tail(DRIFT_YEARS * per_year).median()
        ahead = pd.period_range(levels.index[-1] + 1, periods=per_year)
        path = levels.iloc[-1] * rate ** np.arange(1, per_year + 1)
        return pd.concat([levels, pd.Series(path, ahead)])

    def _transformed(self, levels: pd.Series) -> pd.Series:
        if self.transform == "growth":
            return 100 * np.log(levels).diff()
        return levels.diff() if self.transform == "difference" else levels


def _without_short_gaps(values: pd.Series, longest: int) -> pd.Series:
    """Draw a straight line across each gap of up to `longest` periods."""
    missing = values.isna()
    length = missing.groupby((~missing).cumsum()).transform("sum")
    return values.interpolate(limit_area="inside").where(~missing | (length <= longest))


def _held(slower: pd.Series, frequency: str, per_year: int) -> pd.Series:
    """Repeat each value from the period in which it ends until the next one ends."""
    ends = slower.index.asfreq(frequency, how="end")
    span = PER_YEAR[frequency] // per_year
    return pd.Series(
        slower.to_numpy().repeat(span), pd.period_range(ends[0], periods=len(ends) * span)
    )


def panel(
    inputs: Sequence[Predictor], known: Snapshot, frequency: str, *, extend: bool = False
) -> pd.DataFrame:
    """Return a column for each input that has data, and a row for every period in their span."""
    columns = [
        each.column(known.series[each.series], frequency, extend=extend)
        for each in inputs
        if each.series in known.series
    ]
    if not columns:
        known.require(*(each.series for each in inputs))
    frame = pd.concat(columns, axis=1)
    return frame.reindex(pd.period_range(frame.index.min(), frame.index.max()))


def carried_forward(
    inputs: Sequence[Predictor], period: pd.Period, known: Snapshot
) -> tuple[str, ...]:
    """Return a note naming the inputs whose value for `period` rests partly on their extension."""
    names = []
    for each in inputs:
        if each.series in known.series:
            values = known.series[each.series]
            last = values.index[-1].to_period(frequency_of(values))
            if last.end_time < (period - each.lag).end_time:
                names.append(each.name)
    return (f"Carried forward to complete {period}: {', '.join(names)}.",) if names else ()


def readings(inputs: Sequence[Predictor], row: pd.Series, known: Snapshot) -> dict[str, Reading]:
    """Return the values in one row of a panel, each with the last date of its series."""
    return {
        each.name: Reading(
            float(row[each.name]), known.series[each.series].index[-1].date(), each.series
        )
        for each in inputs
        if pd.notna(row.get(each.name))
    }
