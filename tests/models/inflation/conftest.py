"""Made-up prices that obey the accounts, and models of them."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from models.base import Snapshot
from models.inflation.nowcast import InflationNowcast

CPI = {
    "series": "CPI",
    "parts": {"CPI": {"CORE": 0.95, "GAS": 0.05}, "CORE": {"RENT": 0.4}},
    "gasoline": "GAS",
    "pump_prices": "PUMP",
    "oil": "OIL",
}
PCE = {**CPI, "series": "PCE", "sources": {"CPI": 0.7, "RENT": -0.1}}
LAG_DAYS = {"PCE": 58, "PUMP": 1, "OIL": 1}
"""From the date of a value to its publication. The CPI and its parts take 42."""


def compounded(changes):
    return 100 * (1 + changes / 100).cumprod()


def made_up_prices():
    random = np.random.default_rng(3)
    days = pd.date_range("2010-01-01", "2026-12-31")
    oil = pd.Series(70 * np.exp(np.cumsum(random.normal(0, 0.015, len(days)))), days)
    summer = 1 + 0.06 * np.sin(2 * np.pi * (days.day_of_year - 90) / 365)
    pump = (1.2 + oil.ewm(span=47).mean() / 42) * summer
    adjusted = (pump / summer).resample("MS").mean()

    def noise(size):
        return random.normal(0, size, len(adjusted))

    changes = {"GAS": 100 * adjusted.pct_change().fillna(0) + noise(0.2)}
    changes["RENT"] = pd.Series(0.3 + noise(0.05), adjusted.index)
    changes["CORE"] = 0.4 * changes["RENT"] + 0.08 + noise(0.05)
    basket = 0.95 * compounded(changes["CORE"]) + 0.05 * compounded(changes["GAS"])
    changes["CPI"] = 100 * basket.pct_change().fillna(0) + noise(0.01)
    changes["PCE"] = 0.7 * changes["CPI"] - 0.1 * changes["RENT"] + 0.05 + noise(0.015)
    levels = {id: compounded(change) for id, change in changes.items()}
    return {**levels, "PUMP": pump[days.day_of_week == 0], "OIL": oil[days.day_of_week < 5]}


class World:
    def __init__(self):
        self.series = made_up_prices()
        self.cpi, self.pce = InflationNowcast(**CPI), InflationNowcast(**PCE)

    def known(self, day, without=()):
        day, series = pd.Timestamp(day), {}
        for id, values in self.series.items():
            if id not in without:
                series[id] = values[: day - pd.Timedelta(days=LAG_DAYS.get(id, 42))]
        return Snapshot(day, series)

    def fit(self, model, known):
        return model.fit(SimpleNamespace(day=known.day, as_of=lambda day: known))

    def forecast(self, model, known):
        return model.forecast(self.fit(model, known), known)

    def change(self, id, month):
        return 100 * self.series[id].pct_change()[f"{month}-01"]

    def skip_october_2025(self):
        for id in ("CPI", "CORE", "RENT"):
            self.series[id] = self.series[id].drop(pd.Timestamp("2025-10-01"))


@pytest.fixture
def world():
    return World()
