"""The workbook's sheets, in order. Those on GDP and the odds have modules of their own."""

from collections.abc import Sequence

import pandas as pd

from alerts import formatting, group_text, outlook_text, print_text, release_text
from alerts.coming_releases import ComingPrint
from alerts.model_view import ModelView
from alerts.outlook import HeadlineGroup
from monitor.report.export import gdp_sheets, odds_sheets
from monitor.report.export.contents import MOVE_OVER, Contents
from monitor.report.export.odds_sheets import percent
from monitor.report.export.workbook import DAY, MONTH, Column, Sheet, Value
from monitor.report.page import FRED_NOTICE
from storage.records import ForecastRecord


def every(contents: Contents) -> list[Sheet]:
    """Return the sheets. A headline that has no answer has none of its own."""
    found = [_outlook(contents)]
    gdp, odds = contents.outlook.headline("gdp"), contents.outlook.headline("recession")
    if gdp and gdp.current:
        found += [gdp_sheets.table(contents, gdp, gdp.current), gdp_sheets.path(contents, gdp)]
    if odds and odds.current:
        found.append(odds_sheets.level(contents, odds, odds.current))
        if odds.lenses:
            found.append(odds_sheets.lenses(contents, odds))
        found.append(odds_sheets.history(contents, odds))
    for group in contents.outlook.groups:
        if group.answering:
            found.append(_group(contents, group))
    return [*found, _coming(contents), _record(contents), _inputs(contents)]


def _outlook(contents: Contents) -> Sheet:
    outlook, notes = contents.outlook, []
    rows: list[Sequence[Value]] = []
    for model in outlook.headlines:
        shown = model.targets[:1] if model.info.role == "grouped" else model.targets
        rows += [_outlook_row(model, forecast) for forecast in shown]
        if model.current is None:
            rows.append([formatting.sentence(model.label), None, None, None, "unavailable"])
        notes.append(outlook_text.paragraph(outlook, model))
        if model.current and model.info.role != "grouped":
            notes.append(outlook_text.freshness(outlook, model))
    if contents.worked_out:
        notes.append("Worked out for this export from what was known on the day.")
    if any(status.source == "fred" for status in outlook.series.values()):
        notes.append(FRED_NOTICE)
    columns = [Column("Forecast"), Column("Period"), Column("Value", "0.00"), Column("Unit")]
    columns += [Column("State"), Column("Was", "0.00"), Column("Was on", DAY)]
    for header in ("80% range low", "80% range high", "Own model", "With your judgement"):
        columns.append(Column(header, "0.00"))
    columns += [Column("Chance of a fall, %", "0"), Column("Category")]
    title = f"{contents.economy}: the outlook"
    return Sheet("Outlook", title, columns, rows, contents.source_line(), notes)


def _outlook_row(model: ModelView, forecast: ForecastRecord) -> list[Value]:
    """Return one forecast in percent, and for the nearest target what it was a week before."""
    scale = {"probability": 100, "growth": 1}[model.info.quantity]
    state, change = outlook_text.staleness(model), model.change(model.inputs.now - MOVE_OVER)
    was: list[Value] = [None, None]
    if change and forecast is model.current:
        was = [scale * change.before.value, model.day_of(change.before)]
    if model.info.quantity == "probability":
        return [model.label, model.info.unit, scale * forecast.value, "%", state, *was]
    title = formatting.sentence(model.own_title)
    peer, judgement = model.peer_in(forecast), model.judgement_of(forecast)
    return [
        f"{title} with {peer.title}" if peer else title,
        *(model.period(forecast.target), forecast.value, f"% {model.info.unit}", state, *was),
        *(forecast.range_80 or (None, None)),
        forecast.own_call,
        forecast.value + judgement.points if judgement else None,
        percent(forecast.measures.get("fall_probability")),
        forecast.category if model.info.role == "gdp" else None,
    ]


def _group(contents: Contents, group: HeadlineGroup) -> Sheet:
    """Return every forecast of a group of headlines, such as the price indices."""
    rows: list[Sequence[Value]] = []
    for model in group.answering:
        for forecast in model.targets:
            start = pd.Period(forecast.target).start_time.date()
            figures = [forecast.value, *(forecast.range_80 or (None, None))]
            figures += map(forecast.measures.get, outlook_text.LONGER_RATES)
            title = formatting.sentence(model.title)
            rows.append([title, start, *figures, outlook_text.staleness(model)])
    unit = f"% {group.models[0].info.unit}"
    columns = [Column("Forecast"), Column("Period", MONTH)]
    for header in ("Change", "80% range low", "80% range high"):
        columns.append(Column(f"{header}, {unit}", "0.00"))
    for words in outlook_text.LONGER_RATES.values():
        columns.append(Column(f"{formatting.sentence(words)}, %", "0.0"))
    columns.append(Column("State"))
    notes = [group_text.remarks(group), outlook_text.freshness(contents.outlook, *group.answering)]
    source = contents.source_line(group.answering)
    return Sheet(group.title, group_text.heading(group), columns, rows, source, notes)


def _coming(contents: Contents) -> Sheet:
    outlook = contents.coming_outlook
    rows: list[Sequence[Value]] = []
    for release in contents.coming:
        entry, at = release.entry, None
        if entry.due_at:
            at = formatting.local(entry.due_at, outlook.zone).replace(tzinfo=None)
        basis = "estimated" if entry.estimated else "scheduled"
        if entry.day < contents.day:
            basis += ", still awaited"
        name = formatting.sentence(release_text.named(outlook, entry))
        when: list[Value] = [at.date() if at else entry.day, at, basis, name, entry.period]
        rows += [when + _print_cells(contents, each) for each in release.prints] or [when]
    columns = [Column("Date", DAY), Column(f"Time, {outlook.zone}", "hh:mm"), Column("Date is")]
    columns += [Column("Release"), Column("Period", DAY), Column("Print"), Column("Unit")]
    for header in ("We expect", "80% range low", "80% range high", "Your consensus"):
        columns.append(Column(header, "0.00"))
    columns.append(Column("A surprise of", "0.00"))
    for model in outlook.headlines:
        columns.append(Column(f"{formatting.sentence(model.label)}: effect, points", "0.00"))
    columns.append(Column("In words"))
    notes = ["A period is given by its first day, and a week by its last."]
    title = "The coming releases, and what we expect of them"
    return Sheet("Coming releases", title, columns, rows, contents.source_line(), notes)


def _print_cells(contents: Contents, coming: ComingPrint) -> list[Value]:
    outlook, expectation = contents.coming_outlook, coming.expectation
    series = outlook.inputs[coming.series]
    figures: list[Value] = [None, None, None]
    if expectation:
        figures = [expectation.expected, expectation.low80, expectation.high80]
    effects, moves = {effect.model: effect.change for effect in coming.effects}, []
    for model in outlook.headlines:
        change = effects.get(model.info.name)
        moves.append(percent(change) if model.info.quantity == "probability" else change)
    return [
        *(series.title, series.unit.name, *figures, coming.consensus),
        coming.step if effects else None,
        *moves,
        print_text.consequences(outlook, coming),
    ]


def _record(contents: Contents) -> Sheet:
    rows: list[Sequence[Value]] = []
    for group in contents.league.groups:
        for rank, each in enumerate(group.standings, start=1):
            errors = each.error, each.baseline, each.baseline_error, each.relative_error
            model = group.heading, rank if group.ranked else None, each.title, each.measure
            rows.append([*model, *errors, each.forecasts, each.sample])
    columns = [Column("Question"), Column("Rank", "0"), Column("Model"), Column("Measure")]
    columns += [Column("Error", "0.000"), Column("Naive baseline")]
    columns += [Column("Baseline's error", "0.000"), Column("Error over baseline's", "0.00")]
    columns += [Column("Forecasts scored", "0"), Column("Scored on")]
    notes = ["Lower is better. RMSE is in points of growth, and a Brier score runs from 0 to 1."]
    if contents.league.unscored:
        titles = ", ".join(model.info.title for model in contents.league.unscored)
        notes.append(f"Not scored yet: {titles}.")
    if contents.worked_out:
        notes.append("This is the record as now held. It may score periods after the as-of date.")
    title = "Each model's record beside a naive baseline"
    return Sheet("Record", title, columns, rows, contents.source_line(), notes)


def _inputs(contents: Contents) -> Sheet:
    rows: list[Sequence[Value]] = []
    for series in contents.outlook.inputs:
        if series.expected and series.id not in contents.formulas:
            status, state = series.status, "; ".join([series.freshness, *series.remarks])
            source = "simulated" if contents.simulated else contents.publisher(series.id)
            rows.append(
                [series.title, series.id, source, status.frequency, status.last_period, state]
            )
    columns = [Column("Input"), Column("Series"), Column("Source"), Column("Frequency")]
    columns += [Column("Last period", DAY), Column("State")]
    title = "The inputs, and how fresh they are"
    return Sheet("Inputs", title, columns, rows, contents.source_line())
