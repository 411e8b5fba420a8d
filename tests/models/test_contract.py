"""What the pipeline relies on, for every kind of model."""

import pickle
from functools import cache

import pandas as pd
import pytest

from models.base import ModelError, Snapshot
from models.registry import MODELS
from monitor import environment
from monitor.config.load import load
from tests.desk import economy

GDP = {"series": "GDPC1"}
MARKETS = {"inputs": {"ads": {"series": "ADS"}, "nfci": {"series": "NFCI"}}}
NOWCAST = load(environment.packaged("config.toml")).models["gdp"].model.model_dump()
SAMPLES = {
    "probit": MARKETS,
    "network": MARKETS,
    "probit_average": {**MARKETS, "members": [["ads"], ["nfci"]]},
    "sahm": {"series": "UNRATE"},
    "gdp_nowcast": NOWCAST,
    "pooled_gdp": {"own": "gdp", "nowcast": NOWCAST},
    "pooled_recession": {
        "weights": {"markets": 2, "activity": 1},
        "members": {"markets": MARKETS, "activity": {"inputs": {"ads": {"series": "ADS"}}}},
    },
    "simple_gdp": GDP,
    "monthly_nowcast": {**GDP, "indicator": "INDPRO"},
    "inflation": {"series": "CPIAUCSL", "parts": {"CPIAUCSL": {"CPILFESL": 0.8}}},
    "dynamic_factor": {**GDP, "inputs": ["INDPRO", "PAYEMS"]},
    "regression": {**GDP, "inputs": ["INDPRO", "PAYEMS"], "estimator": "ridge"},
    "var": {**GDP, "granger": 1, "inputs": ["INDPRO", "PAYEMS"]},
    "arima": GDP,
    "sax_vsm": GDP,
    "lstm": {**GDP, "epochs": 5},
}


@cache
def known(day):
    series = {**economy().series, "UNRATE": 5 - economy().series["GACDFSA066MSFRBPHI"] / 20}
    ends = {
        id: day - pd.DateOffset(months=4 if len(values) < 200 else 1)
        for id, values in series.items()
    }
    return Snapshot(day, {id: values.loc[: ends[id]] for id, values in series.items()})


class RealTimeData:
    day = pd.Timestamp("2021-03-31")

    def as_of(self, day):
        assert day <= self.day
        return known(day)

    def vintage_days(self, series):
        return []


@pytest.mark.parametrize("kind", [kind for kind in MODELS if kind != "lstm"])
def test_a_model_keeps_the_contract(kind):
    """The LSTM's turn is in growth/test_every_kind.py, which loads TensorFlow."""
    check_contract(kind)


def check_contract(kind):
    model = MODELS[kind](**SAMPLES[kind])
    assert MODELS[kind].model_validate_json(model.model_dump_json()) == model
    fresh = model.fit(RealTimeData())
    fit = pickle.loads(pickle.dumps(fresh))
    before, after = (known(pd.Timestamp(day)) for day in ("2021-05-10", "2021-06-10"))
    after = Snapshot(after.day, {id: after.series[id] for id in model.reads})
    was, news = (
        {f.target: f.value for f in model.forecast(fit, before)},
        model.news(fit, before, after),
    )
    forecasts = model.forecast(fit, after)
    assert forecasts == model.forecast(fresh, after)
    for forecast in forecasts:
        assert forecast.contributions or forecast.readings
        assert set(forecast.contributions) <= set(model.terms) and set(forecast.measures) <= set(
            model.measures
        )
        assert (forecast.category is None) == (model.quantity == "probability")
        if forecast.contributions:
            assert forecast.base + sum(forecast.contributions.values()) == pytest.approx(
                forecast.value, abs=1e-6
            )
        if forecast.target in was:
            assert sum(part.change for part in news[forecast.target]) == pytest.approx(
                forecast.value - was[forecast.target], abs=1e-9
            )
    with pytest.raises(ModelError, match="no data for"):
        model.forecast(fit, Snapshot(after.day, {}))
