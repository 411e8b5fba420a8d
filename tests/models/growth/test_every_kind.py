import pickle
from dataclasses import replace

import pandas as pd
import pytest

from models.base import ModelError, categorise
from models.growth.arima import Arima
from models.growth.factor import DynamicFactor
from models.growth.lstm import Lstm
from models.growth.monthly import MonthlyNowcast
from models.growth.regression import Regression
from models.growth.sax import SaxVsm
from models.growth.var import Var
from models.papers.history import Snapshot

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
    return lambda **more: request.param(series="GDP", **KINDS[request.param], **more)


def test_a_stored_fit_explains_the_first_unpublished_quarter_on_any_day(build, economy):
    model = build()
    fit = pickle.loads(pickle.dumps(model.fit(Snapshot(economy))))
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
