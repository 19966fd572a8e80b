"""The code of the processor instructions in `instructions.py`. Importing this module makes them known to numba.

numba calls an instruction's typer with the types of the arguments, and the typer answers with a signature. numba then
calls the instruction's other function, which emits the LLVM code.
"""

from typing import Any

import numba
from llvmlite import ir
from numba.extending import lower_builtin, type_callable

from xrm.compiling.instructions import LANES, add_lanes, popcount, prefetch

_ARRAY = numba.types.Array
_INT32 = ir.IntType(32)
_ADDRESS = ir.IntType(8).as_pointer()
_FLOAT_BYTES = 4

# The three flags of llvm.prefetch.
_FOR_READING = _INT32(0)
_INTO_EVERY_CACHE = _INT32(3)
_AS_DATA = _INT32(1)


def _type_popcount(word: Any) -> Any:
    return numba.int64(numba.uint64)


def _emit_popcount(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    (word,) = arguments
    return builder.ctpop(word)


type_callable(popcount)(lambda _: _type_popcount)
lower_builtin(popcount, numba.uint64)(_emit_popcount)


def _type_prefetch(array: Any, index: Any) -> Any:
    return numba.void(array, numba.int64)


def _emit_prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    array, index = arguments
    first_cell = context.make_array(signature.args[0])(context, builder, array).data
    cell = builder.gep(first_cell, [index])
    address = builder.bitcast(cell, _ADDRESS)
    function_type = ir.FunctionType(ir.VoidType(), [_ADDRESS, _INT32, _INT32, _INT32])
    function = builder.module.declare_intrinsic("llvm.prefetch", [_ADDRESS], function_type)
    builder.call(function, [address, _FOR_READING, _INTO_EVERY_CACHE, _AS_DATA])


type_callable(prefetch)(lambda _: _type_prefetch)
lower_builtin(prefetch, _ARRAY, numba.int64)(_emit_prefetch)


def _type_add_lanes(target: Any, target_index: Any, source: Any, source_index: Any) -> Any:
    if not all(each.dtype == numba.float32 and each.layout == "C" for each in (target, source)):
        return None
    return numba.void(target, numba.int64, source, numba.int64)


def _emit_add_lanes(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    def address(array_type: Any, array: Any, index: Any) -> Any:
        first_cell = context.make_array(array_type)(context, builder, array).data
        lanes = ir.VectorType(ir.FloatType(), LANES)
        return builder.bitcast(builder.gep(first_cell, [index]), lanes.as_pointer())

    target_type, _, source_type, _ = signature.args
    target = address(target_type, *arguments[:2])
    source = address(source_type, *arguments[2:])
    total = builder.fadd(builder.load(target, align=_FLOAT_BYTES), builder.load(source, align=_FLOAT_BYTES))
    builder.store(total, target, align=_FLOAT_BYTES)


type_callable(add_lanes)(lambda _: _type_add_lanes)
lower_builtin(add_lanes, _ARRAY, numba.int64, _ARRAY, numba.int64)(_emit_add_lanes)
