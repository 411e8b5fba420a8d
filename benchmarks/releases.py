"""From the start of a poll to the alert's arrival, through a real daemon."""

import io
import re
import sys
import time
from collections import Counter
from contextlib import contextmanager
from itertools import count

import numpy as np
import pandas as pd
import psutil

from benchmarks import data
from benchmarks.baselines import cron_alert, loops
from benchmarks.measure import Row, Timing, call, process, side_by_side
from monitor.demo.publishers import ads_workbook, fred_csv
from sources.ads import FILE_NAME
from storage import vintages
from storage.store import Store
from tests.processes import COMMAND, Nowcast
from tests.standins import Publishers, Slack

ADS_VINTAGES_A_YEAR, NFCI_VINTAGES_A_YEAR = 90, 52
CPI = ("CPIAUCSL", "CPILFESL", *data.CPI_PARTS)
ANY_MOVE = """
[schedules.quick]
otherwise_seconds = 1
[schedules.quick_too]
otherwise_seconds = 1
[rules.odds]
kind = "move"
model = "recession_pool"
by = 1e-6
days = 1
[rules.nowcast]
kind = "move"
model = "gdp_pool"
by = 1e-6
days = 1
[rules.prices]
kind = "move"
model = "cpi"
by = 1e-6
days = 1
"""


class Desk:
    """The packaged config, with ADS and some series polled each second, and an alert on any move."""

    def __init__(self, home, files, publishers, slack, quick):
        self.publishers, self.slack, self.steps = publishers, slack, count(1)
        config = re.sub(
            r'^(ADS = .*schedule = )"\w+"', r'\1"quick"', data.CONFIG.read_text(), flags=re.M
        )
        for id in quick:
            config = config.replace(f"\n{id} = {{ ", f'\n{id} = {{ schedule = "quick_too", ')
        home.with_suffix(".toml").write_text(re.sub(r"\[brief\][^[]*", "", config) + ANY_MOVE)
        self.nowcast = Nowcast(
            home,
            NOWCAST_CONFIG=home.with_suffix(".toml"),
            NOWCAST_MIRROR=publishers.url,
            **slack.webhook,
        )
        self.inputs, _ = cron_alert.download(publishers.url)
        self.monthly, self.release_count = {}, Counter()
        for id in quick:
            table = pd.read_csv(io.BytesIO(files[f"{id}.csv"]), index_col=0, parse_dates=True)
            self.monthly[id] = table[id]

    def store_vintages(self, years):
        store, random = Store(self.nowcast.home), np.random.default_rng(years)
        for id, a_year, digits in (
            ("ADS", ADS_VINTAGES_A_YEAR, 15),
            ("NFCI", NFCI_VINTAGES_A_YEAR, 3),
        ):
            values, end = self.inputs[id.lower()], pd.Timestamp.today() - pd.Timedelta(days=2)
            moments = pd.date_range(
                end - pd.DateOffset(years=years), end, years * a_year, unit="us"
            ).to_pydatetime()
            for year in np.array_split(moments, years):
                dated = {
                    at: (values.loc[:at] + random.normal(0, 0.004, len(values.loc[:at]))).round(
                        digits
                    )
                    for at in year
                }
                with store.transaction() as db:
                    vintages.add_whole(
                        db, {id: dated}, vintages.Arrival("import", "benchmark", year[-1])
                    )

    @contextmanager
    def running(self):
        self.nowcast("run", "--once")
        requests = len(self.publishers.requests)
        with self.nowcast.daemon() as daemon:
            self.process = psutil.Process(daemon.pid)
            self.nowcast.wait_for(lambda: len(self.publishers.requests) > requests + 40)
            yield

    def ads(self):
        revised = self.inputs["ads"] + 0.003 * next(self.steps)
        return self._time({FILE_NAME: ads_workbook(revised)})

    def retail_sales(self):
        return self._release(["RSAFS"])

    def cpi(self):
        return self._release(CPI)

    def _release(self, ids):
        """By turns, a new month of these series and a revision of it."""
        self.release_count[ids[0]] += 1
        months, files = pd.DateOffset(months=self.release_count[ids[0]] % 2), {}
        for id in ids:
            values = self.monthly[id]
            values[values.index[-1] + months] = values.iloc[-1] * 1.004
            files[f"{id}.csv"] = fred_csv(id, values)
        return self._time(files)

    def _time(self, files):
        """Once the worker has gone, which leaves only multiprocessing's resource tracker."""
        time.sleep(1)
        self.nowcast.wait_for(lambda: len(self.process.children()) <= 1, pause=0.5)
        time.sleep(1)
        posts, changed = len(self.slack.posts), time.time()
        self.publishers.files.update(files)
        self.nowcast.wait_for(lambda: len(self.slack.posts) > posts, pause=0.05)
        polled = next(
            at for asked, at in self.publishers.requests if asked in files and at >= changed
        )
        return Timing(
            float(self.slack.posts[posts]["ts"]) - polled, self.process.memory_info().rss / 1e6
        )


@contextmanager
def desk(home, quick=("RSAFS",)):
    files = data.mirror()
    with Publishers(files) as publishers, Slack() as slack:
        yield Desk(home, files, publishers, slack, quick)


def alerts(folder):
    with desk(folder / "alerts") as ours, ours.running(), Slack() as slack:
        script = [sys.executable, cron_alert.__file__, ours.publishers.url, *slack.webhook.values()]

        def cron():
            time.sleep(2)  # Until the daemon has published.
            started = time.time()
            process(script)
            return Timing(float(slack.posts[-1]["ts"]) - started)

        yield Row("New ADS workbook to Slack", *side_by_side(ours.ads, cron), "5x; 10x faster")
        series = data.indicators()
        timings = side_by_side(
            ours.retail_sales, lambda: call(lambda: loops.factor_news(series, "RSAFS")), rounds=3
        )
        yield Row("Monthly release to the explained nowcast in Slack", *timings, "4x; 8x faster")
    with desk(folder / "cpi", ("RSAFS", *CPI)) as ours, ours.running():
        timings = side_by_side(ours.cpi, ours.retail_sales, rounds=3)
        yield Row("CPI release to Slack, against retail sales", *timings, "2x")


def growth(folder):
    with desk(folder / "ten") as ten, desk(folder / "one") as one:
        ten.store_vintages(10)
        one.store_vintages(1)
        with ten.running(), one.running():
            yield Row(
                "ADS to Slack, 10 years stored against 1",
                *side_by_side(ten.ads, one.ads),
                "1.5x; 1.1x",
            )
        statuses = [lambda d=d: process([*COMMAND, "status"], d.nowcast.env) for d in (ten, one)]
        yield Row("`status`, 10 years stored against 1", *side_by_side(*statuses), "1.5x; 1.1x")
