"""What each column beside the dates holds."""

import re
from dataclasses import dataclass

import numpy as np

from sources.base import SourceError
from sources.tables import words
from sources.tables.cells import Array, matches
from sources.tables.grid import Grid, Kind
from sources.tables.headers import Headers
from sources.tables.timeline import Timeline


@dataclass(frozen=True)
class Roles:
    values: Array
    labels: dict[int, str]
    """Columns that may say which series a row belongs to, with their headers."""
    vintage: int | None
    valid_until: int | None


def assign_roles(
    grid: Grid, timeline: Timeline, figures: Array, headers: Headers, asked: str | None
) -> Roles:
    """`figures` are the columns that mostly hold numbers; `asked` is the user's `column`."""
    kinds = grid.kinds[timeline.rows]
    filled, numeric = (kinds != Kind.BLANK).any(axis=0), set(figures)
    free = [int(n) for n in np.flatnonzero(filled) if n not in timeline.columns]
    dated = {n for n in free if (kinds[:, n] == Kind.DATE).any()} - numeric
    repeats = len(timeline.labels.texts) < len(timeline.rows)

    def headed(word: re.Pattern[str]) -> list[int]:
        return [n for n in free if words.says(word, [headers.names[n]])]

    vintage = [n for n in headed(words.VINTAGE) if (kinds[:, n] > Kind.MISSING).any()]
    if repeats:  # Otherwise a release date does not show that the value is the first print.
        vintage += [n for n in headed(words.RELEASE) if n in dated]
    until = headed(words.VALID_UNTIL) if vintage else []
    times = {*vintage, *until, *headed(words.TIME), *dated.intersection(headed(words.NOT_A_PERIOD))}
    keys = headed(words.SERIES) + headed(words.SUBJECT) if repeats else []
    counters = {n for n in figures if _numbers_rows(grid, timeline, n, headers.names[n])}
    values = sorted(numeric.intersection(free) - times - counters - set(keys))
    labels = {n: headers.names[n] for n in sorted(set(free) - times - counters - set(values))}
    named = [n for n in headed(words.VALUE) if n in numeric]
    other_asked = (asked or "").casefold() in {headers.names[n].casefold() for n in values} - {""}
    if named and (len(labels) > 1 or keys or vintage) and not other_asked:
        values = named  # The other numbers of a long table describe the value: its scale, say.
    if not values:
        place = grid.place(timeline.axis.column)
        raise SourceError(f"it has dates in {place} but no values beside them.")
    return Roles(np.array(values), labels, next(iter(vintage), None), next(iter(until), None))


def _numbers_rows(grid: Grid, timeline: Timeline, column: int, header: str) -> bool:
    """A row number or a date code, as written left of the dates by pandas, R and Haver."""
    if column > timeline.axis.column or not re.fullmatch(r"|\..*|#|Unnamed: 0|index", header):
        return False
    return bool(matches(grid.cells(timeline.rows, column).texts, r"\d+").all())
