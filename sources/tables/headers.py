"""What the rows above a table say: each column's name, and what it holds."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from sources.tables.sheet import Array, Kind, Sheet

MAX_HEADER_ROWS = 200

YEAR = "(calendar |fiscal )?(year|yr|jahr|année|año)"
MONTH = "month|mon|mo|monat|mois|mes"
QUARTER = "quarter|qtr|quartal|trimestre"
WEEK = "(iso )?week"
DAY = "day|tag|jour"
TIME = (
    "(obs |observation |ref |reference |time |sas )?(dates?|period|time|datum|fecha|zeit)"
    r"( start| end| ending)?( date)?( \d)?|year month|yyyy mm( dd)?"
    f"|{YEAR}|{MONTH}|{QUARTER}|{WEEK}|{DAY}"
)
VINTAGE = "vintage( date)?|real time start( date)?|edition"
VALID_UNTIL = "real time end( date)?"
RELEASE = "(released?|published|publication|as of|known|forecast)( date| at| on)?"
VINTAGES_BELOW = "(vintage|forecast)( date)?"
NOT_A_PERIOD = (
    ".*(updated?|modified|revised|retrieved|exported|downloaded|release|publish|publicat|vintage).*"
    f"|{VINTAGE}|{VALID_UNTIL}|{RELEASE}"
)
VALUE = "(obs |data )?value|valeur|wert|valor"
SERIES = "series( id| code| key)?|key|vector|variable|ticker|mnemonic|cdid|id"
SUBJECT = (
    "(series|country|ref area|area|geo|region|state|location|indicator|item|sector|industry"
    "|subject|measure|entity|iso3?)( name| code| id)?|name|code"
)
CODE = f"{SERIES}|.*code|iso3?"
REMARK = ".*(status|flag|note|comment|remark|obs conf).*"


def says(word: str, *headers: str) -> bool:
    """Whether any header is the word, spaces aside. `GEO: Area` counts as GEO, as SDMX means it."""
    tidy = (re.sub(r"[\W_]+", " ", header.partition(":")[0]).strip().lower() for header in headers)
    return any(re.fullmatch(word.replace(" ", " ?"), header) for header in tidy)


def written_above(sheet: Sheet, top: int, column: int) -> list[str]:
    return list(filter(None, sheet.texts[max(0, top - MAX_HEADER_ROWS) : top, column]))


@dataclass(frozen=True)
class Headers:
    row: int | None
    """The row that names the columns best, if any does."""
    names: list[str]
    """That row, for every column of the sheet."""
    filled: Array
    """Every row with something written above the figures."""
    others: list[int]
    """The rows besides `row`, those most apt to tell columns apart first."""


def read_headers(sheet: Sheet, top: int, date_column: int, figures: Array) -> Headers:
    """Titles, codes, units and notes may be stacked above `figures` in any order."""
    above = range(max(0, top - MAX_HEADER_ROWS), top)
    filled = [row for row in above if (sheet.kinds[row, figures] != Kind.BLANK).any()]
    if not filled:
        return Headers(None, [""] * sheet.width, np.array([], int), list(above)[::-1])
    last_gap = max((row for row in range(above[0], filled[-1]) if row not in filled), default=-1)
    corner = list(sheet.texts[:top, date_column])

    def merit(row: int) -> tuple[bool, int, bool, bool, int]:
        worded = figures[~np.isin(sheet.kinds[row, figures], (Kind.BLANK, Kind.NUMBER))]
        near, distinct = row > last_gap or sheet.turned, len(set(sheet.texts[row, worded]))
        return near, distinct, says(CODE, corner[row]), says(TIME, corner[row]), -row

    best = max(filled, key=merit)
    others = sorted(set(above) - {best}, key=lambda row: (says(CODE, corner[row]), row))
    return Headers(best, list(sheet.texts[best]), np.array(filled), others[::-1])


def distinct_names(sheet: Sheet, headers: Headers, columns: Array) -> dict[int, str]:
    """Where headers repeat, the other rows and then the position tell columns apart."""
    names = [headers.names[column] for column in columns]
    for row in headers.others:
        count = Counter(names)
        longer = [
            f"{group} {name}".strip() if count[name] > 1 else name
            for group, name in zip(_spread(sheet, row, columns), names, strict=True)
        ]
        names = longer if len(set(longer)) > len(count) else names
    count = Counter(names)
    return {
        column: name
        if count[name] == 1 and (name or len(names) == 1)
        else f"{name} {sheet.place(column)}".strip()
        for column, name in zip(columns, names, strict=True)
    }


def _spread(sheet: Sheet, row: int, columns: Array) -> list[str]:
    """A merged heading covers the blank cells to its right."""
    filled = np.where(sheet.kinds[row] != Kind.BLANK, np.arange(sheet.width), 0)
    return list(sheet.texts[row, np.maximum.accumulate(filled)[columns]])
