"""Processor instructions that kernels can call like functions. `intrinsics.py` tells numba the code of each."""

import numpy as np
from numpy.typing import NDArray

LANES = 8
"""The numbers that `add_lanes` adds at once. Eight 32-bit floats fill one vector register of most processors."""

_ONLY_IN_KERNELS = "only a kernel can call this function"


def popcount(word: int | np.uint64) -> int:
    """Count the bits that are set in a 64-bit word."""
    raise TypeError(_ONLY_IN_KERNELS)


def prefetch(array: NDArray[np.generic], index: int | np.integer) -> None:
    """Start loading the cell at a flat index of an array, which is needed soon. The index may be out of range."""
    raise TypeError(_ONLY_IN_KERNELS)


def add_lanes(target: NDArray[np.float32], target_index: int, source: NDArray[np.float32], source_index: int) -> None:
    """Add LANES cells from a flat index of the source to the cells from a flat index of the target."""
    raise TypeError(_ONLY_IN_KERNELS)
