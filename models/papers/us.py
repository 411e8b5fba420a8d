"""The US paper: VAR, SVR, boosting, XGBoost and an LSTM, scored on the level of GDP."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold, train_test_split

from models.base import RealTimeData, Snapshot
from models.evaluation_tables import Study
from models.growth.base import GrowthModel
from models.growth.estimators import Estimator
from models.growth.inputs import Predictor, panel
from models.growth.lstm import Lstm
from models.growth.regression import Regression
from models.growth.timeseries import windows
from models.growth.var import Var
from models.papers.experiments import (
    OnFinished,
    Scores,
    errors,
    fit_and_forecast,
    last_share,
    level_errors,
    rolling,
    run_all,
    side_by_side,
)
from models.papers.single_vintage import through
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
ESTIMATORS: tuple[Estimator, ...] = ("boosting", "xgboost", "svr")
TUNING: dict[str, Any] = {"select": True, "search": True}
EPOCHS_ON_LEVELS = 1000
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


@dataclass(frozen=True)
class Holdout:
    """The sample, whose last quarters are the test."""

    known: Snapshot
    levels: pd.DataFrame
    """GDP and its inputs, in the quarters that have them all."""

    @property
    def test(self) -> pd.PeriodIndex:
        return last_share(self.levels.index, TEST_SHARE)

    def score(self, growth: pd.Series) -> Scores:
        return level_errors(by_period(self.known.series["GDP"], "Q"), growth)

    def in_time_order(self, model: GrowthModel) -> Scores:
        return self.score(rolling(model, self.known, self.test, refit_every=REFIT_QUARTERS))


@dataclass(frozen=True)
class Trial:
    protocol: Scores
    time_order: Scores
    unshuffled: Scores | None = None
    """A regression's protocol again, with the last quarters held out."""


def experiment(past: RealTimeData, *, seed: int, jobs: int, progress: OnFinished) -> Study:
    known = through(past.as_of(past.day), pd.Period("2023Q2"))
    known.require(*SERIES)
    sample = Holdout(known, panel(LEVELS, known, "Q").loc["1973":].dropna())
    first, last = sample.levels.index[[0, -1]]
    target: dict[str, Any] = {"series": "GDP", "annualised": False, "since": first.year}
    lstm = Lstm(**target, seed=seed)
    tasks: dict[str, Callable[[], Trial]] = {"lstm": partial(_lstm, lstm, sample)}
    for estimator in ESTIMATORS:
        model = Regression(**target, **TUNING, inputs=CHANGES, estimator=estimator, seed=seed)
        tasks[estimator] = partial(_regression, model, sample)
    tasks["var"] = partial(_var, Var(**target, inputs=CHANGES), sample)
    drift = lstm.target.in_unit(
        lstm.target.log_growth(known).loc[first:].expanding().mean().shift()
    )
    trials, failures = run_all(tasks, jobs, progress)
    tables = _tables(trials, sample.score(drift[sample.test]))
    span = f"Sample {first} to {last}; time-ordered test from {sample.test[0]}."
    return Study("US GDP by machine learning", tables, (span, *failures, *NOTES))


def _tables(trials: dict[str, Trial], naive: Scores) -> dict[str, pd.DataFrame]:
    rows = []
    for name, trial in trials.items():
        rows += side_by_side(
            {"model": name},
            paper=REPORTED[name],
            protocol=trial.protocol,
            time_order=trial.time_order,
            naive=naive,
        )
    splits = [
        {"model": name, "shuffled": trial.protocol["RMSE"], "unshuffled": trial.unshuffled["RMSE"]}
        for name, trial in trials.items()
        if trial.unshuffled
    ]
    return {"Errors": pd.DataFrame(rows), "RMSE on levels, by split": pd.DataFrame(splits)}


def _regression(model: Regression, sample: Holdout) -> Trial:
    def on_levels(*, shuffle: bool) -> Scores:
        seen, held = train_test_split(
            sample.levels, test_size=len(sample.test), shuffle=shuffle, random_state=model.seed
        )
        trained = model.train(seen.drop(columns="GDP"), seen["GDP"], KFold(5) if shuffle else None)
        return errors(held["GDP"], trained.predict(held))

    return Trial(on_levels(shuffle=True), sample.in_time_order(model), on_levels(shuffle=False))


def _lstm(model: Lstm, sample: Holdout) -> Trial:
    runs = windows(sample.levels["GDP"], max(model.windows) + 1)
    held, seen = np.split(np.random.default_rng(model.seed).permutation(runs), [len(sample.test)])
    network = model.model_copy(update={"epochs": EPOCHS_ON_LEVELS}).train(seen)
    return Trial(errors(held[:, -1], network.predict(held[:, :-1])), sample.in_time_order(model))


def _var(model: Var, sample: Holdout) -> Trial:
    gdp = sample.levels["GDP"]
    origin = gdp.index[-1 - model.horizon]
    as_published = model.model_copy(update={"inputs": LEVELS[1:], "outlier_limit": 0})
    forecasts = fit_and_forecast(as_published, through(sample.known, origin))
    path = gdp[origin] * np.cumprod([1 + each.value / 100 for each in forecasts])
    return Trial(errors(gdp.tail(model.horizon), path), sample.in_time_order(model))
