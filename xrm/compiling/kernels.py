"""A kernel, which finds its machine code in the cache, and turns to numba only where the code is not there."""

import inspect
import logging
import pickle
from collections.abc import Callable
from functools import cached_property, update_wrapper
from threading import RLock
from typing import Any, TypeAlias

import numpy as np

from xrm.compiling.cache import read_entry, write_entry
from xrm.compiling.fingerprints import entry_name

log = logging.getLogger("xrm")

_Types: TypeAlias = tuple[object, ...]

# With numpy's error model, a division is not preceded by a test for zero.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
_SIGNED_INTEGERS = range(-(2**63) + 1, 2**63)  # numba gives other integers another type

_preparing = RLock()  # a job's threads all reach a kernel at once, and one of them is to load the kernel


class Kernel:
    """A function that runs as machine code, with one version for each combination of its arguments' types.

    The cache relies on numba's internals, which can change with any release. So a failure of the cache only ever means
    that a kernel is compiled again.
    """

    def __init__(self, function: Any) -> None:
        update_wrapper(self, function)
        self.py_func = function
        self._versions: dict[_Types, Callable[..., Any]] = {}

    def __call__(self, *positional: Any, **named: Any) -> Any:
        bound = self._signature.bind(*positional, **named)
        bound.apply_defaults()
        arguments = tuple(bound.arguments.values())
        types = tuple(map(_type_of, arguments))
        if types not in self._versions:
            with _preparing:
                if types not in self._versions:
                    self._versions[types] = self._loaded(types) or self._compiled(types, arguments)
        return self._versions[types](*arguments)

    def __reduce__(self) -> str:
        """Have pickle store the kernel by its name, as pickle does with a function."""
        return str(self.py_func.__qualname__)

    @property
    def _numba_type_(self) -> Any:
        """What numba sees where another compiled function calls this kernel."""
        return self._dispatcher._numba_type_

    @cached_property
    def _signature(self) -> inspect.Signature:
        return inspect.signature(self.py_func)

    @cached_property
    def _dispatcher(self) -> Any:
        import numba

        import xrm.compiling.intrinsics  # noqa: F401

        try:
            from xrm.compiling.dispatcher import KernelDispatcher

            return KernelDispatcher(self.py_func, _OPTIONS)
        except Exception:
            log.debug("%s is compiled by numba's public interface", self.py_func.__name__, exc_info=True)
            return numba.njit(**_OPTIONS)(self.py_func)

    def _loaded(self, types: _Types) -> Callable[..., Any] | None:
        """Give the version that the cache holds for these types, if the cache holds one."""
        try:
            from xrm.compiling.machine_code import as_function

            content = read_entry(self._entry_name(types))
            return None if content is None else as_function(pickle.loads(content), self.py_func)
        except Exception:
            log.debug("%s was not loaded from the cache", self.py_func.__name__, exc_info=True)
            return None

    def _compiled(self, types: _Types, arguments: tuple[Any, ...]) -> Callable[..., Any]:
        """Compile a version for these arguments, and keep the version for later runs."""
        import numba

        signature = tuple(map(numba.typeof, arguments))
        version: Callable[..., Any] = self._dispatcher.compile(signature)
        try:
            write_entry(self._entry_name(types), self._dispatcher.pickled_code(signature))
        except Exception:
            log.debug("%s was not saved in the cache", self.py_func.__name__, exc_info=True)
        # The first run takes the code from the cache too, so that the first run shows how later runs will go.
        return self._loaded(types) or version

    def _entry_name(self, types: _Types) -> str:
        from xrm.compiling.machine_code import circumstances

        return entry_name(self.py_func, (types, circumstances()))


def _type_of(value: Any) -> object:
    """Describe a value, so that values with the same description have the same type in numba."""
    kind = type(value)
    if kind is np.ndarray:
        return value.dtype, value.ndim, _layout_of(value), value.flags.writeable
    if isinstance(value, np.generic):
        return value.dtype
    if kind in (bool, float) or (kind is int and value in _SIGNED_INTEGERS):
        return np.dtype(kind)
    if isinstance(value, tuple):
        return kind, getattr(kind, "_fields", None), *map(_type_of, value)
    if value is None or kind is str:
        return kind
    import numba

    return numba.typeof(value)


def _layout_of(array: np.ndarray) -> str:
    if array.flags.c_contiguous:
        return "rows"
    return "columns" if array.flags.f_contiguous else "strided"
