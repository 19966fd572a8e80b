"""How kernels are compiled: without the GIL, once, and with a word to the user while it happens.

This is public, and apart from the rest of the API because importing numba takes time.
"""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, event
from numba.core.registry import CPUDispatcher
from numba.core.types import unliteral
from numba.extending import intrinsic
from numpy.typing import NDArray

from xrm.compiling.cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])


class _Kernel(CPUDispatcher):
    """Takes a constant as any other number. numba would compile the callee, and all that it calls, again for each."""

    def fold_argument_types(self, args: Any, kws: Any) -> Any:
        return super().fold_argument_types([unliteral(each) for each in args], kws)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        return super().get_call_template([unliteral(each) for each in args], kws)


def kernel(function: Function) -> Function:
    options = {"nopython": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    compiled: Any = _Kernel(function, targetoptions=options)
    compiled._cache = KernelCache(function)
    return cast(Function, compiled)


def _count_bits(typing_context: Any, word: Any) -> Any:
    return numba.int64(numba.uint64), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


def _prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        cell = builder.gep(context.make_array(array)(context, builder, arguments[0]).data, [arguments[1]])
        flags = [cgutils.int32_t(value) for value in (0, 3, 1)]  # for reading, into every cache, as data
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *(flag.type for flag in flags)])
        function = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], kind)
        builder.call(function, [builder.bitcast(cell, cgutils.voidptr_t), *flags])

    return numba.void(array, numba.int64), emit


prefetch = cast(Callable[[Any, Any], None], intrinsic(_prefetch))
"""Start loading the cell at a flat index of an array, which is needed soon. The index may be out of range."""
popcount = cast(Callable[[Any], int], intrinsic(_count_bits))
# numba's int() leaves an unsigned number unsigned, and mixing the two kinds gives floats.
signed = cast(Callable[[Any], int], np.int64)


@kernel
def span(starts: NDArray[np.int64], number: int) -> range:
    """The positions of one list among the cells of all.

    A slice would count references, which threads contend for; and a signed index is tested for wrapping around.
    """
    return range(np.uint64(starts[number]), np.uint64(starts[number + 1]))


@kernel
def intersect(bits: NDArray[np.uint64], left: int, right: int, target: int) -> int:
    """Put the AND of two rows of a bit matrix into a third, and count its bits."""
    count = 0
    for word in range(bits.shape[1]):
        both = bits[left, word] & bits[right, word]
        bits[target, word] = both
        count += popcount(both)
    return count


class _Announcer(event.Listener):
    has_spoken = False

    def on_start(self, event: Any) -> None:
        if not self.has_spoken and isinstance(event.data["dispatcher"], _Kernel):
            self.has_spoken = True
            logging.getLogger("xrm").info("Compiling for this machine. This takes a few seconds, once.")

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
