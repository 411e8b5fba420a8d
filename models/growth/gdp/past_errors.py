"""The members' past errors, from forecasting again on what was known in each past month."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from models.base import Floats, ModelError, RealTimeData, Snapshot
from models.growth.caching import cached
from models.growth.gdp.factor_member import Factors
from models.growth.gdp.members import MEMBERS, Members

MIN_ERRORS = 12
PAST_MONTHS = 120
DAY_OF_MONTH = 22
"""The day to forecast on: after retail sales and production, and before any GDP release."""


@dataclass(frozen=True, eq=False)
class PastErrors:
    """A row for each earlier forecast whose quarter has been published."""

    months_known: Floats
    errors: Floats
    """A column for each of `MEMBERS`, blank where it had no answer."""

    def scored(self, members: Sequence[str]) -> list[str]:
        """Return the members with enough errors in common to be judged on."""
        kept: list[str] = []
        for member in members:
            if len(self.of(*kept, member).errors) >= MIN_ERRORS:
                kept.append(member)
        return kept

    @cached(8)
    def of(self, *members: str) -> "PastErrors":
        """Return these members' columns, in the rows where all of them answered."""
        errors = self.errors[:, [list(MEMBERS).index(member) for member in members]]
        complete = np.isfinite(errors).all(axis=1)
        return PastErrors(self.months_known[complete], errors[complete])


def past_days(past: RealTimeData) -> list[pd.Timestamp]:
    """Return one day in each of the last ten years' months."""
    starts = pd.date_range(end=past.day, periods=PAST_MONTHS, freq="MS")
    return [day for day in starts + pd.Timedelta(days=DAY_OF_MONTH - 1) if day < past.day]


def past_errors(members: Members, snapshots: Sequence[Snapshot], index: str | None) -> PastErrors:
    """Forecast on what was known on each day, and score on the first value seen.

    The factor model is estimated on the first day with enough data, so it has seen no outcome.
    """
    outcomes: dict[str, float] = {}
    calls: list[tuple[str, float, list[float]]] = []
    factors: Factors | str = "too little data"
    for count, known in enumerate(snapshots):
        try:
            if isinstance(factors, str) and count % 12 == 0:
                factors = members.estimate_factors(known)
            forecasts = members.forecast_members(factors, index, known)
        except ModelError:  # GDP's history was still too short.
            continue
        for q in np.flatnonzero(np.isfinite(forecasts.published))[-4:]:
            outcomes.setdefault(forecasts.grid.label(q), forecasts.published[q])
        for q in forecasts.grid.targets:
            values = [forecasts.growth[m][q] if m in forecasts.growth else np.nan for m in MEMBERS]
            calls.append((forecasts.grid.label(q), forecasts.months_known(q), values))
    rows = []
    for quarter, months_known, values in calls:
        if quarter in outcomes:
            rows.append([months_known, *np.subtract(values, outcomes[quarter])])
    table = np.array(rows).reshape(-1, 1 + len(MEMBERS))
    return PastErrors(table[:, 0], table[:, 1:])
