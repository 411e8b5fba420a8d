"""The table under each headline: GDP by component, and the lenses of a recession pool.

Each is a list of rows of text, headers first, for the terminal, Slack and the page to lay out.
"""

from alerts import explanation_text, formatting, gdp_view
from alerts.model_view import ModelView

Rows = list[list[str]]
FINAL_SALES = "Final sales to private domestic purchasers"


def gdp(model: ModelView) -> Rows:
    """Return each component's growth and contribution, their total, and the gap to any peer."""
    forecast = model.current
    if forecast is None or not model.components:
        return []
    rows = [["", "Growth", "Points"]]
    for part in model.components:
        name, points = formatting.sentence(part.name), model.show_points(part.contribution)
        rows.append([name, "" if part.growth is None else model.show(part.growth), points])
    own = gdp_view.own_call(forecast)
    rows.append(["GDP, own model", model.show(own), model.show_points(own)])
    if model.peer_taken_in:
        share = forecast.measures["peer_weight"]
        label = f"{share:.0%} of the gap at {model.peer_taken_in.title}'s last update"
        rows.append([label, "", model.show_points(forecast.value - own)])
        total = [model.show(forecast.value), model.show_points(forecast.value)]
        rows.append([f"GDP, with {model.peer_taken_in.title}", *total])
    final_sales = gdp_view.private_final_sales(forecast)
    if final_sales is not None:
        rows.append([FINAL_SALES, model.show(final_sales), ""])
    for peer, call in model.peers:
        label = f"{peer.title}, and its gap to our own model"
        rows.append([label, model.show(call), model.show_points(call - own)])
    return rows


def lenses(pool: ModelView) -> Rows:
    """Return each member's odds, weight, Brier score and SHAP values, marked if it is stale."""
    if not pool.lenses:
        return []
    rows = []
    for lens in pool.lenses:
        record, odds, shap = lens.model.record, "left out", ""
        score = f"{record.score:.3f}" if record and record.score is not None else ""
        if lens.probability is not None:
            odds, shap = pool.show(lens.probability), explanation_text.terms(lens.model)
        title = formatting.sentence(lens.model.info.title)
        if lens.model.stale_inputs:
            title += " [stale]"
        rows.append([title, odds, f"{lens.weight:.0%}", score, shap])
    headers = ["", "Odds", "Weight", "Brier", "SHAP"]
    for position, column in enumerate(zip(*rows, strict=True)):
        if not any(column):
            headers[position] = ""
    return [headers, *rows]


def as_text(rows: Rows) -> str:
    return formatting.columns(rows, right=[1, 2, 3])
