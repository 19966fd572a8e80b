"""Object identity: a rule's demand that each of its variables differ from each of its other terms."""

import numpy as np

from xrm.base.lists import Codes, Lists, Mask
from xrm.logic.formulas import Atom, Term, Variable
from xrm.model.document import Document

ALL_DISTINCT = "all distinct"
"""What a line of text has in place of the inequalities of object identity."""

_FEWEST_TO_ABRIDGE = 2  # one inequality is as short as the words for object identity


def are_inequalities(document: Document) -> Mask:
    """Tell for each declared atom whether the atom says that two terms differ."""
    return np.array([isinstance(each.atom, Atom) and each.atom.symbol == "!=" for each in document.atoms], np.bool_)


def are_all_distinct(document: Document, antecedents: Codes, consequents: Codes) -> Mask:
    """Tell for each rule with these sides whether its body has just the several inequalities of object identity."""
    is_inequality = are_inequalities(document)
    if not is_inequality.any():
        return np.zeros(len(antecedents), np.bool_)
    terms, is_variable = _terms_of_atoms(document)
    query_atoms = document.query_atoms
    bodies = query_atoms.gather(antecedents)
    heads = query_atoms.gather(consequents)
    inequalities = bodies.keeping_cells(is_inequality[bodies.cells])
    others = bodies.keeping_cells(~is_inequality[bodies.cells])

    own_terms = _terms_in([heads, others], terms)
    variable_counts = own_terms.keeping_cells(is_variable[own_terms.cells]).lengths
    constant_counts = own_terms.lengths - variable_counts
    needed = variable_counts * (variable_counts - 1) // 2 + variable_counts * constant_counts

    # Enough different pairs, each of the rule's own terms and with a variable, can only be all such pairs.
    pairs = terms.as_sets()
    is_proper_pair = (pairs.lengths == 2) & pairs.holds_any(is_variable)
    different_pairs = inequalities.renumbered(pairs.first_equal()).as_sets().lengths
    has_other_terms = _terms_in([heads, bodies], terms).lengths > own_terms.lengths
    has_all_pairs = (different_pairs == needed) & ~has_other_terms & ~inequalities.holds_any(~is_proper_pair)
    is_short = document.query_table["atoms"].is_not_null().to_numpy()
    return np.asarray(has_all_pairs & (needed >= _FEWEST_TO_ABRIDGE) & is_short[consequents])


def _terms_of_atoms(document: Document) -> tuple[Lists, Mask]:
    """Number the distinct terms. Give each atom's terms, and tell for each term whether the term is a variable."""
    numbers: dict[Term, int] = {}
    lengths = []
    cells = []
    for declared in document.atoms:
        terms = declared.atom.terms if isinstance(declared.atom, Atom) else ()
        lengths.append(len(terms))
        cells += [numbers.setdefault(term, len(numbers)) for term in terms]
    is_variable = np.array([isinstance(term, Variable) for term in numbers], np.bool_)
    return Lists.from_lengths(np.array(lengths, np.int64), np.array(cells, np.uint32)), is_variable


def _terms_in(parts: list[Lists], terms: Lists) -> Lists:
    """Give for each rule the set of the terms of its atoms in all these parts."""
    rules = np.concatenate([part.owners for part in parts])
    uses = terms.gather(np.concatenate([part.cells for part in parts]))
    return Lists.sets_from_pairs(rules[uses.owners], uses.cells, parts[0].height)
