"""The spans that are lived through: a simulated year, and a real week on true vintages."""

from datetime import time, timedelta
from zoneinfo import ZoneInfo

import pandas as pd

from benchmarks import data
from benchmarks.baselines import cron_alert
from benchmarks.simulation import publications as published
from benchmarks.simulation.desk import SimulatedDesk, document
from benchmarks.simulation.scoring import score
from monitor.config.load import parse
from monitor.config.releases import Release
from monitor.demo.economy import Economy
from tests.standins import Publishers

FAULT_RATE = 0.01
ADS = Release("ADS", "ADS", ("ADS",), time(8, 30), ZoneInfo("America/New_York"), None, None, None)
"""It is in no release, but its updates are timed as one's are."""


def simulated(home, start, days, unkind, seed=0):
    """The desk and what became of each release, with a post for any move of a headline."""
    settings, end = document(any_move=True), start + timedelta(days=days)
    config, economy = parse(settings), Economy(end.date() + timedelta(days=1100), seed=7)
    for id, entry in config.series.items():
        if entry.source and id not in economy.series:  # No model here reads it.
            economy.series[id] = economy.series["PAYEMS"] / 30_000
    timetable = published.Timetable(config, seed, unkind)
    found = published.simulated(timetable, economy, start, end)
    found += _ads_updates(timetable, economy.series["ADS"], start, end)
    standing = {
        id: values.loc[: start - timedelta(days=200)] for id, values in economy.series.items()
    }
    standing["USRECM"] = economy.series["USRECM"].loc[: start - timedelta(days=35)]
    rate = FAULT_RATE if unkind else 0
    with SimulatedDesk(home, settings, standing, found, start, rate, seed) as desk:
        desk.step_until(end)
    return desk, score(desk, found, start, end)


def real_week(home, start):
    """The daemon itself, with the default rules, through seven days of true vintages."""
    settings, end = document(any_move=False), start + timedelta(days=7)
    config = parse(settings)
    table = pd.read_parquet(data.REAL / "vintages/us_release_days_2010_2022.parquet").astype(
        {"period": "datetime64[us]", "vintage": "datetime64[us]"}
    )
    timetable = published.Timetable(config, seed=0, unkind=False)
    found = published.true_vintages(timetable, table, start, end)
    before = start - timedelta(days=1)
    standing = {id: published.as_of(table, id, before) for id in table["series"].unique()}
    standing |= data.price_details(standing["CPIAUCSL"].index[-1], before)
    markets = _markets()
    for id, values in markets.items():
        standing[id] = values.loc[: start - timedelta(days=35 if id == "USRECM" else 10)]
    for name in ("nfci", "treasury_yields", "claims"):
        found += published.latest_values(timetable, config.releases[name], markets, start, end)
    found += _ads_updates(timetable, markets["ADS"], start, end)
    with SimulatedDesk(home, settings, standing, found, start, FAULT_RATE) as desk:
        desk.run_until(end)
    return desk, score(desk, found, start, end)


def _markets():
    """The series that have no vintages here, as they stand today."""
    folder, found = data.REAL / "mirror", {}
    with Publishers({path.name: path.read_bytes() for path in folder.iterdir()}) as mirror:
        found["ADS"] = cron_alert.download(mirror.url)[0]["ads"]
    for id in ("NFCI", "DGS10", "DTB3", "USRECM", "ICSA"):
        table = pd.read_csv(folder / f"{id}.csv", index_col=0, parse_dates=True, na_values=".")
        found[id] = table[id].dropna()
    found["EBP"] = pd.read_csv(folder / "ebp_csv.csv", index_col=0, parse_dates=True)["ebp"]
    return found


def _ads_updates(timetable, values, start, end):
    days = pd.date_range(start - timedelta(days=7), end, normalize=True)
    return [
        timetable.publication(ADS, day.date(), {"ADS": values.loc[: day - timedelta(days=5)]})
        for day in days[days.day_of_week.isin([1, 3])]
    ]
