"""What a document's references lead to.

A reference that dangles, or that leads to a duplicated key, leads nowhere here. The key check reports it and every
other check passes over it, which keeps one cause to one problem.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import TypeVar

import numpy as np
import polars as pl

from xrm.base.lists import Floats, Lists, Mask, Rows, distinct_numbers, first_equal
from xrm.checks.findings import Place
from xrm.figures.thresholds import in_force, threshold_values
from xrm.logic.formulas import Atom, Formula, Quantified, conjunction, conjuncts_of, leaves
from xrm.logic.rewriting import conjuncts
from xrm.model.declarations import AtomRefs, Query
from xrm.model.document import Document
from xrm.model.tags import DECLARED_ATOM, FACT, QUERY

Value = TypeVar("Value")


class Scope:
    """A document with its references followed.

    In an array of rows, the number of targets stands for nowhere. So an array that such rows index has a spare cell.

    Attributes:
        nowhere: The row that stands for no referential.
        mixed_rules: The rules whose sides have different referentials. Such a rule's own referential is nowhere.
        is_distinct: For each referential, whether a count is the number of distinct tuples.
        is_estimated: For each referential, whether its counts are sampled, and so cannot be compared.
    """

    def __init__(self, document: Document) -> None:
        self.document = document
        self.predicates = _unambiguous((each.symbol, each) for each in document.predicates)
        self.views = _unambiguous((each.symbol, each) for each in document.views)
        self.referentials = _unambiguous((each.id, each) for each in document.referentials)
        self.nowhere = len(document.referentials)
        countings = np.array([*(each.counting for each in document.referentials), "estimated"])
        self.is_distinct: Mask = countings == "distinct"
        self.is_estimated: Mask = countings == "estimated"

        query_count = document.query_table.height
        self.query_referential = _rows(document.query_table["referential"], self.nowhere)
        self.antecedent = _rows(document.rule_table["antecedent"], query_count)
        self.consequent = _rows(document.rule_table["consequent"], query_count)

        # A narrow type keeps the array in the processor's cache, while millions of rules look into the array.
        referential_of_side = np.append(self.query_referential, self.nowhere).astype(np.min_scalar_type(self.nowhere))
        left = referential_of_side[self.antecedent]
        right = referential_of_side[self.consequent]
        differing = np.flatnonzero(left != right)
        self.mixed_rules = differing[(left[differing] != self.nowhere) & (right[differing] != self.nowhere)]
        self.rule_referential = left.astype(np.intp)
        self.rule_referential[differing] = self.nowhere

    @cached_property
    def individuals(self) -> list[frozenset[str] | None]:
        """For each referential, the variables that it counts; or None where its view is not known."""
        known = [
            frozenset(self.document.individuals(each)) if each.view is None or each.view in self.views else None
            for each in self.document.referentials
        ]
        return [*known, None]

    @cached_property
    def minsups(self) -> Floats:
        """For each referential, the minsup that is in force, or 0."""
        thresholds = self.document.minsups
        return threshold_values(thresholds)[in_force(thresholds, [each.id for each in self.document.referentials])]

    @cached_property
    def _atoms(self) -> dict[str, Formula]:
        return _unambiguous((each.id, each.atom) for each in self.document.atoms)

    def formula_of(self, query: Query) -> Formula | None:
        """Give a view's query as a formula, or None if a reference to an atom leads nowhere."""
        if not isinstance(query, AtomRefs):
            return query
        if not self._atoms.keys() >= set(query.ids):
            return None
        return conjunction(self._atoms[id] for id in query.ids)

    @cached_property
    def full_form(self) -> dict[int, Formula]:
        """The formula of each full-form query, by its row."""
        table = self.document.query_table
        rows = table["atoms"].is_null().arg_true()
        formulas = map(self.document.query_formulas.__getitem__, table["id"].gather(rows).to_list())
        return dict(zip(rows.to_list(), formulas, strict=True))

    @cached_property
    def full_form_conjuncts(self) -> tuple[list[Formula], Lists]:
        """The conjuncts that occur in `full_form`, and for each of its formulas the positions of its own conjuncts.

        A quantifier that the short form would imply is looked through. Equal conjuncts may be listed several times.
        """
        groups = [
            self._quantified_conjuncts(row, formula) if isinstance(formula, Quantified) else conjuncts_of(formula)
            for row, formula in self.full_form.items()
        ]
        occurrences = list(chain.from_iterable(groups))
        # A million formulas share a few objects as their atoms, and an object's identity is far quicker than its hash.
        firsts = first_equal(np.fromiter(map(id, occurrences), np.uint64, len(occurrences)))
        is_first = firsts == np.arange(len(firsts))
        positions = distinct_numbers(firsts)
        lengths = np.fromiter(map(len, groups), np.int64, len(groups))
        distinct = [occurrences[first] for first in np.flatnonzero(is_first).tolist()]
        return distinct, Lists.from_lengths(lengths, positions)

    def _quantified_conjuncts(self, row: int, formula: Quantified) -> tuple[Formula, ...]:
        individuals = self.individuals[self.query_referential[row]]
        atoms = None if individuals is None else conjuncts(formula, individuals)
        return atoms or (formula,)

    @cached_property
    def distinct_atoms(self) -> set[Atom]:
        """Each atom once. Checks look at these, and ask for places only where one is at fault."""
        formulas = [formula for _, _, formula in self._declared_formulas()]
        if self.full_form:
            formulas += self.full_form_conjuncts[0]
        return {leaf for formula in formulas for leaf in leaves(formula) if isinstance(leaf, Atom)}

    def places_of(self, atoms: set[Atom]) -> Iterator[tuple[Atom, Place]]:
        """Give every place at which one of these atoms stands."""
        if not atoms:
            return
        queries = ((QUERY, row, formula) for row, formula in self.full_form.items())
        for kind, row, formula in chain(self._declared_formulas(), queries):
            for number, leaf in enumerate(leaves(formula), 1):
                if isinstance(leaf, Atom) and leaf in atoms:
                    path = "" if kind in (DECLARED_ATOM, FACT) else f"descendant::atom[{number}]"
                    yield leaf, Place(kind, row, path)

    def _declared_formulas(self) -> Iterator[tuple[str, int, Formula]]:
        """Give each formula of a declaration, after the kind and the row of its element."""
        document = self.document
        holders: dict[str, Iterable[tuple[int, Query]]] = {
            DECLARED_ATOM: enumerate(each.atom for each in document.atoms),
            FACT: enumerate(document.facts),
            "View": enumerate(each.query for each in document.views),
            "Constraint": enumerate(each.formula for each in document.constraints),
            "Formula": enumerate(document.loose_formulas),
            "Query": enumerate(document.loose_queries),
        }
        for kind, queries in holders.items():
            yield from ((kind, row, query) for row, query in queries if not isinstance(query, AtomRefs))


def _unambiguous(pairs: Iterable[tuple[str, Value]]) -> dict[str, Value]:
    """Make a dictionary of the keys that occur exactly once."""
    pairs = list(pairs)
    uses = Counter(key for key, _ in pairs)
    return {key: value for key, value in pairs if uses[key] == 1}


def _rows(references: pl.Series, targets: int) -> Rows:
    """Give the row that each reference leads to, or `targets` for nowhere."""
    rows: Rows = np.minimum(references.fill_null(targets).to_numpy(), targets, dtype=np.intp)
    return rows
