"""Tables whose months stand apart from their years, as in `Year,Jan,Feb`."""

import re
from dataclasses import replace

import numpy as np

from sources.read_options import ReadOptions
from sources.tables.cell_patterns import MONTHS
from sources.tables.dates import in_order, read_dates
from sources.tables.headers import MONTH, QUARTER, SERIES, SUBJECT, Headers, says
from sources.tables.month_names import are_countries, are_periods_in_any_language
from sources.tables.sheet import Array, Cells, Kind, Sheet, are_parts_of_year, matches

SEVERAL_SERIES = (
    "If it holds several series by month and year, give each its own sheet or file, "
    "or its own column beside dates like 2024-03."
)
_MAY_BE = (
    "may be the first of {} or a series. For series, set --frequency annual. "
    "For {}, write their names in English."
)
_TWELVE_MONTHS = _MAY_BE.format("twelve months", "months")
_FOUR_QUARTERS = _MAY_BE.format("four quarters", "quarters")
_SOME_PERIODS = _MAY_BE.format("some months or quarters,", "months or quarters")
_WHOLE_YEARS = {
    (_TWELVE_MONTHS, 12): ("monthly", "January to December", list(MONTHS)[:12]),
    (_FOUR_QUARTERS, 4): ("quarterly", "Q1 to Q4", ["Q1", "Q2", "Q3", "Q4"]),
}
_COUNT = re.compile(r"[1-9]\d*|\b(?:IV|I{1,3})\b")
_NUMBERED = r"(0?1 0?2( 0?\d){7} 10 11 12|I II III IV V VI VII VIII IX X XI XII)( [^\dX].*| )?"
_INITIALS = r"(?i)J F M A M J J A S O N D( .*)?"


def spell_parts(sheet: Sheet, heads: Headers, row: int, values: Array, asked: ReadOptions) -> Array:
    """Return the header row, with names for months or quarters that are written some other way."""
    labels, first, corner = sheet.texts[row].copy(), values[0], heads.corner[row]
    line = " ".join(labels[first:])
    numbered = re.fullmatch(_NUMBERED, line)
    if says(QUARTER, corner):
        labels[matches(labels, "[1-4]")] += "Q"
    elif asked.frequency != "annual" and (numbered or re.fullmatch(_INITIALS, line)):
        if numbered and not (asked.frequency or says(MONTH, corner)):
            reason = "may be January or a series. Set --frequency monthly or annual."
            raise sheet.refusal(row, first, reason)
        labels[first : first + 12] = list(MONTHS)[:12]
    elif doubt := doubt_about_parts(labels[values], corner, asked):
        # With more labels than a year has parts, nothing shows which of them is the total.
        if (doubt, len(values)) not in _WHOLE_YEARS:
            raise sheet.refusal(row, first, doubt)
        frequency, span, names = _WHOLE_YEARS[doubt, len(values)]
        if asked.frequency != frequency:
            advice = f"If they run from {span}, you can set --frequency {frequency} instead."
            raise sheet.refusal(row, first, f"{doubt} {advice}")
        labels[values] = names
    return np.asarray(labels)


def doubt_about_parts(labels: Array, header: str, asked: ReadOptions) -> str | None:
    """Return a refusal's words if labels of annual values may be months or quarters, with totals.

    The figures cannot settle it: a seasonal series varies as much as twelve countries do.
    """
    as_series = asked.frequency == "annual" or (
        asked.column and asked.frequency not in ("monthly", "quarterly")
    )
    if not 2 <= len(labels) <= 18 or as_series or says(f"{SERIES}|{SUBJECT}", header):
        return None
    known = are_parts_of_year(labels).sum()
    if 12 <= len(labels) <= 14 and _may_be_twelve_months(labels):
        return _TWELVE_MONTHS
    if known > max(1, 0.4 * len(labels)) and known >= len(labels) - 2:
        return None
    if len(labels) <= 5 and _count_to_four(labels):
        return _FOUR_QUARTERS
    short = matches(labels, r"\S{1,20}( \S{1,20}){0,2}").all()
    if short and not are_countries(labels) and are_periods_in_any_language(list(labels)):
        return _SOME_PERIODS
    return None


def _may_be_twelve_months(labels: Array) -> bool:
    if re.findall(r"[1-9]\d*", " ".join(labels))[:12] == list(map(str, range(1, 13))):
        return not are_parts_of_year(labels[1:12]).all()  # Such as "Tháng 1".
    short_words = matches(labels[1:12], r"[\pL\pM\p{Cf} .'\x{2019}-]{1,20}").all()
    if not short_words or list(labels[:12]) == sorted(labels[:12], key=str.casefold):
        return False
    return are_parts_of_year(labels).sum() < 11 and not are_countries(labels)


def _count_to_four(labels: Array) -> bool:
    """Return whether four labels are alike but for a count, as K1 to K4 are. M1 to M4 are money."""
    counted = labels[matches(labels, r".*(\d|\b(iv|i{1,3})\b).*")]
    counts = " ".join(_COUNT.findall(" ".join(counted)))
    rest = {_COUNT.sub("", label).lower() for label in counted}
    return counts in ("1 2 3 4", "I II III IV") and len(rest) == 1 and rest != {"m"}


def within_years(cells: Cells, entries: Array, options: ReadOptions) -> Array:
    """Move each entry from its year to the month or quarter that `cells` names for its column."""
    dates = read_dates(replace(cells, texts="2000 " + cells.texts), options)
    offsets = dates.starts[cells.codes].astype("M8[M]") - np.datetime64("2000-01")
    months = dates.months[cells.codes]
    repeated = (np.bincount(cells.codes) > 1) & (dates.months == months.min())
    cells.refuse(repeated, f"is written more than once. {SEVERAL_SERIES}")
    if not in_order(offsets[months == months.min()]):
        raise cells.refusal(0, "starts months that are not a calendar year. Date each value.")
    entries["period"], entries["months"] = entries["period"].astype("M8[M]") + offsets, months
    return entries


def refuse_undated_months(sheet: Sheet, years: int) -> None:
    """Name the cause if figures lack a date and the sheet has months, with so many `years`."""
    for way in (sheet, sheet.turn()):
        kinds = way.kinds[:200, :30]
        for column in np.flatnonzero((kinds == Kind.TEXT).sum(axis=0) > 1):
            rows = np.flatnonzero(kinds[:, column])
            months = rows[are_parts_of_year(way.texts[rows, column])]
            if len(months) > 1 and (way.kinds[months] >= Kind.NUMBER).any():
                reason = "has no year beside it, and one in a title or a corner cell is not read. "
                reason += "Move the year into each label, like Jan 2024 or Q1 2024."
                if years > 1:
                    reason = f"has more columns of figures than years. {SEVERAL_SERIES}"
                raise way.refusal(months[0], int(column), reason)
