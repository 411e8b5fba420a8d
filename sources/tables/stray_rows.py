"""Rows that do not fit their table: notes and totals are skipped, likely data is refused."""

import re

import numpy as np

from sources.base import SourceError, listing
from sources.tables.layout import Block
from sources.tables.sheet import Array, Kind

_SUMMARY = r"(?i).*\b(totals?|sum|average|avg|mean|annual|change|h[12]|s0?[12])\b.*"


def check_stray_rows(block: Block, notes: list[str]) -> None:
    sheet, main = block.sheet, block.timeline.main
    _check_alignment(block)
    undated = np.ones(len(sheet.texts), bool)
    undated[block.timeline.rows] = undated[: max(main.top - 1, 0)] = False
    rows = np.flatnonzero(undated)
    kinds = sheet.kinds[np.ix_(rows, block.roles.values)]
    _check_one_table(block, rows[(kinds == Kind.TEXT).all(axis=1)])
    figured = rows[(kinds >= Kind.NUMBER).any(axis=1)]
    for row in figured:
        _check_undated(block, row)
    if skipped := [sheet.address(row, main.column) for row in figured if row != block.headers.row]:
        notes.append(f"Skipped figures that have no date: see {listing(skipped, 5)}.")


def _check_alignment(block: Block) -> None:
    """An unquoted 1,234 splits into two fields and pushes the rest of its line along."""
    sheet, rows, heads, values = block.sheet, block.timeline.rows, block.headers, block.roles.values
    if sheet.widths is None:
        return
    if heads.row is None:
        too_long = sheet.widths[rows] > sheet.widths[rows].min()
    elif len(values) > 1 and not sheet.kinds[heads.filled, values[-1]].any():
        too_long = sheet.kinds[rows, values[-1]] != Kind.BLANK
    else:
        too_long = sheet.widths[rows] > max(sheet.widths[heads.row], sheet.widths[rows].min())
    if too_long.any():
        raise SourceError(
            f"row {rows[too_long.argmax()] + 1} has more fields than the table has headers. "
            f"Name every column, and quote numbers that hold {sheet.delimiter!r}."
        )


def _check_one_table(block: Block, worded: Array) -> None:
    """Among the dated rows, a row of words must repeat a header, as on a printed page."""
    sheet, values = block.sheet, block.roles.values
    main, rows = block.timeline.main, block.timeline.rows
    above = set(map(tuple, sheet.texts[: main.top, values]))
    for row in worded[(worded > rows[0]) & (worded < rows[-1])]:
        if sheet.texts[row, main.column] and tuple(sheet.texts[row, values]) not in above:
            raise sheet.refusal(row, values[0], "starts a second table. Keep one table to a sheet.")


def _check_undated(block: Block, row: int) -> None:
    sheet, column, rows = block.sheet, block.timeline.main.column, block.timeline.rows
    label = sheet.texts[row, column]
    nearby = [label] if label else sheet.texts[row, : column + 2]
    if any(re.fullmatch(_SUMMARY, text) for text in nearby):
        return
    like_a_date = sheet.kinds[row, column] >= Kind.PART
    if rows[0] < row < rows[-1] or like_a_date or (row == rows[-1] + 1 and not label):
        reason = "has figures beside it but is not a date. Correct or remove it."
        raise sheet.refusal(row, column, reason)
