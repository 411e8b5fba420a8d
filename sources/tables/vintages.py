"""When each version of a series was known."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from sources.read_options import ReadOptions
from sources.tables.cells import Array, Cells, matches
from sources.tables.dates import DAY, read_dates
from sources.tables.spellings import DATE

# A year alone is left out: GDP_2015 is more often a base year than a vintage.
_LABEL = re.compile(rf"(|.*?[^\d])[ _(]*({DATE}|\d{{8}}|\d{{6}})\)?", re.IGNORECASE)
_LONGEST_LABEL = 200


def split_label(label: str) -> tuple[str, str] | None:
    """The series and the date in a label such as GDPC1_20240125 or ROUTPUT65Q4."""
    found = _LABEL.fullmatch(label) if len(label) <= _LONGEST_LABEL else None
    return (found[1].strip(" _-("), found[2]) if found else None


def vintage_headers(headers: list[str]) -> list[str] | None:
    """Each column's series, if every header names a vintage."""
    split = [split_label(header) for header in headers]
    parts = [part for part in split if part]
    if len(parts) < len(headers):
        return None
    columns = Counter(name for name, _ in parts)
    if all(columns[name] > 1 or re.fullmatch(r"\d{4}-?\d\d-?\d\d", day) for name, day in parts):
        return [name for name, _ in parts]
    return None


def read_vintages(cells: Cells, options: ReadOptions) -> tuple[Array, list[str]]:
    """Naive UTC for each cell, and notes. A month or a quarter counts from its last day."""
    if matches(cells.texts, r"\d{4}-\d\d-\d\d(?:[t ].*)?").all():
        return _moments(cells, cells.texts.to_pandas(), "ISO8601"), []
    texts = [(split_label(text) or ("", text))[1] for text in cells.texts.to_pylist()]
    texts, options = _spell_six_digits(cells, texts, options)
    dates = read_dates(replace(cells, texts=pa.array(texts)), options)
    ends = (dates.starts.astype("datetime64[M]") + dates.months).astype("datetime64[D]") - 1
    days = np.where(dates.months == DAY, dates.starts, ends)
    notes = list(dates.notes)
    if (dates.months != DAY).any():
        notes.append("A vintage that names no day is dated on the last day that it covers.")
    times = dates.times or [""] * len(days)
    moments = [f"{day} {time}".strip().upper() for day, time in zip(days, times, strict=True)]
    return _moments(cells, pd.Series(moments), "mixed"), notes


def _moments(cells: Cells, texts: pd.Series, form: str) -> Array:
    moments = pd.to_datetime(texts, format=form, utc=True, errors="coerce")
    if moments.isna().any():
        raise cells.refusal(moments.isna().argmax(), "is not a date. Write it like 2024-03-31.")
    return np.asarray(moments.dt.tz_localize(None).to_numpy("datetime64[us]")[cells.codes])


def _spell_six_digits(
    cells: Cells, texts: list[str], options: ReadOptions
) -> tuple[list[str], ReadOptions]:
    """Six digits are a year and a month, or a day in whichever order keeps the run sorted."""
    if not all(re.fullmatch(r"\d{6}", text) for text in texts):
        return texts, options
    if not options.dates and all(re.fullmatch(r"(19|20)\d\d(0[1-9]|1[0-2])", t) for t in texts):
        return texts, options
    orders = [options.dates] if options.dates else [o for o in _ORDERS if _sorted(texts, o)]
    if len(orders) != 1:
        raise cells.refusal(0, "does not show the order of its date. Set --dates dmy, mdy or ymd.")
    spelled = [f"{text[:2]}/{text[2:4]}/{text[4:]}" for text in texts]
    return spelled, options.model_copy(update={"dates": orders[0]})


_ORDERS = {"dmy": "%d%m%y", "mdy": "%m%d%y", "ymd": "%y%m%d"}


def _sorted(texts: list[str], order: str) -> bool:
    days = pd.to_datetime(texts, format=_ORDERS[order], errors="coerce")
    return bool(days.is_monotonic_increasing or days.is_monotonic_decreasing) and not days.hasnans
