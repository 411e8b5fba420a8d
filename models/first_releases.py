"""Growth as it was first printed, and what a naive forecaster would have said before."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import pandas as pd

from models.base import RealTimeData, Snapshot
from models.periods import PER_YEAR

NAIVE_YEARS = 10


@dataclass(frozen=True)
class Naive:
    """The naive forecasts as of `day`: ten years' mean growth, and the last period's."""

    day: pd.Timestamp
    last_period: str
    mean: float
    last: float


@dataclass(frozen=True)
class FirstRelease:
    day: pd.Timestamp
    growth: float
    earlier: tuple[Naive, ...] = field(repr=False)
    """The naive forecasts on each earlier vintage, oldest first. Never empty."""

    @property
    def eve(self) -> pd.Timestamp:
        return self.day - pd.Timedelta(days=1)

    def naive(self, day: pd.Timestamp) -> Naive | None:
        return next((naive for naive in reversed(self.earlier) if naive.day <= day), None)


def first_prints(releases: Mapping[str, FirstRelease]) -> pd.Series:
    return pd.Series({period: release.growth for period, release in releases.items()})


def first_releases(
    past: RealTimeData, series: str, outcomes: Callable[[Snapshot], Mapping[str, float]]
) -> dict[str, FirstRelease]:
    """Return the first release of each period that was the newest in a vintage after the oldest.

    Any other period may already have been revised when it was first seen.
    """
    releases: dict[str, FirstRelease] = {}
    earlier: list[Naive] = []
    newest = ""
    for day in past.vintage_days(series):
        growth = pd.Series(outcomes(past.as_of(day)))
        if growth.empty:
            continue
        period, last = growth.index[-1], float(growth.iloc[-1])
        if earlier and period > newest:
            releases[period] = FirstRelease(day, last, tuple(earlier))
        newest = max(newest, period)
        recent = growth.tail(NAIVE_YEARS * PER_YEAR[pd.Period(period).freqstr[0]])
        earlier.append(Naive(day, period, float(recent.mean()), last))
    return releases
