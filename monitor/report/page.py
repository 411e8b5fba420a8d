"""The history goes in, and the page comes out."""

import os
from base64 import b64encode
from dataclasses import replace
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined

from alerts import charts, words
from alerts.situation import load_situation
from monitor.report import cards, plots, tables
from storage import outbox
from storage.rows import Connection

TEMPLATES = Path(__file__).parent / "templates"
WEEK = timedelta(days=7)
MOST_ALERTS = 50


def write(
    db: Connection,
    path: Path,
    now: datetime,
    *,
    title: str,
    zone: tzinfo,
    recessions_series: str | None,
    simulated: bool = False,
) -> None:
    """Replace the file whole, so that a reader never meets half a page."""
    situation = replace(load_situation(db, now, WEEK), zone=zone)
    drawn = plots.Plots(db, situation, charts.recessions(db, recessions_series))
    odds, gdp = (cards.headline(situation, role, now - WEEK) for role in ("recession", "gdp"))
    script = (TEMPLATES / "page.js").read_text(encoding="utf-8")
    page = _environment().get_template("page.html")
    html = page.render(
        title=title,
        simulated=simulated,
        situation=situation,
        written=now.replace(tzinfo=UTC).isoformat(timespec="seconds"),
        odds=odds,
        gdp=gdp,
        odds_plot=drawn.odds(),
        gdp_plot=drawn.growth(),
        models_plot=drawn.models(),
        quarters=cards.quarters(situation),
        scorecards=tables.scorecards(db),
        rules=tables.rules(db, situation),
        inputs=tables.inputs(situation),
        alerts=outbox.log(db, MOST_ALERTS),
        most_alerts=MOST_ALERTS,
        fred=any(status.source == "fred" for status in situation.series.values()),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )
    _replace(path.resolve(), html)


@cache
def _environment() -> Environment:
    environment = Environment(
        bytecode_cache=FileSystemBytecodeCache(),
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["words"] = words
    environment.policies["json.dumps_kwargs"] = {"default": vars, "separators": (",", ":")}
    return environment


def _replace(path: Path, html: str) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        draft.write_text(html, encoding="utf-8")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
