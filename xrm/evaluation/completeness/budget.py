"""The limits on the work of checking one claim."""

from xrm.base import limits


class PastLimit(Exception):
    """The check has stopped early. The text says why, and is worded to follow "because"."""


class Budget:
    """Counts the work that is done. The limits grow with the document, since a long result takes long to check."""

    def __init__(self, results: int) -> None:
        self._most_sets = limits.AUDITED_SETS.for_results(results)
        self._most_candidates = limits.AUDITED_CANDIDATES.for_results(results)
        self.sets_left = self._most_sets
        self.candidates_left = self._most_candidates

    def hold_sets(self, number: int) -> None:
        """Record that more itemsets are kept in memory. Raises PastLimit."""
        self.sets_left -= number
        if self.sets_left < 0:
            raise PastLimit(f"the check would hold more than {self._most_sets:,} itemsets")

    def try_candidates(self, number: int) -> None:
        """Record that more itemsets or rules are tried. Raises PastLimit."""
        self.candidates_left -= number
        if self.candidates_left < 0:
            raise PastLimit(f"the check would try more than {self._most_candidates:,} candidates")
