"""How `status` and the page show challengers, verdicts and outdated numbers."""

from dataclasses import replace
from datetime import date, timedelta

import pandas as pd
import pytest

from alerts.outlook import load_outlook
from monitor.cli import output
from monitor.display import status
from monitor.report import page
from storage import catalog, history, vintages
from storage.vintages import Arrival
from tests.desk import CONFIG, Desk
from tests.monitor.test_commands import command

CHALLENGERS = """
[models.sahm]
kind = "sahm"
title = "Sahm rule"

[models.arima]
kind = "arima"
title = "ARIMA"
series = "GDPC1"
refit = "yearly"
"""


@pytest.fixture(scope="module")
def challenged(tmp_path_factory):
    series = 'UNRATE = { source = "fred", frequency = "monthly" }\nADS ='
    desk = Desk(tmp_path_factory.mktemp("status"), CONFIG.replace("ADS =", series) + CHALLENGERS)
    rates = pd.Series(4.0, pd.date_range("2000-01", "2021-05", freq="MS"), name="UNRATE")
    rates.to_csv(desk.mirror / "UNRATE.csv", index_label="observation_date")
    desk.poll()
    desk.work()
    return desk


def row(screen, start):
    (found,) = [line for line in screen.splitlines() if line.startswith(start)]
    return found


def test_the_sahm_rule_is_a_yes_or_a_no_and_keeps_its_json(challenged):
    for arguments in (["status", "--all"], ["forecast", "--model", "sahm"]):
        assert row(command(challenged, *arguments), "Sahm rule").split()[3] == "no"
    scenario = command(challenged, "whatif", "UNRATE=6")
    assert row(scenario, "Sahm rule").split()[2:] == ["no", "yes"]
    assert command(challenged, "status", "--json")["models"]["sahm"]["probability"] == 0
    assert '<td class="number">no' in (challenged.home / "report.html").read_text()


def test_challengers_show_only_under_all_with_their_records(challenged):
    brief = command(challenged, "status")
    assert "ARIMA" not in brief and "2 challengers" in brief
    assert row(command(challenged, "status", "--all"), "ARIMA").rstrip().endswith("not scored")
    span = ["--from", "2019-01-01", "--to", "2019-12-31", "--jobs", "1", "--json"]
    scored = command(challenged, "evaluate", "growth", "--model", "arima", *span)
    command(challenged, "evaluate", "recession", "--model", "sahm", *span)
    errors = {r["forecaster"]: r["RMSE"] for r in next(iter(scored["tables"].values()))}
    record = command(challenged, "status", "--json")["records"]["arima"]
    assert record["error"] == errors["arima"]
    assert record["baseline_error"] == errors["mean of ten years"]
    shown = command(challenged, "status", "--all")
    assert "the mean of ten years" in row(shown, "ARIMA")
    assert "the long-run rate" in row(shown, "Sahm rule")


def test_the_page_marks_its_numbers_outdated_until_the_models_have_read_an_import(desk):
    path = desk.home / page.PAGE
    assert "Outdated" not in path.read_text()
    values = pd.read_csv(desk.mirror / "NFCI.csv", index_col=0, parse_dates=True)["NFCI"]
    desk.now += timedelta(minutes=1)
    with desk.store.transaction() as db:
        vintages.add_whole(db, {"NFCI": {None: values + 0.1}}, Arrival("import", "a", desk.now))
    page.publish(desk.store, desk.now)
    assert "has yet to run on the latest data" in path.read_text()
    desk.now += timedelta(minutes=1)
    desk.monitor.cycle()
    assert "Outdated" not in path.read_text()


def test_a_page_that_cannot_be_rewritten_is_removed(desk, monkeypatch):
    monkeypatch.setattr(page, "write", lambda *given: 1 / 0)
    page.publish(desk.store, desk.now)
    assert not (desk.home / page.PAGE).exists()


def test_an_override_and_a_projection_are_marked(desk, monkeypatch, capsys):
    with history.read(desk.home) as db:
        statuses = catalog.statuses(db)
        statuses["NFCI"] = replace(statuses["NFCI"], override="mine.csv")
        statuses["GDPC1"] = replace(statuses["GDPC1"], projected_through=date(2030, 1, 1))
        monkeypatch.setattr(catalog, "statuses", lambda *given: statuses)
        output.show(status.inputs(load_outlook(db, desk.now)))
        page.write(desk.home, db, desk.now)
    for shown in (capsys.readouterr().out, (desk.home / page.PAGE).read_text()):
        assert "from mine.csv, overriding the publisher" in shown
        assert "rojected through 2030Q1" in shown
