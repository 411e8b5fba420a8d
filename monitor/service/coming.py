"""The coming releases, what we expect of each, and what a surprise would do."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from alerts import formatting
from alerts.coming_releases import ComingRelease
from alerts.outlook import Outlook
from monitor.config.schema import Config
from monitor.releases.calendar import coming_entries
from monitor.releases.expectations import Expectations
from monitor.releases.surprises import Surprises
from monitor.service.forecast import open_models
from storage import outbox, prints


@dataclass(frozen=True)
class Coming:
    outlook: Outlook
    days: int
    releases: Sequence[ComingRelease]
    """Soonest first, after any that are late."""


def releases(home: Path, config: Config, now: datetime, days: int, past: bool = False) -> Coming:
    """Return the releases that are due within some days, or are late. Daily ones are left out.

    With `past`, they are those that were still to come at that moment.
    """
    last_day = formatting.local(now, config.general.timezone).date() + timedelta(days=days)
    with open_models(home, config) as runner:
        entries, known = [], runner.outlook(now, []).series if past else None
        for entry in coming_entries(config, runner.db, now, known):
            is_data = entry.release not in config.calls_and_labels
            if entry.frequency != "daily" and entry.day <= last_day and is_data:
                entries.append(entry)
        read = {id for entry in entries for id in entry.series if config.is_indicator(id)}
        names = [name for name in config.main_models if read & set(config.model_infos[name].reads)]
        baseline = runner.baseline(now, [runner.answer(name, now) for name in names])
        surprises = Surprises(
            baseline,
            Expectations.in_outlook(baseline.data, baseline.outlook),
            prints.consensus(runner.db, now),
            outbox.tripped_rules(runner.db),
        )
        found = [surprises.with_trip_points(surprises.of_release(entry)) for entry in entries]
        return Coming(baseline.outlook, days, found)
