"""The pooled GDP headline, from the config to the commands."""

import json

import pandas as pd
import pytest

from models.growth.gdp.nowcast import GdpNowcast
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
