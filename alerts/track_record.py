"""A rule's record: when it fired, and whether a recession followed."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import Literal, NamedTuple

from alerts import formatting

Verdict = Literal["warning", "in recession", "false alarm", "too early to say"]
MONTH = timedelta(days=30.44)
SHORTEST_RECORD = timedelta(days=365)


class Firing(NamedTuple):
    """One time that a rule fired, and when it cleared."""

    start: datetime
    end: datetime | None
    """None while the rule is still tripped."""


class Recessions(NamedTuple):
    """The dated recessions that firings are judged against."""

    spans: Sequence[tuple[date, date]]
    """The first and last day of each."""
    dated_through: date
    horizon_months: int

    @classmethod
    def from_flags(cls, months: Sequence[tuple[date, float]], horizon_months: int) -> "Recessions":
        spans: list[tuple[date, date]] = []
        in_recession = False
        for month, flag in months:
            if flag:
                first = spans.pop()[0] if in_recession else month
                spans.append((first, _month_end(month)))
            in_recession = bool(flag)
        return cls(spans, _month_end(months[-1][0]), horizon_months)

    def first_after(self, firing: Firing) -> date | None:
        """Return the start of the first recession that began after a firing."""
        for first, _ in self.spans:
            if first > firing.start.date():
                return first
        return None

    def warned_of(self, firing: Firing) -> date | None:
        """Return the start of the recession that began within a firing's horizon."""
        recession = self.first_after(firing)
        if recession and recession <= self._horizon_end(firing.start.date()):
            return recession
        return None

    def began_while_tripped(self, firing: Firing) -> date | None:
        """Return the start of the recession that began before a firing cleared, however late."""
        recession = self.first_after(firing)
        if recession and (firing.end is None or recession <= firing.end.date()):
            return recession
        return None

    def verdict(self, firing: Firing) -> Verdict:
        """Judge a firing by its horizon alone. How long the rule stayed tripped plays no part."""
        start = firing.start.date()
        if any(first <= start <= last for first, last in self.spans):
            return "in recession"
        if self.warned_of(firing):
            return "warning"
        if self._horizon_end(start) <= self.dated_through:
            return "false alarm"
        return "too early to say"

    def lasted_into_recession(self, firing: Firing) -> bool:
        """Return whether a false alarm was still tripped when a later recession began."""
        return self.verdict(firing) == "false alarm" and bool(self.began_while_tripped(firing))

    def _horizon_end(self, start: date) -> date:
        return _month_end(start.replace(day=15) + self.horizon_months * MONTH)


class RuleRecord(NamedTuple):
    """A rule's firings in a replay."""

    firings: Sequence[Firing]
    watched_from: datetime | None
    end: datetime
    recessions: Recessions | None
    """None for a rule that is not about recessions."""
    error: str | None = None
    """Why the rule crashed, if it did at any point of the replay."""

    def lead_months(self, recession: date) -> float | None:
        """Return the months to a recession from the first firing that was a warning of it."""
        for firing in self.firings:
            if self.recessions and self.recessions.warned_of(firing) == recession:
                return (recession - firing.start.date()) / MONTH
        return None

    def tripped_months(self, recession: date) -> float | None:
        """Return how long the rule had been tripped when a recession began. None if it was not."""
        for firing in self.firings:
            if self.recessions and self.recessions.began_while_tripped(firing) == recession:
                return (recession - firing.start.date()) / MONTH
        return None

    def in_words(self) -> str:
        if self.error:
            return f"No record: the rule crashed in replay ({self.error})."
        if self.watched_from is None or self.end - self.watched_from < SHORTEST_RECORD:
            return "No record yet: there is under a year of history to replay this rule on."
        times = formatting.count(len(self.firings), "time")
        text = f"In replay since {self.watched_from.year} it fired {times}"
        basis = "(on revised data, on which the default rules were chosen)"
        if not (self.recessions and self.firings):
            return f"{text} {basis}."
        text = f"{text}: {_verdicts_in_words(self.recessions, self.firings)} {basis}."
        lasted = sum(map(self.recessions.lasted_into_recession, self.firings))
        if lasted:
            text += (
                f" {formatting.count(lasted, 'false alarm')} had not cleared when a recession "
                f"began, over {self.recessions.horizon_months} months later."
            )
        return text


def _verdicts_in_words(recessions: Recessions, firings: Sequence[Firing]) -> str:
    verdicts = Counter(map(recessions.verdict, firings))
    phrases = [f"{verdicts['warning']} before a recession"]
    if verdicts["in recession"]:
        phrases.append(f"{verdicts['in recession']} during one")
    if verdicts["false alarm"]:
        phrases.append(formatting.count(verdicts["false alarm"], "false alarm"))
    if verdicts["too early to say"]:
        phrases.append(f"{verdicts['too early to say']} too recent to judge")
    return ", ".join(phrases)


def _month_end(day: date) -> date:
    return (day.replace(day=28) + timedelta(days=4)).replace(day=1) - timedelta(days=1)
