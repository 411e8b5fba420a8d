"""Grouping series updates into releases, and deciding when a release has been waited for enough.

All of it is worked out from the store, so a wait carries on across a restart.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta

import pandas as pd

from models.release_dates import next_period
from monitor.clock import SteadyClock
from monitor.config.releases import Release
from monitor.config.schema import Config
from storage import catalog, progress, whole_releases
from storage.periods import period_end
from storage.records import Frequency, SeriesSettings, SeriesStatus, SeriesUpdate
from storage.release_records import WholeRelease
from storage.rows import Connection

LATELY = timedelta(minutes=1)
HALF_A_PERIOD_DAYS: dict[Frequency, int] = {
    "daily": 0,
    "weekly": 3,
    "monthly": 15,
    "quarterly": 45,
    "annual": 182,
}


def group_updates(
    config: Config, db: Connection, set_aside: Collection[str], clock: SteadyClock
) -> list[WholeRelease]:
    """Add new updates to their releases, and end the waits that are over. Returns what changed.

    Call it inside a transaction, before the models run. Series in `set_aside` are not waited for.
    """
    last = progress.last_update(db)
    if last is None:
        return []
    recent = whole_releases.open_after(db, last.made_at)
    waiting = {whole.release: whole for whole in recent if whole.acted_at is None}
    before = dict(waiting)
    grouped = {id for whole in recent for id in whole.updates}
    still_open = [id for whole in waiting.values() for id in whole.updates]
    updates = whole_releases.updates_after(db, last.through_release, still_open)
    updates = [update for update in updates if _is_part_of_a_release(config, update)]
    if not updates and not waiting:
        return []
    had = {update.id: whole_releases.last_period_before(db, update) for update in updates}
    next_id = whole_releases.next_id(db)
    for update in updates:
        if update.id in grouped or had[update.id] is None:
            continue
        release = config.release_of[update.series]
        if release.name not in waiting:
            frequency = config.series_settings[release.series[0]].frequency
            waiting[release.name] = WholeRelease(
                next_id, release.name, release.title, None, frequency, update.seen_at
            )
            next_id += 1
        whole = waiting[release.name]
        waiting[release.name] = replace(whole, updates=[*whole.updates, update.id])
    now, statuses = clock(), {}
    if any(_has_several_series(config, name) for name in waiting):  # Only then can one be owed.
        statuses = catalog.statuses(db, now)
    may_owe = {id: status for id, status in statuses.items() if id not in set_aside}
    changed = []
    for name, whole in waiting.items():
        advances = _advances(whole, updates, had)
        after = _with_missing(config, whole, advances, may_owe, now)
        if _wait_is_over(config, after, statuses, clock.machine()):
            after = replace(after, acted_at=now)
        if after != before.get(name):
            changed.append(after)
    whole_releases.save(db, changed)
    return changed


def wait_ends(config: Config, whole: WholeRelease) -> datetime:
    """The time after which a release is acted on without its missing series."""
    return whole.first_seen_at + config.releases[whole.release].wait


def _has_several_series(config: Config, release: str) -> bool:
    return release in config.releases and len(config.releases[release].series) > 1


def _is_part_of_a_release(config: Config, update: SeriesUpdate) -> bool:
    """Imports are the user's doing, and past vintages that change no latest value are not news."""
    polled = update.kind in ("download", "backfill")
    changed = bool(update.added or update.revised or update.withdrawn)
    return polled and changed and update.series in config.release_of


def _advances(
    whole: WholeRelease, updates: Sequence[SeriesUpdate], had: Mapping[int, date | None]
) -> dict[str, tuple[date, date]]:
    """The series that gained a period in this release, with their last period before and after."""
    advances: dict[str, tuple[date, date]] = {}
    for update in updates:
        was = had[update.id]
        if update.id in whole.updates and was and update.last_period and update.last_period > was:
            first_was = advances.get(update.series, (was,))[0]
            advances[update.series] = first_was, update.last_period
    return advances


def _with_missing(
    config: Config,
    whole: WholeRelease,
    advances: Mapping[str, tuple[date, date]],
    may_owe: Mapping[str, SeriesStatus],
    now: datetime,
) -> WholeRelease:
    """The release with its period, and the series that still owe it."""
    release = config.releases.get(whole.release)
    if release is None:
        return whole
    missing = []
    for id in release.series:
        if id in may_owe and _owes(config, may_owe[id], advances, now):
            missing.append(id)
    return replace(_with_period(config, release, whole, advances), missing=missing)


def _wait_is_over(
    config: Config, whole: WholeRelease, statuses: Mapping[str, SeriesStatus], now: datetime
) -> bool:
    clock_was_set_back = now < whole.first_seen_at - LATELY
    if not whole.missing or whole.release not in config.releases or clock_was_set_back:
        return True
    # After a restart, or under cron, a missing series must first be asked for again.
    ends = wait_ends(config, whole)
    for id in whole.missing:
        if (statuses[id].polled_at or datetime.min) < ends - LATELY:
            return False
    return now >= ends.replace(microsecond=0)


def _with_period(
    config: Config,
    release: Release,
    whole: WholeRelease,
    advances: Mapping[str, tuple[date, date]],
) -> WholeRelease:
    for id in release.series:
        if id in advances:
            frequency = config.series_settings[id].frequency
            return replace(whole, period=advances[id][1], frequency=frequency)
    return whole


def _owes(
    config: Config, member: SeriesStatus, advances: Mapping[str, tuple[date, date]], now: datetime
) -> bool:
    """Whether a series should have come with the new periods that others in its release have."""
    if member.last_period is None:
        return False
    settings = config.series_settings[member.series]
    following = next_period(member.last_period, settings.frequency, config.general.holidays)
    for id, (was, is_now) in advances.items():
        arrived = config.series_settings[id]
        slack = min(HALF_A_PERIOD_DAYS[arrived.frequency], HALF_A_PERIOD_DAYS[settings.frequency])
        if _due(settings, following) > _due(arrived, is_now) + timedelta(days=slack):
            continue
        # After a shutdown the whole release is stale, and its series still come together.
        in_step = _due(settings, member.last_period) >= _due(arrived, was) - timedelta(days=slack)
        all_were_stale = in_step and _stale_after(arrived, was) < now.date()
        if all_were_stale or not member.stale(now):
            return True
    return False


def _due(settings: SeriesSettings, period: date) -> date:
    """The day on which a period comes out, by the usual lag."""
    return period_end(pd.Timestamp(period), settings.frequency, settings.lag_days)


def _stale_after(settings: SeriesSettings, period: date) -> date:
    return period_end(pd.Timestamp(period), settings.frequency, settings.stale_days or 0)
