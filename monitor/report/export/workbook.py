"""Sheets of typed cells, written as an xlsx file. Text is only ever written as text."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cache
from math import isfinite
from typing import Any, NamedTuple

import xlsxwriter

from alerts.formatting import printable

Value = str | float | date | None
"""A `datetime` is a wall-clock time, and None an empty cell."""

DAY, MONTH, TIME = "yyyy-mm-dd", "mmm yyyy", "yyyy-mm-dd hh:mm"
HEADER_ROW = 4
NARROWEST, WIDEST = 12, 60
LONGEST_NAME = 27
"""Excel allows a sheet's name 31 characters, and a number may have to follow."""


class Column(NamedTuple):
    header: str
    """With its unit."""
    format: str = "General"


@dataclass(frozen=True)
class Sheet:
    name: str
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Value]]
    """A row may leave off its last cells."""
    source: str
    notes: Sequence[str] = ()


def as_xlsx(sheets: Sequence[Sheet], day: date) -> bytes:
    """Return a workbook in which each sheet has its title, date and source above one table."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        for sheet in sheets:
            _add(book, sheet, day)
    return file.getvalue()


def _free_name(book: Any, wanted: str) -> str:
    """Return a name that Excel allows a sheet, and that no other sheet has."""
    taken = {page.name.casefold() for page in book.worksheets()}
    name = stem = " ".join(re.findall(r"\w+", wanted))[:LONGEST_NAME]
    number = 1
    while name.casefold() in taken:
        number += 1
        name = f"{stem} {number}"
    return name


def _add(book: Any, sheet: Sheet, day: date) -> None:
    page = book.add_worksheet(_free_name(book, sheet.name))

    @cache
    def style(**properties: Any) -> Any:
        return book.add_format(properties)

    _write(page, 0, 0, sheet.title, style(bold=True, font_size=14))
    _write(page, 1, 0, day, style(num_format='"As of "d mmmm yyyy', align="left"))
    _write(page, 2, 0, sheet.source, style(font_color="#626c77"))
    widths = [NARROWEST * 2] + [NARROWEST] * (len(sheet.columns) - 1)
    for position, column in enumerate(sheet.columns):
        side = "left" if column.format == "General" else "right"
        heading = style(bold=True, bottom=1, text_wrap=True, align=side)
        _write(page, HEADER_ROW, position, column.header, heading)
    styles = [style(num_format=column.format) for column in sheet.columns]
    for row, cells in enumerate(sheet.rows, start=HEADER_ROW + 1):
        for position, value in enumerate(cells):
            _write(page, row, position, value, styles[position])
            if isinstance(value, str | datetime):
                widths[position] = max(widths[position], min(len(str(value)) + 1, WIDEST))
    for row, note in enumerate(sheet.notes, start=HEADER_ROW + len(sheet.rows) + 2):
        _write(page, row, 0, note, style(font_color="#626c77"))
    for position, width in enumerate(widths):
        page.set_column(position, position, width)
    page.freeze_panes(HEADER_ROW + 1, 0)
    page.set_landscape()
    page.fit_to_pages(1, 0)


def _write(page: Any, row: int, column: int, value: Value, style: Any) -> None:
    if isinstance(value, str):
        text = printable(value)
        if text.startswith("<r>"):  # XlsxWriter would pass this on as its own markup.
            text = f" {text}"
        if text:
            page.write_string(row, column, text, style)
    elif isinstance(value, date):
        page.write_datetime(row, column, value, style)
    elif value is not None and isfinite(value):
        page.write_number(row, column, value, style)
