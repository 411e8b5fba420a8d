"""The outlook of forecasts that are worked out on demand or replayed, and so are not stored."""

from collections.abc import Sequence
from datetime import date, datetime

from alerts.outlook import Outlook
from monitor.config.schema import Config
from monitor.forecasting.data_as_of import DataAsOf
from monitor.forecasting.forecaster import Answer
from storage.archive import Archive
from storage.periods import status_of


def unstored_outlook(
    config: Config, now: datetime, archive: Archive | None = None, answers: Sequence[Answer] = ()
) -> Outlook:
    """Return the outlook of some answers, with each series as the archive had it at that moment.

    With no archive it has every model and series, but no data, for `Outlook.at` to fill in.
    """
    settings, zone = config.series_settings, config.general.timezone
    if archive is None:
        series = {id: status_of(settings[id]) for id in settings}
        return Outlook(now, config.model_infos, {}, series, zone=zone)
    data_as_of = DataAsOf(config, archive, list(config.series), now)
    known = data_as_of.known()
    series = {id: status_of(settings[id], known.series.get(id)) for id in settings}
    # Cut from a later vintage, a peer would show its final call on a day before it made it.
    hidden = known.pseudo.intersection(config.general.headline.gdp_peers)
    models, forecasts, errors = {}, {}, {}
    for answer in answers:
        name = answer.run.model
        models[name], forecasts[name] = config.model_infos[name], answer.forecasts
        if answer.run.error:
            errors[name] = answer.run.error
    for info in list(models.values()):
        if info.role == "gdp":  # Its heading needs our own model's title.
            models |= {member: config.model_infos[member] for member in info.members}

    def values(id: str) -> list[tuple[date, float]]:
        return [] if id in hidden else data_as_of.recent(id, 0)

    return Outlook(now, models, forecasts, series, values, errors, zone)
