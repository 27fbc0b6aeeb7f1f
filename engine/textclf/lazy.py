"""Package exports that are imported on first use, which keeps start-up quick."""

import ast
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any


def lazy_exports(package: str) -> Callable[[str], Any]:
    """Make a module `__getattr__` for what the package imports under `if TYPE_CHECKING`."""

    def export(name: str) -> Any:
        if not (home := _homes(package).get(name)):
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(home), name)

    return export


@cache
def _homes(package: str) -> dict[str, str | None]:
    """Read from its source, so that type checkers and the running program go by one list."""
    source = ast.parse(Path(str(import_module(package).__file__)).read_bytes())
    guarded = (line for block in source.body if isinstance(block, ast.If) for line in block.body)
    imports = (line for line in guarded if isinstance(line, ast.ImportFrom))
    return {alias.name: line.module for line in imports for alias in line.names}
