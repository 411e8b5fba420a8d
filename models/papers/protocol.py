"""What the growth papers' experiments share: rolling forecasts, scores and parallel runs."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from models.accuracy import rmse
from models.base import Known
from models.growth.target import GrowthModel
from models.papers.history import Snapshot, awaiting


def rolling(
    model: GrowthModel,
    known: Known,
    periods: pd.PeriodIndex,
    *,
    refit_every: int = 1,
    inputs_through: Callable[[pd.Period], pd.Period] = lambda period: period,
) -> pd.Series:
    """The forecast of each period from before its publication, fitted on nothing later."""
    values = []
    for count, period in enumerate(periods):
        then = awaiting(known, model.series, period, inputs_through(period))
        if count % refit_every == 0:
            fit = model.fit(Snapshot(then))
        values.append({f.target: f.value for f in model.forecast(fit, then)}[str(period)])
    return pd.Series(values, periods)


def errors(actual: Any, predicted: Any) -> dict[str, float]:
    actual = np.asarray(actual, float)
    misses = np.abs(actual - np.asarray(predicted, float))
    return {
        "RMSE": rmse(misses),
        "MAE": float(misses.mean()),
        "MSE": float(np.mean(misses**2)),
        "MAPE": float(np.mean(misses / np.abs(actual))),
    }


def side_by_side(
    label: Mapping[str, Any],
    paper: Mapping[str, float],
    protocol: Mapping[str, float],
    honest: Mapping[str, float],
    naive: Mapping[str, float],
) -> list[dict[str, Any]]:
    """A row for each score in `paper`. The naive forecast is scored on the time-ordered cases."""
    return [
        {
            **label,
            "score": score,
            "paper": reported,
            "its protocol": protocol[score],
            "time order": honest[score],
            "naive": naive[score],
        }
        for score, reported in paper.items()
    ]


def run_all(
    tasks: Mapping[str, Callable[[], Any]], jobs: int, progress: Callable[[str], None]
) -> dict[str, Any]:
    from joblib import Parallel, delayed

    running = Parallel(jobs, return_as="generator")(delayed(task)() for task in tasks.values())
    results = {}
    for name, result in zip(tasks, running, strict=True):
        results[name] = result
        progress(name)
    return results
