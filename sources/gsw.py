"""The Federal Reserve Board's Gürkaynak-Sack-Wright Treasury yield curve."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from sources.publisher import FilePublisher, Url
from sources.publisher_files import csv_column, tidy

if TYPE_CHECKING:
    import pandas as pd

FILE_NAME = "feds200628.csv"
NOT_ESTIMATED = -999.99  # TAU2, before 1980.


class Gsw(FilePublisher):
    file_name = FILE_NAME
    url: Url = f"https://www.federalreserve.gov/data/yield-curve-tables/{FILE_NAME}"
    """The CSV file's address."""
    column: str | None = None
    """By default the series' own name; for DGS1 to DGS30, the zero-coupon yield of that term."""

    def parse(self, code: str, body: bytes) -> pd.Series:
        values = csv_column(body, self.column or _default_column(code), date_headers=["Date"])
        estimated = values[values != NOT_ESTIMATED]
        return tidy(estimated.index, estimated.tolist())


def _default_column(code: str) -> str:
    treasury_yield = re.fullmatch(r"DGS(\d+)", code)
    if treasury_yield:
        return f"SVENY{treasury_yield[1]:0>2}"
    return code
