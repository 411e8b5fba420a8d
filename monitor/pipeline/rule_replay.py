"""The configured rules, run over the stored forecasts of the past."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from functools import partial

from alerts.outlook import Outlook
from alerts.rulebook import Rulebook
from alerts.rules.base import Rule
from alerts.track_record import Firing, Recessions, RuleRecord
from monitor.config.schema import Config
from monitor.forecasting.data_as_of import DataAsOf
from monitor.forecasting.unstored_outlook import unstored_outlook
from monitor.forecasting.weekly_history import fridays
from storage import forecasts
from storage.alert_records import Alert, Section
from storage.archive import Archive
from storage.records import ForecastRecord
from storage.rows import Connection

SERIES_FROM = date(1985, 1, 1)


@dataclass
class Replayed:
    """What the rules would have said over the history, and each rule's record."""

    rules: dict[str, RuleRecord] = field(default_factory=dict)
    alerts: list[Alert] = field(default_factory=list)
    recessions: Recessions | None = None
    span: tuple[datetime, datetime] | None = None

    def records(self) -> dict[str, str]:
        return {name: record.in_words() for name, record in self.rules.items()}

    def between(self, start: datetime, end: datetime) -> "Replayed":
        """Return the firings and messages of a window. Each message keeps its rules' records."""
        if self.span is None or start > self.span[1] or end < self.span[0]:
            return Replayed()
        rules = {}
        for name, record in self.rules.items():
            firings = [f for f in record.firings if f.start <= end and (f.end or end) >= start]
            began = record.watched_from and max(record.watched_from, start)
            rules[name] = record._replace(firings=firings, watched_from=began)
        records = self.records()
        alerts = [_with_records(a, records) for a in self.alerts if start <= a.created_at <= end]
        span = max(start, self.span[0]), min(end, self.span[1])
        return Replayed(rules, alerts, self.recessions, span)


def run(config: Config, db: Connection, end: datetime) -> Replayed:
    """Run the rules on the economy over every stored forecast up to `end`."""
    archive = Archive(db, settings=config.series_settings)
    rules = {name: rule for name, rule in config.rules.items() if not rule.about_monitor}
    history = forecasts.history(db, config.main_models)
    book, replayed = Rulebook(rules), Replayed(recessions=recessions(config, archive))
    firings: dict[str, list[Firing]] = defaultdict(list)
    watched_from: dict[str, datetime] = {}
    errors: dict[str, str] = {}
    for outlook in _outlooks(config, archive, history, rules, end):
        began = replayed.span[0] if replayed.span else outlook.now
        replayed.span = began, outlook.now
        for alert in book.decide(outlook):
            replayed.alerts.append(alert)
            _note_firings(alert, book, firings)
        for name, rule in rules.items():
            if name not in watched_from and _has_subject(rule, outlook):
                watched_from[name] = outlook.now
            error = book.states[name].error
            if error:
                errors[name] = error
    for name, rule in rules.items():
        on_growth = any(config.models[model].model.quantity == "growth" for model in rule.models)
        against = None if on_growth else replayed.recessions
        replayed.rules[name] = RuleRecord(
            firings[name], watched_from.get(name), end, against, errors.get(name)
        )
    return replayed


def _note_firings(alert: Alert, book: Rulebook, firings: Mapping[str, list[Firing]]) -> None:
    """Start a firing for each rule that fired in an alert, and end one for each that cleared."""
    for event in alert.events:
        fired = firings[event.rule]
        if event.change == "fired":
            stays_tripped = book.states[event.rule].active
            fired.append(Firing(alert.created_at, None if stays_tripped else alert.created_at))
        elif event.change == "cleared":
            fired[-1] = fired[-1]._replace(end=alert.created_at)


def _with_records(alert: Alert, records: Mapping[str, str]) -> Alert:
    sections = list(alert.sections)
    for event in alert.events:
        if event.change == "fired":
            sections.append(Section(f"{event.rule}: {records[event.rule]}", "small"))
    return replace(alert, id=0, sections=sections)


def recessions(config: Config, archive: Archive) -> Recessions | None:
    """Return the recessions as dated today by the series that the headline model is trained on."""
    model = config.recession_model
    if model is None:
        return None
    flags = archive.latest(model.recessions)
    if flags is None:
        return None
    return Recessions.from_flags(
        list(zip(flags.index.date, flags, strict=True)), model.horizon_months
    )


def _has_subject(rule: Rule, outlook: Outlook) -> bool:
    return all(map(outlook.current, rule.models)) and all(map(outlook.values, rule.series_ids))


def _outlooks(
    config: Config,
    archive: Archive,
    history: Mapping[str, Sequence[ForecastRecord]],
    rules: Mapping[str, Rule],
    end: datetime,
) -> Iterator[Outlook]:
    """Yield the outlook at each forecast's time, and each Friday if any rule watches a series."""
    times, moments = {}, set[datetime]()
    for name, found in history.items():
        times[name] = [forecast.as_of for forecast in found]
        moments.update(times[name][: bisect_right(times[name], end)])
    if any(rule.series_ids for rule in rules.values()):
        moments.update(fridays(SERIES_FROM, end))
    days = max([7, *(rule.window_days for rule in rules.values())])
    blank = unstored_outlook(config, end)
    for now in sorted(moments):
        recent = {}
        for name, found in history.items():
            recent[name] = found[_window(times[name], now, days)]
        values = partial(DataAsOf(config, archive, (), now).recent, days=days)
        yield blank.at(now, recent, values)


def _window(times: Sequence[datetime], now: datetime, days: int) -> slice:
    """Return the forecasts of the last `days`, with those that stood when the window began."""
    standing = max(0, bisect_right(times, now - timedelta(days=days)) - 1)
    return slice(bisect_left(times, times[standing]), bisect_right(times, now))
