"""From a file's bytes to the series that the user asked for."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np
import pandas as pd

from sources.base import SourceError, listing, quote
from sources.read_options import Frequency, ReadOptions
from sources.tables.date_columns import Orientation, orientations
from sources.tables.file_formats import read_sheets
from sources.tables.headers import SERIES_FACTS, says
from sources.tables.layout import find_blocks
from sources.tables.left_out import account_for_figures
from sources.tables.series import read_series
from sources.tables.sheet import Sheet
from sources.tables.unpivot import Candidate, unpivot, values_postdate_vintages
from sources.tables.year_by_month import refuse_undated_months

_PERIODS = "days, weeks, months, quarters or years"
_NOTES_SHEET = "(table of )?contents|(foot)?notes?|read me|metadata.*"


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
        sheets = _dated_sheets(dict(read_sheets(data, options)))
        title = _choose_sheet(sheets, options)
        if title:
            where += f", sheet {quote(title)}"
        offered = _candidates(sheets[title], PurePath(name).stem, options)
        return _table(_choose_series(offered, options), title, options)
    except SourceError as error:
        raise SourceError(f"{where}: {error}") from error


def _dated_sheets(every: dict[str, Sheet]) -> dict[str, list[Orientation]]:
    """Return the ways in which time may run in each sheet that has dates. One of them must."""
    sheets = {}
    for title, sheet in every.items():
        ways = orientations(sheet)
        if ways:
            sheets[title] = ways
    if not sheets:
        for sheet in every.values():
            refuse_undated_months(sheet, years=0)
        fault = f"found no column or row of dates with numbers beside it. It reads {_PERIODS}"
        advice = "Head the dates 'date' and write them like 2024-03-31, 2024-03, 2024Q1 or 2024."
        raise SourceError(f"{fault}, not half-years or fiscal years. {advice}")
    return sheets


def _choose_sheet(sheets: dict[str, list[Orientation]], options: ReadOptions) -> str:
    """Return the only sheet that has data, or else the only one that has the series asked for."""
    found = [title for title in sheets if not _holds_notes(title, sheets[title])] or list(sheets)
    several = SourceError(f"several sheets hold data. Pick one with --sheet: {listing(found)}.")
    if len(found) > 1 and options.column:
        found = [title for title in found if _has_series(sheets[title], options.column, options)]
    if len(found) != 1:
        raise several
    return found[0]


def _holds_notes(title: str, ways: list[Orientation]) -> bool:
    """Return whether a sheet only describes data, as a list of series with their spans does."""
    describes, most_dates = says("cover|about|structure", title), 0
    for _, columns in ways:
        for column in columns:
            if says(SERIES_FACTS, *column.above[-1:]):
                describes = True
            else:
                most_dates = max(most_dates, column.distinct)
    return says(_NOTES_SHEET, title) or (describes and most_dates <= 2)


def _has_series(ways: list[Orientation], wanted: str, options: ReadOptions) -> bool:
    """Return whether a sheet has the series. One that cannot be read has it if it has its label."""
    try:
        return bool(_matching(_candidates(ways, "", options), wanted))
    except SourceError:
        return _parts(wanted) <= _parts(*ways[0][0].texts.flat)


def _candidates(ways: list[Orientation], stem: str, options: ReadOptions) -> list[Candidate]:
    for way in ways:
        offered: list[Candidate] = []
        for block in find_blocks(way, options):
            offered += unpivot(block, stem, options)
        if len(ways) == 1 or not values_postdate_vintages(offered):
            return offered
    advice = "Save it with the columns series, period, vintage, value."
    raise SourceError(f"its dates do not show which are periods and which vintages. {advice}")


def _choose_series(offered: list[Candidate], options: ReadOptions) -> list[Candidate]:
    found = _matching(offered, options.column) if options.column else offered
    names = listing(each.name for each in found or offered)
    if not found:
        wanted = f"{quote(options.column or '')} with values for {_PERIODS}"
        raise SourceError(f"it has no series {wanted}. Set --column to one of {names}.")
    if len(found) > 1 and (options.column or options.series):
        which = f" that match {quote(options.column)}" if options.column else ""
        raise SourceError(f"it has {len(found):,} series{which}. Pick one with --column: {names}.")
    if len({each.name for each in found}) < len(found):
        raise SourceError(f"two of its series have one name, among {names}. Rename one.")
    return found


def _matching(offered: list[Candidate], wanted: str) -> list[Candidate]:
    """Return the series that match by name, else by a label, else by labels joined by commas."""
    return (
        [each for each in offered if each.name == wanted]
        or [each for each in offered if _fold(each.name) == _fold(wanted)]
        or [each for each in offered if _fold(wanted) in map(_fold, each.labels)]
        or [each for each in offered if _parts(wanted) <= _parts(each.name, *each.labels)]
    )


def _fold(text: str) -> str:
    return " ".join(text.casefold().split())


def _parts(*labels: str) -> set[str]:
    """Return the comma-separated parts of labels, less a footnote mark such as (2)."""
    return set(map(_fold, re.sub(r"\(\d\)|:", "", ",".join(labels)).split(",")))


def _table(chosen: list[Candidate], title: str, options: ReadOptions) -> Table:
    notes = []
    if title:
        notes.append(f"Read sheet {quote(title)}.")
    if options.column:
        notes.append(f"Picked {quote(chosen[0].name)}.")
    for each in chosen:
        notes += each.notes
    notes += account_for_figures(chosen, picked=options.column is not None)
    frequencies, entries = zip(*read_series(chosen, options, notes), strict=True)
    names = [options.series or each.name for each in chosen]
    columns = {"series": pd.array(names, dtype="str").repeat(list(map(len, entries)))}
    for field, dtype in (("period", "M8[us]"), ("vintage", "M8[us]"), ("value", "f8")):
        columns[field] = np.concatenate([each[field] for each in entries], dtype=dtype)
    rows, named = pd.DataFrame(columns, copy=False), dict(zip(names, frequencies, strict=True))
    return Table(rows, named, not chosen[0].block.changes_only, tuple(dict.fromkeys(notes)))
