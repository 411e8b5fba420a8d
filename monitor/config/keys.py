"""Checks of keys and names. Each mistake is reported by its key, with the fix."""

from collections.abc import Collection, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from monitor.errors import UsageError

Keys = TypeVar("Keys", bound=BaseModel)


def one_of(name: Any, choices: Collection[str], key: str) -> str:
    if isinstance(name, str) and name in choices:
        return name
    fix = _suggestion(str(name), choices) or f"Use one of: {', '.join(choices) or 'none defined'}."
    raise UsageError(
        f"{key}: " + ("missing. " if name is None else f"there is no `{name}`. ") + fix
    )


def a_series(id: str, series: Collection[str], key: str) -> None:
    add = f'Add a table [series."{id}"] with its `frequency`, and a `source` unless you import it.'
    if id not in series:
        raise UsageError(
            f"{key}: there is no series `{id}`. {_suggestion(id, series)} {add}".replace("  ", " ")
        )


def split(table: dict[str, Any], keys: type[BaseModel]) -> tuple[dict[str, Any], dict[str, Any]]:
    common = {key: value for key, value in table.items() if key in keys.model_fields}
    return common, {key: value for key, value in table.items() if key not in common}


def with_absolute_path(table: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """A copy of a table, whose `path` is taken from the folder of the config."""
    copy = dict(table)
    if isinstance(copy.get("path"), str):
        copy["path"] = str(folder.absolute() / Path(copy["path"]).expanduser())
    return copy


def validate(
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
