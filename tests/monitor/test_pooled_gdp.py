"""The pooled GDP headline, from the config to the commands."""

import json
from datetime import datetime

import pandas as pd
import pytest

from models.growth.gdp.nowcast import GdpNowcast
from monitor.config.load import load
from monitor.forecasting import scoring
from monitor.service.forecast import open_models
from tests.monitor.test_evaluate import evaluate, nowcast, vintages

CONFIG = """
headline = { gdp = "pooled", gdp_peers = ["GDPNOW"] }
series.GDPC1 = { frequency = "quarterly", lag_days = 30 }
series.GDPNOW = { frequency = "quarterly", lag_days = 0 }
models.pooled = { kind = "pooled_gdp", own = "gdp" }
models.gdp = { kind = "gdp_nowcast" }
rules.move = { kind = "move", model = "gdp", by = 1.0, days = 7 }
"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home, (table, first) = tmp_path_factory.mktemp("home"), vintages()
    call = [("GDPNOW", pd.Timestamp("2015-10-01"), pd.Timestamp("2016-01-05"), first["2015Q4"])]
    pd.concat([table, pd.DataFrame(call, columns=table.columns)]).to_csv(
        home / "t.csv", index=False
    )
    (home / "config.toml").write_text(CONFIG)
    nowcast(home, "import", home / "t.csv")
    return home


def test_the_headline_takes_in_the_peer_only_while_its_call_is_recent(home):
    days = ("2016-01-04", "2016-01-19", "2016-01-20")
    before, during, after = (
        json.loads(nowcast(home, "forecast", "--as-of", day, "--json").stdout)["gdp"]["growth"]
        for day in days
    )
    assert during == pytest.approx((before + vintages()[1]["2015Q4"]) / 2)
    assert after == before != during


def test_the_pool_and_our_own_model_share_one_fit_and_are_scored_side_by_side(home, monkeypatch):
    fitted, fit = [], GdpNowcast.fit
    monkeypatch.setattr(GdpNowcast, "fit", lambda self, past: fitted.append(1) or fit(self, past))
    nowcast(home, "forecast", "--as-of", "2016-01-19", "--json")
    assert len(fitted) == 1
    tables, notes = evaluate(home, "gdp", "--from", "2016-01-01")
    scores = tables["By days to release, without 2020"].set_index(["days to release", "forecaster"])
    errors = scores.loc[22, "RMSE"]
    assert [errors["pooled"], errors["GDPNOW"]] == pytest.approx([errors["gdp"] / 2, 0])
    assert "`pooled` takes in GDPNOW" in notes


def test_the_pool_reuses_our_own_forecast_and_news(home, monkeypatch):
    runs, so_far, run = [], {}, GdpNowcast.forecast_members
    monkeypatch.setattr(GdpNowcast, "forecast_members", lambda *on: runs.append(1) or run(*on))
    with open_models(home, load(home / "config.toml")) as runner:
        for model in ("pooled", "gdp"):
            before = runner.answer(model, datetime(2016, 1, 6)).forecasts
            assert runner.answer(model, datetime(2016, 1, 19), before).forecasts
            so_far[model] = len(runs)
    assert so_far["gdp"] == so_far["pooled"] > 0


def test_the_workers_record_is_the_evaluations(home, monkeypatch):
    monkeypatch.setattr(scoring, "FEWEST_QUARTERS", 1)
    monkeypatch.setattr(scoring, "MOST_QUARTERS", 1)
    with open_models(home, load(home / "config.toml")) as runner:
        pooled, own = scoring.gdp_records(runner.forecaster("pooled"), datetime(2024, 1, 1), print)
    start = pd.Period(pooled.first_period).start_time + pd.Timedelta(days=35)
    tables, _ = evaluate(home, "gdp", "--from", f"{start:%Y-%m-%d}")
    scores = next(iter(tables.values())).set_index("forecaster")["RMSE"]
    assert (own.model, own.calls, own.periods) == ("gdp", 4, 1)
    assert [pooled.score, own.score, own.baseline_score] == pytest.approx(
        scores[["pooled", "gdp", scoring.NAIVE_MEAN]].tolist()
    )
