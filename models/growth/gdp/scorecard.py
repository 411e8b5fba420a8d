"""The scorecard of real-time GDP forecasts against first releases."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from models.accuracy import accuracy
from models.first_releases import FirstRelease, first_prints

HORIZON_DAYS = (1, 30, 60, 75, 90, 120, 180)
"""Days before the release: 1 is the last call, and 75 is about mid-quarter."""
MAX_AGE_DAYS = 31
"""A call older than this is no call: its forecaster had stopped."""
NAIVE_MEAN, NAIVE_LAST = "mean of 40 quarters", "last quarter"


@dataclass(frozen=True)
class Call:
    """A forecast of a quarter (`2027Q1`), in annualised percent."""

    day: pd.Timestamp
    target: str
    value: float
    measures: Mapping[str, float] = field(default_factory=dict)


def as_they_stood(
    calls: Mapping[str, Sequence[Call]], days: Mapping[str, pd.Timestamp]
) -> pd.DataFrame:
    """A row for each quarter in `days`: each forecaster's call on that day, or NaN."""
    said = {
        name: [c.value if (c := _standing(made, q, day)) else None for q, day in days.items()]
        for name, made in calls.items()
    }
    return pd.DataFrame(said, list(days), dtype=float)


def naive_calls(
    releases: Mapping[str, FirstRelease], days: Mapping[str, pd.Timestamp]
) -> pd.DataFrame:
    """The same for the naive forecasters."""
    naives = (releases[quarter].naive(day) for quarter, day in days.items())
    said = [(naive.mean, naive.last) if naive else (None, None) for naive in naives]
    return pd.DataFrame(said, list(days), [NAIVE_MEAN, NAIVE_LAST], dtype=float)


def by_days_to_release(
    calls: Mapping[str, Sequence[Call]],
    releases: Mapping[str, FirstRelease],
    *,
    band: float,
    seed: int,
) -> pd.DataFrame:
    """At each horizon: the first forecaster, the naive baselines, then the others.

    All are taken as they stood on the day of the first one's call.
    """
    first, actual, tables = next(iter(calls)), first_prints(releases), []
    for days in HORIZON_DAYS:
        if made_on := {call.target: call.day for call in _made_by(days, calls[first], releases)}:
            said = as_they_stood(calls, made_on)
            said = pd.concat([said.pop(first), naive_calls(releases, made_on), said], axis=1)
            table = accuracy(said, actual, band=band, seed=seed, steps=1 + days // 90)
            table.insert(0, "days to release", days)
            tables.append(table)
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def coverage(calls: Sequence[Call], releases: Mapping[str, FirstRelease]) -> pd.DataFrame:
    """How often the ranges held the outcome: over every call before it, then at each horizon."""
    spans = {"all": before_release(calls, releases)}
    spans |= {str(days): _made_by(days, calls, releases) for days in HORIZON_DAYS}
    rows = []
    for span, made in spans.items():
        if ranged := [
            (c.measures, releases[c.target].growth) for c in made if "low80" in c.measures
        ]:
            shares = [
                np.mean([m[f"low{level}"] <= actual <= m[f"high{level}"] for m, actual in ranged])
                for level in (50, 80)
            ]
            rows.append((span, len(ranged), *shares))
    return pd.DataFrame(
        rows, columns=["days to release", "forecasts", "in 50% range", "in 80% range"]
    )


def before_release(calls: Sequence[Call], releases: Mapping[str, FirstRelease]) -> list[Call]:
    return [c for c in calls if c.target in releases and c.day < releases[c.target].day]


def _made_by(days: int, calls: Sequence[Call], releases: Mapping[str, FirstRelease]) -> list[Call]:
    """Each quarter's last call made at least `days` before its release."""
    return [
        call
        for quarter, release in releases.items()
        if (call := _standing(calls, quarter, release.day - pd.Timedelta(days=days)))
    ]


def _standing(calls: Sequence[Call], target: str, day: pd.Timestamp) -> Call | None:
    made = [c for c in calls if c.target == target and 0 <= (day - c.day).days <= MAX_AGE_DAYS]
    return max(made, key=lambda call: call.day, default=None)
