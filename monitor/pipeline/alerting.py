"""The rules, notices and brief, run on the store as it stands. Their messages join the outbox."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import count

from pydantic import TypeAdapter

from alerts import formatting, gdp_day, messages
from alerts.decide import Rulebook
from alerts.outlook import Outlook, load_outlook
from alerts.rules.base import Event, State
from models.base import ModelError, OfGrowth, categorise
from monitor.config.schedule import WEEKDAYS
from monitor.config.schema import Config
from monitor.forecasting.data_as_of import DataAsOf
from storage import outbox, progress, vintages
from storage.archive import Archive
from storage.progress import LastUpdate
from storage.rows import Connection

STATES = TypeAdapter(State)
WEEK = timedelta(days=7)


def raise_alerts(
    config: Config, db: Connection, archive: Archive, now: datetime, notices: Sequence[Event]
) -> tuple[Outlook, bool]:
    """Call inside a transaction. Returns what the rules saw, and whether anything was stored."""
    last = progress.last_update(db)
    days = max([WEEK.days, *(rule.window_days for rule in config.rules.values())])
    data_as_of = DataAsOf(config, archive, (), now)
    outlook = replace(
        load_outlook(db, now, timedelta(days=days)),
        values=lambda series: data_as_of.recent(series, days),
        releases=vintages.since(db, last.through_release if last else 0),
        zone=config.general.timezone,
        first=last is None,
    )
    before = {name: STATES.validate_json(s) for name, s in outbox.rule_states(db).items()}
    book = Rulebook(
        config.rules, dict(before), progress.rule_records(db), count(outbox.next_id(db))
    )
    printed = _gdp_notices(config, archive, outlook, last) if last else []
    alerts = book.decide(outlook, [*notices, *printed])
    if (brief := config.general.brief) and last and _brief_is_due(config, db, now):
        message = messages.brief(outlook, now - WEEK)
        alerts.append(book.alert(outlook, "brief", message, channel=brief.channel))
    states = {name: book.states[name] for name in config.rules}
    if states != before:
        outbox.save_rule_states(db, {k: STATES.dump_json(s).decode() for k, s in states.items()})
    outbox.add(db, alerts)
    if outlook.releases:
        progress.record_update(db, now, archive.through)
    return outlook, bool(outlook.releases or alerts or states != before)


def _gdp_notices(
    config: Config, archive: Archive, outlook: Outlook, last: LastUpdate
) -> list[Event]:
    name = config.general.headline.gdp
    if name is None or not isinstance(model := config.models[name].model, OfGrowth):
        return []
    target = [model.series]
    stored = config.stored_behind(target)
    if not any(r.series in stored and r.kind != "retraction" for r in outlook.releases):
        return []
    before = _outcomes(
        model, DataAsOf(config, archive.at(last.through_release), target, last.made_at)
    )
    after = _outcomes(model, DataAsOf(config, archive, target, outlook.now))
    return gdp_day.notices(outlook, name, before, after)


def _outcomes(model: OfGrowth, data_as_of: DataAsOf) -> dict[str, gdp_day.Outcome]:
    try:
        published = model.outcomes(data_as_of.known())
    except ModelError:
        return {}
    return {at: gdp_day.Outcome(v, categorise(v, model.band)) for at, v in published.items()}


def _brief_is_due(config: Config, db: Connection, now: datetime) -> bool:
    """On its day only: a brief that a stopped daemon missed is not worth sending later."""
    brief, there = config.general.brief, formatting.local(now, config.general.timezone)
    if brief is None or WEEKDAYS[there.weekday()] != brief.day or there.time() < brief.at:
        return False
    midnight = there.replace(hour=0, minute=0, second=0).astimezone(UTC).replace(tzinfo=None)
    return (outbox.last_created(db, ["brief", "summary"]) or datetime.min) < midnight
