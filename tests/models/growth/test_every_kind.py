"""Every test that trains the LSTM is in this file, so that one process loads TensorFlow."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from models.accuracy import rmse
from models.base import ModelError, categorise
from models.growth.arima import Arima
from models.growth.dynamic_factor import DynamicFactor
from models.growth.lstm import Lstm, _trainer
from models.growth.monthly_nowcast import MonthlyNowcast
from models.growth.regression import Regression
from models.growth.sax_vsm import SaxVsm
from models.growth.timeseries import windows
from models.growth.var import Var
from models.papers import us
from models.papers.single_vintage import SingleVintage
from tests.models.papers.made_up import united_states
from tests.models.test_contract import check_contract

INPUTS = ["JOBS", "OUTPUT"]
KINDS = {
    MonthlyNowcast: {"indicator": "MONTHLY"},
    DynamicFactor: {"inputs": INPUTS},
    Regression: {"inputs": INPUTS, "search": False},
    Var: {"inputs": INPUTS, "granger": 1},
    Arima: {},
    SaxVsm: {},
    Lstm: {"epochs": 20, "windows": [2, 3]},
}


@pytest.fixture(params=KINDS, ids=lambda kind: kind.__name__)
def build(request):
    return lambda **more: request.param(**{"series": "GDP"} | KINDS[request.param] | more)


def test_a_fit_explains_the_first_unpublished_quarter_on_any_day(build, economy):
    model = build()
    fit = model.fit(SingleVintage(economy))
    forecasts = model.forecast(fit, economy)
    assert forecasts[0].target == "2024Q1"
    assert all(f.readings and f.category == categorise(f.value, model.band) for f in forecasts)
    assert model.forecast(fit, replace(economy, day=pd.Timestamp("2030-01-01"))) == forecasts


def test_levels_and_growth_rates_give_one_forecast(build, economy, run):
    rates = economy.with_series({"GDP": 100 * economy.series["GDP"].pct_change().dropna()})
    expected = run(build(), economy)[0].value
    assert run(build(given_as="growth"), rates)[0].value == pytest.approx(expected, abs=1e-3)


def test_an_annual_target_is_forecast_by_year(build, economy, run):
    annual = economy.with_series({"GDP": economy.series["GDP"].resample("YS").sum()})
    model = build(frequency="annual")
    assert (run(model, annual)[0].target, model.unit) == ("2024", "year on year")
    with pytest.raises(ModelError, match="GDP is annual"):
        run(build(), annual)


def test_a_monthly_price_index_is_a_target_through_configuration(build, economy, run):
    prices = economy.with_series({"CPIAUCSL": economy.series["MONTHLY"].iloc[:-1]})
    model = build(series="CPIAUCSL", frequency="monthly", annualised=False)
    published = 100 * prices.series["CPIAUCSL"].pct_change()
    forecast = run(model, prices)[0]
    assert (forecast.target, model.unit) == ("2024-01", "month on month")
    assert model.outcomes(prices)["2023-12"] == pytest.approx(published.iloc[-1])
    assert published.min() < forecast.value < published.max()
    weekly = prices.with_series({"CPIAUCSL": prices.series["CPIAUCSL"].resample("W").ffill()})
    with pytest.raises(ModelError, match="CPIAUCSL is more frequent than monthly"):
        run(model, weekly)


def test_missing_periods_shift_no_target(build, economy, run):
    gap = pd.Timestamp("2023-04-01")
    holed = economy.with_series({id: s.drop(gap) for id, s in economy.series.items()})
    assert [f.target for f in run(build(), holed)] == [f.target for f in run(build(), economy)]


def test_two_unpublished_quarters_are_both_named(build, economy, run):
    late = economy.with_series({"GDP": economy.series["GDP"].iloc[:-1]})
    assert [f.target for f in run(build(), late)[:2]] == ["2023Q4", "2024Q1"]


def test_an_absent_or_short_target_is_named(build, economy, run):
    rest = {id: s for id, s in economy.series.items() if id != "GDP"}
    with pytest.raises(ModelError, match="no data for GDP"):
        run(build(), replace(economy, series=rest))
    short = economy.with_series({id: s["2023-07":] for id, s in economy.series.items()})
    with pytest.raises(ModelError, match="GDP"):
        run(build(), short)


def test_the_lstm_keeps_the_contract():
    check_contract("lstm")


def test_the_lstm_is_seeded_and_its_arrays_reproduce_tensorflow(economy):
    model = Lstm(series="GDP", epochs=20, windows=[3])
    fit, again = model.fit(SingleVintage(economy)), model.fit(SingleVintage(economy))
    runs = windows(model.target.log_growth(economy), 3)
    assert np.array_equal(fit.predict(runs), again.predict(runs))
    network = _trainer(model.units, model.learning_rate, model.seed).network
    output = network(((runs - fit.centre) / fit.scale)[:, :, None]).numpy()[:, 0]
    assert fit.predict(runs) == pytest.approx(fit.centre + fit.scale * output, abs=1e-4)


def test_the_lstm_picks_the_window_that_holds_the_signal():
    runs = np.random.default_rng(0).normal(size=(200, 4))
    runs[:, -1] = runs[:, 0]
    assert Lstm(series="G", windows=[1, 3]).train(runs).window == 3


def test_the_us_study_scores_every_method_and_shows_that_trees_cannot_extrapolate(monkeypatch):
    monkeypatch.setattr(us, "CHANGES", us.CHANGES[:4])
    monkeypatch.setattr(us, "TUNING", {"search": False})
    monkeypatch.setattr(us, "EPOCHS_ON_LEVELS", 20)
    past, done = united_states(), []
    study = us.experiment(past, seed=0, jobs=1, progress=done.append)
    assert study.notes[0] == "Sample 2008Q1 to 2022Q4; time-ordered test from 2019Q2."
    errors = study.tables["Errors"].query("score == 'RMSE'").set_index("model")
    assert list(errors.index) == done == list(us.REPORTED)
    assert errors.notna().all(axis=None)
    gdp = past.known.series["GDP"]
    drift = gdp.shift() * np.exp(np.log(gdp).diff().expanding().mean().shift())
    assert errors["naive"].tolist() == pytest.approx([rmse((drift - gdp).tail(15))] * 5)
    assert (errors["time order"] < errors["naive"]).drop("lstm").all()
    trees = study.tables["RMSE on levels, by split"].set_index("model").loc[["boosting", "xgboost"]]
    assert (trees["unshuffled"] > 3 * trees["shuffled"]).all()
