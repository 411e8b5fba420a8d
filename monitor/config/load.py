"""Reading a config file."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from alerts.rules.base import Rule
from alerts.rules.registry import RULES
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
        {name: _model(name, table) for name, table in models.items()},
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


def _model(name: str, table: dict[str, Any]) -> ModelEntry:
    common, own = split(table, ModelKeys)
    kind = one_of(table.get("kind"), MODELS, f"models.{name}.kind")
    keys = validate(ModelKeys, common, f"models.{name}")
    model = validate(MODELS[kind], own, f"models.{name}", ModelKeys.model_fields)
    return ModelEntry(kind, keys.title or name.replace("_", " "), model, keys.history_from)


def _rule(name: str, table: dict[str, Any]) -> Rule:
    own = {"title": name.replace("_", " "), **table}
    kind = one_of(own.pop("kind", None), RULES, f"rules.{name}.kind")
    return validate(RULES[kind], own, f"rules.{name}")
