"""The `nowcast` command. Each subcommand parses its options, calls a service and prints."""

import gc
import os
import sys
import traceback

from click import group, option

from alerts.formatting import printable
from monitor import lazy
from monitor.cli import data, evaluate, export, outlook, prints, rules, running, sql
from monitor.environment import without_secrets
from monitor.errors import UsageError

COMMANDS = [
    *(running.run, running.demo, running.init, running.doctor, data.restore),
    *(outlook.status, sql.sql, outlook.forecast, outlook.explain, outlook.whatif),
    *(prints.coming, prints.consensus, prints.judge),
    *(
        evaluate.evaluations,
        outlook.report,
        export.export,
        rules.replay,
        rules.silence,
        rules.audit,
    ),
    *(data.import_file, data.retract, data.accept),
]


@group("nowcast", commands=COMMANDS, context_settings={"max_content_width": 120})
@option("--home", metavar="FOLDER", help="Sets NOWCAST_HOME, the data folder.")
@option("--config", metavar="FILE", help="Sets NOWCAST_CONFIG, the config file.")
@option("--mirror", metavar="FOLDER|URL", help="Sets NOWCAST_MIRROR, where downloads come from.")
def app(**given: str | None) -> None:
    """Recession odds and a GDP nowcast on every release, with alerts that say why they moved."""
    for name, value in given.items():
        if value:
            os.environ[f"NOWCAST_{name.upper()}"] = value


def main() -> None:
    """Run the command line, and keep secrets out of any error that it ends with."""
    gc.set_threshold(50_000)  # The default, 700, is too eager for reading thousands of rows.
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # On matrices this small, threads cost time.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # Arrow's own keeps what it frees.
    try:
        app()
    except Exception as error:
        sys.exit(without_secrets(_error_message(error)))
    finally:
        gc.freeze()  # Spares the exit a last collection of everything that was imported.


def _error_message(error: Exception) -> str:
    """Return one line for an error that the user can act on, and a traceback for any other."""
    if not isinstance(error, UsageError | lazy.records.StoreError | OSError):
        slow_to_import = lazy.models_base.ModelError, lazy.source_errors.SourceError
        if not isinstance(error, slow_to_import):
            return "".join(traceback.format_exception(error))
    return f"Error: {printable(str(error))}"
