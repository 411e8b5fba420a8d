"""Whether a new value is the largest move that a series has made."""

import numpy as np
import pandas as pd

MIN_HISTORY = 60


def sets_record(values: pd.Series, new_count: int, is_rate: bool) -> bool:
    """Return whether one of the last `new_count` values moved further than any before them.

    A level that grows sets records in its own units all the time, so it must set one in percent
    too. A rate, or a series that crosses zero, is judged in its own units alone.
    """
    if new_count < 1 or len(values) - new_count < MIN_HISTORY:
        return False
    levels = values.to_numpy(dtype=float)
    scales = [levels]
    if not is_rate and levels.min() > 0:
        scales.append(np.log(levels))
    records = np.ones(new_count, dtype=bool)
    for scale in scales:
        moves = np.abs(np.diff(scale))
        largest = moves[:-new_count].max()
        records &= (moves[-new_count:] > largest) & ~np.isclose(moves[-new_count:], largest)
    return bool(records.any())
