"""Shapley values from the shap library, for many rows in one call."""

from collections.abc import Callable
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from models.base import Floats

Predict = Callable[[Floats], Floats]

FEW_INPUTS = 6


def shap_values(predict: Predict, background: Floats, rows: Floats) -> tuple[float, Floats]:
    """The mean prediction over `background`, and each row's SHAP values, which add up to the rest.

    These are `KernelExplainer`'s values with the full background: exact up to 11 inputs, sampled
    with a fixed seed beyond. The explainer is run on the game "which inputs are kept", with
    one output for each row, so the model is called on a few large arrays, not many small ones.
    """
    background, rows = np.asarray(background, float), np.asarray(rows, float)
    values = _shapley(predict, background[None, :, :], rows)
    return float(np.mean(predict(background))), values


def split_change(predict: Predict, before: Floats, after: Floats) -> Floats:
    """Each input's Shapley share of the change in prediction, from each row to its pair."""
    moved = before != after
    if not moved.any():
        return np.zeros(after.shape)
    return np.where(moved, _shapley(predict, before[:, None, :], after), 0.0)


def _shapley(predict: Predict, references: Floats, rows: Floats) -> Floats:
    width = rows.shape[1]

    def mean(kept: NDArray[np.bool_]) -> Floats:
        if kept.all():
            return predict(rows)
        mixed = np.where(kept, rows[:, None, :], references) if kept.any() else references
        means = predict(mixed.reshape(-1, width)).reshape(len(mixed), -1).mean(axis=1)
        return np.broadcast_to(means, len(rows))

    def worth(coalitions: Floats) -> Floats:
        return np.array([mean(kept) for kept in coalitions.astype(bool)])

    if width > FEW_INPUTS:
        return _explain(worth, width)
    coalitions, weights = _weights(width)
    return worth(coalitions).T @ weights


@cache
def _weights(width: int) -> tuple[Floats, Floats]:
    """Every coalition, and its weight in each input's value.

    The explainer is linear in the coalitions' worths, so one call, with an output for each
    coalition, serves every model and row of this width.
    """
    coalitions = np.array(list(product([0.0, 1.0], repeat=width)))
    return coalitions, _explain(
        lambda asked: 1.0 * (asked[:, None] == coalitions).all(axis=2), width
    )


def _explain(worth: Predict, width: int) -> Floats:
    import shap

    explainer = shap.KernelExplainer(worth, np.zeros((1, width)))
    np.random.seed(0)  # KernelExplainer samples from numpy's global generator.
    values = explainer.shap_values(np.ones(width), l1_reg=False, silent=True)
    return np.reshape(values, (width, -1)).T
