"""How the risk of a false alarm is shared among all the rules that could have been chosen.

Half of the risk goes to the rules of two items, a quarter to the rules of three, and so on. Among the rules of one
length, a rule's share follows its support in both data sets together, since only common rules can show a change. That
is sound because the test takes the two data sets' total as given.
"""

import math
from typing import NamedTuple

import numpy as np

from xrm.base.lists import Floats, Ints, known_or
from xrm.data.baskets.baskets import Baskets
from xrm.evaluation.drift.chances import Tallies
from xrm.evaluation.evidence import Evidence

_LARGEST_FLOAT = 10**300
_WEIGHT_OF_A_GROUP = 2**40  # so large that a basket's part of the weight can be a whole number


class Candidates(NamedTuple):
    """What the data shows of the rules that could be formed."""

    atoms: int
    baskets_by_length: Ints | None
    """How many of the new baskets have each length; None if the data is not baskets on this machine."""
    groups: int = 1
    """Each group of baskets has rules of its own to choose from."""

    @classmethod
    def of(cls, evidence: Evidence) -> "Candidates":
        """Look at the document and at the new data, whose baskets stand in for the old baskets too."""
        document = evidence.document
        sources = dict.fromkeys(map(evidence.engines.data_for, document.referentials))
        found = [source.baskets for source in sources if source.baskets is not None]
        atoms = max([len(document.atoms), *(len(baskets.items) for baskets in found)])
        if len(found) != 1 or not isinstance(found[0], Baskets) or not len(found[0]):
            return cls(atoms, None)
        lengths = np.diff(found[0].starts)
        groups = found[0].groups
        if groups is None:
            return cls(atoms, np.bincount(lengths))
        # A support is a share of its own group, so every group weighs the same in the total of all supports.
        weights = _WEIGHT_OF_A_GROUP // groups.sizes[groups.of_basket]
        return cls(atoms, np.bincount(lengths, weights).astype(np.int64), len(groups))

    def sharing_with(self, lengths: Ints, old: Tallies, new: Tallies) -> Floats:
        """Give for each result of these lengths the number by which the risk is divided."""
        distinct, positions = np.unique(np.maximum(lengths, 2), return_inverse=True)
        equal_shares = np.array([self._rules_of_length(length) for length in distinct.tolist()])[positions]
        if self.baskets_by_length is None:
            return equal_shares
        total_supports = np.array([self._total_support(length) for length in distinct.tolist()])[positions]
        with np.errstate(divide="ignore", invalid="ignore"):
            by_support = total_supports * (old.size + new.size) / (old.both + new.both)
        return known_or(by_support, equal_shares)

    def _rules_of_length(self, length: int) -> float:
        return _weighed(self.groups * math.comb(max(self.atoms, length), length), length)

    def _total_support(self, length: int) -> float:
        """Add up the supports of all itemsets of this length: that is how many such itemsets a basket has."""
        assert self.baskets_by_length is not None
        histogram = self.baskets_by_length.tolist()
        itemsets = sum(baskets * math.comb(items, length) for items, baskets in enumerate(histogram) if baskets)
        return _weighed(self.groups * itemsets, length) / sum(histogram)


def _weighed(itemsets: int, length: int) -> float:
    """Count each way to split the itemsets into a rule, and allow for this length's part of the risk."""
    splits = 2**length - 1
    return float(min(itemsets * splits * 2 ** (length - 1), _LARGEST_FLOAT))
