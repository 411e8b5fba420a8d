"""Years of releases through one monitor on a made-up clock, watching memory and the store's size.

    OMP_NUM_THREADS=1 ARROW_DEFAULT_MEMORY_POOL=system python -m benchmarks.soak [--years 10]

Those are the settings that the command gives itself. ADS comes 104 times a year and NFCI 52, each revising its whole history, at the real series' length.
They enter as parsed downloads: writing a thousand workbooks would take longer than the soak.
"""

import argparse
import tempfile
import time
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from alerts.delivery.route import Terminal
from monitor.demo import demo_config
from monitor.demo.economy import Economy
from monitor.pipeline.cycle import Monitor
from monitor.pipeline.fetching import Fetched
from monitor.running import once
from monitor.running.worker import Worker
from sources.base import Download, Poll
from sources.web import Web
from storage.periods import last_period_out
from storage.store import Store

END = datetime(2026, 12, 31, 15)
FIRST_PERIODS = {"ADS": "1960-03-01", "NFCI": "1971-01-08"}
DAYS = {"ADS": (1, 3), "NFCI": (3,)}


def downloads(economy, config, now, everything):
    random = np.random.default_rng(now.toordinal())
    for id, settings in config.series_settings.items():
        if settings.source and (everything or now.weekday() in DAYS.get(id, (3,))):
            values = economy.series[id].loc[: last_period_out(settings, now.date())]
            if id in FIRST_PERIODS:
                periods = pd.date_range(
                    FIRST_PERIODS[id], values.index[-1], freq="D" if id == "ADS" else "W-FRI"
                )
                values = values.reindex(periods).fillna(
                    pd.Series(np.resize(values.iloc[:1000], len(periods)), periods)
                )
                values = (values + random.normal(0, 0.004, len(values))).round(
                    15 if id == "ADS" else 3
                )
            yield Fetched(id, 0, Poll(Download(values, f"{id} {now}"), {}))


def run(years, home):
    now = start = END - timedelta(days=round(365.25 * years))
    config, economy, posts = demo_config(start), Economy(END.date(), seed=7), []
    with closing(Web(str(home))) as web, closing(Worker(1)) as worker:
        monitor = Monitor(config, Store(home), web, Terminal(posts.append), lambda: now)
        cycle, began = monitor.cycle(list(downloads(economy, config, now, True))), time.monotonic()
        while (now := now + timedelta(days=1)) <= END:
            if fetched := list(downloads(economy, config, now, False)):
                cycle = monitor.cycle(fetched, worker.collect())
                worker.submit(cycle.jobs)
            if (now.month, now.day) == (END.month, END.day):
                memory, size = psutil.Process().memory_info().rss, monitor.store.path.stat().st_size
                yield f"{now.year}: {memory / 1e6:.0f} MB in memory, store {size / 1e6:.0f} MB, {len(posts)} posts, {time.monotonic() - began:.0f} s"
        once.wait_for_worker(monitor, cycle, worker)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--years", type=float, default=10)
    with tempfile.TemporaryDirectory() as folder:
        for line in run(parser.parse_args().years, Path(folder)):
            print(line, flush=True)
