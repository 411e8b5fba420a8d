"""A made-up economy whose accounts add up, and a `RealTimeData` over it."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pytest

from models.base import Snapshot
from models.growth.gdp.nowcast import GdpNowcast

MONTHS = pd.date_range("2004-01", "2026-12", freq="MS")
LAG_DAYS = {"survey": -10, "jobs": 5, "prices": 14, "retail": 15, "spend": 30, "ADS": 0}
LAG_DAYS |= {"sold": 36, "bought": 36, "stocks": 45}
QUARTERLY = ("GDP", "C", "V", "X", "M", "G")
SETTINGS = {
    "series": "GDP",
    "index": "ADS",
    "surveys": ["survey"],
    "factor": ["survey", "jobs", "retail", "spend"],
    "indicators": {
        "survey": [],
        "jobs": ["survey"],
        "prices": [],
        "retail": [],
        "spend": ["retail", "prices"],
        "sold": ["prices"],
        "bought": ["prices"],
        "stocks": [],
    },
    "components": {
        "consumption": {"series": "C", "sources": {"spend": 1}},
        "inventories": {"series": "V", "role": "inventories", "sources": {"stocks": 0.4}},
        "exports": {"series": "X", "role": "exports", "sources": {"sold": 1, "prices": -1}},
        "imports": {"series": "M", "role": "imports", "sources": {"bought": 1, "prices": -1}},
        "government": {"series": "G", "role": "government"},
    },
}


def simulate():
    rng = np.random.default_rng(1)

    def noise(size):
        return pd.Series(rng.normal(0, size, len(MONTHS)), MONTHS)

    def path(start, percent):
        return start * np.exp(percent.cumsum() / 100)

    cycle = noise(3).ewm(alpha=0.2, adjust=False).mean()
    prices, spend = path(1, 0.2 + noise(0.2)), path(800, 0.2 + 0.15 * cycle + noise(0.15))
    sold, bought = path(120, 0.2 + noise(1)), path(140, 0.2 + noise(1))
    stocks = path(100, 0.2 + noise(0.2))
    flows = {"C": spend, "X": sold, "M": bought, "G": path(220, 0.2 + noise(0.1))}
    accounts = {id: flow.resample("QS").mean() for id, flow in flows.items()}
    accounts["V"] = 4 * stocks.resample("QS").last().diff().fillna(0.6)
    return accounts | {
        "GDP": sum(accounts[id] for id in "CVXG") - accounts["M"],
        "survey": 10 * cycle + noise(5),
        "ADS": cycle + noise(0.3),
        "jobs": path(100, 0.1 + 0.1 * cycle + noise(0.05)),
        "prices": prices,
        "retail": spend * prices * path(1, noise(0.1)),
        "spend": spend,
        "sold": sold * prices,
        "bought": bought * prices,
        "stocks": stocks,
    }


@dataclass(frozen=True)
class Economy:
    """Never revised: each value appears at its usual lag."""

    series: dict = field(default_factory=simulate)
    day: pd.Timestamp = MONTHS[-1]
    pseudo: frozenset = frozenset()

    def as_of(self, day):
        day = pd.Timestamp(day)
        assert day <= self.day
        cut = {}
        for id, values in self.series.items():
            first_open = day - pd.Timedelta(days=LAG_DAYS.get(id, 30) - 1)
            start = first_open.to_period("Q" if id in QUARTERLY else "M").start_time
            cut[id] = values.iloc[: values.index.searchsorted(start)]
        return Snapshot(day, {id: v for id, v in cut.items() if len(v)}, self.pseudo)

    def until(self, day):
        return replace(self, day=pd.Timestamp(day))

    def only(self, *ids):
        return replace(self, series={id: self.series[id] for id in ids})


@pytest.fixture(scope="package")
def economy():
    return Economy()


@pytest.fixture(scope="package")
def settings():
    return SETTINGS


@pytest.fixture(scope="package")
def model():
    return GdpNowcast(**SETTINGS)


@pytest.fixture(scope="package")
def fit(model, economy):
    return model.fit(economy.until("2021-12-31"))
