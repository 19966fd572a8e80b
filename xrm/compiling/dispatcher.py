"""Compiling a kernel with numba, and taking its machine code out of numba to be stored.

numba's own cache does not serve. That cache watches only a kernel's own file, so after an upgrade it runs the old code
of the kernels called. Its index can go wrong when two processes write at once. And it loads nothing without all of
numba.
"""

import logging
from collections.abc import Mapping
from typing import Any

from numba.core import event, serialize
from numba.core.registry import CPUDispatcher
from numba.core.types import unliteral

from xrm.compiling.machine_code import MachineCode

log = logging.getLogger("xrm")

_BUILT_INTO_LLVM = "llvm."
_UNRESOLVED_CALL = ".numba.unresolved$"


class KernelDispatcher(CPUDispatcher):
    """What numba.njit gives, except that a constant argument is typed as any other number.

    numba would otherwise compile the callee, and all that the callee calls, again for each constant.
    """

    def __init__(self, function: Any, options: Mapping[str, Any]) -> None:
        super().__init__(function, targetoptions={**options, "nopython": True, "no_cfunc_wrapper": True})

    def fold_argument_types(self, args: Any, kws: Any) -> Any:
        return super().fold_argument_types([unliteral(each) for each in args], kws)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        return super().get_call_template([unliteral(each) for each in args], kws)

    def pickled_code(self, signature: tuple[Any, ...]) -> bytes:
        """Give the `MachineCode` of a compiled version. Raises LookupError if no other process could run the code."""
        compiled: Any = self.overloads[signature]
        library = compiled.library
        module = library._final_module
        symbols = [*module.functions, *module.global_variables]
        if library.has_dynamic_globals or any(symbol.name.startswith(_UNRESOLVED_CALL) for symbol in symbols):
            raise LookupError("the code holds an address that is good in this process only")

        declared = [symbol.name for symbol in symbols if symbol.is_declaration]
        environments = [compiled.environment, *compiled._find_referenced_environments()]
        code = MachineCode(
            object_file=library._get_compiled_object(),
            entry_point=compiled.fndesc.llvm_cpython_wrapper_name,
            needed_symbols=[name for name in declared if not name.startswith(_BUILT_INTO_LLVM)],
            constants={environment.env_name: environment.consts for environment in environments},
        )
        pickled: bytes = serialize.dumps(code)
        return pickled


class _Announcer(event.Listener):
    """Tells the user, once, why a run pauses."""

    has_spoken = False

    def on_start(self, event: Any) -> None:
        if not self.has_spoken and isinstance(event.data.get("dispatcher"), KernelDispatcher):
            self.has_spoken = True
            log.info("Compiling for this machine. This takes a few seconds, once.")

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
