"""Growth forecasts side by side: the samples that they are scored on, and their figure."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from models.accuracy import PANDEMIC_YEAR

ERROR_NOTE = (
    "Low and high are the central 90% of a bootstrap. `p` is the two-sided Diebold-Mariano test "
    "against the first row, on the periods that both have."
)


def samples(calls: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """By the words to add to a heading. The pandemic's errors swamp all the others."""
    calm = calls[~calls.index.str.startswith(PANDEMIC_YEAR)]
    if len(calm) in (0, len(calls)):
        return {"": calls}
    return {f", without {PANDEMIC_YEAR}": calm, f", with {PANDEMIC_YEAR}": calls}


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
