"""Find the columns that tell time."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from sources.tables import words
from sources.tables.cells import Array, matches
from sources.tables.grid import Grid, Kind
from sources.tables.spellings import SERIAL

MAX_HEADER_ROWS = 200


@dataclass(frozen=True)
class Axis:
    """A column of dates."""

    column: int
    top: int
    """The first dated row; headers are above it."""
    dated: Array
    """Which of the grid's rows have a date here."""
    headers: list[str]
    spelled: bool
    distinct: int

    @property
    def may_be_periods(self) -> bool:
        return not words.says(words.NOT_A_PERIOD, self.headers[-1:])

    @property
    def named(self) -> bool:
        return words.says(words.TIME, self.headers)

    @property
    def rank(self) -> tuple[bool, bool, bool, bool, int]:
        named_dates = self.named and self.spelled
        varies = self.distinct > 1 or self.named
        return self.may_be_periods, varies, named_dates, self.spelled or self.named, self.distinct


def find_axes(grid: Grid) -> list[Axis]:
    """Every column of dates that has figures beside it."""
    figures = grid.kinds >= Kind.NUMBER
    beside = figures.sum(axis=1, dtype=np.int32)
    width = MAX_HEADER_ROWS if grid.turned else grid.codes.shape[1]
    kinds = grid.kinds[:, :width]
    likely = 2 * np.isin(kinds, (Kind.DATE, Kind.NUMERIC_DATE)).sum(0) > figures[:, :width].sum(0)
    likely[:20] = True  # Day counts, which only a header marks as dates.
    found = (_axis(grid, int(n), beside > figures[:, n]) for n in np.flatnonzero(likely))
    return [axis for axis in found if axis]


def _axis(grid: Grid, column: int, has_figures: Array) -> Axis | None:
    kinds = grid.kinds[:, column]
    dated = (kinds == Kind.DATE) | (kinds == Kind.NUMERIC_DATE)
    plain = np.flatnonzero(kinds == Kind.NUMBER)
    if plain.size and words.says(words.TIME, headers_above(grid, int(plain[0]), column)[-1:]):
        dated[plain] = matches(grid.texts.take(grid.codes[plain, column]), SERIAL)
    if not (dated & has_figures).any():
        return None
    top = int((dated & has_figures).argmax())
    run = np.flatnonzero(~dated[:top] & (grid.kinds[:top] > Kind.MISSING).any(axis=1))
    start = run[-1] + 1 if run.size else 0  # Dates may begin before the figures do.
    top = int(start + dated[start:].argmax())
    dated[:top] = False
    if dated.sum() <= (kinds[top:][~dated[top:]] == Kind.NUMBER).sum():
        return None
    codes = pd.unique(grid.codes[dated, column])
    spelled = bool((kinds[dated] == Kind.DATE).any())
    axis = Axis(column, top, dated, headers_above(grid, top, column), spelled, len(codes))
    return axis if spelled or axis.named or _counts_time(grid.texts.take(codes)) else None


def headers_above(grid: Grid, top: int, column: int) -> list[str]:
    return list(filter(None, grid.line(slice(max(0, top - MAX_HEADER_ROWS), top), column)))


def _counts_time(texts: pa.Array) -> bool:
    """Whether numbers such as 1990 step as dates do, rather than wander as data does."""
    numbers = np.array([int(re.split(r"\D", text)[0]) for text in texts.to_pylist()])
    steps = np.diff(numbers)
    in_order = steps.size > 0 and bool((steps > 0).all() or (steps < 0).all())
    steady = (np.abs(steps) == 1).mean() > 0.6 if steps.size else False
    return bool(steady or (in_order and (numbers.min() > 9999 or (steps % 5 == 0).all())))
