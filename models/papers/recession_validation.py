"""The recession paper's nested cross-validation over business cycles, and its tests."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from statsmodels.stats.contingency_tables import cochrans_q, mcnemar
from statsmodels.stats.multitest import multipletests

from models.base import ModelError
from models.papers.experiments import OnFinished, run_all
from models.recession.model import Classifier, Fit
from models.recession.network import Network

ALPHAS = (0.1, 0.3, 1.0, 3.0, 10.0)
TRAINING_CYCLES = 3
INNER_FOLDS = 3


@dataclass(frozen=True)
class Alarms:
    """Whether each model, a column, called a recession in each test month."""

    paper: pd.DataFrame
    settled: pd.DataFrame
    """Trained only on the labels that the daemon would have trusted."""
    failures: Sequence[str] = ()
    """A note for each model that failed, and so has no column."""


def cycles(flags: pd.Series, months: pd.PeriodIndex) -> list[pd.PeriodIndex]:
    """Return the test cycles. Each begins in the month after a recession ends."""
    number = (flags.diff() < 0).loc[months].cumsum()
    folds = [months[number == n] for n in range(TRAINING_CYCLES, number.max() + 1)]
    if not folds:
        raise ModelError(
            f"the inputs span {number.max()} finished recessions, and the paper trains on "
            f"{TRAINING_CYCLES} before its first test; load their history from 1973"
        )
    return folds


def train(
    model: Classifier, sample: pd.DataFrame, labels: pd.Series, alphas: Sequence[float] = ()
) -> Fit:
    """Given `alphas`, a network's penalty is chosen among them by the paper's inner loop."""
    sample, labels = sample[list(model.inputs)], labels.loc[sample.index]
    if alphas and isinstance(model, Network):
        model = model.model_copy(update={"alpha": _best_alpha(model, sample, labels, alphas)})
    return model.fit_to(sample, labels)


def cross_validate(
    models: Mapping[str, Classifier],
    sample: pd.DataFrame,
    labels: pd.Series,
    folds: Sequence[pd.PeriodIndex],
    alphas: Sequence[float],
    jobs: int,
    progress: OnFinished,
) -> Alarms:
    tasks = {
        name: partial(_calls, model, sample, labels, folds, alphas)
        for name, model in models.items()
    }
    calls, failures = run_all(tasks, jobs, progress)
    wide = pd.concat(calls, axis="columns").swaplevel(axis="columns")
    return Alarms(wide["paper"], wide["settled"], failures)


def accuracy(calls: Alarms, labels: pd.Series, folds: Sequence[pd.PeriodIndex]) -> pd.DataFrame:
    def by_cycle(called: pd.DataFrame) -> pd.DataFrame:
        right = _right(called.assign(**{"never a recession": False}), labels)
        return pd.DataFrame({f"from {fold[0]}": right.loc[fold].mean() for fold in folds})

    paper = by_cycle(calls.paper)
    summary = {
        "accuracy": paper.mean(axis=1),
        "standard error": paper.sem(axis=1),
        "settled labels only": by_cycle(calls.settled).mean(axis=1),
    }
    return pd.DataFrame(summary).join(paper).reset_index(names="model")


def cochran(calls: Alarms, labels: pd.Series) -> pd.DataFrame:
    test = cochrans_q(_right(calls.paper, labels).to_numpy(int))
    row = {"hypothesis": "all are equally accurate", "Q": test.statistic, "p": test.pvalue}
    return pd.DataFrame([row])


def mcnemar_pairs(calls: Alarms, labels: pd.Series) -> pd.DataFrame:
    """Test each pair, with Edwards's continuity correction and Holm's for the number of pairs."""
    right, rows = _right(calls.paper, labels), []
    for first, second in combinations(right.columns, 2):
        wins, losses = (right[first] > right[second]).sum(), (right[first] < right[second]).sum()
        p = mcnemar([[0, wins], [losses, 0]], exact=False).pvalue if wins != losses else 1.0
        rows.append((first, second, wins, losses, p))
    table = pd.DataFrame(rows, columns=["first", "second", "first alone", "second alone", "p"])
    return table.assign(**{"p, Holm": multipletests(table["p"], method="holm")[1]})


def _calls(
    model: Classifier,
    sample: pd.DataFrame,
    labels: pd.Series,
    folds: Sequence[pd.PeriodIndex],
    alphas: Sequence[float],
) -> pd.DataFrame:
    calls = []
    for fold in folds:
        settled = fold[0] - model.horizon_months - model.label_wait_months
        fits = {
            "paper": train(model, sample.loc[: fold[0] - 1], labels, alphas),
            "settled": train(model, sample.loc[:settled], labels),
        }
        rows = sample.loc[fold, list(model.inputs)].to_numpy()
        calls.append(pd.DataFrame({k: fit.predict(rows) > 0.5 for k, fit in fits.items()}, fold))
    return pd.concat(calls)


def _best_alpha(
    model: Network, sample: pd.DataFrame, labels: pd.Series, alphas: Sequence[float]
) -> float:
    # Strongest first, so that a tie goes to the smoother network.
    ranked = sorted(alphas, reverse=True)
    folds = StratifiedKFold(INNER_FOLDS, shuffle=True, random_state=model.seed)
    search = GridSearchCV(
        model.untrained(), {"mlpclassifier__alpha": ranked}, cv=folds, refit=False
    )
    with warnings.catch_warnings(action="ignore"):
        # A penalty that does not converge scores NaN, and ranks last.
        warnings.simplefilter("error", ConvergenceWarning)
        search.fit(sample.to_numpy(), labels.to_numpy())
    return float(ranked[np.nanargmax(search.cv_results_["mean_test_score"])])


def _right(called: pd.DataFrame, labels: pd.Series) -> pd.DataFrame:
    return called.eq(labels.loc[called.index] == 1, axis="index")
