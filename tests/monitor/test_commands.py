import json
import subprocess
import sys
from datetime import datetime

import pandas as pd
import pytest
from click.testing import CliRunner

from alerts.delivery.slack import Webhook
from alerts.track_record import RuleRecord
from monitor.cli import app
from monitor.demo import run_demo
from monitor.display import replay
from monitor.errors import UsageError
from monitor.pipeline.rule_replay import Replayed
from storage import history
from tests.desk import CONFIG, Desk
from tests.processes import Nowcast


def command(desk, *arguments, status=0):
    places = {
        "NOWCAST_HOME": desk.home,
        "NOWCAST_CONFIG": desk.config_file,
        "NOWCAST_MIRROR": desk.mirror,
    }
    env = {name: str(path) for name, path in places.items()}
    result = CliRunner().invoke(app, list(map(str, arguments)), env=env, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return json.loads(result.stdout) if "--json" in arguments else result.stdout


@pytest.fixture(scope="module")
def past(tmp_path_factory):
    """With a weekly history and one alert. Tests only read it."""
    desk = Desk(
        tmp_path_factory.mktemp("past"),
        CONFIG.replace('kind = "probit"', 'kind = "probit"\nhistory_from = 2016-01-01'),
    )
    desk.poll()
    desk.work()
    desk.add_week(0.9)
    desk.poll(days=1)
    return desk


def test_status_forecast_and_whatif_share_one_shape_and_change_nothing(past):
    before = {path: path.read_bytes() for path in past.home.rglob("*") if path.is_file()}
    for arguments in (["status"], ["forecast", "--as-of", "2019-03-01"], ["whatif", "nfci=0"]):
        found = command(past, *arguments, "--json")
        recession = found["recession"]
        assert recession["base"] + sum(recession["contributions"].values()) == pytest.approx(
            recession["probability"]
        )
        assert {"quarter", "growth", "category"} <= found["gdp"].keys()
        assert "Recession odds" in command(past, *arguments)
    assert {path: path.read_bytes() for path in past.home.rglob("*") if path.is_file()} == before


def test_a_forecast_as_of_a_live_day_is_what_was_said_that_day(past):
    said = past.rows(
        "SELECT as_of::DATE, value FROM forecasts WHERE model = 'probit' AND NOT replayed"
    )
    assert len(said) == 2
    for day, value in said:
        assert command(past, "forecast", "--as-of", day, "--json")["recession"][
            "probability"
        ] == pytest.approx(value)


def test_a_day_before_the_data_gives_null_and_the_reason(past):
    found = command(past, "forecast", "--as-of", "1950-01-01", "--json")
    assert found["recession"] is None and "no data for" in found["recession_reason"]


@pytest.mark.parametrize(
    ("start", "end"), [("2019-03-01", "2019-09-06"), ("2021-05-07", "2021-06-10")]
)
def test_explain_and_the_sql_macro_add_up_to_the_same_change(past, start, end):
    found = command(past, "explain", "--from", start, "--to", end, "--json")["recession"]
    first, last = (
        command(past, "forecast", "--as-of", day, "--json")["recession"]["probability"]
        for day in (start, end)
    )
    parts = {(part["input"], part["cause"]): part["change"] for part in found["parts"]}
    assert found["change"] == pytest.approx(last - first) == sum(parts.values())
    macro = past.rows(
        f"SELECT input, cause, change FROM explain_change('{start}', '{end}') WHERE model = 'probit'"
    )
    assert sum(change for _, _, change in macro) == pytest.approx(found["change"])


def test_explain_is_the_same_with_no_stored_history_and_in_any_order(past, tmp_path):
    spread = 'inputs.spread = { series = "spread", mean_of_last = 5 }\n'
    reordered = CONFIG.replace(spread, "").replace("\n[models.gdp]", spread + "\n[models.gdp]")
    bare, splits = Desk(tmp_path, reordered), []
    bare.poll()
    for desk in (past, bare):
        found = command(desk, "explain", "--from", "2019-06-07", "--to", "2021-06-04", "--json")
        splits.append({(p["input"], p["cause"]): p["change"] for p in found["recession"]["parts"]})
    assert splits[0] == pytest.approx(splits[1], abs=1e-9) and len(splits[0]) == 3


def test_explain_across_two_slow_fits_is_the_gap_between_the_two_forecasts(past, tmp_path):
    (tmp_path / "slow.toml").write_text(CONFIG.replace('kind = "probit"', 'kind = "network"'))
    slow, days = ["--json", "--config", tmp_path / "slow.toml"], ("2018-11-02", "2019-03-01")
    found = command(past, "explain", "--from", days[0], "--to", days[1], *slow)["recession"]
    ends = [command(past, "forecast", "--as-of", day, *slow)["recession"] for day in days]
    assert [found["from"], found["to"]] == pytest.approx([end["probability"] for end in ends])
    assert sum(part["change"] for part in found["parts"]) == pytest.approx(found["change"])
    assert "refit" in {part["cause"] for part in found["parts"]}


@pytest.mark.parametrize(
    ("change", "result"),
    [
        ("spread=-0.5", lambda was: -0.5),
        ("SPREAD=+50bp", lambda was: was + 0.5),
        ("spread=-50bp", lambda was: was - 0.5),
        ("spread-=1", lambda was: was - 1),
    ],
)
def test_whatif_sets_or_shifts(past, change, result):
    found = command(past, "whatif", change, "--json")
    was = found["baseline"]["recession"]["inputs"]["spread"]["value"]
    assert found["recession"]["inputs"]["spread"]["value"] == pytest.approx(result(was))


def test_whatif_reaches_through_a_formula_finds_where_a_rule_trips_and_warns_of_extrapolation(past):
    by_bill, by_spread = (
        command(past, "whatif", c, "--json")["recession"]["probability"]
        for c in ("DTB3=+50bp", "spread=-50bp")
    )
    assert by_bill == pytest.approx(by_spread)
    (watch,) = [
        rule
        for rule in command(past, "whatif", "nfci=-0.5", "--json")["rules"]
        if rule["rule"] == "watch"
    ]
    at_the_edge = command(past, "whatif", f"nfci={watch['at']['nfci']:.6f}", "--json")
    assert (
        watch["trips_above"] == {"nfci": True}
        and not watch["tripped"]
        and at_the_edge["recession"]["probability"] == pytest.approx(0.35, abs=0.002)
    )
    assert "outside the training range" in command(past, "whatif", "nfci=9")
    with pytest.raises(UsageError, match=r"(?i)Did you mean `nfci`"):
        command(past, "whatif", "nfcj=1")


def test_replay_finds_the_warning_before_the_simulated_recession(past):
    replayed = command(past, "replay", "--messages", "--json")
    assert [lead > 0 for lead in replayed["rules"]["watch"]["lead_months"].values()] == [True]
    assert len(replayed["messages"]) == sum(replayed["posts_by_year"].values()) > 0
    assert "revised data" in command(past, "replay", "--rule", "watch")


def test_replay_counts_no_year_in_which_a_rule_had_nothing_to_watch():
    span = datetime(2015, 1, 2), datetime(2021, 6, 4)
    record = RuleRecord([], datetime(2020, 1, 3), span[1], None)
    shown = replay.as_data(Replayed({"late": record}, span=span), messages=False)
    assert shown["posts_by_year"] == {2020: 0, 2021: 0}


def test_audit_recomputes_an_alert_and_notices_a_changed_record(desk, monkeypatch):
    desk.add_week(0.9)
    desk.poll()
    desk.add_week(-0.9)
    desk.poll()
    sha256 = desk.one("SELECT sha256 FROM releases WHERE id = 6")
    shown = command(desk, "audit", 2)
    assert sha256 in shown and '"above":0.35' in shown and shown.count(": matches.") == 2
    with desk.store.transaction() as db:
        db.execute("UPDATE raw.observations SET value = 0.5 WHERE release = 6")
    desk.store.publish()
    assert "DOES NOT MATCH.\n" in command(desk, "audit", 2, status=1)
    monkeypatch.setattr("monitor.forecasting.forecaster.code_version", lambda *kinds: "newer")
    assert "MATCH. It was made by another version" in command(desk, "audit", 2, status=1)


def test_sql_prints_json_rows_and_csv_that_is_safe_in_a_spreadsheet(past):
    query = (
        "SELECT '=1+1' AS \"@name\", -1.5 AS value, DATE '2020-01-01' AS day, 'nan'::DOUBLE AS none"
    )
    assert json.loads(command(past, "sql", query, "--format", "json")) == [
        {"@name": "=1+1", "value": -1.5, "day": "2020-01-01", "none": None}
    ]
    assert command(past, "sql", query, "--format", "csv").splitlines() == [
        "'@name,value,day,none",
        "'=1+1,-1.5,2020-01-01,nan",
    ]


def test_an_import_is_shown_first_guarded_idempotent_and_can_be_retracted(desk, tmp_path):
    file, count = (
        tmp_path / "orders.csv",
        "SELECT count(*) FROM observations WHERE series = 'orders'",
    )
    file.write_text(
        "Month;Orders\n"
        + "".join(f"{2000 + n // 12}-{n % 12 + 1:02};{100 + n},5\n" for n in range(60))
    )
    shown = command(desk, "import", file, "--series", "orders", "--dry-run")
    assert (
        all(fact in shown for fact in ("monthly", "Jan 2000 to Dec 2004", "60", "159.5"))
        and desk.one(count) == 0
    )
    assert "nowcast retract 6" in command(desk, "import", file, "--series", "orders")
    assert "Nothing new" in command(desk, "import", file, "--series", "orders")
    for name, refusal in (
        ("GDPC1", "quarterly in the config, but monthly"),
        ("USRECM", "does not look like the USRECM"),
    ):
        with pytest.raises(UsageError, match=refusal):
            command(desk, "import", file, "--series", name)
    assert desk.one(count) == 60
    command(desk, "retract", 6, "--reason", "wrong file")
    assert desk.one(count) == 0
    assert desk.rows("SELECT kind, origin FROM releases WHERE series = 'orders' ORDER BY id") == [
        ("import", "orders.csv"),
        ("retraction", "wrong file"),
    ]


def test_doctor_names_the_source_that_fails(desk):
    (desk.mirror / "DTB3.csv").write_text("<html>")
    (line,) = [
        line for line in command(desk, "doctor", status=1).splitlines() if line.startswith("DTB3")
    ]
    assert "PROBLEM" in line and "HTML" in line


def test_init_writes_where_run_looks_and_never_overwrites(tmp_path):
    nowcast = Nowcast(tmp_path / "home")
    nowcast("init", "--example", "uk")
    assert "ABMI" in (nowcast.home / "config.toml").read_text()
    assert "already exists" in nowcast("init", status=1).stderr


def test_a_pass_with_no_reading_fails_and_says_so(tmp_path):
    done = Nowcast(tmp_path / "home")("--mirror", tmp_path, "run", "--once", status=1)
    assert "There is no reading" in done.stderr and "NFCI.csv on the mirror" in done.stdout


@pytest.mark.parametrize("arguments", [["--help"], ["status"], ["sql", "SELECT 1"], ["report"]])
def test_the_light_commands_import_no_modelling_library(past, arguments):
    python = [sys.executable, "-X", "importtime", "-m", "monitor", "--home", past.home, *arguments]
    lines = subprocess.run(python, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.split("|")[-1].strip() for line in lines}
    assert "click" in imported
    assert not imported & {"numpy", "pandas", "statsmodels", "sklearn", "shap", "pydantic", "rich"}
    assert ("duckdb" in imported) == (arguments != ["--help"])


def test_the_demo_goes_into_a_downturn_and_out_and_touches_only_its_own_folder(tmp_path):
    said = []
    run_demo(tmp_path / "demo", datetime(2026, 10, 15, 14), 7, said.append)
    assert said[0].startswith("SIMULATED ECONOMY")
    events = history.query(
        tmp_path / "demo",
        "SELECT change FROM rule_events WHERE rule = 'alarm_level' ORDER BY alert",
    )[1]
    assert (events[0], events[-1]) == (("fired",), ("cleared",))
    preview, note = (message.splitlines()[1] for message in said[2:4])
    assert "industrial production. We expect" in preview and "(we expected" in note
    assert any("GDP came in at -" in message for message in said)
    assert "simulated" in (tmp_path / "demo/report.html").read_text().lower()
    with pytest.raises(UsageError, match="not a demo's"):
        run_demo(tmp_path, datetime(2026, 10, 15), 7, said.append)


def test_a_revision_never_moves_a_past_answer_and_an_unread_import_is_flagged(desk):
    def past_answer():
        return command(desk, "forecast", "--as-of", "2021-06-09", "--json")

    before, path = past_answer(), desk.mirror / "NFCI.csv"
    (pd.read_csv(path, index_col=0) + 0.02).to_csv(path)
    command(desk, "import", path)
    assert "not yet updated" in command(desk, "status")
    assert past_answer() == before


def test_the_check_names_an_overdue_input_and_a_stuck_alert(tmp_path):
    desk = Desk(tmp_path, route=Webhook("http://127.0.0.1:9/hook"))
    desk.poll()
    problems = command(desk, "status", "--check", status=1)
    assert "overdue: NFCI" in problems and "1 alert not delivered (no answer from Slack" in problems


def test_a_replay_of_a_window_keeps_a_spell_that_began_before_it(past):
    spell = command(past, "replay", "--json")["rules"]["watch"]["firings"][0]
    window = command(past, "replay", "--from", spell["end"], "--to", spell["end"], "--json")
    assert spell["start"] < spell["end"] and window["rules"]["watch"]["firings"] == [spell]


def test_a_peer_shows_beside_the_nowcast_but_never_before_it_was_known(tmp_path):
    peer = 'PEER = { source = "fred", frequency = "quarterly", lag_days = -90 }\nADS ='
    desk = Desk(
        tmp_path,
        CONFIG.replace('gdp = "gdp"', 'gdp = "gdp"\ngdp_peers = ["PEER"]').replace("ADS =", peer),
    )
    (desk.mirror / "PEER.csv").write_text("observation_date,PEER\n2021-01-01,1.0\n2021-04-01,7.7\n")
    assert "PEER +7.7%" in desk.poll()[0] and "PEER +7.7%" in command(desk, "status")
    assert "PEER" not in command(desk, "forecast", "--as-of", "2021-06-01")


def test_whatif_on_one_leg_of_a_formula_reaches_it_when_the_other_leg_ends_earlier(tmp_path):
    desk = Desk(tmp_path)
    pd.read_csv(desk.mirror / "DTB3.csv", index_col=0).iloc[:-20].to_csv(desk.mirror / "DTB3.csv")
    desk.poll()
    found = command(desk, "whatif", "DGS10=+50bp", "--json")
    after, before = (
        each["recession"]["inputs"]["spread"]["value"] for each in (found, found["baseline"])
    )
    assert after - before == pytest.approx(0.5)
