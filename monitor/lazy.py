"""The modules that are slow to import. Each is loaded on first use, as in `lazy.status.read`.

So a command loads only what it needs, and `status`, `sql` and `--help` load no modelling library.
To add one, import it below for the type checker, and name it at the end of this file.
"""

# ruff: noqa: F401

import gc
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import filelock
    import platformdirs

    from alerts import chart_png
    from alerts.delivery import route, slack
    from models import base as models_base
    from monitor import demo
    from monitor.cli import terminal
    from monitor.config import load as config_load
    from monitor.display import audit as audit_display
    from monitor.display import coming as coming_display
    from monitor.display import consensus_and_judgements as consensus_and_judgements_display
    from monitor.display import explain as explain_display
    from monitor.display import outlook as outlook_display
    from monitor.display import replay as replay_display
    from monitor.display import status as status_display
    from monitor.display import stored_data as stored_data_display
    from monitor.display import whatif as whatif_display
    from monitor.evaluation import run as evaluation
    from monitor.report import page
    from monitor.running import daemon
    from monitor.service import (
        audit,
        coming,
        consensus,
        doctor,
        explain,
        export,
        forecast,
        judge,
        replay,
        restore,
        run,
        silence,
        status,
        stored_data,
        whatif,
    )
    from sources import errors as source_errors
    from sources import web
    from storage import history, records
else:

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(name)
        globals()[name] = _load(_MODULES[name])
        return globals()[name]


def _load(module: str) -> ModuleType:
    """Import a module, and exempt all that it makes from garbage collection, since that lasts.

    Otherwise an eighth of the time to import pandas goes on searching it for garbage.
    """
    gc.disable()
    try:
        return import_module(module)
    finally:
        gc.freeze()
        gc.enable()


_MODULES = {
    "filelock": "filelock",
    "platformdirs": "platformdirs",
    "chart_png": "alerts.chart_png",
    "evaluation": "monitor.evaluation.run",
    "route": "alerts.delivery.route",
    "slack": "alerts.delivery.slack",
    "models_base": "models.base",
    "demo": "monitor.demo",
    "terminal": "monitor.cli.terminal",
    "config_load": "monitor.config.load",
    "page": "monitor.report.page",
    "daemon": "monitor.running.daemon",
    "source_errors": "sources.errors",
    "web": "sources.web",
    "history": "storage.history",
    "records": "storage.records",
}
_DISPLAYS = "audit coming consensus_and_judgements explain outlook replay status stored_data whatif"
_SERVICES = (
    "audit coming consensus doctor explain export forecast judge replay restore run silence "
    "status stored_data whatif"
)
_MODULES |= {f"{name}_display": f"monitor.display.{name}" for name in _DISPLAYS.split()}
_MODULES |= {name: f"monitor.service.{name}" for name in _SERVICES.split()}
