"""The sides of rules from closed or maximal sets. The search never met these sides, so they are listed here."""

from itertools import combinations
from math import comb

import numpy as np

from xrm.base.lists import Codes, Ints
from xrm.mining.options import TooMany
from xrm.splitting.table import Matrices, first_rows

_CELLS_PER_RESULT = 25  # with the limit on results, this bounds memory where sets are long


def with_sides(sets: Matrices, items: int, most_moved: int, limit: int) -> tuple[Matrices, Ints]:
    """List the sets, each side that their rules could have, and all the prefixes of these, in the search's order.

    A consequent takes up to `most_moved` items of a set. The second result has the sets' rows in the first.
    """
    own = [matrix for matrix in sets if len(matrix)]
    family, rows = _with_prefixes([*own, *_sides(own, most_moved, limit)], items, limit)
    return family, np.concatenate([np.empty(0, np.int64), *rows[: len(own)]])


def _sides(sets: list[Codes], most_moved: int, limit: int) -> list[Codes]:
    """List the possible antecedents and consequents, with repeats, and without those of a single item."""
    sides = []
    total = 0
    for matrix in sets:
        length = matrix.shape[1]
        consequent_lengths = range(1, min(most_moved, length - 1) + 1)
        antecedent_lengths = [length - moved for moved in consequent_lengths]
        for side_length in {*consequent_lengths, *antecedent_lengths} - {1}:
            total += len(matrix) * comb(length, side_length)
            if total > limit:
                raise TooMany
            positions = list(combinations(range(length), side_length))
            sides.append(matrix[:, positions].reshape(-1, side_length))
    return sides


def _with_prefixes(wanted: list[Codes], items: int, limit: int) -> tuple[Matrices, list[Ints]]:
    """List the distinct prefixes of the wanted sets, read from the highest item, and give the wanted sets' rows.

    Invariant: `prefixes` has, for each wanted set, the row of its longest prefix so far among the sets of that length.
    """
    family: Matrices = [np.arange(items, dtype=np.uint32).reshape(-1, 1)]
    prefixes = [matrix[:, -1].astype(np.int64) for matrix in wanted]
    longest = max((matrix.shape[1] for matrix in wanted), default=1)
    for length in range(2, longest + 1):
        growing = [number for number, matrix in enumerate(wanted) if matrix.shape[1] >= length]
        keys = [prefixes[number] * items + wanted[number][:, -length] for number in growing]
        distinct, rows = np.unique(np.concatenate(keys), return_inverse=True)
        ends = np.cumsum([len(part) for part in keys])
        for number, part in zip(growing, np.split(rows, ends), strict=False):
            prefixes[number] = part
        parents, gained = np.divmod(distinct, items)
        family.append(np.column_stack([gained.astype(np.uint32), family[-1][parents]]))
        if sum(matrix.size for matrix in family) > _CELLS_PER_RESULT * limit:
            raise TooMany
    starts = first_rows(family)
    return family, [starts[matrix.shape[1] - 1] + part for matrix, part in zip(wanted, prefixes, strict=True)]
