"""The rules that a document lists, or else its queries, on the old data and on the new."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import polars as pl

from xrm.base.front_end import option
from xrm.base.lists import Floats, Rows, known_or
from xrm.base.messages import counted, quoted
from xrm.errors import InputError
from xrm.evaluation.drift.candidates import Candidates
from xrm.evaluation.drift.chances import FIGURES, Selection, Tallies, most_telling_change
from xrm.evaluation.evidence import Counts, Evidence
from xrm.figures.intervals import floats
from xrm.figures.precision import slacks
from xrm.kinds import readable
from xrm.model.bounding import SomeResults
from xrm.model.completeness import Completeness
from xrm.model.tags import QUERY, RULE


class ListedResults:
    """The results that are tested: the rules or, in a document without rules, the queries."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.document = document = evidence.document
        has_only_queries = document.is_listed.any() and document.rule_table.is_empty()
        self.kind = QUERY if has_only_queries else RULE
        self.noun = ("rule", "rules") if self.kind == RULE else ("query", "queries")
        if self.kind == RULE:
            self.rows: Rows = np.arange(document.rule_table.height)
            self.referentials = document.rule_referentials
        else:
            self.rows = np.flatnonzero(document.is_listed)
            self.referentials = document.query_referentials[self.rows]
        self.candidates = Candidates.of(evidence)
        self._table = evidence.table(self.kind)[self.rows]

    @cached_property
    def claims(self) -> list[Completeness]:
        """The claims which show that thresholds alone chose these results."""
        return [
            claim
            for claim in self.document.completeness
            if claim.target == "frequent" and (claim.rules is not None) == (self.kind == RULE)
        ]

    @cached_property
    def claim_rows(self) -> dict[Completeness, int]:
        """The row of each of the document's claims."""
        return {claim: row for row, claim in enumerate(self.document.completeness)}

    @cached_property
    def stated_query_counts(self) -> Floats:
        """The count that each query states, or NaN."""
        return floats(self.document.query_table["count"])

    def changes(self, level: float) -> pl.DataFrame:
        """Test every result. Give its `row` and `referential`, the `figure` that tells most, and that figure's values.

        The `p_value` is null where the new data has nothing to test a result on.
        """
        self._require_distinct_counts()
        self._require_new_individuals()
        new = self._tallies(self.evidence.true_counts)
        old = self._old_tallies(new)
        self._require_old_counts(old)
        figure, p_value = most_telling_change(old, new, self._choice(old, new), level)
        has_trials = [np.minimum(old.trials(name), new.trials(name)) > 0 for name in FIGURES]
        p_value[~np.any(has_trials, axis=0)] = np.nan
        return pl.DataFrame(
            {
                "row": self.rows,
                "referential": self.referentials.astype(np.int64),
                "figure": pl.Series(FIGURES).gather(figure),
                "before": np.choose(figure, [self._stated_share(name, old) for name in FIGURES]),
                "after": np.choose(figure, [new.share(name) for name in FIGURES]),
                "p_value": p_value,
            },
            nan_to_null=True,
        )

    def texts(self, rows: pl.Series) -> pl.Series:
        """Spell the results in these rows of their table."""
        return readable.texts(self.document, self.evidence.table(self.kind)[rows])

    def _tallies(self, counts: Counts) -> Tallies:
        sizes = counts.sizes[self.referentials]
        if self.kind == QUERY:
            return Tallies(counts.queries[self.rows], np.full(len(self.rows), np.nan), sizes)
        return Tallies(counts.rules, counts.queries[self.document.antecedents], sizes)

    def _stated(self, figure: str) -> Floats:
        return floats(self._table[figure]) if figure in self._table else np.full(len(self.rows), np.nan)

    def _stated_share(self, figure: str, old: Tallies) -> Floats:
        return known_or(self._stated(figure), old.share(figure))

    def _old_tallies(self, new: Tallies) -> Tallies:
        """Give the stated counts. Where only rounded shares are stated, take the counts nearest to the new data's."""
        stated = self._tallies(Counts.stated_in(self.document))

        def nearest_share(figure: str) -> Floats:
            slack = slacks(self.document, self._table, figure)
            share = self._stated(figure)
            return np.clip(known_or(new.share(figure), share), share - slack, share + slack)

        both = known_or(stated.both, np.round(nearest_share("support") * stated.size))
        with np.errstate(divide="ignore", invalid="ignore"):
            by_confidence = np.maximum(np.round(both / nearest_share("confidence")), both)
        by_confidence[np.isinf(by_confidence)] = np.nan
        return Tallies(both, known_or(stated.antecedent, by_confidence), stated.size)

    def _choice(self, old: Tallies, new: Tallies) -> Selection:
        document = self.document
        lengths = document.query_atoms.lengths
        if self.kind == RULE:
            lengths = lengths[document.antecedents] + lengths[document.consequents]
        else:
            lengths = lengths[self.rows]
        least_count = np.full(len(self.rows), np.nan)
        least_confidence = np.zeros(len(self.rows))
        supports = floats(document.query_table["support"])
        for claim, covered in self._claimed_results():
            row = document.referential_rows[claim.referential]
            least_count[covered] = claim.itemset.least_count(document.referentials[row].size or 0)
            if claim.rules is not None:
                consequent_supports = supports[document.consequents[covered]]
                least_confidence[covered] = np.fmax(claim.rules.minconf, claim.rules.minlift * consequent_supports)
        # A result that is listed although it misses the thresholds was chosen by something else.
        least_count[(old.both < least_count) | (old.share("confidence") < least_confidence)] = np.nan
        return Selection(self.candidates.sharing_with(lengths, old, new), len(self.rows), least_count, least_confidence)

    def _claimed_results(self) -> Iterator[tuple[Completeness, Rows]]:
        """Give the positions of the results that each claim asks for. Any other may have been chosen for its luck."""
        if not self.claims:
            return
        every_rule = np.ones(self.document.rule_table.height, np.bool_)
        results = SomeResults(self.document, queries=self.document.is_listed, rules=every_rule)
        for claim, rows in zip(self.claims, results.perhaps_within(self.claims), strict=True):
            yield claim, np.searchsorted(self.rows, rows)

    def _require_new_individuals(self) -> None:
        sizes = self.evidence.true_counts.sizes
        if len(sizes) and (sizes == 0).all():
            raise InputError("the new data is empty, so nothing can be tested for drift")

    def _require_distinct_counts(self) -> None:
        for row in np.unique(self.referentials).tolist():
            referential = self.document.referentials[row]
            if referential.counting != "distinct":
                raise InputError(
                    f"the counts of {quoted(referential.id)} are {referential.counting}, "
                    "and only counts of distinct individuals can be tested for drift"
                )

    def _require_old_counts(self, old: Tallies) -> None:
        lacking = np.count_nonzero(np.isnan(old.both + np.fmin(old.antecedent, old.size)))
        if lacking:
            raise InputError(
                f"a test needs the old counts, which are not known for {counted(int(lacking), *self.noun)}. "
                f"Add {option('size')} with the number of baskets that were mined, or recount on the old data first"
            )
