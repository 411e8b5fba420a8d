"""The simulated economy, written as its publishers would have had it on a given day."""

import io
from collections.abc import Mapping
from datetime import date

import numpy as np
import pandas as pd
import xlsxwriter

from monitor.demo.economy import Economy
from sources.ads import FILE_NAME
from storage.periods import last_period_out
from storage.records import SeriesSettings

ADS_REVISION = 0.08
EBP_FILE_NAME = "ebp_csv.csv"


def files(economy: Economy, series: Mapping[str, SeriesSettings], day: date) -> dict[str, bytes]:
    """By their names on a mirror."""
    written = {}
    for id in economy.series.keys() & series.keys():
        values = economy.series[id].loc[: last_period_out(series[id], day)]
        if id == "ADS":
            written[FILE_NAME] = ads_workbook(_revised(values, day))
        elif id == "EBP":
            written[EBP_FILE_NAME] = ebp_csv(values)
        else:
            written[f"{id}.csv"] = fred_csv(id, values)
    return written


def fred_csv(id: str, values: pd.Series) -> bytes:
    return str(values.rename(id).to_csv(index_label="observation_date")).encode()


def ebp_csv(values: pd.Series) -> bytes:
    return str(values.rename("ebp").to_csv(index_label="date")).encode()


def ads_workbook(values: pd.Series) -> bytes:
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, ["Date", "ADS_Index"])
        days = np.char.replace(np.datetime_as_string(values.index.to_numpy(), "D"), "-", ":")
        for row, (day, value) in enumerate(
            zip(days.tolist(), values.tolist(), strict=True), start=1
        ):
            sheet.write_string(row, 0, day)
            sheet.write_number(row, 1, value)
    return file.getvalue()


def _revised(values: pd.Series, day: date) -> pd.Series:
    """Every vintage of ADS differs throughout, and most at its end."""
    recency = np.exp(np.arange(1 - len(values), 1) / 90) + 0.01
    return values + np.random.default_rng(day.toordinal()).normal(0, ADS_REVISION) * recency
