"""The accuracy statistics that every scorecard and study shares."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from models import libraries
from models.base import Floats, categorise

RESAMPLES = 2000
FEWEST_TO_TEST = 5
"""The errors needed for each step ahead. With fewer, the test finds gaps everywhere."""


def accuracy(
    calls: pd.DataFrame, actual: pd.Series, *, band: float, seed: int, steps: int = 1
) -> pd.DataFrame:
    """Return a row for each column of `calls`, on the periods that it shares with the first.

    Low and high are the central 90% of a bootstrap, and `p` tests against the first column.
    """
    calls = calls.dropna(subset=calls.columns[0]).sort_index()
    rows = []
    for name, own in calls.dropna(axis="columns", how="all").items():
        said = own.dropna()
        true = actual.loc[said.index]
        errors, first = (said - true).to_numpy(), (calls.iloc[:, 0][said.index] - true).to_numpy()
        low, high = bootstrap_rmse(errors, seed)
        rows.append(
            {
                "forecaster": name,
                "periods": len(errors),
                "RMSE": rmse(errors),
                "RMSE low": low,
                "RMSE high": high,
                "MAE": np.abs(errors).mean(),
                "category F1": category_scores(true, said, band)["F1"],
                "first row's RMSE": rmse(first),
                "p": diebold_mariano(first, errors, steps),
            }
        )
    return pd.DataFrame(rows)


def rmse(errors: Any) -> float:
    return float(np.sqrt(np.mean(np.square(errors))))


def bootstrap_rmse(errors: Floats, seed: int) -> tuple[float, float]:
    draws = np.random.default_rng(seed).choice(errors, (RESAMPLES, len(errors)))
    low, high = np.quantile(np.sqrt((draws**2).mean(axis=1)), [0.05, 0.95])
    return float(low), float(high)


def diebold_mariano(ours: Floats, theirs: Floats, steps: int = 1) -> float | None:
    """Return the two-sided p-value, for errors in time order of forecasts made `steps` ahead.

    This is Harvey, Leybourne and Newbold's small-sample form, which for one step is the paired
    t-test. Further ahead the errors overlap, and the variance is Newey and West's.
    """
    gap = ours**2 - theirs**2
    n = len(gap)
    if n < FEWEST_TO_TEST * steps or np.ptp(gap) == 0:
        return None
    fitted = libraries.regression.OLS(gap, np.ones(n)).fit(
        cov_type="HAC", cov_kwds={"maxlags": steps - 1}
    )
    shrink = np.sqrt((n + 1 - 2 * steps + steps * (steps - 1) / n) / n)
    return float(2 * libraries.special.stdtr(n - 1, -abs(fitted.tvalues[0]) * shrink))


def category_scores(actual: Any, predicted: Any, band: float = 0) -> dict[str, float]:
    """Return `class_scores` of the categories that actual and predicted growth fall in."""
    category = partial(categorise, band=band)
    return class_scores(list(map(category, actual)), list(map(category, predicted)))


def class_scores(actual: Any, predicted: Any) -> dict[str, float]:
    """Return precision, recall and F1, with each class weighted by how often it occurred."""
    scores = libraries.metrics.precision_recall_fscore_support(
        actual, predicted, average="weighted", zero_division=0
    )
    return dict(zip(("precision", "recall", "F1"), map(float, scores[:3]), strict=True))
