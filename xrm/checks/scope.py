"""What a document's references lead to.

A reference that dangles, or that leads to a duplicated key, leads nowhere here. The key check reports it and every
other check passes over it, which keeps one cause to one problem.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TypeVar

import numpy as np
import polars as pl

from xrm.base.lists import Floats, Mask, Rows
from xrm.checks.findings import Place
from xrm.figures.thresholds import in_force, threshold_values
from xrm.logic.formulas import Atom, Formula, conjunction, leaves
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

        referential_of_side = np.append(self.query_referential, self.nowhere)
        left = referential_of_side[self.antecedent]
        right = referential_of_side[self.consequent]
        differing = np.flatnonzero(left != right)
        self.mixed_rules = differing[(left[differing] != self.nowhere) & (right[differing] != self.nowhere)]
        self.rule_referential = left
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
        formulas = self.document.query_formulas
        rows = table["atoms"].is_null().arg_true()
        return {row: formulas[id] for row, id in zip(rows, table["id"].gather(rows), strict=True) if id in formulas}

    @cached_property
    def distinct_atoms(self) -> set[Atom]:
        """Each atom once. Checks look at these, and ask for places only where one is at fault."""
        return {leaf for _, _, formula in self._formulas() for leaf in leaves(formula) if isinstance(leaf, Atom)}

    def places_of(self, atoms: set[Atom]) -> Iterator[tuple[Atom, Place]]:
        """Give every place at which one of these atoms stands."""
        if not atoms:
            return
        for kind, row, formula in self._formulas():
            for number, leaf in enumerate(leaves(formula), 1):
                if isinstance(leaf, Atom) and leaf in atoms:
                    path = "" if kind in (DECLARED_ATOM, FACT) else f"descendant::atom[{number}]"
                    yield leaf, Place(kind, row, path)

    def _formulas(self) -> Iterator[tuple[str, int, Formula]]:
        """Give each formula that the document spells out, after the kind and the row of its element."""
        document = self.document
        holders: dict[str, Iterable[tuple[int, Query]]] = {
            DECLARED_ATOM: enumerate(each.atom for each in document.atoms),
            FACT: enumerate(document.facts),
            "View": enumerate(each.query for each in document.views),
            "Constraint": enumerate(each.formula for each in document.constraints),
            "Formula": enumerate(document.loose_formulas),
            "Query": enumerate(document.loose_queries),
            QUERY: self.full_form.items(),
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
    rows = references.fill_null(targets).to_numpy().astype(np.intp)
    rows[rows > targets] = targets
    return rows
