"""The calendar, postponements and the weekly brief."""

from datetime import date, datetime, timedelta

import pytest

from models.release_dates import is_business_day
from monitor.running import once
from tests.desk import CONFIG, Desk, files

RELEASE = """
[brief]
day = "mon"
at = "07:30"

[releases.gdp]
title = "GDP"
series = ["GDPC1"]
at = "08:30"
"""
ESTIMATED = CONFIG.replace('overdue = { kind = "stale" }\n', "") + RELEASE
SCHEDULED = ESTIMATED + 'calendar = { source = "file", path = "dates.csv" }\n'
GDP = "SELECT period, day, basis, postponed_from FROM calendar WHERE release = 'gdp' ORDER BY day"
Q2 = date(2021, 4, 1)


def schedule(folder, *days):
    (folder / "dates.csv").write_text("\n".join(["date", *days, ""]))


def one_pass(desk, moment):
    """The posts of a pass, with GDP held back."""
    desk.now, seen = moment, len(desk.posts)
    once.read_calendars(desk.monitor, once.poll_everything(desk.monitor))
    return desk.posts[seen:]


@pytest.fixture
def scheduled(tmp_path):
    schedule(tmp_path, "2021-05-27", "2021-06-24", "2021-07-29", "2021-08-26", "2021-10-28")
    desk = Desk(tmp_path, SCHEDULED)
    one_pass(desk, desk.now)
    return desk


def test_a_scheduled_date_that_only_revises_is_told_from_the_one_that_brings_a_quarter(scheduled):
    assert scheduled.rows(GDP) == [
        (None, date(2021, 6, 24), "scheduled", None),
        (Q2, date(2021, 7, 29), "scheduled", None),
    ]
    due_at = scheduled.one("SELECT max(due_at) FROM calendar WHERE release = 'gdp'")
    assert due_at == datetime(2021, 7, 29, 12, 30)


def test_a_missed_scheduled_date_is_called_postponed_once(scheduled, tmp_path):
    assert one_pass(scheduled, datetime(2021, 7, 29, 17)) == []
    (post,) = one_pass(scheduled, datetime(2021, 7, 29, 21))
    assert post.startswith("Postponed: 2021Q2 GDP was scheduled for Thu 29 Jul")
    schedule(tmp_path, "2021-08-12")
    scheduled.restart()
    assert (
        one_pass(scheduled, datetime(2021, 7, 31)) + one_pass(scheduled, datetime(2021, 8, 1)) == []
    )
    assert scheduled.rows(GDP)[0] == (Q2, date(2021, 8, 12), "scheduled", date(2021, 7, 29))


def test_a_date_that_is_moved_later_is_told_before_it_is_due(scheduled, tmp_path):
    schedule(tmp_path, "2021-08-05")
    (post,) = one_pass(scheduled, datetime(2021, 7, 21))
    assert "was scheduled for Thu 29 Jul, and is next scheduled for Thu 5 Aug" in post


def test_a_date_that_is_moved_into_the_next_period_is_told_too(scheduled, tmp_path):
    schedule(tmp_path, "2021-10-21")
    (post,) = one_pass(scheduled, datetime(2021, 7, 21))
    assert "was scheduled for Thu 29 Jul, and is next scheduled for Thu 21 Oct" in post
    assert one_pass(scheduled, datetime(2021, 7, 23)) == []
    assert scheduled.rows(GDP)[0] == (Q2, date(2021, 10, 21), "scheduled", date(2021, 7, 29))


@pytest.mark.parametrize("days", [("2021-07-20", "2021-07-29"), ("2021-07-29", "2021-08-04")])
def test_a_date_that_passes_just_before_another_is_no_postponement(tmp_path, days):
    schedule(tmp_path, *days)
    desk = Desk(tmp_path, SCHEDULED)
    one_pass(desk, desk.now)
    assert (Q2, date(2021, 7, 29), "scheduled", None) in desk.rows(GDP)
    assert one_pass(desk, datetime.fromisoformat(days[0]) + timedelta(hours=36)) == []
    assert desk.rows(GDP)[0] == (Q2, date.fromisoformat(days[1]), "scheduled", None)


def test_nothing_is_called_postponed_while_its_polls_fail(scheduled):
    (scheduled.mirror / "GDPC1.csv").unlink()
    posts = one_pass(scheduled, datetime(2021, 7, 29, 12)) + one_pass(
        scheduled, datetime(2021, 7, 30)
    )
    assert [post.splitlines()[0] for post in posts] == ["Not working: GDPC1"]


def test_a_calendar_that_cannot_be_read_keeps_its_last_dates(scheduled, tmp_path):
    (tmp_path / "dates.csv").unlink()
    assert one_pass(scheduled, datetime(2021, 7, 1)) == []
    assert scheduled.rows(GDP)[0] == (Q2, date(2021, 7, 29), "scheduled", None)


def test_an_estimated_date_is_never_called_postponed(tmp_path):
    desk = Desk(tmp_path, ESTIMATED)
    one_pass(desk, desk.now)
    assert one_pass(desk, datetime(2021, 8, 6)) + one_pass(desk, datetime(2021, 8, 7)) == []
    assert desk.rows(GDP) == [(Q2, date(2021, 7, 30), "estimated", None)]
    (brief,) = one_pass(desk, datetime(2021, 8, 9, 12))
    assert "2021Q2 GDP" in brief.partition("Expected earlier, and still to come: ")[2]


@pytest.mark.parametrize(
    ("config", "name"), [(ESTIMATED, "GDP"), (ESTIMATED.partition("[releases")[0], "GDPC1")]
)
def test_the_brief_names_releases_and_puts_none_on_a_weekend(tmp_path, config, name):
    desk = Desk(tmp_path, config)
    desk.now = datetime(2021, 10, 22)  # Thirty days after this quarter is a Saturday.
    desk.publish()
    desk.poll()
    (post,) = desk.poll(days=3, hours=12)
    days = [day for (day,) in desk.rows("SELECT day FROM calendar")]
    assert days and all(is_business_day(day, "US") for day in days)
    due = desk.one(f"SELECT min(day) FROM calendar WHERE title = '{name}'")
    assert (f"2021Q3 {name}" in post.partition("Due this week:")[2]) == (due < date(2021, 11, 1))
    assert "Wed 27 Oct: Financial conditions for the week to 22 Oct (date estimated)" in post


def test_the_calendar_moves_on_when_a_release_comes(scheduled):
    scheduled.now = datetime(2021, 7, 29, 13)
    later = files(scheduled.config, scheduled.now.date() + timedelta(days=2))
    (scheduled.mirror / "GDPC1.csv").write_bytes(later["GDPC1.csv"])
    scheduled.poll()
    assert scheduled.rows(GDP) == [
        (None, date(2021, 8, 26), "scheduled", None),
        (date(2021, 7, 1), date(2021, 10, 28), "scheduled", None),
    ]


def test_old_polls_are_pruned(desk):
    desk.poll(days=89)
    assert desk.one("SELECT count(DISTINCT polled_at) FROM polls") == 2
    desk.poll(days=2)
    desk.monitor.publish()
    assert desk.one("SELECT count(DISTINCT polled_at) FROM polls") == 2
