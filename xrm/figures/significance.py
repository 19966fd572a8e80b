"""Fisher's exact test for each rule, and corrections for testing many."""

import math
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from xrm.base.threads import blocks, parallel_map
from xrm.compiling import kernel

Floats = NDArray[np.float64]
Correction: TypeAlias = Literal["holm", "bh", "bonferroni", "none"]


def p_values(both: Floats, left: Floats, right: Floats, size: Floats) -> Floats:
    """One-sided: the chance that independent sides would share this many individuals, or more."""
    counts, found = np.column_stack([both, left, right, size]), np.full(len(both), np.nan)
    _tails(counts[:0], found[:0])  # compiled here, and not in two threads at once
    list(parallel_map(lambda rows: _tails(counts[rows], found[rows]), blocks(len(found), 2**15)))
    return found


@kernel
def _log_choose(n: float, k: float) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


@kernel
def _tails(counts: Floats, found: Floats) -> None:
    for row in range(len(found)):
        both, left, right, size = counts[row, 0], counts[row, 1], counts[row, 2], counts[row, 3]
        if np.isnan(both + left + right + size):
            continue
        # Terms must shrink, so below the mean the other tail is summed: that of the consequent's absence.
        is_low = both * size < left * right
        both, right = (left - both + 1, size - right) if is_low else (both, right)
        tail = 0.0
        if both <= min(left, right):
            term = total = 1.0
            for k in range(int(both), int(min(left, right))):
                term *= (left - k) * (right - k) / ((k + 1) * (size - left - right + k + 1))
                total += term
                if term < 1e-17 * total:
                    break
            first = _log_choose(right, both) + _log_choose(size - right, left - both) - _log_choose(size, left)
            tail = min(math.exp(first) * total, 1.0)
        found[row] = 1 - tail if is_low else tail


def adjusted(p: Floats, correction: Correction, tests: int) -> Floats:
    """`tests` may exceed the p-values given: the others are taken as 1."""
    if correction in ("none", "bonferroni"):
        return np.minimum(p * (tests if correction == "bonferroni" else 1), 1)
    order, ranks, found = np.argsort(p), np.arange(len(p)), np.empty(len(p))
    if correction == "holm":
        found[order] = np.maximum.accumulate(p[order] * (tests - ranks))
    else:
        found[order] = np.minimum.accumulate((p[order] * tests / (ranks + 1))[::-1])[::-1]
    return np.minimum(found, 1)
