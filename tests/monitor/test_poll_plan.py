"""When each series is polled."""

import tomllib
from collections import Counter
from dataclasses import replace
from datetime import date, datetime, timedelta
from itertools import pairwise

import pytest

from monitor.config.load import parse
from monitor.releases.poll_plan import PollPlan, ReleaseState
from storage.records import SeriesStatus
from storage.release_records import CalendarEntry, WholeRelease

CONFIG = parse(
    tomllib.loads("""
        series.A = { source = "fred", frequency = "monthly" }
        series.B = { source = "fred", frequency = "monthly" }
        series.LONE = { source = "fred", frequency = "monthly" }
        series.INDEX = { source = "fred", frequency = "daily", schedule = "after_jobs" }
        schedules.after_jobs = { window = ["09:00", "10:00"], follows = ["jobs"] }
        releases.jobs = { series = ["A", "B"], at = "08:30" }
    """)
)
MONDAY, DUE = datetime(2024, 3, 4, 5), datetime(2024, 3, 7, 13, 30)
HELD = {id: SeriesStatus(id, id, "monthly", last_period=date(2024, 1, 1)) for id in "AB"}


def entry(estimated, due_at=DUE):
    day, reach = due_at.date(), timedelta(days=estimated)
    period = date(2024, 2, 1)
    return CalendarEntry(
        "jobs", "jobs", "AB", period, "monthly", day, due_at, estimated, day - reach, day + reach
    )


def polls(expected, start, end, failing=()):
    """The times at which each series is polled, if none of them ever changes."""
    plan, times = PollPlan(CONFIG, list(CONFIG.series), start), {id: [] for id in CONFIG.series}
    plan.follow(expected)
    for id in failing:
        plan.finished(id, failed=True)
    while (now := max(start, plan.next_time())) < end:
        due = plan.due(now, busy=())
        series = [*due.urgent, *due.routine, *(id for group in due.by_schedule for id in group)]
        plan.started(series, now)
        for id in series:
            times[id].append(now)
            plan.finished(id, id in failing)
    return times


def longest_gap(times, start, minutes):
    end = start + timedelta(minutes=minutes)
    return max((b - a).total_seconds() for a, b in pairwise(times) if start <= a < end)


def test_a_due_release_is_polled_every_15_seconds_then_less_and_until_it_comes():
    times = polls(ReleaseState([entry(False)], series=HELD), MONDAY, MONDAY + timedelta(days=14))[
        "A"
    ]
    assert DUE in times
    assert [longest_gap(times, DUE, minutes) for minutes in (75, 300, 600)] == [15, 60, 300]
    next_monday = datetime(2024, 3, 11, 12, 30)  # The clocks went forward on Sunday.
    assert next_monday in times and longest_gap(times, next_monday, 75) == 60
    assert sum(time.date() == date(2024, 3, 9) for time in times) < 30


@pytest.mark.parametrize("days", [-1, 0, 1])
def test_the_days_around_an_estimate_are_polled_at_least_as_a_window_was(days):
    times = polls(ReleaseState([entry(True)], series=HELD), MONDAY, MONDAY + timedelta(days=7))["A"]
    opens = DUE + timedelta(days=days)
    assert opens in times
    assert longest_gap(times, opens, 30) == 15 and longest_gap(times, opens, 75) == 60


def test_a_release_that_comes_earlier_than_was_likely_is_still_found_within_a_minute():
    times = polls(ReleaseState([entry(True)], series=HELD), MONDAY, DUE)["A"]
    assert longest_gap(times, DUE - timedelta(days=3), 75) == 60


def test_on_a_quiet_day_a_release_is_looked_for_within_the_hour_and_each_series_in_three():
    times = polls(ReleaseState([entry(False)], series=HELD), MONDAY, MONDAY + timedelta(days=2))
    hours = {id: longest_gap(each, MONDAY, 2880) / 3600 for id, each in times.items()}
    assert 0.75 < hours["A"] < 1 < 2 < hours["B"] < hours["LONE"] == 3


def test_a_missing_series_is_polled_closely_and_after_the_wait_is_over():
    half = WholeRelease(1, "jobs", "jobs", date(2024, 2, 1), "monthly", DUE, missing=["B"])
    times = polls(ReleaseState([], {"jobs": half}, HELD), DUE, DUE + timedelta(hours=6))
    assert longest_gap(times["B"], DUE, 10) == 10 and longest_gap(times["B"], DUE, 300) == 60
    assert len(times["A"]) < 10


def test_a_series_that_was_set_aside_is_polled_closely_for_its_correction():
    bad = replace(HELD["A"], fault="cut short", set_aside=True)
    times = polls(ReleaseState(series=HELD | {"A": bad}), DUE, DUE + timedelta(hours=4))["A"]
    assert longest_gap(times, DUE, 15) == 15 and longest_gap(times, DUE, 180) == 60


def test_the_next_series_stands_in_for_a_first_that_is_failing():
    held = HELD | {
        "A": SeriesStatus("A", "A", "monthly", last_period=date(2024, 1, 1), fault="404")
    }
    times = polls(ReleaseState([entry(False)], series=held), MONDAY, DUE + timedelta(hours=1))
    assert longest_gap(times["B"], DUE, 30) == 15


@pytest.mark.parametrize("series", ["B", "LONE"])
def test_a_failed_poll_is_tried_again_within_a_minute_and_then_less_often(series):
    end = MONDAY + timedelta(hours=3)
    times = [MONDAY, *polls(ReleaseState(series=HELD), MONDAY, end, failing=[series])[series]]
    gaps = [(later - earlier).total_seconds() for earlier, later in pairwise(times)]
    assert max(gaps[:6]) <= 60 and gaps[-1] == 900


def test_a_schedule_that_follows_a_release_opens_its_window_only_on_that_day():
    times = polls(ReleaseState([entry(False)], series=HELD), MONDAY, MONDAY + timedelta(days=5))
    by_day = Counter(time.day for time in times["INDEX"])
    assert [day for day, count in by_day.items() if count > 60] == [DUE.day]


def test_a_clock_that_is_set_back_stops_no_polls():
    plan = PollPlan(CONFIG, list(CONFIG.series), MONDAY + timedelta(days=365))
    assert plan.due(MONDAY, busy=()).routine == ["A", "B"]
