"""Importing a public name only when the name is first used, so that a job does not wait for the code of other jobs."""

import ast
import gc
import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any


class OnDemand:
    """The names that a module imports under `if TYPE_CHECKING:`, for use as the module's `__getattr__` and `__dir__`.

    The import statements are read from the module's source, so that type checkers and Python share one list.
    """

    def __init__(self, module_name: str, prepare: Callable[[Any], Any] = lambda value: value) -> None:
        """`prepare` turns what was imported into what the module hands out."""
        self._module = sys.modules[module_name]
        self._prepare = prepare
        self._home_of = dict(_deferred_imports(inspect.getsource(self._module)))

    def load(self, name: str) -> Any:
        """Import a name, and keep the name in the module, where Python looks first."""
        if name not in self._home_of:
            raise AttributeError(f"module {self._module.__name__!r} has no attribute {name!r}")
        with no_collecting():
            home = import_module(self._home_of[name])
        value = self._prepare(getattr(home, name))
        # Of two threads that ask at once, both get the first one's object.
        return vars(self._module).setdefault(name, value)

    def names(self) -> list[str]:
        """List the module's names, loaded or not."""
        return list({*vars(self._module), *self._home_of})


@contextmanager
def no_collecting() -> Iterator[None]:
    """Put off the search for garbage during an import, which makes many objects and leaves almost no garbage."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()


def _deferred_imports(source: str) -> Iterator[tuple[str, str]]:
    """Yield each name that the source imports for type checkers only, with the module that holds the name."""
    for block in ast.parse(source).body:
        if not isinstance(block, ast.If) or ast.unparse(block.test) != "TYPE_CHECKING":
            continue
        for statement in block.body:
            if isinstance(statement, ast.ImportFrom) and statement.module:
                for imported in statement.names:
                    yield imported.name, statement.module
