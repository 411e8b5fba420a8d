"""Fitted models, kept as a cache. Anything here can be deleted, and is then fitted again."""

import hashlib
import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import models
from models.base import ModelError
from storage.files import replacing
from storage.records import FitRecord

KEPT_FOR_EACH_MODEL = 3


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]


@cache
def code_version() -> str:
    """A fit made by other code might load, and be wrong."""
    code = [path.read_bytes() for path in sorted(Path(models.__file__).parent.rglob("*.py"))]
    return digest(code, version("scikit-learn"), version("statsmodels"))


class FitCache:
    def __init__(self, home: Path, *, writable: bool) -> None:
        self._folder = home / "fits"
        self._writable = writable
        self._last: dict[str, tuple[str, Any]] = {}

    def has(self, fit: FitRecord) -> bool:
        if self._last.get(fit.model, ("",))[0] != fit.key:
            try:
                self._last[fit.model] = fit.key, pickle.loads(self._path(fit).read_bytes())
            except Exception:  # Unpickling a damaged file can raise anything.
                return False
        return True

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

    def _save(self, fit: FitRecord, made: Any) -> None:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        with replacing(self._path(fit), sole_writer=False) as draft:
            draft.write_bytes(pickle.dumps(made))
        # The pattern takes in the drafts that a killed worker left.
        mine = sorted(self._folder.glob(f"*{digest(fit.model)}-*"), key=lambda p: p.stat().st_mtime)
        for old in mine[:-KEPT_FOR_EACH_MODEL]:
            old.unlink()

    def _path(self, fit: FitRecord) -> Path:
        return self._folder / f"{digest(fit.model)}-{digest(fit.key, code_version())}.pickle"
