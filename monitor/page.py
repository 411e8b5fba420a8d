"""The report page of a home."""

from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from monitor import report
from storage import catalog
from storage.rows import Connection

SIMULATED = "SIMULATED"
"""The file that marks a demo's home."""


def write(home: Path, db: Connection, now: datetime, path: Path | None = None) -> None:
    desk = catalog.desk(db)
    report.write(
        db,
        path or home / "report.html",
        now,
        title=desk.title,
        zone=ZoneInfo(desk.timezone),
        recessions_series=desk.recessions_series,
        simulated=(home / SIMULATED).exists(),
    )
