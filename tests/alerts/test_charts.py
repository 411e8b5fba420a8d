import io
from dataclasses import replace
from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from matplotlib.image import imread

from alerts import charts
from alerts.chart_png import render
from storage import catalog, forecasts, vintages
from storage.alert_records import Alert, RuleEvent
from storage.records import ForecastRecord, ModelInfo, Part, SeriesSettings
from storage.store import Store
from storage.vintages import Arrival

NOW = datetime(2024, 3, 8, 15)
DAY = timedelta(days=1)
AWKWARD = r"_$\broken{ <!channel> </script> $" + "long" * 80
MODELS = [
    ModelInfo("odds", "probit", "recession", "probability", "within 12 months", ["FLAG"]),
    ModelInfo("gdp", AWKWARD, "gdp", "growth", "annualised"),
]


@pytest.fixture
def db(tmp_path):
    months = pd.date_range("2021-01-01", "2024-02-01", freq="MS", unit="us")
    flags = pd.Series(((months.year == 2022) & (months.month <= 6)).astype(float), months)
    with Store(tmp_path).session() as db:
        catalog.configure(db, [SeriesSettings("FLAG", "Recessions", "monthly", 2, 45)])
        catalog.configure_models(db, MODELS)
        vintages.add_whole(db, {"FLAG": {None: flags}}, Arrival("import", "made up", NOW))
        yield db


def odds(when, value, *parts, **more):
    shap = {"curve": value - 0.2, AWKWARD: -0.05}
    return ForecastRecord(
        "odds", when, "12m", value, base=0.25, contributions=shap, parts=parts, **more
    )


def alert_on(db, records, since=None, settings='{"model": "odds"}'):
    last = forecasts.add(db, records, [])[-1]
    event = RuleEvent("watch", "fired", "", settings)
    return Alert(last.as_of, "alert", "", events=[event], forecasts=[last.id], since=since)


def rising(db):
    return alert_on(
        db,
        [
            *(odds(NOW - 30 * n * DAY, 0.1, replayed=True) for n in range(36, 0, -1)),
            odds(NOW - 4 * DAY, 0.20),
            odds(NOW - 3 * DAY, 0.22, Part("curve", "new_data", 0.02)),
            odds(NOW - DAY, 0.30, Part("curve", "new_data", 0.05), Part("model", "refit", 0.03)),
            odds(NOW, 0.36, Part("curve", "revision", 0.10), Part(AWKWARD, "new_data", -0.04)),
        ],
        since=NOW - 3 * DAY,
    )


def shows(png, colour):
    pixels = imread(io.BytesIO(png))[:, :, :3]
    return (np.abs(pixels - to_rgb(colour)).max(axis=2) < 0.004).sum() > 2000


def test_the_waterfall_runs_from_the_alerts_start_and_keeps_a_refit_apart(db):
    chart = charts.load(db, rising(db), "FLAG")
    assert (chart.move.before.value, chart.move.after.value) == (0.22, 0.36)
    assert [(step.label, round(step.size, 9)) for step in chart.steps] == [
        ("curve", 0.15),
        (AWKWARD, -0.04),
        ("Model refit (not news)", 0.03),
    ]


def test_the_layers_add_up_to_the_line(db):
    chart = charts.load(db, rising(db), "FLAG")
    stacked = 0.25 + np.sum([layer.values for layer in chart.layers], axis=0)
    assert stacked == pytest.approx([point.value for point in chart.points])


def test_small_inputs_share_a_layer_and_a_step(db):
    shap = {f"x{n}": n / 100 for n in range(1, 11)}
    parts = [Part(name, "new_data", size) for name, size in shap.items()]
    records = [odds(NOW - DAY, 0.25), replace(odds(NOW, 0.8, *parts), contributions=shap)]
    chart = charts.load(db, alert_on(db, records, NOW - DAY), None)
    assert chart.layers[-1].label == chart.steps[-1].label == "Other inputs"
    assert sum(layer.values[-1] for layer in chart.layers) == pytest.approx(0.55)
    assert sum(step.size for step in chart.steps) == pytest.approx(0.55)


def test_a_chart_drawn_late_shows_what_was_known_at_the_alert(db):
    alert = rising(db)
    before = charts.load(db, alert, "FLAG")
    forecasts.add(db, [odds(NOW + timedelta(hours=1), 0.9, Part("curve", "new_data", 0.54))], [])
    assert charts.load(db, alert, "FLAG") == before


def test_recessions_are_shaded_and_names_are_not_read_as_mathematics(db):
    alert = rising(db)
    chart = charts.load(db, alert, "FLAG")
    assert chart.recessions == [(date(2022, 1, 1), date(2022, 6, 30))]
    png = render(chart)
    assert all(shows(png, c) for c in (charts.SHADE, charts.BAD, charts.GOOD, charts.NOT_NEWS))
    assert not shows(render(charts.load(db, alert, "ABSENT")), charts.SHADE)


def test_a_growth_model_gets_the_path_of_its_own_quarter(db):
    def growth(when, target, value, *parts):
        measures = {"low80": value - 1, "high80": value + 1}
        return ForecastRecord("gdp", when, target, value, measures=measures, parts=parts)

    records = [
        growth(NOW - 60 * DAY, "2023Q4", 9.0),
        growth(NOW - 9 * DAY, "2024Q1", 2.0),
        growth(NOW, "2024Q1", 0.5, Part("jobs", "new_data", -1.5)),
    ]
    chart = charts.load(db, alert_on(db, records, NOW - 9 * DAY), "FLAG")
    assert [point.value for point in chart.points] == [2.0, 0.5]
    png = render(chart)
    assert shows(png, charts.BAND) and shows(png, charts.BAD) and not shows(png, charts.GOOD)


def test_a_move_within_the_first_day_is_a_waterfall_alone(db):
    start = NOW - timedelta(hours=2)
    records = [odds(start, 0.2), odds(NOW, 0.4, Part("curve", "new_data", 0.2))]
    assert shows(render(charts.load(db, alert_on(db, records, start), "FLAG")), charts.BAD)


def test_overdue_inputs_mark_the_chart(db):
    alert = rising(db)
    assert not charts.load(db, alert, None).stale
    assert charts.load(db, replace(alert, created_at=NOW + 90 * DAY), None).stale


def test_there_is_no_chart_without_a_forecast_or_a_past(db):
    assert charts.load(db, Alert(NOW, "notice", ""), "FLAG") is None
    assert charts.load(db, alert_on(db, [odds(NOW, 0.2)]), "FLAG") is None


def test_an_alert_on_a_plain_series_has_no_chart_though_it_quotes_the_odds(db):
    records = [odds(NOW - DAY, 0.2), odds(NOW, 0.3)]
    assert charts.load(db, alert_on(db, records, settings='{"series": "X"}'), "FLAG") is None
