"""What the recession classifiers share: their sample, their readings and their explanations."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import pairwise
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field, StringConstraints

from models.base import (
    Cause,
    Floats,
    Forecast,
    Known,
    Model,
    ModelError,
    News,
    Past,
    Reading,
    Settings,
)
from models.shapley import Predict, shap_values, split_change

Month = Annotated[str, StringConstraints(pattern=r"^\d{4}-(0[1-9]|1[0-2])$")]
LEAST_MONTHS = 60


class Input(Settings):
    series: str
    mean_of_last: int = Field(1, ge=1)
    """How many of the latest values make up a reading: one week's worth."""
    month_so_far: bool = False
    """Read the mean of the newest calendar month instead, as in training."""

    def read(self, values: pd.Series, end: int | None = None) -> float:
        if self.month_so_far:
            held = values.iloc[:end]
            return float(held.loc[held.index[-1].replace(day=1) :].mean())
        return float(values.to_numpy()[:end][-self.mean_of_last :].mean())


@dataclass(frozen=True)
class Fit:
    predict: Predict
    sample: pd.DataFrame
    """The monthly means that it was trained on, which are also SHAP's background."""


class RecessionModel(Model):
    """The question that a model answers, by which it is scored."""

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


class Classifier(RecessionModel):
    """Trained on monthly means, scored on each input's latest week."""

    refit: Literal["monthly", "quarterly", "yearly"] = "monthly"
    inputs: dict[str, Input] = Field(min_length=1, max_length=11)
    """By name: each a `series`, read as its `mean_of_last` values or its `month_so_far`."""
    label_wait_months: int = Field(12, ge=0)
    """How long after its horizon a month's label is trusted: the NBER dates turns late."""
    train_from: Month = "1973-01"
    """The first month to train on."""
    leave_out: tuple[tuple[Month, Month], ...] = ()
    """Spans of months kept out of training."""

    @abstractmethod
    def estimate(self, sample: Floats, labels: Floats) -> Predict:
        """Fit a picklable function from rows to probabilities, or raise `ModelError`."""

    @property
    def reads(self) -> tuple[str, ...]:
        return (*dict.fromkeys(i.series for i in self.inputs.values()), self.recessions)

    @property
    def terms(self) -> tuple[str, ...]:
        return tuple(self.inputs)

    def features(self, known: Known) -> pd.DataFrame:
        known.require(*self.reads[:-1])
        means = [monthly_means(known.series[i.series]) for i in self.inputs.values()]
        months = reduce(np.intersect1d, (each.index.asi8 for each in means))
        table = [each.to_numpy()[each.index.asi8.searchsorted(months)] for each in means]
        return pd.DataFrame(np.column_stack(table), _months(months), list(self.inputs))

    def labels(self, known: Known) -> pd.Series:
        known.require(self.recessions)
        return within(monthly_means(known.series[self.recessions]), self.horizon_months)

    def training_set(self, known: Known) -> tuple[pd.DataFrame, pd.Series]:
        features, labels = self.features(known), self.labels(known)
        served = (known.day + pd.Timedelta(days=1)).to_period("M")
        newest = served - self.horizon_months - self.label_wait_months
        months, rows, answers = np.intersect1d(
            features.index.asi8, labels.index.asi8, return_indices=True
        )
        kept = (months >= _number(self.train_from)) & (months <= newest.ordinal)
        for first, last in self.leave_out:
            kept &= (months < _number(first)) | (months > _number(last))
        return features.iloc[rows[kept]], labels.iloc[answers[kept]]

    def fit(self, past: Past) -> Fit:
        return self.fit_to(*self.training_set(past.as_of(past.day)))

    def fit_to(self, sample: pd.DataFrame, labels: pd.Series) -> Fit:
        if len(sample) < LEAST_MONTHS:
            raise ModelError(
                f"only {len(sample)} months have every input and a settled label; "
                f"it needs {LEAST_MONTHS}"
            )
        if set(labels.unique()) != {0, 1}:
            raise ModelError(f"{self.recessions} must hold both 0 and 1, and nothing else")
        return Fit(self.estimate(sample.to_numpy(), labels.to_numpy()), sample)

    def forecast(self, fit: Fit, known: Known) -> list[Forecast]:
        return self.forecast_each(fit, [known])[0]

    def forecast_each(self, fit: Fit, knowns: Sequence[Known]) -> list[list[Forecast]]:
        rows = self._rows(knowns)
        low, high = fit.sample.to_numpy().min(axis=0), fit.sample.to_numpy().max(axis=0)
        forecasts = []
        for known, row, forecast in zip(knowns, rows, self._explained(fit, rows), strict=True):
            readings = {
                name: Reading(float(x), known.series[i.series].index[-1].date(), i.series)
                for (name, i), x in zip(self.inputs.items(), row, strict=True)
            }
            notes = tuple(
                f"{name} at {x:.2f} is outside the training range, {a:.2f} to {b:.2f}"
                for name, x, a, b in zip(self.inputs, row, low, high, strict=True)
                if not a <= x <= b
            )
            forecasts.append([replace(forecast, readings=readings, notes=forecast.notes + notes)])
        return forecasts

    def _explained(self, fit: Fit, rows: Floats) -> list[Forecast]:
        values = fit.predict(rows).tolist()
        try:
            base, shares = shap_values(fit.predict, fit.sample.to_numpy(), rows)
        except Exception as error:  # The probability stands, whatever goes wrong in the library.
            note = f"SHAP failed, so the level is not explained: {type(error).__name__}: {error}"
            return [Forecast(self.target, value, notes=(note,)) for value in values]
        return [
            Forecast(self.target, value, base, dict(zip(self.inputs, share, strict=True)))
            for value, share in zip(values, shares.tolist(), strict=True)
        ]

    def news(self, fit: Fit, before: Known, after: Known) -> dict[str, list[News]]:
        return self.news_each(fit, [before, after])[0]

    def news_each(self, fit: Fit, knowns: Sequence[Known]) -> list[dict[str, list[News]]]:
        rows = self._rows(knowns)
        old, new = rows[:-1], rows[1:]
        revised = np.array([self._reread(a, b) for a, b in pairwise(knowns)])
        try:
            steps: dict[Cause, Floats] = {
                "new_data": split_change(fit.predict, revised, new),
                "revision": split_change(fit.predict, old, revised),
            }
        except Exception:  # A target with no news is shown as a change that could not be split.
            return [{} for _ in new]
        return [
            {
                self.target: [
                    News(name, cause, float(change))
                    for cause, shares in steps.items()
                    for name, change in zip(self.inputs, shares[n], strict=True)
                    if change
                ]
            }
            for n in range(len(new))
        ]

    def _rows(self, knowns: Sequence[Known]) -> Floats:
        for known in knowns:
            known.require(*self.reads[:-1])
        return np.array(
            [[i.read(k.series[i.series]) for i in self.inputs.values()] for k in knowns]
        )

    def _reread(self, before: Known, after: Known) -> list[float]:
        """The earlier readings' weeks, in the later vintage."""
        row = []
        for i in self.inputs.values():
            old, new = before.series[i.series], after.series[i.series]
            end = int(np.searchsorted(new.index.values, old.index.values[-1], side="right"))
            row.append(i.read(new, end) if end else i.read(old))
        return row


def within(flags: pd.Series, months: int) -> pd.Series:
    """1 where a recession month lies within the horizon; no row where that is unknown."""
    flags = every_month(flags)
    ahead = flags.to_numpy()
    if months:
        ahead = sliding_window_view(np.r_[ahead[1:], np.full(months, np.nan)], months).max(axis=1)
    known = np.flatnonzero(~np.isnan(ahead))
    return pd.Series(ahead[known], index=flags.index[known])


def every_month(values: pd.Series) -> pd.Series:
    """With NaN for a missing month, so that counting rows is counting months."""
    return values.reindex(pd.period_range(values.index[0], values.index[-1]))


def monthly_means(values: pd.Series) -> pd.Series:
    # A replay fits 500 times, so months are plain numbers here: many times quicker than `resample`.
    days = values.index.to_numpy()
    first, last = days[[0, -1]].astype("datetime64[M]")
    months = np.arange(first, last + 2)
    edges = days.searchsorted(months.astype(days.dtype))
    counts = np.diff(edges)
    held = np.flatnonzero(counts)
    means = np.add.reduceat(values.to_numpy(), edges[held]) / counts[held]
    return pd.Series(means, index=_months(months[held].astype(int)))


def _months(numbers: Any) -> pd.PeriodIndex:
    return pd.PeriodIndex.from_ordinals(numbers, freq="M")


def _number(month: str) -> int:
    return int(np.datetime64(month, "M").astype(int))
