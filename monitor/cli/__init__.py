"""The `nowcast` command. Each command imports what it needs, so the light ones are quick."""

import gc
import os
import sys

from click import group, option

from monitor.cli import data, evaluate, outlook, report, rules, running, silences, sql
from monitor.environment import without_secrets

COMMANDS = [
    *(running.run, running.demo, running.init, running.doctor),
    *(outlook.status, sql.sql, outlook.forecast, outlook.explain, outlook.whatif),
    *(evaluate.evaluations, report.report, rules.replay, silences.silence, rules.audit),
    *(data.import_file, data.retract, data.accept),
]


@group("nowcast", commands=COMMANDS, context_settings={"max_content_width": 120})
@option("--home", metavar="FOLDER", help="Sets NOWCAST_HOME, the data folder.")
@option("--config", metavar="FILE", help="Sets NOWCAST_CONFIG, the config file.")
@option("--mirror", metavar="FOLDER|URL", help="Sets NOWCAST_MIRROR, where downloads come from.")
def app(**given: str | None) -> None:
    """Recession odds and a GDP nowcast on every release, with alerts that say why they moved."""
    os.environ.update({f"NOWCAST_{name.upper()}": value for name, value in given.items() if value})


def main() -> None:
    gc.set_threshold(50_000)  # By default, a tenth of the time to import pandas goes on collecting.
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # On matrices this small, threads cost time.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # Arrow's own keeps what it frees.
    try:
        app()
    except Exception as error:
        sys.exit(without_secrets(_in_words(error)))
    finally:
        gc.freeze()  # Spares the exit a last collection of everything that was imported.


def _in_words(error: Exception) -> str:
    import traceback

    from alerts.formatting import printable
    from monitor.errors import UsageError
    from storage.records import StoreError

    if not isinstance(error, UsageError | StoreError | OSError):
        from models.base import ModelError
        from sources.base import SourceError

        if not isinstance(error, ModelError | SourceError):
            return "".join(traceback.format_exception(error))
    return f"Error: {printable(str(error))}"
