"""The workbook's sheets on the recession odds: their SHAP values, lenses and history."""

from collections.abc import Sequence

from alerts import formatting, outlook_text
from alerts.model_view import ModelView
from monitor.report.export.contents import Contents
from monitor.report.export.workbook import DAY, Column, Sheet, Value
from storage.records import ForecastRecord

SHAP_NOTE = (
    "The long-run rate and the SHAP values add up to the odds. They describe the model, not the "
    "economy."
)


def percent(share: float | None) -> float | None:
    return None if share is None else 100 * share


def level(contents: Contents, model: ModelView, forecast: ForecastRecord) -> Sheet:
    """Return each input's reading and SHAP value."""
    through = {reading.input: reading.through for reading in forecast.readings}
    rows: list[Sequence[Value]] = [["Long-run rate", percent(forecast.base)]]
    for part in model.contributions:
        reading, display = part.reading, part.input.status.display
        if display == "bp":
            reading = percent(reading)
        unit = {"bp": "basis points", "percent": "%"}.get(display or "", "level")
        rows.append([part.input.title, percent(part.size), reading, unit, through.get(part.name)])
    rows.append([f"Recession odds, % {model.info.unit}", percent(forecast.value)])
    columns = [
        Column("Input"),
        Column("SHAP value, points", "0.0"),
        Column("Reading", "0.00"),
        Column("Unit of the reading"),
        Column("Data through", DAY),
    ]
    title = outlook_text.marked(f"{outlook_text.state(model)} {model.info.unit}", model)
    return Sheet("Odds", title, columns, rows, contents.source_line([model]), [SHAP_NOTE])


def lenses(contents: Contents, pool: ModelView) -> Sheet:
    rows: list[Sequence[Value]] = []
    for lens in pool.lenses:
        state = "left out" if lens.probability is None else outlook_text.staleness(lens.model)
        title = formatting.sentence(lens.model.info.title)
        rows.append([title, percent(lens.probability), percent(lens.weight), state])
    columns = [
        Column("Lens"),
        Column("Odds, %", "0.0"),
        Column("Weight, %", "0.0"),
        Column("State"),
    ]
    title = "The lenses whose weighted mean is the headline"
    return Sheet("Lenses", title, columns, rows, contents.source_line([pool]))


def history(contents: Contents, model: ModelView) -> Sheet:
    """Return each day's last odds, with their SHAP values."""
    names: dict[str, float] = {}
    for point in reversed(contents.odds_history):
        names |= point.contributions
    rows: list[Sequence[Value]] = []
    for point in contents.odds_history:
        day = formatting.local(point.as_of, model.zone).date()
        if point.replayed:  # It stands for the end of a day in UTC.
            day = point.as_of.date()
        shares = [point.value, point.base, *map(point.contributions.get, names)]
        rows.append([day, "no" if point.replayed else "yes", *map(percent, shares)])
    columns = [Column("Date", DAY), Column("Said at the time")]
    columns += [Column("Odds, %", "0.0"), Column("Long-run rate, %", "0.0")]
    columns += [Column(f"SHAP: {model.input(name).title}, points", "0.0") for name in names]
    notes = [
        SHAP_NOTE,
        "What was not said at the time was worked out afterwards, on revised data wherever no "
        "older vintage is held.",
    ]
    title = f"Recession odds {model.info.unit}, over time"
    return Sheet("Odds history", title, columns, rows, contents.source_line([model]), notes)
