"""An average of probits, weighted by their earlier errors."""

from contextlib import suppress
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from pydantic import Field, model_validator

from models.base import Floats, ModelError
from models.recession.model import LEAST_MONTHS, Classifier
from models.recession.probit import Curve, fit_curve

BLOCK_MONTHS = 120


@dataclass(frozen=True)
class Mixture:
    curves: list[Curve]
    weights: Floats

    def __call__(self, rows: Floats) -> Floats:
        return np.asarray(self.weights @ [curve(rows) for curve in self.curves])


class ProbitAverage(Classifier):
    """Each weight is inverse to the member's Brier score on months after those it was fitted to."""

    slow: ClassVar[bool] = True

    members: tuple[tuple[str, ...], ...] = Field(min_length=2, max_length=50)
    """Each member's inputs, by name."""

    @model_validator(mode="after")
    def _check_members(self) -> Self:
        if not all(self.members):
            raise ValueError("each of `members` needs at least one input")
        odd = set().union(*self.members) ^ set(self.inputs)
        if odd:
            raise ValueError(f"{', '.join(sorted(odd))} must be in both `inputs` and `members`")
        return self

    def estimate(self, sample: Floats, labels: Floats) -> Mixture:
        # A trace of error leaves the weights equal until there is an error to learn from.
        errors = np.full(len(self.members), 1e-9)
        for start in range(LEAST_MONTHS + self.horizon_months, len(sample), BLOCK_MONTHS):
            past, block = slice(start - self.horizon_months), slice(start, start + BLOCK_MONTHS)
            # A short past may be perfectly separable. That block then counts for no member.
            with suppress(ModelError):
                curves = self._curves(sample[past], labels[past])
                errors += [((curve(sample[block]) - labels[block]) ** 2).sum() for curve in curves]
        return Mixture(self._curves(sample, labels), (1 / errors) / (1 / errors).sum())

    def _curves(self, sample: Floats, labels: Floats) -> list[Curve]:
        names = list(self.inputs)
        return [fit_curve(sample, labels, np.isin(names, member)) for member in self.members]
