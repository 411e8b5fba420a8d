"""How numbers, missing values and dates are written.

Arrow runs these patterns. `re` runs those of dates too, so they keep to the syntax the two share.
"""

import calendar
import re

_BLANK_MARKS = r"[-\x{2013}\x{2014}.…*/]*|-\(\w\w?\)|:(?: ?@?[a-z]{1,3})?|[(\[][cdsxz][)\]]|[xf]"
_BLANK_WORDS = r"null|none|nan|nat|missing|no data|<na>|n[./]?[ad]\.?|[(\[]n\.?a\.?[)\]]"
MISSING = rf"{_BLANK_MARKS}|{_BLANK_WORDS}|#n/a.*|#nv|#(?:div/0|value|ref|num|null)!"
PLAIN_NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?"
EXACT = "e0"  # Ends a fraction stored as a number: no decimal mark is in doubt in exponent form.

SPACE = r" \x{a0}\x{202f}\x{2009}"
MINUS = r"\-\x{2212}\x{2013}"
_UNIT = rf"(?:[{SPACE}]?[$£€¥%][{SPACE}]?)"
# Letters that could be a scale (k, m, bn) are left out.
_FLAG = r"(?: ?(?:[pre]|\*+|[¹²³†]|[(\[][pre\d][)\]])| (?:[bdfsu]|b[dep]+|[de][epu]))"
DIGITS = rf"(?:\d[\d.,'\x{{2019}}{SPACE}]*|[.,]\d+)(?:e[-+]?\d+)?"
_GRADED = r"-?\d[\d.,]{2,}[a-d]|0s"  # Grades of quality, and "rounded to zero". 7D is a label.
_SIGNED = rf"[+{MINUS}]?{_UNIT}?{DIGITS}|{DIGITS}-|\({_UNIT}?{DIGITS}%?\)"
NUMBER = rf"{_UNIT}?(?:{_SIGNED}){_UNIT}?{_FLAG}?|{_GRADED}"
NUMBER_AND_MORE = rf"[(<>~+{MINUS}]?\d[^=]*"
"""A text that starts as a number does. An index's base, such as 2015=100, is not one."""

_NAMES = (calendar.month_name, calendar.month_abbr)
MONTHS = {names[n].lower(): n for names in _NAMES for n in range(1, 13)} | {"sept": 9}
ORDINALS = {"i": 1, "ii": 2, "iii": 3, "iv": 4, "first": 1, "second": 2, "third": 3, "fourth": 4}

_GAP = "(?:[-/.:_, \r\n\xa0年년]{0,3}| del? )"
_YEAR = r"(?P<year>[12]\d{3})"
_ANY_YEAR = r"'?(?P<year>[12]\d{3}|\d\d)"
_NAME = rf"(?P<month>{'|'.join(MONTHS)})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_Q = r"(?:q|t|qtr|quarter|quartal|trim|trimestre|kv|kvartal|kwartaa?[lł]|квартал)\.?"
_ROMAN = r"(?P<quarter>iv|i{1,3})"
_QUARTER = rf"{_Q} ?0?(?P<quarter>[1-4])"
_NTH_QUARTER = rf"(?P<quarter>[1-4])(?:st|nd|rd|th|er|e|\.?[º°]|\.)? ?{_Q}"
_IN_WORDS = rf"(?P<quarter>{'|'.join(ORDINALS)})\.? {_Q}"
_TO = "[a-z]*[.]? ?(?:[-~\u2013\u301c\uff5e]|to|-(?:feb|may|aug|nov)-) ?"
_RANGES = "0?1~0?3|0?4~0?6|0?7~0?9|10~12|(?:jan~mar|apr~jun|jul~sep|oct~dec)[a-z]*"
_MONTH_RANGE = rf"(?P<month_range>{_RANGES.replace('~', _TO)})(?:\.|月期?)?"
"""The three months of a calendar quarter, as in `4- 6.` or `Apr-Jun`."""
_WHOLE_YEAR = r"m13|q05|a0?1?|annual|year|1- ?12\.|年|jj00|\[yr\d{4}\]"
_PARTS = (_NAME, _QUARTER, _NTH_QUARTER, _IN_WORDS, _MONTH_RANGE, _ROMAN, r"(?P<month>\d\d?)[月월]")
_ZONE = r"z|utc|[-+]\d\d(?::?\d\d)?"
_TIME = rf"(?:[t ]+(?P<time>\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)? ?(?:{_ZONE})?))?"
_FOOTNOTE = r"(?: ?(?:\*+|[pref]|\([a-z\d]\)|\[[\w ]+\]))?"

_SPELLED = (
    *(rf"{_YEAR}[{s}](?P<month>\d\d?)[{s}](?P<day>\d\d?){_TIME}" for s in ("-.:_", "/")),
    rf"(?P<a>\d\d?)[-/.](?P<b>\d\d?)[-/.](?P<c>[12]\d{{3}}|\d\d){_TIME}",
    rf"{_YEAR}{_GAP}{_NAME}{_GAP}{_DAY}",
    rf"{_DAY}{_GAP}{_NAME}{_GAP}{_ANY_YEAR}{_TIME}",
    rf"{_NAME}{_GAP}{_DAY}[-/, ]+{_ANY_YEAR}{_TIME}",
    rf"{_YEAR}m(?P<month>\d\d)d(?P<day>\d\d)",
    rf"{_YEAR}{_GAP}(?:w(?P<week>\d\d?)|{_WHOLE_YEAR})",
    rf"{_YEAR}[-/_](?P<month>\d\d)",
    rf"{_YEAR}[-/:](?P<count>\d\d?)",
    rf"{_ANY_YEAR}{_GAP}mm?(?P<month>\d\d?)",
    rf"m?(?P<month>\d\d?)[-/]{_YEAR}",
    *(rf"{_YEAR}{_GAP}{part}" for part in (*_PARTS, "k(?P<quarter>[1-4])", f"t{_ROMAN}")),
    *(rf"{part}{_GAP}{_ANY_YEAR}" for part in (_NAME, _QUARTER, _NTH_QUARTER, _IN_WORDS)),
    rf"'?(?P<year>\d\d){_GAP}{_QUARTER}",
    rf"{_MONTH_RANGE}[ /]+{_YEAR}",
    rf"(?P<year>\d\d?)-{_NAME}",
)
_NUMERIC_YEAR = r"(?P<year>1\d{3}|2[01]\d\d)"
_NUMERIC = (
    rf"{_NUMERIC_YEAR}(?:\.0|(?P<month>0[1-9]|1[0-2])(?P<day>[0-3]\d)?)?",
    rf"(?P<month>0[1-9]|1[0-2])\.{_NUMERIC_YEAR}",
)


def _any_of(*forms: str) -> str:
    return "(?:" + re.sub(r"\?P<\w+>", "?:", "|".join(forms)) + ")" + _FOOTNOTE


DATE_FORMS = tuple(form + _FOOTNOTE for form in _NUMERIC + _SPELLED)
DATE = _any_of(*_SPELLED)  # A text that can be nothing but a date.
WORD = "[a-zà-ӿ]{3,}"
FOREIGN_DATE = rf"\d*\W*(?:de )?{WORD}(?:\D*(?:19|20)\d\d\D*|\W+\d\d)|\d{{4}}\W*{WORD}\D*\d?\d?"
"""A word with a year, which is a date if the word names a month in some language."""
NUMERIC_DATE = _any_of(*_NUMERIC)  # A date or a number, such as 2019 or 201903.
QUARTER_CODE = r"(?:19|20)\d\d[1-4]"
SERIAL = r"[1-6]\d{4}(?:\.0+)?"  # A spreadsheet's count of days, from 1927 on.
PART_OF_YEAR = _any_of(*_PARTS, r"m(?:0?[1-9]|1[0-3])|q05|s0[123]|a01")
"""A month, a quarter or one of the BLS's period codes, whose year stands in another cell."""
