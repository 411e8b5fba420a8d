"""How often previews and notes are posted: python -m benchmarks.release_posts HOME FIRST LAST

HOME holds true vintages, and FIRST and LAST are years. Each release is weighed on its eve with the
default config, and its move is measured, as the daemon does. Releases on one day share a preview.
"""

import sys
from collections import defaultdict
from datetime import date, timedelta
from pathlib import Path
from statistics import median

from benchmarks import data
from monitor.clock import end_of
from monitor.config.load import load
from monitor.pipeline.previews import weight_of
from monitor.releases.expectations import Expectations
from monitor.releases.surprises import Surprises
from monitor.service.forecast import open_models
from storage import calendar
from storage.release_records import CalendarEntry


def entries_by_day(runner, first, last):
    """Each day on which a release with a quoted print brought a new period."""
    config, by_day = runner.config, defaultdict(list)
    for release in config.releases.values():
        lead = config.series_settings[release.series[0]]
        days = calendar.first_seen_days(runner.db, [lead.id], date(first - 1, 1, 1))[lead.id]
        for period, day in days.items():
            if lead.unit and first <= day.year <= last:
                names = release.name, release.title, release.series
                entry = CalendarEntry(*names, period, lead.frequency, day, None, False, day, day)
                by_day[day].append(entry)
    return dict(sorted(by_day.items()))


def weigh(runner, day, entries):
    """Each release's name, its weight on the eve, and the weight of the move that it made."""
    config, eve = runner.config, end_of(day - timedelta(days=1))
    settings, headline = config.general.major_releases, config.general.headline
    before = [runner.answer(name, eve) for name in (headline.recession, headline.gdp)]
    baseline = runner.baseline(eve, before)
    surprises = Surprises(baseline, Expectations(baseline.data, {}), {}, ())
    after = [runner.answer(each.run.model, end_of(day), each.forecasts) for each in before]
    for entry in entries:
        moved = [0.0]
        for answer in filter(lambda answer: answer.forecasts, after):
            move = sum(p.change for p in answer.forecasts[0].parts if p.input in entry.series)
            moved.append(settings.weight(move, config.model_infos[answer.run.model]))
        on_the_eve = weight_of(surprises.of_release(entry), settings, baseline.outlook)
        yield entry.release, on_the_eve, max(moved)


if __name__ == "__main__":
    home, first, last = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    previews, weights = 0, defaultdict(list)
    with open_models(home, load(data.CONFIG)) as runner:
        for day, entries in entries_by_day(runner, first, last).items():
            weighed = list(weigh(runner, day, entries))
            previews += any(on_the_eve >= 1 for _, on_the_eve, _ in weighed)
            for name, *both in weighed:
                weights[name].append(both)
    notes, weeks = 0, 365.25 / 7 * (last - first + 1)
    for name, each in weights.items():
        major, noted = sum(eve >= 1 for eve, _ in each), sum(max(both) >= 1 for both in each)
        notes += noted
        usual = median(eve for eve, _ in each)
        print(f"{name}: {len(each)} releases, {major} previewed, {noted} noted; weight {usual:.2f}")
    print(f"A week: {previews / weeks:.2f} previews and {notes / weeks:.2f} notes")
