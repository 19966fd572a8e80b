"""Rules about the rows of one table, in the form that docs/classifying.md gives. A row is called a case."""

import json
from functools import cached_property
from typing import ClassVar, Literal, NamedTuple, TypeAlias

import numpy as np

from xrm.kinds.kind import Kind
from xrm.logic.formulas import Atom, Constant, Formula, Not, Quantified, Variable, conjunction, conjuncts_of, leaves
from xrm.logic.rewriting import conjuncts
from xrm.model.declarations import AtomRefs, Predicate, Query, Referential, View
from xrm.model.entries import entry_rows
from xrm.model.predictors import DecisionList
from xrm.model.shapes import base_signatures, view_atoms

Test: TypeAlias = Literal["text", "other_text", "no_text", "at_most", "above", "no_number"]
"""What a condition asks of a cell. Each test is also the symbol of the predicate that states the test."""

_CASE = Variable("t")
_COLUMN = Variable("c")
_VALUE = Variable("v")
_GIVEN = Variable("g")
_BASE_PREDICATES = (Predicate("record", 1), Predicate("text", 3), Predicate("number", 3))
_WORDS: dict[Test, str] = {
    "text": "=",
    "other_text": "!=",
    "no_text": " is missing",
    "at_most": "<=",
    "above": ">",
    "no_number": " is missing",
}


def _comparing(symbol: Test, base: str, comparison: str) -> View:
    cell = Atom(base, (_CASE, _COLUMN, _VALUE))
    return View(symbol, ("t", "c", "g"), conjunction([cell, Atom(comparison, (_VALUE, _GIVEN))]))


def _lacking(symbol: Test, base: str) -> View:
    has_value = Quantified((("Exist", _VALUE.name),), Atom(base, (_CASE, _COLUMN, _VALUE)))
    return View(symbol, ("t", "c"), conjunction([Atom("record", (_CASE,)), Not(has_value)]))


_TEST_VIEWS = {
    view.symbol: view
    for view in (
        _comparing("other_text", "text", "!="),
        _lacking("no_text", "text"),
        _comparing("at_most", "number", "<="),
        _comparing("above", "number", ">"),
        _lacking("no_number", "number"),
    )
}


class Condition(NamedTuple):
    """A test of one column. Only a test for a missing value holds of a missing value."""

    column: str
    test: Test
    value: str = ""

    @property
    def is_numeric(self) -> bool:
        """Whether the column is read as numbers."""
        return self.test in ("at_most", "above", "no_number")

    @property
    def asks_for_missing(self) -> bool:
        return self.test in ("no_text", "no_number")

    @property
    def atom(self) -> Atom:
        """The condition as a document states the condition."""
        if self.asks_for_missing:
            return Atom(self.test, (_CASE, Constant(self.column)))
        return Atom(self.test, (_CASE, Constant(self.column), Constant(self.value, is_number=self.is_numeric)))

    def __str__(self) -> str:
        return f"{self.column}{_WORDS[self.test]}{self.value}"


class CaseList(NamedTuple):
    """A decision list that tests a table's columns, and predicts one column."""

    class_column: str
    antecedents: list[list[Condition]]
    classes: list[str]
    """What each rule predicts, and then what the default predicts."""


def case_declarations(class_column: str, tests: set[Test]) -> tuple[list[Predicate], list[View]]:
    """Give the predicates and the views that these tests need. The first view lists the rows that have a class."""
    views = [View("case", ("t",), Atom("text", (_CASE, Constant(class_column), _VALUE)))]
    views += [view for symbol, view in _TEST_VIEWS.items() if symbol in tests]
    used = {atom.symbol: len(atom.terms) for view in views for atom in _atoms_in(view.query)}
    defined = {view.symbol: len(view.variables) for view in views}
    return [Predicate(symbol, arity) for symbol, arity in (used | defined).items()], views


class CaseKind(Kind):
    """Results that count a table's rows, where the data gives each row's texts and numbers by the column's name."""

    miner: ClassVar[str] = "classifier"
    needed_parameters = ("cells",)

    def recognises(self, referential: Referential) -> bool:
        return self._has_only_cells and len(self.document.individuals(referential)) == 1

    @cached_property
    def _has_only_cells(self) -> bool:
        signatures = base_signatures(self.document)
        return ("text", 3) in signatures and signatures <= {(each.symbol, each.arity) for each in _BASE_PREDICATES}

    @cached_property
    def _tests(self) -> list[Test]:
        """The tests that mean in this document what they mean to xrm."""
        return [test for test in _WORDS if test == "text" or self._defines(_TEST_VIEWS[test])]

    def _defines(self, usual: View) -> bool:
        view = self.document.views_by_symbol.get(usual.symbol)
        if view is None or view.variables != usual.variables:
            return False
        stated = self.document.formula_of(view.query)
        expected = self.document.formula_of(usual.query)
        atoms = conjuncts(expected, usual.variables)
        return stated == expected or (atoms is not None and atoms == conjuncts(stated, view.variables))

    def condition(self, formula: Formula) -> Condition | None:
        """Give the condition that a formula states, if the formula is a test of one column."""
        match formula:
            case Atom(symbol, (_, Constant(column), *given)):
                value = "".join(term.value for term in given if isinstance(term, Constant))
                candidates = (Condition(column, test, value) for test in self._tests if test == symbol)
                return next((condition for condition in candidates if condition.atom == formula), None)
        return None

    def nouns(self) -> tuple[str, str]:
        document = self.document
        listed = [self.conditions(row) or [] for row in np.flatnonzero(document.is_listed).tolist()]
        subjects = {tuple((each.column, each.test) for each in conditions) for conditions in listed}
        lists = filter(None, map(self.case_list, document.decision_lists))
        are_classes = subjects <= {((each.class_column, "text"),) for each in lists}
        return ("class", "classes") if are_classes else super().nouns()

    def individual_nouns(self) -> tuple[str, str]:
        return "row", "rows"

    def label(self, formula: Formula) -> str | None:
        condition = self.condition(formula)
        return None if condition is None else str(condition)

    def mentions(self, atom: Atom) -> set[str] | None:
        condition = self.condition(atom)
        if condition is None:
            return None
        any_test_of_column = f"{condition.column}=*"  # as a pattern, this name would miss `!=`, `<=` and the like
        return {str(condition), condition.column, any_test_of_column, condition.value} - {""}

    def implied_views(self) -> set[str]:
        return set(self._tests)

    def stated_parameters(self) -> dict[str, str]:
        """Name the columns that the document reads as texts and as numbers, so that no other column is read."""
        document = self.document
        formulas = [document.atoms[row].atom for row in np.unique(document.query_atoms.cells).tolist()]
        queries = [document.formula_of(view.query) for view in document.views if view.symbol not in self._tests]
        columns: dict[str, list[str]] = {"text": [], "number": []}
        for query in (*formulas, *queries, *document.query_formulas.values()):
            for atom in _atoms_in(query):
                if atom.symbol not in (*columns, *self._tests):
                    continue
                column = atom.terms[1]
                if not isinstance(column, Constant):
                    return {}
                is_numeric = atom.symbol in ("number", "at_most", "above", "no_number")
                columns["number" if is_numeric else "text"].append(column.value)
        return {"cells": json.dumps({base: sorted(set(names)) for base, names in columns.items()})}

    def case_list(self, decisions: DecisionList) -> CaseList | None:
        """Give a list's conditions and classes, if the list says nothing else and is meant for any row."""
        document = self.document
        referential = document.referentials[document.referential_rows[decisions.referential]]
        if decisions.otherwise is None or not self.recognises(referential):
            return None
        _, antecedent_rows, outcome_rows = entry_rows(document, decisions)
        antecedents = [self.conditions(row) for row in antecedent_rows]
        outcomes = [self.conditions(row) for row in outcome_rows]
        classes = [outcome[0] for outcome in outcomes if outcome and len(outcome) == 1]
        if None in antecedents or len(classes) < len(outcomes):
            return None
        column = classes[0].column
        if any(each != Condition(column, "text", each.value) for each in classes):
            return None
        if self.class_column(referential) != column:
            return None
        return CaseList(column, [each or [] for each in antecedents], [each.value for each in classes])

    def conditions(self, query_row: int) -> list[Condition] | None:
        """Give a query's conditions, if the query says nothing else."""
        conditions = [self.condition(each) for each in conjuncts_of(self.document.formula_at(query_row))]
        return None if None in conditions else list(filter(None, conditions))

    def class_column(self, referential: Referential) -> str | None:
        """Give the class's column, if the referential counts just the rows that have a value in that column."""
        view = self.document.views_by_symbol.get(referential.view or "")
        if view is None or view.variables != (_CASE.name,) or referential.counting == "non-overlapped":
            return None
        match view_atoms(self.document, view):
            case (Atom("text", (case, Constant(column, None, False), Variable() as value)),):
                is_usual = self._has_only_cells and case == _CASE and value != _CASE
                return column if is_usual else None
        return None


def _atoms_in(query: Query) -> list[Atom]:
    """Give the atoms that a query spells out. The short form spells out none, since its atoms are declared."""
    if isinstance(query, AtomRefs):
        return []
    return [leaf for leaf in leaves(query) if isinstance(leaf, Atom)]
