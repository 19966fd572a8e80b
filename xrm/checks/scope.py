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
from numpy.typing import NDArray

from xrm.checks.findings import Place
from xrm.logic.formulas import Atom, Formula, conjunction, leaves
from xrm.model.declarations import AtomRefs, Query
from xrm.model.document import Document
from xrm.model.tags import DECLARED_ATOM, FACT, QUERY

Value = TypeVar("Value")
Rows = NDArray[np.intp]


def _unambiguous(pairs: Iterable[tuple[str, Value]]) -> dict[str, Value]:
    pairs = list(pairs)
    uses = Counter(key for key, _ in pairs)
    return {key: value for key, value in pairs if uses[key] == 1}


def _rows(references: pl.Series, targets: int) -> Rows:
    rows = references.fill_null(targets).to_numpy().astype(np.intp)
    rows[rows > targets] = targets
    return rows


class Scope:
    """In the row arrays, the number of targets stands for nowhere: arrays indexed by them have one spare cell."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.predicates = _unambiguous((each.symbol, each) for each in document.predicates)
        self.views = _unambiguous((each.symbol, each) for each in document.views)
        queries, rules = document.query_table, document.rule_table
        self.nowhere = len(document.referentials)
        self.query_referential = _rows(queries["referential"], self.nowhere)
        self.antecedent = _rows(rules["antecedent"], queries.height)
        self.consequent = _rows(rules["consequent"], queries.height)
        of_query = np.append(self.query_referential, self.nowhere)
        left, right = of_query[self.antecedent], of_query[self.consequent]
        differ = np.flatnonzero(left != right)
        self.mixed_rules = differ[(left[differ] != self.nowhere) & (right[differ] != self.nowhere)]
        left[differ] = self.nowhere
        self.rule_referential = left

    @cached_property
    def individuals(self) -> list[frozenset[str] | None]:
        """K for each referential, where it is known."""
        return [
            frozenset(self.document.individuals(each)) if each.view is None or each.view in self.views else None
            for each in self.document.referentials
        ] + [None]

    @cached_property
    def _atoms(self) -> dict[str, Formula]:
        return _unambiguous((each.id, each.atom) for each in self.document.atoms)

    def formula_of(self, query: Query) -> Formula | None:
        if not isinstance(query, AtomRefs):
            return query
        return conjunction(map(self._atoms.__getitem__, query.ids)) if self._atoms.keys() >= set(query.ids) else None

    @cached_property
    def full_form(self) -> dict[int, Formula]:
        """The formula of each full-form query, by its row."""
        table, formulas = self.document.query_table, self.document.query_formulas
        rows = table["atoms"].is_null().arg_true()
        return {row: formulas[id] for row, id in zip(rows, table["id"].gather(rows), strict=True) if id in formulas}

    @cached_property
    def distinct_atoms(self) -> set[Atom]:
        """Each atom once. Checks look at these, and ask for places only where one is at fault."""
        return {leaf for _, _, formula in self._formulas() for leaf in leaves(formula) if isinstance(leaf, Atom)}

    def places_of(self, atoms: set[Atom]) -> Iterator[tuple[Atom, Place]]:
        for kind, row, formula in self._formulas() if atoms else ():
            for number, leaf in enumerate(leaves(formula), 1):
                if isinstance(leaf, Atom) and leaf in atoms:
                    path = "" if kind in (DECLARED_ATOM, FACT) else f"descendant::atom[{number}]"
                    yield leaf, Place(kind, row, path)

    def _formulas(self) -> Iterator[tuple[str, int, Formula]]:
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
