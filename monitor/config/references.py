"""Checks that each name in a config stands for something suitable."""

from datetime import date

from alerts.rules.base import Rule
from alerts.rules.watched_value import Watch
from models.release_dates import RULES, is_business_day
from monitor.config.keys import a_series, one_of
from monitor.config.schema import (
    Config,
    General,
)
from monitor.errors import UsageError

TAKEN_JSON_KEYS = (
    *("as_of", "recession", "gdp", "models", "model_errors", "inputs", "tripped", "daemon"),
    *("pending_alerts", "problems", "refitting", "waiting", "records", "scenario", "baseline"),
    *("rules", "warnings", "from", "to"),
)
"""A group's name is its key in the JSON of `status`, `whatif` and `explain`."""


def check(config: Config) -> None:
    _check_models(config)
    _check_headline(config)
    _check_groups(config)
    _check_calendar(config)
    if config.general.major_releases:
        for name in config.general.major_releases.always:
            one_of(name, config.releases, "major_releases.always")
    for name, rule in config.rules.items():
        _check_rule(f"rules.{name}", rule, config)


def _check_models(config: Config) -> None:
    headline = config.general.headline
    for name, entry in config.models.items():
        for id in entry.model.reads:
            a_series(id, config.series, f"models.{name}")
        peers = set(config.stored_behind(entry.model.trains_on)) & set(headline.gdp_peers)
        if peers:
            raise UsageError(
                f"models.{name}: {peers.pop()} is in `gdp_peers`, so it cannot be an input"
            )


def _check_headline(config: Config) -> None:
    headline = config.general.headline
    for id in headline.gdp_peers:
        a_series(id, config.series, "headline.gdp_peers")
    roles = [
        ("recession", headline.recession),
        ("gdp", headline.gdp),
        *(("beside", m) for m in headline.beside),
    ]
    for key, model in roles:
        quantity = "growth" if key == "gdp" else "probability"
        suitable = [
            name for name, entry in config.models.items() if entry.model.quantity == quantity
        ]
        if model in config.models and model not in suitable:
            raise UsageError(f"headline.{key}: `{model}` does not give a {quantity}")
        if model is not None:
            one_of(model, suitable, f"headline.{key}")


def _check_groups(config: Config) -> None:
    headline = config.general.headline
    named = [headline.gdp]
    for group, models in headline.groups.items():
        key = f"headline.groups.{group}"
        if group in TAKEN_JSON_KEYS or group.endswith("_reason"):
            raise UsageError(f"{key}: the JSON output already has a key of that name")
        for model in models:
            one_of(model, config.growth_models, key)
            if model in named:
                raise UsageError(f"{key}: `{model}` is already a headline")
            if config.models[model].model.peers:
                raise UsageError(f"{key}: `{model}` takes in a peer, which a table cannot show")
            named.append(model)
        if len({config.models[model].model.unit for model in models}) != 1:
            raise UsageError(f"{key}: list one or more models, all with the same unit")


def _check_calendar(config: Config) -> None:
    country = config.general.holidays
    if country != General().holidays:  # The library is slow to load, and the default is right.
        try:
            is_business_day(date(2000, 1, 3), country)
        except ValueError as error:
            raise UsageError(f"holidays: {error}") from None
    for name, schedule in config.general.schedules.items():
        for followed in schedule.follows:
            one_of(followed, config.releases, f"schedules.{name}.follows")
    for name, release in config.releases.items():
        for id in release.series:
            frequency = config.series_settings[id].frequency
            if release.usual_day and frequency not in RULES[release.usual_day].frequencies:
                raise UsageError(
                    f"releases.{name}.usual_day: `{release.usual_day}` is not a habit of "
                    f"{frequency} series such as {id}. Choose another, or leave it out."
                )


def _check_rule(key: str, rule: Rule, config: Config) -> None:
    for id in rule.series_ids:
        a_series(id, config.series, f"{key}.series")
    for name in rule.models:
        model = config.models[one_of(name, config.models, f"{key}.model")].model
        if isinstance(rule, Watch) and rule.shap:
            one_of(rule.shap, model.terms, f"{key}.shap")
        if isinstance(rule, Watch) and rule.measure:
            one_of(rule.measure, model.measures, f"{key}.measure")
        try:
            rule.check(model.quantity)
        except ValueError as error:
            raise UsageError(f"{key}: {error}") from None
