"""The standing lines of a message: what the models say, and how fresh their inputs are."""

from alerts import formatting
from alerts.explain import Change
from alerts.outlook import Outlook
from storage.records import ForecastRecord

MOST_TARGETS = 3
PSEUDO_REAL_TIME = "Pseudo-real-time: revised data, on its usual release dates."


def state(outlook: Outlook, model: str) -> str:
    """`Recession odds 36%`, `2027Q1 GDP nowcast +1.1% annualised`."""
    info, current = outlook.models[model], outlook.current(model)
    name = "Recession odds" if info.role == "recession" else info.title
    if current is None:
        return f"{formatting.sentence(name)} unavailable"
    value = formatting.forecast_level(current, info.quantity)
    if formatting.is_yes_or_no(current):
        return f"{formatting.sentence(info.title)}: {value}"
    if info.quantity == "growth":
        return f"{current.target} {name} {value} {info.unit}"
    return f"{name} {value}" if info.role == "recession" else f"Recession odds ({name}) {value}"


def staleness(outlook: Outlook, *models: str) -> str:
    if any(map(outlook.outdated, models)):
        return " [not yet updated with the latest data]"
    return " [stale inputs]" if outlook.stale(*models) else ""


def context(outlook: Outlook, model: str) -> str:
    """What a reader needs beside the number: what it means, and how sure it is."""
    info, current = outlook.models[model], outlook.current(model)
    if current is None:
        return f"{formatting.sentence(outlook.errors.get(model, 'it has not run yet'))}."
    if info.quantity == "growth":
        return " ".join(_growth_context(outlook, current))
    others = outlook.in_role("recession", "beside")
    views = [
        formatting.sentence(info.title),
        *(_view(outlook, name) for name in others if name != model),
    ]
    if current.base is not None:
        views.append(f"long-run rate {formatting.percent(current.base)}")
    return " ".join(
        [f"Any NBER recession month {info.unit}. {'; '.join(views)}.", *_notes(current)]
    )


def paragraph(outlook: Outlook, model: str, move: Change | None = None) -> str:
    return f"{_moved(outlook, model, move)}. {context(outlook, model)}"


def aside(outlook: Outlook, model: str, move: Change | None = None) -> str:
    """A headline model in a message about something else, in one line."""
    current = outlook.current(model)
    if current is None:
        return paragraph(outlook, model)
    if outlook.models[model].quantity == "probability":
        return f"{_moved(outlook, model, move)}."
    short = (
        f" Made without {formatting.count(len(current.absent), 'input')}." if current.absent else ""
    )
    return f"{_moved(outlook, model, move)}. {_growth_context(outlook, current)[0]}{short}"


def freshness(outlook: Outlook, *models: str) -> str:
    """Of the models' inputs or, with no model, of every series."""
    today = outlook.now.date()
    currents = [f for model in models if (f := outlook.current(model))]
    dates = {
        r.series: formatting.period(r.through, outlook.series[r.series].frequency, today)
        for forecast in currents
        for r in forecast.readings
        if r.series in outlook.series
    }
    through = formatting.listing([f"{series} {date}" for series, date in dates.items()])
    late = (
        outlook.stale(*models)
        if models
        else [s for s in outlook.series.values() if s.stale(outlook.now)]
    )
    sentences = [
        through and f"Data through: {through}.",
        f"Stale: {formatting.listing([s.series for s in late], 6)}."
        if late
        else "Nothing overdue.",
        PSEUDO_REAL_TIME if any(f.pseudo_real_time for f in currents) else "",
    ]
    return " ".join(filter(None, sentences))


def _moved(outlook: Outlook, model: str, move: Change | None) -> str:
    quantity = outlook.models[model].quantity
    was, now = (
        (formatting.forecast_level(f, quantity) for f in (move.before, move.after))
        if move
        else ("", "")
    )
    change = f", was {was}" if was != now else ""
    return f"{state(outlook, model)}{change}{staleness(outlook, model)}"


def _view(outlook: Outlook, model: str) -> str:
    info, current = outlook.models[model], outlook.current(model)
    if current:
        return f"{info.title} {formatting.forecast_level(current, info.quantity)}"
    return f"{info.title} {'failed' if model in outlook.errors else 'not ready'}"


def _growth_context(outlook: Outlook, current: ForecastRecord) -> list[str]:
    measures, facts = current.measures, [current.category or ""]
    if "low80" in measures:
        low, high = formatting.signed(measures["low80"]), formatting.signed(measures["high80"])
        facts.append(f"80% range {low} to {high}")
    if "fall_probability" in measures:
        facts.append(f"{formatting.percent(measures['fall_probability'])} chance of a fall")
    facts += [
        f"{outlook.title(peer)} {formatting.level(value, 'growth')}"
        for peer in outlook.models[current.model].peers
        for period, value in outlook.values(peer)[-8:]
        if formatting.period(period, "quarterly", period) == current.target
    ]
    lines = [f"{formatting.sentence('; '.join(filter(None, facts)))}."]
    if later := outlook.targets(current.model)[1 : MOST_TARGETS + 1]:
        lines.append(
            f"Then {', '.join(f'{f.target} {formatting.signed(f.value)}%' for f in later)}."
        )
    if current.absent:
        lines.append(
            f"Made without {formatting.listing([outlook.title(id) for id in current.absent], 4)}."
        )
    return lines + _notes(current)


def _notes(forecast: ForecastRecord) -> list[str]:
    return [f"{note.rstrip('.')}." for note in forecast.notes[:3]]
