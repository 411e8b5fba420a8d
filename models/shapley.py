"""Shapley values from the shap library, for many rows in one call."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from models import libraries
from models.base import Floats

Predict = Callable[[Floats], Floats]
Kept = NDArray[np.bool_]
Worth = Callable[[Kept], Floats]
"""For each coalition of kept inputs, the prediction for each row."""

FEW_INPUTS = 6


class Explainer:
    """`KernelExplainer`'s values with the full background.

    They are exact up to 11 inputs, and sampled with a fixed seed beyond. shap is run on the game
    "which inputs are kept", with one output for each row, so the model is called on a few large
    arrays, not many small ones.
    """

    def __init__(self, predict: Predict, background: Floats) -> None:
        self._predict, self._background = predict, np.asarray(background, float)
        self._width = self._background.shape[1]
        self._weights: Floats | None = None
        # Stored with a fit, the weights spare its users the second that shap takes to import.
        if self._width <= FEW_INPUTS:
            with suppress(Exception):  # It is raised again when values are asked for.
                self._weights = _weights(self._width)

    def levels(self, rows: Floats) -> tuple[float, Floats]:
        """The mean prediction over the background, and each row's values, which add the rest."""
        rows, base = np.asarray(rows, float), float(np.mean(self._predict(self._background)))

        def mean(kept: Kept) -> Floats:
            if kept.all():
                return self._predict(rows)
            if not kept.any():
                return np.full(len(rows), base)
            mixed = np.tile(self._background, (len(rows), 1, 1))
            mixed[:, :, kept] = rows[:, None, kept]
            return np.asarray(self._predict_each(mixed).mean(axis=1))

        return base, self._shares(lambda coalitions: np.array([mean(c) for c in coalitions]))

    def changes(self, before: Floats, after: Floats) -> Floats:
        """Each input's share of the change in prediction, from each row to its pair."""
        moved = before != after
        if not moved.any():
            return np.zeros(after.shape)
        shares = self._shares(
            lambda coalitions: self._predict_each(np.where(coalitions[:, None], after, before))
        )
        return np.where(moved, shares, 0.0)

    def _predict_each(self, tables: Floats) -> Floats:
        return self._predict(tables.reshape(-1, self._width)).reshape(len(tables), -1)

    def _shares(self, worth: Worth) -> Floats:
        if self._weights is None:
            return _explain(worth, self._width)
        return worth(_coalitions(self._width)).T @ self._weights


def shap_values(predict: Predict, background: Floats, rows: Floats) -> tuple[float, Floats]:
    return Explainer(predict, background).levels(rows)


@cache
def _coalitions(width: int) -> Kept:
    return np.array(list(product([False, True], repeat=width)))


@cache
def _weights(width: int) -> Floats:
    """Each coalition's weight in each input's value.

    The explainer is linear in the coalitions' worths, so one call, with an output for each
    coalition, serves every model and row of this width.
    """
    return _explain(lambda asked: 1.0 * (asked[:, None] == _coalitions(width)).all(axis=2), width)


def _explain(worth: Worth, width: int) -> Floats:
    explainer = libraries.shap.KernelExplainer(lambda kept: worth(kept > 0), np.zeros((1, width)))
    np.random.seed(0)  # KernelExplainer samples from numpy's global generator.
    values = explainer.shap_values(np.ones(width), l1_reg=False, silent=True)
    return np.reshape(values, (width, -1)).T
