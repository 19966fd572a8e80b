"""The frequent queries. Parts share no existential variable, so the bits of a query are the AND of its parts'."""

import numpy as np

from xrm.compiling import kernel, popcount
from xrm.plugin import Ints, Mask, progress

from ..sets.job import Bits
from .arrays import NO_PART, Background, Parts, Queries, Room, as_table, new_cells
from .coding import OPEN, TABLE, Coding
from .implication import is_concise, put_part, workspace
from .options import MAX_ATOMS

_EVERYONE = 2**64 - 1


def frequent_queries(parts: Parts, coding: Coding, background: Background, min_count: int, limit: int) -> Queries:
    """Combine the parts into queries. Raise TooMany past `limit` queries, and TooLarge if they outgrow the memory."""
    max_atoms = parts.atoms.shape[1]
    room = Room(limit, MAX_ATOMS + parts.bits.shape[1])
    with progress("Combining"):
        table = _combinations(parts, background, min_count, room.most)
    room.require(len(table))
    part_numbers = table[:, :max_atoms].astype(np.int64) - 1
    if coding.is_distinct:
        is_kept = _have_each_join_in_one_part(part_numbers, parts, coding)
        table = table[is_kept]
        part_numbers = part_numbers[is_kept]
    size_of_part = np.append(parts.sizes, 0)  # NO_PART picks the last size
    sizes = size_of_part[part_numbers].sum(axis=1)
    order = np.argsort(sizes, kind="stable")
    bits = np.ascontiguousarray(table[order, max_atoms:])
    counts = np.bitwise_count(bits).sum(axis=1, dtype=np.int64)
    return Queries(part_numbers[order], sizes[order], bits, counts)


def _have_each_join_in_one_part(part_numbers: Ints, parts: Parts, coding: Coding) -> Mask:
    """Tell for each query whether no two parts have existential variables of one join.

    Such variables would have to differ, and then the parts would not be independent.
    """
    is_kept = np.ones(len(part_numbers), np.bool_)
    for join in set(coding.join_of.values()):
        has_variable = np.zeros(len(parts.sizes) + 1, np.bool_)  # NO_PART picks the last
        for place in (place for place, own in coding.join_of.items() if own == join):
            is_variable = (parts.atoms[:, :, TABLE] == place.table) & (parts.atoms[:, :, place.at] < OPEN)
            has_variable[:-1] |= is_variable.any(axis=1)
        is_kept &= has_variable[part_numbers].sum(axis=1) <= 1
    return is_kept


@kernel
def _combinations(parts: Parts, background: Background, min_count: int, most: int) -> Bits:
    """Give a row for each frequent, concise set of parts: their numbers plus 1, padded with 0, and then the set's bits.

    The search is depth first, with rising part numbers, and stops once it has more than `most` sets. At each depth,
    `bits` has the individuals of the parts chosen above that depth, and `ends` says where those parts' atoms end. Parts
    come by rising size, so after one that is too large all are.
    """
    max_atoms = parts.atoms.shape[1]
    words = parts.bits.shape[1]
    width = max_atoms + words
    cells = new_cells()
    atoms = workspace(background, max_atoms)
    images = np.empty(max_atoms, np.int64)
    chosen = np.full(max_atoms + 1, NO_PART)
    ends = np.full(max_atoms + 1, len(background.atoms))
    bits = np.full((max_atoms + 1, words), np.uint64(_EVERYONE))
    depth = 0
    while depth >= 0 and len(cells) <= most * width:
        chosen[depth] += 1
        part = chosen[depth]
        if part == len(parts.sizes) or ends[depth] + parts.sizes[part] > len(atoms):
            depth -= 1
            continue
        count = 0
        for word in range(words):
            bits[depth + 1, word] = bits[depth, word] & parts.bits[part, word]
            count += popcount(bits[depth + 1, word])
        if count < min_count:
            continue
        ends[depth + 1] = put_part(atoms, ends[depth], parts.atoms[part])
        if depth > 0 and not is_concise(atoms[: ends[depth + 1]], background, images):
            continue
        depth += 1
        for above in range(max_atoms):
            cells.append(np.uint64(chosen[above] + 1 if above < depth else 0))
        for cell in bits[depth]:
            cells.append(cell)
        chosen[depth] = part
    return as_table(cells, width)
