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


def shap_values(predict: Predict, background: Floats, rows: Floats) -> tuple[float, Floats]:
    """Return the mean prediction over the background, and each row's values, which add the rest."""
    background, rows = np.asarray(background, float), np.asarray(rows, float)
    base = float(predict(background).mean())

    def mean(kept: Kept) -> Floats:
        if kept.all():
            return predict(rows)
        if not kept.any():
            return np.full(len(rows), base)
        mixed = np.where(kept, rows[:, None], background)
        return np.asarray(_predict_each(predict, mixed).mean(axis=1))

    def worth(coalitions: Kept) -> Floats:
        return np.array([mean(kept) for kept in coalitions])

    return base, _shares(worth, rows.shape[1])


def shap_changes(predict: Predict, before: Floats, after: Floats) -> Floats:
    """Return each input's share of the change in prediction, from each row to its pair."""
    moved = before != after
    if not moved.any():
        return np.zeros(after.shape)

    def worth(coalitions: Kept) -> Floats:
        return _predict_each(predict, np.where(coalitions[:, None], after, before))

    return np.where(moved, _shares(worth, after.shape[1]), 0.0)


def _predict_each(predict: Predict, tables: Floats) -> Floats:
    return predict(tables.reshape(-1, tables.shape[-1])).reshape(len(tables), -1)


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
