"""What the recession classifiers share: their sample, their readings and their explanations."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import pairwise
from statistics import fmean
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from pydantic import Field, StringConstraints

from models.base import (
    Arrays,
    Cause,
    Floats,
    Forecast,
    Model,
    ModelError,
    News,
    Reading,
    RealTimeData,
    Settings,
    Snapshot,
)
from models.recession.months import (
    any_ahead,
    means_between,
    month_edges,
    month_number,
    monthly_means,
    within,
)
from models.shapley import FEW_INPUTS, Predict, shap_changes, shap_values

Month = Annotated[str, StringConstraints(pattern=r"^\d{4}-(0[1-9]|1[0-2])$")]
LEAST_MONTHS = 60
NO_MOVE = 1e-9


class Input(Settings):
    """One input of a recession model: a series, and how to take a reading from it."""

    series: str
    mean_of_last: int = Field(1, ge=1)
    """How many of the latest values make up a reading: one week's worth."""
    month_so_far: bool = False
    """Read the mean of the newest calendar month instead, as in training."""

    def read(self, series: Arrays) -> float:
        if self.month_so_far:
            month = int(series.days[-1].astype("datetime64[M]").view(np.int64))
            return float(means_between(series, month_edges(month, month))[0])
        return fmean(series.values[-self.mean_of_last :].tolist())


class TrainingSet(NamedTuple):
    months: NDArray[np.int64]
    sample: Floats
    """A row of the inputs' means for each month."""
    labels: Floats


@dataclass(frozen=True)
class Fit:
    """A fitted classifier, with what it needs to explain its forecasts."""

    predict: Predict
    sample: Floats
    """The monthly means that it was trained on, which are also SHAP's background."""


class RecessionModel(Model):
    """A model of whether there is a recession within a horizon."""

    quantity: ClassVar[Literal["probability", "growth"]] = "probability"

    recessions: str = "USRECM"
    """A monthly series that is 1 in a recession and 0 otherwise."""
    horizon_months: int = Field(12, ge=0, le=60)
    """0 asks whether this month is in a recession."""

    @property
    def unit(self) -> str:
        return f"within {self.horizon_months} months" if self.horizon_months else "this month"

    @property
    def target(self) -> str:
        return f"{self.horizon_months}m"

    @property
    def rests_on(self) -> tuple[str, ...]:
        """Its inputs. The recession labels are years old before they are used."""
        return tuple(id for id in self.reads if id != self.recessions)

    def reading_by_month(self) -> Self:
        """Return the model as it is scored, reading each input's mean for the newest month."""
        return self


class OfInputs(RecessionModel):
    """A model of named inputs, which answers for many days in one call."""

    if TYPE_CHECKING:  # A classifier has them as a setting, and a pool from its members.

        @property
        def inputs(self) -> Mapping[str, Input]: ...

    @property
    def reads(self) -> tuple[str, ...]:
        return (*dict.fromkeys(input.series for input in self.inputs.values()), self.recessions)

    @property
    def terms(self) -> tuple[str, ...]:
        return tuple(self.inputs)

    def forecast(self, fit: Any, known: Snapshot) -> list[Forecast]:
        return self.forecast_each(fit, [known])[0]

    def news(self, fit: Any, before: Snapshot, after: Snapshot) -> dict[str, list[News]]:
        return self.news_each(fit, [before, after])[0]


class Classifier(OfInputs):
    """A model that is trained on monthly means, and reads each input's latest week."""

    refit: Literal["monthly", "quarterly", "yearly"] = "monthly"
    inputs: dict[str, Input] = Field(min_length=1, max_length=FEW_INPUTS)
    """By name: each a `series`, read as its `mean_of_last` values or its `month_so_far`."""
    label_wait_months: int = Field(12, ge=0)
    """How long after its horizon a month's label is trusted: the NBER dates turns late."""
    train_from: Month = "1973-01"
    """The first month to train on."""
    leave_out: tuple[tuple[Month, Month], ...] = ()
    """Spans of months kept out of training."""

    @abstractmethod
    def estimate(self, sample: Floats, labels: Floats) -> Predict:
        """Fit a picklable function from rows to probabilities, or raise `ModelError`.

        The function needs only numpy, so a stored fit answers without loading what fitted it.
        """

    def reading_by_month(self) -> Self:
        inputs = {}
        for name, input in self.inputs.items():
            inputs[name] = input.model_copy(update={"month_so_far": True})
        return self.model_copy(update={"inputs": inputs})

    def features(self, known: Snapshot) -> pd.DataFrame:
        """Return each input's monthly means, over the months that they all have."""
        known.require(*self.rests_on)
        means = {name: monthly_means(known.series[i.series]) for name, i in self.inputs.items()}
        return pd.DataFrame(means).dropna()

    def labels(self, known: Snapshot) -> pd.Series:
        known.require(self.recessions)
        return within(monthly_means(known.series[self.recessions]), self.horizon_months)

    def training_set(self, known: Snapshot) -> TrainingSet:
        """Return the months that have every input and a settled label, less those left out."""
        (inputs,) = self._series([known])
        known.require(self.recessions)
        served = month_number(known.day.date() + timedelta(days=1))
        first = month_number(self.train_from)
        months = np.arange(first, served - self.horizon_months - self.label_wait_months + 1)
        edges = month_edges(first, first + len(months) + self.horizon_months - 1)
        flags = means_between(known.arrays(self.recessions), edges)
        labels = any_ahead(flags, self.horizon_months)
        columns = np.array([means_between(series, edges[: len(months) + 1]) for series in inputs])
        kept = ~np.isnan(columns.sum(axis=0) + labels)
        for start, end in self.leave_out:
            kept &= (months < month_number(start)) | (months > month_number(end))
        return TrainingSet(months[kept], columns.T[kept], labels[kept])

    def fit(self, past: RealTimeData) -> Fit:
        _, sample, labels = self.training_set(past.as_of(past.day))
        return self.fit_to(sample, labels)

    def fit_to(self, sample: ArrayLike, labels: ArrayLike) -> Fit:
        sample, labels = np.array(sample, float, order="F"), np.array(labels, float)
        if len(sample) < LEAST_MONTHS:
            raise ModelError(
                f"only {len(sample)} months have every input and a settled label; "
                f"it needs {LEAST_MONTHS}"
            )
        if set(labels.tolist()) != {0, 1}:
            raise ModelError(f"{self.recessions} must hold both 0 and 1, and nothing else")
        return Fit(self.estimate(sample, labels), sample)

    def forecast_each(self, fit: Fit, snapshots: Sequence[Snapshot]) -> list[list[Forecast]]:
        days = self._series(snapshots)
        rows, target = self._rows(days), self.target
        try:
            base, shares = shap_values(fit.predict, fit.sample, rows)
            terms = [dict(zip(self.inputs, row, strict=True)) for row in shares.tolist()]
            notes: tuple[str, ...] = ()
        except Exception as error:  # The probability stands, whatever stops its explanation.
            base, terms = None, [{}] * len(rows)
            notes = (
                f"SHAP failed, so the level is not explained: {type(error).__name__}: {error}",
            )
        ranges = np.column_stack([fit.sample.min(axis=0), fit.sample.max(axis=0)]).tolist()
        forecasts = []
        for day, row, value, own in zip(
            days, rows.tolist(), fit.predict(rows).tolist(), terms, strict=True
        ):
            readings = self._readings(day, row)
            outside = tuple(_outside(readings, ranges))
            forecasts.append(
                [Forecast(target, value, base, own, readings, notes=notes, extrapolations=outside)]
            )
        return forecasts

    def _readings(self, day: Sequence[Arrays], row: Sequence[float]) -> dict[str, Reading]:
        readings = {}
        for (name, input), series, value in zip(self.inputs.items(), day, row, strict=True):
            through = series.days[-1].astype("datetime64[D]").item()
            readings[name] = Reading(value, through, input.series)
        return readings

    def news_each(self, fit: Fit, snapshots: Sequence[Snapshot]) -> list[dict[str, list[News]]]:
        """Share each whole move among the inputs, and then each input's share by cause.

        Revisions and new data taken as two steps could sum to the wrong sign, since the same
        move in an input counts for more where the curve is steep.
        """
        series = self._series(snapshots)
        rows = self._rows(series)
        revised = self._rows([list(map(_revised, old, new)) for old, new in pairwise(series)])
        before, after = rows[:-1], rows[1:]
        totals = shap_changes(fit.predict, before, after)
        revisions = _from_revisions(fit.predict, totals, before, revised, after)
        splits = []
        for new_data, revision in zip(
            (totals - revisions).tolist(), revisions.tolist(), strict=True
        ):
            news = self._named("new_data", new_data) + self._named("revision", revision)
            splits.append({self.target: news})
        return splits

    def _named(self, cause: Cause, changes: Sequence[float]) -> list[News]:
        named = zip(self.inputs, changes, strict=True)
        return [News(name, cause, change) for name, change in named if change]

    def _series(self, snapshots: Sequence[Snapshot]) -> list[list[Arrays]]:
        """The series behind each input, for each snapshot."""
        ids = [input.series for input in self.inputs.values()]
        for known in snapshots:
            known.require(*dict.fromkeys(ids))
        return [list(map(known.arrays, ids)) for known in snapshots]

    def _rows(self, days: Sequence[Sequence[Arrays]]) -> Floats:
        return np.array([list(map(Input.read, self.inputs.values(), day)) for day in days])


def _outside(readings: Mapping[str, Reading], ranges: Sequence[Sequence[float]]) -> Iterator[str]:
    """Yield a sentence for each reading that lies outside the range that was trained on."""
    for (name, reading), (low, high) in zip(readings.items(), ranges, strict=True):
        if not low <= reading.value <= high:
            span = f"{low:.2f} to {high:.2f}"
            yield f"{name} at {reading.value:.2f} is outside the training range, {span}"


def _from_revisions(
    predict: Predict, totals: Floats, before: Floats, revised: Floats, after: Floats
) -> Floats:
    """The part of each input's total that is due to revisions, in proportion to its move."""
    move = after - before
    moved = np.abs(move) > NO_MOVE
    fraction = np.divide(revised - before, move, out=np.zeros(move.shape), where=moved)
    undone = ~moved & (revised != before)
    if not undone.any():
        return np.asarray(totals * fraction)
    # New data took the reading back to where it was, so the revision is measured by itself.
    return np.where(undone, shap_changes(predict, before, revised), totals * fraction)


def _revised(old: Arrays, new: Arrays) -> Arrays:
    """The new vintage, up to where the old one ended."""
    count = int(new.days.searchsorted(old.days[-1], "right"))
    return new.first(count) if count else old
