"""Tells a bad download from a good one, by comparing it with the series already held.

Only shared history is compared, and by medians. So the correction of a few old values gets
through. Single new values are judged in `sources.value_checks`.
"""

import numpy as np
import pandas as pd

FEW_PERIODS = 3
MAX_SHRINKAGE = 1 / 3
MAX_HOLES = 1 / 5
# Short of ten, since a change of unit can come with revisions.
UNIT_CHANGE = 8
# New base years have moved levels by up to 30%.
BASE_CHANGE = 1.5
MIN_PERIODS_TO_IDENTIFY = 24
# The typical difference that a change of scale leaves unexplained, as a share of the series' own
# variation. Real releases of US series have reached 0.4.
MAX_MISFIT = 0.6
MAX_MISFIT_WHEN_RESCALED = 0.2


def suspect(old: pd.Series, new: pd.Series) -> str | None:
    """Return why `new` should be set aside and not replace `old`, or None if it may."""
    old, new = old.dropna().sort_index(), new.dropna().sort_index()
    if old.empty:
        return None
    if new.empty:
        return "it holds no values"
    _, in_old, in_new = np.intersect1d(old.index, new.index, return_indices=True)
    return (
        _cut_short(old, new)
        or _history_gone(old, new, lost=np.delete(old.index.to_numpy(), in_old))
        or _unlike(old.to_numpy()[in_old], new.to_numpy()[in_new])
    )


def _cut_short(old: pd.Series, new: pd.Series) -> str | None:
    if new.index[-1] >= old.index[-1]:
        return None
    return (
        f"it is cut short: it ends on {new.index[-1].date()}, "
        f"and the series held runs to {old.index[-1].date()}"
    )


def _history_gone(old: pd.Series, new: pd.Series, lost: np.ndarray) -> str | None:
    # A rolling window loses early periods too, but keeps its length and has no holes.
    shrunk = len(old) - len(new) > max(FEW_PERIODS, MAX_SHRINKAGE * len(old))
    holed = (lost > new.index.to_numpy()[0]).sum() > max(FEW_PERIODS, MAX_HOLES * len(old))
    if shrunk or holed:
        return f"much of its history is gone: {len(lost):,} of the {len(old):,} periods held"
    return None


def _unlike(old: np.ndarray, new: np.ndarray) -> str | None:
    """Return how two series differ in kind, given their values in the periods that both have."""
    nonzero = (old != 0) & (new != 0)
    ratios = np.abs(new[nonzero] / old[nonzero])
    if len(ratios) < FEW_PERIODS:
        return None
    scale = np.median(ratios)
    factor = max(scale, 1 / scale)
    if factor >= UNIT_CHANGE:
        return (
            f"its history is rescaled, with values {factor:,.0f} times "
            f"{'larger' if scale > 1 else 'smaller'}: a change of unit, or another series"
        )
    # The floor keeps a nearly constant series from making every revision look large.
    variation = max(np.abs(old - np.median(old)).mean(), 0.05 * np.median(np.abs(old)))
    misfit = np.median(np.abs(new / scale - old)) / variation
    limit = MAX_MISFIT if factor <= BASE_CHANGE else MAX_MISFIT_WHEN_RESCALED
    if len(old) >= MIN_PERIODS_TO_IDENTIFY and misfit > limit:
        return "it looks like another series: its history does not follow the one held"
    return None
