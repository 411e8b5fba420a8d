"""Writes the report page from the published history."""

import logging
from base64 import b64encode
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined

from alerts import (
    charts,
    explanation_text,
    formatting,
    group_text,
    outlook_text,
    print_text,
    release_text,
)
from alerts.outlook import load_outlook
from monitor import lazy
from monitor.environment import SIMULATED
from monitor.errors import UsageError
from monitor.report import calendar, headlines, plots, record_table, tables
from storage import catalog, chart_data, history, outbox, scores
from storage.files import LOCK_SECONDS, replacing
from storage.rows import Connection

if TYPE_CHECKING:  # The store loads numpy, which `nowcast report` does not need.
    from storage.store import Store

log = logging.getLogger(__name__)

PAGE = "report.html"
TEMPLATES = Path(__file__).parent / "templates"
WEEK = timedelta(days=7)
MOST_ALERTS = 50
FRED_NOTICE = (
    "This product uses the FRED® API but is not endorsed or certified by the Federal Reserve Bank "
    "of St. Louis."
)


def publish(store: "Store", now: datetime) -> None:
    """Publish the history, then rewrite the page from it. Call it outside any store session.

    A page that cannot be rewritten is removed, since its numbers would pass for current.
    """
    store.publish()
    try:
        # Writers take turns, so the last page is always made from the newest history.
        turn = lazy.filelock.FileLock(store.home / "report.lock", LOCK_SECONDS)
        with turn, history.read(store.home) as db:
            write(store.home, db, now)
    except Exception:
        log.exception("report page not written")
        with suppress(OSError):
            (store.home / PAGE).unlink()


def save(home: Path, now: datetime, out: Path | None = None) -> Path:
    """Write the page from a home's history, to `out` or the home folder, and return its path."""
    path = out.expanduser().absolute() if out else home / PAGE
    with history.read(home) as db:
        is_page = path.suffix.lower() in (".html", ".htm")
        if not is_page or path.is_dir() or not path.parent.is_dir():
            raise UsageError(
                f"cannot write {path}: give --out an .html file in a folder that exists"
            )
        write(home, db, now, path)
    return path


def write(home: Path, db: Connection, now: datetime, path: Path | None = None) -> None:
    """Write the page to `path`, or else to the home folder."""
    desk = catalog.desk(db)
    outlook = load_outlook(db, now, WEEK, last_prints=True)
    drawn = plots.Plots(db, outlook, charts.recessions(db, desk.recessions_series))
    script = (TEMPLATES / "page.js").read_text(encoding="utf-8")
    page = _environment().get_template("page.html")
    html = page.render(
        title=desk.title,
        simulated=(home / SIMULATED).exists(),
        outlook=outlook,
        written=now.replace(tzinfo=UTC).isoformat(timespec="seconds"),
        odds=headlines.in_role(outlook, "recession", now - WEEK),
        gdp=headlines.in_role(outlook, "gdp", now - WEEK),
        grouped=headlines.grouped(outlook, now - WEEK),
        league=record_table.table(outlook, scores.model_records(db)),
        calendar=calendar.stored(db, outlook),
        odds_plot=drawn.odds(),
        gdp_plot=drawn.growth(),
        models_plot=drawn.models(),
        quarters=headlines.quarters(outlook),
        runs=scores.standing_runs(db),
        rules=tables.rules(db, outlook),
        inputs=tables.inputs(outlook),
        alerts=outbox.log(db, MOST_ALERTS),
        failures=chart_data.last_failures(db),
        most_alerts=MOST_ALERTS,
        fred=any(status.source == "fred" for status in outlook.series.values()),
        fred_notice=FRED_NOTICE,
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
    for words in (explanation_text, formatting, group_text, outlook_text, print_text, release_text):
        environment.globals[words.__name__.removeprefix("alerts.")] = words
    environment.globals["scorecards"] = tables.scorecards
    environment.policies["json.dumps_kwargs"] = {"default": vars, "separators": (",", ":")}
    return environment
