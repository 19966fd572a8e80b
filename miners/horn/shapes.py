"""The shapes of closed Horn rules, and the one spelling that each rule has.

A *link* is an atom without its relation: two terms, the lower first. A rule is a shape, which is a tuple of links with
the head first, and a *label* for each link. A label is the step that leads from the link's first term to its second.
If the second term is a constant, the label also holds that entity, in its high bits.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations, combinations_with_replacement, groupby, permutations
from typing import TypeAlias

import numpy as np
import polars as pl

from xrm.plugin import Ints

X = 0
Y = 1
FIRST_EXISTENTIAL = 2
CONSTANT = 99
"""The term that stands for any entity. The number sorts after every variable."""

STEP_BITS = 32

Link: TypeAlias = tuple[int, int]
Shape: TypeAlias = tuple[Link, ...]


def steps_of(labels: Ints) -> Ints:
    """Give the step that each label holds."""
    return labels & ((1 << STEP_BITS) - 1)


def constants_of(labels: Ints) -> Ints:
    """Give the entity that each label of a link to a constant holds."""
    return labels >> STEP_BITS


def variables_of(shape: Shape) -> list[int]:
    """List the variables of a shape, in order."""
    return sorted({term for link in shape for term in link} - {CONSTANT})


def closed_shapes(atoms: int, *, with_constants: bool) -> list[Shape]:
    """List the shapes of closed rules with this many atoms."""
    # Each variable takes two of the atoms' places, so there are no more variables than atoms.
    existentials = range(FIRST_EXISTENTIAL, atoms + 1)
    heads = [(X, Y), (X, CONSTANT)] if with_constants else [(X, Y)]
    shapes = set()
    for head in heads:
        terms = [*variables_of((head,)), *existentials][:atoms]
        links = combinations([*terms, CONSTANT] if with_constants else terms, 2)
        for body in combinations_with_replacement(links, atoms - 1):
            if is_closed((head, *body)):
                shapes.add(_usual_shape((head, *body)))
    return sorted(shapes)


def is_closed(shape: Shape) -> bool:
    """Tell whether each variable is in two atoms or more, and a chain of atoms joins each variable to the head."""
    uses = _uses(shape)
    if min(uses.values()) < 2:
        return False
    joined = {X}
    for _ in shape:  # no chain is longer than the rule
        joined |= {term for link in shape if joined & set(link) for term in link} - {CONSTANT}
    return joined == uses.keys()


def is_path(shape: Shape) -> bool:
    """Tell whether a closed rule is one path or cycle."""
    return max(_uses(shape).values()) == 2


def _uses(shape: Shape) -> Counter[int]:
    """Count the atoms that each variable is in."""
    return Counter(term for link in shape for term in link if term != CONSTANT)


def _renamings(shape: Shape) -> Iterator[list[Link]]:
    """Give the links under each numbering of the existential variables. A link's terms may then be out of order."""
    existentials = [variable for variable in variables_of(shape) if variable >= FIRST_EXISTENTIAL]
    for numbers in permutations(range(FIRST_EXISTENTIAL, FIRST_EXISTENTIAL + len(existentials))):
        new = dict(zip(existentials, numbers, strict=True))
        yield [(new.get(first, first), new.get(second, second)) for first, second in shape]


def _in_order(links: list[Link]) -> Shape:
    head, *body = [(min(link), max(link)) for link in links]
    return (head, *sorted(body))


def _usual_shape(shape: Shape) -> Shape:
    return min(map(_in_order, _renamings(shape)))


def usual_spelling(shape: Shape, labels: Ints) -> tuple[Shape, Ints]:
    """Respell rules so that two rules are equal if they differ only in the order of atoms and the names of variables.

    `labels` has a row for each rule, and a column for each link.
    """
    usual = _usual_shape(shape)
    first, *others = [_respelt(links, labels) for links in _renamings(shape) if _in_order(links) == usual]
    for other in others:
        first = _lower_rows(first, other)
    return usual, first


def _respelt(links: list[Link], labels: Ints) -> Ints:
    """Give the labels that go with the links once the links are in order. Equal links get ascending labels."""
    is_turned = np.array([first > second for first, second in links])
    turned = labels ^ is_turned  # the lowest bit of a step is its direction
    columns = sorted(range(1, len(links)), key=lambda column: sorted(links[column]))
    equal_links = groupby(columns, key=lambda column: sorted(links[column]))
    return np.hstack([turned[:, :1], *(np.sort(turned[:, list(group)], axis=1) for _, group in equal_links)])


def _lower_rows(left: Ints, right: Ints) -> Ints:
    """Take from each pair of rows the row that a dictionary would list first."""
    rows = np.arange(len(left))
    first_difference = (left != right).argmax(axis=1)
    is_right_lower = right[rows, first_difference] < left[rows, first_difference]
    return np.where(is_right_lower[:, None], right, left)


def row_numbers(matrix: Ints) -> Ints:
    """Number the distinct rows in ascending order, and give each row's number."""
    ranks = pl.DataFrame(matrix, orient="row").select(pl.struct(pl.all()).rank("dense")).to_series()
    return ranks.to_numpy().astype(np.int64) - 1


def representatives(numbers: Ints) -> Ints:
    """Give one row for each number that `row_numbers` gave."""
    rows = np.empty(numbers.max(initial=-1) + 1, np.int64)
    rows[numbers] = np.arange(len(numbers))
    return rows
