"""Any table of scores, as bars."""

import textwrap
from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from monitor.evaluation.result import Drawing, by_subject

MOST_PANELS = 8


def of_tables(tables: Mapping[str, pd.DataFrame]) -> dict[str, Drawing]:
    """Return a drawing for each table that has numbers to compare."""
    return {
        heading: partial(_bars, panels)
        for heading, table in tables.items()
        if len(table) > 1 and (panels := _panels(table))
    }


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
