"""What a header says that its column holds."""

import re
from collections.abc import Iterable


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern.replace(" ", " ?"))


YEAR = _words("(calendar |fiscal )?(year|yr|jahr|année|año)")
MONTH = _words("month|mon|mo|monat|mois|mes")
QUARTER = _words("quarter|qtr|quartal|trimestre")
WEEK = _words("(iso )?week")
DAY = _words("day|tag|jour")
PERIOD = _words("period")
TIME = _words(
    "(obs |observation |ref |reference |time |sas )?(dates?|period|time|datum|fecha|zeit)"
    "( start| end| ending)?( date)?( \\d)?|year month|yyyy ?mm( dd)?|"
    + "|".join(word.pattern for word in (YEAR, MONTH, QUARTER, WEEK, DAY))
)
VINTAGE = _words("vintage( date)?|real time start( date)?|edition")
VALID_UNTIL = _words("real time end( date)?")
RELEASE = _words("(released?|published|publication|as of|known|forecast)( date| at| on)?")
VINTAGES_BELOW = _words("(vintage|forecast)( date)?")
NOT_A_PERIOD = _words(
    ".*(updated?|modified|revised|retrieved|exported|downloaded|release|publish|publicat|vintage).*|"
    + "|".join(word.pattern for word in (VINTAGE, VALID_UNTIL, RELEASE))
)
VALUE = _words("(obs |data )?value|valeur|wert|valor")
SERIES = _words("series( id| code| key)?|key|vector|variable|ticker|mnemonic|cdid|id")
SUBJECT = _words(
    "(series|country|ref area|area|geo|region|state|location|indicator|item|sector|industry"
    "|subject|measure|entity|iso3?)( name| code| id)?|name|code"
)
CODE = _words(f"{SERIES.pattern}|.*code|iso3?")
REMARK = _words(".*(status|flag|note|comment|remark|obs conf).*")


def says(word: re.Pattern[str], headers: Iterable[str]) -> bool:
    """Whether any header is the word. `GEO: Area` counts as GEO, as SDMX files mean it."""
    tidy = (re.sub(r"[\W_]+", " ", header.partition(":")[0]).strip().lower() for header in headers)
    return any(map(word.fullmatch, tidy))
