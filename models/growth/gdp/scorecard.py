"""The scorecard of real-time GDP forecasts against first releases."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter

import pandas as pd

from models.accuracy import accuracy
from models.first_releases import FirstRelease, first_prints

QUARTER_DAYS = (1, 22, 43, 71)
"""Days before the release that span the quarter, from its eve back to mid-quarter."""
QUARTER_LABEL = "1, 22, 43 and 71"
HORIZON_DAYS = (*QUARTER_DAYS, 90, 120, 180)
MAX_AGE_DAYS = 31
"""A call older than this is not scored, since its forecaster had stopped."""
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
    """Return a row for each quarter in `days`, with each forecaster's call on that day or NaN."""
    said = pd.DataFrame(index=list(days), columns=list(calls), dtype=float)
    for name, made in calls.items():
        for quarter, day in days.items():
            call = _standing(made, quarter, day)
            if call:
                said.loc[quarter, name] = call.value
    return said


def naive_calls(
    releases: Mapping[str, FirstRelease], days: Mapping[str, pd.Timestamp]
) -> pd.DataFrame:
    """Return the same for the naive forecasters."""
    said = pd.DataFrame(index=list(days), columns=[NAIVE_MEAN, NAIVE_LAST], dtype=float)
    for quarter, day in days.items():
        naive = releases[quarter].naive(day)
        if naive:
            said.loc[quarter] = naive.mean, naive.last
    return said


def over_the_quarter(
    calls: Mapping[str, Sequence[Call]],
    releases: Mapping[str, FirstRelease],
    *,
    band: float,
    seed: int,
) -> pd.DataFrame:
    """Score the calls at all of `QUARTER_DAYS` together."""
    by_days = {days: _side_by_side(days, calls, releases) for days in QUARTER_DAYS}
    said = pd.concat(by_days).swaplevel()
    if said.empty:
        return pd.DataFrame()
    actual = first_prints(releases).reindex(said.index, level=0)
    table = accuracy(said, actual, band=band, seed=seed, steps=len(QUARTER_DAYS))
    return table.rename(columns={"periods": "forecasts"})


def by_days_to_release(
    calls: Mapping[str, Sequence[Call]],
    releases: Mapping[str, FirstRelease],
    *,
    band: float,
    seed: int,
) -> pd.DataFrame:
    """Score the calls at each of `HORIZON_DAYS`."""
    actual, tables = first_prints(releases), []
    for days in HORIZON_DAYS:
        said = _side_by_side(days, calls, releases)
        if len(said):
            table = accuracy(said, actual, band=band, seed=seed, steps=1 + days // 90)
            table.insert(0, "days to release", days)
            tables.append(table)
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def coverage(calls: Sequence[Call], releases: Mapping[str, FirstRelease]) -> pd.DataFrame:
    """Return how often the ranges held the outcome: in all, over the quarter and by horizon."""
    ranged = [call for call in calls if "low80" in call.measures]
    spans = {"all": before_release(ranged, releases), QUARTER_LABEL: []}
    for days in HORIZON_DAYS:
        spans[str(days)] = _made_by(days, ranged, releases)
        if days in QUARTER_DAYS:
            spans[QUARTER_LABEL] += spans[str(days)]
    rows = []
    for span, made in spans.items():
        if made:
            shares = _share_held(50, made, releases), _share_held(80, made, releases)
            rows.append((span, len(made), *shares))
    columns = ["days to release", "forecasts", "in 50% range", "in 80% range"]
    return pd.DataFrame(rows, columns=columns)


def before_release(calls: Sequence[Call], releases: Mapping[str, FirstRelease]) -> list[Call]:
    return [c for c in calls if c.target in releases and c.day < releases[c.target].day]


def _share_held(level: int, calls: Sequence[Call], releases: Mapping[str, FirstRelease]) -> float:
    held = 0
    for call in calls:
        outcome = releases[call.target].growth
        held += call.measures[f"low{level}"] <= outcome <= call.measures[f"high{level}"]
    return held / len(calls)


def _side_by_side(
    days: int, calls: Mapping[str, Sequence[Call]], releases: Mapping[str, FirstRelease]
) -> pd.DataFrame:
    """Return the first forecaster's calls at a horizon, then the naive ones, then the others'.

    All are taken as they stood on the day of the first one's call.
    """
    first = next(iter(calls))
    made_on = {call.target: call.day for call in _made_by(days, calls[first], releases)}
    said = as_they_stood(calls, made_on)
    return pd.concat([said.pop(first), naive_calls(releases, made_on), said], axis=1)


def _made_by(days: int, calls: Sequence[Call], releases: Mapping[str, FirstRelease]) -> list[Call]:
    """Return each quarter's last call made at least `days` before its release."""
    made = []
    for quarter, release in releases.items():
        call = _standing(calls, quarter, release.day - pd.Timedelta(days=days))
        if call:
            made.append(call)
    return made


def _standing(calls: Sequence[Call], target: str, day: pd.Timestamp) -> Call | None:
    made = [c for c in calls if c.target == target and 0 <= (day - c.day).days <= MAX_AGE_DAYS]
    return max(made, key=attrgetter("day"), default=None)
