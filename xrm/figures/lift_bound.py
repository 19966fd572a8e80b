"""A lower confidence bound of lift, which tells a strong rule from a lucky one.

Lift is a rule's count over the count that independent sides would give. The sides' counts are taken as given, so a
bound on the rule's expected count is a bound on its lift. By Chernoff's inequality, if the expected count is only
the share `s` of the count `c` that was seen, then `c` or more is seen with a chance of at most exp(c·(1 - s + ln s)).
The bound keeps the share of the lift at which that chance is `RISK`.
"""

import math

import numpy as np

from xrm.base.lists import Floats

LIFT_LOWER_BOUND = "lift_lower_bound"
# A miner picks its rules from up to tens of millions of candidates. This is the usual 5%, shared among 50 million.
RISK = 1e-9
# From the start that `_trusted_shares` takes, Newton's method has settled by then for every count.
_NEWTON_STEPS = 8


def lift_lower_bounds(lifts: Floats, counts: Floats) -> Floats:
    """Give each rule's bound, or NaN where its lift or its count is NaN."""
    distinct_counts, positions = np.unique(counts, return_inverse=True)
    return lifts * _trusted_shares(distinct_counts)[positions]


def _trusted_shares(counts: Floats) -> Floats:
    """Solve c·(1 - s + ln s) = ln RISK for the share s below 1. A count of 0 gives 0."""
    with np.errstate(divide="ignore", invalid="ignore"):
        target = math.log(RISK) / counts
        # The first term is near the solution for small counts, and the second term for large counts.
        log_share = target - np.sqrt(-2 * target)
        for _ in range(_NEWTON_STEPS):
            error = log_share - np.expm1(log_share) - target
            log_share += error / np.expm1(log_share)
    return np.where(counts == 0, 0.0, np.exp(log_share))
