"""Taking runs from a series of growth rates, and the small statistics that models make of them."""

import warnings

import numpy as np
import pandas as pd

from models.base import Floats, ModelError

UNIT_ROOT_LEVEL = 0.05


def latest(growth: pd.Series, periods: int) -> np.ndarray:
    """The last `periods` growth rates, with any missing one taken from its neighbours."""
    if growth.count() < periods:
        raise ModelError(f"the model reads {periods} periods of growth, and fewer are known")
    return np.asarray(growth.interpolate(limit_direction="both").iloc[-periods:])


def windows(growth: pd.Series, length: int) -> np.ndarray:
    """Every run of `length` consecutive periods with none missing, one to a row, oldest first."""
    if len(growth) < length:
        return np.empty((0, length))
    runs = np.lib.stride_tricks.sliding_window_view(growth.to_numpy(), length)
    return np.asarray(runs[~np.isnan(runs).any(axis=1)])


def least_squares(x: Floats, y: Floats) -> tuple[float, Floats]:
    """The intercept and the slopes."""
    solution = np.linalg.lstsq(np.column_stack([np.ones(len(x)), x]), y)[0]
    return float(solution[0]), solution[1:]


def has_unit_root(values: pd.Series) -> bool:
    """Whether the augmented Dickey-Fuller test fails to reject one."""
    from statsmodels.tsa.stattools import adfuller

    known = values.dropna().to_numpy()
    if known.std() < 1e-9:
        return False
    with warnings.catch_warnings(action="ignore"):
        return bool(adfuller(known, maxlag=min(4, len(known) // 8))[1] > UNIT_ROOT_LEVEL)
