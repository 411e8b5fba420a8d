"""The days on which a country's statistical agencies work."""

from calendar import SATURDAY
from datetime import date, timedelta
from functools import cache

DAY = timedelta(days=1)
WEEK = timedelta(days=7)
_STOCK_EXCHANGE = "NYSE"


def is_business_day(day: date, country: str = "US") -> bool:
    """Return whether `day` is neither a weekend nor a holiday. `country` is an ISO 3166 code."""
    return day.weekday() < SATURDAY and day not in _holidays(day.year, country)


def business_day_from(day: date, country: str) -> date:
    """Return `day`, or the next business day if it is not one."""
    while not is_business_day(day, country):
        day += DAY
    return day


def business_day_until(day: date, country: str) -> date:
    """Return `day`, or the previous business day if it is not one."""
    while not is_business_day(day, country):
        day -= DAY
    return day


def add_business_days(day: date, count: int, country: str) -> date:
    """Return the business day `count` after `day`, or before it if `count` is negative."""
    for _ in range(count):
        day = business_day_from(day + DAY, country)
    for _ in range(-count):
        day = business_day_until(day - DAY, country)
    return day


def business_days_between(start: date, end: date, country: str) -> int:
    """Return how many business days `end` lies after `start`. Negative if it lies before."""
    if end < start:
        return -business_days_between(end, start, country)
    count = 0
    while start < end:
        start += DAY
        count += is_business_day(start, country)
    return count


def weekday_from(day: date, weekday: int) -> date:
    """Return the first such weekday on or after `day`."""
    return day + DAY * ((weekday - day.weekday()) % 7)


def is_good_friday(day: date) -> bool:
    """Return whether `day` is Good Friday, when US agencies work but the bond market shuts."""
    return day.month in (3, 4) and day in _holidays(day.year, _STOCK_EXCHANGE)


@cache
def _holidays(year: int, place: str) -> frozenset[date]:
    import holidays

    if place == _STOCK_EXCHANGE:
        return frozenset(holidays.financial_holidays(place, years=year))
    try:
        return frozenset(holidays.country_holidays(place, years=year))
    except NotImplementedError:
        raise ValueError(
            f"no holidays are known for the country {place!r}; use a code such as US or GB"
        ) from None
