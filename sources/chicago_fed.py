"""The Chicago Fed's own file of the National Financial Conditions Index and its parts."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from sources.base import Poll, PollState
from sources.parsing import csv_column
from sources.publisher import Publisher, Url, poll_file

if TYPE_CHECKING:
    from sources.web import Web

FILE_NAME = "nfci-data-series-csv.csv"


class ChicagoFed(Publisher):
    # The file at www.chicagofed.org still downloads but is no longer updated.
    url: Url = f"https://api.data.chicagofed.org/NFCI/{FILE_NAME}"
    """The CSV file's address."""
    column: str | None = None
    """By default the series' own name, such as NFCI or ANFCI."""

    def fetch(self, code: str, web: Web, poll_state: PollState) -> Poll:
        parse = partial(
            csv_column,
            column=self.column or code,
            date_headers=["Friday_of_Week"],
            date_format="%m/%d/%Y",
            ends_with_line_break=False,
        )
        return poll_file(web, self.url, FILE_NAME, poll_state, parse)
