"""Reads vintage dates, from a column or from headers such as GDPC1_20240125."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from sources.read_options import ReadOptions
from sources.tables.cell_patterns import DATE
from sources.tables.dates import DAY, NOT_A_DATE, read_dates
from sources.tables.sheet import Array, Cells, matches

# A year alone is left out: GDP_2015 is more often a base year than a vintage.
_LABEL = rf"(|.*?[^\d])[ _(]*({DATE}|\d{{8}}|\d{{6}})\)?"
_LONGEST_LABEL = 200


def series_in_vintage_headers(headers: Array) -> list[str] | None:
    """Return each column's series, if every header names a vintage. The quick tests come first."""
    if not (matches(headers, r".*\d.*\d.*").all() and matches(headers, _LABEL).all()):
        return None
    names, days = zip(*map(_split, headers), strict=True)
    columns = Counter(names)
    for name, day in zip(names, days, strict=True):
        if not day or (columns[name] == 1 and not re.fullmatch(r"\d{4}-?\d\d-?\d\d", day)):
            return None
    return list(names)


def read_vintages(cells: Cells, options: ReadOptions, notes: list[str]) -> Array:
    """Return naive UTC for each cell. A month or a quarter counts from its last day."""
    if matches(cells.texts, r"\d{4}-\d\d-\d\d(?:[t ].*)?").all():
        return _moments(cells, list(cells.texts), "ISO8601")
    texts = np.array([_split(text)[1] or text for text in cells.texts], object)
    year_month = not options.dates and matches(texts, r"(19|20)\d\d(0[1-9]|1[0-2])").all()
    if matches(texts, r"\d{6}").all() and not year_month:  # Such as ADS_INDEX_123118.
        texts = np.array([f"{text[:2]}/{text[2:4]}/{text[4:]}" for text in texts], object)
    dates = read_dates(replace(cells, texts=texts), options)
    notes += dates.notes
    if (dates.months != DAY).any():
        notes.append("A vintage that names no day is dated on the last day that it covers.")
    ends = (dates.starts.astype("M8[M]") + dates.months).astype("M8[D]") - 1
    days = np.where(dates.months == DAY, dates.starts, ends)
    times = dates.times or [""] * len(days)
    moments = [f"{day} {time}".strip().upper() for day, time in zip(days, times, strict=True)]
    return _moments(cells, moments, "mixed")


def _split(label: str) -> tuple[str, str]:
    """Return the series and the date, if any, in a label like GDPC1_20240125 or ROUTPUT65Q4."""
    found = len(label) <= _LONGEST_LABEL and re.fullmatch(_LABEL, label, re.IGNORECASE)
    return (found[1].strip(" _-("), found[2]) if found else (label, "")


def _moments(cells: Cells, texts: list[str], form: str) -> Array:
    moments = pd.to_datetime(texts, format=form, utc=True, errors="coerce")
    cells.refuse(moments.isna(), NOT_A_DATE)
    return np.asarray(moments.tz_localize(None).to_numpy("M8[us]")[cells.codes])
