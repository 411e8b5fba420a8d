"""FRED, the Philadelphia Fed and the BEA on loopback, at their most unkind."""

import io
import json
import random
import time
import zipfile
from bisect import bisect_right
from collections import defaultdict
from datetime import timedelta
from functools import lru_cache
from urllib.parse import parse_qs

import pandas as pd

from monitor.demo.publishers import ads_workbook, ebp_csv
from tests.standins import DROP, Server

TIMEOUT_SECONDS = 20
"""The default timeout, which a hung request costs on the simulated clock."""


class UnkindPublisher(Server):
    """Serves each series as it stands on the clock. A share of requests fail, some in bursts."""

    def __init__(self, config, clock, versions, schedule, fault_rate, hang_seconds, seed):
        self._config, self._clock, self._schedule = config, clock, schedule
        self._times = {id: [at for at, _ in each] for id, each in versions.items()}
        self._values = {id: [values for _, values in each] for id, each in versions.items()}
        self._fault_rate, self._hang_seconds = fault_rate, hang_seconds
        self._random, self._outage_ends = random.Random(seed), clock()
        self._table = lru_cache(256)(self._table)
        self._workbook = lru_cache(1)(self._workbook)
        self.requests, self.faults = [], []
        super().__init__()

    def answer(self, url, body):
        now = self._clock()
        self.requests.append(now)
        if (fault := self._fault(now)) is not None:
            self.faults.append(now)
            return fault
        if url.path == "/bea":
            dates = {
                name: {"release_dates": [f"{at.isoformat()}+00:00" for at in times]}
                for name, times in self._schedule.items()
            }
            return 200, json.dumps(dates).encode(), {}
        if url.path == "/ads":
            return 200, self._workbook(self._version("ADS", now)), {}
        if url.path == "/ebp_csv.csv":
            return 200, ebp_csv(self._values["EBP"][self._version("EBP", now)]), {}
        return self._fred(parse_qs(url.query)["id"][0].split(","), now)

    def _fault(self, now):
        if now < self._outage_ends:
            return 504, b"<html>Gateway Time-out</html>", {}
        if self._random.random() >= self._fault_rate:
            return None
        kind = self._random.choices(["504", "429", "hang", "outage"], [10, 5, 2, 1])[0]
        if kind == "429":
            return 429, b"", {"Retry-After": 20}
        if kind == "hang":
            self._clock.sleep(TIMEOUT_SECONDS)
            time.sleep(self._hang_seconds)
            return DROP
        if kind == "outage":
            self._outage_ends = now + timedelta(minutes=self._random.uniform(1, 5))
        return 504, b"<html>Gateway Time-out</html>", {}

    def _fred(self, ids, now):
        if not set(ids) <= self._times.keys():
            return 404, b"", {}
        by_frequency = defaultdict(list)
        for id in ids:
            by_frequency[self._config.series_settings[id].frequency].append(
                (id, self._version(id, now))
            )
        tables = {name: self._table(tuple(each)) for name, each in by_frequency.items()}
        if len(tables) == 1:
            return 200, tables.popitem()[1], {}
        with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
            for name, table in tables.items():
                archive.writestr(f"{name}.csv", table)
        return 200, file.getvalue(), {}

    def _version(self, id, now):
        return bisect_right(self._times[id], now) - 1

    def _table(self, versions):
        columns = {id: self._values[id][version] for id, version in versions}
        return pd.DataFrame(columns).to_csv(index_label="observation_date").encode()

    def _workbook(self, version):
        return ads_workbook(self._values["ADS"][version])
