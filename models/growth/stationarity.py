"""Whether a series needs differencing."""

import warnings

import pandas as pd


def has_unit_root(values: pd.Series, significance: float = 0.05) -> bool:
    """Whether the augmented Dickey-Fuller test fails to reject one."""
    from statsmodels.tsa.stattools import adfuller

    known = values.dropna().to_numpy()
    if known.std() < 1e-9:
        return False
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return bool(adfuller(known, maxlag=min(4, len(known) // 8))[1] > significance)
