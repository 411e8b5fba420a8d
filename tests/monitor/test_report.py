import re
import shutil
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from monitor.cli import app
from monitor.environment import SIMULATED
from monitor.errors import UsageError
from monitor.report.page import write
from storage import catalog, forecasts, outbox, progress, scores, vintages
from storage.alert_records import Alert, Section
from storage.progress import Run
from storage.records import (
    DeskSettings,
    ForecastRecord,
    ModelInfo,
    Part,
    ReadingRecord,
    SeriesSettings,
)
from storage.scores import Cell
from storage.store import Store
from storage.vintages import Arrival

NOW = datetime(2024, 3, 8, 15)
WEEK = timedelta(weeks=1)
HOSTILE = "</script><script>window.ran=1</script><img src=x><!--" + "W" * 300
FRED_NOTICE = (
    "This product uses the FRED® API but is not endorsed or certified by the Federal Reserve Bank "
    "of St. Louis."
)
WIDTHS = [1280, 360]
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def add_series(db, name, source):
    months = pd.date_range("2015-01-01", "2024-02-01", freq="MS", unit="us")
    flags = pd.Series((months.year == 2021).astype(float), months)
    catalog.configure(
        db,
        [
            SeriesSettings("CURVE", f"Curve{name}", "monthly", 2, 45, source, position=0),
            SeriesSettings("FLAG", "Recessions", "monthly", 2, 400, position=1),
        ],
    )
    editions = {"CURVE": {None: flags + 2}, "FLAG": {None: flags}}
    vintages.add_whole(db, editions, Arrival("import", "made up", NOW))


def made_up_forecasts(name):
    def odds(weeks_ago, value, *parts):
        return ForecastRecord(
            "probit",
            NOW - weeks_ago * WEEK,
            "12m",
            value,
            base=0.25,
            contributions={"curve": value - 0.2, f"credit{name}": -0.05},
            readings=[ReadingRecord("curve", "CURVE", 2.0, NOW.date())],
            parts=parts,
            replayed=weeks_ago > 1,
        )

    def growth(weeks_ago, target, position, value, category, *parts):
        return ForecastRecord(
            "gdp",
            NOW - weeks_ago * WEEK,
            target,
            value,
            position,
            contributions={"consumption": value + 1, f"trade{name}": -1.0},
            measures={"low80": value - 2, "high80": value + 2, "fall_probability": 0.16},
            category=category,
            parts=parts,
        )

    path = [
        *(odds(weeks, 0.12) for weeks in range(400, 1, -4)),
        odds(1, 0.27),
        odds(0, 0.36, Part("curve", "revision", 0.06), Part("model", "refit", 0.03)),
    ]
    return [
        *path,
        *(replace(forecast, model="network", value=0.41) for forecast in path),
        growth(1, "2024Q1", 0, 1.6, "growth"),
        growth(0, "2024Q1", 0, 1.1, "growth", Part("CURVE", "new_data", -0.5, 2.5, 2.0)),
        growth(0, "2024Q2", 1, -0.9, "fall"),
    ]


def fill(home, name="", models=("probit", "network", "gdp"), failing=(), source="fred"):
    """A made-up history, with `name` added to everything that a user can name."""
    infos = [
        ModelInfo("probit", f"probit{name}", "recession", "probability", "in a year", ["CURVE"]),
        ModelInfo("network", f"net{name}", "beside", "probability", "in a year", ["CURVE"]),
        ModelInfo("gdp", f"GDP{name}", "gdp", "growth", "annualised"),
    ]
    sections = [Section(f"Because{name}"), Section(f"a  b{name}", "table")]
    store = Store(home)
    with store.session() as db:
        add_series(db, name, source)
        catalog.configure_models(db, [info for info in infos if info.name in models])
        forecasts.add(db, made_up_forecasts(name), [])
        progress.record_runs(db, [Run(model, "", f"no convergence{name}") for model in failing])
        progress.save_rule_records(db, "", {f"watch{name}": "It fired 7 times."})
        outbox.save_rule_states(db, {f"watch{name}": '{"active": true}'})
        outbox.add(db, [Alert(NOW, "alert", f"Odds are up{name}", sections, id=1)])
        cell = Cell(f"Skill{name}", f"probit{name}", f"Brier{name}", 0.777)
        scores.add(db, "recession", NOW - 2 * WEEK, [cell])
        scores.add(db, "recession", NOW, [replace(cell, value=0.123)])
        scores.add(db, "gdp", NOW - WEEK, [Cell("Notes", "1", "note", text=f"Few quarters{name}")])
        catalog.configure_desk(db, DeskSettings("Testland", "UTC", "FLAG"))
        store.publish()
    return home


def written(home, now=NOW, title="Testland"):
    path = home / "page.html"
    with Store(home).transaction() as db:
        catalog.configure_desk(db, DeskSettings(title, "UTC", "FLAG"))
        write(home, db, now, path)
    return path


def text(path, section=None):
    html = path.read_text(encoding="utf-8")
    if section:
        html = re.search(f'<section id="{section}">(.*?)</section>', html, re.S)[1]
    return " ".join(re.sub(r"<(script|style).*?</\1>|<[^>]*>", " ", html, flags=re.S).split())


def sections(path):
    return re.findall(r'<section id="(\w+)"', path.read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return fill(tmp_path_factory.mktemp("home"))


def test_it_opens_on_the_reading_and_what_changed(home):
    path = written(home)
    assert sections(path) == [
        "today",
        "odds",
        "nowcast",
        "categories",
        "models",
        "inputs",
        "alerts",
    ]
    today = text(path, "today")
    assert today.startswith("Recession odds 36%")
    assert "Was, 1 Mar 27% Curve 2.00 → 2.00 (revisions) +6.0 Model refit (not news) +3.0" in today
    assert "2024Q1 GDP +1.1% annualised" in today and "2.00, expected 2.50 -0.50" in today
    assert "Stale" not in text(path)


def test_a_quiet_week_shows_the_last_move_with_its_dates(home):
    today = text(written(home, NOW + 2 * WEEK), "today")
    assert "Up 9 points since 1 Mar" in today and "Latest, 8 Mar 36%" in today


def test_stale_inputs_mark_the_readings_that_rest_on_them(home):
    path = written(home, NOW + 10 * WEEK)
    assert (
        "36% in a year Stale Not current. It rests on overdue inputs: Curve, through Feb 2024"
        in text(path)
    )
    assert text(path, "today").count("Stale") == 1
    assert "Stale" in text(path, "inputs")


def test_it_holds_the_categories_the_newest_scores_the_rules_and_the_log(home):
    path = written(home)
    assert "2024Q2 fall -0.9% -2.9 to +1.1 16%" in text(path, "categories")
    models = text(path, "models")
    assert "Net 41%" in models and "watch Tripped It fired 7 times." in models
    assert "probit 0.123" in models and "0.777" not in models and "Few quarters" in models
    assert "Odds are up pending Because" in text(path, "alerts")


def test_a_failing_model_shows_its_reason_and_not_its_last_number(tmp_path):
    path = written(fill(tmp_path, failing=["probit", "gdp"]))
    assert text(path, "today").count("Unavailable No convergence.") == 2
    assert "36%" not in text(path) and "+1.1%" not in text(path)
    assert "Net 41%" in text(path, "models")


@pytest.mark.parametrize(
    ("model", "shown"), [("probit", ["odds"]), ("gdp", ["nowcast", "categories"]), ("network", [])]
)
def test_a_headline_that_is_not_configured_is_left_out(tmp_path, model, shown):
    path = written(fill(tmp_path, models=[model]))
    assert sections(path) == ["today", *shown, "models", "inputs", "alerts"]


def test_an_empty_history_says_what_to_run(tmp_path):
    Store(tmp_path).publish()
    said = text(written(tmp_path))
    assert "nowcast run --once" in said and "nowcast evaluate recession" in said


def test_freds_notice_is_there_only_for_freds_data(home, tmp_path):
    assert FRED_NOTICE in text(written(home))
    assert "FRED" not in text(written(fill(tmp_path, source="ons")))


def test_a_simulated_economy_says_so(tmp_path):
    assert "simulated" not in text(written(fill(tmp_path)))
    (tmp_path / SIMULATED).touch()
    assert "simulated economy" in text(written(tmp_path))


def test_a_failed_write_leaves_the_last_page_and_no_draft(home, monkeypatch):
    path = written(home)
    before, files = path.read_bytes(), set(home.iterdir())

    def disk_fills(self, html, encoding):
        self.write_bytes(html[:100].encode(encoding))
        raise OSError("no space left")

    monkeypatch.setattr(Path, "write_text", disk_fills)
    with pytest.raises(OSError, match="no space"):
        written(home, title="Other")
    assert (path.read_bytes(), set(home.iterdir())) == (before, files)


def test_writing_the_page_loads_no_heavy_library(home):
    code = f"""
import datetime as d, pathlib, sys
from monitor.report import page
from storage import history
home = pathlib.Path({str(home)!r})
with history.read(home) as db:
    page.write(home, db, d.datetime(2024, 3, 8), home / "light.html")
print(sorted({{"pandas", "matplotlib", "models"}} & set(sys.modules)))
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout == "[]\n"


def test_the_command_prints_the_path_and_knows_a_demos_home(tmp_path):
    (fill(tmp_path) / SIMULATED).touch()

    def run(*options):
        return CliRunner().invoke(app, ["report", "--home", str(tmp_path), *map(str, options)])

    assert run().stdout == f"{tmp_path / 'report.html'}\n"
    assert run().stderr.startswith("SIMULATED ECONOMY")
    assert run("--out", tmp_path / "mine.html").stdout == f"{tmp_path / 'mine.html'}\n"
    assert "simulated economy" in text(tmp_path / "mine.html")
    for unusable in (tmp_path, tmp_path / "absent" / "page.html"):
        assert isinstance(run("--out", unusable).exception, UsageError)


@pytest.fixture(scope="module")
def browser():
    found = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
    if found is None:
        pytest.skip("there is no chromium or google-chrome on the PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=QUIET)


@pytest.fixture
def poll_record(browser):
    """Open a page. At the end it must have made no error and no request, and must fit its width."""
    opened, problems = [], []

    def poll_record(path, width=WIDTHS[0], now=NOW):
        size = {"width": width, "height": 800}
        page = browser.new_page(viewport=size, has_touch=width < 500, offline=True)
        page.set_default_timeout(10_000)
        page.clock.set_fixed_time(now.replace(tzinfo=UTC))
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda r: None if r.url == path.as_uri() else problems.append(r.url))
        page.goto(path.as_uri())
        opened.append((page, width))
        return page

    yield poll_record
    for page, width in opened:
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        page.close()
    assert problems == []


def point_at(page, section, share):
    """The values shown by a mouse, or on a phone by a tap, some share of the way along a chart."""
    canvas = page.locator(f"#{section} .canvas")
    canvas.locator("svg").wait_for()
    position = {"x": canvas.bounding_box()["width"] * share, "y": 100}
    (canvas.tap if page.viewport_size["width"] < 500 else canvas.hover)(position=position)
    assert canvas.locator(".tip").is_visible()
    return " ".join(canvas.locator(".tip").inner_text().split())


@pytest.mark.parametrize("width", WIDTHS)
def test_pointing_at_a_chart_shows_its_values(home, poll_record, width):
    page = poll_record(written(home), width)
    assert "replayed Recession odds 12%" in point_at(page, "odds", 0.5)
    assert point_at(page, "odds", 0.995) == (
        "8 Mar 2024 Recession odds 36% Long-run rate 25.0% Curve +16.0 credit -5.0"
    )
    assert "+1.1% 80% range -0.9 to +3.1" in point_at(page, "nowcast", 0.9)
    assert "Probit 12% Net 41%" in point_at(page, "models", 0.5)


def test_zooming_in_leaves_the_old_recession_behind(home, poll_record):
    page = poll_record(written(home))
    point_at(page, "odds", 0.5)
    assert page.locator("#odds .recession").count() == 1
    page.locator("#odds").get_by_role("button", name="1y").click()
    assert page.locator("#odds .recession").count() == 0
    assert "2023" in point_at(page, "odds", 0.1)
    page.locator("#nowcast .canvas").press("ArrowLeft")
    assert "+1.1%" in page.locator("#nowcast .tip").inner_text()


@pytest.mark.parametrize("width", WIDTHS)
def test_long_names_and_markup_stay_text(tmp_path, poll_record, width):
    home = fill(tmp_path, HOSTILE, failing=["network"])
    page = poll_record(written(home, NOW + 10 * WEEK, title=HOSTILE), width)
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    assert f"Curve{HOSTILE}" in point_at(page, "odds", 0.5)
    assert page.locator("h1").inner_text() == HOSTILE
    assert f"Odds are up{HOSTILE}" in page.locator("#alerts").inner_text()
    assert page.locator("script:not([type]), img").count() == 1
    assert page.evaluate("window.ran") is None


def test_a_page_left_behind_says_that_it_is_old(home, poll_record):
    assert not poll_record(written(home)).locator("#aged").is_visible()
    assert poll_record(written(home), now=NOW + WEEK).locator("#aged").is_visible()
