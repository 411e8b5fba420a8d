"""The Philadelphia Fed's Aruoba-Diebold-Scotti business conditions index."""

import io
from collections.abc import Sequence

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from sources.base import Memo, Poll, SourceError
from sources.parsing import find_column, parse_dates, require_data, tidy
from sources.publisher import Publisher, Url, poll_file
from sources.tables.xlsx import check_xlsx
from sources.web import Web

FILE_NAME = "ADS_Index_Most_Current_Vintage.xlsx"
MAX_UNZIPPED_BYTES = 50 * 2**20  # The real workbook unzips to about 5 MB.


class Ads(Publisher):
    url: Url = (
        f"https://www.philadelphiafed.org/-/media/FRBP/Assets/Surveys-And-Data/ads/{FILE_NAME}"
    )
    """The workbook's address."""

    def fetch(self, code: str, web: Web, memo: Memo) -> Poll:
        return poll_file(web, self.url, FILE_NAME, memo, self._parse)

    def _parse(self, body: bytes) -> pd.Series:
        header, *rows = _first_sheet(body) or [[]]
        position = find_column(header, self.id or "ADS_Index")
        rows = [row for row in rows if row[0] != "" or row[position] != ""]
        # Dates are text in the current layout and date cells in that of 2019.
        periods = parse_dates([row[0] for row in rows], "%Y:%m:%d")
        return tidy(periods, [row[position] for row in rows])


def _first_sheet(body: bytes) -> Sequence[Sequence[object]]:
    require_data(body)
    check_xlsx(body, MAX_UNZIPPED_BYTES)
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(body))
        return workbook.get_sheet_by_index(0, load_merged_cells=False).to_python()
    except CalamineError as error:
        raise SourceError(f"the workbook is damaged ({error})") from error
