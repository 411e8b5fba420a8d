"""The series of an outlook: each one's title, latest values and freshness."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from alerts import formatting
from storage.market_units import MarketUnit, unit_named
from storage.records import SeriesStatus

LONGEST_SPOKEN_CODE = 5
"""A desk says ADS, NFCI and DGS10, but not DCOILBRENTEU."""
RecentValues = Callable[[str], Sequence[tuple[date, float]]]
"""A function that returns a series' recent values, oldest first."""


@dataclass
class SeriesView:
    """One series, as it stood at an outlook's moment."""

    id: str
    title: str
    status: SeriesStatus
    today: date
    stale: bool
    silenced: bool

    @property
    def freshness(self) -> Literal["stale", "no data", "fresh", "imported"]:
        if self.stale:
            return "stale"
        if self.status.last_period is None:
            return "no data"
        return "fresh" if self.status.fresh_until else "imported"

    @property
    def expected(self) -> bool:
        """Whether it holds data, or is polled and so should."""
        return bool(self.status.source or self.status.last_period)

    @property
    def remarks(self) -> list[str]:
        """The ways in which its reading is not simply the publisher's newest value."""
        remarks = []
        if self.status.override:
            remarks.append(f"imported from {self.status.override}, overriding the publisher")
        if self.status.projected_through:
            remarks.append(f"projected through {self.show_period(self.status.projected_through)}")
        return remarks

    def show(self, value: float) -> str:
        """Return one of its values in its own unit."""
        return formatting.reading(value, self.status.display)

    @property
    def unit(self) -> MarketUnit:
        return unit_named(self.status.unit, self.status.published_in, self.status.display)

    @property
    def name(self) -> str:
        """Its title if it has a market unit or a publisher's long code, or else its id in words."""
        has_long_code = self.id.isupper() and len(self.id) > LONGEST_SPOKEN_CODE
        return self.title if self.status.unit or has_long_code else self.id.replace("_", " ")

    @property
    def latest(self) -> str:
        """Its last print in its market unit, or else its last value."""
        if self.status.last_print is not None:
            return self.unit.show(self.status.last_print)
        return "" if self.status.last_value is None else self.show(self.status.last_value)

    def brief_period(self, start: date) -> str:
        """Return a period for a table: `Mar`, `Mar 2018` or `2019Q1`."""
        is_recent = abs(self.today - start) < formatting.RECENT
        return (
            f"{start:%b}"
            if is_recent and self.status.frequency == "monthly"
            else self.show_period(start)
        )

    def show_period(self, start: date) -> str:
        return formatting.period(start, self.status.frequency, self.today)


@dataclass
class Inputs:
    """Every series of an outlook, in the config's order. A view is made only when asked for."""

    now: datetime
    statuses: Mapping[str, SeriesStatus]
    values: RecentValues
    silenced: Collection[str]

    def __getitem__(self, id: str) -> SeriesView:
        """Return a series' view. A name that is no series, as a component's, is its own title."""
        status = self.statuses.get(id) or SeriesStatus(id, id, "daily")
        stale = status.stale(self.now)
        return SeriesView(id, status.title, status, self.now.date(), stale, id in self.silenced)

    def __iter__(self) -> Iterator[SeriesView]:
        return map(self.__getitem__, self.statuses)

    def __contains__(self, id: str) -> bool:
        return id in self.statuses

    def stale(self, among: Collection[str] | None = None) -> list[SeriesView]:
        """Return the overdue series, of those named or else of all."""
        overdue = []
        for id, status in self.statuses.items():
            if (among is None or id in among) and status.stale(self.now):
                overdue.append(self[id])
        return overdue

    def with_data(self) -> list[SeriesView]:
        return [series for series in self if series.status.last_period]
