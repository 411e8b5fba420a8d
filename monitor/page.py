"""The report page of a home."""

from datetime import datetime
from pathlib import Path

from monitor import report
from monitor.config.schema import Config
from storage.rows import Connection

SIMULATED = "SIMULATED"
"""The file that marks a demo's home."""


def write(
    config: Config, home: Path, db: Connection, now: datetime, path: Path | None = None
) -> None:
    report.write(
        db,
        path or home / "report.html",
        now,
        title=config.general.title,
        zone=config.general.timezone,
        recessions_series=config.recessions_series,
        simulated=(home / SIMULATED).exists(),
    )
