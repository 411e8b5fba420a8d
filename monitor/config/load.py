"""Reading a config file. Every mistake is reported by its key, with the fix."""

import tomllib
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from alerts.rules.base import Rule
from alerts.rules.registry import RULES
from models.registry import MODELS
from monitor.config.formula import Formula
from monitor.config.schema import (
    SLACK_DAYS,
    USUAL_LAG_DAYS,
    Config,
    General,
    ModelEntry,
    ModelKeys,
    SeriesEntry,
    SeriesKeys,
)
from monitor.errors import UsageError
from sources.registry import SOURCES
from storage.records import SeriesSettings

LARGEST_BYTES = 1_000_000
TABLES = ("series", "models", "rules")
Keys = TypeVar("Keys", bound=BaseModel)


def load(path: Path) -> Config:
    try:
        if path.stat().st_size > LARGEST_BYTES:
            raise UsageError("a config may be 1 MB at most")
        return parse(tomllib.loads(path.read_text(encoding="utf-8-sig")), path.parent)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}. `nowcast init` writes a config.") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path}: not UTF-8 text. Save it again as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"{path}: not valid TOML: {error}") from None
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None


def parse(document: Mapping[str, Any], folder: Path = Path()) -> Config:
    rest = {key: value for key, value in document.items() if key not in TABLES}
    general = _validate(General, rest, "", TABLES)
    series, models, rules = (_tables(document, name) for name in TABLES)
    if not series:
        raise UsageError(
            "there is no [series.ID] table. `nowcast init` writes a config to start from."
        )
    config = Config(
        general,
        _all_series(series, general, folder),
        {name: _model(name, table) for name, table in models.items()},
        {name: _rule(name, table) for name, table in rules.items()},
    )
    _check_models(config)
    for name, rule in config.rules.items():
        _check_rule(f"rules.{name}", rule, config)
    return config


def one_of(name: Any, choices: Collection[str], key: str, otherwise: str = "") -> str:
    if isinstance(name, str) and name in choices:
        return name
    fix = (
        _suggestion(str(name), choices)
        or otherwise
        or f"Use one of: {', '.join(choices) or 'none defined'}."
    )
    raise UsageError(
        f"{key}: " + ("missing. " if name is None else f"there is no `{name}`. ") + fix
    )


def _tables(document: Mapping[str, Any], name: str) -> dict[str, dict[str, Any]]:
    tables = document.get(name, {})
    if not isinstance(tables, dict):
        raise UsageError(f"{name}: write each as a table, headed [{name}.NAME]")
    for key, table in tables.items():
        if not isinstance(table, dict):
            raise UsageError(f"{name}.{key}: this belongs inside a table headed [{name}.NAME]")
    return tables


def _all_series(
    tables: dict[str, dict[str, Any]], general: General, folder: Path
) -> dict[str, SeriesEntry]:
    formulas = {
        id: _formula(id, t["formula"], tables) for id, t in tables.items() if "formula" in t
    }
    try:
        order = list(
            TopologicalSorter(
                {id: formulas[id].names if id in formulas else () for id in tables}
            ).static_order()
        )
    except CycleError as error:
        raise UsageError(
            f"series: formulas go round in a circle: {' -> '.join(error.args[1])}"
        ) from None
    entries: dict[str, SeriesEntry] = {}
    positions = {id: n for n, id in enumerate(tables)}
    for id in order:
        common, own = _split(tables[id], SeriesKeys)
        key = f"series.{id}"
        keys = _validate(SeriesKeys, common if "source" in common else tables[id], key)
        parents = [entries[name].settings for name in formulas[id].names] if id in formulas else []
        if keys.schedule:
            one_of(keys.schedule, general.schedules, f"{key}.schedule")
        source = None
        if keys.source:
            if isinstance(own.get("path"), str):
                own["path"] = str(folder.absolute() / Path(own["path"]).expanduser())
            kind = SOURCES[one_of(keys.source, SOURCES, f"{key}.source")]
            source = _validate(kind, own, key, SeriesKeys.model_fields)
        settings = _settings(id, keys, parents, positions[id])
        entries[id] = SeriesEntry(settings, source, formulas.get(id), keys.schedule)
    return {id: entries[id] for id in tables}


def _formula(id: str, text: Any, series: Collection[str]) -> Formula:
    try:
        formula = Formula(str(text))
    except ValueError as error:
        raise UsageError(f"series.{id}.formula: {error}") from None
    for name in formula.names:
        _a_series(name, series, f"series.{id}.formula")
    return formula


def _settings(
    id: str, keys: SeriesKeys, parents: list[SeriesSettings], position: int
) -> SeriesSettings:
    if keys.source and parents:
        raise UsageError(f"series.{id}: give either `source` or `formula`")
    if len({parent.frequency for parent in parents}) > 1:
        raise UsageError(f"series.{id}.formula: its series must all have one frequency")
    frequency = parents[0].frequency if parents else keys.frequency
    if frequency is None:
        raise UsageError(
            f"series.{id}.frequency: missing. Use one of: {', '.join(USUAL_LAG_DAYS)}."
        )
    lag, stale = keys.lag_days, keys.stale_days
    if lag is None:
        lag = max((parent.lag_days for parent in parents), default=USUAL_LAG_DAYS[frequency])
    if stale is None:
        stale = max(
            (parent.stale_days or 0 for parent in parents), default=lag + SLACK_DAYS[frequency]
        )
    return SeriesSettings(
        id, keys.title or id, frequency, lag, stale, keys.source, keys.display, position
    )


def _model(name: str, table: dict[str, Any]) -> ModelEntry:
    common, own = _split(table, ModelKeys)
    kind = one_of(table.get("kind"), MODELS, f"models.{name}.kind")
    keys = _validate(ModelKeys, common, f"models.{name}")
    model = _validate(MODELS[kind], own, f"models.{name}", ModelKeys.model_fields)
    return ModelEntry(kind, keys.title or name.replace("_", " "), model, keys.history_from)


def _rule(name: str, table: dict[str, Any]) -> Rule:
    own = {"title": name.replace("_", " "), **table}
    kind = one_of(own.pop("kind", None), RULES, f"rules.{name}.kind")
    return _validate(RULES[kind], own, f"rules.{name}")


def _check_models(config: Config) -> None:
    headline = config.general.headline
    for name, entry in config.models.items():
        for id in entry.model.reads:
            _a_series(id, config.series, f"models.{name}")
        if peers := set(config.stored_behind(entry.model.reads)) & set(headline.gdp_peers):
            raise UsageError(
                f"models.{name}: {peers.pop()} is in `gdp_peers`, so it cannot be an input"
            )
    for id in headline.gdp_peers:
        _a_series(id, config.series, "headline.gdp_peers")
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


def _check_rule(key: str, rule: Rule, config: Config) -> None:
    for id in rule.series_ids:
        _a_series(id, config.series, f"{key}.series")
    for name in rule.models:
        model = config.models[one_of(name, config.models, f"{key}.model")].model
        if shap := getattr(rule, "shap", None):
            one_of(shap, model.terms, f"{key}.shap")
        if measure := getattr(rule, "measure", None):
            one_of(measure, model.measures, f"{key}.measure")
        try:
            rule.check(model.quantity)
        except ValueError as error:
            raise UsageError(f"{key}: {error}") from None


def _a_series(id: str, series: Collection[str], key: str) -> None:
    add = f'Add a table [series."{id}"] with its `frequency`, and a `source` unless you import it.'
    if id not in series:
        raise UsageError(
            f"{key}: there is no series `{id}`. {_suggestion(id, series)} {add}".replace("  ", " ")
        )


def _split(table: dict[str, Any], keys: type[BaseModel]) -> tuple[dict[str, Any], dict[str, Any]]:
    common = {key: value for key, value in table.items() if key in keys.model_fields}
    return common, {key: value for key, value in table.items() if key not in common}


def _validate(
    kind: type[Keys], table: Mapping[str, Any], key: str, also: Collection[str] = ()
) -> Keys:
    try:
        return kind.model_validate(table)
    except ValidationError as invalid:
        # A misspelt key also shows as a missing one, and the misspelling is the useful half.
        error = min(invalid.errors(), key=lambda e: e["type"] != "extra_forbidden")
    where = ".".join(filter(None, [key, *map(str, error["loc"])]))
    if error["type"] == "extra_forbidden":
        known = [*kind.model_fields, *also] if len(error["loc"]) == 1 else _nested_keys(kind)
        fix = (
            _suggestion(str(error["loc"][-1]), known)
            or f"Remove it, or use one of: {', '.join(known)}."
        )
        raise UsageError(f"{where}: unknown key. {fix}")
    if error["type"] == "missing":
        raise UsageError(f"{where}: missing. Add it.")
    raise UsageError(f"{where}: {error['msg'].removeprefix('Value error, ')}")


def _nested_keys(kind: type[BaseModel]) -> list[str]:
    nested = kind.model_json_schema().get("$defs", {}).values()
    return list(dict.fromkeys(key for schema in nested for key in schema.get("properties", ())))


def _suggestion(name: str, choices: Collection[str]) -> str:
    by_case = {choice.lower(): choice for choice in choices}
    close = get_close_matches(name.lower(), by_case, 1, 0.7)
    return f"Did you mean `{by_case[close[0]]}`?" if close else ""
