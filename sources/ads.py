"""The Philadelphia Fed's Aruoba-Diebold-Scotti business conditions index."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sources.base import Poll, PollState
from sources.parsing import find_column, parse_dates, require_data, tidy
from sources.publisher import Publisher, Url, poll_file

if TYPE_CHECKING:
    import pandas as pd

    from sources.web import Web

FILE_NAME = "ADS_Index_Most_Current_Vintage.xlsx"
MAX_UNZIPPED_BYTES = 50 * 2**20  # The real workbook unzips to about 5 MB.


class Ads(Publisher):
    url: Url = (
        f"https://www.philadelphiafed.org/-/media/FRBP/Assets/Surveys-And-Data/ads/{FILE_NAME}"
    )
    """The workbook's address."""

    def fetch(self, code: str, web: Web, poll_state: PollState) -> Poll:
        return poll_file(web, self.url, FILE_NAME, poll_state, self._parse)

    def _parse(self, body: bytes) -> pd.Series:
        from sources.workbook import open_workbook

        require_data(body)
        with open_workbook(body, MAX_UNZIPPED_BYTES) as book:
            header, *rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python() or [[]]
        position = find_column(header, self.id or "ADS_Index")
        rows = [row for row in rows if row[0] != "" or row[position] != ""]
        # Dates are text like 1960:03:01, or date cells in the layout of 2019. With dashes, pandas
        # reads them several times faster.
        days = [row[0].replace(":", "-") if isinstance(row[0], str) else row[0] for row in rows]
        return tidy(parse_dates(days, "%Y-%m-%d"), [row[position] for row in rows])
