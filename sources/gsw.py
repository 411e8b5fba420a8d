"""The Federal Reserve Board's Gürkaynak-Sack-Wright Treasury yield curve."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from sources.base import Poll, PollState
from sources.parsing import csv_column, tidy
from sources.publisher import Publisher, Url, poll_file

if TYPE_CHECKING:
    import pandas as pd

    from sources.web import Web

FILE_NAME = "feds200628.csv"
NOT_ESTIMATED = -999.99  # TAU2, before 1980.


class Gsw(Publisher):
    url: Url = f"https://www.federalreserve.gov/data/yield-curve-tables/{FILE_NAME}"
    """The CSV file's address."""
    column: str | None = None
    """By default the series' own name; for DGS1 to DGS30, the zero-coupon yield of that term."""

    def fetch(self, code: str, web: Web, poll_state: PollState) -> Poll:
        column = self.column or re.sub(r"^DGS(\d+)$", lambda term: f"SVENY{term[1]:0>2}", code)

        def parse(body: bytes) -> pd.Series:
            values = csv_column(body, column, date_headers=["Date"])
            estimated = values[values != NOT_ESTIMATED]
            return tidy(estimated.index, estimated.tolist())

        return poll_file(web, self.url, FILE_NAME, poll_state, parse)
