"""Plugging xrm's cache into numba. This is the only module that knows numba's internals.

numba's own cache watches only a kernel's own file, so after an upgrade it runs the old code of the kernels called. Its
index can go wrong when two processes write at once. And it sets up the whole compiler before it loads anything, which
takes longer than a small job.

The internals can change with any release, so a failure here only ever means that a kernel is compiled again.
"""

import logging
import pickle
import sys
from collections.abc import Mapping
from typing import Any

import numba
from numba.core import caching, compiler, event, serialize
from numba.core.registry import CPUDispatcher
from numba.core.runtime.nrt import rtsys
from numba.core.types import unliteral

from xrm.compiling.cache import read_entry, write_entry
from xrm.compiling.fingerprints import entry_name

log = logging.getLogger("xrm")


class CachingDispatcher(CPUDispatcher):
    """A kernel: what numba.njit gives, but with xrm's cache.

    A constant argument is typed as any other number. numba would otherwise compile the callee, and all that the callee
    calls, again for each constant.
    """

    def __init__(self, function: Any, options: Mapping[str, Any]) -> None:
        super().__init__(function, targetoptions={**options, "nopython": True, "no_cfunc_wrapper": True})
        self._cache = _KernelCache(function)

    def fold_argument_types(self, args: Any, kws: Any) -> Any:
        return super().fold_argument_types([unliteral(each) for each in args], kws)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        return super().get_call_template([unliteral(each) for each in args], kws)


class _KernelCache(caching.NullCache):
    """The machine code of one function, with an entry for each signature."""

    def __init__(self, function: Any) -> None:
        self._function = function

    def load_overload(self, *arguments: Any, **keywords: Any) -> Any:
        try:
            return self._load(*arguments, **keywords)
        except Exception:
            log.debug("%s was not loaded from the cache", self._function.__name__, exc_info=True)
            return None

    def save_overload(self, *arguments: Any, **keywords: Any) -> None:
        try:
            self._save(*arguments, **keywords)
        except Exception:
            log.debug("%s was not saved in the cache", self._function.__name__, exc_info=True)

    def _load(self, signature: Any, context: Any) -> Any:
        content = read_entry(self._entry_name(signature, context))
        if content is None:
            return None
        rtsys.initialize(context)
        return compiler.CompileResult._rebuild(context, *pickle.loads(content))

    def _save(self, signature: Any, compiled: Any) -> None:
        # Either kind of code holds an address that is good in this process only.
        if compiled.library.has_dynamic_globals or ".numba.unresolved$" in compiled.library.get_llvm_str():
            return
        *parts, environments = compiled._reduce()
        content = serialize.dumps((*parts, tuple(filter(_is_needed, environments))))
        write_entry(self._entry_name(signature, compiled.target_context), content)

    def _entry_name(self, signature: Any, context: Any) -> str:
        processor = context.codegen().magic_tuple()
        return entry_name(self._function, (tuple(signature), processor, sys.version, numba.__version__))


def _is_needed(environment: Any) -> bool:
    """Tell whether to keep the environment of a function that a kernel calls, whose module loading would import.

    An environment holds a function's Python objects. numba's array functions have none, and are slow to import.
    """
    return bool(environment.consts) or environment.globals.get("__name__") != "numba.np.arrayobj"


class _Announcer(event.Listener):
    """Tells the user, once, why a run pauses."""

    has_spoken = False

    def on_start(self, event: Any) -> None:
        if not self.has_spoken and isinstance(event.data.get("dispatcher"), CachingDispatcher):
            self.has_spoken = True
            log.info("Compiling for this machine. This takes a few seconds, once.")

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
