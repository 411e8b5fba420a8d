"""The packaged config on the publishers' real files."""

import re
from datetime import datetime

import duckdb
import pandas as pd
import pytest

from monitor import environment
from monitor.service.forecast import open_models
from tests.desk import with_week
from tests.processes import Nowcast
from tests.standins import Publishers, text_of

ADS = "ADS_Index_Most_Current_Vintage.xlsx"
COUNTS = "SELECT (SELECT count(*) FROM vintages), (SELECT count(*) FROM forecasts), (SELECT count(*) FROM alerts)"


@pytest.fixture(scope="module")
def mirrored(real_data, tmp_path_factory):
    nowcast = Nowcast(tmp_path_factory.mktemp("real") / "home", NOWCAST_MIRROR=real_data / "mirror")
    nowcast.first_pass = nowcast("run", "--once").stdout
    return nowcast


def test_one_pass_sends_one_summary_and_a_second_stores_and_sends_nothing(mirrored):
    assert mirrored.rows("SELECT kind, status FROM alerts") == [("summary", "printed")]
    assert "Stale inputs: ADS, NFCI, DGS10, DTB3" in mirrored.first_pass
    before = mirrored.rows(COUNTS)
    assert "Alert " not in mirrored("run", "--once").stdout
    assert mirrored.rows(COUNTS) == before


def test_status_says_what_is_stale_and_what_the_nowcast_did_without(mirrored):
    status = mirrored.json("status")
    assert status["recession"]["stale"] and set(status["model_errors"]) == {"core_cpi", "core_pce"}
    inflation = status["inflation"]
    assert inflation["core_cpi"] is None and inflation["core_cpi_reason"] == "no data for CPILFESL"
    assert 0 < inflation["cpi"]["change"] < 0.6 and 1 < inflation["pce"]["yearly"] < 6
    assert status["gdp"]["quarter"] == "2026Q2" and "BOPTIMP" in status["gdp"]["absent"]


@pytest.mark.parametrize(("day", "low", "high"), [("2008-10-31", 0.8, 1), ("2013-06-28", 0, 0.15)])
def test_a_past_day_reads_as_it_should_adds_up_and_matches_the_weekly_history(
    mirrored, day, low, high
):
    recession = mirrored.json("forecast", "--as-of", day)["recession"]
    assert low < recession["probability"] <= high and recession["pseudo_real_time"]
    assert recession["base"] + sum(recession["contributions"].values()) == pytest.approx(
        recession["probability"], abs=1e-9
    )
    stored = mirrored.rows(
        f"SELECT value FROM forecasts WHERE model = 'recession_pool' AND replayed AND as_of::DATE = '{day}'"
    )
    assert stored == [(pytest.approx(recession["probability"], abs=1e-9),)]


def test_explain_gives_each_input_the_sign_of_its_readings_on_stored_days_and_others(mirrored):
    for start, end in (("2019-06-07", "2021-06-04"), ("2019-06-08", "2021-06-05")):
        found = mirrored.json("explain", "--from", start, "--to", end)["recession"]
        parts = {part["input"]: part["change"] for part in found["parts"]}
        assert parts["nfci"] < 0 and parts["spread"] < 0 and -0.2 < parts["ads"] < 0


def test_the_pool_and_the_models_beside_it_have_a_weekly_history_from_1985(mirrored):
    found = mirrored.rows(
        "SELECT model, year(min(as_of)), count(*) > 2150 FROM forecasts WHERE replayed GROUP BY 1 ORDER BY 1"
    )
    assert found == [
        ("cpi", 2017, False),
        ("network", 1985, True),
        ("probit", 1985, True),
        ("recession_pool", 1985, True),
    ]


def test_an_ads_of_late_2008_still_reads_as_a_recession(mirrored):
    scenario = mirrored.json("whatif", "ads=-3")
    assert scenario["models"]["probit"]["probability"] > 0.8
    assert scenario["recession"]["probability"] > 0.6
    assert scenario["baseline"]["recession"]["probability"] < 0.2


def test_the_worker_finds_that_the_pool_beats_the_probit_and_the_long_run_rate(mirrored):
    query = (
        "SELECT model, score, baseline_score, high_calls_true / high_calls FROM headline_records"
    )
    records = {model: rest for model, *rest in mirrored.rows(query)}
    pool, baseline, share_true = records["recession_pool"]
    assert pool < 0.1 < records["probit"][0] < baseline and share_true >= 0.75
    assert all(records[lens][0] > pool for lens in ("credit", "labour", "housing"))
    assert records["gdp_pool"][0] is None


def test_the_default_rules_are_tripped_before_each_recession_and_interrupt_rarely(mirrored):
    replay = mirrored.json("replay")
    for recession in ("1990-07", "2001-03", "2007-12", "2020-02"):
        assert replay["rules"]["watch_level"]["tripped_months"][recession] > 3
    assert max(replay["posts_by_year"].values()) <= 12


def test_a_daemon_turns_real_releases_into_one_release_each_and_a_stress_into_one_post(
    real_data, tmp_path, slack
):
    def earlier(name):
        return (real_data / "earlier" / name).read_bytes()

    latest = {path.name: path.read_bytes() for path in (real_data / "mirror").iterdir()}
    rounds = [
        {
            ADS: earlier("ADS_2019-02-01.xlsx"),
            "NFCI.csv": earlier("NFCI_2025-07.csv"),
            "GDPC1.csv": earlier("GDPC1_2025-08.csv"),
        },
        {ADS: earlier("ADS_2025-10-23.xlsx"), "GDPC1.csv": earlier("GDPC1_2026-06-09.csv")},
        latest,
    ]
    config = (
        environment.packaged("config.toml").read_text().replace("history_from", "# history_from")
    )
    for series in ("NFCI", "GDPC1"):
        config = config.replace(f"\n{series} = {{ ", f'\n{series} = {{ schedule = "ads", ')
    config = re.sub(r"(?m)^ads = .*", "ads = { otherwise_seconds = 1 }", config)
    (tmp_path / "config.toml").write_text(config)
    counts = "SELECT count(*) FROM releases WHERE series IN ('ADS', 'GDPC1', 'NFCI') GROUP BY series ORDER BY series"
    with Publishers(latest | rounds[0]) as publishers:
        nowcast = Nowcast(
            tmp_path / "home",
            NOWCAST_CONFIG=tmp_path / "config.toml",
            NOWCAST_MIRROR=publishers.url,
            **slack.webhook,
        )
        with nowcast.daemon():
            for files, expected in zip(rounds, [(1, 1, 1), (2, 2, 1), (3, 3, 2)], strict=True):
                publishers.files |= files
                nowcast.wait_for(
                    lambda expected=expected: tuple(n for (n,) in nowcast.rows(counts)) == expected
                )
            posts = len(slack.posts)
            with duckdb.connect(nowcast.home / "history.duckdb", read_only=True):
                publishers.files["NFCI.csv"] = with_week(latest["NFCI.csv"], 2.0)
                nowcast.wait_for(lambda: len(slack.posts) > posts)
    (post,) = slack.posts[posts:]
    assert "Cause: NFCI for the week to" in text_of(post)
    assert len(nowcast.rows("FROM rule_events WHERE alert = (SELECT max(id) FROM alerts)")) >= 3
    assert nowcast.rows(counts) == [(3,), (3,), (3,)]


def test_revised_data_flatters_the_replay_of_march_2020(mirrored, real_data):
    published = pd.read_csv(
        real_data / "earlier/ADS_latest_value_by_vintage_2020H1.csv", index_col="vintage"
    )
    published.index = pd.to_datetime(published.index, format="ADS_INDEX_%m%d%y")
    last, moment = published.loc[:"2020-03-06"].iloc[-1], datetime(2020, 3, 6, 23)
    week = pd.Series(
        last["last_value"], pd.date_range(end=last["last_date"].replace(":", "-"), periods=7)
    )
    with open_models(mirrored.home, environment.config(None, mirrored.home)) as runner:
        probit = runner.forecaster("probit")
        revised, then = (
            probit.answer(moment, overrides=ads).forecasts[0].value for ads in (None, {"ADS": week})
        )
    assert revised > 0.99 and then == pytest.approx(0.48, abs=0.03)
