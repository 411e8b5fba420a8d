"""The export: a workbook and charts, of the stored outlook or of a past day's."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from itertools import count, pairwise
from pathlib import Path

from alerts import charts, formatting
from alerts.outlook import Outlook, load_outlook
from monitor.clock import end_of
from monitor.config.schema import Config
from monitor.environment import SIMULATED
from monitor.errors import UsageError
from monitor.forecasting import weekly_history
from monitor.releases.new_prints import prints_between
from monitor.report import record_table
from monitor.report.calendar import AHEAD
from monitor.report.export import pictures, sheets, workbook
from monitor.report.export.contents import MOVE_OVER, Contents
from monitor.service import coming
from monitor.service.forecast import ModelRunner, open_models
from storage import chart_data, forecasts, prints, scores
from storage.chart_data import Point
from storage.print_records import Print
from storage.records import ForecastRecord

PATH_DAYS = 91
"""How far back a past day's GDP path is worked out."""


def write(
    home: Path, config: Config, folder: Path, now: datetime, as_of: date | None = None
) -> list[Path]:
    """Write the workbook and the charts into a folder, beside whatever it already holds."""
    folder = folder.expanduser().absolute()
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"cannot export to {folder}: it is a file. Give --out a folder.")
    if as_of and as_of > now.date():
        raise UsageError(f"--as-of {as_of} is in the future. Leave it out for today's outlook.")
    contents = gather(home, config, now, as_of)
    files = {"outlook.xlsx": workbook.as_xlsx(sheets.every(contents), contents.day)}
    for name, picture in pictures.every(contents).items():
        files[f"{name}.png"] = picture
    folder.mkdir(parents=True, exist_ok=True)
    return _add_files(_free_paths(folder, contents.day, files))


def gather(home: Path, config: Config, now: datetime, as_of: date | None) -> Contents:
    """Return what `status` says or, for a past day or a home with no run, what `forecast` does."""
    moment = min(now, end_of(as_of)) if as_of else now
    with open_models(home, config) as runner:
        db = runner.db
        stored = load_outlook(db, now, MOVE_OVER, last_prints=True).detached()
        worked_out = as_of is not None or not _has_a_headline(stored)
        outlook, path = _worked_out(runner, moment) if worked_out else _stored(runner, stored)
        if not _has_a_headline(outlook):
            raise UsageError(f"there is nothing to export: {_why_no_headline(outlook)}")
        if as_of:  # Its days end at midnight in UTC, which further east is the next day.
            outlook = replace(outlook, zone=UTC)
        ahead = coming.releases(home, config, moment, AHEAD.days, past=moment < now)
        return Contents(
            config.general.title,
            (home / SIMULATED).exists(),
            as_of or formatting.local(now, outlook.zone).date(),
            worked_out,
            outlook,
            _odds_history(runner, outlook, worked_out),
            charts.recessions(db, config.desk.recessions_series),
            path,
            ahead.releases,
            ahead.outlook,
            record_table.table(stored, scores.model_records(db)),
            {id: release.title for id, release in config.release_of.items()},
            list(filter(config.formula, config.series)),
        )


def _has_a_headline(outlook: Outlook) -> bool:
    return any(model.current for model in outlook.headlines)


def _why_no_headline(outlook: Outlook) -> str:
    reasons = [f"{model.info.name}: {model.error}" for model in outlook.headlines]
    return "; ".join(reasons) or "the config names no model under [headline]"


def _stored(runner: ModelRunner, outlook: Outlook) -> tuple[Outlook, Sequence[ForecastRecord]]:
    """Return the stored outlook with every print since the GDP path began, and that path."""
    gdp = outlook.headline("gdp")
    if gdp is None or gdp.current is None:
        return outlook, ()
    last = gdp.current
    path = forecasts.steps(runner.db, last.model, last.target, datetime.min, last.as_of)
    since = min(path[0].as_of, outlook.now - MOVE_OVER)
    return replace(outlook, prints=prints.since(runner.db, since)), path


def _worked_out(runner: ModelRunner, moment: datetime) -> tuple[Outlook, Sequence[ForecastRecord]]:
    """Return the outlook at a moment, with the headlines' earlier forecasts, and the GDP path."""
    config, answers, said = runner.config, [], {}
    for name in config.main_models:
        earlier: Sequence[ForecastRecord] = ()
        if name == config.general.headline.gdp:
            earlier = _on_each_day_with_news(runner, name, moment)
        elif config.role(name) in ("recession", "grouped"):
            earlier = runner.answer(name, moment - MOVE_OVER).forecasts
        last_run = [forecast for forecast in earlier if forecast.as_of == earlier[-1].as_of]
        answers.append(runner.answer(name, moment, last_run))
        said[name] = [*earlier, *answers[-1].forecasts]
    outlook = replace(runner.outlook(moment, answers), forecasts=said)
    gdp = outlook.headline("gdp")
    path = gdp.path if gdp else []
    return replace(outlook, prints=_prints_along(runner, path)), path


def _on_each_day_with_news(
    runner: ModelRunner, model: str, moment: datetime
) -> list[ForecastRecord]:
    """Return a model's forecasts on the days before a moment on which its inputs changed."""
    forecaster, days, last = runner.forecaster(model), [], None
    for back in range(PATH_DAYS, 0, -1):
        day = end_of(moment.date() - timedelta(days=back))
        fingerprint = forecaster.data_as_of(day).fingerprint()
        if fingerprint != last:
            days.append(day)
        last = fingerprint
    walked = weekly_history.walk(forecaster, days).forecasts
    return [replace(forecast, replayed=False) for forecast in walked]


def _prints_along(runner: ModelRunner, path: Sequence[ForecastRecord]) -> list[Print]:
    found = []
    for before, after in pairwise(path):
        new = {part.input for part in after.parts if part.cause == "new_data"}
        quoted = [id for id in runner.config.quoted if id in new]
        found += prints_between(runner.data(before.as_of), runner.data(after.as_of), quoted)
    return found


def _odds_history(runner: ModelRunner, outlook: Outlook, worked_out: bool) -> list[Point]:
    """Return the stored odds of each day, ending on the outlook's own."""
    model = outlook.headline("recession")
    if model is None or model.current is None:
        return []
    current = model.current
    points = chart_data.points(runner.db, model.info.name, current.target, current.as_of)
    if not worked_out:
        return points
    earlier = [point for point in points if point.as_of.date() < current.as_of.date()]
    return [
        *earlier,
        Point(current.as_of, current.value, True, current.base, current.contributions),
    ]


def _free_paths(folder: Path, day: date, files: Mapping[str, bytes]) -> dict[Path, bytes]:
    """Return the files under names that are not taken. A second export of a day is numbered 2."""
    taken = {path.name.casefold() for path in folder.iterdir()}
    for number in count(1):
        prefix = f"{day}-{number}" if number > 1 else f"{day}"
        named = {f"{prefix}-{name}": content for name, content in files.items()}
        if taken.isdisjoint(named):
            break
    return {folder / name: content for name, content in named.items()}


def _add_files(files: Mapping[Path, bytes]) -> list[Path]:
    """Create every file or none. One that has appeared meanwhile is never written over."""
    created = []
    try:
        for path, content in files.items():
            with path.open("xb") as file:
                created.append(path)
                file.write(content)
    except BaseException:
        for path in created:
            path.unlink()
        raise
    return created
