"""Writes the reference pages from the code: `make docs`. A test checks that they are current."""

import ast
import inspect
import json
import re
import textwrap
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from click import Context, Group, Option
from pydantic import BaseModel

from alerts.rules.registry import RULES
from models.registry import MODELS
from monitor.cli import app
from monitor.config import schema
from monitor.config.releases import ReleaseKeys
from monitor.config.schedule import Schedule
from sources.calendars import CALENDARS
from sources.registry import SOURCES
from storage.store import Store

TABLES_OF_THEIR_OWN = ("brief", "major_releases", "schedules")
NOTICE = "<!-- Written by `make docs`. -->"


def commands():
    lines = [
        "# Commands",
        "",
        "This page lists every command and its options. `nowcast COMMAND --help` prints the same text.",
        "[`--home`, `--config` and `--mirror`](../operations.md#change-the-settings) may also come before the command.",
    ]
    for name, command in app.commands.items():
        lines += _command(name, command)
    return lines


def _command(name, command):
    _, *arguments = command.collect_usage_pieces(Context(command))
    title = " ".join([name, *([] if isinstance(command, Group) else arguments)])
    lines = ["", f"## nowcast {title}", "", inspect.cleandoc(command.help)]
    rows = [
        (f"`{p.opts[0]}`", p.help)
        for p in command.params
        if isinstance(p, Option) and p.name not in ("home", "config", "mirror")
    ]
    lines += _table(["Option", "Meaning"], rows) if rows else []
    for inner, below in getattr(command, "commands", {}).items():
        lines += _command(f"{name} {inner}", below)
    return lines


def config():
    lines = [
        "# Config",
        "",
        "`nowcast init` writes the packaged [config.toml](../../config.toml) to edit. A key with no default is required.",
        "The pages on [sources](sources.md), [rules](../alerts.md), the [recession models](../methods/recession.md), the",
        "[GDP nowcast](../methods/gdp.md) and the [other growth models](../methods/other-models.md) say what each kind does.",
    ]
    tables = {
        "Top level": schema.General,
        "[headline]": schema.Headline,
        "[brief]": schema.Brief,
        "[major_releases]": schema.MajorReleases,
        "[polling]": schema.Polling,
        "[schedules.NAME]": Schedule,
        "[releases.NAME]": ReleaseKeys,
        **{f'[releases.NAME.calendar] with source = "{n}"': kind for n, kind in CALENDARS.items()},
        "[series.ID]": schema.SeriesKeys,
        **{f'[series.ID] with source = "{name}"': kind for name, kind in SOURCES.items()},
        "[models.NAME]": schema.ModelKeys,
        **{f'[models.NAME] with kind = "{name}"': kind for name, kind in MODELS.items()},
        **{f'[rules.NAME] with kind = "{name}"': kind for name, kind in RULES.items()},
    }
    for title, kind in tables.items():
        said = _attribute_docs(kind)
        rows = [
            (f"`{key}`", _default(field), field.description or said.get(key, ""))
            for key, field in kind.model_fields.items()
            if not (isinstance(field.default, BaseModel) or key in TABLES_OF_THEIR_OWN)
        ]
        lines += ["", f"## {title}", *_table(["Key", "Default", "Meaning"], rows)]
    return lines


def _default(field):
    if field.is_required():
        return ""
    value = field.get_default(call_default_factory=True)
    return "none" if value is None else f"`{json.dumps(value, default=str)}`"


def _attribute_docs(kind):
    said = {}
    for owner in reversed(
        [c for c in kind.__mro__ if issubclass(c, BaseModel) and c is not BaseModel]
    ):
        body = ast.parse(textwrap.dedent(inspect.getsource(owner))).body[0].body
        for field, text in pairwise(body):
            if isinstance(field, ast.AnnAssign) and isinstance(text, ast.Expr):
                said[field.target.id] = text.value.value
    return said


def views():
    lines = [
        "# Schema",
        "",
        "These are the views and macros of `history.duckdb`. The tables in the `raw` schema are private.",
        "[Query with SQL or JSON](../sql.md) has examples.",
    ]
    query = """
        SELECT view_name, view_name, comment FROM duckdb_views() WHERE schema_name = 'main' AND NOT internal
        UNION ALL
        SELECT function_name || '(' || array_to_string(parameters, ', ') || ')',
               function_name || '(' || array_to_string(['NULL' FOR p IN parameters], ', ') || ')', comment
        FROM duckdb_functions() WHERE schema_name = 'main' AND NOT internal ORDER BY 1
    """
    with TemporaryDirectory() as home, Store(Path(home)).session() as db:
        for title, call, comment in db.execute(query).fetchall():
            columns = db.execute(f"DESCRIBE FROM {call}").fetchall()
            lines += [
                "",
                f"## {title}",
                "",
                comment,
                "",
                ", ".join(f"`{name}` {kind.lower()}" for name, kind, *_ in columns),
            ]
    return lines


def _table(header, rows):
    cells = [header, ["---"] * len(header), *rows]
    return [
        "",
        *(
            "| " + " | ".join(re.sub(r"\s+", " ", c).replace("|", "\\|") for c in row) + " |"
            for row in cells
        ),
    ]


def pages():
    writers = {"commands.md": commands, "config.md": config, "schema.md": views}
    return {
        Path(__file__).parent / "reference" / name: "\n".join([NOTICE, "", *write(), ""])
        for name, write in writers.items()
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text)
