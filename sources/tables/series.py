"""Turn the chosen cells into rows of period, vintage and value."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from sources.base import SourceError
from sources.read_options import Frequency, ReadOptions
from sources.tables import frequency, numbers
from sources.tables.block import Block
from sources.tables.cells import Array, quote
from sources.tables.choice import Candidate
from sources.tables.grid import Kind


@dataclass(frozen=True)
class Series:
    frequency: Frequency
    periods: Array
    vintages: Array
    values: Array
    notes: list[str]


def read_series(chosen: list[Candidate], options: ReadOptions) -> list[Series]:
    places = [_places(each) for each in chosen]
    rows = np.concatenate([c.block.rows[at[0]] for c, at in zip(chosen, places, strict=True)])
    columns = np.concatenate([c.block.columns[at[1]] for c, at in zip(chosen, places, strict=True)])
    values = _values(chosen[0].block, rows, columns, options)
    split = np.split(values, np.cumsum([len(at[0]) for at in places])[:-1])
    return [_series(*each, options) for each in zip(chosen, places, split, strict=True)]


def has_values(candidate: Candidate) -> bool:
    return candidate.block.changes_only or bool((_kinds(candidate) > Kind.MISSING).any())


def _kinds(candidate: Candidate) -> Array:
    block = candidate.block
    return np.asarray(
        block.grid.kinds[np.ix_(block.rows[candidate.rows], block.columns[candidate.columns])]
    )


def _places(candidate: Candidate) -> tuple[Array, Array]:
    """Positions in the block. In a table of changes, a missing value is a withdrawal."""
    down, across = np.nonzero((_kinds(candidate) > Kind.MISSING) | candidate.block.changes_only)
    return candidate.rows[down].astype(np.int32), candidate.columns[across].astype(np.int32)


def _values(block: Block, rows: Array, columns: Array, options: ReadOptions) -> Array:
    grid = block.grid
    present = grid.kinds[rows, columns] > Kind.MISSING
    cells = grid.cells(rows[present], columns[present])
    is_number = np.ones(len(cells.texts), bool)
    is_number[cells.codes] = grid.kinds[rows[present], columns[present]] >= Kind.NUMBER
    numbers.check_numbers(cells, is_number)
    decimal = options.decimal or numbers.decimal_mark(
        cells, lambda: _numbers_in(block), semicolons=grid.delimiter == ";"
    )
    values = np.full(len(rows), np.nan)
    values[present] = numbers.read_numbers(cells, decimal)
    return values


def _numbers_in(block: Block) -> pa.Array:
    codes = np.unique(block.grid.codes[np.ix_(block.rows, block.columns)])
    return block.grid.texts.take(codes[block.grid.text_kinds[codes] == Kind.NUMBER])


def _series(
    candidate: Candidate, places: tuple[Array, Array], values: Array, options: ReadOptions
) -> Series:
    block = candidate.block
    starts, months, vintages = (
        np.broadcast_to(each, (len(block.rows), len(block.columns)))
        for each in (block.starts, block.months, block.vintages)
    )
    shared = np.ix_(candidate.rows, candidate.columns[: block.starts.shape[1]])
    calendar = starts[shared][months[shared] == months[places].min()]
    try:
        found, keep = frequency.settle(starts[places], months[places], calendar, options.frequency)
    except SourceError as error:
        raise SourceError(f"{quote(candidate.name)} {error}") from None
    notes = [] if keep.all() else [f"Kept the {found} values only; --frequency picks others."]
    if len(np.unique(calendar)) == 1 and not options.frequency and not months[places].any():
        notes.append(f"One date shows no frequency: taken as {found}; --frequency changes it.")
    down, across, values = places[0][keep], places[1][keep], values[keep]
    periods, known = frequency.first_days(starts[down, across], found), vintages[down, across]
    order = np.lexsort((known.view(np.int64), periods))
    down, across, periods, known, values = (
        each[order] for each in (down, across, periods, known, values)
    )
    again = np.append(False, (np.diff(periods) == 0) & (np.diff(known.view(np.int64)) == 0))
    same = (values == np.roll(values, 1)) | (np.isnan(values) & np.isnan(np.roll(values, 1)))
    if (again & ~same).any():
        n = int((again & ~same).argmax())
        a, b = (
            block.grid.address(block.rows[down[i]], block.columns[across[i]]) for i in (n - 1, n)
        )
        raise SourceError(
            f"cells {a} and {b} give {quote(candidate.name)} two {found} values for {periods[n]}. "
            "Remove one, or tell them apart in a column headed series or vintage."
        )
    if again.any():
        notes.append("Values that are given twice count once.")
    series = Series(found, periods[~again], known[~again], values[~again], notes)
    if block.valid_until is None:
        return series
    return _with_lapses(series, block.valid_until[down][~again], block.valid_until)


def _with_lapses(series: Series, until: Array, every_end: Array) -> Series:
    """A value whose validity ends with none to follow it was withdrawn the next day."""
    following = until + np.timedelta64(1, "D")
    replaced = np.append(
        (np.diff(series.periods) == 0) & (series.vintages[1:] <= following[:-1]), False
    )
    # The latest end in the file is that of the download, not of a value.
    horizon = np.sort(every_end)[-1]
    lapsed = np.flatnonzero(
        ~replaced & ~np.isnan(series.values) & ~np.isnat(until) & ~(until >= horizon)
    )
    return replace(
        series,
        periods=np.insert(series.periods, lapsed + 1, series.periods[lapsed]),
        vintages=np.insert(series.vintages, lapsed + 1, following[lapsed]),
        values=np.insert(series.values, lapsed + 1, np.nan),
    )
