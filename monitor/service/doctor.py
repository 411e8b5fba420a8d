"""Checks of everything that the monitor depends on."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import duckdb

from alerts import formatting
from alerts.delivery.route import DeliveryError, Post
from alerts.delivery.slack import Bot
from alerts.delivery.slack_socket import check_app_token
from monitor import environment, liveness
from monitor.clock import utc_now
from monitor.config.schema import Config
from monitor.errors import UsageError
from monitor.releases import schedules
from monitor.running import command_process
from sources.base import Poll, SourceError
from sources.shared_requests import poll_together, shared_requests
from sources.web import Web
from storage import archive, catalog, checksums, history, periods, schema
from storage.alert_records import Alert
from storage.files import HISTORY, STORE
from storage.records import SeriesSettings, StoreError
from storage.store import Store

LEAST_FREE_BYTES = 500_000_000
THREADS = 8
REPUBLISH = "If the store is intact, the next run replaces it, and so does `nowcast restore`."
ROUTES = {"terminal": "not set, so alerts print to the terminal", "webhook": "a webhook is set"}


@dataclass(frozen=True)
class Finding:
    """The result of one check."""

    subject: str
    good: bool
    text: str


def examine(home: Path, config_file: Path | None, mirror: str | None, send: bool) -> list[Finding]:
    """Return a finding for the config, each polled series, the store, the history and Slack."""
    return [
        *_config_and_sources(home, config_file, mirror),
        _store(home),
        *_history(home),
        _slack(send),
        *_slack_commands(home, config_file),
    ]


def _config_and_sources(home: Path, config_file: Path | None, mirror: str | None) -> list[Finding]:
    try:
        config = environment.config(config_file, home)
    except UsageError as error:
        return [Finding("config", False, str(error))]
    sizes = f"series {len(config.series)}, models {len(config.models)}, rules {len(config.rules)}"
    findings = [Finding("config", True, f"{environment.config_path(config_file, home)}: {sizes}")]
    with closing(environment.web(config, mirror)) as web:
        polls = _poll_everything(config, web)
        calendars = _calendars(config, web)
    set_aside = _set_aside(home)
    for series, entry in config.series.items():
        if series in set_aside:
            findings.append(Finding(series, False, set_aside[series]))
        elif series in polls:
            findings.append(_series(entry.settings, polls[series]))
    return findings + calendars


def _set_aside(home: Path) -> dict[str, str]:
    """Return why each series has a download or a value set aside, which a new poll cannot tell."""
    reasons = {}
    with suppress(StoreError, OSError, duckdb.Error), history.read(home) as db:
        for series, status in catalog.statuses(db).items():
            if status.set_aside and status.fault:
                reasons[series] = status.fault
    return reasons


def _calendars(config: Config, web: Web) -> list[Finding]:
    """Return a finding for each release whose calendar is to be had."""
    findings, now = [], utc_now()
    for name, release in config.releases.items():
        schedule = schedules.read(config, release, web, None, now)
        coming = formatting.count(sum(due_at > now for due_at in schedule.dates), "coming date")
        if schedule.fault or schedule.dates:
            findings.append(
                Finding(f"calendar of {name}", not schedule.fault, schedule.fault or coming)
            )
    return findings


def _poll_everything(config: Config, web: Web) -> dict[str, Poll | SourceError]:
    """Return each polled series' values or error, from as few requests as the publishers allow."""
    sources = {}
    for series, entry in config.series.items():
        if entry.source:
            sources[series] = entry.source

    def poll_group(group: list[str]) -> dict[str, Poll | SourceError]:
        return poll_together({series: sources[series] for series in group}, web, {})

    polls: dict[str, Poll | SourceError] = {}
    with ThreadPoolExecutor(THREADS) as threads:
        for results in threads.map(poll_group, shared_requests(sources, web)):
            polls |= results
    return polls


def _series(settings: SeriesSettings, poll: Poll | SourceError) -> Finding:
    if isinstance(poll, SourceError):
        return Finding(settings.id, False, environment.without_secrets(str(poll)))
    assert poll.download, "with an empty poll state, everything is new"
    now = utc_now()
    values = poll.download.values.loc[:now]  # A row dated in the future must not pass for fresh.
    if values.empty:
        return Finding(settings.id, False, "every value is dated in the future")
    through = formatting.period(values.index[-1].date(), settings.frequency, now.date())
    problems = []
    if periods.status_of(settings, values).stale(now):
        problems.append("stale")
    if poll.warning:
        problems.append(poll.warning)
    held = f"{formatting.count(len(values), 'value')} through {through}"
    return Finding(settings.id, not problems, "; ".join([held, *problems]))


def _store(home: Path) -> Finding:
    nearest = next(folder for folder in (home, *home.parents) if folder.exists())
    if not os.access(nearest, os.W_OK):
        return Finding("store", False, f"{nearest} cannot be written to")
    free = shutil.disk_usage(nearest).free
    if free < LEAST_FREE_BYTES:
        return Finding("store", False, f"only {free / 1e6:.0f} MB is free in {nearest}")
    if not (home / STORE).exists() and not (home / HISTORY).exists():
        return Finding("store", True, f"none yet; the first run makes it in {home}")
    store = Store(home)
    try:
        store.check()
        with store.session(migrate=False) as db:
            version = schema.version(db)
            schema.refuse_newer(version, store.path)
            held = formatting.count(archive.last_release(db) if version else 0, "release")
    except (StoreError, OSError) as error:
        return Finding("store", False, str(error))
    return Finding("store", True, f"{home}: {held}; the daemon is {liveness.state(home)}")


def _history(home: Path) -> list[Finding]:
    """Return a finding for the history, unless none has been published yet."""
    path = home / HISTORY
    if not path.exists():
        return []
    try:
        damage = checksums.find_damage(path)
        if damage:
            return [Finding("history", False, f"{path} is damaged: {damage}. {REPUBLISH}")]
        if history.was_altered(home):
            return [Finding("history", False, f"another program wrote to {path}. {REPUBLISH}")]
        with history.read(home):
            return [Finding("history", True, f"{path} passes its checksums")]
    except (StoreError, OSError) as error:
        return [Finding("history", False, str(error))]


def _slack(send: bool) -> Finding:
    try:
        route = environment.route()
        text = f"signed in as {route.identify()}" if isinstance(route, Bot) else ROUTES[route.name]
        if not send:
            return Finding("Slack", True, f"{text}; --send tries it")
        route.send(Post(Alert(utc_now(), "test", "A test message from nowcast doctor")))
    except (UsageError, DeliveryError) as error:
        return Finding("Slack", False, str(error))
    return Finding("Slack", True, f"{text}; a test message was sent")


def _slack_commands(home: Path, config_file: Path | None) -> list[Finding]:
    """A finding for `/nowcast` in Slack, if there is an app token."""
    if not environment.setting("SLACK_APP_TOKEN"):
        return []
    try:
        settings = command_process.read_settings(environment.config(config_file, home))
        assert settings
        check_app_token(settings.app_token, settings.api_url)
    except UsageError as error:
        return [Finding("Slack commands", False, str(error))]
    except DeliveryError as error:
        fix = "SLACK_APP_TOKEN needs the scope connections:write, and its app needs Socket Mode on"
        return [Finding("Slack commands", False, f"{error}. {fix}" if error.code else str(error))]
    served = f"the app token works; the daemon answers in {', '.join(settings.channels)}"
    return [Finding("Slack commands", True, served)]
