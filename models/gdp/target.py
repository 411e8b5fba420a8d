"""What the GDP nowcast and its simple member share: the series that they read."""

from collections.abc import Mapping
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from models.base import Known, Model
from models.periods import annualise, by_label, by_period


class GdpModel(Model):
    quantity: ClassVar[Literal["probability", "growth"]] = "growth"

    series: str = "GDPC1"
    """Real GDP, in quarterly levels."""
    band: float = Field(default=0.5, ge=0)
    """Growth within this many points of zero is `constant`."""
    index: str | None = None
    """A business conditions index, such as ADS, for the simple member."""

    @property
    def unit(self) -> str:
        return "annualised"

    def outcomes(self, known: Known) -> Mapping[str, float]:
        if self.series not in known.series:
            return {}
        levels = by_period(known.series[self.series], "Q")
        return by_label(annualise(100 * np.log(levels / levels.shift())))
