"""Publishers' habits: the day on which each would put out a period's figures."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from models.business_days import (
    DAY,
    FRIDAY,
    MONDAY,
    THURSDAY,
    WEDNESDAY,
    WEEK,
    add_business_days,
    business_day_from,
    business_day_until,
    weekday_from,
)


@dataclass(frozen=True)
class Rule:
    """A publisher's habit, for series of certain frequencies."""

    day: Callable[[date, str], date]
    """The release day nearest to a rough date, in a country. `lag_days` gives the rough date."""
    frequencies: tuple[str, ...]
    early: int = 0
    late: int = 0
    """How many business days before and after that day the release is worth looking for."""


def month_start(day: date, months_later: int = 0) -> date:
    """The first day of the month that is `months_later` than that of `day`."""
    year, month = divmod(day.year * 12 + day.month - 1 + months_later, 12)
    return date(year, month + 1, 1)


def _monthly(day_in: Callable[[date, str], date], early: int = 0, late: int = 0) -> Rule:
    def nearest(rough: date, country: str) -> date:
        days = [day_in(month_start(rough, months), country) for months in (-1, 0, 1)]
        return min(days, key=lambda day: abs(day - rough))

    return Rule(nearest, ("monthly", "quarterly", "annual"), early, late)


def _jobs_report(month: date, country: str) -> date:
    """The third Friday after the week, Sunday to Saturday, that holds the last month's 12th."""
    twelfth = month_start(month, -1).replace(day=12)
    friday = weekday_from(twelfth, FRIDAY + 1) + 3 * WEEK - DAY
    if friday.month == 1 and friday.day <= 3:
        return friday + WEEK
    return business_day_until(friday, country)


def _third_thursday(month: date, country: str) -> date:
    return business_day_from(weekday_from(month, THURSDAY) + 2 * WEEK, country)


def _wednesday(rough: date, country: str) -> date:
    monday = weekday_from(rough - 5 * DAY, MONDAY)
    return add_business_days(monday - DAY, WEDNESDAY + 1, country)


def _thursday(rough: date, country: str) -> date:
    return business_day_until(weekday_from(rough - 3 * DAY, THURSDAY), country)


RULES: dict[str, Rule] = {
    "jobs report": _monthly(_jobs_report),
    "third thursday": _monthly(_third_thursday),
    "first business day": _monthly(business_day_from),
    "wednesday": Rule(_wednesday, ("weekly",)),
    "thursday": Rule(_thursday, ("weekly",)),
}
