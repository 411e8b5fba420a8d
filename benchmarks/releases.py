"""From the start of a poll to the alert's arrival, through a real daemon."""

import io
import re
import sys
import time
from collections import Counter
from contextlib import contextmanager
from functools import partial
from itertools import count

import numpy as np
import pandas as pd
import psutil

from benchmarks import data
from benchmarks.baselines import cron_alert, loops
from benchmarks.measure import Row, Timing, call, process, side_by_side
from monitor.config.load import load
from monitor.demo.publishers import ads_workbook, fred_csv
from sources.ads import FILE_NAME
from storage import vintages
from storage.store import Store
from storage.vintages import Arrival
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
AS_DOWNLOADS = """
CREATE TEMP TABLE numbered AS
SELECT series, vintage, release, row_number() OVER (ORDER BY vintage, series) AS id FROM raw.editions;
CREATE TEMP TABLE downloads AS
SELECT r.* REPLACE (n.id AS id, n.id AS batch, 'download' AS kind, n.vintage AS seen_at, n.vintage AS published_at,
    least(r.last_period, n.vintage::DATE) AS last_period)
FROM numbered n JOIN raw.releases r ON r.id = n.release;
DELETE FROM raw.releases;
INSERT INTO raw.releases FROM downloads ORDER BY id;
UPDATE raw.editions e SET release = id FROM numbered n WHERE (e.series, e.vintage) = (n.series, n.vintage);
CREATE TEMP TABLE observed AS
SELECT o.* REPLACE (id AS release) FROM raw.observations o JOIN numbered USING (series, vintage);
DELETE FROM raw.observations;
INSERT INTO raw.observations FROM observed ORDER BY release, period;
"""
"""Gives each vintage its own series update, in order of time, as a daemon would have stored it."""


class Desk:
    """The packaged config, with ADS and some series polled each second, and an alert on any move."""

    def __init__(self, home, publishers, slack, quick, series_count):
        self.publishers, self.slack, self.steps = publishers, slack, count(1)
        self.config = home.with_suffix(".toml")
        config = re.sub(
            r'^(ADS = .*schedule = )"\w+"', r'\1"quick"', data.CONFIG.read_text(), flags=re.M
        )
        for id in quick:
            config = config.replace(f"\n{id} = {{ ", f'\n{id} = {{ schedule = "quick_too", ')
        more = data.more_series(max(0, series_count - len(load(data.CONFIG).series)))
        for id, values in more.items():
            publishers.files[f"{id}.csv"] = fred_csv(id, values)
            config += f'\n[series.{id}]\nsource = "fred"\nfrequency = "monthly"\nlag_days = 20\n'
        self.config.write_text(re.sub(r"\[brief\][^[]*", "", config) + ANY_MOVE)
        self.nowcast = Nowcast(
            home,
            NOWCAST_CONFIG=self.config,
            NOWCAST_MIRROR=publishers.url,
            **slack.webhook,
        )
        self.inputs, _ = cron_alert.download(publishers.url)
        self.monthly, self.release_count = {id: self._values(id) for id in quick}, Counter()

    def store_vintages(self, years):
        """Give every series the vintages that a daemon would have stored in so many years."""
        store, random = Store(self.nowcast.home), np.random.default_rng(years)
        end = pd.Timestamp.today().normalize() - pd.Timedelta(days=2)
        start = end - pd.DateOffset(years=years)
        for id, a_year, digits in (
            ("ADS", ADS_VINTAGES_A_YEAR, 15),
            ("NFCI", NFCI_VINTAGES_A_YEAR, 3),
        ):
            values = self.inputs[id.lower()]
            moments = pd.date_range(start, end, years * a_year, unit="us").to_pydatetime()
            for year in np.array_split(moments, years):
                dated = {}
                for at in year:
                    known = values.loc[:at]
                    dated[at] = (known + random.normal(0, 0.004, len(known))).round(digits)
                with store.transaction() as db:
                    vintages.add_whole(db, {id: dated}, Arrival("import", "benchmark", year[-1]))
        tables = []
        for id, settings in load(self.config).series_settings.items():
            if f"{id}.csv" in self.publishers.files and id not in ("NFCI", "EBP"):
                tables.append(data.vintages(self._values(id), settings, start, end))
        with store.transaction() as db:
            arrival = Arrival("import", "benchmark", end.to_pydatetime())
            vintages.add_changes(db, pd.concat(tables), arrival)
            db.execute(AS_DOWNLOADS)

    def _values(self, id):
        text = io.BytesIO(self.publishers.files[f"{id}.csv"])
        return pd.read_csv(text, index_col=0, parse_dates=True, na_values=".")[id].dropna()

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
        """A new month of these series in the first and third rounds, and otherwise a revision."""
        self.release_count[ids[0]] += 1
        months, files = pd.DateOffset(months=int(self.release_count[ids[0]] in (1, 3))), {}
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
def desk(home, quick=("RSAFS",), series_count=0):
    with Publishers(data.mirror()) as publishers, Slack() as slack:
        yield Desk(home, publishers, slack, quick, series_count)


def alerts(folder):
    with desk(folder / "alerts") as ours, ours.running(), Slack() as slack:
        script = [sys.executable, cron_alert.__file__, ours.publishers.url, *slack.webhook.values()]

        def cron():
            time.sleep(2)  # Until the daemon has published.
            started = time.time()
            process(script)
            return Timing(float(slack.posts[-1]["ts"]) - started)

        yield Row("New ADS workbook to Slack", *side_by_side(ours.ads, cron), "8x; 12x faster")
        series = data.indicators()
        timings = side_by_side(
            ours.retail_sales, lambda: call(lambda: loops.factor_news(series, "RSAFS")), rounds=5
        )
        yield Row("Monthly release to the explained nowcast in Slack", *timings, "13x; 20x faster")
    with desk(folder / "cpi", ("RSAFS", *CPI)) as ours, ours.running():
        timings = side_by_side(ours.cpi, ours.retail_sales, rounds=5)
        yield Row("CPI release to Slack, against retail sales", *timings, "2x")


def large_store(folder):
    """A desk with 300 series and ten years of vintages, against the default config and one year."""
    with desk(folder / "large", series_count=300) as large, desk(folder / "small") as small:
        large.store_vintages(10)
        small.store_vintages(1)
        case, goal = "300 series and ten years against the default and one", "1.5x; 1.1x"
        with large.running(), small.running():
            yield Row(f"ADS to Slack, {case}", *side_by_side(large.ads, small.ads), goal)
            timings = side_by_side(large.retail_sales, small.retail_sales)
            yield Row("Retail sales to Slack, the same", *timings, goal)
        for command in (["status"], ["forecast"], ["whatif", "RSAFS=-1%"], ["next"], ["report"]):
            runs = [partial(process, [*COMMAND, *command], d.nowcast.env) for d in (large, small)]
            yield Row(f"`{command[0]}`, the same", *side_by_side(*runs))
