import json
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.signal import lfilter

from models.base import ModelError
from monitor import environment
from monitor.cli import app
from monitor.config.load import load
from monitor.errors import UsageError
from monitor.evaluation.papers import PAPERS
from storage import history

MONTHS = pd.date_range("1973-01", "2015-12", freq="MS")
QUARTERS = pd.period_range("1990Q1", "2015Q4", freq="Q")
CONFIG = """
[headline]
recession = "probit"
gdp = "gdp"

[series]
signal = { frequency = "monthly", lag_days = 0 }
late = { frequency = "monthly", lag_days = 0 }
absent = { frequency = "monthly" }
USRECM = { frequency = "monthly", lag_days = 2 }
GDPC1 = { frequency = "quarterly", lag_days = 30 }

[models]
probit = { kind = "probit", inputs.signal.series = "signal" }
"$late_{$" = { kind = "probit", inputs.late.series = "late" }
blind = { kind = "probit", inputs.absent.series = "absent" }
now = { kind = "probit", horizon_months = 0, inputs.signal.series = "signal" }
gdp = { kind = "simple_gdp", index = "signal" }
own_past = { kind = "simple_gdp", index = "absent" }
"""
SPAN = ("--from", "2005-06-01", "--to", "2008-05-31")


def vintages():
    """Each quarter is first printed 28 days on, and revised up by 1% with the next."""
    random = np.random.default_rng(0)
    levels = pd.Series(100 * np.cumprod(1.006 + random.normal(0, 0.004, len(QUARTERS))), QUARTERS)
    rows, first = [], {}
    for quarter in QUARTERS[-13:]:
        known = levels[:quarter].copy()
        known.iloc[-1] /= 1.01
        day = quarter.end_time.normalize() + pd.Timedelta(days=28)
        rows += [("GDPC1", q.start_time, day, value) for q, value in known.items()]
        first[str(quarter)] = 100 * ((known.iloc[-1] / known.iloc[-2]) ** 4 - 1)
    return pd.DataFrame(rows, columns=["series", "period", "vintage", "value"]), pd.Series(first)


def monthly():
    random = np.random.default_rng(1)
    flags = pd.Series((np.arange(len(MONTHS)) % 84 >= 74).astype(float), MONTHS)
    coming = flags[::-1].rolling(13, min_periods=1).max()[::-1]
    signal = random.normal(size=len(MONTHS)) - 1.5 * coming
    table = pd.concat({"USRECM": flags, "signal": signal, "late": signal["1999-02":]})
    return (
        table.rename_axis(["series", "period"])
        .reset_index(name="value")
        .assign(vintage=datetime(2016, 1, 5))
    )


def nowcast(home, *arguments):
    given = [*map(str, arguments), "--home", str(home)]
    result = CliRunner().invoke(app, given, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def evaluate(home, *arguments, jobs=1):
    found = json.loads(nowcast(home, "evaluate", *arguments, "--json", "--jobs", jobs).stdout)
    return {k: pd.DataFrame(rows) for k, rows in found["tables"].items()}, " ".join(found["notes"])


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    (home / "config.toml").write_text(CONFIG)
    pd.concat([vintages()[0], monthly()]).to_csv(home / "table.csv", index=False)
    nowcast(home, "import", home / "table.csv")
    return home


def test_recession_models_are_scored_on_the_months_they_share_and_failures_are_named(
    home, tmp_path
):
    tables, notes = evaluate(home, "recession", *SPAN, "--figures", tmp_path)
    scores = tables["Within 12 months: scores"].set_index("model")
    assert list(scores.index) == ["probit", "$late_{$", "long-run rate"]
    assert scores.loc["probit", "Brier"] < scores.loc["long-run rate", "Brier"]
    assert list(tables["This month: scores"]["model"]) == ["now", "long-run rate"]
    assert "Within 12 months: 29 months, 2006-01 to 2008-05" in notes
    assert "This month: 36 months" in notes
    assert "`blind` never answered (last in 2008-05: no data for absent)" in notes
    assert "Pseudo-real-time: every forecast" in notes
    assert len(list(tmp_path.glob("recession-*.png"))) == 4


def test_a_backtest_says_what_forecast_as_of_says(home):
    day = "2006-03-31"
    tables, _ = evaluate(home, "recession", "--model", "probit", "--from", day, "--to", day)
    asked = json.loads(nowcast(home, "forecast", "--as-of", day, "--json").stdout)
    said = tables["Within 12 months: calibration"]["mean said"][0]
    assert said == pytest.approx(asked["recession"]["probability"], abs=1e-12)


def test_tables_are_printed_and_every_cell_is_stored(home):
    result = nowcast(home, "evaluate", "recession", "--model", "probit", *SPAN, "--jobs", 1)
    [(brier,)] = history.query(
        home,
        """SELECT arg_max(value, evaluated_at) FROM scores WHERE evaluation = 'recession'
        AND section = 'Within 12 months: scores' AND subject = 'probit' AND measure = 'Brier'""",
    )[1]
    assert f"{brier:.3f}" in result.stdout
    assert "Evaluating" in result.stderr
    assert "Evaluating" not in result.stdout


def test_the_result_does_not_depend_on_the_number_of_processes(home):
    alone, shared = (evaluate(home, "growth", "--seed", 4, jobs=jobs)[0] for jobs in (1, 2))
    assert list(alone) == list(shared)
    assert all(alone[heading].equals(shared[heading]) for heading in alone)


@pytest.mark.parametrize("command", ["growth", "gdp --from 2014-01-01"])
def test_the_seed_moves_the_bootstrap_and_not_the_score(home, command):
    first, second = (
        next(iter(evaluate(home, *command.split(), "--model", "own_past", "--seed", n)[0].values()))
        for n in (1, 2)
    )
    assert first["RMSE"].equals(second["RMSE"])
    assert not first["RMSE low"].equals(second["RMSE low"])


def test_categories_are_judged_by_one_band_throughout_a_table(home, tmp_path):
    wide = 'wide = { kind = "simple_gdp", index = "absent", band = 99 }'
    (config := tmp_path / "config.toml").write_text(CONFIG + wide)
    tables, _ = evaluate(
        home, "growth", "--model", "own_past", "--model", "wide", "--config", config
    )
    scores = tables["GDPC1, annualised: 1 ahead"].set_index("forecaster")["category F1"]
    assert scores["wide"] == scores["own_past"] < 1


def test_gdp_is_scored_against_first_releases_beside_peers(home, tmp_path):
    first = vintages()[1].iloc[1:]
    peers = pd.DataFrame({"sharp_final": first + 0.25, "blunt_mid": first - 2.0})
    peers.to_csv(tmp_path / "peers.csv", index_label="quarter")
    tables, notes = evaluate(
        home, "gdp", "--model", "own_past", "--model", "gdp", "--peers", tmp_path / "peers.csv"
    )
    last = tables["Beside peers at the last call"].set_index("forecaster")
    assert last.loc["sharp_final", ["periods", "RMSE"]].tolist() == pytest.approx([12, 0.25])
    by_days = tables["By days to release, without 2020"].set_index(
        ["days to release", "forecaster"]
    )
    assert by_days.loc[(1, "own_past"), "RMSE"] == pytest.approx(last.loc["own_past", "RMSE"])
    assert list(by_days.loc[1].index) == ["own_past", "mean of 40 quarters", "last quarter", "gdp"]
    middle = tables["Beside peers at mid-quarter"].set_index("forecaster")
    assert middle.loc["blunt_mid", "RMSE"] == pytest.approx(2)
    assert "Outcomes are the first releases" in notes


def test_a_stored_peer_is_scored_on_the_calls_that_stood_over_the_quarter(tmp_path):
    table, first = vintages()
    rows = []
    for quarter, growth in first.iloc[-4:].items():
        period = pd.Period(quarter)
        release = period.end_time.normalize() + pd.Timedelta(days=28)
        for days, miss in {71: 3, 43: 1, 22: 1, 1: 1, 0: 0}.items():
            rows.append(
                ("PEER", period.start_time, release - pd.Timedelta(days=days), growth + miss)
            )
    pd.concat([table, pd.DataFrame(rows, columns=table.columns)]).to_csv(
        tmp_path / "t.csv", index=False
    )
    config = CONFIG.replace(
        "[series]", 'gdp_peers = ["PEER"]\n[series]\nPEER.frequency = "quarterly"'
    )
    (tmp_path / "config.toml").write_text(config)
    nowcast(tmp_path, "import", tmp_path / "t.csv")
    tables, _ = evaluate(tmp_path, "gdp", "--from", "2015-02-01")
    scores = tables["At 1, 22, 43 and 71 days together, without 2020"].set_index("forecaster")
    assert list(scores.index) == ["gdp", "mean of 40 quarters", "last quarter", "PEER"]
    assert scores.loc["PEER", ["forecasts", "RMSE"]].tolist() == pytest.approx([16, 3**0.5])


def test_gdp_says_whether_it_is_in_real_time(home):
    assert (
        "Real time: every"
        in evaluate(home, "gdp", "--model", "own_past", "--from", "2015-01-01")[1]
    )
    _, notes = evaluate(home, "gdp", "--model", "own_past", *SPAN)
    assert "Pseudo-real-time: every forecast" in notes
    assert "outcomes are revised figures" in notes


def test_growth_models_stand_beside_naive_ones_that_knew_no_more(home):
    table = evaluate(home, "growth")[0]["GDPC1, annualised: 1 ahead"].set_index("forecaster")
    assert list(table.index) == ["mean of ten years", "last period", "gdp", "own_past"]
    assert set(table["periods"]) == {12}
    assert table.loc["last period", "MAE"] == pytest.approx(vintages()[1].diff().abs().mean())


def test_a_monthly_price_index_is_forecast_and_scored_from_the_config_alone(tmp_path):
    inflation = 0.2 + lfilter([1], [1, -0.8], np.random.default_rng(2).normal(0, 0.1, len(MONTHS)))
    prices = pd.Series(100 * np.cumprod(1 + inflation / 100), MONTHS, name="CPIAUCSL")
    prices.to_csv(tmp_path / "cpi.csv", index_label="date")
    (tmp_path / "config.toml").write_text("""
        series.CPIAUCSL = { frequency = "monthly", lag_days = 14 }
        [models.cpi]
        kind = "arima"
        series = "CPIAUCSL"
        frequency = "monthly"
        annualised = false
        order = [1, 1, 0]
        refit = "yearly"
    """)
    nowcast(tmp_path, "import", tmp_path / "cpi.csv")
    tables, _ = evaluate(tmp_path, "growth", "--from", "2014-01-01")
    scores = tables["CPIAUCSL, month on month: 1 ahead"].set_index("forecaster")
    assert scores.loc["cpi", "periods"] == 25
    assert scores.loc["cpi", "RMSE"] < scores.loc["mean of ten years", "RMSE"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("recession --model probbit", "Did you mean `probit`"),
        ("recession --model gdp", "`gdp` is not a recession model"),
        ("recession --model blind --from 2014-01-01", "nothing to score.*no data for absent"),
        ("recession --from 2015-06-01", "no month from 2015-06 .* has a known outcome"),
        ("recession --from 2010-01-01 --to 2009-01-01", "swap them"),
        ("gdp --from 2030-01-01", "releases run from 1990-04-30 to 2016-01-28"),
        ("gdp --to 1950-01-01", "GDPC1 has no release"),
        ("growth --from 2015-02-01 --to 2015-02-02", "GDPC1 has no release"),
        ("paper recession", r"needs SVENY10, DTB3, ADS, NFCI, which.*examples.recession\.toml"),
        ("paper uk", r"needs ABMI.*examples.uk\.toml"),
    ],
)
def test_a_request_that_cannot_be_met_says_why(home, arguments, message):
    with pytest.raises((UsageError, ModelError), match=message):
        evaluate(home, *arguments.split())


@pytest.mark.parametrize(
    "text",
    [
        "",
        "period,a_final\n2015Q1,1",
        "quarter,a\n2015Q1,1",
        "quarter,a_final\n2015Q1,high",
        "quarter,a_final\n2015Q1,inf",
        "quarter,a_final\n,1",
        "quarter,a_final\n2015Q1,1\n2015Q1,2",
        "quarter,a_final,test_date\n2015Q1,1,soon",
    ],
)
def test_a_faulty_table_of_peers_is_refused_before_the_backtest(home, tmp_path, text):
    (tmp_path / "peers.csv").write_text(text)
    with pytest.raises(UsageError, match=r"peers\.csv: .*--peers takes"):
        evaluate(home, "gdp", "--peers", tmp_path / "peers.csv")


@pytest.mark.parametrize(("paper", "example"), PAPERS.values())
def test_the_example_that_the_error_names_polls_all_of_a_papers_series(paper, example):
    config = load(environment.packaged("examples") / example)
    polled = {id for id, entry in config.series.items() if entry.source}
    assert set(paper.SERIES) <= polled
