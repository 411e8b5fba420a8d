"""Score estimated release dates against the true ones: python -m benchmarks.release_dates

Each date is estimated from earlier dates only. The method, the rules and the lags were chosen on
dates to the end of 2018, so the later span is the fair test. Shutdowns count as misses.
"""

import csv
import sys
from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from statistics import fmean, median_low

from models.business_days import DAY, business_day_from, business_days_between
from models.release_dates import Estimate, estimate, next_period

REAL = Path(__file__).resolve().parents[2] / "shared" / "data"
LATER = date(2019, 1, 1)
JOBS = "Employment situation"


@dataclass(frozen=True)
class Settings:
    lag_days: int
    rule: str | None = None
    frequency: str = "monthly"


RELEASES = {
    "GDP": Settings(29, frequency="quarterly"),
    JOBS: Settings(6, "jobs report"),
    "Retail sales": Settings(14, "tenth business day"),
    "Industrial production": Settings(16),
    "Housing starts": Settings(17, "twelfth business day"),
    "Durable goods / factory orders": Settings(26),
    "Personal income and outlays": Settings(30),
    "International trade": Settings(35, "fourth business day"),
    "Business inventories": Settings(45, "tenth business day"),
}


@dataclass(frozen=True)
class Outcome:
    release: str
    day: date
    estimate: Estimate

    @property
    def error(self):
        return business_days_between(self.estimate.day, self.day, "US")


@dataclass(frozen=True)
class Score:
    count: int
    within_a_day: float
    exact: float
    in_window: float
    window_days: float
    days_polled: float
    """Business days from the window's start until the release comes or the window ends."""

    def __str__(self):
        return f"{self.count} | {self.within_a_day:.1%} | {self.exact:.1%} | {self.in_window:.1%} | {self.window_days:.1f} | {self.days_polled:.1f}"


def true_dates(folder):
    """For each release, the day on which each period was the new one."""
    dates = defaultdict(dict)
    with (folder / "calendar/release_dates.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            if int(row["new_periods"]):
                period = date.fromisoformat(row["latest_period"])
                dates[row["release"]][period] = date.fromisoformat(row["date"])
    return dates


def naive(period, settings, past):
    """The median lag of the last twelve releases, moved on to a business day."""
    lags = [day - next_period(earlier, settings.frequency) for earlier, day in past.items()]
    lag = median_low(lags[-12:] or [(settings.lag_days - 1) * DAY])
    day = business_day_from(next_period(period, settings.frequency) + lag, "US")
    return Estimate(day, day, day)


def past_alone(period, settings, past):
    return estimate(period, settings.frequency, settings.lag_days, past)


def past_and_rule(period, settings, past):
    return estimate(period, settings.frequency, settings.lag_days, past, settings.rule)


def rule_alone(period, settings, past):
    return past_and_rule(period, settings, {})


def lag_alone(period, settings, past):
    return past_alone(period, settings, {})


def replay(dates, method):
    outcomes = []
    for release, settings in RELEASES.items():
        past = {}
        for period, day in sorted(dates[release].items()):
            outcomes.append(Outcome(release, day, method(period, settings, past)))
            past[period] = day
    return outcomes


def score(outcomes):
    def days_until(outcome, last):
        return max(0, business_days_between(outcome.estimate.earliest, last, "US") + 1)

    return Score(
        len(outcomes),
        fmean(abs(each.error) <= 1 for each in outcomes),
        fmean(each.error == 0 for each in outcomes),
        fmean(each.estimate.earliest <= each.day <= each.estimate.latest for each in outcomes),
        fmean(days_until(each, each.estimate.latest) for each in outcomes),
        fmean(days_until(each, min(each.day, each.estimate.latest)) for each in outcomes),
    )


def main():
    if not REAL.is_dir():
        sys.exit("The true release dates are not in ../shared/data.")
    dates = true_dates(REAL)
    print(
        "| Method | Dates | Count | Within a day | Exact | In the window | Its days | Days polled |"
    )
    print("|---" * 8 + "|")
    for method in (naive, past_alone, past_and_rule, rule_alone, lag_alone):
        outcomes = replay(dates, method)
        groups = {
            "all": outcomes,
            "to 2018": [each for each in outcomes if each.day < LATER],
            "from 2019": [each for each in outcomes if each.day >= LATER],
        }
        for release in RELEASES:
            groups[release] = [each for each in outcomes if each.release == release]
        groups[f"{JOBS}, from 2019"] = [each for each in groups[JOBS] if each.day >= LATER]
        for name, group in groups.items():
            print(f"| {method.__name__.replace('_', ' ')} | {name} | {score(group)} |")


if __name__ == "__main__":
    main()
