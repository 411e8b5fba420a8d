"""Shapley values from the shap library, for many rows in one call."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Array = NDArray[np.float64]
Predict = Callable[[Array], Array]


def shap_values(predict: Predict, background: Array, rows: Array) -> tuple[float, Array]:
    """The mean prediction over `background`, and each row's SHAP values, which add up to the rest.

    These are `KernelExplainer`'s values with the full background: exact up to 11 inputs, sampled
    with a fixed seed beyond. The explainer is run once, on the game "which inputs are kept", with
    one output for each row, so the model is called on a few large arrays, not many small ones.
    """
    import shap

    background, rows = np.asarray(background, float), np.asarray(rows, float)
    width = rows.shape[1]

    def worth(coalitions: Array) -> Array:
        means = []
        for kept in coalitions.astype(bool):
            mixed = np.where(kept, rows[:, None, :], background[None, :, :])
            means.append(predict(mixed.reshape(-1, width)).reshape(len(rows), -1).mean(axis=1))
        return np.array(means)

    explainer = shap.KernelExplainer(worth, np.zeros((1, width)))
    np.random.seed(0)  # KernelExplainer samples from numpy's global generator.
    values = explainer.shap_values(np.ones(width), l1_reg=False, silent=True)
    return float(np.mean(predict(background))), np.reshape(values, (width, len(rows))).T


def split_change(predict: Predict, before: pd.Series, after: pd.Series) -> pd.Series:
    """Each input's Shapley share of the change in prediction between two rows."""
    shares = pd.Series(0.0, index=after.index)
    if not before.equals(after):
        shares[:] = shap_values(predict, before.to_numpy()[None], after.to_numpy()[None])[1][0]
    return shares.where(before != after, 0.0)
