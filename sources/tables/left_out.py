"""Account for the figures that are not stored: each has a reason, or the file is refused."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from sources.base import SourceError, listing
from sources.tables.dates import YEAR
from sources.tables.headers import SECOND_TABLE
from sources.tables.layout import Block
from sources.tables.sheet import Array, Kind, are_parts_of_year
from sources.tables.unpivot import SECTION, STATED_ID, Candidate
from sources.tables.year_by_month import refuse_undated_months

_REASONS = {
    "half-years": r"(?<![a-z])(half ?|[hs]0?)[123]\b|semest",
    "running totals": r"\b(a?cum(ul\w+)?|ytd|year.to.date)\b",
    "totals, averages or changes": r"%|\b(totals?|sum|summe|(ins)?gesamt|average|avg|ave|mean|ann"
    r"|m[eé]dia|moyenne|promedio|\w*schnitt|ann?ual|a[nñ]o|change|chg|growth)\b|\d{4} (to|vs)\b",
}
_NOT_A_DATE = "has figures beside it but is not a date. Correct or remove it."


def account_for_figures(chosen: list[Candidate], picked: bool) -> Iterator[str]:
    """Yield a note for each reason. If one series is `picked`, the others need not make sense."""
    left_out = defaultdict[str, dict[str, None]](dict)
    for series in {id(each.block): each for each in chosen}.values():
        block = series.block
        rows, columns, keys = block.periods.rows, block.values, {}
        if picked:
            keys = series.keys
            rows, columns = np.unique(series.entries["row"]), np.unique(series.entries["column"])
        _check_alignment(block, rows)
        for reason, label in (*_undated_rows(block, columns, keys), *_unread_columns(series)):
            left_out[reason][label] = None
    for reason, labels in left_out.items():
        yield f"Left out as {reason}: {listing(labels, 5)}."


def _reason_in(label: str) -> str | None:
    for reason, words in _REASONS.items():
        if re.search(words, label.lower()):
            return reason
    return None


def _undated_rows(block: Block, columns: Array, keys: dict[int, str]) -> Iterator[tuple[str, str]]:
    """Yield the reason and the label of each row that has figures in `columns` and no period."""
    sheet, main, dated = block.sheet, block.periods.main, block.periods.rows
    undated = np.ones(len(sheet.texts), bool)
    undated[dated] = undated[: max(main.top - 1, 0) * sheet.turned] = False  # Row labels.
    undated[list(block.headers.other_periods)] = True
    _refuse_second_table(block, dated[0] + np.flatnonzero(undated[dated[0] : dated[-1]]))
    for column in keys.keys() - {SECTION, STATED_ID}:
        undated[undated] = np.isin(sheet.texts[undated, column], [keys[column], ""])
    rows = np.flatnonzero(undated)
    for row in rows[(sheet.kinds[np.ix_(rows, columns)] >= Kind.NUMBER).any(axis=1)]:
        label = " ".join(sheet.texts[row, sorted(block.periods.columns)]).strip()
        reason = _reason_in(label or " ".join(sheet.texts[row, : main.column + 2]))
        if not reason and _needs_period(block, row, label):
            if sheet.turned and not label and (block.periods.dates.months == YEAR).all():
                refuse_undated_months(sheet, main.distinct)
            column = max(block.periods.columns, key=lambda n: sheet.kinds[row, n] == Kind.TEXT)
            raise sheet.refusal(row, column, _NOT_A_DATE)
        if row != block.headers.row:
            yield reason or "notes on the series", label or next(filter(None, sheet.texts[row]))


def _refuse_second_table(block: Block, undated: Array) -> None:
    """Refuse a new header among the dated rows. A printed page may repeat the first one."""
    sheet, main = block.sheet, block.periods.main
    for row in undated:
        corner, worded = sheet.texts[row, main.column], sheet.kinds[row, block.values] == Kind.TEXT
        if corner and (worded.all() or (corner in main.above[-1:] and worded.any())):
            repeats = sheet.texts[: main.top, block.values] == sheet.texts[row, block.values]
            if not repeats.all(axis=1).any():
                raise sheet.refusal(row, block.values[0], SECOND_TABLE)


def _needs_period(block: Block, row: int, label: str) -> bool:
    """Return whether an undated row lies among the dated ones, or seems to continue them."""
    sheet, main, dated = block.sheet, block.periods.main, block.periods.rows
    if row >= main.top - 1 and sheet.kinds[row, main.column] >= Kind.NUMBER_AND_MORE:
        return True
    if row == dated[-1] + 1 and not (label and main.dated[dated].all()):
        return True  # Where years are written once, any word may be a month.
    if (row == main.top - 1 and row != block.headers.row) or row > dated[-1]:
        mistyped = re.match(r"[^\d\s:]*\s?\d", label)  # Such as "Febuary 2024" or "FY24".
        return bool(mistyped or are_parts_of_year(np.array([label], object))[0])
    return bool(dated[0] < row < dated[-1]) and not (label.endswith(":") and row - 1 not in dated)


def _unread_columns(series: Candidate) -> Iterator[tuple[str, str]]:
    """Yield the reason and the header of each column whose figures belong to no series."""
    block, sheet = series.block, series.block.sheet
    read = set(block.values if series.header else series.entries["column"].tolist())
    has_figures = sheet.kinds[block.periods.rows].max(axis=0) >= Kind.NUMBER
    used = {*read, *block.periods.columns, *series.keys, block.vintage, block.valid_until}
    for column in sorted(set(np.flatnonzero(has_figures & block.alone).tolist()) - used):
        header = block.headers.names[column] or sheet.place(column)
        if column in block.date_codes:
            yield _reason_in(header) or "date codes or row numbers", header
        elif column not in block.values:
            yield "labels or remarks", header
        elif _reason_in(header) or series.entries["months"][: len(read)].sum() >= 12:
            yield _reason_in(header) or "no part of a year", header  # No month is missing.
        else:
            raise sheet.refusal(block.headers.row or 0, column, _NOT_A_DATE)


def _check_alignment(block: Block, wanted: Array) -> None:
    """Refuse a line that an unquoted 1,234 has split, pushing the rest of its fields along."""
    sheet, rows, heads, values = block.sheet, block.periods.rows, block.headers, block.values
    if sheet.widths is None or sheet.turned:
        return
    if heads.row is None:
        too_long = sheet.widths[wanted] > sheet.widths[rows].min()
    elif len(values) > 1 and not sheet.kinds[heads.filled, values[-1]].any():
        too_long = sheet.kinds[wanted, values[-1]] != Kind.BLANK
    else:
        too_long = sheet.widths[wanted] > max(sheet.widths[heads.row], sheet.widths[rows].min())
    if too_long.any():
        fault = f"row {wanted[too_long.argmax()] + 1} has more fields than the table has headers"
        advice = f"Put quotation marks at both ends of any field that holds {sheet.delimiter!r}"
        raise SourceError(f"{fault}. {advice}, and name every column.")
