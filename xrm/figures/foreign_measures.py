"""The named measures that other tools and our own miners write, as formulas of a rule's four counts.

Each is defined as the tool that writes the name defines it. docs/measures.md lists the names.
"""

import polars as pl

from xrm.figures.measures import BOTH, FORMULAS, LEFT, RIGHT, TOTAL

# The other cells and margins of the rule's table of counts.
_not_left = TOTAL - LEFT
_not_right = TOTAL - RIGHT
_left_only = LEFT - BOTH
_right_only = RIGHT - BOTH
_neither = _not_left - _right_only

_confidence = BOTH / LEFT
_rate_without_left = _right_only / _not_left
_odds_ratio = FORMULAS["odds_ratio"]
_chance_agreement = LEFT * RIGHT + _not_left * _not_right
_majority = pl.max_horizontal(RIGHT, _not_right)


def _information(cell: pl.Expr, row: pl.Expr, column: pl.Expr) -> pl.Expr:
    """Give one cell's term of the mutual information. An empty cell adds nothing."""
    return pl.when(cell > 0).then(cell / TOTAL * (TOTAL * cell / (row * column)).log()).otherwise(0.0)


def _entropy(count: pl.Expr) -> pl.Expr:
    """Give the entropy of a side that this many individuals meet."""
    return _information(count, count, count) + _information(TOTAL - count, TOTAL - count, TOTAL - count)


def _purity(share: pl.Expr) -> pl.Expr:
    """Give the chance that two draws agree, where each is true with this chance."""
    return share**2 + (1 - share) ** 2


def _surplus(count: pl.Expr, expected: pl.Expr) -> pl.Expr:
    """Give how many standard deviations a Poisson count is above its expectation."""
    return (count - expected) / expected.sqrt()


_j_measure = _information(BOTH, LEFT, RIGHT) + _information(_left_only, LEFT, _not_right)
_information_without_left = _information(_right_only, _not_left, RIGHT) + _information(_neither, _not_left, _not_right)
_purity_given_left = (LEFT * _purity(_confidence) + _not_left * _purity(_rate_without_left)) / TOTAL
_best_guesses = pl.max_horizontal(BOTH, _left_only) + pl.max_horizontal(_right_only, _neither)

_ARULES = {
    "casual_confidence": 1 - _left_only / TOTAL * (1 / LEFT + 1 / RIGHT),
    "casual_support": (LEFT + RIGHT - 2 * _left_only) / TOTAL,
    "centered_confidence": FORMULAS["added_value"],
    "confirmed_confidence": (BOTH - _left_only) / LEFT,
    "counterexample": (BOTH - _left_only) / BOTH,
    "doc": _confidence - _rate_without_left,
    "gini": _purity_given_left - _purity(RIGHT / TOTAL),
    "implication_index": _surplus(_left_only, LEFT * _not_right / TOTAL),
    "importance": ((BOTH + 1) / (LEFT + 2) * (_not_left + 2) / (_right_only + 1)).log10(),
    "j_measure": _j_measure,
    "kappa": (TOTAL * (BOTH + _neither) - _chance_agreement) / (TOTAL**2 - _chance_agreement),
    "lambda": (_best_guesses - _majority) / (TOTAL - _majority),
    "laplace": (BOTH + 1) / (LEFT + 2),
    "least_contradiction": BOTH / RIGHT,
    "lerman": _surplus(BOTH, LEFT * RIGHT / TOTAL),
    "maxconfidence": BOTH / pl.min_horizontal(LEFT, RIGHT),
    "mutual_information": (_j_measure + _information_without_left) / pl.min_horizontal(_entropy(LEFT), _entropy(RIGHT)),
    "ralambondrainy": _left_only / TOTAL,
    "relative_risk": _confidence / _rate_without_left,
    "rhs_support": RIGHT / TOTAL,
    "rule_power_factor": BOTH / TOTAL * _confidence,
    "sebag": BOTH / _left_only,
    "varying_liaison": BOTH * TOTAL / (LEFT * RIGHT) - 1,
    "yule_q": (_odds_ratio - 1) / (_odds_ratio + 1),
    "yule_y": (_odds_ratio.sqrt() - 1) / (_odds_ratio.sqrt() + 1),
}

# With the classes weighted equally, a positive example counts for as much as there are negative examples.
_weighted_positives = BOTH * _not_right.clip(1)

FOREIGN_FORMULAS = {
    **_ARULES,
    # PMML's name for Jaccard's coefficient.
    "affinity": FORMULAS["jaccard"],
    # Weka adds 1 to the counter-examples, so that an exact rule has a finite conviction.
    "weka_conviction": LEFT * _not_right / TOTAL / (_left_only + 1),
    "balanced_confidence": _weighted_positives / (_weighted_positives + _left_only * RIGHT),
}
