"""Keeping compiled kernels between runs.

numba's own cache does not do for this. It watches only a kernel's own file, so after an upgrade it runs the old code of
the kernels called. Its index can go wrong when two processes write at once. And it sets up the whole compiler before it
loads anything, which takes longer than a small job.

Here an entry is one file, written whole and named after all that went into it, so it is either right or absent.
"""

import hashlib
import inspect
import os
import pickle
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import numba
from numba.core import caching, compiler, serialize
from numba.core.runtime.nrt import rtsys
from platformdirs import user_cache_path

from xrm.base.files import open_output
from xrm.errors import InputError


class KernelCache(caching.NullCache):
    def __init__(self, function: Any) -> None:
        self.function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            stored = pickle.loads(self._path(signature, context).read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            return None
        rtsys.initialize(context)
        return compiler.CompileResult._rebuild(context, *stored)

    def save_overload(self, signature: Any, result: Any) -> None:
        # Either kind of code holds an address that is good in this process only.
        if result.library.has_dynamic_globals or ".numba.unresolved$" in result.library.get_llvm_str():
            return
        with suppress(OSError, InputError):  # without room for it, the next run compiles again
            path = self._path(signature, result.target_context)
            path.parent.mkdir(parents=True, exist_ok=True)
            with open_output(path) as file:
                file.write(serialize.dumps(result._reduce()))

    def _path(self, signature: Any, context: Any) -> Path:
        """Raises OSError where the function's files do not say all about it, as in a notebook or a closure."""
        module, name = sys.modules.get(self.function.__module__), self.function.__qualname__
        if not hasattr(module, "__file__") or "<locals>" in name:
            raise OSError
        machine = (context.codegen().magic_tuple(), sys.version, numba.__version__)
        key = repr((_fingerprint(module), self.function.__code__.co_firstlineno, tuple(signature), machine))
        chosen = os.environ.get("NUMBA_CACHE_DIR")
        folder = Path(chosen, "xrm") if chosen else user_cache_path("xrm", appauthor=False)
        return folder / f"{name}-{hashlib.sha256(key.encode()).hexdigest()[:32]}"


@cache
def _fingerprint(module: ModuleType) -> str:
    """Changes with a module's source, its constants, and those of the kernels and tuple types that it imports."""
    modules, digest = [module], hashlib.sha256()
    for each in modules:
        digest.update(each.__name__.encode() + Path(inspect.getfile(each)).read_bytes())
        for value in vars(each).values():
            if isinstance(value, int | float):
                digest.update(repr(value).encode())
            elif (home := _home(value)) and home not in modules:
                modules.append(home)
    return digest.hexdigest()


def _home(value: Any) -> ModuleType | None:
    """The module that defines a value, if kernels can have the value compiled into them."""
    if isinstance(value, ModuleType):
        return value if any(map(numba.extending.is_jitted, vars(value).values())) else None
    is_tuple_type = isinstance(value, type) and issubclass(value, tuple)
    return inspect.getmodule(value) if is_tuple_type or numba.extending.is_jitted(value) else None
