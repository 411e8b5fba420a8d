"""The Philadelphia Fed's Aruoba-Diebold-Scotti business conditions index."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sources import lazy
from sources.publisher import FilePublisher, Url
from sources.publisher_files import find_column, parse_dates, require_data, tidy

if TYPE_CHECKING:
    import pandas as pd

FILE_NAME = "ADS_Index_Most_Current_Vintage.xlsx"
MAX_UNZIPPED_BYTES = 50 * 2**20  # The real workbook unzips to about 5 MB.


class Ads(FilePublisher):
    file_name = FILE_NAME
    url: Url = (
        f"https://www.philadelphiafed.org/-/media/FRBP/Assets/Surveys-And-Data/ads/{FILE_NAME}"
    )
    """The workbook's address."""

    def parse(self, code: str, body: bytes) -> pd.Series:
        require_data(body)
        with lazy.workbook.open_workbook(body, MAX_UNZIPPED_BYTES) as book:
            header, *rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python() or [[]]
        position = find_column(header, self.id or "ADS_Index")
        days, cells = [], []
        for row in rows:
            day, cell = row[0], row[position]
            if day == "" and cell == "":
                continue
            # Dates are text like 1960:03:01, or date cells in the layout of 2019. With dashes,
            # pandas reads them several times faster.
            days.append(day.replace(":", "-") if isinstance(day, str) else day)
            cells.append(cell)
        return tidy(parse_dates(days, "%Y-%m-%d"), cells)
