"""The scorecard of monthly recession probabilities against what followed."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from models import libraries
from models.accuracy import RESAMPLES
from models.base import Floats
from models.recession.months import within

BASELINE = "long-run rate"
BASELINE_FROM = pd.Period("1973-01")
LABEL_WAIT_MONTHS = 12
ALARM = 0.5
HIGH = 0.75
SPLIT = pd.Period("2019-01")
"""From here on, everyone who designs a model knows how the curve's inversions turned out."""
BLOCK_MONTHS = 24
BANDS = (0.0, 0.1, 0.25, 0.5, 0.75, 1.0)


@dataclass(frozen=True)
class Record:
    """Probabilities by month, a column for each model. Every month's label must be known."""

    said: pd.DataFrame
    flags: pd.Series
    """1 for each month in a recession, and 0 for the others."""
    horizon: int

    @cached_property
    def labels(self) -> pd.Series:
        return within(self.flags, self.horizon).loc[self.said.index]

    @cached_property
    def with_baseline(self) -> pd.DataFrame:
        """The probabilities, beside the share of settled labels that were true by each month."""
        rate = within(self.flags, self.horizon).loc[BASELINE_FROM:].expanding().mean()
        rate.index += self.horizon + LABEL_WAIT_MONTHS
        # With no settled label yet, there is no reason to favour either answer.
        rate = rate.reindex(self.said.index, method="ffill").fillna(0.5)
        return self.said.assign(**{BASELINE: rate})

    def scores(self, seed: int) -> pd.DataFrame:
        """AUROC and Brier with 90% intervals. Models share the resampled blocks, so gaps pair."""
        said, labels = self.with_baseline, self.labels.to_numpy()
        draws, errors = block_draws(len(said), seed), self._errors()
        rows = []
        for name in said:
            p, own = said[name].to_numpy(), errors[name].to_numpy()
            gap = own - errors.iloc[:, 0].to_numpy()
            rows.append(
                {"model": name}
                | _interval("AUROC", auroc(p, labels), auroc(p[draws], labels[draws]))
                | _interval("Brier", own.mean(), own[draws].mean(axis=1))
                | _interval("Brier less first", gap.mean(), gap[draws].mean(axis=1))
            )
        return pd.DataFrame(rows)

    def brier(self) -> pd.Series:
        """The mean squared error of each model, and of the baseline."""
        return self._errors().mean()

    def high_readings(self) -> pd.DataFrame:
        """For each model, the months above 75%, and how many of them came true."""
        high = self.said > HIGH
        table = pd.DataFrame({"months": high.sum(), "came true": high[self.labels == 1].sum()})
        table["share true"] = table["came true"] / table["months"]
        return table.rename_axis("model")

    def by_span(self) -> pd.DataFrame:
        months = self.said.index
        spans = {
            f"before {SPLIT.year}": months < SPLIT,
            f"from {SPLIT.year}": months >= SPLIT,
            "outside recessions": self.flags.reindex(months).to_numpy() == 0,
        }
        said, errors, table = self.with_baseline, self._errors(), {}
        for span, held in spans.items():
            if held.any() and not held.all():
                labels = self.labels[held].to_numpy()
                table[f"AUROC {span}"] = [float(auroc(p, labels)) for p in said[held].to_numpy().T]
                table[f"Brier {span}"] = errors[held].mean().tolist()
        false = said[self.labels == 0].gt(ALARM).sum().tolist()
        return pd.DataFrame({"model": said.columns, **table, "false alarm months": false})

    def calibration(self) -> pd.DataFrame:
        names = [f"{low:.0%} to {high:.0%}" for low, high in pairwise(BANDS)]
        rows = [
            (name, band, len(p), p.mean(), self.labels.loc[p.index].mean())
            for name, said in self.said.items()
            for band, p in said.groupby(pd.cut(said, BANDS, labels=names, include_lowest=True))
        ]
        return pd.DataFrame(rows, columns=["model", "band", "months", "mean said", "came true"])

    def lead_times(self) -> pd.DataFrame:
        """Months from the first alarm within the horizon to each recession; negative is late."""
        table: dict[str, list[object]] = {"model": list(self.said.columns)}
        for recession in runs(self.flags == 1):
            start = recession[0]
            if start in self.said.index:
                alarms = self.said.loc[start - self.horizon : recession[-1]] > ALARM
                table[str(start)] = [_lead(start, alarms[name]) for name in alarms]
        return pd.DataFrame(table)

    def false_alarms(self) -> pd.DataFrame:
        """Each run of months above 50% that had no recession within the horizon."""
        rows = [
            (name, str(run[0]), str(run[-1]), len(run), said.loc[run].max())
            for name, said in self.said.items()
            for run in runs((said > ALARM) & (self.labels == 0))
        ]
        return pd.DataFrame(rows, columns=["model", "from", "to", "months", "peak"])

    def _errors(self) -> pd.DataFrame:
        return self.with_baseline.sub(self.labels, axis="index") ** 2


def auroc(said: Floats, labels: Floats) -> Floats:
    """The area under the ROC curve, along the last axis. It is NaN with only one class."""
    true, false = labels.sum(axis=-1), (1 - labels).sum(axis=-1)
    wins = (libraries.stats.rankdata(said, axis=-1) * labels).sum(axis=-1) - true * (true + 1) / 2
    return np.asarray(wins / np.where(true * false, true * false, np.nan))


def block_draws(months: int, seed: int) -> np.ndarray:
    """A circular block bootstrap's rows. Labels overlap, so single months are not independent."""
    length = max(1, min(BLOCK_MONTHS, months // 3))
    starts = np.random.default_rng(seed).integers(months, size=(RESAMPLES, months // length + 1, 1))
    return ((starts + np.arange(length)) % months).reshape(RESAMPLES, -1)[:, :months]


def runs(true: pd.Series) -> Iterator[pd.PeriodIndex]:
    """Each stretch of consecutive months that are true."""
    months = true.index[true.to_numpy()]
    yield from months.groupby(months.asi8 - np.arange(len(months))).values()


def _lead(start: pd.Period, alarms: pd.Series) -> object:
    return (start - alarms.idxmax()).n if alarms.any() else "missed"


def _interval(name: str, value: Floats | float, resampled: Floats) -> dict[str, float]:
    finite = resampled[np.isfinite(resampled)]
    low, high = np.quantile(finite, [0.05, 0.95]) if len(finite) else (np.nan, np.nan)
    return {name: float(value), f"{name} low": float(low), f"{name} high": float(high)}
