"""The Federal Reserve Board's Gürkaynak-Sack-Wright Treasury yield curve."""

import re
from functools import partial

from sources.base import Memo, Poll
from sources.parsing import csv_column
from sources.publisher import Publisher, Url, poll_file
from sources.web import Web

FILE_NAME = "feds200628.csv"


class Gsw(Publisher):
    url: Url = f"https://www.federalreserve.gov/data/yield-curve-tables/{FILE_NAME}"
    column: str | None = None
    """By default the series' own name; for DGS1 to DGS30, the zero-coupon yield of that term."""

    def fetch(self, code: str, web: Web, memo: Memo) -> Poll:
        column = self.column or re.sub(r"^DGS(\d+)$", lambda term: f"SVENY{term[1]:0>2}", code)
        parse = partial(csv_column, column=column, date_headers=["Date"])
        return poll_file(web, self.url, FILE_NAME, memo, parse)
