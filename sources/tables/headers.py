"""What the rows above a table say: each column's name, and what it holds."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from sources.tables.sheet import Array, Kind, Sheet, fill_blanks, matches

MAX_HEADER_ROWS = 200
SECOND_TABLE = "starts a second table. Keep one table to a sheet."

MONTH = "month|mon|mo|monat|mois|mes|mês|mese"
QUARTER = "quarter|qtr|quartal|trimestre"
WEEK = "(iso )?week"
DAY = "day|tag|jour"
_YEAR = "(calendar |fiscal )?(year|yr|jahr|année|año|ano|anno)|year month|yyyy mm( dd)?"
_DATE = "(obs |observation |ref |reference |time |sas )?(dates?|period|time|datum|fecha|zeit)"
TIME = rf"{_DATE}( start| end| ending)?( date)?( \d)?|{_YEAR}|{MONTH}|{QUARTER}|{WEEK}|{DAY}"
VINTAGE = "vintage( date)?|real time start( date)?|edition"
VALID_UNTIL = "real time end( date)?"
RELEASE = "(released?|published|publication|as of|known|forecast)( date| at| on)?"
VINTAGES_BELOW = "(vintage|forecast)( date)?"
SERIES_FACTS = ".*(update|modified|retrieved|exported|downloaded|start after).*|series (start|end)"
_ISSUED = ".*(revised|release|publish|publicat|vintage).*"
NOT_A_PERIOD = f"{_ISSUED}|{SERIES_FACTS}|{VINTAGE}|{VALID_UNTIL}|{RELEASE}"
VALUE = "(obs |observation |data )?value|valeur|wert|valor"
SERIES = "series( id| code| key)?|key|vector|variable|ticker|mnemonic|cdid|id"
_WHERE = "country|ref area|area|geo|region|state|location|entity|iso3?"
_WHAT = "series|indicator|item|sector|industry|subject|measure"
SUBJECT = f"({_WHERE}|{_WHAT})( name| code| id)?|name|code"
CODE = f"{SERIES}|.*code|iso3?"
UNIT = "units?( of measure)?|uom|scale"
UNIT_OF_ROW = f"{UNIT}|unit (measure|mult|name|code)|scalar factor|einheit|unité|unidade?"
NOTES = r".*(\bnotes?|footnotes?|comments?|remarks?)( codes?)?|sources?"
REMARK = ".*(status|flag|note|comment|remark|obs conf).*"
FOOTNOTE = r"((foot)?notes?|sources?|fonte|fuente|quelle|(last )?(updated|revised)( on)?) ?:.+|©.*"
_FISCAL_YEAR = re.compile(r"(?i)\bfy|(fiscal|financial)\D*\d|\d{4}(\W{1,2}\d|年度)")
_STATED_ID = re.compile(r"(?i)series[ _]?(?:id|code|key)[: ]+(\S+)(?: +\w[\w ]*:.*)?")


def says(word: str, *headers: str) -> bool:
    """Return whether any header is the word, spaces aside. SDMX's `GEO: Area` counts as GEO."""
    for header in headers:
        words = re.sub(r"[\W_]+", " ", header[:300].split(":")[0]).strip().lower()
        if re.fullmatch(word.replace(" ", " ?"), words):
            return True
    return False


def written_above(sheet: Sheet, top: int, column: int) -> list[str]:
    return list(filter(None, sheet.texts[max(0, top - MAX_HEADER_ROWS) : top, column]))


@dataclass(frozen=True)
class Headers:
    row: int | None  # The row that names the columns best, if any does.
    names: list[str]  # That row, for every column of the sheet.
    filled: Array  # Every row with something written above the figures.
    corner: list[str]  # What each row above the table calls itself, such as `Series ID` or `Units`.
    other_periods: set[int]  # Rows of figures, such as a fiscal year's, which name nothing.


def read_headers(sheet: Sheet, top: int, date_column: int, figures: Array) -> Headers:
    """Find the row that names `figures`, among titles, codes, units and notes in any order."""
    above = list(range(max(0, top - MAX_HEADER_ROWS), top))
    if sheet.turned and not top:  # The labels may stand to the right of the figures.
        above = np.flatnonzero((sheet.kinds[:, figures] == Kind.TEXT).all(axis=1))[-1:].tolist()
        top = len(sheet.texts)
    corner = list(sheet.texts[:top, date_column])
    if sheet.turned:  # A column of row labels may have its header a row or two above the dates.
        corner = [fill_blanks(line)[-1] for line in sheet.texts[:top, : date_column + 1]]
    filled, numeric, other_periods = _sort_rows(sheet, above, corner, figures)
    if not filled:
        return Headers(None, [""] * sheet.width, np.array([], int), corner, other_periods)
    naming = _naming_rows(sheet, filled, numeric, corner, date_column, figures)
    blank = set(range(top)[-MAX_HEADER_ROWS:]) - {*filled, *other_periods}
    last_gap = max(blank & set(range(naming[-1])), default=-1)

    def merit(row: int) -> tuple[bool, int, bool, bool, int]:
        kinds = sheet.kinds[row, figures]
        if sheet.turned:  # Labels that average over 100 characters are notes.
            labels = set(sheet.texts[row, figures[kinds < Kind.NUMBER]]) - {""}
            apt = sum(map(len, labels)) < 100 * len(labels) and not says(UNIT, corner[row])
        else:
            labels = set(sheet.texts[row, figures[kinds != Kind.NUMBER]]) - {""}
            apt = row > last_gap and row in naming
        return apt, len(labels), says(CODE, corner[row]), says(TIME, corner[row]), -row

    best = max(filled, key=merit)
    return Headers(best, list(sheet.texts[best]), np.array(filled), corner, other_periods)


def _sort_rows(
    sheet: Sheet, above: list[int], corner: list[str], figures: Array
) -> tuple[list[int], set[int], set[int]]:
    """Return the header rows, the rows of numbers, and the rows of data for another period."""
    filled, numeric, other_periods = list[int](), set[int](), set[int]()
    for row in above:
        kinds = sheet.kinds[row, figures]
        if not kinds.any() or (sheet.turned and says(NOTES, corner[row])):
            continue
        if kinds.max() >= Kind.NUMBER and Kind.TEXT not in kinds:
            numeric.add(row)
        # Below the first header, any year marks a row of data.
        has_year = (
            (filled or other_periods) and not sheet.turned and re.search(r"\d\d", corner[row])
        )
        if row in numeric and (has_year or _FISCAL_YEAR.search(corner[row])):
            other_periods.add(row)
        else:
            filled.append(row)
    return filled, numeric, other_periods


def _naming_rows(
    sheet: Sheet,
    filled: list[int],
    numeric: set[int],
    corner: list[str],
    dates: int,
    figures: Array,
) -> list[int]:
    """Return the header rows less those that only state facts, as `Released` or `.DESC` does."""
    naming, names_all, has_own_header = list[int](), False, False
    for row in filled:
        havers_own = re.match(r" *\.[A-Z]", " ".join(sheet.texts[row, : dates + 2]))
        if row in numeric and not says(CODE, corner[row]):
            states_facts = has_own_header
        else:
            states_facts = names_all and len(figures) > 1 and says(NOT_A_PERIOD, corner[row])
        if naming and (havers_own or states_facts):
            continue
        naming.append(row)
        if len({"", *sheet.texts[row, figures]}) > len(figures):
            names_all = True
            has_own_header |= not corner[row] or says(TIME, corner[row])
    return naming


def distinct_names(sheet: Sheet, headers: Headers, columns: Array) -> list[str]:
    """Return the headers, with `columns` told apart by sections, other header rows or position."""
    names = np.full(len(columns), "", object)
    if headers.row is not None:
        names = _merged_headers(sheet, headers, headers.row, columns)
    if sheet.turned:
        _add_ids_and_sections(sheet, columns, names)
    _add_other_headers(sheet, headers, columns, names)
    count, every = Counter(names), list(headers.names)
    for column, name in zip(columns, names, strict=True):
        every[column] = name
        if count[name] > 1 or (not name and len(names) > 1):
            every[column] = f"{name} {sheet.place(column)}".strip()
    return every


def _add_ids_and_sections(sheet: Sheet, columns: Array, names: Array) -> None:
    """Where tables with time across are stacked, add to each name the id or heading above it."""
    ids = stated_ids(sheet.turn())[columns]
    rows_under = Counter(ids)
    if len(rows_under) > 1:
        for n, stated in enumerate(ids):
            alone = stated and rows_under[stated] == 1
            names[n] = stated if alone else join_labels(stated, names[n])
    in_sections = list(map(join_labels, section_headings(sheet.turn())[columns], names))
    if len(set(in_sections)) > 1.25 * len(set(names)):  # Whole blocks repeat, not a few labels.
        names[:] = in_sections


def _add_other_headers(sheet: Sheet, headers: Headers, columns: Array, names: Array) -> None:
    """Add labels from the other header rows to the names that repeat, until none does."""
    best = headers.row or 0

    def rank(row: int) -> tuple[bool, bool, bool, int]:
        """Words come before numbers, codes before other words, and outer labels before inner."""
        numeric = sheet.kinds[row, columns].max() >= Kind.NUMBER
        inner = sheet.turned and row > best
        return numeric, not says(CODE, headers.corner[row]), inner, abs(row - best)

    others = headers.filled if sheet.turned else range(len(headers.corner))[-MAX_HEADER_ROWS:]
    for row in sorted(sorted(set(others) - headers.other_periods), key=rank):
        if len(set(names)) == len(names):
            return
        labels = _merged_headers(sheet, headers, row, columns)
        labels_to_a_name = Counter(name for name, _ in set(zip(names, labels, strict=True)))
        needed = np.array([labels_to_a_name[name] > 1 for name in names])
        for n in np.flatnonzero(needed | (sheet.turned and needed.mean() > 0.7)).tolist():
            if not sheet.turned:
                names[n] = f"{labels[n]} {names[n]}".strip()
            elif row > best:
                names[n] = join_labels(names[n], labels[n])
            else:
                names[n] = join_labels(labels[n], names[n])


def join_labels(*labels: str) -> str:
    return ",".join(filter(None, labels))


def section_headings(sheet: Sheet) -> Array:
    """Return, for each row, the last text at or above it that has a row to itself."""
    filled = sheet.kinds != Kind.BLANK
    alone = (filled.sum(axis=1) == 1) & (sheet.kinds.max(axis=1) == Kind.TEXT)
    alone[: alone.argmin()] = alone.argmin() == 1  # Several such rows at the top are titles.
    return fill_blanks(np.where(alone, sheet.texts[np.arange(len(alone)), filled.argmax(1)], ""))


def stated_ids(sheet: Sheet) -> Array:
    """Return, for each row, the id in the last line like `Series Id:, LNS14000000` above it."""
    ids = np.full(len(sheet.texts), "", object)
    worded = (sheet.kinds[:, :2] == Kind.TEXT).any(axis=1)
    for row in np.flatnonzero(worded & (sheet.kinds[:, 2:] < Kind.DATE).all(axis=1)):
        if found := _STATED_ID.fullmatch(" ".join(sheet.texts[row]).strip()):
            ids[row] = found[1]
    return fill_blanks(ids)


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
