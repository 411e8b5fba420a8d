"""Month names in other languages are put into English, with Babel's locale data."""

import calendar
import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from itertools import product

_LANGUAGES = "de de_AT fr es es_PE pt it nl sv da nb fi pl cs sk sl hr hu ro bg el tr ru uk uz id"
_RARER = " az be ca cy et eu ga gl is kk lt lv mk ms mt sq sr sr_Latn"
_WORD = re.compile(r"[^\W\d_]{3,}")


def in_english(texts: Iterable[str], sure: bool = True) -> list[str]:
    """Translate from the language that fits most words. If `sure`, doubtful words stay as is."""
    plain = list(map(_without_accents, texts))
    words = set(_WORD.findall(" ".join(plain)))
    if not words:
        return plain
    languages = _LANGUAGES + _RARER * (7 <= len(words) <= 16)  # Worth loading for a year's names.
    fits = [{pair for pair in _names(code) if pair[0] in words} for code in languages.split()]
    best = set().union(*(fit for fit in fits if len(fit) == max(map(len, fits))))
    names = [name for name, _ in best]  # "lip" is there twice if Croatian and Polish fit alike.
    clear = [(name, month) for name, month in best if names.count(name) == 1 or not sure]
    english = {name: calendar.month_abbr[month].lower() for name, month in clear}
    return [_WORD.sub(lambda word: english.get(word[0], word[0]), text) for text in plain]


def are_countries(labels: Iterable[str]) -> bool:
    """Return whether most labels are countries' English names or their codes."""
    from babel.core import Locale, get_global

    names = Locale("en").territories
    known = {*names, *names.values(), *get_global("territory_aliases")}
    found = [label in known for label in labels]
    return 2 * sum(found) > len(found)


@cache
def _names(language: str) -> set[tuple[str, int]]:
    """Return each name with its month: in full, abbreviated, and cut to three letters."""
    from babel.dates import get_month_names  # Most files need no translating.

    names = {("mrz", 3)} if language == "de" else set()  # Excel's spelling, which Babel lacks.
    for width, context in product(("wide", "abbreviated"), ("format", "stand-alone")):
        for month, name in get_month_names(width, context, language).items():  # type: ignore[arg-type]
            for word in _WORD.findall(_without_accents(name)):
                names |= {(word, month), (word[:3], month)}
    return names


def _without_accents(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.upper().lower()))
