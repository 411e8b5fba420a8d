"""What the papers' experiments share: methods run side by side, rolling forecasts and scores."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from models.accuracy import rmse
from models.base import Forecast, ModelError, Snapshot
from models.growth.base import GrowthModel
from models.papers.single_vintage import SingleVintage, awaiting

Scores = dict[str, float]
Rows = list[dict[str, Any]]
T = TypeVar("T")
OnFinished = Callable[[str], None]
"""A function that is called with the name of each method as it ends."""


def run_all(
    methods: Mapping[str, Callable[[], T]], jobs: int, progress: OnFinished
) -> tuple[dict[str, T], list[str]]:
    """Return the results by name, and a note for each method that failed."""
    running = Parallel(jobs, return_as="generator")(map(delayed(_attempt), methods.values()))
    results, failures = {}, []
    for name, result in zip(methods, running, strict=True):
        if isinstance(result, ModelError):
            failures.append(f"`{name}` failed and is left out: {result}.")
        else:
            results[name] = result
        progress(name)
    if not results:
        raise ModelError(" ".join(failures))
    return results, failures


def _attempt(method: Callable[[], T]) -> T | ModelError:
    try:
        return method()
    except ModelError as error:
        return error
    except Exception as error:  # A library can raise anything.
        return ModelError(f"it crashed: {type(error).__name__}: {error}")


def fit_and_forecast(model: GrowthModel, known: Snapshot) -> list[Forecast]:
    return model.forecast(model.fit(SingleVintage(known)), known)


def rolling(
    model: GrowthModel,
    known: Snapshot,
    periods: pd.PeriodIndex,
    *,
    refit_every: int = 1,
    inputs_through: Callable[[pd.Period], pd.Period] = lambda period: period,
) -> pd.Series:
    """Return the forecast of each period from before its publication, fitted on nothing later."""
    values = []
    for count, period in enumerate(periods):
        then = awaiting(known, model.series, period, inputs_through(period))
        if count % refit_every == 0:
            fit = model.fit(SingleVintage(then))
        values.append({f.target: f.value for f in model.forecast(fit, then)}[str(period)])
    return pd.Series(values, periods)


def errors(actual: Any, predicted: Any) -> Scores:
    actual = np.asarray(actual, float)
    misses = np.abs(actual - np.asarray(predicted, float))
    return {
        "RMSE": rmse(misses),
        "MAE": float(misses.mean()),
        "MSE": float(np.mean(misses**2)),
        "MAPE": float(np.mean(misses / np.abs(actual))),
    }


def level_errors(levels: pd.Series, growth: pd.Series) -> Scores:
    """Return the errors of the levels that forecasts imply, each from the true one before."""
    return errors(levels[growth.index], levels.shift()[growth.index] * (1 + growth / 100))


def last_share(periods: pd.PeriodIndex, share: float) -> pd.PeriodIndex:
    return periods[-round(len(periods) * share) :]


def side_by_side(
    label: Mapping[str, Any], *, paper: Scores, protocol: Scores, time_order: Scores, naive: Scores
) -> Rows:
    """Return a row for each score in `paper`. The naive one is of the time-ordered cases."""
    return [
        {
            **label,
            "score": score,
            "paper": reported,
            "its protocol": protocol[score],
            "time order": time_order[score],
            "naive": naive[score],
        }
        for score, reported in paper.items()
    ]
