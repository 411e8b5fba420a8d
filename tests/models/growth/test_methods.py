import json
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from models.base import ModelError, Snapshot
from models.growth.arima import Arima
from models.growth.dynamic_factor import DynamicFactor
from models.growth.estimators import GRIDS
from models.growth.monthly_nowcast import MonthlyNowcast
from models.growth.regression import Regression
from models.growth.sax_vsm import SaxVsm, VectorSpace
from models.growth.var import Var
from models.papers.single_vintage import SingleVintage, awaiting

NOISE = {"series": "NOISE", "transform": "level"}
ORACLE = """
import json, sys
from pyts.classification import SAXVSM
rows, labels, sizes = json.load(sys.stdin)
fits = [SAXVSM(window_size=a, word_size=b, n_bins=c, overlapping=False) for a, b, c in sizes]
json.dump([f.fit(rows[:60], labels).decision_function(rows[60:]).tolist() for f in fits], sys.stdout)
"""


@pytest.mark.parametrize("estimator", GRIDS)
def test_contributions_add_up_and_favour_the_real_driver(estimator, economy):
    model = Regression(series="GDP", inputs=["JOBS", NOISE], estimator=estimator, search=False)
    fit = model.fit(SingleVintage(economy))
    [forecast] = model.forecast(fit, economy)
    total = forecast.base + sum(forecast.contributions.values())
    assert total == pytest.approx(forecast.value, abs=1e-6)
    sizes = fit.explain(fit.rows.tail(20))[1].abs().mean()
    assert sizes["JOBS"] > 2 * sizes["NOISE"]


def test_selection_keeps_the_driver_and_an_absent_input_is_named(economy):
    model = Regression(series="GDP", inputs=["MONTHLY", NOISE, "GONE"], select=True)
    fit = model.fit(SingleVintage(economy))
    assert "MONTHLY" in fit.kept
    assert model.forecast(fit, economy)[0].absent == ("GONE",)


def test_a_stopped_input_is_done_without(economy, run):
    stopped = economy.with_series({"OUTPUT": economy.series["OUTPUT"][:"2020"]})
    [forecast] = run(Regression(series="GDP", inputs=["JOBS", "OUTPUT"]), stopped)
    assert forecast.absent == ("OUTPUT",)
    assert forecast.contributions["OUTPUT"] == pytest.approx(0)


@pytest.mark.parametrize(
    ("parameters", "cause"), [({"max_iter": 1}, "did not converge"), ({"alfa": 1}, "alfa")]
)
def test_a_failed_fit_gives_its_cause(parameters, cause, economy, run):
    model = Regression(
        series="GDP", inputs=["JOBS"], estimator="neural_network", parameters=parameters
    )
    with pytest.raises(ModelError, match=cause):
        run(model, economy)


def test_the_target_cannot_explain_itself():
    with pytest.raises(ValidationError, match="lag = 1"):
        Regression(series="GDP", inputs=["GDP"])


def test_quarter_on_quarter_compounds_to_annualised(economy, run):
    quarterly = MonthlyNowcast(series="GDP", indicator="MONTHLY", annualised=False)
    [small] = run(quarterly, economy)
    [large] = run(MonthlyNowcast(series="GDP", indicator="MONTHLY"), economy)
    assert (1 + small.value / 100) ** 4 == pytest.approx(1 + large.value / 100)
    assert (quarterly.unit, quarterly.band) == ("quarter on quarter", 0.125)
    assert small.measures["low80"] < small.value < small.measures["high80"]


@pytest.mark.parametrize("month", ["2023-11", "2023-12"])
@pytest.mark.parametrize(
    "model",
    [
        MonthlyNowcast(series="GDP", indicator="MONTHLY"),
        DynamicFactor(series="GDP", inputs=["MONTHLY", "JOBS"]),
    ],
    ids=["monthly", "factor"],
)
def test_a_bad_new_month_lowers_the_nowcast_and_news_says_so(model, month, economy):
    before = awaiting(economy, "GDP", pd.Period("2023Q4"), pd.Period(month) - 1)
    index = before.series["MONTHLY"]
    slump = pd.Series([0.98 * index.iloc[-1]], [pd.Timestamp(month)])
    after = before.with_series({"MONTHLY": pd.concat([index, slump])})
    fit = model.fit(SingleVintage(before))
    change = model.forecast(fit, after)[0].value - model.forecast(fit, before)[0].value
    [news] = model.news(fit, before, after)["2023Q4"]
    assert change < -0.5
    assert (news.input, news.cause, news.change) == ("MONTHLY", "new_data", pytest.approx(change))


def test_a_quarters_last_month_that_never_existed_is_read_between_its_neighbours(economy, run):
    model, index = (
        MonthlyNowcast(series="GDP", indicator="MONTHLY"),
        economy.series["MONTHLY"].copy(),
    )
    index["2023-12-01"], index["2024-01-01"] = index["2023-11-01"] * np.array([1.01, 1.01**2])
    late = economy.with_series({"GDP": economy.series["GDP"].iloc[:-1]})
    whole, holed = (
        run(model, late.with_series({"MONTHLY": s}))[0] for s in (index, index.drop("2023-12-01"))
    )
    assert holed.value == pytest.approx(whole.value)


def test_arima_recovers_an_autoregression_despite_a_shock():
    from scipy.signal import lfilter

    growth = 0.5 + lfilter([1], [1, -0.6], np.random.default_rng(0).normal(0, 0.3, 400))
    growth[300] = -25
    values = pd.Series(growth, pd.date_range("1920-01-01", periods=400, freq="QS"))
    known = Snapshot(values.index[-1], {"G": values})
    model = Arima(series="G", given_as="growth", annualised=False, max_p=1, max_q=0)
    fit = model.fit(SingleVintage(known))
    assert fit.order == (1, 1, 0)
    assert fit.parameters[0] == pytest.approx(0.6, abs=0.08)
    path = [f.value for f in model.forecast(fit, known)]
    assert path == pytest.approx(0.5 + (growth[-1] - 0.5) * 0.6 ** np.arange(1, 5), abs=0.1)


def test_arima_does_not_project_an_outlier_and_says_so(economy, run):
    gdp = economy.series["GDP"].copy()
    gdp.iloc[-1] *= 0.8
    first = run(Arima(series="GDP"), economy.with_series({"GDP": gdp}))[0]
    assert abs(first.value) < 8
    assert "2023Q4 is an outlier" in first.notes[-1]


def test_arima_refuses_a_fit_on_the_unit_circle(run):
    growth = 0.5 + (-1) ** np.arange(80) + np.random.default_rng(0).normal(0, 0.01, 80)
    values = pd.Series(growth, pd.date_range("2000-01-01", periods=80, freq="QS"))
    with pytest.raises(ModelError, match="no stable fit"):
        run(
            Arima(series="G", given_as="growth", order=(1, 1, 0)),
            Snapshot(values.index[-1], {"G": values}),
        )


def test_arima_steps_by_date_across_a_period_that_never_existed(economy):
    rates = 100 * economy.series["GDP"].pct_change().dropna()
    whole, holed = (economy.with_series({"GDP": s}) for s in (rates, rates.drop("2023-07-01")))
    model = Arima(series="GDP", given_as="growth", annualised=False, order=(2, 1, 0))
    fit = replace(model.fit(SingleVintage(whole)), mean=0.0, parameters=np.array([0.0, 0.5]))
    first, second = model.forecast(fit, holed)[:2]
    # Each quarter is half the one two before, so 2024Q1 reaches over the hole to 2023Q1.
    assert first.value == pytest.approx(rates["2023-01-01"] / 4, abs=0.005)
    assert second.value == pytest.approx(rates["2023-10-01"] / 2, abs=0.005)


def test_var_keeps_the_leading_input_and_follows_it():
    lead, noise, error = np.random.default_rng(2).normal(size=(3, 200))
    dates = pd.date_range("1970-01-01", periods=200, freq="QS")
    columns = {"G": np.roll(lead, 1) + error / 20, "LEAD": lead, "WALK": noise.cumsum()}
    known = Snapshot(dates[-1], {id: pd.Series(v, dates) for id, v in columns.items()})
    inputs = [{"series": id, "transform": "level"} for id in ("LEAD", "WALK")]
    model = Var(series="G", given_as="growth", annualised=False, inputs=inputs, granger=0.01)
    fit = model.fit(SingleVintage(known))
    assert fit.columns == ["G", "LEAD"]
    assert model.forecast(fit, known)[0].value == pytest.approx(lead[-1], abs=0.05)
    assert model.model_copy(update={"granger": 1}).fit(SingleVintage(known)).differenced == ["WALK"]


def test_sax_vsm_calls_falls_no_more_often_than_they_happen():
    quarters = pd.date_range("1960", periods=240, freq="QS")
    growth = np.random.default_rng(0).normal(0.7, 0.6, len(quarters))
    levels = pd.Series(100 * np.exp(growth.cumsum() / 100), quarters)
    model = SaxVsm(series="G")
    fit = model.fit(SingleVintage(Snapshot(quarters[160], {"G": levels.iloc[:160]})))
    calls = [model.forecast(fit, Snapshot(day, {"G": levels[:day]}))[0] for day in quarters[160:]]
    assert np.mean([call.category == "fall" for call in calls]) <= np.mean(growth < 0)


def test_sax_vsm_agrees_with_pyts():
    random = np.random.default_rng(0)
    rows, labels = random.normal(size=(100, 8)).cumsum(axis=1), random.integers(0, 3, 60)
    sizes = [(4, 4, 4), (6, 3, 5), (5, 2, 3), (7, 3, 4), (8, 4, 2)]
    oracle = subprocess.run(
        [sys.executable, "-c", ORACLE],
        input=json.dumps([rows.tolist(), labels.tolist(), sizes]),
        env={**os.environ, "NUMBA_DISABLE_JIT": "1"},
        capture_output=True,
        text=True,
        check=True,
    )
    for (window, word, alphabet), cosines in zip(sizes, json.loads(oracle.stdout), strict=True):
        bags = SaxVsm(series="G", length=8, window=window, word=word, alphabet=alphabet).bags(rows)
        classifier = VectorSpace.learn(bags[:60], labels)
        for bag, expected in zip(bags[60:], cosines, strict=True):
            counts = [bag.count(each) for each in set(bag) if each in classifier.weights]
            cosine = classifier.similarity(bag) / (np.linalg.norm(counts) or 1)
            assert cosine == pytest.approx(expected)
