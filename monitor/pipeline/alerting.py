"""The rules, notices and brief, run on the store as it stands. Their messages join the outbox."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import count

from pydantic import TypeAdapter

from alerts import gdp_day, messages, words
from alerts.decide import Rulebook
from alerts.rules.base import Event, State
from alerts.situation import Situation, load_situation
from models.base import ModelError, OfGrowth, categorise
from monitor.config.schedule import WEEKDAYS
from monitor.config.schema import Config
from monitor.forecasting.knowledge import Knowledge
from storage import outbox, progress, releases
from storage.archive import Archive
from storage.progress import LastUpdate
from storage.rows import Connection

STATES = TypeAdapter(State)
WEEK = timedelta(days=7)


def raise_alerts(
    config: Config, db: Connection, archive: Archive, now: datetime, notices: Sequence[Event]
) -> tuple[Situation, bool]:
    """Call inside a transaction. Returns what the rules saw, and whether anything was stored."""
    last = progress.last_update(db)
    days = max([WEEK.days, *(rule.window_days for rule in config.rules.values())])
    knowledge = Knowledge(config, archive, (), now)
    situation = replace(
        load_situation(db, now, timedelta(days=days)),
        values=lambda series: knowledge.recent(series, days),
        releases=releases.since(db, last.through_release if last else 0),
        zone=config.general.timezone,
        first=last is None,
    )
    before = {name: STATES.validate_json(s) for name, s in outbox.rule_states(db).items()}
    book = Rulebook(
        config.rules, dict(before), progress.rule_records(db), count(outbox.next_id(db))
    )
    printed = _gdp_notices(config, archive, situation, last) if last else []
    alerts = book.decide(situation, [*notices, *printed])
    if (brief := config.general.brief) and last and _brief_is_due(config, db, now):
        message = messages.brief(situation, now - WEEK)
        alerts.append(book.alert(situation, "brief", message, channel=brief.channel))
    states = {name: book.states[name] for name in config.rules}
    if states != before:
        outbox.save_rule_states(db, {k: STATES.dump_json(s).decode() for k, s in states.items()})
    outbox.add(db, alerts)
    if situation.releases:
        progress.record_update(db, now, archive.through)
    return situation, bool(situation.releases or alerts or states != before)


def _gdp_notices(
    config: Config, archive: Archive, situation: Situation, last: LastUpdate
) -> list[Event]:
    name = config.general.headline.gdp
    if name is None or not isinstance(model := config.models[name].model, OfGrowth):
        return []
    target = [model.series]
    stored = config.stored_behind(target)
    if not any(r.series in stored and r.kind != "retraction" for r in situation.releases):
        return []
    before = _outcomes(
        model, Knowledge(config, archive.at(last.through_release), target, last.made_at)
    )
    after = _outcomes(model, Knowledge(config, archive, target, situation.now))
    return gdp_day.notices(situation, name, before, after)


def _outcomes(model: OfGrowth, knowledge: Knowledge) -> dict[str, gdp_day.Outcome]:
    try:
        published = model.outcomes(knowledge.known())
    except ModelError:
        return {}
    return {at: gdp_day.Outcome(v, categorise(v, model.band)) for at, v in published.items()}


def _brief_is_due(config: Config, db: Connection, now: datetime) -> bool:
    """On its day only: a brief that a stopped daemon missed is not worth sending later."""
    brief, there = config.general.brief, words.local(now, config.general.timezone)
    if brief is None or WEEKDAYS[there.weekday()] != brief.day or there.time() < brief.at:
        return False
    midnight = there.replace(hour=0, minute=0, second=0).astimezone(UTC).replace(tzinfo=None)
    return (outbox.last_created(db, ["brief", "summary"]) or datetime.min) < midnight
