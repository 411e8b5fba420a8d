"""The UK paper: ARIMA, growth or fall by ARIMA and SAX-VSM, monthly nowcasts and past downturns."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from itertools import groupby, product
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd

from models.accuracy import category_scores, class_scores, rmse
from models.base import ModelError, RealTimeData, Snapshot
from models.evaluation_tables import Study
from models.growth.arima import Arima
from models.growth.base import GrowthModel
from models.growth.dynamic_factor import DynamicFactor
from models.growth.inputs import Predictor
from models.growth.monthly_nowcast import MonthlyNowcast
from models.growth.sax_vsm import SaxVsm
from models.growth.timeseries import windows
from models.papers.experiments import (
    OnFinished,
    Rows,
    Scores,
    fit_and_forecast,
    last_share,
    level_errors,
    rolling,
    run_all,
    side_by_side,
)
from models.papers.single_vintage import through
from models.periods import by_period, last_month

NAMES = {"ABMI": "GDP", "L2NC": "services", "L2KX": "manufacturing", "L2N8": "construction"}
MONTHLY = ("ECY2", "ECYC", "ECY6", "ECY9")
SERIES = (*NAMES, *MONTHLY)
PAPER_DAY = pd.Timestamp("2021-02-28")
TEST_SHARE = 0.3
SETTINGS: dict[str, Any] = {"annualised": False, "band": 0, "since": 1997}
NOWCASTS: dict[str, tuple[GrowthModel, str, int]] = {
    "monthly nowcast": (MonthlyNowcast(series="ABMI", indicator="ECY2", **SETTINGS), "1998Q1", 1),
    "dynamic factor": (
        DynamicFactor(
            series="ABMI", inputs=tuple(Predictor(series=s) for s in MONTHLY), **SETTINGS
        ),
        "2001Q1",
        4,
    ),
}
"""Each model, the first quarter that it is scored on, and the quarters between refits."""
ORDERS = tuple(product(range(3), (1, 2), range(3)))
SAX_SIZES = tuple(
    {"length": length, "window": window, "word": word, "alphabet": alphabet}
    for length, window, word, alphabet in product(range(3, 7), *[range(2, 7)] * 3)
    if word <= window <= length
)
ARIMA_SCORES = ("RMSE", "MAPE", "recall", "precision", "F1")
REPORTED_ARIMA = {
    "ABMI": (27202.4208, 0.0227, 0.8889, 0.7901, 0.8366),
    "L2NC": (42746.6305, 0.0559, 0.5185, 0.5472, 0.5266),
    "L2KX": (7898.8470, 0.0370, 0.5185, 0.5153, 0.5104),
    "L2N8": (3344.7944, 0.0489, 0.5926, 0.6442, 0.6120),
}
REPORTED_SAX = {
    "ABMI": (0.8693, 0.8872, 0.9559, 0.9007),
    "L2NC": (0.8739, 0.9167, 0.6901, 0.8482),
    "L2KX": (0.7713, 0.7500, 0.7273, 0.7967),
    "L2N8": (0.7320, 0.7366, 0.7641, 0.7330),
}
REPORTED_DEPTHS = {"1975": -5.4, "1981": -5.3, "1991": -2.0, "2009": -5.9, "2020": -21.2}
"""The depth of each downturn in percent, by the year of its trough."""
NOTES = (
    "All results are pseudo-real-time: each cuts one revised vintage back to earlier periods. "
    "Revised monthly and quarterly GDP agree more closely than their first releases did.",
    "ARIMA and SAX-VSM use 1997 to 2020 as known in February 2021, where that vintage is held, and "
    "are scored on the last 30%. The sectors are volume indices, not the paper's turnover, so "
    "their RMSE is in another unit.",
    "Its protocol: the settings that score best on the test quarters. Time order: settings chosen "
    "on earlier quarters. Naive: no change in the level, and always growth.",
    "ARIMA is scored one quarter ahead on rolling origins. Reduced grids: p and q to 2 and d to 2 "
    "under its protocol, refitted yearly; SAX-VSM alphabets of 2 to 6.",
    "The nowcasts know two of the quarter's months. The factor model needs a few years to fit, so "
    "it starts in 2001; the paper reports no score for it.",
)


def experiment(past: RealTimeData, *, seed: int, jobs: int, progress: OnFinished) -> Study:
    """Rerun the paper. Nothing here is random, so `seed` changes nothing."""
    now = past.as_of(past.day)
    now.require(*SERIES)
    then = through(past.as_of(min(PAPER_DAY, past.day)), pd.Period("2020Q4"))
    then.require(*NAMES)
    tasks: dict[str, Callable[[], Rows]] = {name: partial(nowcast, name, now) for name in NOWCASTS}
    for id, name in NAMES.items():
        tasks[f"ARIMA {name}"] = partial(_arima, id, then)
        tasks[f"SAX-VSM {name}"] = partial(_sax, id, then)
        tasks[f"ARIMA {name}, a year ahead"] = partial(_year_ahead, id, then)
    results, failures = run_all(tasks, jobs, progress)

    def table(task_name: str, names: Iterable[str]) -> pd.DataFrame:
        rows = []
        for name in names:
            rows += results.get(task_name.format(name), [])
        return pd.DataFrame(rows)

    sectors = NAMES.values()
    tables = {
        "ARIMA": table("ARIMA {}", sectors),
        "SAX-VSM": table("SAX-VSM {}", sectors),
        "ARIMA's growth for the next four quarters, %": table("ARIMA {}, a year ahead", sectors),
        "Growth or fall from monthly GDP": table("{}", NOWCASTS),
        "Downturns": _downturns(then),
    }
    return Study("UK growth and fall", tables, (*failures, *NOTES))


def _downturns(known: Snapshot) -> pd.DataFrame:
    table = downturns(by_period(known.series["ABMI"], "Q"))
    if len(table):
        table.insert(2, "paper %", table["trough"].str[:4].map(REPORTED_DEPTHS))
    return table


def downturns(levels: pd.Series) -> pd.DataFrame:
    """Return each spell below the running peak that holds two or more falls in a row."""
    below, falls, rows = levels < levels.cummax(), levels.diff() < 0, []
    for _, spell in levels[below].groupby((~below).cumsum()):
        peak, trough, back = spell.index[0] - 1, spell.idxmin(), spell.index[-1] + 1
        longest = max(sum(run) for _, run in groupby(falls[spell.index]))
        if longest >= 2:
            recovery = (back - trough).n if back in levels.index else np.nan
            row = {
                "peak": str(peak),
                "trough": str(trough),
                "depth %": 100 * (spell.min() / levels.cummax()[trough] - 1),
                "longest run of falls": longest,
                "quarters from trough to recovery": recovery,
            }
            rows.append(row)
    return pd.DataFrame(rows)


def nowcast(name: str, known: Snapshot) -> Rows:
    model, first, refit = NOWCASTS[name]
    actual = model.target.in_unit(model.target.log_growth(known)).loc[first:"2023Q4"].dropna()
    calls = rolling(model, known, actual.index, refit_every=refit, inputs_through=_second_month)
    row = {
        "model": name,
        "quarters": f"{actual.index[0]} to {actual.index[-1]}",
        **category_scores(actual, calls),
        "F1, always growth": _always_growth(actual)["F1"],
        "RMSE": rmse(calls - actual),
        "RMSE, no change": rmse(actual),
    }
    return [row]


def _second_month(quarter: pd.Period) -> pd.Period:
    return last_month(quarter) - 1


def _always_growth(actual: pd.Series) -> Scores:
    return category_scores(actual, np.ones(len(actual)))


def _arima(id: str, known: Snapshot) -> Rows:
    levels = by_period(known.series[id], "Q").loc["1997":]
    test = last_share(levels.index, TEST_SHARE)
    changes = levels.diff()[test]

    def scores(growth: pd.Series) -> Scores:
        return level_errors(levels, growth) | category_scores(changes, growth)

    candidates = []
    for order in ORDERS:
        model = Arima(series=id, order=order, outlier_limit=0, **SETTINGS)
        with suppress(ModelError):  # An order that does not converge is not a candidate.
            candidates.append(scores(rolling(model, known, test, refit_every=4)))
    if not candidates:
        raise ModelError(f"no ARIMA order fits {id} before {test[0]}; load its history from 1997")
    return side_by_side(
        {"series": NAMES[id]},
        paper=dict(zip(ARIMA_SCORES, REPORTED_ARIMA[id], strict=True)),
        protocol=min(candidates, key=itemgetter("RMSE")),
        time_order=scores(rolling(Arima(series=id, **SETTINGS), known, test)),
        naive=level_errors(levels, pd.Series(0.0, test)) | _always_growth(changes),
    )


def _year_ahead(id: str, known: Snapshot) -> Rows:
    forecasts = fit_and_forecast(Arima(series=id, **SETTINGS), known)
    return [{"series": NAMES[id], **{each.target: each.value for each in forecasts}}]


def _sax(id: str, known: Snapshot) -> Rows:
    grid = [SaxVsm(series=id, outlier_limit=0, **SETTINGS | sizes) for sizes in SAX_SIZES]
    growth = grid[0].trainable(grid[0].target.log_growth(known))
    held = len(last_share(growth.index, TEST_SHARE))
    rows = []
    for p, reported in enumerate(REPORTED_SAX[id], start=1):
        tested = [_sax_scores(model, growth, p, held) for model in grid]
        earlier = growth.iloc[: -(held + p - 1)]
        checked = [_sax_scores(model, earlier, p, held // 2)["F1"] for model in grid]
        rows += side_by_side(
            {"series": NAMES[id], "p": p},
            paper={"recall": np.nan, "precision": np.nan, "F1": reported},
            protocol=max(tested, key=itemgetter("F1")),
            time_order=tested[int(np.argmax(checked))],
            naive=_always_growth(growth.rolling(p).sum().tail(held)),
        )
    return rows


def _sax_scores(model: SaxVsm, growth: pd.Series, p: int, held: int) -> Scores:
    """Score the last `held` cases, training on those whose outcome came before the first."""
    runs = windows(growth, model.length + p - 1)
    learned = model.learn(runs[: -(held + p - 1)])
    bags, _, actual = model.cases(runs[-held:])
    return class_scores(actual, list(map(learned.most_similar, bags)))
