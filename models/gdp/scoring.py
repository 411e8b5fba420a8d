"""The scorecard of real-time GDP forecasts against first releases."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from models.accuracy import accuracy
from models.releases import FirstRelease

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


def standing(calls: Sequence[Call], target: str, day: pd.Timestamp) -> Call | None:
    made = [c for c in calls if c.target == target and 0 <= (day - c.day).days <= MAX_AGE_DAYS]
    return max(made, key=lambda call: call.day, default=None)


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
    first, *others = calls
    actual = pd.Series({quarter: release.growth for quarter, release in releases.items()})
    tables = []
    for days in HORIZON_DAYS:
        rows = {}
        for call in _made_by(days, calls[first], releases):
            naive = releases[call.target].naive(call.day)
            theirs = {name: standing(calls[name], call.target, call.day) for name in others}
            rows[call.target] = {
                first: call.value,
                NAIVE_MEAN: naive.mean if naive else np.nan,
                NAIVE_LAST: naive.last if naive else np.nan,
                **{name: other.value if other else np.nan for name, other in theirs.items()},
            }
        if rows:
            said = pd.DataFrame.from_dict(rows, orient="index")
            tables.append(accuracy(said, actual, band=band, seed=seed, steps=1 + days // 90))
            tables[-1].insert(0, "days to release", days)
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
        if (call := standing(calls, quarter, release.day - pd.Timedelta(days=days)))
    ]
