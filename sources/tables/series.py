"""The chosen cells become series: one frequency each, and one value to a period and vintage."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sources.base import SourceError, quote
from sources.read_options import Frequency, ReadOptions
from sources.tables.dates import DAY, MONTH, QUARTER, YEAR
from sources.tables.layout import Block
from sources.tables.numbers import decimal_mark, read_numbers
from sources.tables.sheet import Array, Kind
from sources.tables.unpivot import SECTION, Candidate
from sources.tables.year_by_month import SEVERAL_SERIES

_MONTHS = {"daily": DAY, "weekly": DAY, "monthly": MONTH, "quarterly": QUARTER, "annual": YEAR}


def read_series(
    chosen: list[Candidate], options: ReadOptions, notes: list[str]
) -> Iterator[tuple[Frequency, Array]]:
    """Yield each series' frequency, and its entries in order of period and vintage."""
    _fill_values(chosen, options)
    ends = _validity_ends(chosen[0].block)
    for each in chosen:
        frequency, entries = _of_one_frequency(each, options.frequency, notes)
        _check_one_measure(each, entries["row"])
        _check_one_unit(each, entries[entries["present"]])
        if _MONTHS[frequency]:
            months = entries["period"].astype("M8[M]")
            entries["period"] = months - months.view(np.int64) % _MONTHS[frequency]
        entries = _without_repeats(each, frequency, entries, notes)
        if ends is not None:
            entries = _with_lapses(entries, ends)
        yield frequency, entries


def _validity_ends(block: Block) -> Array | None:
    """Return the last day on which each row's value stood, if the table has a column for it."""
    if block.valid_until is None:
        return None
    texts = block.sheet.texts[:, block.valid_until]
    ends = pd.to_datetime(texts, format="ISO8601", errors="coerce").to_numpy("M8[us]")
    # The latest end in the file is that of the download, not of a value. NaT sorts last.
    return np.where(ends >= np.sort(ends[block.periods.rows])[-1], np.datetime64("NaT"), ends)


def _fill_values(chosen: list[Candidate], options: ReadOptions) -> None:
    """Read the values of all the series together, so that they share one decimal mark."""
    block, sheet = chosen[0].block, chosen[0].block.sheet
    places = []
    for each in chosen:
        present = each.entries["present"]
        places.append((each.entries["row"][present], each.entries["column"][present]))
    rows, columns = np.hstack(places)
    wrong = np.flatnonzero(sheet.kinds[rows, columns] < Kind.NUMBER)
    if wrong.size:
        reason = "is not a number. Correct or empty it, or pick another series with --column."
        raise sheet.refusal(rows[wrong[0]], columns[wrong[0]], reason)
    cells, body = sheet.cells(rows, columns), np.ix_(block.periods.rows, block.values)
    values = read_numbers(cells, options.decimal or decimal_mark(cells, sheet, body))
    for each, (own, _) in zip(chosen, places, strict=True):
        each.entries["value"][each.entries["present"]] = values[: len(own)]
        values = values[len(own) :]


def _of_one_frequency(
    series: Candidate, asked: Frequency | None, notes: list[str]
) -> tuple[Frequency, Array]:
    """Return a frequency and its entries. Where frequencies are mixed, the finest is kept."""
    # In a table of changes, a missing value is a withdrawal.
    entries = series.entries[series.entries["present"] | series.block.changes_only]
    starts, months, name = entries["period"], entries["months"], quote(series.name)
    lengths = np.unique(months)
    if asked:
        usable = lengths[lengths <= _MONTHS[asked]]
        if not usable.size:
            raise SourceError(f"{name} has no {asked} values. Change or leave out --frequency.")
        frequency, keep = asked, months == usable[-1]
    else:
        dated = entries
        if len(lengths) == 1 and len(np.unique(starts)) < 3:  # Too few to show a spacing.
            dated = series.entries  # The rows without a value show the spacing too.
        found = []
        for length in lengths:
            days = np.unique(dated["period"][dated["months"] == length])
            found.append(_frequency(name, days, length))
        frequency = found[0]
        keep = np.isin(months, lengths[np.array(found) == frequency])
        if not keep.all() and len(np.unique(starts[keep])) == 1:
            advice = "Write them alike, or choose with --frequency."
            raise SourceError(f"{name} has {starts[keep][0]} written unlike the rest. {advice}")
        if list(lengths) == [DAY] and len(days) == 1:
            notes.append(f"One date is taken as {frequency}; --frequency changes that.")
    if not keep.all():
        notes.append(f"Kept the {frequency} values only; --frequency picks others.")
    return frequency, entries[keep]


def _check_one_measure(series: Candidate, rows: Array) -> None:
    """Refuse a series that runs on past a heading such as `Percent change`."""
    headings = series.block.headings
    if headings.size and SECTION not in series.keys:
        first, last = np.searchsorted(headings[:, 0], [rows.min(), rows.max()], side="right")
        if first < last:
            fault = f"is a heading within {quote(series.name)}, so the figures after it may measure"
            advice = "If they do, move them to their own sheet or file. If not, remove the heading."
            row, column = headings[first]
            raise series.block.sheet.refusal(row, column, f"{fault} something else. {advice}")


def _check_one_unit(series: Candidate, entries: Array) -> None:
    """Refuse a series whose column of units changes, other than from one vintage to the next."""
    block, sheet = series.block, series.block.sheet
    for column in block.units:
        stated = entries[sheet.kinds[entries["row"], column] > Kind.MISSING]
        units = sheet.texts[stated["row"], column]
        # Above dates that run across, a line with gaps is a title that commas have split.
        if len(set(units)) < 2 or (sheet.turned and len(stated) < len(entries)):
            continue
        first = pd.Series(units).groupby(stated["vintage"].view(np.int64)).transform("first")
        changed = np.flatnonzero(_plain(pd.Series(units)) != _plain(first))
        if changed.size:
            fault = f"changes the unit of {quote(series.name)} from {quote(first[changed[0]])}."
            advice = "Give each unit its own series, or write one unit the same way throughout."
            raise sheet.refusal(stated["row"][changed[0]], column, f"{fault} {advice}")


def _plain(units: pd.Series) -> pd.Series:
    """Return units without the differences of spelling that do not change their meaning."""
    return units.str.normalize("NFKC").str.casefold().str.replace(r"\s|\.$", "", regex=True)


def _frequency(name: str, days: Array, length: int) -> Frequency:
    if length >= QUARTER:
        return "annual" if length == YEAR else "quarterly"
    months = days.astype("M8[M]")
    day_of_month = (days - months).astype(int)
    if len(days) == 1:
        return "daily" if day_of_month[0] else "monthly"
    gaps = np.diff(days).astype(int)
    if np.median(gaps) < 26:
        return "weekly" if np.median(gaps) >= 6 and (gaps % 7 == 0).mean() >= 0.5 else "daily"
    steps = np.diff(months).astype(int)
    if not steps.all() or np.ptp(day_of_month) > 7:
        odd = np.abs(day_of_month - np.median(day_of_month)).argmax()
        advice = "Set --frequency: daily keeps each date, monthly moves it to the month's start."
        raise SourceError(f"{name} has unevenly spaced dates, such as {days[odd]}. {advice}")
    if steps.min() > YEAR and steps.min() % QUARTER:
        fault = f"{name} has dates {steps.min()} months apart, as fiscal years like 2009-10 would"
        raise SourceError(f"{fault} be. Label each with one year, or set --frequency.")
    step = int(np.gcd.reduce(steps))
    if step % QUARTER:
        return "monthly"
    return "quarterly" if step % YEAR else "annual"


def _without_repeats(series: Candidate, frequency: str, entries: Array, notes: list[str]) -> Array:
    entries = entries[np.lexsort((entries["vintage"].view(np.int64), entries["period"]))]
    again = (np.diff(entries["period"]) == 0) & (np.diff(entries["vintage"].view(np.int64)) == 0)
    for n in np.flatnonzero(again):
        a, b = entries[n : n + 2]
        if a["value"] != b["value"] and (a["present"] or b["present"]):
            first, second = (series.block.sheet.address(e["row"], e["column"]) for e in (a, b))
            fault = f"give {quote(series.name)} two {frequency} values for {a['period']}"
            advice = "Remove one, or tell them apart in a column headed series or vintage."
            if series.block.sheet.turned and a["months"] < series.block.periods.dates.months.min():
                advice = SEVERAL_SERIES
            raise SourceError(f"cells {first} and {second} {fault}. {advice}")
    if again.any():
        notes.append("Values that are given twice count once.")
    return np.asarray(entries[np.append(True, ~again)])


def _with_lapses(entries: Array, ends: Array) -> Array:
    """Add a withdrawal on the day after a value's validity ends, if no other value follows it."""
    following = ends[entries["row"]] + np.timedelta64(1, "D")
    replaced = (np.diff(entries["period"]) == 0) & (entries["vintage"][1:] <= following[:-1])
    lapsed = np.flatnonzero(~np.append(replaced, False) & entries["present"] & ~np.isnat(following))
    withdrawals = entries[lapsed]
    withdrawals["vintage"], withdrawals["value"] = following[lapsed], np.nan
    return np.insert(entries, lapsed + 1, withdrawals)
