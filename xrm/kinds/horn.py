"""Horn rules, as miners of knowledge graphs write them: a body of atoms, and one atom as the head."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import polars as pl

from xrm.base.lists import Mask
from xrm.kinds.kind import Kind
from xrm.kinds.object_identity import are_inequalities
from xrm.logic.formulas import COMPARISONS, Atom, Formula, Function, Term, free_variables
from xrm.logic.printing import format_formula
from xrm.model.declarations import Referential
from xrm.model.document import Document
from xrm.model.forms import in_form

FUNCTIONAL_POSITION = "functional-position"
"""The measure that says which argument of a rule's head is the functional one."""


class HornKind(Kind):
    """Rules that are all Horn rules, counted over the variables of their heads with no view to list the individuals."""

    script = "horn.js"

    def recognises(self, referential: Referential) -> bool:
        return referential.view is None and referential.id in self._horn_referentials

    def individual_nouns(self) -> tuple[str, str]:
        # A head with two variables counts pairs of entities, and a head with one variable counts entities.
        counts_pairs = all(len(referential.variables) == 2 for referential in self.document.referentials)
        return ("pair", "pairs") if counts_pairs else super().individual_nouns()

    def mentions(self, atom: Atom) -> set[str] | None:
        # Object identity puts the head's constant in the body's inequalities, but the body is not about that constant.
        return {atom.symbol, format_formula(atom)} if atom.symbol == "!=" else None

    def lengths(self, referential: Referential, atom_counts: pl.Series) -> pl.Series:
        # As in the tools that mine such rules, the inequalities add nothing to a rule's length.
        atoms = self.document.query_atoms
        inequalities = atoms.keeping_cells(are_inequalities(self.document)[atoms.cells])
        return atom_counts - pl.Series(inequalities.lengths)

    @cached_property
    def _horn_referentials(self) -> set[str]:
        """The ids of the referentials that have rules, and only Horn rules."""
        document = self.document
        owners = document.rule_referentials
        short = in_form(document, "short")
        with_other_rules = owners[~are_horn(short) & ~are_value_shares(short)]
        return {document.referentials[row].id for row in np.setdiff1d(owners, with_other_rules)}


def _is_plain(atom: Atom) -> bool:
    """Tell whether an atom is a relation or an inequality, of variables and constants."""
    is_allowed = atom.symbol not in COMPARISONS or atom.symbol == "!="
    return is_allowed and Function not in map(type, atom.terms)


def graph_terms(atom: Formula) -> tuple[Term, ...] | None:
    """Give the two terms of an atom about a graph: a binary relation, `=` or `!=`. Give None for any other atom."""
    if not isinstance(atom, Atom) or len(atom.terms) != 2:
        return None
    if atom.symbol in COMPARISONS and atom.symbol not in ("=", "!="):
        return None
    left, right = atom.terms
    if isinstance(left, Function) or isinstance(right, Function):
        return None
    attributes = (left.attribute, right.attribute)
    if attributes == ("object", "subject"):
        return atom.terms[::-1]
    return atom.terms if attributes in ((None, None), ("subject", "object")) else None


def are_about_graph(document: Document) -> Mask:
    """Tell for each rule whether the rule is a Horn rule that predicts a fact of a graph from other such facts.

    The document must be in the short form.
    """

    def is_about_graph(atom: Atom) -> bool:
        return graph_terms(atom) is not None and atom.symbol not in document.views_by_symbol

    has_no_view = np.array([referential.view is None for referential in document.referentials], np.bool_)
    is_equation = [isinstance(each.atom, Atom) and each.atom.symbol == "=" for each in document.atoms]
    predicts_equation = document.query_atoms.holds_any(np.array(is_equation, np.bool_))[document.consequents]
    return are_horn(document, is_about_graph) & has_no_view[document.rule_referentials] & ~predicts_equation


def _can_be_head(atom: Formula, counted: set[str] | None) -> bool:
    return isinstance(atom, Atom) and atom.symbol != "!=" and free_variables(atom) == counted


def are_horn(document: Document, allows: Callable[[Atom], bool] = _is_plain) -> Mask:
    """Tell for each rule whether the rule goes from atoms to one atom, whose variables are the counted variables.

    The document must be in the short form. `allows` chooses the atoms that a rule may have.
    """
    is_allowed = np.array([isinstance(each.atom, Atom) and allows(each.atom) for each in document.atoms], np.bool_)
    is_short = document.query_table["atoms"].is_not_null().to_numpy()
    atoms = document.query_atoms
    is_body = is_short & ~atoms.holds_any(~is_allowed)

    is_head = np.zeros(len(is_body), np.bool_)
    is_head[document.consequents] = True
    is_head &= is_body & (atoms.lengths == 1)
    counted = [
        None if referential.counting == "non-overlapped" else set(document.individuals(referential))
        for referential in document.referentials
    ]
    heads = zip(atoms.cells[atoms.starts[:-1][is_head]].tolist(), document.query_referentials[is_head], strict=True)
    is_head[np.flatnonzero(is_head)] = [_can_be_head(document.atoms[atom].atom, counted[row]) for atom, row in heads]
    return np.asarray(is_body[document.antecedents] & is_head[document.consequents])


def are_value_shares(document: Document) -> Mask:
    """Tell for each rule whether the rule is like `p(x, y) => p(x, "c"), y = "c"`: the share of a value in a relation.

    The document must be in the short form.
    """
    lists = document.query_atoms
    is_equation = [isinstance(each.atom, Atom) and each.atom.symbol == "=" for each in document.atoms]
    has_equation = lists.holds_any(np.array(is_equation, np.bool_))
    is_relation_and_equation = (lists.lengths == 2) & has_equation
    is_share = (lists.lengths[document.antecedents] == 1) & is_relation_and_equation[document.consequents]
    rows = np.flatnonzero(is_share)
    bodies = lists.gather(document.antecedents[rows]).cells.tolist()
    heads = lists.gather(document.consequents[rows]).cells.reshape(-1, 2).tolist()
    for row, body_row, head_rows in zip(rows, bodies, heads, strict=True):
        body = document.atoms[body_row].atom
        head = tuple(document.atoms[head_row].atom for head_row in head_rows)
        is_share[row] = isinstance(body, Atom) and _fixes_one_term(body, head)
    return np.asarray(is_share)


def _fixes_one_term(body: Atom, head: tuple[Formula, ...]) -> bool:
    """Tell whether the head is an equation, and the body with that equation put in."""
    match head:
        case (Atom() as instance, Atom("=", (variable, value))):
            return instance == Atom(body.symbol, tuple(value if term == variable else term for term in body.terms))
    return False


def predicts_facts(document: Document) -> bool:
    """Tell whether any rule of the document predicts a fact of a graph."""
    if all(referential.view is not None for referential in document.referentials):
        return False
    return bool(are_about_graph(in_form(document, "short")).any())
