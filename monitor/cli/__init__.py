"""The `nowcast` command. Each command imports what it needs, so the light ones are quick."""

import gc
import os
import sys
from pathlib import Path

import typer

from monitor.cli import asking, data, evaluate, report, rules, running
from monitor.cli.options import ConfigFile, Home, Mirror
from monitor.environment import without_secrets

app = typer.Typer(
    help="Recession odds and a GDP nowcast on every release, with alerts that say why they moved.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (running, asking, evaluate, report, rules, data):
    app.add_typer(module.commands)


@app.callback()
def shared_options(home: Home = None, config: ConfigFile = None, mirror: Mirror = None) -> None:
    """Given before the command, these reach it as the variables that they stand for."""
    given: dict[str, Path | str | None] = {"HOME": home, "CONFIG": config, "MIRROR": mirror}
    os.environ.update({f"NOWCAST_{name}": str(value) for name, value in given.items() if value})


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

    from alerts.words import printable
    from monitor.errors import UsageError
    from storage.records import StoreError

    if not isinstance(error, UsageError | StoreError | OSError):
        from models.base import ModelError
        from sources.base import SourceError

        if not isinstance(error, ModelError | SourceError):
            return "".join(traceback.format_exception(error))
    return f"Error: {printable(str(error))}"
