"""Growing rules and fitting their weights, by gradient boosting of a softmax model.

Each round grows one small tree for all the states together. Every node but the root is an antecedent: the conditions
on the way to the node. A node's weights correct what is left after its ancestors' weights, so short rules say most.
Nodes are numbered as in a heap: the root is 1, and node n has the children 2n, at or below a cut, and 2n + 1, above.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from xrm.compiling import LANES, add_lanes, kernel
from xrm.plugin import Codes, Floats, Ints

from .traces import Int32s

Bins: TypeAlias = NDArray[np.uint8]
"""By clue and slot: 0 where the clue is missing, or else 1 more than the number of the clue's cuts below the number."""
Float32s: TypeAlias = NDArray[np.float32]

DEPTH = 3
"""The most conditions in a rule."""
ROOT = 1
FIRST_LEAF = 2**DEPTH
NODES = 2 * FIRST_LEAF
NO_SPLIT = -1
NO_BIN = 0
"""The bin of a missing clue."""

# docs/episodes.md says how these settings were chosen.
_TRIED_CLUES = 16  # drawn at random for each split, which makes the trees differ
_DAMPING = 10.0  # added to the curvature, so that a rule on few slots gets small weights
_LEAST_CURVATURE = 1.0  # a side with less has too few doubtful slots to learn from
_LEAST_EVIDENCE = 2.8  # standard deviations that a gradient must reach to earn a weight
_SEED = 0


class Pace(NamedTuple):
    """The number of trees, and the share of its full correction that each tree makes."""

    rounds: int
    rate: float


class Forest(NamedTuple):
    """Trees, each as arrays by round and node. One tree is the same arrays without the rounds."""

    clues: Ints
    """The clue that each node splits by, or NO_SPLIT."""
    cuts: Ints
    """The highest bin of each node's lower child."""
    weights: Floats
    """By round, node and state. Most are 0."""
    counts: Ints
    """By round, node and state: the slots that reach the node and have the state."""


def grow_forest(bins: Bins, states: Int32s, importance: Floats, scores: Floats, pace: Pace) -> Forest:
    """Fit trees that correct the given scores.

    Args:
        bins: The clues of the slots.
        states: The state that each slot has.
        importance: How much each slot counts.
        scores: By slot and state, the scores so far.
        pace: How many trees there are, and how much each does.
    """
    rounds, rate = pace
    slots, state_count = scores.shape
    forest = Forest(
        clues=np.full((rounds, NODES), NO_SPLIT),
        cuts=np.zeros((rounds, NODES), np.int64),
        weights=np.zeros((rounds, NODES, state_count)),
        counts=np.zeros((rounds, NODES, state_count), np.int64),
    )
    every_clue = np.broadcast_to(np.arange(len(bins)), (rounds, FIRST_LEAF, len(bins)))
    tried = np.random.default_rng(_SEED).permuted(every_clue, axis=2)[:, :, :_TRIED_CLUES].copy()

    # A row has a lane for each state, one more for the mean curvature, and idle lanes up to a whole number of vectors.
    width = (state_count // LANES + 1) * LANES
    gradients = np.zeros((slots, width), np.float32)
    curvatures = np.zeros((slots, width), np.float32)
    histogram = np.zeros((int(bins.max(initial=0)) + 1, width), np.float32)
    odds = np.exp(scores).astype(np.float32)
    last_nodes = np.full(slots, ROOT, np.uint8)
    factors = np.ones((NODES, state_count), np.float32)
    for number in range(rounds):
        tree = Forest(*(column[number] for column in forest))
        _advance(odds, factors, last_nodes, states, importance, gradients, curvatures)
        totals = _grow_tree(bins, states, gradients, curvatures, tried[number], histogram, tree, last_nodes)
        factors = np.exp(rate * totals).astype(np.float32)
    return forest._replace(weights=rate * forest.weights)


@kernel
def _advance(
    odds: Float32s,
    factors: Float32s,
    last_nodes: Bins,
    states: Int32s,
    importance: Floats,
    gradients: Float32s,
    curvatures: Float32s,
) -> None:
    """Multiply each slot's odds by the factors of the last tree, and give the derivatives of the log-likelihood."""
    slots, state_count = odds.shape
    for slot in range(slots):
        total = np.float32(0)
        for state in range(state_count):
            odds[slot, state] *= factors[last_nodes[slot], state]
            total += odds[slot, state]

        scale = np.float32(1) / total
        weight = np.float32(importance[slot])
        all_curvature = np.float32(0)
        for state in range(state_count):
            probability = odds[slot, state] * scale
            odds[slot, state] = probability
            curvature = weight * probability * (np.float32(1) - probability)
            gradients[slot, state] = weight * (np.float32(states[slot] == state) - probability)
            curvatures[slot, state] = curvature
            all_curvature += curvature
        gradients[slot, state_count] = all_curvature / np.float32(state_count)


@kernel
def _grow_tree(
    bins: Bins,
    states: Int32s,
    gradients: Float32s,
    curvatures: Float32s,
    tried: Ints,
    histogram: Float32s,
    tree: Forest,
    last_nodes: Bins,
) -> Floats:
    """Fill in one tree, and each slot's last node. Give by node and state the sum of the weights down to the node."""
    state_count = tree.weights.shape[1]
    totals = np.zeros((NODES, state_count))
    members = np.empty((NODES, len(states)), np.uint32)  # node n has the first `sizes[n]` slots of row n
    sizes = np.zeros(NODES, np.int64)
    sizes[ROOT] = len(states)
    for slot in range(len(states)):
        members[ROOT, slot] = slot
        last_nodes[slot] = ROOT

    for node in range(ROOT, FIRST_LEAF):
        slots = members[node, : sizes[node]]
        best_gain = 0.0
        for clue in tried[node]:
            _fill_histogram(bins[clue], slots, gradients, histogram)
            gain, cut = _best_cut(histogram, state_count)
            if gain > best_gain:
                best_gain = gain
                tree.clues[node] = clue
                tree.cuts[node] = cut
        if tree.clues[node] == NO_SPLIT:
            continue

        lower = 2 * node
        upper = lower + 1
        sizes[lower], sizes[upper] = _part(
            bins[tree.clues[node]], tree.cuts[node], slots, members[lower], members[upper]
        )
        for child in range(lower, upper + 1):
            own_slots = members[child, : sizes[child]]
            _fit_weights(own_slots, gradients, curvatures, totals[node], tree.weights[child])
            for state in range(state_count):
                totals[child, state] = totals[node, state] + tree.weights[child, state]
            for member in own_slots:
                last_nodes[member] = child
                tree.counts[child, states[member]] += 1
    return totals


@kernel
def _fill_histogram(clue_bins: Bins, slots: Codes, gradients: Float32s, histogram: Float32s) -> None:
    """Give each bin the sum of the gradients in that bin and in the lower ones, without the bin of missing clues."""
    bin_count, width = histogram.shape
    histogram.fill(0)
    for lane in range(0, width, LANES):
        for slot in slots:
            add_lanes(histogram, clue_bins[slot] * width + lane, gradients, slot * width + lane)
        for upper in range(2, bin_count):
            add_lanes(histogram, upper * width + lane, histogram, (upper - 1) * width + lane)
    histogram[NO_BIN].fill(0)


@kernel
def _best_cut(histogram: Float32s, state_count: int) -> tuple[float, int]:
    """Give the most that a cut gains in log-likelihood, roughly, and the highest bin below that cut."""
    last = len(histogram) - 1
    all_curvature = histogram[last, state_count]
    best_gain = 0.0
    best_cut = 0
    unsplit = _pull(histogram, last, NO_BIN, state_count) / (all_curvature + _DAMPING)

    for cut in range(1, last):
        lower_curvature = histogram[cut, state_count]
        upper_curvature = all_curvature - lower_curvature
        is_empty_bin = cut > 1 and lower_curvature == histogram[cut - 1, state_count]
        if is_empty_bin or min(lower_curvature, upper_curvature) < _LEAST_CURVATURE:
            continue
        lower = _pull(histogram, cut, NO_BIN, state_count)
        upper = _pull(histogram, last, cut, state_count)
        gain = lower / (lower_curvature + _DAMPING) + upper / (upper_curvature + _DAMPING) - unsplit
        if gain > best_gain:
            best_gain = gain
            best_cut = cut
    return best_gain, best_cut


@kernel
def _pull(histogram: Float32s, highest: int, below: int, state_count: int) -> float:
    """Measure the gradients of the bins above `below` and up to `highest`.

    The measure is the sum of squares for each state, and for each state together with the lower states. So a cut that
    tells low from high is worth more than a cut that tells two neighbouring states apart.
    """
    squares = np.float32(0)
    so_far = np.float32(0)
    for state in range(state_count):
        gradient = histogram[highest, state] - histogram[below, state]
        so_far += gradient
        squares += gradient * gradient + so_far * so_far
    return float(squares)


@kernel
def _part(clue_bins: Bins, cut: int, slots: Codes, lower: Codes, upper: Codes) -> tuple[int, int]:
    """Put each slot on its side of the cut, and give the sides' sizes. A slot that lacks the clue is on neither side.

    The loop writes first and then advances only if the entry counts, which is faster than a branch.
    """
    lower_size = 0
    upper_size = 0
    for slot in slots:
        found = clue_bins[slot]
        lower[lower_size] = slot
        upper[upper_size] = slot
        lower_size += (found != NO_BIN) & (found <= cut)
        upper_size += found > cut
    return lower_size, upper_size


@kernel
def _fit_weights(slots: Codes, gradients: Float32s, curvatures: Float32s, inherited: Floats, weights: Floats) -> None:
    """Set a node's weights by one damped Newton step from the weights that the node inherits."""
    width = gradients.shape[1]
    gradient = np.zeros(width, np.float32)
    curvature = np.zeros(width, np.float32)
    for lane in range(0, width, LANES):
        for slot in slots:
            add_lanes(gradient, lane, gradients, slot * width + lane)
            add_lanes(curvature, lane, curvatures, slot * width + lane)
    for state in range(len(weights)):
        left_over = gradient[state] - curvature[state] * inherited[state]
        if left_over**2 > _LEAST_EVIDENCE**2 * (curvature[state] + 1):
            weights[state] = left_over / (curvature[state] + _DAMPING)
