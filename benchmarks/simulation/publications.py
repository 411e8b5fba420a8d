"""What the publishers put out, and when each series of it reaches FRED."""

import random
from dataclasses import dataclass
from datetime import date, datetime, timedelta

import pandas as pd

from benchmarks.data import REAL
from models.business_days import add_business_days, is_business_day
from models.release_dates import estimate
from storage.periods import period_end

TRUE_DATES_OF = {
    "GDPC1": "GDPC1",
    "PAYEMS": "PAYEMS",
    "RSAFS": "RSAFS",
    "INDPRO": "TCU",
    "HOUST": "HOUST",
    "AMDMVS": "NEWORDER",
    "PCEC96": "DSPIC96",
    "BOPTEXP": "BOPGSTB",
    "BUSINV": "BUSINV",
}
"""For a release's first series, the series under which release_dates.csv lists it."""
# Minutes from a release to FRED: the spans that have been seen, and GDP's for the rest.
MINUTES_TO_FRED = {
    "PAYEMS": (13, 55),
    "INDPRO": (3, 8),
    "NFCI": (3, 8),
    "DGS10": (0.5, 2),
    "ADS": (30, 150),
}
USUAL_MINUTES_TO_FRED = (13, 25)


@dataclass
class Publication:
    """One coming-out of a release. `parts` gives each series' time and its whole history then."""

    release: str
    scheduled_at: datetime
    parts: dict[str, tuple[datetime, pd.Series]]
    new_period: bool
    fault: str | None = None

    @property
    def first_at(self):
        return min(at for at, _ in self.parts.values())

    @property
    def whole_at(self):
        return max(at for at, _ in self.parts.values())


class Timetable:
    """Dates publications. Series are always staggered; `unkind` also delays and moves releases."""

    def __init__(self, config, seed, unkind):
        self.config, self.random, self.unkind = config, random.Random(seed), unkind

    def publication(self, release, day, values, new_period=True):
        scheduled, fault = release.time_on(day), None
        minutes = MINUTES_TO_FRED.get(release.series[0], USUAL_MINUTES_TO_FRED)
        start = scheduled + timedelta(minutes=self.random.uniform(*minutes))
        slow = self.config.series_settings[release.series[0]].frequency in ("monthly", "quarterly")
        luck = self.random.random() if self.unkind else 1
        if luck < 0.08:
            start, fault = start + timedelta(hours=self.random.uniform(1, 4.5)), "late"
        elif luck < 0.16 and slow:
            later = add_business_days(day, self.random.randint(1, 4), "US")
            start, fault = start + (later - day), "moved"
        stagger = 240 if slow and len(values) > 1 else 20
        parts = {
            id: (start + timedelta(seconds=self.random.uniform(0, stagger)), series)
            for id, series in values.items()
        }
        return Publication(release.name, scheduled, parts, new_period, fault)


def simulated(timetable, economy, start, end):
    """The simulated economy's values: on the true release dates where those are at hand."""
    config, found = timetable.config, []
    for release in config.releases.values():
        lead = config.series_settings[release.series[0]]
        periods = economy.series[lead.id].loc[start - timedelta(days=200) : end].index
        for day, period, is_new in _days(release, lead, periods):
            values = {
                id: _revised(economy.series[id].loc[:period], day, lead.frequency)
                for id in release.series
            }
            found.append(timetable.publication(release, day, values, is_new))
    return found


def true_vintages(timetable, table, start, end):
    """A publication for each day on which a table of vintages changes a release's series."""
    found = []
    for release in timetable.config.releases.values():
        rows = table[table["series"].isin(release.series)]
        days = rows.loc[rows["vintage"].between(start, end), "vintage"]
        for day in sorted(set(days)):
            changed = rows.loc[rows["vintage"] == day, "series"].unique()
            values = {id: as_of(rows, id, day) for id in changed}
            is_new = any(
                values[id].index[-1] > as_of(rows, id, day - timedelta(days=1)).index[-1]
                for id in changed
            )
            found.append(timetable.publication(release, day.date(), values, is_new))
    return found


def latest_values(timetable, release, series, start, end):
    """Publications of series that are never revised, each period on its usual day."""
    lead, found = timetable.config.series_settings[release.series[0]], []
    periods = series[lead.id].loc[start - timedelta(days=20) : end].index
    for day, period, _ in _days(release, lead, periods):
        values = {id: series[id].loc[:period] for id in release.series}
        found.append(timetable.publication(release, day, values))
    return found


def as_of(table, series, day):
    rows = table[(table["series"] == series) & (table["vintage"] <= day)].sort_values("vintage")
    latest = rows.drop_duplicates("period", keep="last").set_index("period")["value"]
    return latest.dropna().sort_index()


def _days(release, lead, periods):
    """Each day on which a release comes out, its last period, and whether that is new."""
    true = _true_days(lead.id)
    if true is not None:
        for row in true.itertuples():
            if pd.Timestamp(row.latest_period) in periods:
                yield date.fromisoformat(row.date), row.latest_period, row.new_periods > 0
        return
    for period in periods:
        if lead.frequency == "daily" and not is_business_day(period.date(), "US"):
            continue
        expected = estimate(period.date(), lead.frequency, lead.lag_days, {}, release.usual_day)
        day = expected.day
        if expected.earliest < expected.latest and day > period_end(period, lead.frequency):
            day = add_business_days(day, random.Random(str(period)).choice([-1, 0, 0, 1]), "US")
        yield day, period, True


def _true_days(series):
    if not REAL.is_dir():
        return None
    if series == "CPIAUCSL":
        table = pd.read_csv(REAL / "inflation/first_releases.csv").query("measure == @series")
        periods = table["target_month"] + "-01"
        return table.assign(date=table["release_date"], latest_period=periods, new_periods=1)
    if series in TRUE_DATES_OF:
        table = pd.read_csv(REAL / "calendar/release_dates.csv")
        return table[table["series"] == TRUE_DATES_OF[series]]
    return None


def _revised(values, day, frequency):
    """A monthly or quarterly series revises its last two periods whenever it comes out."""
    values = values.copy()
    if frequency in ("monthly", "quarterly"):
        values.iloc[-2:] *= 1 + random.Random(day.toordinal()).gauss(0, 0.0003)
    return values.round(3)
