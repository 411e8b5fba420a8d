"""Which of a calendar's entries belong to a release, judged by their titles."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

from sources.errors import SourceError, listing, quote

_MONTH = (
    r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_DETAIL = re.compile(
    rf"[,;:]| ?\(| [-\u2013\u2014] | (?:for|{_MONTH}|q[1-4]|\d\w*)\b", re.IGNORECASE
)
"""What follows a release's name in a title: its period, or which estimate it is."""
_LONGEST_TITLE = 300


def titles_of(name: str | None, titles: Iterable[str]) -> set[str]:
    """Return the titles that are `name` in any letter case, alone or with a period or a remark.

    So "Employment Situation" takes "Employment Situation for May 2026", and leaves "Employment
    Situation of Veterans". With no name, every title must be of the same release.
    """
    releases = {title: _release_in(title) for title in titles}
    names = sorted(set(releases.values()))
    if not names:
        raise SourceError("it lists no dates.")
    if name is not None and not any(names):
        raise SourceError("its entries have no names. Name them, or leave out name.")
    if name is None:
        if len(set(map(_fold, names))) > 1:
            raise SourceError(f"it lists several releases. Set name to one of {listing(names)}.")
        return set(releases)
    wanted, found = _fold(name), set()
    for title in releases:
        rest = _fold(title).removeprefix(wanted)
        if _fold(title).startswith(wanted) and (not rest or _DETAIL.match(rest)):
            found.add(title)
    if not found:
        names.sort(key=lambda each: -SequenceMatcher(None, wanted, _fold(each)).ratio())
        raise SourceError(
            f"it lists no release {quote(name)}. Set name to one of {listing(names, most=20)}."
        )
    return found


def _release_in(title: str) -> str:
    title = " ".join(title[:_LONGEST_TITLE].split())
    return _DETAIL.split(title, maxsplit=1)[0] or title


def _fold(text: str) -> str:
    return " ".join(text.casefold().split()).removeprefix("the ")
