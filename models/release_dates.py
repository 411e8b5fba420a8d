"""When a period's figures will come out, where no calendar says.

Publishers count their days in different ways: from the start of the month, back from its end, or
by the date with a move off weekends. Each way of counting gives a landmark day for every period.
A past release came so many business days from its landmark, and votes for the day that lies as far
from the awaited period's. Ways of counting whose past distances agree get most of the weight.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache
from statistics import median_low

from models.business_days import (
    DAY,
    WEEK,
    add_business_days,
    business_day_from,
    business_day_until,
    business_days_between,
    is_business_day,
    is_good_friday,
)
from models.usual_release_days import (
    RULES,
    Rule,
    jobs_report,
    last_business_day,
    month_start,
    third_thursday,
    week_start,
)

__all__ = ["RULES", "Estimate", "estimate", "is_business_day", "next_period"]

MONTHS = {"monthly": 1, "quarterly": 3, "annual": 12}
MOST_DATES, FEWEST_DATES = 36, 6
"""How many past dates are read, and how many it takes to learn a habit from them."""
DELAY_DAYS = 10
"""A date this much later than usual was a shutdown or an outage, and says nothing of the habit."""
HALF_LIFE_RELEASES = 12
SAME_MONTH_WEIGHT = 5
"""The weight of a date from the same time of year, since Christmas moves every December's."""
AGREEMENT_POWER = 8
EXACT_DAY_WEIGHT = 1.3
"""What a vote for the day itself counts, where one for the day before or after counts 1."""
EARLY_SHARE, LATE_SHARE = 0.06, 0.01
"""The shares of the vote left outside the days to poll.

Late days are cheap, since polling stops when the release comes.
"""

Dates = tuple[tuple[date, date], ...]
"""Periods, oldest first, each with the day on which it came out."""


@dataclass(frozen=True)
class Estimate:
    """The likeliest day of a release, and the first and last days that are worth polling."""

    day: date
    earliest: date
    latest: date


def next_period(period: date, frequency: str, country: str = "US") -> date:
    """Return the period after `period`. A daily series has one for each day that bonds trade."""
    if frequency in MONTHS:
        return month_start(period, MONTHS[frequency])
    if frequency == "weekly":
        return period + WEEK
    day = add_business_days(period, 1, country)
    if _bond_market_shuts(day, country):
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
    """Return when `period` will come out. `past` maps earlier periods to the days when they did.

    `lag_days` counts from the period's last day. It also tells a `rule` which month is meant.
    """
    if rule is not None and (rule not in RULES or frequency not in RULES[rule].frequencies):
        raise ValueError(f"{rule!r} is not a rule for a {frequency} series")
    recent: list[tuple[date, date]] = []
    for earlier in sorted(past, reverse=True):
        if len(recent) == MOST_DATES:
            break
        if earlier < period:
            recent.append((earlier, past[earlier]))
    return _estimate(period, _Timing(frequency, lag_days, country), tuple(recent[::-1]), rule)


@dataclass(frozen=True)
class _Timing:
    """How long after its period a series usually comes out, and whose holidays it keeps."""

    frequency: str
    lag_days: int
    country: str

    def rough_day(self, period: date) -> date:
        """Return the period's last day plus the lag, be it a business day or not."""
        if self.frequency in MONTHS:
            period = month_start(period, MONTHS[self.frequency]) - DAY
        return period + self.lag_days * DAY

    def days_late(self, period: date, day: date) -> int:
        return (day - self.rough_day(period)).days

    def landmarks(self, period: date) -> list[date]:
        """Return the day that each way of counting gives the period."""
        rough, country = self.rough_day(period), self.country
        if self.frequency == "daily":
            return [business_day_until(period, country)]
        days = [business_day_from(rough, country), business_day_until(rough, country)]
        if self.frequency == "weekly":
            for rule in (RULES["wednesday"], RULES["thursday"]):
                days.append(rule.day_in(week_start(rough), country))
            return days
        months_later = MONTHS[self.frequency] + (self.lag_days - 1) * 12 // 365
        for day_in in (business_day_from, last_business_day, jobs_report, third_thursday):
            days.append(day_in(month_start(period, months_later), country))
        return days

    def around(self, day: date, early: int, late: int) -> Estimate:
        earliest = add_business_days(day, -early, self.country)
        return Estimate(day, earliest, add_business_days(day, late, self.country))


@lru_cache(maxsize=1024)
def _estimate(period: date, timing: _Timing, past: Dates, rule: str | None) -> Estimate:
    past = _newest_of_each_day(past)
    # The configured lag counts as one date, so a lone late sighting cannot move it.
    usual = median_low([0, *(timing.days_late(*each) for each in past)])
    if len(past) >= FEWEST_DATES or rule is None:
        timing = replace(timing, lag_days=timing.lag_days + usual)
    past = tuple(each for each in past if timing.days_late(*each) < DELAY_DAYS)
    if rule is not None and (len(past) < FEWEST_DATES or _keeps_to(RULES[rule], timing, past)):
        day = RULES[rule].nearest(timing.rough_day(period), timing.country)
        return timing.around(day, RULES[rule].early, RULES[rule].late)
    if len(past) < FEWEST_DATES:
        found = _by_lag(period, timing)
    else:
        found = _by_vote(_votes(period, timing, past), timing.country)
    if timing.frequency == "daily" and _bond_market_shuts(found.latest, timing.country):
        return replace(found, latest=add_business_days(found.latest, 1, timing.country))
    return found


def _newest_of_each_day(past: Dates) -> Dates:
    """Periods first seen together, as in a first download, date only the newest of them."""
    newest = {day: period for period, day in past}
    return tuple(each for each in past if newest[each[1]] == each[0])


def _keeps_to(rule: Rule, timing: _Timing, past: Dates) -> bool:
    """Return whether the rule claims the very day, and was right at least half the time of late."""
    recent, hits = past[-HALF_LIFE_RELEASES:], 0
    for period, day in recent:
        hits += rule.nearest(timing.rough_day(period), timing.country) == day
    return rule.early == rule.late == 0 and 2 * hits >= len(recent)


def _by_lag(period: date, timing: _Timing) -> Estimate:
    rough = timing.rough_day(period)
    day = business_day_from(rough, timing.country)
    if timing.frequency in MONTHS:
        return timing.around(day, 2, 3)
    if timing.frequency == "daily":
        return timing.around(day, 0, 0)
    # A holiday earlier in the week often delays a weekly series, and one on the day may hasten it.
    sunday = week_start(rough) - DAY
    holidays = (rough - sunday).days - business_days_between(sunday, rough, timing.country)
    return timing.around(day, day != rough, holidays > 0 and day == rough)


def _votes(period: date, timing: _Timing, past: Dates) -> dict[date, float]:
    """Return each day's share of the vote."""
    landmarks = timing.landmarks(period)
    tallies = [defaultdict[int, float](float) for _ in landmarks]
    for age, (earlier, day) in enumerate(reversed(past)):
        weight = 0.5 ** (age / HALF_LIFE_RELEASES)
        if timing.frequency in MONTHS and earlier.month == period.month:
            weight *= SAME_MONTH_WEIGHT
        for landmark, tally in zip(timing.landmarks(earlier), tallies, strict=True):
            tally[business_days_between(landmark, day, timing.country)] += weight
    votes = defaultdict[date, float](float)
    for landmark, tally in zip(landmarks, tallies, strict=True):
        trust = _agreement(tally) ** AGREEMENT_POWER
        for distance, weight in tally.items():
            votes[add_business_days(landmark, distance, timing.country)] += trust * weight
    total = sum(votes.values())
    return {day: votes[day] / total for day in sorted(votes)}


def _agreement(tally: Mapping[int, float]) -> float:
    """Return how often two past distances are the same. Those one day apart count half."""
    agreement = 0.0
    for distance, weight in tally.items():
        agreement += weight * (weight + tally.get(distance + 1, 0))
    return agreement


def _by_vote(votes: dict[date, float], country: str) -> Estimate:
    def support(day: date) -> float:
        before, after = add_business_days(day, -1, country), add_business_days(day, 1, country)
        return EXACT_DAY_WEIGHT * votes[day] + votes.get(before, 0) + votes.get(after, 0)

    day = max(votes, key=support)
    earliest = _first_past(EARLY_SHARE, list(votes.items()))
    latest = _first_past(LATE_SHARE, list(votes.items())[::-1])
    return Estimate(day, min(earliest, day), max(latest, day))


def _first_past(share: float, votes: list[tuple[date, float]]) -> date:
    """Return the day at which the running total of the votes passes `share`."""
    for day, vote in votes:
        share -= vote
        if share < 0:
            return day
    return votes[-1][0]


def _bond_market_shuts(day: date, country: str) -> bool:
    """Good Friday is a business day, but US bonds trade only if it brings the jobs report."""
    return country == "US" and is_good_friday(day) and day != jobs_report(month_start(day), country)
