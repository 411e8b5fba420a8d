"""Numbers as people write them. Units and flags are dropped: 2.5% is 2.5."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sources.tables.cell_patterns import DIGITS, EXACT, MINUS, PLAIN_NUMBER, SPACE
from sources.tables.sheet import Array, Cells, Kind, Sheet, matches


def _written_with(decimal: str, thousands: str) -> str:
    """Return the pattern of a number with one separator of thousands, as in 2 182,681."""
    groups = (rf"[1-9]\d{{0,2}}(?:(?:[{s}]\d\d)*[{s}]\d{{3}})+" for s in (thousands, "_"))
    return rf"(?:\d+|{'|'.join(groups)})(?:[{decimal}]\d*)?|[{decimal}]\d+"


_FORMS = {".": _written_with(".", ","), ",": _written_with(",", ".")}


def read_numbers(cells: Cells, decimal: str) -> Array:
    """Return one float for each cell."""
    texts = pa.array(cells.texts, "string")
    if decimal == "." and matches(texts, PLAIN_NUMBER).all():
        values = np.asarray(texts.cast("float64"))
    else:
        values = _with_marks(cells, texts, decimal)
    cells.refuse(np.isinf(values), "is too large a number.")
    return np.asarray(values[cells.codes])


def _with_marks(cells: Cells, texts: pa.Array, decimal: str) -> Array:
    """Read numbers that may have separators, units, flags or brackets."""
    if matches(texts, f".*{EXACT}").any():
        reason = "is text among cells stored as numbers, where 5% may be 0.05. Store all alike."
        cells.refuse(matches(texts, ".*%.*"), reason)
    if not matches(texts, r".*\d[ae]").any():  # Beside those, B is a grade and not billions.
        cells.refuse(matches(texts, r".*\d[bcd]"), "is not a number. Write it without its letter.")
    digits = _digits(texts)
    exponent = matches(digits, r"\d*[.,]?\d*e[-+]?\d+")
    reason = f"is not a number with '{decimal}' as its decimal mark. Correct it, or set --decimal."
    cells.refuse(~(exponent | matches(digits, _FORMS[decimal])), reason)
    ungrouped = pc.replace_substring_regex(digits, "[_,]" if decimal == "." else "[_.]", "")
    size = pc.replace_substring(pc.if_else(exponent, digits, ungrouped), ",", ".").cast("float64")
    negative = matches(texts, rf"[^\d]*[({MINUS}].*|.*\d[{SPACE}]*-[^\d]*")
    return np.asarray(np.where(negative, np.negative(size), size))


def decimal_mark(cells: Cells, sheet: Sheet, body: tuple[Array, ...]) -> str:
    """Return the mark shown by these numbers, else by the rest of their table."""
    digits = _digits(pa.array(cells.texts, "string"))
    points, commas = _marks_shown(digits)
    if points or commas:
        return "," if commas > points else "."
    doubtful = matches(digits, r"\d+[.,]\d{3}")
    if not doubtful.any():
        return "."
    neighbours = set(sheet.texts[body][sheet.kinds[body] == Kind.NUMBER])
    points, commas = _marks_shown(_digits(pa.array(neighbours, "string")))
    if bool(points) != bool(commas):
        return "," if commas else "."
    reason = "may hold a decimal mark or thousands. Name the mark: --decimal . or --decimal ,"
    if sheet.delimiter != ";" and not points:  # Nothing suggests decimal commas.
        doubtful = matches(digits, r"\d+,\d{3}")
    cells.refuse(doubtful, reason)
    return "."


def _digits(texts: pa.Array) -> pa.Array:
    """Return only the digits and their separators, with `_` for a space or an apostrophe."""
    if matches(texts, PLAIN_NUMBER).all():
        return pc.utf8_ltrim(texts, "-")
    bare = pc.struct_field(pc.extract_regex(texts, f"(?i)(?P<digits>{DIGITS})"), [0])
    bare = pc.utf8_rtrim_whitespace(bare.fill_null(""))
    return pc.replace_substring_regex(bare, rf"['\x{{2019}}{SPACE}]", "_")


def _marks_shown(digits: pa.Array) -> tuple[int, int]:
    """Count the numbers that need a decimal point, and those that need a decimal comma."""
    point, comma = matches(digits, _FORMS["."]), matches(digits, _FORMS[","])
    return int((point & ~comma).sum()), int((comma & ~point).sum())
