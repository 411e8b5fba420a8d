"""The whole product offline: a simulated economy through the real pipeline, on a made-up clock."""

import shutil
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace
from datetime import date, datetime, timedelta
from pathlib import Path

from alerts.delivery.route import Terminal
from alerts.rules.move import Move
from monitor import environment
from monitor.config.load import load
from monitor.config.schema import Config, MajorReleases
from monitor.demo import publishers
from monitor.demo.economy import Economy
from monitor.environment import SIMULATED
from monitor.errors import UsageError
from monitor.pipeline.cycle import CycleResult, Monitor
from monitor.pipeline.jobs import Job, Refit, ScoreHeadline
from monitor.running import once
from monitor.running.worker import Worker
from sources.web import Web
from storage.store import Store

STEPS = 11
STEP = timedelta(weeks=9)
WEEK = timedelta(days=7)
PREVIEWED = "industrial_production"
"""The one release that the demo declares, to show a preview and its note."""
HISTORY = {"probability": timedelta(days=365 * 12), "growth": timedelta(days=365)}
"""How much weekly history to fill. Only the recession odds need several cycles of it."""


def run_demo(home: Path, end: datetime, seed: int, say: Callable[[str], None]) -> None:
    _clear(home)
    moments = [end - STEP * n for n in reversed(range(STEPS))]
    config, economy = demo_config(moments[0]), Economy(end.date(), seed)
    now = _shortly_before_previewed(config, moments.pop(0))
    store, mirror = Store(home), home / "mirror"
    (home / SIMULATED).write_text("Made by `nowcast demo`. Nothing here is real data.\n")
    mirror.mkdir()
    say("SIMULATED ECONOMY: every number below is made up. Nothing is downloaded or sent.\n")
    terminal = Terminal(lambda text: say(f"--- {now:%d %b %Y} (simulated)\n{text}\n"))
    with closing(Web(str(mirror))) as web, closing(Worker(1)) as worker:

        def poll(series: Iterable[str], day: date) -> CycleResult:
            """Publish some series as they stood on a day, and make one pass."""
            settings = {id: config.series_settings[id] for id in series}
            for name, content in publishers.files(economy, settings, day).items():
                (mirror / name).write_bytes(content)
            cycle = once.poll_everything(monitor, worker.collect())
            worker.submit(job for job in cycle.jobs if not _can_wait(config, job))
            return cycle

        monitor = Monitor(config, store, web, terminal, lambda: now)
        cycle = poll(config.series, now.date())
        due_at = next(entry.due_at for entry in cycle.release_state.calendar if entry.due_at)
        previewed = config.releases[PREVIEWED].series
        now = due_at - timedelta(hours=11)
        poll(config.series.keys() - previewed, now.date())
        now = due_at + timedelta(minutes=15)
        poll(previewed, now.date() + WEEK)
        # From here each step holds two months of releases, which no one note could describe.
        general = config.general.model_copy(update={"major_releases": None})
        config = replace(config, general=general, releases={})
        monitor = Monitor(config, store, web, terminal, lambda: now)
        for now in moments:
            cycle = poll(config.series, now.date())
        once.wait_for_worker(monitor, cycle, worker, skip=Refit)


def _can_wait(config: Config, job: Job) -> bool:
    """Return whether to put a job off, so as to finish within the minute.

    The slow models keep their first fits, and a group's headlines are scored only at the end.
    """
    if isinstance(job, ScoreHeadline):
        return config.role(job.subject) == "grouped"
    return isinstance(job, Refit)


def _shortly_before_previewed(config: Config, moment: datetime) -> datetime:
    """Return the time, in a moment's month, a week before the release that is previewed."""
    lag_days = config.series_settings[config.releases[PREVIEWED].series[0]].lag_days
    return moment.replace(day=lag_days) - WEEK


def demo_config(start: datetime) -> Config:
    """The packaged config, with one release, no challengers or brief, and moves over a step."""
    config = load(environment.packaged("config.toml"))
    models = {}
    for name in config.main_models:
        entry = config.models[name]
        first_day = (start - HISTORY[entry.model.quantity]).date()
        models[name] = replace(entry, history_from=entry.history_from and first_day)
    read = [id for entry in models.values() for id in entry.model.reads]
    series = {
        id: e for id, e in config.series.items() if id in {*read, *config.stored_behind(read)}
    }
    changes = {"brief": None, "major_releases": MajorReleases(always=(PREVIEWED,))}
    general = config.general.model_copy(update={"title": "Simulated economy", **changes})
    rules = {
        name: rule.model_copy(update={"days": STEP.days}) if isinstance(rule, Move) else rule
        for name, rule in config.rules.items()
    }
    return Config(general, series, models, rules, {PREVIEWED: config.releases[PREVIEWED]})


def _clear(home: Path) -> None:
    if (home / SIMULATED).exists():
        shutil.rmtree(home)
    elif home.exists() and any(home.iterdir()):
        raise UsageError(f"{home} holds files that are not a demo's. Choose another --folder.")
