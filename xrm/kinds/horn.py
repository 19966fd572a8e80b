"""Horn rules, as miners of knowledge graphs write them: a body of atoms, and one atom as the head."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from xrm.base.lists import Mask
from xrm.kinds.kind import Kind
from xrm.logic.formulas import COMPARISONS, Atom, Constant, Formula, Term, Variable, conjuncts_of, free_variables
from xrm.model.declarations import Referential
from xrm.model.document import Document
from xrm.model.forms import in_form
from xrm.model.shapes import all_atoms

FUNCTIONAL_POSITION = "functional-position"
"""The measure that says which argument of a rule's head is the functional one."""


class HornKind(Kind):
    """Rules that are all Horn rules, counted over the variables of their heads with no view to list the individuals."""

    def recognises(self, referential: Referential) -> bool:
        return referential.view is None and referential.id in self._horn_referentials

    def individual_nouns(self) -> tuple[str, str]:
        # A head with two variables counts pairs of entities, and a head with one variable counts entities.
        counts_pairs = all(len(referential.variables) == 2 for referential in self.document.referentials)
        return ("pair", "pairs") if counts_pairs else super().individual_nouns()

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
    return is_allowed and all(isinstance(term, Variable | Constant) for term in atom.terms)


def graph_terms(atom: Formula) -> tuple[Term, ...] | None:
    """Give the two terms of an atom about a graph: a binary relation, `=` or `!=`. Give None for any other atom."""
    if not isinstance(atom, Atom) or len(atom.terms) != 2:
        return None
    if atom.symbol in COMPARISONS and atom.symbol not in ("=", "!="):
        return None
    if not all(isinstance(term, Variable | Constant) for term in atom.terms):
        return None
    attributes = tuple(term.attribute for term in atom.terms)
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


def _can_be_head(atom: Formula, individuals: tuple[str, ...]) -> bool:
    return isinstance(atom, Atom) and atom.symbol != "!=" and free_variables(atom) == set(individuals)


def are_horn(document: Document, allows: Callable[[Atom], bool] = _is_plain) -> Mask:
    """Tell for each rule whether the rule goes from atoms to one atom, whose variables are the counted variables.

    The document must be in the short form. `allows` chooses the atoms that a rule may have.
    """
    is_body = all_atoms(document, lambda atom, _: isinstance(atom, Atom) and allows(atom))
    has_counted_variables = all_atoms(document, _can_be_head)
    is_one_atom = (document.query_table["atoms"].list.len() == 1).fill_null(False).to_numpy()
    counts_spans = np.array([each.counting == "non-overlapped" for each in document.referentials], np.bool_)
    is_head = is_body & has_counted_variables & is_one_atom & ~counts_spans[document.query_referentials]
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
    for row in np.flatnonzero(is_share).tolist():
        body = document.formula_at(int(document.antecedents[row]))
        head = document.formula_at(int(document.consequents[row]))
        is_share[row] = isinstance(body, Atom) and _fixes_one_term(body, conjuncts_of(head))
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
