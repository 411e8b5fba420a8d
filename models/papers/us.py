"""The US paper: VAR, SVR, boosting, XGBoost and an LSTM, scored on the level of GDP."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from models.base import Known, Past
from models.growth.inputs import Predictor, panel
from models.growth.learners import Estimator
from models.growth.lstm import Lstm
from models.growth.regression import Regression
from models.growth.samples import windows
from models.growth.target import GrowthModel
from models.growth.var import Var
from models.papers.history import Snapshot, through
from models.papers.protocol import errors, rolling, run_all, side_by_side
from models.papers.study import Study
from models.periods import by_period

GROWING = ("PPIACO", "USSTHPI", "POPTHM", "NASDAQCOM")
RATES = ("UNRATE", "DGS1", "AAA", "NETEXP", "PSAVERT")
SERIES = ("GDP", *GROWING, *RATES)
CHANGES = (
    *(Predictor(series=id) for id in GROWING),
    *(Predictor(series=id, transform="difference") for id in RATES),
)
LEVELS = tuple(Predictor(series=id, transform="level") for id in SERIES)
TEST_SHARE = 0.25
REFIT_QUARTERS = 16
REPORTED = {
    "lstm": {"RMSE": 127.5657, "MAE": 69.6715},
    "boosting": {"RMSE": 98.3748, "MAE": 73.3277},
    "xgboost": {"RMSE": 100.7132, "MAE": 73.0465},
    "svr": {"RMSE": 191.7369, "MAE": 156.4849},
    "var": {"RMSE": 674.1517, "MAE": 667.3426},
}
NOTES = (
    "Errors are in billions of dollars of GDP at current prices, on revised data.",
    "Its protocol: levels, with a random quarter of the sample held out. The paper does not say "
    "that it shuffles, but its splitter does by default. Its VAR forecasts the last four quarters.",
    "Time order: growth, for each of the last 25% of quarters, given that quarter's inputs and the "
    f"previous level; refitted every {REFIT_QUARTERS} quarters. The VAR and LSTM see only earlier "
    "quarters. Naive: the previous level, grown at the mean rate so far.",
    "A quarter's house prices come out after its GDP, which flatters the regressions a little.",
    "Reduced grids: the models' default grids, 5 folds for the paper's 10 (3 in time order), and "
    "full-batch LSTM training over windows of 2, 4 and 8.",
)
Scores = dict[str, float]


def experiment(past: Past, *, seed: int, jobs: int, progress: Callable[[str], None]) -> Study:
    known = through(past.as_of(past.day), pd.Period("2023Q2"))
    known.require(*SERIES)
    levels = panel(LEVELS, known, "Q").loc["1973":].dropna()
    test = levels.index[-round(len(levels) * TEST_SHARE) :]
    common: dict[str, Any] = {"series": "GDP", "annualised": False, "since": levels.index[0].year}
    lstm, var = Lstm(**common, seed=seed), Var(**common, inputs=CHANGES)
    estimators: tuple[Estimator, ...] = ("boosting", "xgboost", "svr")
    regressions = {
        name: Regression(**common, inputs=CHANGES, estimator=name, select=True, seed=seed)
        for name in estimators
    }
    tasks: dict[str, Callable[[], Any]] = {"lstm": partial(_lstm, lstm, known, levels, test)}
    tasks |= {name: partial(_regression, m, known, levels, test) for name, m in regressions.items()}
    tasks["var"] = partial(_var, var, known, levels, test)
    results = run_all(tasks, jobs, progress)

    growth = lstm.growth(known).loc[levels.index[0] :]
    naive = _level_errors(known, lstm.shown(growth.expanding().mean().shift())[test])
    rows = [
        row
        for name, reported in REPORTED.items()
        for row in side_by_side(
            {"model": name}, reported, results[name][0], results[name][1], naive
        )
    ]
    split = [
        {"model": name, "shuffled": results[name][0]["RMSE"], "unshuffled": results[name][2]}
        for name in regressions
    ]
    span = f"Sample {levels.index[0]} to {levels.index[-1]}; time-ordered test from {test[0]}."
    tables = {"Errors": pd.DataFrame(rows), "RMSE on levels, by split": pd.DataFrame(split)}
    return Study("US GDP by machine learning", tables, (span, *NOTES))


def _level_errors(known: Known, growth: pd.Series) -> Scores:
    gdp = by_period(known.series["GDP"], "Q")
    return errors(gdp[growth.index], gdp.shift()[growth.index] * (1 + growth / 100))


def _in_time_order(model: GrowthModel, known: Known, test: pd.PeriodIndex) -> Scores:
    return _level_errors(known, rolling(model, known, test, refit_every=REFIT_QUARTERS))


def _regression(
    model: Regression, known: Known, levels: pd.DataFrame, test: pd.PeriodIndex
) -> tuple[Scores, Scores, float]:
    from sklearn.model_selection import KFold, train_test_split

    def on_levels(shuffle: bool) -> Scores:
        seen, held = train_test_split(
            levels, test_size=len(test), shuffle=shuffle, random_state=model.seed
        )
        trained = model.train(seen.drop(columns="GDP"), seen["GDP"], KFold(5) if shuffle else None)
        return errors(held["GDP"], trained.predict(held))

    return on_levels(True), _in_time_order(model, known, test), on_levels(False)["RMSE"]


def _lstm(
    model: Lstm, known: Known, levels: pd.DataFrame, test: pd.PeriodIndex
) -> tuple[Scores, Scores]:
    runs = windows(levels["GDP"], max(model.windows) + 1)
    runs = np.random.default_rng(model.seed).permutation(runs)
    network = model.model_copy(update={"epochs": 1000}).train(runs[len(test) :])
    held = runs[: len(test)]
    return errors(held[:, -1], network.predict(held[:, :-1])), _in_time_order(model, known, test)


def _var(
    model: Var, known: Known, levels: pd.DataFrame, test: pd.PeriodIndex
) -> tuple[Scores, Scores]:
    origin = levels.index[-5]
    then = through(known, origin)
    as_published = model.model_copy(update={"inputs": LEVELS[1:], "outlier_limit": 0})
    forecasts = as_published.forecast(as_published.fit(Snapshot(then)), then)
    path = levels["GDP"][origin] * np.cumprod([1 + each.value / 100 for each in forecasts])
    return errors(levels["GDP"].tail(4), path), _in_time_order(model, known, test)
