"""What the rows above a table say: each column's name, and what it holds."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from sources.base import SourceError
from sources.tables.sheet import Array, Kind, Sheet, fill_blanks, matches

MAX_HEADER_ROWS = 200
SECOND_TABLE = "starts a second table. Keep one table to a sheet."

MONTH = "month|mon|mo|monat|mois|mes|mês|mese"
QUARTER = "quarter|qtr|quartal|trimestre"
WEEK = "(iso )?week"
DAY = "day|tag|jour"
TIME = (
    "(obs |observation |ref |reference |time |sas )?(dates?|period|time|datum|fecha|zeit)"
    r"( start| end| ending)?( date)?( \d)?|year month|yyyy mm( dd)?"
    f"|(calendar |fiscal )?(year|yr|jahr|année|año|ano|anno)|{MONTH}|{QUARTER}|{WEEK}|{DAY}"
)
VINTAGE = "vintage( date)?|real time start( date)?|edition"
VALID_UNTIL = "real time end( date)?"
RELEASE = "(released?|published|publication|as of|known|forecast)( date| at| on)?"
VINTAGES_BELOW = "(vintage|forecast)( date)?"
SERIES_FACTS = ".*(update|modified|retrieved|exported|downloaded|start after).*|series (start|end)"
_ISSUED = ".*(revised|release|publish|publicat|vintage).*"
NOT_A_PERIOD = f"{_ISSUED}|{SERIES_FACTS}|{VINTAGE}|{VALID_UNTIL}|{RELEASE}"
VALUE = "(obs |observation |data )?value|valeur|wert|valor"
SERIES = "series( id| code| key)?|key|vector|variable|ticker|mnemonic|cdid|id"
SUBJECT = (
    "(series|country|ref area|area|geo|region|state|location|indicator|item|sector|industry"
    "|subject|measure|entity|iso3?)( name| code| id)?|name|code"
)
CODE = f"{SERIES}|.*code|iso3?"
UNIT = "units?( of measure)?|uom|scale"
NOTES = r".*(\bnotes?|footnotes?|comments?|remarks?)( codes?)?|sources?"
REMARK = ".*(status|flag|note|comment|remark|obs conf).*"
_STATED_ID = r"(?im)^ *series[ _]?(?:id|code|key)[: ]+(\S+) *$"


def says(word: str, *headers: str) -> bool:
    """Return whether any header is the word, spaces aside. SDMX's `GEO: Area` counts as GEO."""
    tidy = (re.sub(r"[\W_]+", " ", each[:300].split(":")[0]).strip().lower() for each in headers)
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
    corner: list[str]
    """What each row above the table calls itself, such as `Series ID` or `Units`."""


def read_headers(sheet: Sheet, top: int, date_column: int, figures: Array) -> Headers:
    """Find the row that names `figures`, among titles, codes, units and notes in any order."""
    above = list(range(max(0, top - MAX_HEADER_ROWS), top))
    corner = list(sheet.texts[:top, date_column])
    if sheet.turned:  # A column of row labels may have its header a row or two above the dates.
        corner = [fill_blanks(line)[-1] for line in sheet.texts[:top, : date_column + 1]]
        above = [row for row in above if not says(NOTES, corner[row])]
    filled = [row for row in above if (sheet.kinds[row, figures] != Kind.BLANK).any()]
    if not filled:
        return Headers(None, [""] * sheet.width, np.array([], int), corner)
    last_gap = max((row for row in range(above[0], filled[-1]) if row not in filled), default=-1)

    def merit(row: int) -> tuple[bool, int, bool, bool, int]:
        kinds = sheet.kinds[row, figures]
        numeric = kinds >= Kind.NUMBER if sheet.turned else kinds == Kind.NUMBER
        labels = set(sheet.texts[row, figures[~numeric]]) - {""}
        apt = row > last_gap
        if sheet.turned:  # Labels that average over 100 characters are notes.
            apt = sum(map(len, labels)) < 100 * len(labels) and not says(UNIT, corner[row])
        return apt, len(labels), says(CODE, corner[row]), says(TIME, corner[row]), -row

    best = max(filled, key=merit)
    return Headers(best, list(sheet.texts[best]), np.array(filled), corner)


def distinct_names(sheet: Sheet, headers: Headers, columns: Array) -> list[str]:
    """Return the headers, with `columns` told apart by sections, other header rows or position."""
    best, names = headers.row or 0, np.full(len(columns), "", object)
    if headers.row is not None:
        names = _merged_headers(sheet, headers, best, columns)
    above = range(len(headers.corner))[::-1][:MAX_HEADER_ROWS]
    others = sorted(above, key=lambda row: -np.count_nonzero(sheet.kinds[row, columns]))
    if sheet.turned:  # Outer labels come first, then inner ones, each from the nearest.
        others = sorted(headers.filled, key=lambda row: (row > best, abs(row - best)))
        in_sections = list(map(join_labels, section_headings(sheet.turn())[columns], names))
        if len(set(in_sections)) > 1.25 * len(set(names)):  # Whole blocks repeat, not a few labels.
            names[:] = in_sections
    for row in sorted(others, key=lambda row: not says(CODE, headers.corner[row])):
        if len(set(names)) == len(names):
            break
        labels = _merged_headers(sheet, headers, row, columns)
        labels_to_a_name = Counter(name for name, _ in set(zip(names, labels, strict=True)))
        needed = np.array([labels_to_a_name[name] > 1 for name in names])
        for n in np.flatnonzero(needed | (sheet.turned and needed.mean() > 0.7)).tolist():
            pair = (names[n], labels[n]) if row > best else (labels[n], names[n])
            names[n] = join_labels(*pair) if sheet.turned else f"{labels[n]} {names[n]}".strip()
    count = Counter(names)
    for n, name in enumerate(names):
        if count[name] > 1 or (not name and len(names) > 1):
            names[n] = f"{name} {sheet.place(columns[n])}".strip()
    renamed = dict(zip(columns, names, strict=True))
    return [renamed.get(column, name) for column, name in enumerate(headers.names)]


def join_labels(*labels: str) -> str:
    return ",".join(filter(None, labels))


def section_headings(sheet: Sheet) -> Array:
    """Return, for each row, the last text at or above it that has a row to itself."""
    filled = sheet.kinds != Kind.BLANK
    alone = (filled.sum(axis=1) == 1) & (sheet.kinds.max(axis=1) == Kind.TEXT)
    alone[: alone.argmin()] = alone.argmin() == 1  # Several such rows at the top are titles.
    return fill_blanks(np.where(alone, sheet.texts[np.arange(len(alone)), filled.argmax(1)], ""))


def stated_id(sheet: Sheet) -> str:
    """Return the id that a line such as `Series Id:, LNS14000000` states, if there is one."""
    sheet = sheet.turn() if sheet.turned else sheet
    worded = np.flatnonzero((sheet.kinds[:, :2] == Kind.TEXT).any(axis=1))[:MAX_HEADER_ROWS]
    ids = set(re.findall(_STATED_ID, "\n".join(map(" ".join, sheet.texts[worded]))))
    if len(ids) > 1:
        raise SourceError(f"its second series id {SECOND_TABLE}")
    return ids.pop() if ids else ""


def _merged_headers(sheet: Sheet, headers: Headers, row: int, columns: Array) -> Array:
    """Return a header row, where a heading, but not a code, covers the blanks after it."""
    own: Array = sheet.texts[row, columns]
    subheaded = (sheet.kinds[np.ix_(headers.filled[headers.filled > row], columns)] > 0).any(axis=0)
    codes = sheet.turned and matches(own, r"|\S*\d\S*|[\d, ]+").all()
    if codes or says(CODE, headers.corner[row]):
        return own
    # Terminals put the ticker above the dates, to the left of the values.
    first = columns[0] if sheet.turned or row == headers.row else 0
    return np.where(subheaded, fill_blanks(sheet.texts[row, first:])[columns - first], own)
