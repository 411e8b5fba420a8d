"""Figures of growth forecasts, of their errors, and of any table of scores."""

import textwrap
from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from monitor.evaluation.result import Drawing, by_subject

MOST_PANELS = 8


def against_outcomes(calls: pd.DataFrame, actual: pd.Series, unit: str, figure: Figure) -> None:
    axes, calls = figure.subplots(), calls.sort_index()
    places = np.arange(len(calls))
    axes.bar(places, actual.loc[calls.index], color="0.8", label="outcome")
    for name, values in calls.items():
        axes.plot(places, values, marker="o", markersize=3, linewidth=1, label=name)
    step = 1 + len(calls) // 24
    axes.set_xticks(places[::step], calls.index[::step], rotation=60)
    axes.set_ylabel(f"Growth, % {unit}")
    figure.legend(loc="outside right center")


def rmse_by_days(table: pd.DataFrame, figure: Figure) -> None:
    axes = figure.subplots()
    for n, (name, rows) in enumerate(table.groupby("forecaster", sort=False)):
        axes.plot(rows["days to release"], rows["RMSE"], marker="o", label=name)
        if n == 0:
            axes.fill_between(
                rows["days to release"], rows["RMSE low"], rows["RMSE high"], alpha=0.15
            )
    axes.invert_xaxis()
    axes.set(xlabel="Days to the release", ylabel="RMSE, annualised points", ylim=(0, None))
    figure.legend(loc="outside right center")


def of_tables(tables: Mapping[str, pd.DataFrame]) -> dict[str, Drawing]:
    """Return a drawing for each table that has numbers to compare."""
    drawings: dict[str, Drawing] = {}
    for heading, table in tables.items():
        if len(table) > 1 and _panels(table):
            drawings[heading] = partial(_bars, _panels(table))
    return drawings


def _panels(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Split a table into panels of one unit each: by its `score` column, or else by column."""
    if "score" in table:
        groups = table.groupby("score", sort=False)
        return {score: _numbers(rows.drop(columns="score")) for score, rows in groups}
    numbers = _numbers(table)
    return {name: numbers[[name]] for name in numbers.columns[:MOST_PANELS]}


def _numbers(table: pd.DataFrame) -> pd.DataFrame:
    return by_subject(table).select_dtypes("float").dropna(axis="columns", how="all")


def _bars(panels: Mapping[str, pd.DataFrame], figure: Figure) -> None:
    rows, bars_in_row = next(iter(panels.values())).shape
    figure.set_size_inches(5 + 1.8 * len(panels), 1.5 + rows * (0.15 + 0.13 * bars_in_row))
    row = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, (title, numbers) in zip(row, panels.items(), strict=True):
        thickness = 0.8 / numbers.shape[1]
        for n, (name, values) in enumerate(numbers.items()):
            places = np.arange(len(values)) - 0.4 + (n + 0.5) * thickness
            bars = axes.barh(places, values, thickness, label=name)
            labels = [f"{v:,.0f}" if abs(v) >= 1000 else f"{v:.3g}" for v in values]
            axes.bar_label(bars, labels, padding=2, fontsize=7)
        axes.margins(x=0.3, y=0.02)
        axes.set_yticks(range(len(numbers)), numbers.index)
        axes.set_title(textwrap.fill(title, 24), fontsize=9)
    row[0].invert_yaxis()
    if bars_in_row > 1:
        figure.legend(*row[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
