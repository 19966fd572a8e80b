"""Which group departs most from all the others on a figure, and how surely."""

from typing import NamedTuple

import numpy as np

from xrm.base.lists import Floats, Mask, Rows
from xrm.evaluation.comparison.tallies import Tallies
from xrm.figures.significance import p_values


class Standing(NamedTuple):
    """For each result, the group that departs most."""

    group: Rows
    is_higher: Mask
    p_value: Floats
    """Of Fisher's exact test on that group and the rest, in the direction in which the group departs."""
    deviance: Floats
    """The likelihood ratio's statistic, which still ranks where a p-value is too small for a float."""


def standing_out(tallies: Tallies, sizes: Floats, figure: str) -> Standing:
    """Test a support or a confidence. Of a count that is only bounded, the value nearest to the other side is taken."""
    trials = np.broadcast_to(sizes, tallies.most.shape)
    least = tallies.least
    most = tallies.most
    if figure == "confidence":  # a group whose antecedent has no known count takes no part
        trials = np.nan_to_num(tallies.antecedent)
        least = np.minimum(least, trials)
        most = np.minimum(most, trials)
    other_trials, other_least, other_most = (each.sum(axis=1, keepdims=True) - each for each in (trials, least, most))
    is_higher = least * other_trials > other_most * trials
    is_lower = most * other_trials < other_least * trials
    departs = is_higher | is_lower
    own = np.where(is_higher, least, most)
    others = np.where(is_higher, other_most, other_least)

    deviances = np.zeros(trials.shape)
    deviances[departs] = _deviance(own[departs], trials[departs], others[departs], other_trials[departs])
    if trials.shape[1] == 2:  # each of two groups departs as far as the other, so the higher is named
        deviances[is_lower] = 0
    group = deviances.argmax(axis=1)
    cell = np.arange(len(group)), group

    # A group has surprisingly few hits just when the group has surprisingly many misses.
    size = trials[cell] + other_trials[cell]
    hits = own[cell] + others[cell]
    both = np.where(is_higher[cell], own[cell], trials[cell] - own[cell])
    chances = p_values(both, trials[cell], np.where(is_higher[cell], hits, size - hits), size)
    return Standing(group, is_higher[cell], np.where(deviances[cell] > 0, chances, 1.0), deviances[cell])


def _deviance(hits: Floats, trials: Floats, other_hits: Floats, other_trials: Floats) -> Floats:
    apart = _log_likelihood(hits, trials) + _log_likelihood(other_hits, other_trials)
    return 2 * (apart - _log_likelihood(hits + other_hits, trials + other_trials))


def _log_likelihood(hits: Floats, trials: Floats) -> Floats:
    return _times_own_log(hits) + _times_own_log(trials - hits) - _times_own_log(trials)


def _times_own_log(counts: Floats) -> Floats:
    product: Floats = counts * np.log(np.maximum(counts, 1))
    return product
