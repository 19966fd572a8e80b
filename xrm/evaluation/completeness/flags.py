"""The true `closed` and `maximal` of the itemsets that state either flag."""

from typing import NamedTuple

import numpy as np

from xrm.base.lists import Ints, Mask, Rows
from xrm.evaluation.completeness.counters import Extensions
from xrm.evaluation.completeness.listed import Listed


class TrueFlags(NamedTuple):
    """What the data says of some itemsets of one referential."""

    rows: Rows
    """The itemsets' rows in the query table."""
    counts: Ints
    least: int | None
    """The least count of a frequent set, or None where the document has no minsup."""
    best: Extensions
    """The further item that keeps the most baskets, where that item keeps them all or leaves the set frequent."""
    names: list[str]
    """The name of each item."""

    @classmethod
    def of(cls, listed: Listed, is_flagged: Mask, least: int | None) -> "TrueFlags":
        """Try every further item on each flagged itemset. If any superset refutes a flag, one of these does."""
        flagged = listed.itemsets.where(is_flagged)
        floors = flagged.counts if least is None else np.minimum(flagged.counts, least)
        best = listed.baskets.counter.best_extensions(flagged, floors)
        return cls(listed.rows[is_flagged], flagged.counts, least, best, listed.baskets.names)

    def values(self, flag: str) -> Mask:
        """Give each itemset's true flag, where `is_decided` says that there is one."""
        if flag == "closed":
            return self.best.counts < self.counts
        if self.least is None:
            return np.zeros(len(self.rows), np.bool_)
        return (self.counts >= self.least) & (self.best.counts < self.least)

    def is_decided(self, flag: str) -> Mask:
        """Tell where the data decides the flag. Without a minsup, a set that is not closed is still not maximal."""
        if flag == "maximal" and self.least is None:
            return ~self.values("closed")
        return np.ones(len(self.rows), np.bool_)
