import io
from datetime import date

import pytest
import xlsxwriter
import xlwt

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


@pytest.fixture(scope="session")
def old_workbook():
    """As `workbook`, in the xls format."""

    def old_workbook(**sheets):
        buffer, book = io.BytesIO(), xlwt.Workbook()
        plain, day = xlwt.XFStyle(), xlwt.easyxf(num_format_str="yyyy-mm-dd")
        for name, rows in sheets.items():
            sheet = book.add_sheet(name)
            for r, row in enumerate(rows):
                for c, cell in enumerate(row):
                    sheet.write(r, c, cell, day if isinstance(cell, date) else plain)
        book.save(buffer)
        return buffer.getvalue()

    return old_workbook
