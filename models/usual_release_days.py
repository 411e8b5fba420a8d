"""Publishers' habits: the day on which each would put out a period's figures."""

from calendar import FRIDAY, MONDAY, SATURDAY, THURSDAY
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import partial

from models.business_days import (
    DAY,
    WEEK,
    add_business_days,
    business_day_from,
    business_day_until,
    weekday_from,
)

MONTHLY_OR_SLOWER = ("monthly", "quarterly", "annual")


@dataclass(frozen=True)
class Rule:
    """A publisher's habit, which names one day in each month or in each week."""

    day_in: Callable[[date, str], date]
    """That day, given the first day of the month (or the week's Monday) and the country."""
    frequencies: tuple[str, ...] = MONTHLY_OR_SLOWER
    """The frequencies of the series that it can date."""
    early: int = 0
    late: int = 0
    """How many business days before and after that day the release is worth looking for."""

    def nearest(self, rough: date, country: str) -> date:
        """Return the rule's day that lies nearest to a rough date."""
        days = []
        for step in (-1, 0, 1):
            if "weekly" in self.frequencies:
                days.append(self.day_in(week_start(rough) + step * WEEK, country))
            else:
                days.append(self.day_in(month_start(rough, step), country))
        return min(days, key=lambda day: abs(day - rough))


def month_start(day: date, months_later: int = 0) -> date:
    """Return the first day of the month that is `months_later` than that of `day`."""
    year, month = divmod(day.year * 12 + day.month - 1 + months_later, 12)
    return date(year, month + 1, 1)


def week_start(day: date) -> date:
    """Return the Monday on or before `day`."""
    return weekday_from(day - 6 * DAY, MONDAY)


def jobs_report(month: date, country: str) -> date:
    """Return the third Friday after the week, Sunday to Saturday, that holds the last month's 12th.

    The BLS waits a week if that is 1 to 3 January, and goes a day early before Independence Day.
    """
    survey_week_end = weekday_from(month_start(month, -1).replace(day=12), SATURDAY)
    friday = weekday_from(survey_week_end, FRIDAY) + 2 * WEEK
    if friday.month == 1 and friday.day <= 3:
        return friday + WEEK
    return business_day_until(friday, country)


def third_thursday(month: date, country: str) -> date:
    """Return the month's third Thursday, or the next business day if that is a holiday."""
    return business_day_from(weekday_from(month, THURSDAY) + 2 * WEEK, country)


def last_thursday(month: date, country: str) -> date:
    """Return the month's last Thursday, or the business day before if that is a holiday."""
    return business_day_until(weekday_from(month_start(month, 1) - WEEK, THURSDAY), country)


def last_business_day(month: date, country: str) -> date:
    """Return the month's last business day."""
    return business_day_until(month_start(month, 1) - DAY, country)


def nth_business_day(count: int, start: date, country: str) -> date:
    """Return the first, second or later business day from `start`, which itself counts."""
    return add_business_days(start - DAY, count, country)


def _thursday(monday: date, country: str) -> date:
    return business_day_until(weekday_from(monday, THURSDAY), country)


RULES: dict[str, Rule] = {
    "jobs report": Rule(jobs_report),
    "first business day": Rule(partial(nth_business_day, 1)),
    "fourth business day": Rule(partial(nth_business_day, 4), early=2, late=2),
    "tenth business day": Rule(partial(nth_business_day, 10), early=1, late=2),
    "twelfth business day": Rule(partial(nth_business_day, 12), late=2),
    "third thursday": Rule(third_thursday),
    "last thursday": Rule(last_thursday, early=1, late=2),
    # The NFCI's: a holiday from Monday to Wednesday puts it back to Thursday.
    "wednesday": Rule(partial(nth_business_day, 3), ("weekly",)),
    # That of jobless claims: a holiday on Thursday brings it forward to Wednesday.
    "thursday": Rule(_thursday, ("weekly",)),
}
"""The name that `rule = "..."` gives each habit in the configuration."""
