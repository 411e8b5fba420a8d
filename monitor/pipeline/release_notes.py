"""Recording the prints that have just come out, and the note on a major release."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from alerts import release_posts
from alerts.model_view import ModelView
from alerts.outlook import Outlook
from alerts.rules.base import Event
from monitor.config.schema import Config
from monitor.forecasting.data_as_of import DataAsOf
from monitor.releases.new_prints import MOST_NEW_PERIODS, prints_between, with_expectation
from storage import calendar, prints
from storage.print_records import Print
from storage.records import SeriesUpdate
from storage.release_records import CalendarEntry
from storage.rows import Connection


def record_prints(
    db: Connection, before: DataAsOf, after: DataAsOf, updates: Sequence[SeriesUpdate]
) -> None:
    """Store each new print, with the expectation and the consensus that stood before it."""
    config, update_of, quoted = after.config, {}, {}
    for update in updates:
        # More new periods than a release brings are history being loaded.
        if 0 < update.added <= MOST_NEW_PERIODS and update.kind not in ("backfill", "retraction"):
            update_of[update.series] = update.id
    for id in config.quoted if update_of else ():
        behind = [update_of[each] for each in config.printed_from(id) if each in update_of]
        if behind:
            quoted[id] = max(behind)
    new = prints_between(before, after, quoted)
    if not new:
        return
    expectations, consensus = prints.last_expectations(db), prints.consensus(db, after.moment)
    for position, printed in enumerate(new):
        new[position] = replace(
            with_expectation(printed, expectations.get(printed.series)),
            consensus=consensus.get((printed.series, printed.period, printed.unit)),
            series_update=quoted[printed.series],
        )
    prints.add(db, new)


def notes(config: Config, db: Connection, outlook: Outlook) -> list[Event]:
    """Return a note on each release just out that was major on its eve, or has turned out so."""
    settings, events = config.general.major_releases, list[Event]()
    if settings is None or not settings.notes:
        return []
    by_release = _just_out(config, outlook)
    previews = prints.last_previews(db) if by_release else {}
    for name, printed in by_release.items():
        moves = _moves(config, outlook, config.releases[name].series)
        moves.sort(key=lambda moved: -settings.weight(moved[1], moved[0].info))
        major = [each for each, move in moves if settings.weight(move, each.info) >= 1]
        eve = previews.get(name)
        # A series that comes after the rest of its release gets no second note for being in it.
        has_lead = printed[0].series == config.prints_of(config.releases[name])[0]
        was_major = eve is not None and eve.major and eve.period == printed[0].period
        if major or (has_lead and (was_major or name in settings.always)):
            model = next(iter(major or [each for each, _ in moves]), None)
            then = None if events else _next_release(config, db, outlook)
            events.append(
                release_posts.note(outlook, printed, model, then, _targets(config, outlook))
            )
    return events


def _targets(config: Config, outlook: Outlook) -> list[str]:
    """Return the series that the headlines forecast."""
    return list(filter(None, [config.target_of(model.info.name) for model in outlook.headlines]))


def _just_out(config: Config, outlook: Outlook) -> dict[str, list[Print]]:
    """Return each release's newest prints. GDP's are left out, as it has a notice of its own."""
    newest = {each.series: each for each in outlook.prints if each.acted_at == outlook.now}
    by_release = defaultdict[str, list[Print]](list)
    for whole in outlook.whole_releases:
        release = config.releases.get(whole.release)
        if release and config.target_of(config.general.headline.gdp) not in release.series:
            for id in config.prints_of(release):
                if id in newest and newest[id] not in by_release[release.name]:
                    by_release[release.name].append(newest[id])
    return {name: found for name, found in by_release.items() if found}


def _moves(
    config: Config, outlook: Outlook, series: Sequence[str]
) -> list[tuple[ModelView, float]]:
    """Return each headline that has just read these series, with how far they moved it.

    One whose own target is among them is left out, since it has gone on to another period.
    """
    moves = []
    for model in outlook.headlines:
        if config.target_of(model.info.name) in series:
            continue
        change = model.new_change()
        if change and set(series) & set(model.info.reads):
            move = 0.0
            for part in change.parts:  # An input may go by another name, or be a formula.
                if config.reads_any([model.input(part.input).id], series):
                    move += part.change
            moves.append((model, move))
    return moves


def _next_release(config: Config, db: Connection, outlook: Outlook) -> CalendarEntry | None:
    """Return the next monthly or slower release. The calendar still lists those just out."""
    just_out = {(whole.release, whole.period) for whole in outlook.whole_releases}
    for entry in calendar.entries(db):
        is_quoted = entry.period is not None and not set(entry.series).isdisjoint(config.quoted)
        is_ahead = entry.due_at is not None and entry.due_at > outlook.now
        is_new = (entry.release, entry.period) not in just_out
        if is_quoted and is_ahead and is_new and entry.frequency != "weekly":
            return entry
    return None
