"""The names of months and quarters in other languages, from Babel's locale data."""

import calendar
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import product
from pathlib import Path

from sources import lazy

_LANGUAGES = "de de_AT fr es es_PE pt it nl sv da nb fi pl cs sk sl hr hu ro bg el tr ru uk uz id"
_RARER = " az be ca cy et eu ga gl is kk lt lv mk ms mt sq sr sr_Latn"
_WORD = re.compile(r"[^\W\d_]{3,}")
_WORD_OF_ANY_SCRIPT = re.compile(r"[^\s\d!-@]+")


def in_english(texts: Iterable[str], sure: bool = True) -> list[str]:
    """Translate from the language that fits most words. If `sure`, doubtful words stay as is."""
    plain = list(map(_without_accents, texts))
    words = set(_WORD.findall(" ".join(plain)))
    if not words:
        return plain
    languages = _LANGUAGES + _RARER * (7 <= len(words) <= 16)  # Worth loading for a year's names.
    fits = []
    for language in languages.split():
        fits.append({(name, month) for name, month in _month_words(language) if name in words})
    most, best = max(map(len, fits)), set[tuple[str, int]]()
    for fit in fits:
        if len(fit) == most:
            best |= fit
    meanings = Counter(name for name, _ in best)  # "lip" has two if Croatian and Polish fit alike.
    english = {}
    for name, month in best:
        if meanings[name] == 1 or not sure:
            english[name] = calendar.month_abbr[month].lower()
    return [_WORD.sub(lambda word: english.get(word[0], word[0]), text) for text in plain]


def are_periods_in_any_language(labels: Sequence[str]) -> bool:
    """Return whether most labels are months in a row, or quarters, in one of Babel's languages."""
    plain = [_without_accents(label).rstrip(".") for label in labels]
    for language in _languages_with(_telling_word(labels)):
        by_name = {name.rstrip("."): month for name, month in _month_names(language)}
        months = [by_name[label] for label in plain if label in by_name]
        if 2 * len(months) > len(labels) and months == list(range(months[0], months[-1] + 1)):
            return True
        words, quarters = _words_for_quarter(language), 0
        for label in plain:
            quarters += not words.isdisjoint(_WORD_OF_ANY_SCRIPT.findall(label))
        if 2 * quarters > len(labels):
            return True
    return False


def are_countries(labels: Iterable[str]) -> bool:
    """Return whether most labels are countries' English names or their codes."""
    names = lazy.babel.Locale("en").territories
    known = {*names, *names.values(), *lazy.babel.core.get_global("territory_aliases")}
    found = [label in known for label in labels]
    return 2 * sum(found) > len(found)


def _telling_word(labels: Sequence[str]) -> str:
    """Return a word that the labels share, or else the longest word of the middle one."""
    counts = Counter(_WORD_OF_ANY_SCRIPT.findall(" ".join(labels)))
    words = _WORD_OF_ANY_SCRIPT.findall(labels[(len(labels) - 1) // 2])
    return max(sorted(words, key=len, reverse=True), key=counts.__getitem__, default="")


def _languages_with(word: str) -> list[str]:
    """Return the languages whose data holds a word. This is far quicker than loading them all."""
    if word.isascii() and len(word) < 3:
        return []
    found = []
    spellings = {word.lower().encode(), word.capitalize().encode()}
    for language in lazy.localedata.locale_identifiers():
        if "_" not in language and _has_word(language, spellings):
            found.append(language)
    return found


def _has_word(language: str, spellings: set[bytes]) -> bool:
    data = Path(lazy.localedata.resolve_locale_filename(language)).read_bytes()
    for word in map(re.escape, spellings):
        # The word comes first, for speed. In Babel's pickles, `q` or `r` can follow a text.
        if re.search(rb"%b(?<![a-z]%b)[^a-ps-z]" % (word, word), data):
            return True
    return False


def _words_for_quarter(language: str) -> set[str]:
    """Return the words that the names of most quarters share, such as `negyedev`."""
    names = " ".join(lazy.babel_dates.get_quarter_names("wide", "format", language).values())
    words = Counter(_WORD_OF_ANY_SCRIPT.findall(_without_accents(names)))
    return {word for word in words if words[word] >= 3 and len(word.encode()) >= 3}


def _month_names(language: str) -> set[tuple[str, int]]:
    """Return each name with its month, in full and abbreviated."""
    names = {("mrz", 3)} if language == "de" else set()  # Excel's spelling, which Babel lacks.
    for width, context in product(("wide", "abbreviated"), ("format", "stand-alone")):
        for month, name in lazy.babel_dates.get_month_names(width, context, language).items():  # type: ignore[arg-type]
            names.add((_without_accents(name), month))
    return names


@cache
def _month_words(language: str) -> set[tuple[str, int]]:
    """Return each word of a month's names with its month, whole and cut to three letters."""
    words = set()
    for name, month in _month_names(language):
        for word in _WORD.findall(name):
            words |= {(word, month), (word[:3], month)}
    return words


def _without_accents(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.upper().lower()))
