"""A release has one name wherever it is shown, and a long wait does not bury what is coming."""

from datetime import date, datetime

import pytest

from alerts import release_text
from alerts.coming_releases import ComingRelease
from alerts.outlook import Outlook
from monitor.display import coming as coming_display
from monitor.service.coming import Coming
from storage.release_records import CalendarEntry

OUTLOOK = Outlook(datetime(2021, 7, 12, 14), {}, {})


def entry(title, period, day, frequency="monthly"):
    return CalendarEntry(title, title, ["X"], period, frequency, day, None, False, day, day)


def next_text(*entries):
    return coming_display.as_text(Coming(OUTLOOK, 7, list(map(ComingRelease, entries))))


@pytest.mark.parametrize(
    ("title", "period", "frequency", "name"),
    [
        ("Retail sales", date(2021, 6, 1), "monthly", "June retail sales"),
        ("Retail sales", date(2020, 6, 1), "monthly", "June 2020 retail sales"),
        ("GDP", date(2021, 4, 1), "quarterly", "2021Q2 GDP"),
        ("GDP", None, "quarterly", "GDP revision"),
        ("NFCI", date(2021, 7, 9), "weekly", "NFCI for the week to 9 Jul"),
    ],
)
def test_the_brief_and_next_give_a_release_one_name(title, period, frequency, name):
    due = entry(title, period, date(2021, 7, 15), frequency)
    assert release_text.due_this_week(OUTLOOK, [due]).endswith(f"Thu 15 Jul: {name}")
    assert f"Thu 15 Jul: {name}" in next_text(due)


def test_next_only_names_what_has_been_awaited_for_over_a_month():
    old = entry("Bond premium", date(2019, 4, 1), date(2019, 5, 10))
    late = entry("Trade", date(2021, 5, 1), date(2021, 7, 2))
    due = entry("Retail sales", date(2021, 6, 1), date(2021, 7, 15))
    summary = "Awaited for over a month: April 2019 bond premium."
    assert list(filter(None, next_text(old, late, due))) == [
        "Thu 15 Jul: June retail sales",
        "Awaited since Fri 2 Jul: May trade",
        summary,
    ]
    assert next_text(old) == ["Nothing is due in the next 7 days.", "", summary]
