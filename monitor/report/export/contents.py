"""All that an export shows, as typed values for the workbook and the charts to share."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from alerts import formatting
from alerts.coming_releases import ComingRelease
from alerts.model_view import ModelView
from alerts.outlook import Outlook
from monitor.report.record_table import League
from storage.chart_data import Point
from storage.records import ForecastRecord

MOVE_OVER = timedelta(days=7)
REFIT = "Model refit (not news)"
PUBLISHERS = {
    "ads": "Philadelphia Fed",
    "chicago_fed": "Chicago Fed",
    "fred": "FRED",
    "gsw": "Federal Reserve Board",
    "ons": "ONS",
    "world_bank": "World Bank",
}
PUBLIC_FILES = {"EBP": PUBLISHERS["gsw"]}
"""The publishers of the packaged config's series that come as plain files."""


@dataclass(frozen=True)
class Contents:
    economy: str
    simulated: bool
    day: date
    """The as-of date."""
    worked_out: bool
    """Whether the forecasts were worked out for the export, and so were not said at the time."""
    outlook: Outlook
    odds_history: Sequence[Point]
    recessions: Sequence[tuple[date, date]]
    gdp_path: Sequence[ForecastRecord]
    """Every forecast of the current quarter, oldest first."""
    coming: Sequence[ComingRelease]
    coming_outlook: Outlook
    """The outlook on which the coming prints were tried."""
    league: League
    release_titles: Mapping[str, str]
    """By series, for those that are in a release."""
    formulas: Collection[str]
    """The series that are worked out from others."""

    def release_behind(self, model: ModelView, input: str) -> str:
        """Return the title of the release that brings an input, or else the input's own."""
        series = model.input(input)
        return self.release_titles.get(series.id, series.title)

    def largest_mover(self, model: ModelView, forecast: ForecastRecord) -> str:
        """Return the release, or the refit, that did most to move a forecast the way it went."""
        moves = defaultdict[str, float](float)
        for part in forecast.parts:
            cause = REFIT if part.cause == "refit" else self.release_behind(model, part.input)
            moves[cause] += part.change
        pick = max if sum(moves.values()) > 0 else min
        return pick(moves, key=moves.__getitem__, default="")

    def publisher(self, id: str) -> str:
        """Return who a series comes from. One read from a file is known only by its title."""
        series = self.outlook.inputs[id]
        as_file = PUBLIC_FILES.get(series.id, f"{series.title} (file)")
        return PUBLISHERS.get(series.status.source or "", as_file)

    def source_line(self, models: Iterable[ModelView] = ()) -> str:
        """Return the sources of some models' inputs, or of every input."""
        if self.simulated:
            return "Source: a simulated economy. No number here is real."
        read = {id for model in models for id in model.info.reads}
        names = set()
        for series in self.outlook.inputs.with_data():
            if series.id in read or (series.status.source and not read):
                names.add(self.publisher(series.id))
        publishers = sorted(names.intersection(PUBLISHERS.values()))
        listed = formatting.listing([*publishers, *sorted(names.difference(publishers))], 5)
        return f"Source: nowcast's models, on data from {listed or 'imported files'}."
