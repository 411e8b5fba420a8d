"""The workbook's sheets on GDP: its components, and the path of the nowcast."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from alerts import formatting, outlook_text
from alerts.explanation_text import FINAL_SALES, FINAL_SALES_GROWTH
from alerts.model_view import ModelView
from monitor.report.export.contents import REFIT, Contents
from monitor.report.export.workbook import DAY, TIME, Column, Sheet, Value
from storage.print_records import Print
from storage.records import ForecastRecord

NO_MOVE = 1e-9


def table(contents: Contents, model: ModelView, forecast: ForecastRecord) -> Sheet:
    """Return each component's growth and contribution, as `status` has them."""
    rows: list[Sequence[Value]] = []
    for part in model.components:
        rows.append([formatting.sentence(part.name), part.growth, part.contribution])
    if not model.components and model.contributions:
        rows.append(["Usual growth", None, forecast.base or 0])
        for each in model.contributions:
            if each.name not in model.info.takes_in:
                rows.append([formatting.sentence(each.input.title), None, each.size])
    own, peer = forecast.own_call, model.peer_taken_in
    rows.append(["GDP, own model", own, own])
    if peer:
        rows.append([f"Taken in from {peer.title}", None, forecast.value - own])
        rows.append([f"GDP, with {peer.title}", forecast.value, forecast.value])
    if FINAL_SALES_GROWTH in forecast.measures:
        rows.append([FINAL_SALES, forecast.measures[FINAL_SALES_GROWTH]])
    for series, call in model.peers:
        rows.append([f"{series.title}, and its gap to our own model", call, call - own])
    columns = [
        Column("Component"),
        Column(f"Growth, % {model.info.unit}", "0.0"),
        Column("Contribution, points", "0.00"),
    ]
    title = outlook_text.marked(outlook_text.state(model), model)
    notes = ["The contributions above our own model's GDP add up to it."]
    return Sheet("GDP", title, columns, rows, contents.source_line([model]), notes)


def path(contents: Contents, model: ModelView) -> Sheet:
    """Return a row for each input that moved the nowcast, with the nowcast after that update."""
    rows: list[Sequence[Value]] = []
    before = None
    for forecast in contents.gdp_path:
        when = formatting.local(forecast.as_of, model.zone).replace(tzinfo=None, microsecond=0)
        said = "no" if forecast.replayed or contents.worked_out else "yes"
        low, high = forecast.range_80 or (None, None)
        after = [forecast.value, forecast.own_call, low, high, said]
        if before is None:
            rows.append([when, "First reading", None, None, None, None, None, *after])
        else:
            prints = _prints_between(model.prints, before, forecast)
            for input, causes in _by_input(forecast).items():
                names = [contents.release_behind(model, input), model.input(input).title]
                if "refit" in causes:
                    names = [REFIT, ""]
                split = [causes.get(cause) for cause in ("new_data", "revision", "refit")]
                printed = _print_cells(prints.get(model.input(input).id))
                rows.append([when, *names, sum(causes.values()), *split, *after, *printed])
        before = forecast
    unit = f"% {model.info.unit}"
    columns = [
        Column(f"Time, {model.zone}", TIME),
        Column("Release"),
        Column("Input"),
        *(Column(f"{name}, points", "0.00") for name in ("Move", "New data", "Revisions", "Refit")),
        *(Column(f"{name}, {unit}", "0.00") for name in ("Nowcast after", "Own model after")),
        *(Column(f"80% range {end}, {unit}", "0.00") for end in ("low", "high")),
        Column("Said at the time"),
        Column("Period printed", DAY),
        Column("Print", "0.00"),
        Column("We expected", "0.00"),
        Column("Unit of the print"),
    ]
    title = f"The path of the {model.label}, and the release behind each move"
    notes = [
        "The first reading and every move add up to the last nowcast. Rows of one time share "
        "one nowcast. A period is given by its first day, and a week by its last."
    ]
    return Sheet("GDP path", title, columns, rows, contents.source_line([model]), notes)


def _by_input(forecast: ForecastRecord) -> dict[str, dict[str, float]]:
    """Return what each input did to a forecast, by cause. A refit belongs to no input."""
    moves = defaultdict[str, dict[str, float]](dict)
    for part in forecast.parts:
        if abs(part.change) > NO_MOVE:
            causes = moves[REFIT if part.cause == "refit" else part.input]
            causes[part.cause] = causes.get(part.cause, 0.0) + part.change
    return moves


def _prints_between(
    prints: Sequence[Print], before: ForecastRecord, after: ForecastRecord
) -> Mapping[str, Print]:
    """Return each series' newest print between two forecasts."""
    return {each.series: each for each in prints if before.as_of < each.acted_at <= after.as_of}


def _print_cells(printed: Print | None) -> list[Value]:
    return [printed.period, printed.value, printed.expected, printed.unit] if printed else []
