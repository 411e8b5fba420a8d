"""A move that is summed over several stored forecasts."""

from datetime import datetime, timedelta
from itertools import pairwise
from statistics import NormalDist

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alerts.forecast_change import INTERACTION, change_over
from storage.records import ForecastRecord, Part, ReadingRecord

START = datetime(2024, 1, 1)
odds = NormalDist().cdf


def path(points):
    """Stored forecasts of a probit that rises with `up` and falls with `down`."""
    forecasts = []
    for day, ((a, b), (up, down)) in enumerate(pairwise([points[0], *points])):
        share = (odds(up - b) - odds(a - b) + odds(up - down) - odds(a - down)) / 2
        rest = odds(up - down) - odds(a - b) - share
        forecasts.append(
            ForecastRecord(
                "probit",
                START + timedelta(days=day),
                "12m",
                odds(up - down),
                contributions={"up": 0.0, "down": 0.0},
                readings=[
                    ReadingRecord("up", "UP", up, START.date()),
                    ReadingRecord("down", "DOWN", down, START.date()),
                ],
                parts=[Part("up", "new_data", share), Part("down", "new_data", rest)],
            )
        )
    return forecasts


def totals(points):
    move = change_over(path(points))
    assert sum(part.change for part in move.parts) == pytest.approx(move.size, abs=1e-9)
    return {part.input: part.change for part in move.parts}


def test_an_input_that_rose_where_the_curve_is_steep_and_fell_further_where_it_is_flat():
    found = totals([(0, 0), (1, 0), (1, 4), (-0.5, 4)])
    assert found["up"] < 0 and found[INTERACTION] > 0


def test_a_plain_sum_is_left_as_it_is():
    assert totals([(0, 0), (1, 0), (0.5, 0)]) == pytest.approx({"up": odds(0.5) - 0.5, "down": 0})


@given(st.lists(st.tuples(st.integers(-3, 3), st.integers(-3, 3)), min_size=2, max_size=8))
def test_no_total_contradicts_its_readings(points):
    found = totals(points)
    for name, column, direction in (("up", 0, 1), ("down", 1, -1)):
        implied = direction * (points[-1][column] - points[0][column])
        assert found[name] * implied > 0 if implied else abs(found[name]) < 1e-9
