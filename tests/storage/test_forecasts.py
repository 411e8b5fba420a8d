"""Stored forecasts come back as they were, and the recent ones are just those asked for."""

from datetime import date, datetime

import pytest

from storage import forecasts
from storage.records import ForecastRecord, Part, ReadingRecord
from storage.store import Store


@pytest.fixture
def db(tmp_path):
    with Store(tmp_path).session() as db:
        yield db


def run(model, day, **more):
    """One run's forecasts of two targets."""
    at = datetime(2024, 1, day)
    return [ForecastRecord(model, at, f"Q{n}", day, position=n, **more) for n in (0, 1)]


def test_every_field_of_a_forecast_comes_back_in_its_place(db):
    full = ForecastRecord(
        model="gdp",
        as_of=datetime(2024, 1, 2, 3),
        target="2024Q1",
        value=1.5,
        position=2,
        base=0.25,
        contributions={"b": 1.0, "a": 0.25},
        readings=[ReadingRecord("x", "X", 3.0, date(2023, 12, 1))],
        measures={"low80": -1.0},
        category="growth",
        absent=["Y"],
        notes=["A note."],
        parts=[Part("x", "new_data", 0.5, 2.0, 3.0), Part("model", "refit", -0.1)],
        fit="key",
        through_release=7,
        pseudo_real_time=True,
    )
    stored = forecasts.add(db, [full], [])
    assert forecasts.by_id(db, [stored[0].id]) == stored


def test_recent_forecasts_begin_two_runs_before_the_start(db):
    made = [*run("rare", 1), *run("new", 9), *run("daily", 5, replayed=True)]
    for day in (2, 3, 4, 6, 8):
        made += run("daily", day)
    forecasts.add(db, made, [])
    recent = forecasts.recent(db, datetime(2024, 1, 6))
    days = {model: [each.as_of.day for each in found] for model, found in recent.items()}
    assert days == {"rare": [1, 1], "new": [9, 9], "daily": [4, 4, 6, 6, 8, 8]}
