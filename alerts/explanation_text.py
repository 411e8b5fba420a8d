"""Why a forecast is where it is, and why it moved, in words and tables."""

from operator import attrgetter

from alerts import formatting, print_text
from alerts.forecast_change import Change
from alerts.model_view import MOST_STEPS, ModelView, Step

CAUSES = {"new_data": "new data", "revision": "revisions", "refit": "refit"}
MOST_TERMS = 8
FINAL_SALES = "Final sales to private domestic purchasers"
FINAL_SALES_GROWTH = "private_final_sales_growth"

Rows = list[list[str]]
"""A table as text, headers first, for the terminal, Slack and the page to lay out."""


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
    for part in sorted(model.contributions, key=lambda part: -round(abs(part.size), 9)):
        name = part.input.name if part.input.id in model.inputs else part.name
        if name in model.info.takes_in:
            name = part.input.title
        ranked.append((name.replace("_", " "), part.size))
    if len(ranked) > MOST_TERMS:
        ranked[MOST_TERMS - 1 :] = [("the rest", sum(size for _, size in ranked[MOST_TERMS - 1 :]))]
    return ranked


def gdp_table(model: ModelView) -> Rows:
    """Return each component's growth and contribution, their total, and the gap to any peer."""
    forecast = model.current
    if forecast is None or not model.components:
        return []
    rows = [["", "Growth", "Points"]]
    for part in model.components:
        name, points = formatting.sentence(part.name), model.show_points(part.contribution)
        rows.append([name, "" if part.growth is None else model.show(part.growth), points])
    own = forecast.own_call
    rows.append(["GDP, own model", model.show(own), model.show_points(own)])
    if model.peer_taken_in:
        share = forecast.measures["peer_weight"]
        label = f"{share:.0%} of the gap at {model.peer_taken_in.title}'s last update"
        rows.append([label, "", model.show_points(forecast.value - own)])
        total = [model.show(forecast.value), model.show_points(forecast.value)]
        rows.append([f"GDP, with {model.peer_taken_in.title}", *total])
    if FINAL_SALES_GROWTH in forecast.measures:
        rows.append([FINAL_SALES, model.show(forecast.measures[FINAL_SALES_GROWTH]), ""])
    for peer, call in model.peers:
        label = f"{peer.title}, and its gap to our own model"
        rows.append([label, model.show(call), model.show_points(call - own)])
    return rows


def lens_table(pool: ModelView) -> Rows:
    """Return each member's odds, weight, Brier score and SHAP values, marked if it is stale."""
    if not pool.lenses:
        return []
    rows = []
    for lens in pool.lenses:
        record, odds, shap = lens.model.record, "left out", ""
        score = f"{record.score:.3f}" if record and record.score is not None else ""
        if lens.probability is not None:
            odds, shap = pool.show(lens.probability), terms(lens.model)
        title = formatting.sentence(lens.model.info.title)
        if lens.model.stale_inputs:
            title += " [stale]"
        rows.append([title, odds, f"{lens.weight:.0%}", score, shap])
    return formatting.headed(["", "Odds", "Weight", "Brier", "SHAP"], rows)


def aligned(rows: Rows) -> str:
    return formatting.columns(rows, right=[1, 2, 3])
