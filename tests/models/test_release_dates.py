from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import release_dates as benchmark
from models.business_days import add_business_days
from models.release_dates import RULES, Estimate, estimate, is_business_day, next_period
from models.usual_release_days import month_start

day = date.fromisoformat
JUNE = day("2025-06-01")


def only(text):
    return Estimate(day(text), day(text), day(text))


def seventh_business_days(count, before=JUNE):
    periods = [month_start(before, -n) for n in range(1, count + 1)]
    return {p: add_business_days(month_start(p, 1) - timedelta(1), 7, "US") for p in periods}


@pytest.mark.parametrize(
    "text", ["2025-10-13", "2025-11-11", "2025-06-19", "2026-07-03", "2021-12-31", "2025-03-01"]
)
def test_weekends_and_federal_holidays_are_not_business_days(text):
    assert not is_business_day(day(text), "US")


def test_each_country_keeps_its_own_holidays():
    good_friday = day("2025-04-18")
    assert is_business_day(good_friday, "US")
    assert not is_business_day(good_friday, "GB")
    with pytest.raises(ValueError, match="'Narnia'"):
        is_business_day(good_friday, "Narnia")


@pytest.mark.parametrize(
    ("frequency", "period", "following"),
    [
        ("annual", "2024-01-01", "2025-01-01"),
        ("quarterly", "2024-10-01", "2025-01-01"),
        ("monthly", "2024-12-01", "2025-01-01"),
        ("weekly", "2025-06-27", "2025-07-04"),
        ("daily", "2025-07-03", "2025-07-07"),
        ("daily", "2025-04-17", "2025-04-21"),  # Good Friday.
        ("daily", "2023-04-06", "2023-04-07"),  # Good Friday, with a jobs report.
    ],
)
def test_the_next_period(frequency, period, following):
    assert next_period(day(period), frequency, "US") == day(following)


@pytest.mark.parametrize(
    ("rule", "frequency", "lag_days", "period", "expected"),
    [
        ("jobs report", "monthly", 6, "2026-04-01", "2026-05-08"),
        ("jobs report", "monthly", 6, "2025-07-01", "2025-08-01"),
        ("jobs report", "monthly", 6, "2026-06-01", "2026-07-02"),
        ("jobs report", "monthly", 6, "2024-12-01", "2025-01-10"),
        ("third thursday", "monthly", -11, "2025-05-01", "2025-05-15"),
        ("first business day", "monthly", 32, "2025-07-01", "2025-09-02"),
        ("first business day", "monthly", 32, "2025-01-01", "2025-03-03"),
        ("wednesday", "weekly", 5, "2025-05-16", "2025-05-21"),
        ("wednesday", "weekly", 5, "2025-05-23", "2025-05-29"),
        ("wednesday", "weekly", 5, "2024-06-14", "2024-06-20"),
        ("wednesday", "weekly", 5, "2025-11-21", "2025-11-26"),
        ("thursday", "weekly", 5, "2025-05-24", "2025-05-29"),
        ("thursday", "weekly", 5, "2025-11-22", "2025-11-26"),
        (None, "weekly", 5, "2025-05-16", "2025-05-21"),
        (None, "daily", 1, "2025-05-23", "2025-05-27"),
    ],
)
def test_a_new_install_knows_the_day(rule, frequency, lag_days, period, expected):
    assert estimate(day(period), frequency, lag_days, {}, rule) == only(expected)


def test_without_a_rule_a_holiday_widens_the_days_to_poll():
    assert estimate(day("2025-05-23"), "weekly", 5, {}).latest == day("2025-05-29")
    assert estimate(day("2025-11-22"), "weekly", 5, {}).earliest == day("2025-11-26")
    assert estimate(day("2025-04-17"), "daily", 1, {}).latest == day("2025-04-21")


def test_a_lag_that_ends_on_a_saturday_moves_to_monday():
    found = estimate(day("2022-01-01"), "quarterly", 30, {})
    assert found == Estimate(day("2022-05-02"), day("2022-04-28"), day("2022-05-05"))


@pytest.mark.parametrize("rule", [None, "jobs report", "tenth business day"])
def test_the_past_overrules_a_wrong_lag_and_a_wrong_rule(rule):
    assert estimate(JUNE, "monthly", 40, seventh_business_days(36), rule).day == day("2025-07-10")


@pytest.mark.parametrize(
    ("rule", "first", "period"),
    [("wednesday", "2024-09-06", "2025-05-23"), ("thursday", "2024-10-05", "2025-06-14")],
)
def test_a_weekly_habit_is_learned_with_its_holidays(rule, first, period):
    weeks = [day(first) + timedelta(weeks=n) for n in range(36)]
    past = {week: estimate(week, "weekly", 5, {}, rule).day for week in weeks}
    expected = estimate(day(period), "weekly", 5, {}, rule).day
    assert estimate(day(period), "weekly", 1, past).day == expected


def test_a_daily_lag_is_learned_in_business_days():
    days = [add_business_days(day("2025-05-01"), n, "US") for n in range(15)]
    past = {each: add_business_days(each, 2, "US") for each in days}
    assert estimate(day("2025-05-23"), "daily", 1, past) == only("2025-05-28")


def test_a_shutdown_and_an_outage_do_not_move_the_estimate():
    past = seventh_business_days(24)
    for months, days_late in ((1, 3), (2, 20), (3, 35), (4, 48)):
        past[month_start(JUNE, -months)] += timedelta(days_late)
    found = estimate(JUNE, "monthly", 10, past)
    assert found.day == day("2025-07-10")
    assert found.latest <= day("2025-07-16")


def test_a_first_download_teaches_nothing():
    past = dict.fromkeys(seventh_business_days(100), day("2025-06-30"))
    assert estimate(JUNE, "monthly", 10, past) == estimate(JUNE, "monthly", 10, {})


def test_dates_of_the_period_itself_or_later_are_not_read():
    later = seventh_business_days(12, before=day("2026-06-01"))
    assert estimate(JUNE, "monthly", 20, later) == estimate(JUNE, "monthly", 20, {})


@pytest.mark.parametrize("rule", ["wednesday", "full moon"])
def test_a_rule_that_does_not_fit_is_refused(rule):
    with pytest.raises(ValueError, match="not a rule for a monthly series"):
        estimate(JUNE, "monthly", 5, {}, rule)


@given(
    st.sampled_from(["daily", "weekly", "monthly", "quarterly", "annual"]),
    st.integers(1990, 2030),
    st.integers(-30, 400),
    st.lists(st.integers(-3, 60), max_size=40),
    st.sampled_from(["US", "GB", "UZ"]),
    st.data(),
)
def test_every_estimate_is_of_business_days_in_order(frequency, year, lag, delays, country, data):
    rules = [name for name, rule in RULES.items() if frequency in rule.frequencies]
    period, past = date(year, 1, 1), {}
    for delay in delays:
        following = next_period(period, frequency, country)
        past[period], period = following + timedelta(lag + delay), following
    rule = data.draw(st.sampled_from([None, *rules]))
    found = estimate(period, frequency, lag, past, rule, country)
    assert found.earliest <= found.day <= found.latest
    for each in (found.earliest, found.day, found.latest):
        assert is_business_day(each, country)


def test_true_release_dates_are_estimated_from_earlier_ones(real_data):
    dates = benchmark.true_dates(real_data)
    outcomes = benchmark.replay(dates, benchmark.past_and_rule)
    ours, naive = (
        benchmark.score(outcomes),
        benchmark.score(benchmark.replay(dates, benchmark.naive)),
    )
    assert ours.within_a_day >= 0.85 > naive.within_a_day
    assert ours.in_window >= 0.93
    assert ours.days_polled < 3
    assert benchmark.score([o for o in outcomes if o.release == benchmark.JOBS]).exact >= 0.9
    assert benchmark.score(benchmark.replay(dates, benchmark.rule_alone)).within_a_day >= 0.8
