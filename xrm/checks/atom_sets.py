"""Each query as a set of atom numbers. Equal atoms share a number, whatever their ids or the query's form."""

from collections.abc import Callable

import numpy as np

from xrm.base.lists import Codes, Lists, Mask, Rows, flattened
from xrm.base.threads import blocks, parallel_map
from xrm.checks.hash_index import Hashes
from xrm.checks.scope import Scope
from xrm.logic.formulas import Atom, Formula, Truth
from xrm.model.bounding import Items

QUERIES_AT_ONCE = 2**13  # so that a block's temporary arrays stay in the processor's cache
_TRUE = 0  # the number of `true`, which adds nothing to a conjunction


class AtomSets:
    """The queries of a document as sets.

    Attributes:
        atoms: The atom that each number stands for.
        lists: For each query, its atoms' numbers in rising order.
        is_comparable: For each query, whether the query is a conjunction that is counted exactly.
    """

    def __init__(self, scope: Scope) -> None:
        self.atoms: list[Formula] = [declared.atom for declared in scope.document.atoms]
        self._items: dict[tuple[str, tuple[str, ...]], Items] = {}
        column = scope.document.query_table["atoms"]
        cells, lengths = flattened(column)
        dangling = len(self.atoms)
        self.lists = Lists.from_lengths(lengths, cells.fill_null(dangling).to_numpy())

        is_exact = ~scope.is_estimated[scope.query_referential]
        self.is_comparable: Mask = is_exact & column.is_not_null().to_numpy()
        has_dangling = self.lists.cells.max(initial=0) >= dangling
        if has_dangling:
            self.is_comparable[self.lists.owners[self.lists.cells >= dangling]] = False

        # A miner's queries are sets already, and then nothing needs to be sorted.
        has_synonyms = len({Truth(True), *self.atoms}) <= len(self.atoms)
        if has_dangling or has_synonyms or scope.full_form or not _all_rise(self.lists):
            self._renumber(scope, is_exact)

    def _renumber(self, scope: Scope, is_exact: Mask) -> None:
        """Give equal atoms one number, add the conjunctions that are in the full form, and sort each set."""
        numbers: dict[Formula, int] = {Truth(True): _TRUE}
        declared_numbers = [numbers.setdefault(atom, len(numbers)) for atom in self.atoms]
        cells = np.array([*declared_numbers, _TRUE], np.uint32).take(self.lists.cells, mode="clip")

        owners = self.lists.owners
        if scope.full_form:
            full_owners, full_cells = _full_form_pairs(scope, numbers)
            self.is_comparable[full_owners] = is_exact[full_owners]
            owners = np.append(owners, full_owners)
            cells = np.append(cells, full_cells)
        sets = Lists.sets_from_pairs(owners, cells, self.lists.height)
        self.lists = sets.keeping_cells(sets.cells != _TRUE)
        self.atoms = list(numbers)

    def items(self, symbol: str, individuals: tuple[str, ...]) -> Items:
        """Give the item that each number stands for, under this predicate of items and these variables."""
        if (symbol, individuals) not in self._items:
            self._items[symbol, individuals] = Items.among(self.atoms, symbol, individuals)
        return self._items[symbol, individuals]

    def sums(self, keys: Hashes) -> Hashes:
        """Add up for each query the keys of its atoms. The result ends in a spare cell, which is 0."""
        return self._fold(lambda sets: sets.sums(keys))

    def bits(self, bits_of_atoms: Hashes) -> Hashes:
        """Give for each query the bits that any of its atoms has. The result ends in a spare cell, which is 0."""

        def bits_of(sets: Lists) -> Hashes:
            # `reduceat` needs a value at every start, even at that of an empty last set.
            values = np.append(bits_of_atoms.take(sets.cells), np.uint64(0))
            bits: Hashes = np.bitwise_or.reduceat(values, sets.starts[:-1])
            bits[sets.lengths == 0] = 0
            return bits

        return self._fold(bits_of)

    def _fold(self, fold_block: Callable[[Lists], Hashes]) -> Hashes:
        folded = np.zeros(self.lists.height + 1, np.uint64)

        def fill(rows: slice) -> None:
            folded[rows] = fold_block(self.lists.block(rows))

        list(parallel_map(fill, blocks(self.lists.height, QUERIES_AT_ONCE)))
        return folded


def _full_form_pairs(scope: Scope, numbers: dict[Formula, int]) -> tuple[Rows, Codes]:
    """Give a row and a number for each atom of the full-form queries that are conjunctions. New atoms get numbers."""
    conjuncts, lists = scope.full_form_conjuncts
    rows = np.fromiter(scope.full_form, np.intp, lists.height)
    is_compound = np.array([not isinstance(conjunct, Atom | Truth) for conjunct in conjuncts])
    has_individuals = np.array([individuals is not None for individuals in scope.individuals])
    is_conjunction = has_individuals[scope.query_referential[rows]] & ~lists.holds_any(is_compound)
    is_kept = is_conjunction[lists.owners]
    positions = lists.cells[is_kept]

    atom_numbers = np.zeros(len(conjuncts), np.uint32)
    for position in np.flatnonzero(np.bincount(positions)).tolist():
        atom_numbers[position] = numbers.setdefault(conjuncts[position], len(numbers))
    return rows[lists.owners[is_kept]], atom_numbers[positions]


def _all_rise(lists: Lists) -> bool:
    """Tell whether each list rises strictly, which rules out a repeated atom."""
    is_above_previous = np.ones(len(lists.cells) + 1, np.bool_)
    np.greater(lists.cells[1:], lists.cells[:-1], out=is_above_previous[1:-1])
    is_above_previous[lists.starts] = True  # a list's first cell has no previous one
    return bool(is_above_previous.all())
