"""The preview before a major release, and the note after it."""

from collections.abc import Collection, Sequence

from alerts import formatting, group_text, outlook_text, print_text, release_text
from alerts.coming_releases import ComingRelease
from alerts.forecast_change import Change
from alerts.messages import Message
from alerts.model_view import ModelView, Step
from alerts.outlook import Outlook
from alerts.rules.base import Event
from storage.alert_records import Section
from storage.print_records import Print
from storage.release_records import CalendarEntry

SMALLEST_COMPONENT_MOVE = 0.05


def preview(outlook: Outlook, releases: Sequence[ComingRelease]) -> Message:
    """Return one post on some coming releases, led by the first."""
    stories = [_preview_lines(outlook, release) for release in releases]
    headline, quoted = stories[0].pop(0), {}
    for release in releases:
        for coming in release.prints:
            for name in (*coming.target_of, *(effect.model for effect in coming.effects)):
                quoted[name] = outlook.model(name)
    standing = []
    for model in outlook.lone_headlines:
        if model.info.name in quoted:
            standing.append(f"Now: {outlook_text.aside(outlook, model)}")
    for group in outlook.groups:
        if any(model.info.name in quoted for model in group.models):
            standing.append(f"Now: {formatting.mid_sentence(group_text.line(group))}")
            quoted |= {model.info.name: model for model in group.answering}
    stories.append(standing)
    sections = [Section("\n".join(lines)) for lines in stories if lines]
    return Message(headline, sections, list(quoted.values()))


def _preview_lines(outlook: Outlook, release: ComingRelease) -> list[str]:
    """Return a release's time and what we expect of it, then a line for each print."""
    entry = release.entry
    when = formatting.sentence(release_text.when(outlook, entry))
    lines = [f"{when}: {release_text.named(outlook, entry)}"]
    for position, coming in enumerate(release.prints):
        series = outlook.inputs[coming.series]
        expected = print_text.expected(series, coming)
        consequences = print_text.consequences(outlook, coming)
        if position:
            lines.append(f"{series.title}: we expect {expected}. {consequences}".strip())
            continue
        if series.title.lower() != entry.title.lower():
            expected = f"{formatting.mid_sentence(series.title)} {expected}"
        lines[0] += f". We expect {expected}"
        lines.append(consequences)
    return list(filter(None, lines))


def note(
    outlook: Outlook,
    prints: Sequence[Print],
    model: ModelView | None,
    then: CalendarEntry | None,
    targets: Collection[str] = (),
) -> Event:
    """Return the note on one release's prints, and on the model that they moved.

    Its first line has the first print, and those of the series in `targets`.
    """
    lead, series = prints[0], outlook.inputs[prints[0].series]
    name = formatting.sentence(print_text.named(series, lead.period))
    opening = [f"{name} {print_text.came_out(series, lead)}"]
    for printed in prints[1:]:
        if printed.series in targets:
            other = outlook.inputs[printed.series]
            title = formatting.mid_sentence(other.title)
            opening.append(f"{title} {print_text.came_out(other, printed)}")
    prints = [lead, *(printed for printed in prints[1:] if printed.series not in targets)]
    change = model.new_change() if model else None
    text, lines = "no headline moved", [_beyond_the_table(outlook, prints, ())]
    if model and change:
        was = f"was {model.show(change.before.value)}"
        if model.rounds_alike(change.before.value, change.after.value):
            was = "unchanged"
        text = f"{outlook_text.state(model)}, {was}"
        lines = [_beyond_the_table(outlook, prints, model.steps(change))]
        lines.append(_component_moved(model, change))
    if then:
        name = release_text.named(outlook, then)
        lines.append(f"Next: {name}, {release_text.when(outlook, then)}.")
    return Event(
        "fired",
        text,
        model.info.name if model and change else None,
        subject=", ".join(opening),
        detail="\n".join(filter(None, lines)) or None,
        notice="note",
    )


def _beyond_the_table(outlook: Outlook, prints: Sequence[Print], steps: Sequence[Step]) -> str:
    """Return the other prints and the lead's revisions, where they moved too little for a row."""
    lead, sentences = prints[0], []
    if lead.revisions and not any(step.revisions == lead.revisions for step in steps):
        revised = print_text.revised(outlook.inputs[lead.series], lead.revisions)
        sentences.append(f"Revised: {revised}.")
    for printed in prints[1:]:
        if printed.consensus is not None or not any(printed in step.prints for step in steps):
            series = outlook.inputs[printed.series]
            sentences.append(f"{series.title} {print_text.came_out(series, printed)}.")
    return " ".join(sentences)


def _component_moved(model: ModelView, change: Change) -> str:
    """Return a sentence on the component whose contribution moved most, if any moved visibly."""
    before, after, moves = change.before, change.after, {}
    for name, points in after.contributions.items():
        if name in before.contributions and name not in model.inputs:
            moves[name] = abs(points - before.contributions[name])
    name = max(moves, key=moves.__getitem__, default="")
    if model.info.role != "gdp" or moves.get(name, 0) < SMALLEST_COMPONENT_MOVE:
        return ""
    title, measure = formatting.sentence(name), f"{name.replace(' ', '_')}_growth"
    if measure in after.measures and measure in before.measures:
        now, was = model.show(after.measures[measure]), model.show(before.measures[measure])
        return f"{title} now {now} {model.info.unit}, was {was}."
    now, was = (formatting.signed(each.contributions[name]) for each in (after, before))
    return f"The contribution of {name} is now {now} points, was {was}."
