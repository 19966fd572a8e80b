"""Questions about a document's structure, which the kinds of result and the writers ask."""

from collections.abc import Callable

import numpy as np

from xrm.base.lists import Mask
from xrm.logic.formulas import Atom, Formula, Truth, Variable
from xrm.logic.rewriting import conjuncts
from xrm.model.declarations import Referential, View
from xrm.model.document import Document


def base_signatures(document: Document) -> set[tuple[str, int]]:
    """Give the symbol and the arity of each base predicate."""
    return {(predicate.symbol, predicate.arity) for predicate in document.base_predicates}


def view_atoms(document: Document, view: View) -> tuple[Atom | Truth, ...]:
    """Give the atoms of a view in either form. A view that is no conjunction of atoms has none."""
    return conjuncts(document.formula_of(view.query), view.variables) or ()


def counts_all_of(document: Document, referential: Referential, symbol: str) -> bool:
    """Tell whether a referential's individuals are just the rows of a unary predicate, as in `r(x) :- symbol(x)`."""
    view = document.views_by_symbol.get(referential.view or "")
    if view is None or len(view.variables) != 1:
        return False
    return view_atoms(document, view) == (Atom(symbol, (Variable(view.variables[0]),)),)


def all_atoms(document: Document, holds: Callable[[Formula, tuple[str, ...]], bool]) -> Mask:
    """Tell for each query whether the query is in the short form and `holds` is true of all its atoms.

    `holds` gets an atom and the variables that the query's referential counts.
    """
    passes = document.query_table["atoms"].is_not_null().to_numpy(writable=True)
    individuals = [document.individuals(referential) for referential in document.referentials]
    # Referentials mostly count the same variables, so an atom is judged once for each distinct tuple.
    distinct = list(dict.fromkeys(individuals))
    verdicts = np.array([[holds(each.atom, variables) for each in document.atoms] for variables in distinct], np.bool_)
    if verdicts.all():
        return passes
    variables_of_referential = np.array([distinct.index(variables) for variables in individuals])
    variables_of_query = variables_of_referential[document.query_referentials]
    atoms = document.query_atoms
    owners = atoms.owners
    is_failing = ~verdicts[variables_of_query[owners], atoms.cells]
    passes[owners[is_failing]] = False
    return passes


def are_sampled(document: Document) -> Mask:
    """Tell for each referential whether its figures were estimated from a sample."""
    return np.array([referential.counting == "estimated" for referential in document.referentials], np.bool_)


def are_atoms_used(document: Document) -> Mask:
    """Tell for each declared atom whether some query in the short form lists the atom."""
    return np.bincount(document.query_atoms.cells, minlength=len(document.atoms)) > 0
