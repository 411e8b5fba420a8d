"""`nowcast evaluate inflation`, on made-up vintages and on the real ones."""

from datetime import timedelta
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from monitor import environment
from monitor.clock import end_of
from monitor.config.load import load
from monitor.errors import UsageError
from monitor.evaluation.peers import read_inflation
from monitor.service.forecast import open_models
from tests.monitor.test_commands import command

EXAMPLE = environment.packaged("examples/inflation.toml")
CONFIG = """
series.CPI = { frequency = "monthly", lag_days = 14 }
models.cpi = { kind = "inflation", series = "CPI" }
"""
HEADER = "target_month,date,measure,nowcast_mom_pct\n"


def new_desk(folder, config_file):
    return SimpleNamespace(home=folder / "home", config_file=config_file, mirror=folder)


def evaluate(desk, *arguments):
    return command(desk, "evaluate", "inflation", "--jobs", 1, "--json", *arguments)


def scores(rows, days):
    return {row["forecaster"]: row for row in rows if row["days to release"] == days}


@pytest.fixture(scope="module")
def made_up(tmp_path_factory):
    """Each month is first printed 0.1% too high, and corrected a month later."""
    folder = tmp_path_factory.mktemp("inflation")
    desk = new_desk(folder, folder / "config.toml")
    desk.config_file.write_text(CONFIG)
    months = pd.date_range("2010-01-01", "2016-12-01", freq="MS")
    rows, calls = [], []
    for month, level in zip(months, 100 * 1.002 ** np.arange(len(months)), strict=True):
        release = month + pd.DateOffset(months=1, days=11)
        rows.append(("CPI", month, release + pd.DateOffset(months=1), level))
        rows.append(("CPI", month, release, level * 1.001))
        for days, call in ((15, 0.1), (1, 0.25), (0, 9)):
            calls.append(f"{month:%Y-%m},{release - timedelta(days):%Y-%m-%d},CPI,{call}\n")
    table = pd.DataFrame(rows, columns=["series", "period", "vintage", "value"])
    table.to_csv(folder / "vintages.csv", index=False)
    (folder / "peer.csv").write_text(HEADER + "".join(calls))
    command(desk, "import", folder / "vintages.csv")
    return desk


def test_each_forecaster_is_scored_on_the_first_release_as_it_stood_that_day(made_up):
    span = "--from", "2015-01-01", "--to", "2016-01-31"
    result = evaluate(made_up, *span, "--peers", made_up.mirror / "peer.csv")
    rows, first_release = result["tables"]["cpi (CPI), 2015-01 to 2015-12"], 0.3002
    eve = scores(rows, 1)
    assert eve["cpi"]["months"] == 12
    assert eve["Cleveland Fed"]["RMSE"] == pytest.approx(first_release - 0.25)
    assert eve["12-month mean"]["RMSE"] == pytest.approx(0.1002 * 11 / 12)
    assert scores(rows, 10)["Cleveland Fed"]["RMSE"] == pytest.approx(first_release - 0.1)
    assert "Cleveland Fed" not in scores(rows, 20)
    assert "Real time: every forecast read the vintages of its own day." in result["notes"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("quarter,gdpnow_final\n2020Q1,1\n", "it needs one `target_month` column"),
        (HEADER + "2020-01,yesterday,CPI,0.1\n", "yesterday"),
        (HEADER + "2020-01,2020-02-01,CPI,high\n", "high"),
        (HEADER + "2020-01,2020-02-01,CPI,inf\n", "a number is infinite"),
        ("", "No columns"),
    ],
)
def test_a_bad_table_of_peers_is_refused_with_the_cause(tmp_path, text, message):
    (tmp_path / "peer.csv").write_text(text)
    with pytest.raises(UsageError, match=f"{message}.*--peers takes"):
        read_inflation(tmp_path / "peer.csv")


@pytest.fixture(scope="module")
def real(real_data, tmp_path_factory):
    desk = new_desk(tmp_path_factory.mktemp("real_inflation"), EXAMPLE)
    command(desk, "import", real_data / "inflation/prices_2013_2022.parquet")
    for id in load(EXAMPLE).series:
        command(desk, "import", real_data / f"inflation/{id}.csv")
    return desk


def test_on_the_eve_of_release_each_nowcast_beats_the_cleveland_fed(real, real_data):
    peers = real_data / "inflation/cleveland_calls.csv"
    result = evaluate(real, "--from", "2017-01-01", "--peers", peers)
    *by_model, covered = result["tables"].values()
    limits = {"cpi": 0.185, "core_cpi": 0.195, "pce": 0.071, "core_pce": 0.085}
    for (name, limit), rows in zip(limits.items(), by_model, strict=True):
        eve = scores(rows, 1)
        assert eve[name]["months"] >= 70 and eve[name]["RMSE"] <= limit
        assert (
            eve[name]["RMSE"] < eve["Cleveland Fed"]["RMSE"] < 1.01 * eve["12-month mean"]["RMSE"]
        )
    for row in covered:
        if row["days to release"] == 1:
            assert 0.71 <= row["in 80% range"] <= 0.88  # Core CPI's is one month short of 72%.
    assert any("CUSR0000SAH1" in note and "hindsight" in note for note in result["notes"])


@pytest.mark.parametrize("release", ["2017-01-18", "2019-04-10", "2021-02-10", "2022-07-13"])
def test_the_parts_of_the_cpi_are_first_read_on_its_release_day(real, release):
    """The 10th is the earliest that the CPI has come out, and the 18th among the latest."""
    day, parts = pd.Timestamp(release), load(EXAMPLE).releases["cpi"].series
    with open_models(real.home, load(EXAMPLE)) as runner:
        for days_before, months_back in ((1, 2), (0, 1)):
            moment = end_of(day.date() - timedelta(days_before))
            forecast = runner.as_of(moment, ["pce"]).current("pce")
            read = {r.through for r in forecast.readings if r.series in parts}
            assert read == {(day.to_period("M") - months_back).start_time.date()}
            assert not forecast.absent
