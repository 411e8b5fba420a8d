"""The output of `explain`."""

from collections.abc import Mapping
from textwrap import indent

from alerts.explanation_text import change_table
from alerts.forecast_change import Change
from alerts.outlook_text import PSEUDO_REAL_TIME
from monitor.display import Data, Text
from monitor.display.outlook import note_fixed_group
from monitor.service.explain import Explanation


def as_data(explanation: Explanation) -> Data:
    data: Data = {"from": explanation.start.date(), "to": explanation.outlook.now.date()}
    data |= _changes_data(explanation, explanation.changes)
    for group, changes in explanation.groups.items():
        data[group] = _changes_data(explanation, changes)
    note_fixed_group(data)
    return data


def _changes_data(explanation: Explanation, changes: Mapping[str, Change | str]) -> Data:
    data: Data = {}
    for role, change in changes.items():
        if isinstance(change, str):
            data |= {role: None, f"{role}_reason": change}
            continue
        moved = change.parts_by_input()
        data[role] = {
            "target": change.after.target,
            "from": change.before.value,
            "to": change.after.value,
            "change": change.size,
            "parts": sorted(change.parts, key=lambda part: -abs(part.change)),
            "prints": [each for each in explanation.outlook.prints if each.series in moved],
            "stored_steps": 0,  # Scripts may read this key. No stored forecast is summed.
            "pseudo_real_time": change.pseudo_real_time,
        }
        if role == "gdp":
            was, now = _own_calls(change)
            data[role]["own"] = {"from": was, "to": now, "change": now - was}
    return data


def as_text(explanation: Explanation) -> Text:
    text: Text = []
    changes = list(explanation.changes.items())
    for group in explanation.groups.values():
        changes += group.items()
    for role, change in changes:
        if isinstance(change, str):
            text.append(f"No {role} explanation: {change}.\n")
            continue
        model = explanation.outlook.model(change.after.model)
        was = f"{model.show(change.before.value)} on {change.before.as_of:%Y-%m-%d}"
        now = f"{model.show(change.after.value)} on {change.after.as_of:%Y-%m-%d}"
        lines = [f"{model.label}: {was} -> {now}"]
        if not model.is_verdict:
            lines[0] += f", {model.show_points(change.size)} points"
        lines += indent(change_table(model, change, most=len(change.parts)), "  ").splitlines()
        if model.peer_in(change.before) or model.peer_in(change.after):
            lines.append(f"Own model: {' -> '.join(map(model.show, _own_calls(change)))}")
        if change.pseudo_real_time:
            lines.append(PSEUDO_REAL_TIME)
        text += [*lines, ""]
    return text


def _own_calls(change: Change) -> tuple[float, float]:
    return change.before.own_call, change.after.own_call
