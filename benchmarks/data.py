"""A complete mirror: the real files where they are at hand, else the simulated economy."""

from datetime import date
from pathlib import Path

import pandas as pd

from monitor import environment
from monitor.config.load import load
from monitor.demo import publishers
from monitor.demo.economy import Economy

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
