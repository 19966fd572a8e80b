"""The kernels of Fisher's exact test."""

import math

import numpy as np

from xrm.base.lists import Floats
from xrm.compiling import kernel

_NEGLIGIBLE_SHARE = 1e-17  # a smaller term cannot change a sum of doubles


@kernel
def _log_choose(n: float, k: float) -> float:
    """Give the logarithm of the binomial coefficient, which itself would overflow."""
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


@kernel
def _upper_tail(both: float, left: float, right: float, size: float) -> float:
    """Sum the hypergeometric terms from `both` upward, each as a multiple of the first.

    `both` must not be below the mean. Then the terms shrink, so the sum can stop at a negligible one.
    """
    most = min(left, right)
    if both > most:
        return 0.0
    term = 1.0
    total = 1.0
    for shared in range(int(both), int(most)):
        neither = size - left - right + shared
        term *= (left - shared) * (right - shared) / ((shared + 1) * (neither + 1))
        total += term
        if term < _NEGLIGIBLE_SHARE * total:
            break
    log_first = _log_choose(right, both) + _log_choose(size - right, left - both) - _log_choose(size, left)
    return min(math.exp(log_first) * total, 1.0)


@kernel
def fill_p_values(counts: Floats, found: Floats) -> None:
    """Fill in Fisher's one-sided p-value for each row of counts. A row with an unknown count is passed over."""
    for row in range(len(found)):
        both = counts[row, 0]
        left = counts[row, 1]
        right = counts[row, 2]
        size = counts[row, 3]
        if np.isnan(both + left + right + size):
            continue
        if both * size >= left * right:
            found[row] = _upper_tail(both, left, right, size)
        else:  # below the mean the other tail is summed, which is the upper tail of the consequent's absence
            found[row] = 1 - _upper_tail(left - both + 1, left, size - right, size)
