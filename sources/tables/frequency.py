"""How often a series is observed, and the first day of each of its periods."""

import numpy as np

from sources.base import SourceError
from sources.read_options import Frequency
from sources.tables.cells import Array
from sources.tables.dates import DAY, MONTH, QUARTER, YEAR

_MONTHS: dict[Frequency, int] = {
    "daily": DAY,
    "weekly": DAY,
    "monthly": MONTH,
    "quarterly": QUARTER,
    "annual": YEAR,
}
_ENOUGH_TO_JUDGE = 3


def settle(
    starts: Array, months: Array, calendar: Array, asked: Frequency | None
) -> tuple[Frequency, Array]:
    """A series' frequency and which of its values have it: the finest, where they are mixed.

    `calendar` has the dates of the rows that the series shares, with or without a value.
    """
    lengths = [int(length) for length in np.unique(months)]
    if asked:
        usable = [length for length in lengths if length <= _MONTHS[asked]]
        if not usable:
            raise SourceError(f"has no {asked} values. Change or leave out --frequency.")
        return asked, months == usable[-1]
    found = {}
    for length in lengths:
        own = np.unique(starts[months == length])
        few = len(own) < _ENOUGH_TO_JUDGE and len(lengths) == 1
        found[length] = _frequency(np.unique(calendar) if few and calendar.size else own, length)
    finest = found[lengths[0]]
    keep = np.isin(months, [length for length in lengths if found[length] == finest])
    if len(np.unique(starts[keep])) == 1 and not keep.all():
        raise SourceError(
            f"has one date, {starts[keep][0]}, written unlike the rest. "
            "Write them alike, or choose with --frequency."
        )
    return finest, keep


def first_days(starts: Array, frequency: Frequency) -> Array:
    length = _MONTHS[frequency]
    if length == DAY:
        return starts
    months = starts.astype("datetime64[M]").astype(np.int64)
    return np.asarray((months - months % length).astype("datetime64[M]").astype("datetime64[D]"))


def _frequency(days: Array, length: int) -> Frequency:
    if length >= QUARTER:
        return "annual" if length == YEAR else "quarterly"
    months = days.astype("datetime64[M]")
    day_of_month = (days - months).astype(int)
    if len(days) == 1:
        return "daily" if day_of_month[0] else "monthly"
    gaps = np.diff(days).astype(int)
    if np.median(gaps) < 26:
        return "weekly" if np.median(gaps) >= 6 and (gaps % 7 == 0).mean() >= 0.5 else "daily"
    steps = np.diff(months).astype(int)
    if not steps.all() or np.ptp(day_of_month) > 7:
        odd = np.abs(day_of_month - np.median(day_of_month)).argmax()
        raise SourceError(
            f"has unevenly spaced dates, such as {days[odd]}. Set --frequency: "
            "daily keeps each date, monthly moves it to the first of its month."
        )
    if steps.min() > YEAR and steps.min() % QUARTER:
        raise SourceError(
            f"has dates {steps.min()} months apart, as fiscal years like 2009-10 would be. "
            "Label each with one year, or set --frequency."
        )
    step = int(np.gcd.reduce(steps))
    return "annual" if step % YEAR == 0 else "quarterly" if step % QUARTER == 0 else "monthly"
