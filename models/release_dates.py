"""When a period's figures will come out, where no calendar says."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from statistics import median_low

from models.business_days import (
    DAY,
    WEEK,
    add_business_days,
    business_day_from,
    is_business_day,
    is_good_friday,
)
from models.release_rules import RULES, month_start

__all__ = ["RULES", "Estimate", "estimate", "is_business_day", "next_period"]

MONTHS = {"monthly": 1, "quarterly": 3, "annual": 12}


@dataclass(frozen=True)
class Estimate:
    """The likeliest day of a release, and the first and last days that are worth polling."""

    day: date
    earliest: date
    latest: date


def next_period(period: date, frequency: str, country: str = "US") -> date:
    """The period after `period`. A daily series has one for each day that markets trade."""
    if frequency in MONTHS:
        return month_start(period, MONTHS[frequency])
    if frequency == "weekly":
        return period + WEEK
    day = add_business_days(period, 1, country)
    if country == "US" and is_good_friday(day):
        return add_business_days(day, 1, country)
    return day


def estimate(
    period: date,
    frequency: str,
    lag_days: int,
    past: Mapping[date, date],
    rule: str | None = None,
    country: str = "US",
) -> Estimate:
    """When `period` will come out. `past` maps earlier periods to the days when they did."""
    lags = [(past[p] - _last_day(p, frequency)).days for p in sorted(past)[-12:] if p < period]
    if len(lags) >= 3 and not rule:
        lag_days = median_low(lags)
    rough = _last_day(period, frequency) + lag_days * DAY
    if rule:
        day = RULES[rule].day(rough, country)
        return Estimate(day, day, day)
    day, reach = business_day_from(rough, country), 2 * (frequency in MONTHS)
    return Estimate(
        day, add_business_days(day, -reach, country), add_business_days(day, reach, country)
    )


def _last_day(period: date, frequency: str) -> date:
    if frequency in MONTHS:
        return month_start(period, MONTHS[frequency]) - DAY
    return period
