"""A document's gaps and true flags. Each is worked out once, although both the report and `-o` ask for it."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from xrm.base.lists import Floats, Mask
from xrm.base.progress import progress
from xrm.evaluation.completeness.flags import TrueFlags
from xrm.evaluation.completeness.gaps import Gap, GapFinder
from xrm.evaluation.completeness.listed import Listed, Lister, RankedBaskets
from xrm.evaluation.completeness.pooling import proved_together
from xrm.evaluation.engines import Engines
from xrm.figures.thresholds import values_in_force
from xrm.kinds.groups import GROUP_SYMBOL
from xrm.kinds.itemsets import ITEM_SYMBOL
from xrm.model.completeness import Bounds, Completeness
from xrm.model.tables import FLAGS
from xrm.sql.sources import CannotEvaluate


class Auditor:
    """Answers the questions about a document that need all of the data's itemsets, and not only the listed ones."""

    def __init__(self, engines: Engines, true_query_counts: Floats) -> None:
        self._document = engines.document
        self._engines = engines
        self.lister = Lister(engines, true_query_counts)
        self._gaps: dict[Completeness, Gap] = {}
        self._last_subject: tuple[int, str] | None = None
        self._last_finder: GapFinder

    def _finder(self, referential: int, symbol: str) -> GapFinder:
        """Give the finder for the referential in this row. Only the last is kept, since each holds large tables."""
        if (referential, symbol) != self._last_subject:
            self._last_finder = GapFinder(self.lister.listed(referential, symbol))
            self._last_subject = (referential, symbol)
        return self._last_finder

    def listed(self, referential: int, symbol: str) -> Listed:
        """Give the results of the referential in this row."""
        return self._finder(referential, symbol).listed

    def check_groups(self, claims: Sequence[Completeness]) -> None:
        """Prove at once what can be proved of the claims about groups, so that `gap_of` need not search for these."""
        if GROUP_SYMBOL in self._document.predicates_by_symbol:
            with progress("Looking for missing results in the groups"):
                for claim in proved_together(self._engines, self.lister, claims):
                    self._gaps[claim] = Gap.of(claim, [])

    def gap_of(self, claim: Completeness) -> Gap:
        """Check one claim."""
        if claim not in self._gaps:
            try:
                with progress(f"Looking for missing {claim.noun}s"):
                    finder = self._finder(self._document.referential_rows[claim.referential], claim.symbol)
                    self._gaps[claim] = finder.gap_of(claim)
            except CannotEvaluate as error:
                self._gaps[claim] = Gap.of(claim, [], str(error))
        return self._gaps[claim]

    def baskets_of(self, claim: Completeness) -> RankedBaskets:
        """Give the baskets in which a claim's missing results were found."""
        referential = self._document.referentials[self._document.referential_rows[claim.referential]]
        return self.lister.baskets_of(referential, claim.symbol)

    @cached_property
    def flags(self) -> dict[int, TrueFlags]:
        """The true flags of each referential that has flags and whose queries are itemsets, by its row."""
        document = self._document
        has_closed, has_maximal = (document.query_table[flag].is_not_null().to_numpy() for flag in FLAGS)
        is_flagged: Mask = has_closed | has_maximal
        minsups = values_in_force(document.minsups, [referential.id for referential in document.referentials])
        flags = {}
        for row in np.unique(document.query_referentials[is_flagged]).tolist():
            if not self.lister.has_only_itemsets(row, ITEM_SYMBOL):
                continue
            try:
                listed = self._finder(row, ITEM_SYMBOL).listed
            except CannotEvaluate:  # the counts have failed for the same cause, which is reported with them
                continue
            least = None
            minsup = minsups[row]
            if minsup is not None and has_maximal[listed.rows].any():
                least = Bounds(minsup=minsup).least_count(listed.baskets.counter.size)
            with progress("Checking flags"):
                flags[row] = TrueFlags.of(listed, is_flagged[listed.rows], least)
        return flags
