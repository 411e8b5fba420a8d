"""Fitted models, kept as a cache. Anything here can be deleted, and is then fitted again."""

import hashlib
import pickle
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from models.base import Model, ModelError
from monitor.forecasting.corrections import CorrectionFinder
from storage.files import replacing
from storage.forecasts import FitRecord

KEPT_FOR_EACH_MODEL = 3
IMPORT = re.compile(r"^\s*(?:from|import) (models[\w.]*)(?: import (\([^)]*\)|.*))?", re.MULTILINE)
"""A module of `models`, and the names taken from it. Parsing the files would cost far more."""


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]


def kinds_in(model: Model) -> list[type[Model]]:
    """A model's kind, and those of its members."""
    return [type(model), *map(type, model.made_of.values())]


@cache
def code_version(*kinds: type[Model]) -> str:
    """A digest of some kinds of model's code and libraries. Other models' code plays no part."""
    sources: dict[str, str] = {}
    waiting = [kind.__module__ for kind in kinds]
    while waiting:
        name = waiting.pop()
        path = getattr(sys.modules.get(name), "__file__", None)
        if path and name not in sources:
            sources[name] = Path(path).read_text(encoding="utf-8")
            waiting += _imported(sources[name])
    return digest(sorted(sources.items()), _library_versions())


def _imported(source: str) -> Iterator[str]:
    """Every name that the source imports from `models`, any of which may be a module."""
    for module, names in IMPORT.findall(source):
        yield module
        for name in re.findall(r"\w+", names):
            yield f"{module}.{name}"


@cache
def _library_versions() -> tuple[str, str]:
    return version("scikit-learn"), version("statsmodels")


class FitCache:
    """Fits by key, on disk and each model's last in memory. A key covers the code that made it."""

    def __init__(self, home: Path, *, writable: bool) -> None:
        self.corrections = CorrectionFinder()
        self._folder = home / "fits"
        self._writable = writable
        self._last: dict[str, tuple[str, Any]] = {}

    def has(self, fit: FitRecord) -> bool:
        if fit.model in self._last and self._last[fit.model][0] == fit.key:
            return True
        return self._load(fit, self._path(fit))

    def get(self, fit: FitRecord, make: Callable[[], Any]) -> Any:
        """The fit, made if need be. A refusal is kept too, since it would only be repeated."""
        if not self.has(fit):
            try:
                made = make()
            except ModelError as error:
                made = ModelError(str(error))
            self._last[fit.model] = fit.key, made
            if self._writable:
                with suppress(OSError):
                    self._save(fit, made)
        made = self._last[fit.model][1]
        if isinstance(made, ModelError):
            raise ModelError(str(made))
        return made

    def recover(self, fit: FitRecord, works: Callable[[Any], bool]) -> bool:
        """Load an earlier fit, and say whether it passes a test.

        Other code may have made it, and named its file otherwise, so each of the model's is tried.
        """
        if self.has(fit):
            return works(self._last[fit.model][1])
        for path in self._files(fit.model):
            if self._load(fit, path):
                if works(self._last[fit.model][1]):
                    return True
                del self._last[fit.model]
        return False

    def _load(self, fit: FitRecord, path: Path) -> bool:
        try:
            self._last[fit.model] = fit.key, pickle.loads(path.read_bytes())
        except Exception:  # Unpickling a damaged file can raise anything.
            return False
        return True

    def _save(self, fit: FitRecord, made: Any) -> None:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        with replacing(self._path(fit), sole_writer=False) as draft:
            draft.write_bytes(pickle.dumps(made))
        oldest_first = sorted(self._files(fit.model), key=lambda path: path.stat().st_mtime)
        for old in oldest_first[:-KEPT_FOR_EACH_MODEL]:
            old.unlink()

    def _files(self, model: str) -> list[Path]:
        """A model's fits, and any drafts that a killed worker left."""
        return list(self._folder.glob(f"*{digest(model)}-*"))

    def _path(self, fit: FitRecord) -> Path:
        return self._folder / f"{digest(fit.model)}-{digest(fit.key)}.pickle"
