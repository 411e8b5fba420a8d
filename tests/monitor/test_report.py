import re
import shutil
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from itertools import accumulate
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from monitor.cli import app
from monitor.environment import SIMULATED
from monitor.errors import UsageError
from monitor.report.page import write
from storage import (
    calendar,
    catalog,
    chart_data,
    forecasts,
    model_track_records,
    outbox,
    prints,
    progress,
    scores,
    vintages,
)
from storage.alert_records import Alert, Delivery, Section
from storage.chart_data import Point
from storage.model_track_records import HeadlineRecord
from storage.print_records import Consensus, Expectation
from storage.progress import Run
from storage.records import (
    DeskSettings,
    ForecastRecord,
    ModelInfo,
    Part,
    ReadingRecord,
    SeriesSettings,
)
from storage.release_records import CalendarEntry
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
            SeriesSettings("SALES", f"Sales{name}", "monthly", 15, 4000, position=2, unit="% m/m"),
            SeriesSettings("FLAG", "Recessions", "monthly", 2, 400, position=1),
        ],
    )
    editions = {"CURVE": {None: flags + 2}, "FLAG": {None: flags}}
    editions["SALES"] = {None: pd.Series([200.0, 201.0], months[-3:-1])}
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


def add_calendar(db, name):
    february, day = date(2024, 2, 1), date(2024, 3, 14)
    sales = CalendarEntry(
        "sales",
        f"Sales{name}",
        ["SALES"],
        february,
        "monthly",
        day,
        datetime(2024, 3, 14, 12, 30),
        False,
        day,
        day,
    )
    imported = replace(sales, release="curve", title="Imported already", series=["CURVE"])
    calendar.replace_entries(db, [sales, imported])
    prints.add_expectations(db, [Expectation("SALES", february, "% m/m", NOW, 0.3, -0.4, 1.0)])
    prints.add_consensus(db, [Consensus("SALES", february, "% m/m", NOW, 0.5)])


def evaluation(months, **briers):
    """The cells of a run of `evaluate recession`."""
    cells = [Cell("In a year: scores", "long-run rate", "Brier", 0.2)]
    for model, brier in briers.items():
        cells.append(Cell("In a year: scores", model, "Brier", brier))
        for band in ("0% to 50%", "50% to 100%"):
            cells.append(Cell("In a year: calibration", f"{model} / {band}", "months", months / 2))
    return cells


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
        add_calendar(db, name)
        catalog.configure_models(db, [info for info in infos if info.name in models])
        forecasts.add(db, made_up_forecasts(name), [])
        progress.record_runs(db, [Run(model, "", f"no convergence{name}") for model in failing])
        progress.save_rule_records(db, "", {f"watch{name}": "It fired 7 times."})
        outbox.save_rule_states(db, {f"watch{name}": '{"active": true}'})
        outbox.add(db, [Alert(NOW, "alert", f"Odds are up{name}", sections, id=1)])
        cell = Cell(f"Skill{name}", f"probit{name}", f"Brier{name}", 0.777)
        scores.add(db, "recession", NOW - 2 * WEEK, [cell])
        scores.add(db, "recession", NOW, [cell._replace(value=0.123)])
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
        html = re.search(f'<section id="{section}"[^>]*>(.*?)</section>', html, re.S)[1]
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
        "calendar",
        "models",
        "record",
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
    record = text(path, "record")
    assert "Net 41%" in text(path, "models") and "watch Tripped It fired 7 times." in record
    assert "probit 0.123" in record and "0.777" not in record and "Few quarters" in record
    assert (
        "Odds are up Not delivered. It is waiting for its first attempt. pending Because"
        in text(path, "alerts")
    )


def test_the_calendar_gives_each_print_in_its_market_unit(home):
    path, expected = written(home), "+0.3% m/m (80% range -0.4% to +1.0%); your consensus +0.5%"
    assert f"Thu 14 Mar 12:30 UTC February sales We expect {expected}" in text(path, "today")
    assert f"February sales Sales {expected} +0.5% m/m" in text(path, "calendar")
    assert "Sales SALES +0.5% m/m Jan 2024" in text(path, "inputs")
    assert "mported already" not in text(path)
    overdue = written(home, NOW + 2 * WEEK)
    assert "1 release still awaited" in text(overdue, "today")
    assert "Awaited since Thu 14 Mar" in text(overdue, "calendar")


def test_one_table_ranks_the_models_and_a_narrow_run_does_not_replace_it(tmp_path):
    with Store(fill(tmp_path)).transaction() as db:
        scores.add(db, "recession", NOW - 4 * WEEK, evaluation(400, probit=0.11, network=0.11))
        scores.add(db, "recession", NOW - 3 * WEEK, evaluation(400, probit=0.25, network=0.1))
        scores.add(db, "recession", NOW + timedelta(hours=1), evaluation(12, probit=0.001))
        own = HeadlineRecord(
            "gdp", "RMSE", 1.5, "mean of ten years", 2.0, 40, 10, 8, "2021Q1", "2023Q2"
        )
        model_track_records.save(db, [own], "")
    table, in_full = text(written(tmp_path), "record").split("The evaluations in full")
    assert re.search(
        "Net best Brier 0.100 0.200 long-run rate Yes, 50% lower 400 .* "
        "Probit headline Brier 0.250 0.200 long-run rate No, 25% higher 400 .* not ranked "
        "GDP headline RMSE 1.50 2.00 mean of ten years Yes, 25% lower 40 GDP, annualised; 2021Q1 to 2023Q2",
        table,
    )
    assert "0.001" not in table and "0.110" not in table + in_full
    assert re.search("probit 0.250 .* a later run that scored fewer forecasts .* 0.001", in_full)


def test_an_inflation_record_is_set_against_the_baseline_at_the_same_horizon(tmp_path):
    cells = []
    for subject, error in {
        "1 / gdp": 0.1,
        "1 / 12-month mean": 0.3,
        "20 / gdp": 0.2,
        "20 / 12-month mean": 0.4,
    }.items():
        cells += [Cell("Prices", subject, "RMSE", error), Cell("Prices", subject, "months", 30)]
    with Store(fill(tmp_path)).transaction() as db:
        scores.add(db, "inflation", NOW, cells)
        record = scores.model_records(db)["gdp"]
    assert (record.error, record.baseline_error, record.forecasts) == (0.1, 0.3, 30)


def with_inflation(home, name=""):
    """Add a group of two price indices, of which the second has failed."""
    infos = [
        ModelInfo(
            id,
            f"{title}{name}",
            "grouped",
            "growth",
            "month on month",
            position=5 + n,
            headline_group=f"inflation{name}",
            frequency="monthly",
            digits=2,
        )
        for n, (id, title) in enumerate([("cpi", "CPI"), ("pce", "PCE")])
    ]
    measures = {"low80": 0.1, "high80": 0.5, "yearly": 3.24, "quarter_annualised": 3.6}
    said = ForecastRecord(
        "cpi", NOW, "2024-02", 0.31, base=0.25, contributions={"gasoline": 0.06}, measures=measures
    )
    with Store(home).transaction() as db:
        catalog.configure_models(db, [*catalog.models(db).values(), *infos])
        later = replace(said, target="2024-03", value=0.22, position=1)
        forecasts.add(db, [replace(said, as_of=NOW - WEEK, value=0.26), said, later], [])
        progress.record_runs(db, [Run("pce", "", "no data for PCEPI")])
    return home


def test_inflation_is_on_the_first_screen_and_has_its_own_section(tmp_path):
    path = written(with_inflation(fill(tmp_path)))
    assert "Feb 2024 CPI Up 0.05 points since 1 Mar +0.31% +3.2% PCE Unavailable" in text(
        path, "today"
    )
    said = text(path, "group1")
    assert "CPI Feb 2024 +0.31% +0.10 to +0.50 +3.2% +3.6% Mar 2024 +0.22%" in said
    assert "no data for PCEPI" in said and "Usual change +0.25% Gasoline +0.060" in said


def test_an_alert_that_was_not_delivered_says_why(tmp_path):
    with Store(fill(tmp_path)).transaction() as db:
        more = [
            Alert(NOW, "alert", name, id=id, silenced=id == 4) for id, name in enumerate("BCD", 2)
        ]
        outbox.add(db, more)
        attempts = [
            (1, "retry", "timed out"),
            (1, "retry", "rate limited"),
            (2, "refused", "no such channel"),
            (3, "retry", "forgotten"),
            (3, "sent", None),
        ]
        outbox.record_deliveries(db, [Delivery(id, NOW, "webhook", *how) for id, *how in attempts])
    log = text(written(tmp_path), "alerts")
    assert "tried again. The last attempt failed on Fri 8 Mar 2024 15:00 UTC: rate limited" in log
    assert "B Not delivered. Refused for good on Fri 8 Mar 2024 15:00 UTC: no such channel" in log
    assert (
        "C sent to Slack webhook" in log
        and "D Not delivered. Its rule or series was silenced" in log
    )


@pytest.mark.parametrize(
    ("waits", "spans"),
    [
        ([7, 7, 7, 200, 7], [(0, 4), (4, 6)]),
        ([7, 7, 200], [(0, 3), (3, 4)]),
        ([7, 7, 200, 200], [(0, 3), (3, 4), (4, 5)]),
        ([7, 7, 7, 63, 63, 63, 63], [(0, 8)]),
        ([1, 1, 35, 1], [(0, 5)]),
        ([91, 92, 90, 91, 91, 92], [(0, 7)]),
        ([200], [(0, 1), (1, 2)]),
    ],
)
def test_a_gap_is_a_wait_far_longer_than_those_around_it(waits, spans):
    days = accumulate(waits, initial=0)
    history = [Point(NOW + timedelta(days=day), 0.1, False) for day in days]
    assert chart_data.unbroken_spans(history) == spans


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
    assert sections(path) == ["today", *shown, "calendar", "models", "record", "inputs", "alerts"]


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
def open_page(browser):
    """Open a page. At the end it must have made no error and no request, and must fit its width."""
    opened, problems = [], []

    def open_page(path, width=WIDTHS[0], now=NOW):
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

    yield open_page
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
def test_pointing_at_a_chart_shows_its_values(home, open_page, width):
    page = open_page(written(home), width)
    assert "replayed Recession odds 12%" in point_at(page, "odds", 0.5)
    assert point_at(page, "odds", 0.995) == (
        "8 Mar 2024 Recession odds 36% Long-run rate 25.0% Curve +16.0 credit -5.0"
    )
    assert "+1.1% 80% range -0.9 to +3.1" in point_at(page, "nowcast", 0.9)
    assert "Probit 12% Net 41%" in point_at(page, "models", 0.5)


def test_zooming_in_leaves_the_old_recession_behind(home, open_page):
    page = open_page(written(home))
    point_at(page, "odds", 0.5)
    assert page.locator("#odds .recession").count() == 1
    page.locator("#odds").get_by_role("button", name="1y").click()
    assert page.locator("#odds .recession").count() == 0
    assert "2023" in point_at(page, "odds", 0.1)
    page.locator("#nowcast .canvas").press("ArrowLeft")
    assert "+1.1%" in page.locator("#nowcast .tip").inner_text()


def years_shown(page):
    selects = page.locator("#odds select").all()
    return [int(select.input_value()) for select in selects]


def test_a_few_keys_reach_any_past_span(home, open_page):
    page = open_page(written(home))
    canvas = page.locator("#odds .canvas")

    def press(*keys):
        for key in keys:
            canvas.press(key)
        return canvas.locator(".tip small").inner_text()

    page.locator("#odds").get_by_role("button", name="1y").press("Enter")
    assert "Jan 2018" in press(*"2018") and years_shown(page) == [2017, 2018]
    assert "Jan 2017" in press("PageUp")
    assert "Jan 2018" in press("PageDown")
    assert "Jul 2016" in press("Home") and "Aug 2016" in press("Shift+ArrowRight")
    assert press("End") == "8 Mar 2024" and press("ArrowLeft") == "1 Mar 2024"
    press("Escape")
    assert years_shown(page) == [2016, 2024]
    press(*"2021++")
    assert years_shown(page) == [2020, 2021]


@pytest.mark.parametrize("width", WIDTHS)
def test_two_years_can_be_chosen(home, open_page, width):
    page = open_page(written(home), width)
    page.locator("#odds").get_by_label("From year").select_option("2017")
    page.locator("#odds").get_by_label("To year").select_option("2018")
    assert "2017" in point_at(page, "odds", 0.2) and "2018" in point_at(page, "odds", 0.9)
    assert page.locator("#odds .recession").count() == 0


def test_dragging_zooms_to_the_span_dragged_over(home, open_page):
    page = open_page(written(home))
    canvas = page.locator("#odds .canvas")
    width = canvas.bounding_box()["width"]
    ends = [{"x": width * share, "y": 100} for share in (0.15, 0.4)]
    canvas.drag_to(canvas, source_position=ends[0], target_position=ends[1])
    assert years_shown(page) == [2017, 2019]


def test_no_line_is_drawn_through_a_gap(home, tmp_path, open_page):
    assert open_page(written(home)).locator("#odds polyline.line").count() == 1
    with Store(fill(tmp_path)).transaction() as db:
        db.execute("DELETE FROM raw.forecasts WHERE year(as_of) = 2019")
    page = open_page(written(tmp_path))
    before, after = [line.bounding_box() for line in page.locator("#odds polyline.line").all()]
    assert after["x"] - before["x"] - before["width"] > 100
    assert page.locator("#models polyline.line").count() == 4


def test_an_alert_shows_that_it_opens_and_opens_by_keyboard(home, open_page):
    alert = open_page(written(home)).locator(".alert")
    arrow = "(summary) => getComputedStyle(summary, '::before').rotate"
    closed = alert.locator("summary").evaluate(arrow)
    assert not alert.get_by_text("Because").is_visible()
    alert.locator("summary").press("Enter")
    assert alert.get_by_text("Because").is_visible()
    assert alert.locator("summary").evaluate(arrow) != closed


@pytest.mark.parametrize("width", WIDTHS)
def test_the_first_screen_says_where_we_are_what_moved_and_what_is_next(tmp_path, open_page, width):
    page = open_page(written(with_inflation(fill(tmp_path))), width)
    for words in ("36%", "+1.1%", "+0.31%", "up 9 points", "Curve", "February sales", "+0.3% m/m"):
        box = page.get_by_text(words).filter(visible=True).first.bounding_box()
        assert box["y"] + box["height"] < page.viewport_size["height"], words


@pytest.mark.parametrize("width", [1900, 360])
def test_a_pdf_crops_neither_a_chart_nor_a_wide_table(tmp_path, open_page, width):
    if not shutil.which("pdftotext"):
        pytest.skip("there is no pdftotext on the PATH")
    with Store(fill(tmp_path)).transaction() as db:
        wide = [Cell("Wide", "probit", f"measure {n}", 0.5 + n / 1000) for n in range(16)]
        scores.add(db, "paper us", NOW, wide)
        outbox.add(
            db, [Alert(NOW, "alert", "Long", [Section("cell  " * 40 + "END", "table")], id=2)]
        )
    page = open_page(written(tmp_path), width)
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    page.pdf(path=tmp_path / "page.pdf", format="A4")
    printed = subprocess.check_output(
        ["pdftotext", "-layout", tmp_path / "page.pdf", "-"], text=True
    )
    assert printed.count("replayed history") == 2  # It stands at the right-hand end of a chart.
    assert re.search(r"2020 +2021 +2022 +2023 +2024", printed)
    assert "0.515" in printed and "END" in printed and "Drag to zoom" not in printed
    assert "12%" in point_at(page, "odds", 0.5)


@pytest.mark.parametrize("width", WIDTHS)
def test_long_names_and_markup_stay_text(tmp_path, open_page, width):
    home = with_inflation(fill(tmp_path, HOSTILE, failing=["network"]), HOSTILE)
    page = open_page(written(home, NOW + 10 * WEEK, title=HOSTILE), width)
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    assert f"Curve{HOSTILE}" in point_at(page, "odds", 0.5)
    assert page.locator("h1").inner_text() == HOSTILE
    assert f"Odds are up{HOSTILE}" in page.locator("#alerts").inner_text()
    assert page.locator("script:not([type]), img").count() == 1
    assert page.evaluate("window.ran") is None


def test_a_page_left_behind_says_that_it_is_old(home, open_page):
    assert not open_page(written(home)).locator("#aged").is_visible()
    assert open_page(written(home), now=NOW + WEEK).locator("#aged").is_visible()
