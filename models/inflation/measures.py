"""A month's 80% range, its change on the year and its quarter's rate."""

from collections.abc import Mapping

import numpy as np

from models.inflation.aggregation import Path, Shares
from models.inflation.prices import QUARTER, YEAR, Months
from models.periods import annualise

NORMAL_80 = 1.2816
FIRST_RELEASE_WIDENING = 1.1
"""Errors are measured on revised history, which is smoother than first releases are."""
ABSENT_WIDENING = 0.12
"""The share added for an absent input, on top of the larger errors made without it."""


def range_reach(paths: Mapping[str, Path], weights: Shares, month: int, absent_count: int) -> float:
    """Return half the width of the 80% range, from the errors of all that is not yet published."""
    variance = 0.0
    for id, weight in weights.items():
        if month > paths[id].prices.last:
            variance += weight**2 * paths[id].own_variance(month)
    widening = FIRST_RELEASE_WIDENING * (1 + ABSENT_WIDENING * np.sqrt(absent_count))
    return float(NORMAL_80 * widening * np.sqrt(variance))


def longer_rates(path: Path, months: Months, month: int) -> dict[str, float]:
    """Return a month's change on the year, and its quarter's annualised rate, in percent."""
    levels, last = path.prices.levels.copy(), path.prices.last
    levels[last + 1 :] = levels[last] * np.cumprod(1 + path.changes[last + 1 :] / 100)
    start = months.quarter_start(month)
    quarter = levels[start : start + QUARTER].sum() / levels[start - QUARTER : start].sum()
    return {
        "yearly": float(100 * (levels[month] / levels[month - YEAR] - 1)),
        "quarter_annualised": float(annualise(100 * np.log(quarter))),
    }
