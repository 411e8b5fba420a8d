"""The scorecard of real-time GDP forecasts against first releases."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from models.base import Forecast, categorise
from models.gdp.regression import Floats
from models.gdp.releases import FirstRelease

NOWCAST = "nowcast"
HORIZON_DAYS = (1, 30, 60, 75, 90, 120, 180)
"""Days before the release: 1 is the last call, and 75 is about mid-quarter."""
MAX_AGE_DAYS = 31
"""A call older than this at a horizon is no call: its forecaster had stopped."""
PANDEMIC_YEAR = "2020"
MIN_TEST_QUARTERS = 5
RESAMPLES = 2000


@dataclass(frozen=True)
class Call:
    """A peer's forecast of a quarter (`2027Q1`), in annualised percent."""

    day: pd.Timestamp
    target: str
    value: float


@dataclass(frozen=True)
class Accuracy:
    forecaster: str
    quarters: int
    rmse: float
    rmse_interval: tuple[float, float]
    """The central 90% of a bootstrap over quarters."""
    mae: float
    category_f1: float
    """Weighted by how often each category occurred."""
    nowcast_rmse: float
    """The nowcast's, on the same quarters."""
    p_value: float | None
    """Two-sided Diebold-Mariano test of equal squared errors against the nowcast."""


@dataclass(frozen=True)
class Coverage:
    forecasts: int
    within50: float
    within80: float


@dataclass(frozen=True)
class Horizon:
    days_to_release: int
    accuracy: tuple[Accuracy, ...]
    """The nowcast, the naive baselines, then the peers."""
    coverage: Coverage | None


@dataclass(frozen=True)
class Scorecard:
    with_2020: bool
    horizons: tuple[Horizon, ...]
    coverage: Coverage | None
    """Over every forecast made before its quarter's release."""


Dated = tuple[pd.Timestamp, Forecast]


def score(
    forecasts: Iterable[Dated],
    releases: Mapping[str, FirstRelease],
    peers: Mapping[str, Sequence[Call]] | None = None,
    band: float = 0.5,
) -> list[Scorecard]:
    """A scorecard without 2020, then one with it; only those that have a forecast to score.

    A peer is taken as it stood on the day of our forecast. The baselines are the mean of 40
    quarters and the last quarter, as they stood on that day too.
    """
    early = [(d, f) for d, f in forecasts if f.target in releases and d < releases[f.target].day]
    early.sort(key=lambda dated: dated[0])
    calm = [(day, f) for day, f in early if not f.target.startswith(PANDEMIC_YEAR)]
    cards = []
    for with_2020, sample in ((False, calm), (True, early)):
        horizons = tuple(
            _horizon(days, standing, releases, peers or {}, band)
            for days in HORIZON_DAYS
            if (standing := _standing(sample, releases, days))
        )
        if sample:
            cards.append(Scorecard(with_2020, horizons, _coverage(sample, releases)))
    return cards


def bootstrap_rmse(errors: Floats) -> tuple[float, float]:
    draws = np.random.default_rng(0).choice(errors, (RESAMPLES, len(errors)))
    low, high = np.quantile(np.sqrt((draws**2).mean(axis=1)), [0.05, 0.95])
    return float(low), float(high)


def diebold_mariano(ours: Floats, theirs: Floats, steps: int = 1) -> float | None:
    """The p-value, for errors in time order of forecasts made `steps` releases ahead.

    This is Harvey, Leybourne and Newbold's small-sample form, which for one step is the paired
    t-test. Further ahead the errors overlap, and the variance is Newey and West's.
    """
    from scipy.stats import t
    from statsmodels.regression.linear_model import OLS

    gap = ours**2 - theirs**2
    if len(gap) < MIN_TEST_QUARTERS or np.ptp(gap) == 0:
        return None
    n = len(gap)
    fitted = OLS(gap, np.ones(n)).fit(cov_type="HAC", cov_kwds={"maxlags": steps - 1})
    shrink = np.sqrt(max(0, n + 1 - 2 * steps + steps * (steps - 1) / n) / n)
    return float(2 * t.sf(abs(fitted.tvalues[0]) * shrink, n - 1))


def _standing(sample: list[Dated], releases: Mapping[str, FirstRelease], days: int) -> list[Dated]:
    """Each quarter's last forecast made at least `days` before its release."""
    latest = {
        f.target: (day, f)
        for day, f in sample
        if 0 <= (releases[f.target].day - day).days - days <= MAX_AGE_DAYS
    }
    return [latest[target] for target in sorted(latest)]


def _horizon(
    days: int,
    standing: list[Dated],
    releases: Mapping[str, FirstRelease],
    peers: Mapping[str, Sequence[Call]],
    band: float,
) -> Horizon:
    actual = np.array([releases[f.target].growth for _, f in standing])
    ours = np.array([f.value for _, f in standing])
    naive = [releases[f.target].naive(day) for day, f in standing]
    calls = {
        NOWCAST: ours,
        "mean of 40 quarters": np.array([n.mean if n else np.nan for n in naive]),
        "last quarter": np.array([n.last if n else np.nan for n in naive]),
    }
    theirs = [
        (name, np.array([_peer_on(record, day, f.target) for day, f in standing]))
        for name, record in peers.items()
    ]
    accuracy = tuple(
        _accuracy(name, values[held], ours[held], actual[held], band, steps=1 + days // 90)
        for name, values in (*calls.items(), *theirs)
        if (held := np.isfinite(values)).any()
    )
    return Horizon(days, accuracy, _coverage(standing, releases))


def _peer_on(record: Sequence[Call], day: pd.Timestamp, target: str) -> float:
    made = [c for c in record if c.target == target and 0 <= (day - c.day).days <= MAX_AGE_DAYS]
    return max(made, key=lambda call: call.day).value if made else np.nan


def _accuracy(
    name: str, values: Floats, ours: Floats, actual: Floats, band: float, steps: int
) -> Accuracy:
    from sklearn.metrics import f1_score

    errors = values - actual
    truth, said = ([categorise(v, band) for v in growth] for growth in (actual, values))
    return Accuracy(
        forecaster=name,
        quarters=len(errors),
        rmse=_rmse(errors),
        rmse_interval=bootstrap_rmse(errors),
        mae=float(np.abs(errors).mean()),
        category_f1=float(f1_score(truth, said, average="weighted", zero_division=0)),
        nowcast_rmse=_rmse(ours - actual),
        p_value=diebold_mariano(ours - actual, errors, steps),
    )


def _coverage(sample: list[Dated], releases: Mapping[str, FirstRelease]) -> Coverage | None:
    ranged = [(f.measures, releases[f.target].growth) for _, f in sample if "low80" in f.measures]
    if not ranged:
        return None
    within50, within80 = (
        float(np.mean([m[f"low{level}"] <= actual <= m[f"high{level}"] for m, actual in ranged]))
        for level in (50, 80)
    )
    return Coverage(len(ranged), within50, within80)


def _rmse(errors: Floats) -> float:
    return float(np.sqrt(np.mean(errors**2)))
