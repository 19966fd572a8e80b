"""Naming a compiled kernel after all that went into it, so that a stale entry is never looked for."""

import hashlib
import inspect
import sys
from functools import cache
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

_DIGITS = 32  # 128 bits: no two kernels share a name by chance


def entry_name(function: FunctionType, circumstances: object) -> str:
    """Name the cache entry of a function. The `circumstances` are whatever else the machine code depends on.

    Raises LookupError where the function's files do not say all about the function, as in a notebook or a closure.
    """
    module = sys.modules.get(function.__module__)
    name = function.__qualname__
    if not hasattr(module, "__file__") or "<locals>" in name:
        raise LookupError(f"{name} is not at the top level of a file")
    ingredients = (_fingerprint(module), _own_fingerprint(), function.__code__.co_firstlineno, circumstances)
    digest = hashlib.sha256(repr(ingredients).encode()).hexdigest()
    return f"{name}-{digest[:_DIGITS]}"


@cache
def _own_fingerprint() -> str:
    """Hash this package, which decides how a kernel is compiled and stored."""
    sources = sorted(Path(__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


@cache
def _fingerprint(start: ModuleType) -> str:
    """Hash a module's source and numbers, and likewise each module whose kernels or tuple types the module uses."""
    digest = hashlib.sha256()
    modules = [start]
    for module in modules:  # the list grows as modules are found
        digest.update(module.__name__.encode())
        digest.update(Path(inspect.getfile(module)).read_bytes())
        for value in vars(module).values():
            if isinstance(value, int | float):
                digest.update(repr(value).encode())
                continue
            home = _home(value)
            if home is not None and home not in modules:
                modules.append(home)
    return digest.hexdigest()


def _home(value: Any) -> ModuleType | None:
    """Give the module that defines a value, if kernels can have the value compiled into them."""
    if isinstance(value, ModuleType):
        return value if _has_kernels(value) else None
    is_tuple_type = isinstance(value, type) and issubclass(value, tuple)
    if is_tuple_type or _is_compiled(type(value)):
        return inspect.getmodule(value)
    return None


def _has_kernels(module: ModuleType) -> bool:
    kinds = set(map(type, vars(module).values()))
    return any(map(_is_compiled, kinds))


def _is_compiled(kind: type) -> bool:
    """Tell whether a class is that of our kernels, or of the functions that numba's own decorators give."""
    return hasattr(kind, "_numba_type_")
