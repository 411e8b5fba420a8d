"""GDP growth as it was first printed, and what a naive forecaster would have said before."""

from dataclasses import dataclass, field

import pandas as pd

from models.base import Known, Past

NAIVE_QUARTERS = 40


@dataclass(frozen=True)
class Naive:
    """From the vintage of `day`: mean growth over 40 quarters, and the last quarter's."""

    day: pd.Timestamp
    mean: float
    last: float


@dataclass(frozen=True)
class FirstRelease:
    day: pd.Timestamp
    growth: float
    earlier: tuple[Naive, ...] = field(default=(), repr=False)
    """One for each earlier vintage, oldest first."""

    def naive(self, day: pd.Timestamp) -> Naive | None:
        return next((naive for naive in reversed(self.earlier) if naive.day <= day), None)


def annualised_growth(levels: pd.Series) -> pd.Series:
    """By quarter's name (`2027Q1`), in annualised percent, inside one vintage."""
    quarters = levels.to_period("Q")
    before = quarters.reindex(quarters.index - 1).to_numpy()
    return (100 * ((quarters / before) ** 4 - 1)).dropna().rename(str)


def published_growth(known: Known, series: str) -> dict[str, float]:
    return dict(annualised_growth(known.series[series]).items()) if series in known.series else {}


def first_releases(past: Past, series: str) -> dict[str, FirstRelease]:
    """By quarter, for each that was the newest in a vintage after the oldest.

    Any other quarter may already have been revised when it was first seen.
    """
    releases: dict[str, FirstRelease] = {}
    earlier: list[Naive] = []
    newest = ""
    for day in past.vintage_days(series):
        levels = past.as_of(day).series.get(series)
        if levels is None or (growth := annualised_growth(levels)).empty:
            continue
        last = float(growth.iloc[-1])
        if earlier and growth.index[-1] > newest:
            releases[growth.index[-1]] = FirstRelease(day, last, tuple(earlier))
        newest = max(newest, growth.index[-1])
        earlier.append(Naive(day, float(growth.iloc[-NAIVE_QUARTERS:].mean()), last))
    return releases
