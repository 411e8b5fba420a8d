"""Figures of recession probabilities: the backtest's, and the paper's."""

from functools import partial

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from models.papers.recession import Exhibits
from models.recession.scoring import ALARM, Record, runs
from monitor.evaluation.result import Drawing

AXIS_TITLES = {"spread": "Term spread, points", "ads": "ADS", "nfci": "NFCI"}
OUTCOMES = {0: ("No recession within 12 months", "0.25"), 1: ("Recession followed", "darkred")}


def probabilities(record: Record, figure: Figure) -> None:
    figure.set_figheight(1.2 + 1.3 * record.said.shape[1])
    rows = figure.subplots(record.said.shape[1], sharex=True, squeeze=False)[:, 0]
    days = record.said.index.to_timestamp(how="end")
    for axes, (name, said) in zip(rows, record.said.items(), strict=True):
        for months, shade in ((record.labels, "0.9"), (record.flags.loc[said.index], "0.72")):
            for run in runs(months == 1):
                axes.axvspan(run[0].start_time, run[-1].end_time, color=shade, linewidth=0)
        axes.plot(days, said.to_numpy(), linewidth=1.2)
        axes.axhline(ALARM, color="0.4", linewidth=0.6, linestyle=":")
        axes.set_title(name, loc="left")
        axes.set_ylim(-0.03, 1.03)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    rows[-1].set_xlabel("Dark: recessions. Light: months with one inside the horizon.")


def calibration(record: Record, figure: Figure) -> None:
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color="0.6", linestyle=":")
    for name, bands in record.calibration().groupby("model", sort=False):
        axes.plot(bands["mean said"], bands["came true"], marker="o", label=name)
    axes.set(xlabel="Probability given", ylabel="Share of those months that came true")
    figure.legend(loc="outside right center")


def of_paper(exhibits: Exhibits) -> dict[str, Drawing]:
    return {
        "Probability by term spread": partial(_curves, exhibits),
        "Decision surface": partial(_surfaces, exhibits),
        "SHAP dependence": partial(_dependence, exhibits),
        "SHAP over time": partial(_stacked, exhibits),
    }


def _curves(exhibits: Exhibits, figure: Figure) -> None:
    axes = figure.subplots()
    for name, curve in exhibits.curves.items():
        axes.plot(curve, label=name)
    for outcome, (label, colour) in OUTCOMES.items():
        spreads = exhibits.sample.loc[exhibits.labels == outcome, "spread"]
        axes.plot(spreads, np.full(len(spreads), outcome), "|", color=colour, label=label)
    axes.axhline(ALARM, color="0.6", linestyle=":")
    axes.set(xlabel=AXIS_TITLES["spread"], ylabel="Probability of a recession within 12 months")
    figure.legend(loc="outside lower center", ncols=4)


def _surfaces(exhibits: Exhibits, figure: Figure) -> None:
    axes = figure.subplots()
    network, probit = exhibits.surfaces["network"], exhibits.surfaces["probit"]
    grid, levels = (network.columns, network.index), np.linspace(0, 1, 11)
    shading = axes.contourf(*grid, network, levels, cmap="RdGy_r", alpha=0.55)
    axes.contour(*grid, probit, [0.25, 0.5, 0.75], colors="navy", linestyles="--")
    axes.plot([], color="navy", linestyle="--", label="Probit at 25%, 50% and 75%")
    for outcome, (label, colour) in OUTCOMES.items():
        months = exhibits.sample[exhibits.labels == outcome]
        axes.scatter(months["spread"], months["ads"], s=7, color=colour, label=label)
    axes.set(xlabel=AXIS_TITLES["spread"], ylabel=AXIS_TITLES["ads"])
    figure.colorbar(shading, label="The network's probability", format=PercentFormatter(1))
    figure.legend(loc="outside lower center", ncols=3)


def _dependence(exhibits: Exhibits, figure: Figure) -> None:
    panels = figure.subplots(1, len(AXIS_TITLES), sharey=True)
    for axes, (name, title) in zip(panels, AXIS_TITLES.items(), strict=True):
        for algorithm, shap in exhibits.shap.items():
            axes.scatter(exhibits.sample[name], shap[name], s=6, alpha=0.6, label=algorithm)
        axes.axhline(0, color="0.6", linewidth=0.6)
        axes.set_xlabel(title)
    panels[0].set_ylabel("SHAP value, in probability")
    panels[0].legend()


def _stacked(exhibits: Exhibits, figure: Figure) -> None:
    axes, weekly, base = figure.subplots(), exhibits.weekly, exhibits.weekly_base
    above, below = np.full(len(weekly), base), np.full(len(weekly), base)
    for name, shap in weekly.items():
        values = shap.to_numpy()
        axes.bar(weekly.index, values, 6, np.where(values > 0, above, below), label=name)
        above, below = above + values.clip(min=0), below + values.clip(max=0)
    axes.plot(weekly.index, base + weekly.sum(axis=1), color="black", label="probability")
    axes.axhline(base, color="0.3", linestyle=":", label="base")
    axes.use_sticky_edges = False
    axes.set_ylabel("The three-input network, out of sample")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(loc="outside lower center", ncols=5)
