"""Past downturns in a quarterly level."""

from itertools import groupby

import numpy as np
import pandas as pd


def downturns(levels: pd.Series) -> pd.DataFrame:
    """Return each spell below the running peak that holds two or more falls in a row."""
    below = levels < levels.cummax()
    falls = levels.diff() < 0
    rows = []
    for _, spell in levels[below].groupby((~below).cumsum()):
        peak, trough, back = spell.index[0] - 1, spell.idxmin(), spell.index[-1] + 1
        longest = max(
            (len(list(run)) for fell, run in groupby(falls[spell.index]) if fell), default=0
        )
        if longest >= 2:
            rows.append(
                {
                    "peak": str(peak),
                    "trough": str(trough),
                    "depth %": 100 * (spell.min() / levels.cummax()[trough] - 1),
                    "longest run of falls": longest,
                    "quarters from trough to recovery": (
                        (back - trough).n if back in levels.index else np.nan
                    ),
                }
            )
    return pd.DataFrame(rows)
