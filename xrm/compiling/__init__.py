"""What a kernel is written with. A kernel is a function that numba compiles, once, and that runs without the GIL.

This module is public.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from xrm.compiling.instructions import LANES as LANES
from xrm.compiling.instructions import add_lanes as add_lanes
from xrm.compiling.instructions import popcount as popcount
from xrm.compiling.instructions import prefetch as prefetch
from xrm.compiling.kernels import Kernel

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a function when it is first called, and keep the machine code for later runs."""
    return cast(Function, Kernel(function))


signed = cast(Callable[[Any], int], np.int64)
"""Make a number signed. numba's int() leaves an unsigned number unsigned, and mixing the two kinds gives floats."""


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
