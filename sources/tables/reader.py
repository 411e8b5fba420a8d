"""From a file's bytes to the series that the user asked for."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np
import pandas as pd

from sources.base import SourceError, listing, quote
from sources.read_options import Frequency, ReadOptions
from sources.tables.formats import read_sheets
from sources.tables.layout import find_blocks
from sources.tables.series import read_series
from sources.tables.timeline import Orientation, orientations
from sources.tables.unpivot import Candidate, foretells, unpivot


@dataclass(frozen=True)
class Table:
    rows: pd.DataFrame
    """`series, period, vintage, value`, with no key twice and each series in time order.

    A period is its first day. A vintage is naive UTC, or NaT where the file has none. A value is
    NaN only where a table of changes withdraws it.
    """
    frequencies: Mapping[str, Frequency]
    complete: bool
    """Whether each vintage is a whole series, rather than the changes since the one before."""
    notes: tuple[str, ...]
    """What was understood or skipped, for printing."""


def read_table(data: bytes, name: str, options: ReadOptions) -> Table:
    """Read the file called `name`, or raise a `SourceError` that names the cause and the fix."""
    where = name
    try:
        sheets = {title: orientations(sheet) for title, sheet in read_sheets(data, options)}
        title = _choose_sheet({title: ways for title, ways in sheets.items() if ways}, options)
        where = f"{name}, sheet {quote(title)}" if title else name
        offered = _candidates(sheets[title], PurePath(name).stem, options)
        return _table(_choose_series(offered, options), title, options)
    except SourceError as error:
        raise SourceError(f"{where}: {error}") from error


def _choose_sheet(sheets: dict[str, list[Orientation]], options: ReadOptions) -> str:
    """The only sheet that has dates, or else the only one that has the series asked for."""
    if not sheets:
        raise SourceError(
            "found no column or row of dates with numbers beside it. Head the dates 'date' and "
            "write them like 2024-03-31, 2024-03, 2024Q1 or 2024."
        )
    several = SourceError(f"several sheets hold data. Pick one with --sheet: {listing(sheets)}.")
    found = list(sheets)
    if len(found) > 1 and (column := options.column):
        try:
            found = [t for t in found if _matching(_candidates(sheets[t], "", options), column)]
        except SourceError as error:
            raise several from error
    if len(found) != 1:
        raise several
    return found[0]


def _candidates(ways: list[Orientation], stem: str, options: ReadOptions) -> list[Candidate]:
    for way in ways:
        blocks = find_blocks(way, options)
        offered = [each for block in blocks for each in unpivot(block, stem, options)]
        if len(ways) == 1 or not foretells(offered):
            return offered
    raise SourceError(
        "its dates do not show which are periods and which vintages. "
        "Save it with the columns series, period, vintage, value."
    )


def _choose_series(offered: list[Candidate], options: ReadOptions) -> list[Candidate]:
    found = _matching(offered, options.column) if options.column else offered
    names = listing(each.name for each in found or offered)
    if not found:
        raise SourceError(
            f"it has no series {quote(options.column or '')} with values. "
            f"Set --column to one of {names}."
        )
    if len(found) > 1 and (options.column or options.series):
        narrowed = f" that match {quote(options.column)}" if options.column else ""
        raise SourceError(
            f"it has {len(found):,} series{narrowed}. Pick one with --column: {names}."
        )
    if len({each.name for each in found}) < len(found):
        raise SourceError(f"two of its series have one name, among {names}. Rename one.")
    return found


def _matching(offered: list[Candidate], wanted: str) -> list[Candidate]:
    """By name; failing that by any label; failing that by comma-separated parts of labels."""

    def fold(text: str) -> str:
        return " ".join(text.casefold().split())

    def parts(*labels: str) -> set[str]:
        return {fold(part) for label in labels for part in label.split(",")}

    return (
        [each for each in offered if each.name == wanted]
        or [each for each in offered if fold(each.name) == fold(wanted)]
        or [each for each in offered if fold(wanted) in map(fold, each.labels)]
        or [each for each in offered if parts(wanted) <= parts(each.name, *each.labels)]
    )


def _table(chosen: list[Candidate], title: str, options: ReadOptions) -> Table:
    notes = [f"Read sheet {quote(title)}."] if title else []
    notes += [f"Picked {quote(chosen[0].name)}."] if options.column else []
    notes += [note for each in chosen for note in each.notes]
    frequencies, entries = zip(*read_series(chosen, options, notes), strict=True)
    names = [options.series or each.name for each in chosen]
    columns = {"series": pd.array(names, dtype="str").repeat(list(map(len, entries)))}
    for field, dtype in (("period", "M8[us]"), ("vintage", "M8[us]"), ("value", "f8")):
        columns[field] = np.concatenate([each[field] for each in entries], dtype=dtype)
    return Table(
        pd.DataFrame(columns, copy=False),
        dict(zip(names, frequencies, strict=True)),
        complete=not chosen[0].block.changes_only,
        notes=tuple(dict.fromkeys(notes)),
    )
