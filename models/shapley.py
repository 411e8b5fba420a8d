"""Shapley values for many rows in one call, equal to those of shap's `KernelExplainer`.

The game is "which inputs are kept", with one outcome for each row, so the model is called on a
few large arrays, not many small ones.
"""

from collections.abc import Callable
from functools import cache
from itertools import product
from math import comb

import numpy as np
from numpy.typing import NDArray

from models import libraries
from models.base import Floats

Predict = Callable[[Floats], Floats]
Kept = NDArray[np.bool_]
Worth = Callable[[Kept], Floats]
"""For each coalition of kept inputs, the prediction for each row."""

FEW_INPUTS = 11
"""Up to here shap tries every coalition, so Shapley's own formula gives the same values."""
ROWS_AT_ONCE = 16_000
"""Few enough to stay in the processor's cache."""


def shap_values(predict: Predict, background: Floats, rows: Floats) -> tuple[float, Floats]:
    """Return the mean prediction over the background, and each row's values, which add the rest."""
    background, rows = np.asarray(background, float), np.asarray(rows, float)
    base = float(predict(background).mean())
    batch_size = max(1, ROWS_AT_ONCE // (len(rows) * len(background)))

    def worth(coalitions: Kept) -> Floats:
        whole, empty = coalitions.all(axis=1), ~coalitions.any(axis=1)
        worths = np.where(np.expand_dims(whole, 1), predict(rows), base)
        mixed = np.flatnonzero(~whole & ~empty)
        for start in range(0, len(mixed), batch_size):
            batch = mixed[start : start + batch_size]
            said = _predict_mixed(predict, coalitions[batch], rows[:, None], background[None])
            worths[batch] = said.mean(axis=-1)
        return worths

    return base, _shares(worth, rows.shape[1])


def shap_changes(predict: Predict, before: Floats, after: Floats) -> Floats:
    """Return each input's share of the change in prediction, from each row to its pair."""
    moved = before != after
    if not moved.any():
        return np.zeros(after.shape)

    def worth(coalitions: Kept) -> Floats:
        return _predict_mixed(predict, coalitions, after, before)

    return np.where(moved, _shares(worth, after.shape[1]), 0.0)


def _predict_mixed(predict: Predict, coalitions: Kept, kept: Floats, dropped: Floats) -> Floats:
    """Return the predictions from each coalition's inputs in `kept` and the rest in `dropped`.

    Each input's values are laid out together, which is several times quicker than row by row.
    """
    *shape, width = np.broadcast(kept, dropped).shape
    columns = np.empty((width, len(coalitions), *shape))
    for number, column in enumerate(columns):
        column[:] = dropped[..., number]
        column[coalitions[:, number]] = kept[..., number]
    return predict(columns.reshape(width, -1).T).reshape(columns.shape[1:])


def _shares(worth: Worth, width: int) -> Floats:
    if width > FEW_INPUTS:
        return _sampled_shares(worth, width)
    coalitions, weights = _exact_weights(width)
    return worth(coalitions).T @ weights


@cache
def _exact_weights(width: int) -> tuple[Kept, Floats]:
    """Return every coalition, and the weight of its worth in each input's value.

    An input gains the worth of each coalition that it is in, and loses that of each other one.
    """
    coalitions = np.array(list(product([False, True], repeat=width)))
    by_others = np.array([1 / (width * comb(width - 1, others)) for others in range(width)])
    others_kept = coalitions.sum(axis=1, keepdims=True) - coalitions
    return coalitions, np.where(coalitions, 1, -1) * by_others[others_kept]


def _sampled_shares(worth: Worth, width: int) -> Floats:
    explainer = libraries.shap.KernelExplainer(lambda kept: worth(kept > 0), np.zeros((1, width)))
    np.random.seed(0)  # KernelExplainer samples from numpy's global generator.
    values = explainer.shap_values(np.ones(width), l1_reg=False, silent=True)
    return np.reshape(values, (width, -1)).T
