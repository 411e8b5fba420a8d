"""A complete mirror: the real files where they are at hand, else the simulated economy."""

from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd

from monitor import environment
from monitor.config.load import load
from monitor.demo import publishers
from monitor.demo.economy import Economy
from storage.periods import period_end

REAL = Path(__file__).resolve().parents[2] / "shared" / "data"
CONFIG = environment.packaged("config.toml")
CPI_PARTS = ("CPIUFDSL", "CUSR0000SETB01", "CUSR0000SAH1", "CUSR0000SETA02")


def mirror():
    if not REAL.is_dir():
        return publishers.files(
            Economy(date.today(), seed=11), load(CONFIG).series_settings, date.today()
        )
    files = {path.name: path.read_bytes() for path in (REAL / "mirror").iterdir()}
    # GDP's components end in 2022. Moved to last year, they leave the usual quarters to nowcast.
    for id, values in indicators().items():
        files[f"{id}.csv"] = publishers.fred_csv(
            id, values.shift(12 * (date.today().year - 2023), "MS")
        )
    years = date.today().year - 2023
    for id, values in price_details("2022-11", "2022-12-16").items():
        moved = (12 * years, "MS") if id in CPI_PARTS else (7 * round(years * 365.25 / 7), "D")
        files[f"{id}.csv"] = publishers.fred_csv(id, values.shift(*moved))
    return files


def price_details(month, day):
    """Today's values of the CPI's parts up to a month, and of pump prices and oil up to a day."""
    found = {}
    for id in (*CPI_PARTS, "GASREGW", "DCOILBRENTEU"):
        path = REAL / f"inflation/{id}.csv"
        values = pd.read_csv(path, index_col=0, parse_dates=True, na_values=".")[id].dropna()
        found[id] = values.loc[: month if id in CPI_PARTS else day]
    return found


def indicators():
    """The latest values of GDP and its monthly and quarterly indicators."""
    if not REAL.is_dir():
        made = Economy(date.today(), seed=11).series
        return {id: values for id, values in made.items() if len(values) < 500 and id != "USRECM"}
    table = pd.read_parquet(REAL / "vintages/us_weekly_2016_2022.parquet").astype(
        {"period": "datetime64[us]"}
    )
    latest = (
        table.sort_values("vintage").drop_duplicates(["series", "period"], keep="last").dropna()
    )
    return {
        id: rows.set_index("period")["value"].sort_index() for id, rows in latest.groupby("series")
    }


def more_series(count):
    """Made-up monthly series since 1970, such as a desk follows beside the models' inputs."""
    months = pd.date_range("1970", pd.Timestamp.today() - pd.Timedelta(days=60), freq="MS")
    walks = np.random.default_rng(count).normal(0.002, 0.01, (count, len(months))).cumsum(axis=1)
    return {f"MORE{n}": pd.Series(100 * np.exp(w), months).round(3) for n, w in enumerate(walks)}


def vintages(values, settings, start, end):
    """A series as a vintage table: whole at `start`, then each period as it came out until `end`.

    A monthly or quarterly value is first published slightly wrong, and revised a period later.
    """
    days = [period_end(period, settings.frequency, settings.lag_days) for period in values.index]
    table = pd.DataFrame({"series": settings.id, "period": values.index, "value": values.array})
    table["vintage"] = pd.Series(pd.to_datetime(days)).clip(start, end)
    if settings.frequency in ("daily", "weekly") or settings.id == "USRECM":
        return table
    revised = table.assign(vintage=table["vintage"].shift(-1))
    is_revised = revised["vintage"] > table["vintage"]
    table.loc[is_revised, "value"] *= 1.001
    return pd.concat([table, revised[is_revised]])
