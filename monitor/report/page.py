"""The history goes in, and the page comes out."""

from base64 import b64encode
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cache
from hashlib import sha256
from pathlib import Path
from zoneinfo import ZoneInfo

from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined

from alerts import charts, formatting
from alerts.outlook import load_outlook
from monitor.environment import SIMULATED
from monitor.report import cards, plots, tables
from storage import catalog, outbox
from storage.files import replacing
from storage.rows import Connection

PAGE = "report.html"
TEMPLATES = Path(__file__).parent / "templates"
WEEK = timedelta(days=7)
MOST_ALERTS = 50


def write(home: Path, db: Connection, now: datetime, path: Path | None = None) -> None:
    desk = catalog.desk(db)
    outlook = replace(load_outlook(db, now, WEEK), zone=ZoneInfo(desk.timezone))
    drawn = plots.Plots(db, outlook, charts.recessions(db, desk.recessions_series))
    odds, gdp = (cards.headline(outlook, role, now - WEEK) for role in ("recession", "gdp"))
    script = (TEMPLATES / "page.js").read_text(encoding="utf-8")
    page = _environment().get_template("page.html")
    html = page.render(
        title=desk.title,
        simulated=(home / SIMULATED).exists(),
        outlook=outlook,
        written=now.replace(tzinfo=UTC).isoformat(timespec="seconds"),
        odds=odds,
        gdp=gdp,
        odds_plot=drawn.odds(),
        gdp_plot=drawn.growth(),
        models_plot=drawn.models(),
        quarters=cards.quarters(outlook),
        scorecards=tables.scorecards(db),
        rules=tables.rules(db, outlook),
        inputs=tables.inputs(outlook),
        alerts=outbox.log(db, MOST_ALERTS),
        most_alerts=MOST_ALERTS,
        fred=any(status.source == "fred" for status in outlook.series.values()),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )
    with replacing((path or home / PAGE).resolve(), sole_writer=False) as draft:
        draft.write_text(html, encoding="utf-8")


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
    environment.globals["formatting"] = formatting
    environment.policies["json.dumps_kwargs"] = {"default": vars, "separators": (",", ":")}
    return environment
