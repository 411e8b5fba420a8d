"""The Chicago Fed's own file of the National Financial Conditions Index and its parts."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sources.publisher import FilePublisher, Url
from sources.publisher_files import csv_column

if TYPE_CHECKING:
    import pandas as pd

FILE_NAME = "nfci-data-series-csv.csv"


class ChicagoFed(FilePublisher):
    file_name = FILE_NAME
    # The file at www.chicagofed.org still downloads but is no longer updated.
    url: Url = f"https://api.data.chicagofed.org/NFCI/{FILE_NAME}"
    """The CSV file's address."""
    column: str | None = None
    """By default the series' own name, such as NFCI or ANFCI."""

    def parse(self, code: str, body: bytes) -> pd.Series:
        return csv_column(
            body,
            column=self.column or code,
            date_headers=["Friday_of_Week"],
            date_format="%m/%d/%Y",
            ends_with_line_break=False,
        )
