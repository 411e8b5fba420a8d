"""Notices of a first print of GDP beside our last call, and of a revision to its history."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from alerts import formatting, outlook_text
from alerts.model_view import ModelView
from alerts.rules.base import Event
from storage.records import ForecastRecord

BROAD_REVISION_PERIODS = 4
NOTICEABLE_POINTS = 0.05
MOST_PRINTS = 3


@dataclass(frozen=True)
class Outcome:
    """A period's published growth."""

    value: float
    category: str
    components: Mapping[str, float] = field(default_factory=dict)
    """Each component's growth or, for inventories, the change in investment."""


def first_print(
    model: ModelView,
    series: str,
    before: Mapping[str, Outcome],
    after: Mapping[str, Outcome],
    last_call: Callable[[str], ForecastRecord | None],
) -> list[Event]:
    """Return a notice of the newest period that a release added, if it added any."""
    printed = [target for target in after if before and target > max(before)][-MOST_PRINTS:]
    if not printed:
        return []
    newest, earlier = printed.pop(), []
    for target in reversed(printed):
        came_in, call = _came_in(model, target, after[target]), _call(model, last_call(target))
        earlier.append(f"Also new to us: {came_in}; {call}.")
    forecast = last_call(newest)
    # Its subject is the model, so the message goes on to explain the next quarter.
    notice = Event(
        "fired",
        _call(model, forecast) + _consensus(model, series),
        model.info.name,
        subject=_came_in(model, newest, after[newest]),
        detail="\n".join(earlier) or None,
        table=_by_component(model, forecast, after[newest]) if forecast else None,
        notice="gdp_release",
    )
    return [notice]


def revision(before: Mapping[str, Outcome], after: Mapping[str, Outcome]) -> list[Event]:
    """Return a notice if many periods were revised, or any changed its category."""
    revised, recategorised = [], []
    for target, new in after.items():
        old = before.get(target, new)
        if abs(new.value - old.value) >= NOTICEABLE_POINTS:
            revised.append(target)
        if old.category != new.category:
            recategorised.append(
                f"{target}: {old.category} ({formatting.signed(old.value, 2)}%) is now "
                f"{new.category} ({formatting.signed(new.value, 2)}%)"
            )
    if len(revised) < BROAD_REVISION_PERIODS and not recategorised:
        return []
    text = "GDP growth was revised"
    if revised:
        text += f" in {formatting.count(len(revised), 'period')}, back to {revised[0]}"
    detail = "\n".join(reversed(recategorised)) or "No period changed category."
    return [Event("fired", text, detail=detail, notice="gdp_revision")]


def _came_in(model: ModelView, target: str, outcome: Outcome) -> str:
    growth = f"{model.show(outcome.value)} {model.info.unit}"
    return f"{target} GDP came in at {growth} ({outcome.category})"


def _call(model: ModelView, forecast: ForecastRecord | None) -> str:
    if forecast is None:
        return "we had no call"
    return f"our last call was {outlook_text.call(model, forecast)}"


def _consensus(model: ModelView, series: str) -> str:
    """Return a clause with the desk's consensus for the print that is just out, if it gave one."""
    for each in reversed(model.prints):
        is_just_out = (each.series, each.acted_at) == (series, model.inputs.now)
        if is_just_out and each.consensus is not None:
            return f", and your consensus {model.inputs[series].unit.brief(each.consensus)}"
    return ""


def _by_component(model: ModelView, forecast: ForecastRecord, outcome: Outcome) -> str | None:
    """Return a table of each published component beside our own model's last call of it."""
    rows = []
    for part in model.components_of(forecast):
        name, printed = formatting.sentence(part.name), outcome.components.get(part.name)
        if printed is not None and part.growth is not None:
            rows.append([name, model.show(printed), model.show(part.growth)])
        elif printed is not None and part.change is not None:
            changes = formatting.signed(printed), formatting.signed(part.change)
            rows.append([f"{name} (change, chained $)", *changes])
    if not rows:
        return None
    total = ["GDP", model.show(outcome.value), model.show(forecast.own_call)]
    return formatting.columns([[forecast.target, "Print", "Own model"], *rows, total], right=[1, 2])
