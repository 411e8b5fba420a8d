import io
from datetime import date

import pytest
import xlsxwriter

from sources.tables import ReadOptions, read_table


@pytest.fixture(scope="session")
def read():
    def read(data, **options):
        data = data.encode() if isinstance(data, str) else data
        return read_table(data, "mine.csv", ReadOptions(**options))

    return read


@pytest.fixture(scope="session")
def workbook():
    def workbook(**sheets):
        buffer = io.BytesIO()
        with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
            day = book.add_format({"num_format": "yyyy-mm-dd"})
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for r, row in enumerate(rows):
                    for c, cell in enumerate(row):
                        sheet.write(r, c, cell, day if isinstance(cell, date) else None)
        return buffer.getvalue()

    return workbook
