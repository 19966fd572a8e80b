"""Processor instructions that kernels can call like functions.

numba calls an intrinsic with the types of its arguments. The intrinsic answers with a signature, and with a function
that emits the LLVM code.
"""

from collections.abc import Callable
from typing import Any, cast

import numba
from llvmlite import ir
from numba.extending import intrinsic

_INT32 = ir.IntType(32)
_ADDRESS = ir.IntType(8).as_pointer()

LANES = 8
"""The numbers that `add_lanes` adds at once. Eight 32-bit floats fill one vector register of most processors."""
_FLOAT_BYTES = 4

# The three flags of llvm.prefetch.
_FOR_READING = _INT32(0)
_INTO_EVERY_CACHE = _INT32(3)
_AS_DATA = _INT32(1)


def _popcount(typing_context: Any, word_type: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (word,) = arguments
        return builder.ctpop(word)

    return numba.int64(numba.uint64), emit


def _prefetch(typing_context: Any, array_type: Any, index_type: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array, index = arguments
        first_cell = context.make_array(array_type)(context, builder, array).data
        cell = builder.gep(first_cell, [index])
        address = builder.bitcast(cell, _ADDRESS)
        function_type = ir.FunctionType(ir.VoidType(), [_ADDRESS, _INT32, _INT32, _INT32])
        function = builder.module.declare_intrinsic("llvm.prefetch", [_ADDRESS], function_type)
        builder.call(function, [address, _FOR_READING, _INTO_EVERY_CACHE, _AS_DATA])

    return numba.void(array_type, numba.int64), emit


def _add_lanes(typing_context: Any, target_type: Any, target_index: Any, source_type: Any, source_index: Any) -> Any:
    if not all(each.dtype == numba.float32 and each.layout == "C" for each in (target_type, source_type)):
        return None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def address(array_type: Any, array: Any, index: Any) -> Any:
            first_cell = context.make_array(array_type)(context, builder, array).data
            lanes = ir.VectorType(ir.FloatType(), LANES)
            return builder.bitcast(builder.gep(first_cell, [index]), lanes.as_pointer())

        target = address(target_type, *arguments[:2])
        source = address(source_type, *arguments[2:])
        total = builder.fadd(builder.load(target, align=_FLOAT_BYTES), builder.load(source, align=_FLOAT_BYTES))
        builder.store(total, target, align=_FLOAT_BYTES)

    return numba.void(target_type, numba.int64, source_type, numba.int64), emit


add_lanes = cast(Callable[[Any, Any, Any, Any], None], intrinsic(_add_lanes))
"""Add LANES cells from a flat index of the second float32 array to the cells from a flat index of the first."""

popcount = cast(Callable[[Any], int], intrinsic(_popcount))
"""Count the bits that are set in a 64-bit word."""

prefetch = cast(Callable[[Any, Any], None], intrinsic(_prefetch))
"""Start loading the cell at a flat index of an array, which is needed soon. The index may be out of range."""
