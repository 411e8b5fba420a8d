"""Rules on the monitor itself: stale inputs, and failing feeds, models and rules."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import ClassVar

from pydantic import Field

from alerts import formatting
from alerts.outlook import Outlook
from alerts.rules.base import Event, Rule, State
from storage.records import SeriesStatus


@dataclass(frozen=True)
class Problem:
    """What is wrong with one series, model or rule."""

    title: str
    cause: str
    set_aside: bool = False
    """A value or a download is waiting to be accepted. Each new one is reported."""


class HealthRule(Rule):
    """A rule that says once that something has gone wrong, and once that it is over."""

    about_monitor: ClassVar[bool] = True
    began: ClassVar[str]
    ended: ClassVar[str]

    @abstractmethod
    def problems(
        self, state: State, outlook: Outlook, rule_errors: Mapping[str, str]
    ) -> dict[str, Problem]:
        """Return what is wrong now, by the name of the series, model or rule."""

    def step(self, state: State, outlook: Outlook) -> tuple[State, Event | None]:
        return self.step_after_others(state, outlook, {})

    def step_after_others(
        self, state: State, outlook: Outlook, rule_errors: Mapping[str, str]
    ) -> tuple[State, Event | None]:
        current, new, set_aside = [], {}, {}
        for name, problem in self.problems(state, outlook, rule_errors).items():
            known, muted = name in state.labels, name in outlook.silenced
            if muted and not known:
                continue
            current.append(name)
            reported = _reported_set_aside(state, name, problem)
            newly_set_aside = problem.set_aside and problem.cause not in reported and not muted
            if newly_set_aside or not known:
                new[name] = problem
            if newly_set_aside:
                reported = (*reported, problem.cause)
            if reported:
                set_aside[name] = reported
        over = [name for name in state.labels if name not in current]
        after = replace(state, labels=tuple(current), active=bool(current), set_aside=set_aside)
        return after, self._event(new, over)

    def _event(self, new: Mapping[str, Problem], over: list[str]) -> Event | None:
        recovery = f"{self.ended}: {formatting.listing(over)}"
        if new:
            lines = _lines_by_cause(new)
            if over:
                lines.append(recovery)
            headline = f"{self.began}: {formatting.listing(list(new))}"
            return Event("fired", headline, detail="\n".join(lines))
        if over:
            return Event("cleared", recovery)
        return None


class Stale(HealthRule):
    """A series is overdue."""

    began: ClassVar[str] = "Overdue"
    ended: ClassVar[str] = "Up to date again"

    series: tuple[str, ...] = ()
    """Empty means every series in the config."""

    @property
    def series_ids(self) -> tuple[str, ...]:
        return self.series

    def problems(
        self, state: State, outlook: Outlook, rule_errors: Mapping[str, str]
    ) -> dict[str, Problem]:
        today, found = outlook.now.date(), {}
        for id, status in outlook.series.items():
            watched = not self.series or id in self.series
            if status.last_period is None:
                if id in state.labels:  # An overdue series that loses its data has not recovered.
                    found[id] = Problem(status.title, "no data.")
            elif watched and status.fresh_until and status.stale(outlook.now):
                last = formatting.period(status.last_period, status.frequency, today)
                due = formatting.day(status.fresh_until, today)
                found[id] = Problem(status.title, f"data ends at {last}; more was due by {due}.")
        return found


class Faults(HealthRule):
    """A feed is failing, a model has no answer, or another rule has crashed."""

    began: ClassVar[str] = "Not working"
    ended: ClassVar[str] = "Working again"

    after_hours: float = Field(6, ge=0)
    """How long a feed may fail unmentioned. It is reported at once if it has never given data,
    or if a value or download was set aside."""

    def problems(
        self, state: State, outlook: Outlook, rule_errors: Mapping[str, str]
    ) -> dict[str, Problem]:
        found = {}
        for id, status in outlook.series.items():
            if self._is_due(status, state, outlook):
                found[id] = Problem(status.title, status.fault or "", status.set_aside)
        for name, error in outlook.errors.items():
            model = outlook.models[name]
            if model.role != "other":
                found[f"model {name}"] = Problem(formatting.sentence(model.title), error)
        for name, error in rule_errors.items():
            found[f"rule {name}"] = Problem(f"Rule {name}", f"crashed, so cannot alert ({error})")
        return found

    def _is_due(self, status: SeriesStatus, state: State, outlook: Outlook) -> bool:
        """Return whether a feed has a fault that should be reported by now."""
        if status.fault_since is None:
            return False
        never_held = status.last_period is None
        if status.set_aside or never_held or outlook.first or status.series in state.labels:
            return True
        return outlook.now - status.fault_since >= timedelta(hours=self.after_hours)


def _reported_set_aside(state: State, name: str, problem: Problem) -> tuple[str, ...]:
    """Return what has been reported as set aside since a series' fault began."""
    if state.set_aside is not None:
        return state.set_aside.get(name, ())
    if problem.set_aside and name in state.labels:  # It was reported, though no record was kept.
        return (problem.cause,)
    return ()


def _lines_by_cause(problems: Mapping[str, Problem]) -> list[str]:
    """Return one line for each cause, so that an outage of many series is explained once."""
    titles: dict[str, list[str]] = {}
    for problem in problems.values():
        titles.setdefault(problem.cause, []).append(problem.title)
    return [f"{', '.join(affected)}: {cause}" for cause, affected in titles.items()]
