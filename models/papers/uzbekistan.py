"""The Uzbekistan paper: regularised and machine-learning models of annual growth, 2016-2019."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from models.base import RealTimeData, Snapshot
from models.evaluation_tables import Study
from models.growth.inputs import Predictor, panel
from models.growth.regression import Regression
from models.growth.var import Var
from models.papers.experiments import (
    OnFinished,
    Scores,
    errors,
    fit_and_forecast,
    rolling,
    run_all,
    side_by_side,
)
from models.papers.single_vintage import SingleVintage, awaiting, through
from models.periods import by_period

GROWTH = "NY.GDP.MKTP.KD.ZG"
INPUTS = (
    Predictor(series="SL.UEM.TOTL.ZS", transform="level"),
    Predictor(series="NY.GDP.DEFL.KD.ZG", transform="level"),
    Predictor(series="NE.RSB.GNFS.CD", transform="difference"),
)
SERIES = (GROWTH, *(each.series for each in INPUTS))
TEST = pd.period_range("2016", "2019", freq="Y")
TARGET: dict[str, Any] = {
    "series": GROWTH,
    "frequency": "annual",
    "given_as": "growth",
    "since": 2000,
}
SCORES = ("MAE", "MSE", "accuracy %")
REPORTED = {
    "boosting": (0.5, 0.367, 91.10),
    "random_forest": (1.41, 2.16, 72.92),
    "lasso": (1.61, 4.427, 71.12),
    "ridge": (1.79, 3.825, 67.61),
    "var": (2.38, 6.073, 56.40),
    "ols": (3.64, 17.168, 32.40),
    "elastic_net": (np.nan,) * 3,
    "neural_network": (np.nan,) * 3,
}
NOTES = (
    "Errors are in points of annual growth, over four years only, on revised data. The paper does "
    "not define its accuracy; here it is 100 less the mean absolute percentage error.",
    "Of its eight variables, only unemployment, the deflator and the trade balance are inputs "
    "here: consumer prices, money and the exchange rate have gaps, and there are no wages.",
    "Its protocol: one fit on 2000-2015, given each test year's own inputs, which are published "
    "no sooner than its growth. Its VAR(1) runs four years ahead.",
    "Time order: refitted each year, on the previous year's inputs. Naive: last year's growth.",
    "The paper's lasso keeps 6 of 8 variables, which it does not name.",
)


def experiment(past: RealTimeData, *, seed: int, jobs: int, progress: OnFinished) -> Study:
    known = through(past.as_of(past.day), TEST[-1])
    known.require(*SERIES)
    growth = by_period(known.series[GROWTH], "Y")
    tasks = {name: partial(_forecasts, name, known, seed) for name in REPORTED}
    results, failures = run_all(tasks, jobs, progress)

    def scores(predicted: Any) -> Scores:
        found = errors(growth[TEST], predicted)
        return {**found, "accuracy %": 100 * (1 - found["MAPE"])}

    rows = []
    for name, (protocol, time_order) in results.items():
        rows += side_by_side(
            {"model": name},
            paper=dict(zip(SCORES, REPORTED[name], strict=True)),
            protocol=scores(protocol),
            time_order=scores(time_order),
            naive=scores(growth.shift()[TEST]),
        )
    tables = {"Errors, 2016-2019": pd.DataFrame(rows)}
    if "lasso" in results:
        tables["Inputs that the lasso keeps"] = _kept_by_lasso(known, seed)
    return Study("Uzbekistan's growth by regularised models", tables, (*failures, *NOTES))


def _kept_by_lasso(known: Snapshot, seed: int) -> pd.DataFrame:
    kept = _regression("lasso", seed, lag=0).fit(SingleVintage(through(known, TEST[0] - 1))).kept
    return pd.DataFrame([{"input": each.name, "kept": each.name in kept} for each in INPUTS])


def _regression(name: Any, seed: int, *, lag: int) -> Regression:
    inputs = tuple(each.model_copy(update={"lag": lag}) for each in INPUTS)
    stated: dict[str, Any] = {"learning_rate": 0.2} if name == "boosting" else {}
    return Regression(**TARGET, inputs=inputs, estimator=name, parameters=stated, seed=seed)


def _forecasts(name: str, known: Snapshot, seed: int) -> tuple[Any, pd.Series]:
    """Return forecasts of the test years under the paper's protocol, and in time order."""
    then = awaiting(known, GROWTH, TEST[0], TEST[0] - 1)
    model: Var | Regression
    protocol: Any
    if name == "var":
        model = Var(**TARGET, inputs=INPUTS, granger=1, max_lags=1)
        protocol = [each.value for each in fit_and_forecast(model, then)]
    else:
        model = _regression(name, seed, lag=1)
        trained = _regression(name, seed, lag=0).fit(SingleVintage(then))
        protocol = trained.predict(panel(INPUTS, known, "Y").loc[TEST])
    return protocol, rolling(model, known, TEST, inputs_through=lambda year: year - 1)
