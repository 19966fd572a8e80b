"""A kernel that is loaded from the cache gives what its Python source gives."""

import os
import subprocess
import sys

import numba
import numpy as np

from xrm.base.lists import Lists
from xrm.compiling.kernels import _type_of

KERNELS = """
from typing import NamedTuple

import numpy as np
from xrm.compiling import kernel

class Corners(NamedTuple):
    values: np.ndarray
    scale: float

@kernel
def corners(matrix, scale=1.0):
    if not matrix.size:
        raise ValueError("no cells")
    values = np.empty(2, matrix.dtype)
    values[0] = matrix[0, 1]
    values[1] = matrix[-1, 0]
    return Corners(values, scale)

@kernel
def second(numbers):
    return numbers[1]
"""
CALLS = """
import sys
import numpy as np
from kernels import corners, second

matrix = np.arange(12).reshape(3, 4)
for array in matrix, matrix.T, matrix[:, ::2], matrix / 2:
    assert repr(corners(array)) == repr(corners.py_func(array))
    assert repr(corners(scale=2.5, matrix=array)) == repr(corners.py_func(array, 2.5))
print("numba" in sys.modules)

# Each of these brings in numba, after the kernels have been loaded without numba.
kept = corners(matrix)
try:
    corners(matrix[:0])
except ValueError as error:
    print(error)
print(second([4, 5]), second([4.5, 5.5]))
import numba
assert numba._helperlib.c_helpers and numba.core.runtime._nrt_python.c_helpers
print(numba.njit(lambda cells: corners(cells).values[1])(matrix), kept.values)
"""


def test_a_loaded_kernel_takes_and_gives_what_a_compiled_kernel_does(file, tmp_path):
    file(KERNELS, "kernels.py")
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    for imports_numba in True, False:
        done = subprocess.run(
            [sys.executable, "-B", "-c", CALLS], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.stdout.splitlines() == [str(imports_numba), "no cells", "5 5.5", "8 [1 8]"], done.stderr


def test_values_have_one_description_exactly_where_numba_gives_them_one_type():
    matrix = np.zeros((3, 4))
    frozen = matrix.copy()
    frozen.flags.writeable = False
    arrays = [matrix, frozen, matrix.T, matrix[:, ::2], matrix[:1].T, matrix[0], matrix[:, 0], matrix.astype(np.int32)]
    numbers = [0, 2**40, 2**63, True, 0.5, np.int64(1), np.uint32(1), np.float64(1), np.float32(1), np.True_]
    tuples = [(), (1, 2), (1, 2.0), (matrix, matrix), Lists(matrix, matrix), Lists(matrix, frozen), ((1,), None)]
    values = [*arrays, *numbers, *tuples, None, "text", [1], [1.0]]
    for left in values:
        for right in values:
            assert (_type_of(left) == _type_of(right)) == (numba.typeof(left) == numba.typeof(right)), (left, right)
