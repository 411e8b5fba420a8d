"""The rules, notices and brief, run on the store as it stands. Their messages join the outbox."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import count

from pydantic import TypeAdapter

from alerts import formatting, messages
from alerts.outlook import Outlook, load_outlook
from alerts.rulebook import Rulebook
from alerts.rules.base import Event, State
from monitor.config.schedule import WEEKDAYS
from monitor.config.schema import Config
from monitor.forecasting.data_as_of import DataAsOf
from monitor.pipeline.notices import all_notices
from monitor.pipeline.release_notes import record_prints
from storage import calendar, outbox, progress, whole_releases
from storage.archive import Archive
from storage.progress import LastUpdate
from storage.records import SeriesUpdate
from storage.release_records import WholeRelease
from storage.rows import Connection

STATES = TypeAdapter(State)
Destination = Callable[[str | None], str | None]
"""Gives the same key for channels that are one place."""
WEEK = timedelta(days=7)


def raise_alerts(
    config: Config,
    db: Connection,
    archive: Archive,
    now: datetime,
    notices: Sequence[Event],
    destination: Destination,
) -> tuple[Outlook, bool]:
    """Return what the rules saw, and whether anything was stored. Call it in a transaction."""
    last = progress.last_update(db)
    days, data = config.rule_days, DataAsOf(config, archive, (), now)
    updates, wholes = _acted_on(db, last)
    if last and updates:
        then = DataAsOf(config, archive.at(last.through_release), (), last.made_at)
        record_prints(db, then, data, updates)
    outlook = load_outlook(
        db,
        now,
        timedelta(days=days),
        values=partial(data.recent, days=days),
        updates=updates,
        whole_releases=wholes,
        first=last is None,
    )
    before = {name: STATES.validate_json(s) for name, s in outbox.rule_states(db).items()}
    book = Rulebook(
        config.rules,
        dict(before),
        progress.rule_records(db),
        count(outbox.next_id(db)),
        destination,
    )
    if last:
        notices = [*notices, *all_notices(config, db, archive, outlook, last)]
    alerts = book.decide(outlook, notices)
    brief = config.general.brief
    if brief and last and _brief_is_due(config, db, now):
        message = messages.brief(outlook, now - WEEK, calendar.entries(db))
        alerts.append(book.alert(outlook, "brief", message, channel=brief.channel))
    states = {name: book.states[name] for name in config.rules}
    if states != before:
        outbox.save_rule_states(db, {k: STATES.dump_json(s).decode() for k, s in states.items()})
    outbox.add(db, alerts)
    if updates:
        progress.record_update(db, now, archive.through)
    return outlook, bool(updates or alerts or states != before)


def _acted_on(
    db: Connection, last: LastUpdate | None
) -> tuple[list[SeriesUpdate], list[WholeRelease]]:
    """Return the updates and releases that are new to the rules, less those not yet whole."""
    if last is None:
        return whole_releases.updates_after(db, 0), []
    wholes, acted_on, held_back = [], list[int](), set[int]()
    for whole in whole_releases.open_after(db, last.made_at):
        if whole.acted_at is None:
            held_back.update(whole.updates)
        else:
            wholes.append(whole)
            acted_on += whole.updates
    updates = whole_releases.updates_after(db, last.through_release, acted_on)
    return [update for update in updates if update.id not in held_back], wholes


def _brief_is_due(config: Config, db: Connection, now: datetime) -> bool:
    """Return whether to send the brief now. One that is missed on its day is not sent later."""
    brief, there = config.general.brief, formatting.local(now, config.general.timezone)
    if brief is None or WEEKDAYS[there.weekday()] != brief.day or there.time() < brief.at:
        return False
    midnight = there.replace(hour=0, minute=0, second=0).astimezone(UTC).replace(tzinfo=None)
    return (outbox.last_created(db, ["brief", "summary"]) or datetime.min) < midnight
