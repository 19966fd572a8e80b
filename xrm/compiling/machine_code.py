"""Running a kernel's stored machine code without importing numba, which would take longer than a small job.

The code is whole but for a few functions, which are in Python itself and in three small C modules of numba's.
"""

import ctypes
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple, cast

import llvmlite.binding as llvm

_SETTINGS_OF_THE_COMPILER = (
    "NUMBA_BOUNDSCHECK",
    "NUMBA_CPU_FEATURES",
    "NUMBA_CPU_NAME",
    "NUMBA_ENABLE_AVX",
    "NUMBA_OPT",
)

# The code gets the classes of its results from pickles, and numba's function for that would import all of numba.
# This function is `return pickle.loads(data[:size])`. Where a step fails, the later steps pass the null on.
_UNPICKLE = r"""
@pickle = private constant [7 x i8] c"pickle\00"
@loads = private constant [6 x i8] c"loads\00"
@one_new_object = private constant [2 x i8] c"N\00"

declare i8* @PyImport_ImportModule(i8*)
declare i8* @PyBytes_FromStringAndSize(i8*, i64)
declare i8* @PyObject_CallMethod(i8*, i8*, i8*, ...)
declare void @Py_DecRef(i8*)

define i8* @unpickle(i8* %data, i32 %size, i8* %checksum) {
    %module_name = bitcast [7 x i8]* @pickle to i8*
    %method = bitcast [6 x i8]* @loads to i8*
    %format = bitcast [2 x i8]* @one_new_object to i8*
    %module = call i8* @PyImport_ImportModule(i8* %module_name)
    %wide_size = sext i32 %size to i64
    %bytes = call i8* @PyBytes_FromStringAndSize(i8* %data, i64 %wide_size)
    %object = call i8* (i8*, i8*, i8*, ...) @PyObject_CallMethod(i8* %module, i8* %method, i8* %format, i8* %bytes)
    call void @Py_DecRef(i8* %module)
    ret i8* %object
}
"""


class MachineCode(NamedTuple):
    """One version of a kernel, with all the kernels that the kernel calls."""

    object_file: bytes
    entry_point: str
    """The symbol of the function that takes and gives Python objects."""
    needed_symbols: list[str]
    constants: dict[str, list[object]]
    """The Python objects that each function uses, by the symbol that is to point at them. The kernel's come first."""


class _Runtime(NamedTuple):
    """What all kernels share."""

    functions: Any
    """numba's module that makes a Python function of an address."""
    unpickling: Any
    """The engine that holds the code of `_UNPICKLE`."""


def as_function(code: MachineCode, source: FunctionType) -> Callable[..., Any]:
    """Load the code of the function `source`. Raises LookupError if this process lacks a symbol that the code needs."""
    functions = _runtime().functions
    for symbol in code.needed_symbols:
        if llvm.address_of_symbol(symbol) is None:  # LLVM would end the process
            raise LookupError(f"{source.__name__} needs {symbol}")

    # In an engine of its own, a kernel cannot meet a symbol of the same name from another kernel.
    engine = _engine_for("")
    engine.add_object_file(llvm.ObjectFileRef.from_data(code.object_file))
    engine.finalize_object()

    environments = []
    for symbol, constants in code.constants.items():
        environment = functions.Environment(source.__globals__)
        environment.consts.extend(constants)
        variable = ctypes.c_void_p.from_address(engine.get_global_value_address(symbol))
        variable.value = id(environment)
        environments.append(environment)

    address = engine.get_function_address(code.entry_point)
    module = sys.modules[source.__module__]
    kept_alive = (engine, environments)
    function = functions.make_function(module, source.__name__, "", address, environments[0], kept_alive)
    return cast(Callable[..., Any], function)


@cache
def circumstances() -> tuple[object, ...]:
    """Give what machine code depends on, beyond its source and its arguments' types."""
    processor = [llvm.get_process_triple(), llvm.get_host_cpu_name()]
    with suppress(RuntimeError):  # on some processors, LLVM knows only the name
        processor.append(llvm.get_host_cpu_features().flatten())
    numba_version = (_numba_folder() / "_version.py").read_bytes()
    settings = [os.environ.get(name) for name in _SETTINGS_OF_THE_COMPILER]
    return processor, sys.version, numba_version, settings


@cache
def _runtime() -> _Runtime:
    """Tell LLVM where numba's C functions are, as numba does when numba starts to compile."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    functions = _c_module("numba._dynfunc")
    helpers = _c_module("numba._helperlib")
    memory = _c_module("numba.core.runtime._nrt_python")
    memory.memsys_use_cpython_allocator()
    unpickling = _engine_for(_UNPICKLE)
    unpickling.finalize_object()

    addresses = {f"numba_{name}": address for name, address in (functions.c_helpers | helpers.c_helpers).items()}
    addresses["numba_unpickle"] = unpickling.get_function_address("unpickle")
    for name, address in memory.c_helpers.items():
        addresses[name if name.startswith("_") else f"NRT_{name}"] = address
    for symbol, address in addresses.items():
        # The symbols are shared with numba, whose own must stay.
        if llvm.address_of_symbol(symbol) is None:
            llvm.add_symbol(symbol, address)
    return _Runtime(functions, unpickling)


def _engine_for(assembly: str) -> Any:
    """Make an engine, which holds machine code, and start the engine off with this LLVM assembly."""
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(opt=0, jit=True)
    return llvm.create_mcjit_compiler(llvm.parse_assembly(assembly), machine)


def _c_module(name: str) -> Any:
    """Load one of numba's C modules, without the packages around the module."""
    if name in sys.modules:
        return sys.modules[name]
    _, *packages, _ = name.split(".")
    spec = PathFinder.find_spec(name, [str(_numba_folder().joinpath(*packages))])
    if spec is None or spec.loader is None:
        raise LookupError(f"numba has no {name}")
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    # Python lists a C module as imported. numba, if imported later, would then not get the module as an attribute.
    sys.modules.pop(name, None)
    return module


@cache
def _numba_folder() -> Path:
    spec = find_spec("numba")
    if spec is None or spec.origin is None:
        raise LookupError("numba is not installed")
    return Path(spec.origin).parent
