"""Checks of everything that the monitor depends on."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from alerts import formatting
from alerts.delivery.route import DeliveryError, Post
from alerts.delivery.slack import Bot
from monitor import environment, liveness
from monitor.clock import utc_now
from monitor.config.schema import SeriesEntry
from monitor.errors import UsageError
from sources.base import SourceError
from sources.web import Web
from storage import archive, history, periods
from storage.alert_records import Alert
from storage.records import StoreError
from storage.store import Store

LEAST_FREE_BYTES = 500_000_000


@dataclass(frozen=True)
class Finding:
    subject: str
    good: bool
    text: str


def examine(home: Path, config_file: Path | None, mirror: str | None, send: bool) -> list[Finding]:
    return [*_config_and_sources(home, config_file, mirror), _store(home), _slack(send)]


def _config_and_sources(home: Path, config_file: Path | None, mirror: str | None) -> list[Finding]:
    try:
        config = environment.config(config_file, home)
    except UsageError as error:
        return [Finding("config", False, str(error))]
    sizes = f"series {len(config.series)}, models {len(config.models)}, rules {len(config.rules)}"
    polled = [entry for entry in config.series.values() if entry.source]
    with closing(environment.web(config, mirror)) as web, ThreadPoolExecutor(8) as threads:
        sources = list(threads.map(lambda entry: _source(entry, web), polled))
    return [
        Finding("config", True, f"{environment.config_path(config_file, home)}: {sizes}"),
        *sources,
    ]


def _source(entry: SeriesEntry, web: Web) -> Finding:
    settings, now = entry.settings, utc_now()
    assert entry.source
    try:
        # Where a source can backfill vintages, a check has no need of them.
        poll = entry.source.model_copy(update={"vintages": False}).poll(settings.id, web, {})
    except SourceError as error:
        return Finding(settings.id, False, environment.without_secrets(str(error)))
    assert poll.download, "with an empty poll state, everything is new"
    last = poll.download.values.index[-1]
    stale = periods.status_of(settings, poll.download.values).stale(now)
    through = formatting.period(last.date(), settings.frequency, now.date())
    text = f"{formatting.count(len(poll.download.values), 'value')} through {through}"
    return Finding(
        settings.id,
        not (stale or poll.warning),
        "; ".join(filter(None, [text, "stale" * stale, poll.warning])),
    )


def _store(home: Path) -> Finding:
    nearest = next(folder for folder in (home, *home.parents) if folder.exists())
    if not os.access(nearest, os.W_OK):
        return Finding("store", False, f"{nearest} cannot be written to")
    if (free := shutil.disk_usage(nearest).free) < LEAST_FREE_BYTES:
        return Finding("store", False, f"only {free / 1e6:.0f} MB is free in {nearest}")
    if not (home / history.HISTORY).exists():
        return Finding("store", True, f"none yet; the first run makes it in {home}")
    try:
        with Store(home).session(migrate=False) as db, history.read(home):
            held = formatting.count(archive.last_release(db), "release")
    except StoreError as error:
        return Finding("store", False, str(error))
    return Finding("store", True, f"{home}: {held}; the daemon is {liveness.state(home)}")


def _slack(send: bool) -> Finding:
    try:
        route = environment.route()
        texts = {
            "terminal": "not set, so alerts print to the terminal",
            "webhook": "a webhook is set",
        }
        text = f"signed in as {route.identify()}" if isinstance(route, Bot) else texts[route.name]
        if send:
            route.send(Post(Alert(utc_now(), "test", "A test message from nowcast doctor")))
    except (UsageError, DeliveryError) as error:
        return Finding("Slack", False, str(error))
    return Finding(
        "Slack", True, f"{text}; {'a test message was sent' if send else '--send tries it'}"
    )
