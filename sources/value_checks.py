"""Finds single values that have the mark of a slip, such as 36.3 for 3.63.

A large move is not enough. A value is a slip only if the series has never moved so, and it is a
placeholder, a zero, of the wrong sign, or out by a power of ten.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Mark = Literal["placeholder", "zero", "sign", "power_of_ten", "unit"]

MIN_HISTORY = 12
RECENT = 36
"""How many of the latest moves show how calm a series is."""
BEYOND_RECORD = 1.25
FAR_BEYOND_RECORD = 2.0
# How far from an exact power of ten a slip can be, in logs. The least stops short of elevenfold.
MIN_TOLERANCE = 0.08
MAX_TOLERANCE = 0.35
SHOCK_IN_USUAL_MOVES = 3
ZERO_OUT_OF_REACH_IN_MOVES = 5
CALM_IN_MOVES = 10
OTHER_UNIT = 100
PLACEHOLDERS = np.array(
    [99, 99.9, 99.99, 999, 999.9, 999.99, 9999, 9999.9, 9999.99, 99999.9, 99999.99]
    + [10**digits - 1 for digits in range(5, 13)]
)


@dataclass(frozen=True)
class Slip:
    period: pd.Timestamp
    value: float
    mark: Mark
    neighbour: float
    """The last good value before it."""


def find_slips(
    stored: pd.Series | None, download: pd.Series, known: Collection[pd.Timestamp] = ()
) -> list[Slip]:
    """Return the slips among the values that a download adds or changes, oldest first.

    `known` periods are already held back. They are neither judged again nor used as evidence.
    """
    if known:
        download = download.drop(list(known), errors="ignore")
    if len(download) <= MIN_HISTORY:
        return []
    values = download.to_numpy(dtype=float)
    unproven = _unproven(stored, download)
    good = np.ones(len(values), dtype=bool)
    slips, judged_to = [], 0
    for start in np.flatnonzero(unproven & _jumps(values)).tolist():
        if start < max(judged_to, MIN_HISTORY):
            continue
        history = _History(values[:start][good[:start]])
        # A run of slips is judged against the last value before the run.
        for position in range(start, len(values)):
            judged_to = position + 1
            mark = history.mark(values[position], steps=position - start + 1)
            if mark is None or not unproven[position]:
                break
            good[position] = False
            slips.append(Slip(download.index[position], values[position], mark, history.last))
    return slips


def _unproven(stored: pd.Series | None, download: pd.Series) -> Flags:
    """Flag the values that are new, or revised out of recognition."""
    values = download.to_numpy(dtype=float)
    if stored is None:
        # In old history only a lone spike is suspect: a lasting step has proved itself.
        unproven = np.zeros(len(values), dtype=bool)
        unproven[1:-1] = _within(values[2:], values[:-2], factor=2)
        # Nor is a negative value, if the series went on to have others of its size.
        third_lowest = np.partition(values, 2)[2]
        unproven &= ~((2 * third_lowest <= values) & (values < 0))
        unproven[-MIN_HISTORY:] = True
        return unproven | _is_placeholder(values)
    before = stored.reindex(download.index).to_numpy(dtype=float)
    changed: Flags = values != before
    return changed & (~_within(values, before, factor=2) | _is_placeholder(values))


def _jumps(values: Floats) -> Flags:
    """Flag the few values that could bear a mark, so that the rest need no closer look."""
    moves = np.abs(np.diff(values))
    odd = ~_within(values[1:], values[:-1], factor=5) | _is_placeholder(values[1:])
    return np.concatenate([[False], odd & (moves >= np.quantile(moves, 0.75)) & (moves > 0)])


def _within(values: Floats, others: Floats, factor: float) -> Flags:
    with np.errstate(all="ignore"):
        ratios = values / others
    return (ratios > 1 / factor) & (ratios < factor)


def _is_placeholder(values: Floats) -> Flags:
    return np.isin(np.abs(values), PLACEHOLDERS)


def _nearest_power_of_ten(ratio: float) -> tuple[int, float]:
    """Return the power, and how far the ratio is from it in logs."""
    power = round(math.log10(ratio))
    return power, abs(math.log(ratio) - power * math.log(10))


class _History:
    """The good values before a suspect one, and how they have moved."""

    def __init__(self, values: Floats) -> None:
        self.last = float(values[-1])
        self._values = values
        self._moves = np.abs(np.diff(values))

    @cached_property
    def _large_move(self) -> float:
        return float(np.quantile(self._moves, 0.99))

    @property
    def _largest_recent_move(self) -> float:
        return float(self._moves[-RECENT:].max())

    @property
    def _is_index(self) -> bool:
        """Whether it is at home below zero, as an index or a spread is. Bills only dipped there."""
        return bool(self._values.min() < -self._large_move)

    def mark(self, value: float, steps: int) -> Mark | None:
        """Return the mark of a slip, if any, on a value that comes `steps` periods later."""
        if not self._never_moves_to(value):
            return None
        if abs(value) in PLACEHOLDERS:
            return "placeholder"
        if value == 0:
            return "zero"
        if self._is_index:
            return self._mark_on_index(value)
        if value < 0 < self.last and self._cannot_be(value):
            return "sign"
        if value * self.last > 0 and self._is_power_of_ten_away(value, steps):
            return "power_of_ten"
        return None

    def _never_moves_to(self, value: float) -> bool:
        move, record = abs(value - self.last), self._moves.max()
        if self._values.min() <= 0:
            # Near zero a ratio means nothing: bills have gone from 0.01 to 0.10.
            calm = move > CALM_IN_MOVES * self._largest_recent_move
            margin = BEYOND_RECORD if calm else FAR_BEYOND_RECORD
            return bool(record > 0 and move > margin * record)
        if move > BEYOND_RECORD * record:
            return True
        if move <= self._large_move:
            return False
        if value <= 0:
            return True
        ratios, ratio = np.diff(np.log(self._values)), math.log(value / self.last)
        return not BEYOND_RECORD * ratios.min() <= ratio <= BEYOND_RECORD * ratios.max()

    def _mark_on_index(self, value: float) -> Mark | None:
        """Judge a series that crosses zero. There a shock can be any multiple of the last value."""
        sizes = np.abs(self._values)
        if abs(value) > OTHER_UNIT * sizes.max():
            return "unit"
        if value * self.last <= 0 or abs(self.last) < np.median(sizes) / 2:
            return None
        power, error = _nearest_power_of_ten(value / self.last)
        return "power_of_ten" if power and error < MIN_TOLERANCE else None

    def _cannot_be(self, negative: float) -> bool:
        """Return whether a negative value is impossible. Oil's was not: it was falling fast."""
        out_of_reach = self.last > ZERO_OUT_OF_REACH_IN_MOVES * self._largest_recent_move
        return out_of_reach or abs(math.log(-negative / self.last)) < MAX_TOLERANCE

    def _is_power_of_ten_away(self, value: float, steps: int) -> bool:
        power, error = _nearest_power_of_ten(value / self.last)
        if power == 0:
            return False
        usual = float(np.quantile(self._moves[-RECENT - 1 : -1], 0.9))
        tolerance = max(MIN_TOLERANCE, usual / abs(self.last)) * math.sqrt(steps)
        if power != 1:
            # Real shocks have reached tenfold, but not a tenth or a hundredfold.
            return error < min(3 * tolerance, MAX_TOLERANCE)
        return error < min(tolerance, MAX_TOLERANCE) and not self._is_surging(usual)

    def _is_surging(self, usual: float) -> bool:
        """Return whether a shock is under way. Claims rose by a third before they leapt."""
        rise = abs(self.last) - abs(self._values[-2])
        return bool(rise > max(SHOCK_IN_USUAL_MOVES * usual, MIN_TOLERANCE * abs(self.last)))
