"""The days on which a series was published: true vintages, and before them the usual lag."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from models.base import Snapshot
from monitor.errors import UsageError
from monitor.evaluation.backtest import Backtest
from monitor.forecasting.data_as_of import DataAsOf
from storage.periods import period_end

FEWEST_TRUE_RELEASES = 8
PSEUDO_YEARS = 10


@dataclass(frozen=True)
class PublicationDays:
    """A `RealTimeData` of one series, with a vintage day for each release from `start` to `end`."""

    data_as_of: DataAsOf
    days: Sequence[pd.Timestamp]
    first_true_day: pd.Timestamp
    start: pd.Timestamp
    end: pd.Timestamp

    @classmethod
    def of(cls, backtest: Backtest, series: str) -> "PublicationDays":
        """Find the days. Without `--from`, cover the true vintages if enough, else ten years."""
        data_as_of = backtest.data_as_of(series)
        data_as_of.known().require(series)
        true_days = data_as_of.vintage_days(series) or [data_as_of.day]
        oldest = data_as_of.as_of(true_days[0])
        oldest.require(series)
        settings, periods = backtest.config.series_settings[series], oldest.series[series].index
        usual = pd.to_datetime(
            [period_end(p, settings.frequency, settings.lag_days) for p in periods]
        )
        days = [*usual[usual < true_days[0]], *true_days]
        added = data_as_of.known().series[series].index > periods[-1]
        last = true_days[-1] if added.any() else min(usual[-1], true_days[0])
        end = min(pd.Timestamp(backtest.end or last), last)
        if backtest.start:
            start = pd.Timestamp(backtest.start)
        elif added.sum() >= FEWEST_TRUE_RELEASES and true_days[0] < end:
            start = true_days[0]
        else:
            start = end - pd.DateOffset(years=PSEUDO_YEARS)
        if max(start, days[0]) >= end:
            raise UsageError(
                f"{series} has no release between --from and --to. Its releases run from "
                f"{days[0]:%Y-%m-%d} to {last:%Y-%m-%d}."
            )
        lead_in = max(0, sum(day <= start for day in days) - 1)
        return cls(data_as_of, days[lead_in:], true_days[0], max(start, days[0]), end)

    @property
    def day(self) -> pd.Timestamp:
        return self.data_as_of.day

    def as_of(self, day: pd.Timestamp) -> Snapshot:
        return self.data_as_of.as_of(day)

    def at_last_change(self, series: str) -> Snapshot:
        return self.data_as_of.at_last_change(series)

    def vintage_days(self, series: str) -> Sequence[pd.Timestamp]:
        return self.days

    def outcome_note(self, series: str) -> str:
        if self.start >= self.first_true_day:
            return f"Outcomes are the first releases of {series}."
        return (
            f"The oldest vintage of {series} is from {self.first_true_day:%Y-%m-%d}, so earlier "
            "outcomes are revised figures, not first releases."
        )
