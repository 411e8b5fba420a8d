"""A small monitor on the simulated economy, with a clock and a mirror that the test moves."""

import tomllib
from datetime import datetime, timedelta
from functools import cache

import pandas as pd

from alerts.delivery.route import Terminal
from monitor.config.load import parse
from monitor.demo import publishers
from monitor.demo.economy import Economy
from monitor.pipeline.cycle import Monitor
from monitor.pipeline.jobs import Finished
from monitor.running import once
from sources.web import Web
from storage import history
from storage.store import Store

CALM = datetime(2021, 6, 9, 13)
"""A Wednesday, between recessions."""
CONFIG = """
[headline]
recession = "probit"
gdp = "gdp"

[series]
spread = { formula = "DGS10 - DTB3", display = "bp" }
NFCI = { title = "Financial conditions", source = "fred", frequency = "weekly", schedule = "often" }
DGS10 = { source = "fred", frequency = "daily", schedule = "often" }
DTB3 = { source = "fred", frequency = "daily", schedule = "often" }
USRECM = { source = "fred", frequency = "monthly", lag_days = 2, schedule = "often" }
GDPC1 = { source = "fred", frequency = "quarterly", lag_days = 30, schedule = "often" }
ADS = { frequency = "daily" }

[schedules]
often = { otherwise_seconds = 0.3 }

[polling]
timeout_seconds = 2
attempts = 1

[models.probit]
kind = "probit"
inputs.spread = { series = "spread", mean_of_last = 5 }
inputs.nfci = { series = "NFCI" }

[models.gdp]
kind = "simple_gdp"
title = "GDP nowcast"

[rules]
watch = { kind = "level", model = "probit", above = 0.35, clear = 0.25 }
jump = { kind = "move", model = "probit", by = 0.15, days = 14, direction = "up" }
overdue = { kind = "stale" }
faults = { kind = "faults" }
"""


@cache
def economy():
    return Economy(datetime(2024, 6, 30).date(), seed=7)


def files(config, day):
    polled = {id: s for id, s in config.series_settings.items() if s.source}
    return publishers.files(economy(), polled, day)


def with_week(csv, value):
    """A weekly file with one more week."""
    last = pd.Timestamp(csv.splitlines()[-1].split(b",")[0].decode())
    return csv + f"{last + pd.Timedelta(weeks=1):%Y-%m-%d},{value}\n".encode()


class Desk:
    def __init__(self, folder, text=CONFIG, route=None):
        self.home, self.mirror = folder / "home", folder / "mirror"
        self.config_file = folder / "config.toml"
        self.mirror.mkdir()
        self.now, self.posts = CALM, []
        self.route = route or Terminal(self.posts.append)
        self.restart(text)
        self.publish()

    def restart(self, text=None):
        if text:
            self.config_file.write_text(text)
        self.config = parse(tomllib.loads(self.config_file.read_text()), self.mirror.parent)
        self.store = Store(self.home)
        self.monitor = Monitor(
            self.config, self.store, Web(str(self.mirror)), self.route, lambda: self.now
        )

    def publish(self):
        for name, content in files(self.config, self.now.date()).items():
            (self.mirror / name).write_bytes(content)

    def add_week(self, value):
        path = self.mirror / "NFCI.csv"
        path.write_bytes(with_week(path.read_bytes(), value))

    def poll(self, **later):
        """The messages of one pass, a little later."""
        self.now += timedelta(**later or {"minutes": 1})
        seen = len(self.posts)
        self.cycle = once.poll_everything(self.monitor)
        return self.posts[seen:]

    def work(self):
        """Do the worker's jobs here and now."""
        while self.cycle.jobs:
            self.now += timedelta(seconds=1)
            self.cycle = self.monitor.cycle(
                finished=[Finished(job, job.run()) for job in self.cycle.jobs]
            )

    def rows(self, query):
        return history.query(self.home, query)[1]

    def one(self, query):
        return self.rows(query)[0][0]
