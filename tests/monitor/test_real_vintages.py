"""The GDP nowcast on true vintages."""

import shutil
from datetime import datetime

import numpy as np
import pandas as pd
import pytest

from monitor import environment
from monitor.clock import end_of
from monitor.service.forecast import open_models
from tests.processes import Nowcast

TABLE = "vintages/us_weekly_2016_2022.parquet"


@pytest.fixture(scope="module")
def weekly(real_data, tmp_path_factory):
    nowcast = Nowcast(tmp_path_factory.mktemp("weekly") / "home")
    nowcast("import", real_data / TABLE)
    return nowcast


def test_the_last_call_before_each_release_is_as_good_as_an_accounting_bridge(weekly, real_data):
    peers = pd.read_csv(real_data / "peers/gdp_by_quarter.csv", index_col="quarter").loc[
        "2017Q1":"2022Q3"
    ]
    peers = peers[~peers.index.str.startswith("2020")]
    with open_models(weekly.home, environment.config(None, weekly.home)) as runner:
        days = [end_of(datetime.fromisoformat(day).date()) for day in peers["test_date"]]
        calls = [runner.as_of(day, ["gdp"]).current("gdp") for day in days]
    assert [call.target for call in calls] == list(peers.index) and len(calls) == 19
    assert np.sqrt(np.mean((peers["first_release"] - [call.value for call in calls]) ** 2)) <= 1.18


def test_a_change_in_the_nowcast_splits_exactly_and_the_absent_recession_model_says_why(weekly):
    explained = weekly.json("explain", "--from", "2019-06-07", "--to", "2019-07-19")
    gdp = explained["gdp"]
    assert sum(part["change"] for part in gdp["parts"]) == pytest.approx(
        gdp["to"] - gdp["from"], abs=1e-6
    )
    assert {part["cause"] for part in gdp["parts"]} == {"new_data", "revision", "refit"}
    assert explained["recession"] is None and "no data for" in explained["recession_reason"]


def test_polling_and_importing_in_either_order_never_splices_two_base_years(
    weekly, real_data, tmp_path
):
    config = tmp_path / "config.toml"
    config.write_text('series.PCEC96 = { source = "fred", frequency = "monthly" }')
    settings = {"NOWCAST_CONFIG": config, "NOWCAST_MIRROR": real_data / "mirror"}
    imported_first, polled_first = (
        Nowcast(tmp_path / "a", **settings),
        Nowcast(tmp_path / "b", **settings),
    )
    shutil.copytree(weekly.home, imported_first.home)
    for nowcast in (imported_first, polled_first):
        nowcast("run", "--once")
    polled_first("import", real_data / TABLE)
    assert "Nothing new" in imported_first("import", real_data / TABLE).stdout

    published = pd.read_csv(real_data / "mirror/PCEC96.csv")["PCEC96"].tolist()
    for nowcast in (imported_first, polled_first):
        latest = nowcast.rows(
            "SELECT value FROM observations WHERE series = 'PCEC96' ORDER BY period"
        )
        assert [value for (value,) in latest] == published
    for day in ("2018-07-20", "2018-08-10", "2022-12-30"):
        query = f"FROM observations_as_of('{day}') WHERE series = 'PCEC96' ORDER BY period"
        assert imported_first.rows(query) == polled_first.rows(query) == weekly.rows(query) != []
