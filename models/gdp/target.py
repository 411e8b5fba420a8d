"""What the GDP nowcast and its simple member share: the series that they read."""

from collections.abc import Mapping

import numpy as np

from models.base import OfGrowth, Snapshot
from models.periods import annualise, by_label, by_period, frequency_of


class GdpModel(OfGrowth):
    series: str = "GDPC1"
    """Real GDP, in quarterly levels."""
    index: str | None = None
    """A business conditions index, such as ADS, for the simple member."""

    @property
    def unit(self) -> str:
        return "annualised"

    def outcomes(self, known: Snapshot) -> Mapping[str, float]:
        values = known.series.get(self.series)
        if values is None or frequency_of(values) != "Q":
            return {}
        levels = by_period(values, "Q")
        return by_label(annualise(100 * np.log(levels / levels.shift())))
