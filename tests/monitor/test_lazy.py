import ast
import gc
from pathlib import Path

import pytest

from monitor import lazy


def declared():
    """Each name that the type checker is shown, with the module that it stands for."""
    tree = ast.parse(Path(lazy.__file__).read_text())
    (checked,) = (node for node in tree.body if isinstance(node, ast.If))
    for statement in checked.body:
        package = f"{statement.module}." if isinstance(statement, ast.ImportFrom) else ""
        for alias in statement.names:
            yield alias.asname or alias.name, package + alias.name


@pytest.mark.parametrize(("name", "module"), list(declared()))
def test_a_name_loads_the_module_that_the_type_checker_is_shown(name, module):
    assert getattr(lazy, name).__name__ == module


def test_garbage_is_collected_again_after_an_import_that_fails():
    with pytest.raises(ImportError):
        lazy._load("monitor.no_such_module")
    assert gc.isenabled()
