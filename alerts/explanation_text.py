"""Why a forecast is where it is, and why it moved, in words."""

from operator import attrgetter

from alerts import formatting, print_text
from alerts.forecast_change import Change
from alerts.model_view import MOST_STEPS, ModelView, Step

CAUSES = {"new_data": "new data", "revision": "revisions", "refit": "refit"}
MOST_TERMS = 8


def movement(model: ModelView, change: Change) -> str:
    """Return `up 9 points since Tuesday`. A refit is named, so that it never passes for news."""
    quantity = model.info.quantity
    when = formatting.since(change.before.as_of, model.inputs.now, model.zone)
    if model.is_verdict and change.size:
        return f"changed from {model.show(change.before.value)} since {when}"
    if abs(change.size) < model.smallest_move:
        return f"unchanged since {when}"
    direction = "up" if change.size > 0 else "down"
    text = (
        f"{direction} {formatting.distance(change.size, quantity, model.info.digits)} since {when}"
    )
    if change.only_refit:
        return f"{text} on a refit, not on news"
    if abs(change.refit) > abs(change.size) / 4:
        return f"{text} ({model.show_points(change.refit)} from a refit)"
    return text


def change_table(model: ModelView, change: Change | None, most: int = MOST_STEPS) -> str:
    """Return a change as aligned rows, one for each input."""
    if change is None:
        return ""
    rows = []
    for step in model.steps(change, most):
        rows.append([step.label, readings(step)])
        if not model.is_verdict:  # A verdict has no points to share out.
            rows[-1] += [model.show_points(step.size), causes(model, step)]
    return formatting.columns(rows, right=[2])


def readings(step: Step, arrow: str = "->") -> str:
    """Return a print beside what was expected, or else the input's reading before and after."""
    if step.input and step.prints:
        return print_text.in_a_row(step.input, step.prints)
    if step.input and step.revisions:
        return print_text.revised(step.input, step.revisions)
    for part in step.parts:
        if part.expected is not None and part.actual is not None:
            actual, expected = formatting.reading(part.actual), formatting.reading(part.expected)
            return f"{actual}, expected {expected}"
    return f" {arrow} ".join(map(step.input.show, step.readings)) if step.input else ""


def causes(model: ModelView, step: Step) -> str:
    """Return the split between new data and revisions, unless it is all new data."""
    shares = {}
    for part in sorted(step.parts, key=attrgetter("cause")):
        if model.is_visible(part.change):
            shares[part.cause] = f"{CAUSES[part.cause]} {model.show_points(part.change)}"
    if len(shares) > 1:
        return f"({', '.join(shares.values())})"
    return "(revisions)" if "revision" in shares else ""


def level_line(model: ModelView, named: bool = False) -> str:
    """Return the SHAP values or the components. `named` says whose SHAP values they are."""
    if model.current is None or not model.contributions:
        return _rests_on(model)
    heading = "Made up of"
    if model.info.quantity == "probability":
        heading = f"Level (SHAP, {model.info.title})" if named else "Level (SHAP)"
    listed = terms(model)
    return f"{heading}: {listed}" if listed else "No input moves it from its usual rate."


def terms(model: ModelView) -> str:
    """Return the base and the largest contributions: `25 base, +9 spread, -4 NFCI`."""
    scale, digits = (100, 0) if model.info.quantity == "probability" else (1, model.info.digits)
    listed = []
    for name, size in _largest_contributions(model):
        if model.info.quantity == "probability" or round(size, digits):
            listed.append(f"{formatting.signed(size * scale, digits)} {name}")
    if listed and model.current and model.current.base:
        listed.insert(0, f"{model.current.base * scale:.{digits}f} base")
    return ", ".join(listed)


def _rests_on(model: ModelView) -> str:
    """Return the values that drove a model that has no SHAP values or components."""
    if model.current is None or not model.current.readings:
        return ""
    values = []
    for reading in model.current.readings:
        series = model.inputs[reading.series]
        values.append(f"{series.title} {series.show(reading.value)}")
    return f"Rests on: {formatting.listing(values, MOST_STEPS)}"


def _largest_contributions(model: ModelView) -> list[tuple[str, float]]:
    """Return each contribution under a short name, largest first, with the smallest as one."""
    ranked = []
    for part in sorted(model.contributions, key=lambda part: -abs(part.size)):
        name = part.input.name if part.input.id in model.inputs else part.name
        if name in model.info.takes_in:
            name = part.input.title
        ranked.append((name.replace("_", " "), part.size))
    if len(ranked) > MOST_TERMS:
        ranked[MOST_TERMS - 1 :] = [("the rest", sum(size for _, size in ranked[MOST_TERMS - 1 :]))]
    return ranked
