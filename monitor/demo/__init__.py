"""The whole product offline: a simulated economy through the real pipeline, on a made-up clock."""

import shutil
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from alerts.delivery.route import Terminal
from alerts.rules.move import Move
from monitor import environment
from monitor.config.load import load
from monitor.config.schema import Config
from monitor.demo import publishers
from monitor.demo.economy import Economy
from monitor.environment import SIMULATED
from monitor.errors import UsageError
from monitor.pipeline.cycle import Monitor
from monitor.pipeline.jobs import Refit
from monitor.running import once
from monitor.running.worker import Worker
from sources.web import Web
from storage.store import Store

STEPS = 11
STEP = timedelta(weeks=9)
HISTORY = timedelta(days=365 * 12)


def run_demo(home: Path, end: datetime, seed: int, say: Callable[[str], None]) -> None:
    _clear(home)
    moments = [end - STEP * n for n in reversed(range(STEPS))]
    config, economy, now = demo_config(moments[0]), Economy(end.date(), seed), moments[0]
    store, mirror = Store(home), home / "mirror"
    (home / SIMULATED).write_text("Made by `nowcast demo`. Nothing here is real data.\n")
    mirror.mkdir()
    say("SIMULATED ECONOMY: every number below is made up. Nothing is downloaded or sent.\n")
    terminal = Terminal(lambda text: say(f"--- {now:%d %b %Y} (simulated)\n{text}\n"))
    with closing(Web(str(mirror))) as web, closing(Worker(1)) as worker:
        monitor = Monitor(config, store, web, terminal, lambda: now)
        for now in moments:
            for name, content in publishers.files(
                economy, config.series_settings, now.date()
            ).items():
                (mirror / name).write_bytes(content)
            cycle = once.poll_everything(monitor, worker.collect())
            # The slow models keep their first fits, to finish within the minute.
            worker.submit(job for job in cycle.jobs if not isinstance(job, Refit))
        once.wait_for_worker(monitor, cycle, worker, skip=Refit)


def demo_config(start: datetime) -> Config:
    """The packaged config, without challengers or the brief, and moves measured over a step."""
    config = load(environment.packaged("config.toml"))
    models = {
        name: replace(entry, history_from=entry.history_from and (start - HISTORY).date())
        for name, entry in config.models.items()
        if name in config.main_models
    }
    read = [id for entry in models.values() for id in entry.model.reads]
    series = {
        id: e for id, e in config.series.items() if id in {*read, *config.stored_behind(read)}
    }
    general = config.general.model_copy(update={"title": "Simulated economy", "brief": None})
    rules = {
        name: rule.model_copy(update={"days": STEP.days}) if isinstance(rule, Move) else rule
        for name, rule in config.rules.items()
    }
    return Config(general, series, models, rules)


def _clear(home: Path) -> None:
    if (home / SIMULATED).exists():
        shutil.rmtree(home)
    elif home.exists() and any(home.iterdir()):
        raise UsageError(f"{home} holds files that are not a demo's. Choose another --folder.")
