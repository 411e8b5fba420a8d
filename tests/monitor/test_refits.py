"""Which fit answers: after a correction, an upgrade, or while a refit is pending."""

import sys
from datetime import date, datetime, timedelta
from pathlib import Path

import pandas as pd
import pytest
from filelock import FileLock

from models.recession.network import Network
from models.recession.probit import Probit
from models.registry import MODELS
from monitor import environment
from monitor.demo.publishers import fred_csv
from monitor.forecasting import fits, forecaster
from monitor.forecasting.forecaster import REFIT_PENDING
from monitor.forecasting.weekly_history import fridays
from monitor.pipeline import jobs
from monitor.service.forecast import open_models
from storage import vintages
from storage.vintages import Arrival
from tests.desk import CONFIG, Desk
from tests.monitor.test_commands import command
from tests.processes import Nowcast

SLOW = CONFIG.replace('kind = "probit"', 'kind = "network"\nrefit = "monthly"')
NEW_YEARS_EVE = datetime(2021, 12, 31, 13)


def started(folder, config=CONFIG, now=None):
    folder.mkdir(exist_ok=True)
    desk = Desk(folder, config)
    desk.now = now or desk.now
    desk.publish()
    desk.poll()
    return desk


def latest(desk, column="value", model="probit"):
    return desk.one(
        f"SELECT arg_max({column}, id) FROM forecasts WHERE model = '{model}' AND nearest"
    )


def nfci(desk):
    return pd.read_csv(desk.mirror / "NFCI.csv", index_col=0, parse_dates=True)["NFCI"]


def serve(desk, values):
    (desk.mirror / "NFCI.csv").write_bytes(fred_csv("NFCI", values))


def nudged(values, rows, by):
    values = values.copy()
    values.iloc[rows] += by
    return values


def due_fit(desk, moment):
    with open_models(desk.home, desk.config) as runner:
        return runner.forecaster("probit").due_fit(moment)


@pytest.mark.parametrize(
    ("refit", "rows", "by", "days_before", "days_after"),
    [
        pytest.param("monthly", 500, 0.05, 0, 1, id="a small slip, corrected next day"),
        pytest.param("monthly", 500, 0.05, 8, 1, id="an older one, corrected next day"),
        pytest.param("quarterly", slice(400, 700), 2.0, 8, 9, id="a block, corrected late"),
        pytest.param("yearly", slice(None), 0.1, 8, 9, id="the whole history shifted"),
    ],
)
def test_a_wrong_value_held_on_the_fits_last_day_goes_once_it_is_corrected(
    tmp_path, refit, rows, by, days_before, days_after
):
    config = CONFIG.replace('kind = "probit"', f'kind = "probit"\nrefit = "{refit}"')
    desk = started(tmp_path, config, NEW_YEARS_EVE - timedelta(days=10))
    good = nfci(desk)
    with open_models(desk.home, desk.config) as runner:
        clean = runner.answer("probit", datetime(2022, 1, 20)).forecasts[0].value
    serve(desk, nudged(good, rows, by))
    desk.poll(days=10 - days_before)
    desk.now = datetime(2022, 1, 1, 1)
    desk.poll()
    spoiled, then = latest(desk), desk.now
    serve(desk, good)
    desk.poll(days=days_after - 1, hours=12)
    desk.poll(hours=3)  # A return to an earlier file is believed once it has lasted.
    assert latest(desk) == pytest.approx(clean, abs=1e-12)
    assert latest(desk, "fit") == due_fit(desk, desk.now).key
    assert list(due_fit(desk, desk.now).corrections) == ["NFCI"]
    with open_models(desk.home, desk.config) as runner:
        assert runner.answer("probit", then).forecasts[0].value == spoiled
        uncorrected = runner.forecaster("probit").answer(desk.now, due_fit(desk, then))
    assert abs(uncorrected.forecasts[0].value - clean) > 1e-9


def test_the_gdp_nowcast_recovers_from_a_wrong_payroll_figure_at_the_quarters_end(tmp_path):
    monthly = '{ source = "fred", frequency = "monthly", lag_days = 6 }'
    nowcast = 'indicators = { PAYEMS = [], INDPRO = [] }\nfactor = ["PAYEMS", "INDPRO"]'
    config = CONFIG.replace("ADS =", f"PAYEMS = {monthly}\nINDPRO = {monthly}\nADS =")
    config = config.replace('"simple_gdp"', f'"gdp_nowcast"\n{nowcast}')
    desk = started(tmp_path, config, NEW_YEARS_EVE - timedelta(days=5))
    with open_models(desk.home, desk.config) as runner:
        clean = runner.answer("gdp", datetime(2022, 1, 20)).forecasts[0].value
    path = desk.mirror / "PAYEMS.csv"
    good = path.read_bytes()
    payrolls = pd.read_csv(path, index_col=0)["PAYEMS"].astype(float)
    path.write_bytes(fred_csv("PAYEMS", nudged(payrolls, -1, 0.005 * payrolls.iloc[-1])))
    desk.poll(days=5)
    desk.poll(hours=12)
    desk.work()
    spoiled = latest(desk, "fit", "gdp")
    path.write_bytes(good)
    desk.poll(hours=12)
    desk.poll(hours=3)
    desk.work()
    assert latest(desk, "fit", "gdp") != spoiled
    assert latest(desk, model="gdp") == pytest.approx(clean, abs=1e-9)


def test_no_true_revision_of_a_gdp_input_is_taken_for_a_correction(real_data, tmp_path):
    Nowcast(tmp_path / "home")("import", real_data / "vintages/us_weekly_2016_2022.parquet")
    with open_models(tmp_path / "home", environment.config(None, tmp_path / "home")) as runner:
        gdp = runner.forecaster("gdp")
        for friday in fridays(date(2016, 7, 1), datetime(2022, 10, 31)):
            # Permits are revised a week after they come out, once on the day after a fit's last.
            assert gdp.corrections(gdp.fit_day(friday), friday).keys() <= {"PERMIT"}, friday


def test_audit_recomputes_alerts_from_before_and_after_a_correction(tmp_path):
    config = CONFIG.replace('overdue = { kind = "stale" }', "")
    desk = started(tmp_path, config, NEW_YEARS_EVE - timedelta(days=5))
    good = nfci(desk)
    serve(desk, nudged(good, slice(500, 510), 3.0))
    desk.poll(days=5)
    desk.add_week(2.0)
    (_,) = desk.poll(days=1)
    serve(desk, good)
    desk.add_week(-0.6)
    (_,) = desk.poll(days=1)
    assert desk.one("SELECT count(*) FROM fits WHERE cardinality(corrections) > 0") == 1
    for alert in (2, 3):
        assert command(desk, "audit", alert).count(": matches.") == 2


def test_ordinary_revisions_and_a_later_slip_leave_the_fit_alone(tmp_path):
    desk = started(tmp_path, now=NEW_YEARS_EVE)
    desk.poll(hours=12)
    fit, good = latest(desk, "fit"), nfci(desk)
    for values in (good + 0.002, nudged(good, 500, 3.0), good):
        serve(desk, values)
        desk.poll(hours=6)
        assert latest(desk, "fit") == fit


def test_a_release_just_after_the_first_download_is_no_correction(desk):
    fit = latest(desk, "fit")
    serve(desk, nudged(nfci(desk), slice(-5, None), 0.01))
    desk.add_week(-0.3)
    desk.poll()
    assert latest(desk, "fit") == fit


def test_a_slow_fit_on_a_retracted_import_never_stands_in(tmp_path):
    desk = started(tmp_path, SLOW, NEW_YEARS_EVE)
    with open_models(desk.home, desk.config) as runner:
        clean = runner.answer("probit", datetime(2022, 1, 20)).forecasts[0].value
    wrong = nudged(nfci(desk), slice(400, 700), 2.0)
    with desk.store.transaction() as db:
        arrival = Arrival("import", "wrong.csv", desk.now + timedelta(hours=1))
        (imported,) = vintages.add_whole(db, {"NFCI": {None: wrong}}, arrival)
    desk.now += timedelta(days=1)
    desk.cycle = desk.monitor.cycle()
    desk.work()
    spoiled = latest(desk, "id")
    assert latest(desk) != pytest.approx(clean)
    with desk.store.transaction() as db:
        vintages.retract(db, imported.batch, "wrong", desk.now + timedelta(minutes=1))
    desk.poll(hours=1)
    assert latest(desk, "id") == spoiled
    assert command(desk, "status", "--json")["recession"]["stale"]
    desk.work()
    assert latest(desk) == pytest.approx(clean)


def test_status_forecast_and_whatif_agree_while_a_refit_is_pending(tmp_path):
    desk = started(tmp_path, SLOW)
    desk.now += timedelta(days=28)
    desk.publish()
    desk.poll()
    status = command(desk, "status", "--json")["recession"]
    assert status["notes"] == [REFIT_PENDING]
    for found in (
        command(desk, "forecast", "--json"),
        command(desk, "forecast", "--as-of", desk.now.date(), "--json"),
        command(desk, "whatif", "nfci=0", "--json")["baseline"],
    ):
        assert found["recession"]["probability"] == status["probability"]
        assert found["recession"]["notes"] == [REFIT_PENDING]
    desk.work()
    assert latest(desk) != status["probability"] and latest(desk, "notes") == []


def upgrade(desk, monkeypatch, kind):
    """Restart with other code for one kind of model, and count its fits from then on."""
    version, estimate, made = fits.code_version, kind.estimate, []
    for module in (forecaster, jobs):
        monkeypatch.setattr(module, "code_version", lambda k: version(k) + "new" * (k is kind))
    monkeypatch.setattr(kind, "estimate", lambda *given: made.append(1) or estimate(*given))
    desk.restart()
    desk.monitor.updater.warm_up()
    return made


@pytest.mark.parametrize(("config", "kind"), [(CONFIG, Probit), (SLOW, Network)])
def test_a_release_just_after_an_upgrade_is_alerted_before_any_fit(
    tmp_path, monkeypatch, config, kind
):
    desk = started(tmp_path, config)
    gdp, made = latest(desk, "id", "gdp"), upgrade(desk, monkeypatch, kind)
    desk.add_week(2.5)
    (post,) = desk.poll()
    assert "above your 35% watch" in post and REFIT_PENDING in post and not made
    desk.work()
    assert made and REFIT_PENDING not in latest(desk, "notes")
    assert latest(desk, "id", "gdp") == gdp


def test_a_slow_fit_that_new_code_reads_differently_is_not_used(tmp_path, monkeypatch):
    desk = started(tmp_path, SLOW)
    said, made = latest(desk, "id"), upgrade(desk, monkeypatch, Network)
    rows = Network._rows
    monkeypatch.setattr(Network, "_rows", lambda *given: rows(*given) + 0.1)
    desk.add_week(2.5)
    assert desk.poll() == [] and desk.poll() == []
    assert latest(desk, "id") == said and not made
    assert "not current until then: probit" in command(desk, "status")
    assert "Outdated" in (desk.home / "report.html").read_text()
    desk.work()
    assert "above your 35% watch" in desk.posts[-1]
    assert command(desk, "status", "--json")["refitting"] == []


def test_a_fit_that_no_worker_brought_is_made_at_the_next_start(tmp_path, monkeypatch):
    desk = started(tmp_path, SLOW)
    for path in (desk.home / "fits").iterdir():
        path.unlink()
    made = upgrade(desk, monkeypatch, Network)
    desk.poll()
    assert not made
    desk.restart()
    desk.poll()
    assert made and command(desk, "status", "--json")["refitting"] == []


@pytest.mark.parametrize(
    ("module", "touched"),
    [
        ("models.recession.network", {"network", "pooled_recession"}),
        ("models.recession.probit", {"probit", "probit_average", "pooled_recession"}),
        (
            "models.shapley",
            {"probit", "probit_average", "network", "sahm", "regression", "pooled_recession"},
        ),
        ("models.base", set(MODELS)),
    ],
)
def test_an_edit_discards_only_the_fits_of_models_that_import_it(
    tmp_path, monkeypatch, module, touched
):
    version = fits.code_version.__wrapped__
    before = {name: version(kind) for name, kind in MODELS.items()}
    edited = tmp_path / "edited.py"
    edited.write_text(Path(sys.modules[module].__file__).read_text() + "\nEDITED = True\n")
    monkeypatch.setattr(sys.modules[module], "__file__", str(edited))
    assert {name for name, kind in MODELS.items() if version(kind) != before[name]} == touched


def test_no_fit_runs_under_the_stores_lock_and_one_that_crashes_runs_once(desk, monkeypatch):
    lock_was_free = []

    def estimate(*given):
        with FileLock(desk.home / "store.lock", timeout=0):
            lock_was_free.append(True)
        raise RuntimeError("no luck")

    monkeypatch.setattr(Probit, "estimate", estimate)
    desk.now += timedelta(days=28)
    (answer,) = [
        a for a in desk.monitor.updater.update(lambda: None, ()).answers if a.run.model == "probit"
    ]
    assert lock_was_free == [True] and "no luck" in answer.run.error
