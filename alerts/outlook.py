"""The standing lines of a message: what the models say, and how fresh their inputs are."""

from alerts import words
from alerts.explain import Change
from alerts.situation import Situation
from storage.records import ForecastRecord, Release

MOST_TARGETS = 3
PSEUDO_REAL_TIME = "Pseudo-real-time: revised data, on its usual release dates."


def state(situation: Situation, model: str) -> str:
    """`Recession odds 36%`, `2027Q1 GDP nowcast +1.1% annualised`."""
    info, current = situation.models[model], situation.current(model)
    name = "Recession odds" if info.role == "recession" else info.title
    if current is None:
        return f"{words.sentence(name)} unavailable"
    value = words.level(current.value, info.quantity)
    if info.quantity == "growth":
        return f"{current.target} {name} {value} {info.unit}"
    return f"{name} {value}" if info.role == "recession" else f"Recession odds ({name}) {value}"


def staleness(situation: Situation, *models: str) -> str:
    if any(map(situation.outdated, models)):
        return " [not yet updated with the latest data]"
    return " [stale inputs]" if situation.stale(*models) else ""


def context(situation: Situation, model: str) -> str:
    """What a reader needs beside the number: what it means, and how sure it is."""
    info, current = situation.models[model], situation.current(model)
    if current is None:
        return f"{words.sentence(situation.errors.get(model, 'it has not run yet'))}."
    if info.quantity == "growth":
        return " ".join(_growth_context(situation, current))
    others = situation.in_role("recession", "beside")
    views = [
        words.sentence(info.title),
        *(_view(situation, name) for name in others if name != model),
    ]
    if current.base is not None:
        views.append(f"long-run rate {words.percent(current.base)}")
    return " ".join(
        [f"Any NBER recession month {info.unit}. {'; '.join(views)}.", *_notes(current)]
    )


def paragraph(situation: Situation, model: str, move: Change | None = None) -> str:
    return f"{_moved(situation, model, move)}. {context(situation, model)}"


def aside(situation: Situation, model: str, move: Change | None = None) -> str:
    """A headline model in a message about something else, in one line."""
    current = situation.current(model)
    if current is None:
        return paragraph(situation, model)
    if situation.models[model].quantity == "probability":
        return f"{_moved(situation, model, move)}."
    short = f" Made without {words.count(len(current.absent), 'input')}." if current.absent else ""
    return f"{_moved(situation, model, move)}. {_growth_context(situation, current)[0]}{short}"


def freshness(situation: Situation, *models: str) -> str:
    """Of the models' inputs or, with no model, of every series."""
    today = situation.now.date()
    currents = [f for model in models if (f := situation.current(model))]
    dates = {
        r.series: words.period(r.through, situation.series[r.series].frequency, today)
        for forecast in currents
        for r in forecast.readings
        if r.series in situation.series
    }
    through = words.listing([f"{series} {date}" for series, date in dates.items()])
    late = (
        situation.stale(*models)
        if models
        else [s for s in situation.series.values() if s.stale(situation.now)]
    )
    sentences = [
        through and f"Data through: {through}.",
        f"Stale: {words.listing([s.series for s in late], 6)}." if late else "Nothing overdue.",
        PSEUDO_REAL_TIME if any(f.pseudo_real_time for f in currents) else "",
    ]
    return " ".join(filter(None, sentences))


def cause(situation: Situation, releases: list[Release]) -> str:
    names = list(dict.fromkeys(release.series for release in releases))
    newest = max(releases, key=lambda release: release.id)
    kind = newest.kind if newest.kind in ("import", "retraction") else "update"
    seen = words.stamp(newest.seen_at, situation.zone)
    return f"Cause: {words.listing(names)} {kind}, seen {seen}"


def _moved(situation: Situation, model: str, move: Change | None) -> str:
    quantity = situation.models[model].quantity
    was, now = (
        (words.level(f.value, quantity) for f in (move.before, move.after)) if move else ("", "")
    )
    change = f", was {was}" if was != now else ""
    return f"{state(situation, model)}{change}{staleness(situation, model)}"


def _view(situation: Situation, model: str) -> str:
    current = situation.current(model)
    failed = "failed" if model in situation.errors else "not ready"
    return f"{situation.models[model].title} {words.percent(current.value) if current else failed}"


def _growth_context(situation: Situation, current: ForecastRecord) -> list[str]:
    measures, facts = current.measures, [current.category or ""]
    if "low80" in measures:
        facts.append(
            f"80% range {words.signed(measures['low80'])} to {words.signed(measures['high80'])}"
        )
    if "fall_probability" in measures:
        facts.append(f"{words.percent(measures['fall_probability'])} chance of a fall")
    facts += [
        f"{situation.title(peer)} {words.level(value, 'growth')}"
        for peer in situation.models[current.model].peers
        for period, value in situation.values(peer)[-8:]
        if words.period(period, "quarterly", period) == current.target
    ]
    lines = [f"{words.sentence('; '.join(filter(None, facts)))}."]
    if later := situation.targets(current.model)[1 : MOST_TARGETS + 1]:
        lines.append(f"Then {', '.join(f'{f.target} {words.signed(f.value)}%' for f in later)}.")
    if current.absent:
        lines.append(
            f"Made without {words.listing([situation.title(id) for id in current.absent], 4)}."
        )
    return lines + _notes(current)


def _notes(forecast: ForecastRecord) -> list[str]:
    return [f"{note.rstrip('.')}." for note in forecast.notes[:3]]
