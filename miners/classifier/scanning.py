"""The one inner loop of the search: finding each column's best test on some of the rows."""

from typing import NamedTuple

import numpy as np

from xrm.compiling import kernel
from xrm.plugin import Floats, Ints

from .cells import FIRST_RANGE, FIRST_VALUE, MISSING, Cells


class Goal(NamedTuple):
    """What makes a test good. Each scanned row has a class and a weight, and a test sums the weights by class.

    With `class_counts`, the weights are all 1, and a test's score is the log-likelihood of splitting the rows that
    meet the test from the rest of `class_counts`. With none, there is one class, and the score is the sum itself.
    """

    classes: Ints
    weights: Floats
    class_counts: Ints
    n_log_n: Floats
    """n log n for each count n."""


def best_tests(cells: Cells, rows: Ints, goal: Goal) -> tuple[Floats, Ints]:
    """Give the best score and its bin for each column: first of the plain tests, and then of the opposite tests."""
    scores = np.full((len(cells.bins), 2), -np.inf)
    best_bins = np.zeros((len(cells.bins), 2), np.int64)
    most_bins = cells.bin_counts.max()
    # The last three rows of the sums are for the kernel's own use.
    sums = np.empty((most_bins + 3, max(len(goal.class_counts), 1)))
    _scan(cells, rows, goal, sums, np.empty(most_bins, np.int64), scores, best_bins)
    return scores, best_bins


@kernel
def _scan(cells: Cells, rows: Ints, goal: Goal, sums: Floats, sizes: Ints, scores: Floats, best_bins: Ints) -> None:
    """Fill `scores` and `best_bins`. `sums` and `sizes` are room for one column's weights and rows in each bin."""
    class_count = sums.shape[1]
    known = len(sums) - 3  # the row of `sums` for all bins but that of missing values
    within = known + 1  # for the bins that meet a test
    beyond = known + 2  # for the bins that meet the opposite test
    for column in range(len(cells.bins)):
        is_numeric = cells.is_numeric[column]
        bin_count = cells.bin_counts[column]
        for kind in range(class_count):
            sums[known, kind] = 0
            sums[within, kind] = 0
        for bin in range(bin_count):
            sizes[bin] = 0
            for kind in range(class_count):
                sums[bin, kind] = 0
        for at in range(len(rows)):
            bin = cells.bins[column, rows[at]]
            sums[bin, goal.classes[at]] += goal.weights[at]
            sizes[bin] += 1
        for bin in range(MISSING + 1, bin_count):
            for kind in range(class_count):
                sums[known, kind] += sums[bin, kind]

        if 0 < sizes[MISSING] < len(rows):
            scores[column, 0] = _score(sums, MISSING, goal.class_counts, goal.n_log_n)
        previous = MISSING
        for bin in range(FIRST_RANGE if is_numeric else FIRST_VALUE, bin_count):
            if not 0 < sizes[bin] < len(rows):
                continue
            tested = bin
            if is_numeric:
                # Every cut between two filled bins scores alike, and the middle one is the safest for new rows.
                tested = (previous + bin - 1) // 2
            else:
                for kind in range(class_count):
                    sums[within, kind] = sums[bin, kind]
            if previous != MISSING or not is_numeric:
                for kind in range(class_count):
                    sums[beyond, kind] = sums[known, kind] - sums[within, kind]
                for side in range(2):
                    score = _score(sums, within + side, goal.class_counts, goal.n_log_n)
                    if score > scores[column, side]:
                        scores[column, side] = score
                        best_bins[column, side] = tested
            for kind in range(class_count):
                sums[within, kind] += sums[bin, kind]
            previous = bin


@kernel
def _score(sums: Floats, row: int, class_counts: Ints, n_log_n: Floats) -> float:
    """Score one row of the sums, as `Goal` describes."""
    if len(class_counts) == 0:
        return float(sums[row, 0])
    score = 0.0
    all_inside = 0
    all_outside = 0
    for kind in range(len(class_counts)):
        inside = int(sums[row, kind])
        outside = class_counts[kind] - inside
        score += n_log_n[inside] + n_log_n[outside]
        all_inside += inside
        all_outside += outside
    return float(score - n_log_n[all_inside] - n_log_n[all_outside])
