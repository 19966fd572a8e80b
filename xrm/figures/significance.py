"""Fisher's exact test for each rule, and corrections for testing many."""

import math
from typing import Literal, TypeAlias

import numpy as np

from xrm.base.lists import Floats
from xrm.base.threads import blocks, parallel_map
from xrm.compiling import kernel

Correction: TypeAlias = Literal["holm", "bh", "bonferroni", "none"]

_RULES_A_BLOCK = 2**15  # enough work to be worth handing to a thread
_NEGLIGIBLE_SHARE = 1e-17  # a smaller term cannot change a sum of doubles


def p_values(both: Floats, left: Floats, right: Floats, size: Floats) -> Floats:
    """Give for each rule the chance that independent sides would share this many individuals, or more."""
    counts = np.column_stack([both, left, right, size])
    found = np.full(len(both), np.nan)
    _fill_p_values(counts[:0], found[:0])  # compiled here, and not in two threads at once
    list(parallel_map(lambda rows: _fill_p_values(counts[rows], found[rows]), blocks(len(found), _RULES_A_BLOCK)))
    return found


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
def _fill_p_values(counts: Floats, found: Floats) -> None:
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


def adjusted(p: Floats, correction: Correction, tests: int) -> Floats:
    """Correct p-values for the number of tests. There may be more tests than p-values: the others are taken as 1."""
    if correction == "none":
        return np.minimum(p, 1)
    if correction == "bonferroni":
        return np.minimum(p * tests, 1)
    order = np.argsort(p)
    ranks = np.arange(len(p))
    found = np.empty(len(p))
    if correction == "holm":
        found[order] = np.maximum.accumulate(p[order] * (tests - ranks))
    else:
        scaled = p[order] * tests / (ranks + 1)
        found[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return np.minimum(found, 1)
