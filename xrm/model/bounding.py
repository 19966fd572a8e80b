"""Which of a document's queries and rules lie within the bounds of a completeness claim."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial, reduce

import numpy as np
import polars as pl

from xrm.base.lists import Codes, Floats, Lists, Mask, Rows
from xrm.logic.formulas import Atom, Constant, Formula, Truth, Variable
from xrm.model.claim_batches import ClaimBatch, batches_of
from xrm.model.completeness import Bounds, Completeness
from xrm.model.declarations import Referential
from xrm.model.document import Document
from xrm.model.forms import in_form
from xrm.model.tables import ratios


@dataclass(frozen=True)
class Items:
    """For each of some numbered atoms, the item that the atom stands for, or None."""

    names: Sequence[str | None]

    @classmethod
    def among(cls, atoms: Iterable[Formula], symbol: str, individuals: Sequence[str]) -> "Items":
        """Find the atoms that are `symbol(K, "item")`, where K is the individuals' variables."""
        variables = tuple(map(Variable, individuals))

        def name_of(atom: Formula) -> str | None:
            match atom:
                case Atom(own_symbol, (*first_terms, Constant(name, None, False))):
                    if own_symbol == symbol and tuple(first_terms) == variables:
                        return name
            return None

        return cls([name_of(atom) for atom in atoms])

    def make_up(self, sets: Lists) -> Mask:
        """Tell for each set of atoms whether all its atoms are items."""
        return ~sets.holds_any(self._is_other) if self._is_other.any() else np.ones(sets.height, np.bool_)

    @cached_property
    def _is_other(self) -> Mask:
        return np.array([name is None for name in self.names], np.bool_)

    def fit(self, bounds: Bounds, *parts: Lists, may_be_empty: bool = False) -> Mask:
        """Tell for each set whether its length and its items are within the bounds.

        Set `n` is list `n` of all the parts together, and the parts share no item.
        """
        lengths = reduce(np.add, [part.lengths for part in parts])
        fits: Mask = lengths >= (bounds.min_length if may_be_empty else max(bounds.min_length, 1))
        if bounds.max_length is not None:
            fits &= lengths <= bounds.max_length
        for group in bounds.has:
            fits &= self._hold_any(parts, set(group))
        if bounds.lacks:
            fits &= ~self._hold_any(parts, set(bounds.lacks))
        return fits

    def _hold_any(self, parts: Sequence[Lists], items: Collection[str]) -> Mask:
        is_wanted = np.array([name in items for name in self.names], np.bool_)
        holds: Mask = np.any([part.holds_any(is_wanted) for part in parts], axis=0)
        return holds


def referential_of(document: Document, claim: Completeness) -> tuple[int, Referential]:
    """Give the referential that a claim is about, after its row."""
    row = document.referential_rows[claim.referential]
    return row, document.referentials[row]


def stated_counts(table: pl.DataFrame) -> Floats:
    """Give the counts of a query table or a rule table, with NaN for each count that is not stated."""
    return table["count"].cast(pl.Float64).to_numpy()


def exact_figures(document: Document, rules: np.ndarray) -> dict[str, Floats]:
    """Work out these rules' figures as a claim compares them: from whole counts. NaN where a count is not stated."""
    query_counts = stated_counts(document.query_table)
    antecedents = document.antecedents[rules]
    counts = stated_counts(document.rule_table)[rules]
    sizes = document.sizes[document.query_referentials[antecedents]]
    figures = ratios(counts, query_counts[antecedents], query_counts[document.consequents[rules]], sizes)
    return {"count": counts, **figures}


class SomeResults:
    """Some of a document's queries and rules. Tells which of them a completeness claim asks for."""

    def __init__(self, document: Document, *, queries: Mask, rules: Mask) -> None:
        self._document = in_form(document, "short") if document.query_formulas else document
        self._atoms = [declared.atom for declared in self._document.atoms]
        self._items = cache(partial(Items.among, self._atoms))  # many referentials share their items
        self._sets = self._as_sets()
        self._counts = stated_counts(document.query_table)
        count = len(document.referentials)
        self._queries = _by_referential(np.flatnonzero(queries), document.query_referentials, count)
        self._rules = _by_referential(np.flatnonzero(rules), document.rule_referentials, count)

    def _as_sets(self) -> Lists:
        """Give each query's atoms without repeats, and without `true`, so that a list's length is its itemset's."""
        first_rows: dict[Formula, int] = {}
        numbers = [first_rows.setdefault(atom, row) for row, atom in enumerate(self._atoms)]
        sets = self._document.query_atoms.renumbered(np.array(numbers, np.uint32)).as_sets()
        return sets.keeping_cells(sets.cells != first_rows.get(Truth(True), len(numbers)))

    def perhaps_within(self, claims: Sequence[Completeness]) -> list[Rows]:
        """Give for each claim the rows of the results that are not surely outside. A missing count shows nothing."""
        document = self._document
        found: dict[int, Rows] = {}
        for batch in batches_of(document, claims):
            rows = self._perhaps_within(batch)
            referentials = document.query_referentials[
                rows if batch.shape.rules is None else document.antecedents[rows]
            ]
            starts, cells = Lists.sets_from_pairs(referentials, rows, len(document.referentials))
            for position, referential in zip(batch.positions, batch.referentials.tolist(), strict=True):
                found[position] = cells[starts[referential] : starts[referential + 1]].astype(np.intp)
        return [found[position] for position in range(len(claims))]

    def _perhaps_within(self, batch: ClaimBatch) -> Codes:
        document = self._document
        claim = batch.shape
        items = self._items(claim.symbol, batch.individuals)
        least_counts = batch.least_counts(lambda each: each.itemset)

        def may_be_within(bounds: Bounds, queries: np.ndarray, least: Floats, *, may_be_empty: bool = False) -> Mask:
            sets = self._sets.gather(queries)
            fits = items.make_up(sets) & items.fit(bounds, sets, may_be_empty=may_be_empty)
            is_too_rare: Mask = self._counts[queries] < least[document.query_referentials[queries]]
            return fits & ~is_too_rare

        if claim.rules is None:
            queries = self._queries.gather(batch.referentials).cells
            return queries[may_be_within(claim.itemset, queries, least_counts)]

        rules = self._rules.gather(batch.referentials).cells
        referentials = document.query_referentials[document.antecedents[rules]]
        figures = exact_figures(document, rules)
        is_too_weak = figures["confidence"] < batch.minconfs[referentials]
        is_too_weak |= figures["lift"] < batch.minlifts[referentials]
        is_too_weak |= figures["count"] < least_counts[referentials]
        rules = rules[~is_too_weak]
        antecedents = document.antecedents[rules]
        consequents = document.consequents[rules]
        of_antecedents = claim.rules.antecedent
        of_consequents = claim.rules.consequent
        may_be_claimed = items.fit(claim.itemset, self._sets.gather(antecedents), self._sets.gather(consequents))
        least_of_antecedents = batch.least_counts(lambda _: of_antecedents)
        may_be_claimed &= may_be_within(of_antecedents, antecedents, least_of_antecedents, may_be_empty=True)
        may_be_claimed &= may_be_within(of_consequents, consequents, batch.least_counts(lambda _: of_consequents))
        return rules[may_be_claimed]


def _by_referential(rows: np.ndarray, referentials: np.ndarray, count: int) -> Lists:
    """Group some rows of a table by their referentials."""
    return Lists.sets_from_pairs(referentials[rows], rows, count)
