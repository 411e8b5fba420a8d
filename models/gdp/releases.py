"""GDP growth as it was first printed."""

from dataclasses import dataclass

import pandas as pd

from models.base import Past


@dataclass(frozen=True)
class FirstRelease:
    quarter: str
    day: pd.Timestamp
    growth: float
    naive_mean: float
    """The mean of the 40 quarters before it, as they stood just before this release."""
    naive_last: float


def annualised_growth(levels: pd.Series) -> pd.Series:
    """By quarter's name (`2027Q1`), in annualised percent, inside one vintage."""
    quarters = levels.to_period("Q")
    before = quarters.reindex(quarters.index - 1).to_numpy()
    return (100 * ((quarters / before) ** 4 - 1)).dropna().rename(str)


def first_releases(past: Past, series: str) -> dict[str, FirstRelease]:
    """The quarters that arrived after the oldest vintage: its own may have been revised."""
    releases: dict[str, FirstRelease] = {}
    earlier: pd.Series | None = None
    for day in past.vintage_days(series):
        levels = past.as_of(day).series.get(series)
        if levels is None:
            continue
        if earlier is not None and levels.index[-1] > earlier.index[-1]:
            known = annualised_growth(earlier.iloc[-41:])
            new = annualised_growth(levels.loc[earlier.index[-1] :])
            for quarter, growth in new.items() if len(known) else ():
                first = FirstRelease(quarter, day, growth, known.mean(), known.iloc[-1])
                releases.setdefault(quarter, first)
        earlier = levels
    return releases
