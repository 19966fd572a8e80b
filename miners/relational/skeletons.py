"""Skeletons: the parts of queries, without their constants.

A skeleton starts as one atom about the individual, and is refined a step at a time. No step makes a skeleton hold of
more individuals, so only frequent skeletons are refined. A redundant atom stays, since constants can make it matter.
"""

from collections.abc import Iterator
from itertools import chain, combinations, permutations, product
from typing import NamedTuple, TypeAlias

import numpy as np

from .coding import OPEN, TABLE, Coding, ColumnPlace, existential

AtomRow: TypeAlias = tuple[int, ...]
Skeleton: TypeAlias = tuple[AtomRow, ...]
_Order: TypeAlias = tuple[int, ...]


class _Cell(NamedTuple):
    """A place of a skeleton's atom where a variable may stand."""

    atom: int
    at: int
    join: int


def first_skeletons(coding: Coding) -> list[Skeleton]:
    """List the atoms that have one of the referential's variables, and nothing else."""
    return [
        (_lone_atom(coding, place, variable),)
        for place, join in coding.join_of.items()
        for variable, anchor in enumerate(coding.anchors)
        if anchor == join
    ]


def refinements(skeleton: Skeleton, coding: Coding, max_atoms: int) -> Iterator[Skeleton]:
    """Give the skeletons that tie one more column to a variable, be the column in a new atom."""
    cells = [
        _Cell(n, at, coding.join_of[ColumnPlace(atom[TABLE], at)])
        for n, atom in enumerate(skeleton)
        for at in range(1, len(atom))
        if (atom[TABLE], at) in coding.join_of
    ]
    open_cells = [cell for cell in cells if skeleton[cell.atom][cell.at] == OPEN]
    terms = [(skeleton[cell.atom][cell.at], cell.join) for cell in cells]
    join_of_existential = {term: join for term, join in terms if term < OPEN}
    new_variable = existential(len(join_of_existential))

    # An open cell takes a variable that is there already.
    variables = [*join_of_existential.items(), *enumerate(coding.anchors)]
    for cell, (variable, join) in product(open_cells, variables):
        if cell.join == join:
            yield _with_term(skeleton, variable, cell)

    # Two open cells share a new variable.
    for first, second in combinations(open_cells, 2):
        if first.join == second.join:
            yield _with_term(skeleton, new_variable, first, second)

    # A variable that stands only once says something if the variable has to differ from another.
    if coding.is_distinct:
        joins_with_variables = {join for _, join in variables}
        for cell in open_cells:
            if cell.join in joins_with_variables:
                yield _with_term(skeleton, new_variable, cell)

    # A new atom hangs from an existential variable, which may be new too.
    if len(skeleton) == max_atoms:
        return
    hooks = [(skeleton, variable, join) for variable, join in join_of_existential.items()]
    hooks += [(_with_term(skeleton, new_variable, cell), new_variable, cell.join) for cell in open_cells]
    for start, variable, join in hooks:
        for place, join_of_place in coding.join_of.items():
            if join_of_place == join:
                yield (*start, _lone_atom(coding, place, variable))


def _lone_atom(coding: Coding, place: ColumnPlace, term: int) -> AtomRow:
    """Make an atom that is open but for one place."""
    atom = [OPEN] * coding.width
    atom[TABLE] = place.table
    atom[place.at] = term
    return tuple(atom)


def _with_term(skeleton: Skeleton, term: int, *cells: _Cell) -> Skeleton:
    atoms = [list(atom) for atom in skeleton]
    for cell in cells:
        atoms[cell.atom][cell.at] = term
    return tuple(map(tuple, atoms))


def names_a_row_twice(skeleton: Skeleton, coding: Coding) -> bool:
    """Tell whether two atoms agree on a key. Such atoms are one row, and so one atom says the same."""
    for first, second in combinations(skeleton, 2):
        if first[TABLE] == second[TABLE]:
            keys = np.flatnonzero(coding.is_key[first[TABLE]])
            if any(first[at] == second[at] != OPEN for at in keys):
                return True
    return False


def joins_whole_keys(skeleton: Skeleton, coding: Coding) -> bool:
    """Tell whether each variable in a later column of a composite key always has one term beside it in the first."""
    scope_of_variable: dict[int, int] = {}
    for atom, (place, first_at) in product(skeleton, coding.scope_of.items()):
        if atom[TABLE] != place.table or atom[place.at] == OPEN:
            continue
        variable = atom[place.at]
        scope = atom[first_at]
        if variable >= 0:
            # Where both columns identify the individual, both need the referential's variables.
            is_scope_counted = coding.join_of[ColumnPlace(place.table, first_at)] in coding.anchors
            if is_scope_counted and scope < 0:
                return False
        elif scope == OPEN or scope_of_variable.setdefault(variable, scope) != scope:
            return False
    return True


def canonical(skeleton: Skeleton) -> Skeleton:
    """Give the one spelling of all the skeletons that differ only in their atoms' order and their variables' names."""
    return min(_renumbered(skeleton, order) for order in _sorting_orders(skeleton))


def symmetries(skeleton: Skeleton) -> Iterator[list[int]]:
    """Give each other order of the atoms that leaves the skeleton as it is, but for its variables' names."""
    first, *others = _sorting_orders(skeleton)
    for order in others:
        if _renumbered(skeleton, order) == _renumbered(skeleton, first):
            counterpart = dict(zip(first, order, strict=True))
            yield [counterpart[n] for n in range(len(skeleton))]


def _sorting_orders(skeleton: Skeleton) -> Iterator[_Order]:
    """Give every order that sorts the atoms, when all existential variables count as equal."""
    any_variable = existential(0)
    alike: dict[AtomRow, list[int]] = {}
    for n, atom in enumerate(skeleton):
        outline = tuple([max(term, any_variable) for term in atom])
        alike.setdefault(outline, []).append(n)
    orders_of_alike = [permutations(alike[outline]) for outline in sorted(alike)]
    for choice in product(*orders_of_alike):
        yield tuple(chain.from_iterable(choice))


def _renumbered(skeleton: Skeleton, order: _Order) -> Skeleton:
    """Put the atoms in this order, and number the existential variables as they then appear."""
    new_terms: dict[int, int] = {}
    atoms = []
    for n in order:
        for term in skeleton[n]:
            if term < OPEN and term not in new_terms:
                new_terms[term] = existential(len(new_terms))
        atoms.append(tuple([new_terms.get(term, term) for term in skeleton[n]]))
    return tuple(atoms)
