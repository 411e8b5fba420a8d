"""Reading a config file."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from alerts.rules.base import Rule
from alerts.rules.registry import RULES
from models.base import Model
from models.registry import MODELS
from monitor.config import references
from monitor.config.keys import one_of, split, validate
from monitor.config.releases import all_releases
from monitor.config.schema import (
    Config,
    General,
    ModelEntry,
    ModelKeys,
)
from monitor.config.series import all_series
from monitor.errors import UsageError

LARGEST_BYTES = 1_000_000
TABLES = ("series", "models", "rules", "releases")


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
    general = validate(General, rest, "", TABLES)
    series, models, rules, releases = (_tables(document, name) for name in TABLES)
    if not series:
        raise UsageError(
            "there is no [series.ID] table. `nowcast init` writes a config to start from."
        )
    entries = all_series(series, general, folder)
    sources = {id: entry.source for id, entry in entries.items()}
    config = Config(
        general,
        entries,
        {name: _model(name, models) for name in models},
        {name: _rule(name, table) for name, table in rules.items()},
        all_releases(releases, sources, folder),
    )
    references.check(config)
    return config


def _tables(document: Mapping[str, Any], name: str) -> dict[str, dict[str, Any]]:
    tables = document.get(name, {})
    if not isinstance(tables, dict):
        raise UsageError(f"{name}: write each as a table, headed [{name}.NAME]")
    for key, table in tables.items():
        if not isinstance(table, dict):
            raise UsageError(f"{name}.{key}: this belongs inside a table headed [{name}.NAME]")
    return tables


def _model(name: str, tables: Mapping[str, dict[str, Any]]) -> ModelEntry:
    common, own = split(tables[name], ModelKeys)
    kind = one_of(common.get("kind"), MODELS, f"models.{name}.kind")
    keys = validate(ModelKeys, common, f"models.{name}")
    member_kinds = MODELS[kind].member_kinds

    def member(key: str, named: Any) -> Model:
        suitable = [each for each in tables if tables[each].get("kind") in member_kinds]
        if named in list(tables) and named not in suitable:
            kinds = ", ".join(member_kinds)
            raise UsageError(f"models.{name}.{key}: `{named}` must be of one of the kinds {kinds}")
        return _model(one_of(named, suitable, f"models.{name}.{key}"), tables).model

    settings = MODELS[kind].with_members(own, member)
    model = validate(MODELS[kind], settings, f"models.{name}", ModelKeys.model_fields)
    return ModelEntry(kind, keys.title or name.replace("_", " "), model, keys.history_from)


def _rule(name: str, table: dict[str, Any]) -> Rule:
    own = {"title": name.replace("_", " "), **table}
    kind = one_of(own.pop("kind", None), RULES, f"rules.{name}.kind")
    return validate(RULES[kind], own, f"rules.{name}")
