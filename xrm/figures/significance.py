"""Fisher's exact test for each rule, and corrections for testing many."""

from typing import Literal, TypeAlias

import numpy as np

from xrm.base.lists import Floats
from xrm.base.threads import blocks, parallel_map
from xrm.figures.fisher import fill_p_values

Correction: TypeAlias = Literal["holm", "bh", "bonferroni", "none"]

_RULES_A_BLOCK = 2**15  # enough work to be worth handing to a thread


def p_values(both: Floats, left: Floats, right: Floats, size: Floats) -> Floats:
    """Give for each rule the chance that independent sides would share this many individuals, or more."""
    counts = np.column_stack([both, left, right, size])
    found = np.full(len(both), np.nan)
    list(parallel_map(lambda rows: fill_p_values(counts[rows], found[rows]), blocks(len(found), _RULES_A_BLOCK)))
    return found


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
