"""A rule's record: when it fired, and whether a recession followed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import groupby
from typing import Literal

from alerts import formatting

Verdict = Literal["warning", "in recession", "false alarm", "too early to say"]
MONTH = timedelta(days=30.44)
SHORTEST_RECORD = timedelta(days=365)


@dataclass(frozen=True)
class Firing:
    start: datetime
    end: datetime | None
    """None while it lasts."""


@dataclass(frozen=True)
class Recessions:
    spans: Sequence[tuple[date, date]]
    """The first and last day of each."""
    dated_through: date
    horizon_months: int

    @classmethod
    def from_flags(cls, months: Sequence[tuple[date, float]], horizon_months: int) -> "Recessions":
        runs = [list(run) for flag, run in groupby(months, key=lambda month: month[1]) if flag]
        spans = [(run[0][0], _month_end(run[-1][0])) for run in runs]
        return cls(spans, _month_end(months[-1][0]), horizon_months)

    def warned_of(self, firing: Firing) -> date | None:
        """The recession that began within the horizon, or while the rule was still tripped."""
        start = firing.start.date()
        reach = max(self._horizon_end(start), (firing.end or datetime.max).date())
        return next((first for first, _ in self.spans if start < first <= reach), None)

    def verdict(self, firing: Firing) -> Verdict:
        start = firing.start.date()
        if any(first <= start <= last for first, last in self.spans):
            return "in recession"
        if self.warned_of(firing):
            return "warning"
        settled = (
            firing.end and max(self._horizon_end(start), firing.end.date()) <= self.dated_through
        )
        return "false alarm" if settled else "too early to say"

    def _horizon_end(self, start: date) -> date:
        return _month_end(start.replace(day=15) + self.horizon_months * MONTH)


@dataclass(frozen=True)
class RuleRecord:
    firings: Sequence[Firing]
    watched_from: datetime | None
    end: datetime
    recessions: Recessions | None

    def verdicts(self) -> Counter[Verdict]:
        return Counter(map(self.recessions.verdict, self.firings)) if self.recessions else Counter()

    def lead_months(self, recession: date) -> float | None:
        """From the first firing that warned of it."""
        for firing in self.firings:
            if self.recessions and self.recessions.warned_of(firing) == recession:
                return (recession - firing.start.date()) / MONTH
        return None

    def in_words(self) -> str:
        if self.watched_from is None or self.end - self.watched_from < SHORTEST_RECORD:
            return "No record yet: there is under a year of history to replay this rule on."
        verdicts = self.verdicts()
        phrases = {
            "warning": f"{verdicts['warning']} before a recession",
            "in recession": f"{verdicts['in recession']} during one",
            "false alarm": formatting.count(verdicts["false alarm"], "false alarm"),
            "too early to say": f"{verdicts['too early to say']} too recent to judge",
        }
        shown = [
            text
            for verdict, text in phrases.items()
            if verdicts and (verdict in verdicts or verdict == "warning")
        ]
        return (
            f"In replay since {self.watched_from.year} it fired "
            f"{formatting.count(len(self.firings), 'time')}"
            f"{': ' if shown else ''}{', '.join(shown)} "
            "(on revised data, on which the default rules were chosen)."
        )


def _month_end(day: date) -> date:
    return (day.replace(day=28) + timedelta(days=4)).replace(day=1) - timedelta(days=1)
