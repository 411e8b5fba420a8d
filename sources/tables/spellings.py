"""How numbers, missing values and dates are written.

Arrow runs these patterns. `re` runs those of dates too, so they keep to the syntax the two share.
"""

import re

MISSING = (
    r"[-\x{2013}\x{2014}.…*/]*|:(?: ?@?[a-z]{1,3})?|x|null|none|nan|nat|missing|<na>"
    r"|n[./]?[ad]\.?|[(\[](?:n\.?a\.?|[cdsxz])[)\]]|#n/a.*|#nv|#(?:div/0|value|ref|num|null)!"
)
PLAIN_NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?"
EXACT = "e0"
"""Ends a fraction that was stored as a number: no decimal mark is in doubt in exponent form."""

SPACE = r" \x{a0}\x{202f}\x{2009}"
MINUS = r"\-\x{2212}\x{2013}"
_UNIT = rf"[{SPACE}]?[$£€¥%][{SPACE}]?"
# Letters that could be a scale (k, m, bn) are left out, so that they are refused.
_FLAG = r"(?: ?(?:[pre]|\*+|[¹²³†]|[(\[][pre][)\]]|\[\d\])| (?:[bdfsu]|b[dep]+|[de][epu]))"
DIGITS = rf"(?:\d[\d.,'\x{{2019}}{SPACE}]*|[.,]\d+)(?:e[-+]?\d+)?"
NUMBER = (
    rf"(?:{_UNIT})?(?:[+{MINUS}]?(?:{_UNIT})?{DIGITS}|{DIGITS}-"
    rf"|\((?:{_UNIT})?{DIGITS}%?\))(?:{_UNIT})?{_FLAG}?"
)
NUMBER_AND_MORE = rf"[(<>~+{MINUS}]?\d.*"

_MONTH_NAMES = (
    "january jan januar janvier janv enero ene",
    "february feb februar février févr febrero",
    "march mar märz mär mrz mars marzo",
    "april apr avril avr abril abr",
    "may mai mayo",
    "june jun juni juin junio",
    "july jul juli juillet juil julio",
    "august aug août agosto ago",
    "september sep sept septembre septiembre",
    "october oct oktober okt octobre octubre",
    "november nov novembre noviembre",
    "december dec dezember dez décembre déc diciembre dic",
)
MONTHS = {name: n for n, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
ROMAN = {"i": 1, "ii": 2, "iii": 3, "iv": 4}

_GAP = r"[-/.:_, ]{0,2}"
_YEAR = r"(?P<year>[12]\d{3})"
_ANY_YEAR = r"'?(?P<year>[12]\d{3}|\d\d)"
_NAME = rf"(?P<month>{'|'.join(MONTHS)})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_Q = r"(?:q|t|qtr|quarter|quartal)"
_QUARTER = rf"{_Q} ?0?(?P<quarter>[1-4])"
_NTH_QUARTER = rf"(?P<quarter>[1-4])(?:st|nd|rd|th|\.)? ?{_Q}"
_ROMAN = r"(?P<quarter>iv|i{1,3})"
_WHOLE_YEAR = r"m13|q05|a0?1?|annual|year"
_TIME = (
    r"(?:[t ]+(?P<time>\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?"
    r" ?(?:z|utc|[-+]\d\d(?::?\d\d)?)?))?"
)
_FOOTNOTE = r"(?: ?(?:\*+|[pref]|\([a-z\d]\)|\[[\w ]+\]))?"

_SPELLED = (
    rf"{_YEAR}[-/.:_](?P<month>\d\d?)[-/.:_](?P<day>\d\d?){_TIME}",
    rf"(?P<a>\d\d?)[-/.](?P<b>\d\d?)[-/.](?P<c>[12]\d{{3}}|\d\d){_TIME}",
    rf"{_YEAR}{_GAP}{_NAME}{_GAP}{_DAY}",
    rf"{_DAY}{_GAP}{_NAME}{_GAP}{_ANY_YEAR}{_TIME}",
    rf"{_NAME}{_GAP}{_DAY}[-/, ]+{_ANY_YEAR}{_TIME}",
    rf"{_YEAR}m(?P<month>\d\d)d(?P<day>\d\d)",
    rf"{_YEAR}{_GAP}w(?P<week>\d\d?)",
    rf"{_YEAR}{_GAP}(?:{_WHOLE_YEAR})",
    rf"{_YEAR}[-/_](?P<month>\d\d)",
    rf"{_YEAR}[-/:](?P<count>\d\d?)",
    rf"{_ANY_YEAR}{_GAP}m(?P<month>\d\d?)",
    rf"{_YEAR}{_GAP}{_NAME}",
    rf"{_NAME}{_GAP}{_ANY_YEAR}",
    rf"m?(?P<month>\d\d?)[-/]{_YEAR}",
    rf"{_ANY_YEAR}{_GAP}{_QUARTER}",
    rf"{_QUARTER}{_GAP}{_ANY_YEAR}",
    rf"{_NTH_QUARTER}{_GAP}{_ANY_YEAR}",
    rf"{_YEAR}[-/.: ]+{_NTH_QUARTER}",
    rf"{_YEAR}{_GAP}{_ROMAN}",
    rf"{_YEAR} \[yr\d{{4}}\]",
)
_NUMERIC_YEAR = r"(?P<year>1\d{3}|2[01]\d\d)"
_NUMERIC = (
    rf"{_NUMERIC_YEAR}(?:\.0)?",
    rf"{_NUMERIC_YEAR}(?P<month>0[1-9]|1[0-2])(?P<day>[0-3]\d)?",
    rf"(?P<month>0[1-9]|1[0-2])\.{_NUMERIC_YEAR}",
)


def _any_of(*forms: str) -> str:
    return "(?:" + re.sub(r"\?P<\w+>", "?:", "|".join(forms)) + ")" + _FOOTNOTE


DATE_FORMS = tuple(form + _FOOTNOTE for form in _SPELLED + _NUMERIC)
DATE = _any_of(*_SPELLED)
"""Can be nothing but a date."""
NUMERIC_DATE = _any_of(*_NUMERIC)
"""A date or a number, such as 2019 or 201903."""
SERIAL = r"[1-6]\d{4}(?:\.0+)?"
"""A spreadsheet's count of days, from 1927 on."""
PART = _any_of(_NAME, _QUARTER, _NTH_QUARTER, _ROMAN, r"m(?:0?[1-9]|1[0-3])", "q05", "a01")
"""A month or a quarter whose year stands in another cell."""
