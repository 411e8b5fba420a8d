"""Numbers as people write them, and the marks for a missing one."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sources.tables.cells import Array, Cells, matches

MISSING = (
    r"[-\x{2013}\x{2014}.…*/]*|:(?: ?@?[a-z]{1,3})?|x|null|none|nan|nat|missing|<na>"
    r"|n[./]?[ad]\.?|[(\[](?:n\.?a\.?|[cdsxz])[)\]]|#n/a.*|#nv|#(?:div/0|value|ref|num|null)!"
)
PLAIN = r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?"
EXACT = "e0"
"""Ends a fraction that was stored as a number: no decimal mark is in doubt in exponent form."""

_SPACE = r" \x{a0}\x{202f}\x{2009}"
_MINUS = r"\-\x{2212}\x{2013}"
_UNIT = rf"[{_SPACE}]?[$£€¥%][{_SPACE}]?"
# Letters that could be a scale (k, m, bn) are left out, so that they are refused.
_FLAG = r"(?: ?(?:[pre]|\*+|[¹²³†]|[(\[][pre][)\]]|\[\d\])| (?:[bdfsu]|b[dep]+|[de][epu]))"
_DIGITS = rf"(?:\d[\d.,'\x{{2019}}{_SPACE}]*|[.,]\d+)(?:e[-+]?\d+)?"
NUMBER = (
    rf"(?:{_UNIT})?(?:[+{_MINUS}]?(?:{_UNIT})?{_DIGITS}|{_DIGITS}-"
    rf"|\((?:{_UNIT})?{_DIGITS}%?\))(?:{_UNIT})?{_FLAG}?"
)
NUMBER_AND_MORE = rf"[(<>~+{_MINUS}]?\d.*"


def _written_with(decimal: str, thousands: str) -> str:
    groups = rf"[1-9]\d{{0,2}}(?:(?:[{thousands}_]\d\d)*[{thousands}_]\d{{3}})+"
    return rf"(?:\d+|{groups})(?:[{decimal}]\d*)?|[{decimal}]\d+"


_FORMS = {".": _written_with(".", ","), ",": _written_with(",", ".")}
_EXPONENT = r"\d*[.,]?\d*e[-+]?\d+"


def _digits(texts: pa.Array) -> pa.Array:
    """Only the digits and their separators, with `_` for a space or an apostrophe."""
    if matches(texts, PLAIN).all():
        return pc.utf8_ltrim(texts, "-")
    bare = pc.struct_field(pc.extract_regex(texts, f"(?i)(?P<digits>{_DIGITS})"), [0])
    bare = pc.utf8_rtrim_whitespace(bare.fill_null(""))
    return pc.replace_substring_regex(bare, rf"['\x{{2019}}{_SPACE}]", "_")


def _marks_shown(digits: pa.Array) -> Array:
    """For each number, the one decimal mark that it can be read with, else an empty text."""
    point, comma = (matches(digits, form) for form in _FORMS.values())
    return np.where(point == comma, "", np.where(point, ".", ","))


def decimal_mark(cells: Cells, neighbours: Callable[[], pa.Array], semicolons: bool) -> str:
    """The mark shown by these numbers, else by the rest of their table."""
    digits = _digits(cells.texts)
    shown = _marks_shown(digits)
    if (shown != "").any():
        return "," if (shown == ",").sum() > (shown == ".").sum() else "."
    doubtful = matches(digits, r"\d+[.,]\d{3}")
    if not doubtful.any():
        return "."
    marks = set(np.unique(_marks_shown(_digits(neighbours())))) - {""}
    if len(marks) == 1:
        return str(marks.pop())
    if not semicolons and not marks:
        doubtful = matches(digits, r"\d+,\d{3}")
    if doubtful.any():
        raise cells.refusal(
            int(doubtful.argmax()),
            "could hold a decimal mark or a thousands separator. "
            "Say which is the decimal mark with --decimal . or --decimal ,",
        )
    return "."


def check_numbers(cells: Cells, is_number: Array) -> None:
    if not is_number.all():
        raise cells.refusal(
            int(is_number.argmin()),
            "is not a number. Correct or empty it, or pick another series with --column.",
        )
    percent = matches(cells.texts, ".*%.*")
    if percent.any() and matches(cells.texts, f".*{EXACT}").any():
        raise cells.refusal(
            int(percent.argmax()),
            "is text among cells stored as numbers, where 5% may be 0.05. Store all alike.",
        )


def read_numbers(cells: Cells, decimal: str) -> Array:
    """One float for each cell. Units and flags are dropped: 2.5% is 2.5."""
    if decimal == "." and matches(cells.texts, PLAIN).all():
        values = cells.texts.cast(pa.float64()).to_numpy()
    else:
        values = _written_numbers(cells, decimal)
    if not np.isfinite(values).all():
        raise cells.refusal(int(np.isfinite(values).argmin()), "is too large a number.")
    return np.asarray(values[cells.codes])


def _written_numbers(cells: Cells, decimal: str) -> Array:
    digits = _digits(cells.texts)
    exponent = matches(digits, _EXPONENT)
    valid = exponent | matches(digits, _FORMS[decimal])
    if not valid.all():
        raise cells.refusal(
            int(valid.argmin()),
            f"is not a number with '{decimal}' as its decimal mark. Correct it, or set --decimal.",
        )
    whole = pc.replace_substring(digits, "," if decimal == "." else ".", "")
    digits = pc.if_else(exponent, digits, pc.replace_substring(whole, "_", ""))
    size = pc.replace_substring(digits, ",", ".").cast(pa.float64()).to_numpy()
    negative = matches(cells.texts, rf"[^\d]*[({_MINUS}].*|.*\d[{_SPACE}]*-[^\d]*")
    return np.asarray(np.where(negative, -size, size))
