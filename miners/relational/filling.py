"""Filling in a skeleton's constants: every frequent choice, from one join."""

import numpy as np

from xrm.compiling import kernel
from xrm.plugin import Ints

from ..sets.job import WORD_BITS, Bits
from .arrays import as_table, new_cells, words_for
from .coding import OPEN, Atoms
from .joining import Joined

_LEFT_OPEN = 0
_NOBODY = -1


def fillings(joined: Joined, size: int, min_count: int, most: int) -> tuple[Atoms, Bits]:
    """Find the frequent ways to give a skeleton's places constants. The search stops once it has more than `most`.

    Give a row of terms for each way, with OPEN for a place that stays open; and the individuals that each way holds of.
    """
    places = len(joined.places)
    ranks = np.empty((places, len(joined.who)), np.int32)
    terms_by_rank = []
    for place, constants in enumerate(joined.constants):
        # A constant's rank is its position among the place's own constants. OPEN comes first, as _LEFT_OPEN.
        from_open = constants - OPEN
        is_present = np.bincount(from_open, minlength=1) > 0
        is_present[_LEFT_OPEN] = True
        rank_of = np.cumsum(is_present, dtype=np.int32) - 1
        ranks[place] = rank_of[from_open]
        terms_by_rank.append(np.flatnonzero(is_present) + OPEN)

    table = _search(joined.who, ranks, words_for(size), min_count, most)
    terms = np.empty((len(table), places), np.int32)
    for place in range(places):
        terms[:, place] = terms_by_rank[place][table[:, place]]
    return terms, table[:, places:]


@kernel
def _search(who: Atoms, ranks: Atoms, words: int, min_count: int, most: int) -> Bits:
    """Give a row for each frequent filling: a rank for each place, and then the bits of its individuals."""
    cells = new_cells()
    row = np.zeros(len(ranks) + words, np.uint64)
    _fill(who, ranks, np.arange(len(who)), 0, row, min_count, cells, (most + 1) * len(row))
    return as_table(cells, max(len(row), 1))


@kernel
def _fill(
    who: Atoms, ranks: Atoms, matches: Ints, first: int, row: Bits, min_count: int, cells: list[np.uint64], room: int
) -> None:
    """Record the filling in `row`, which these matches have, and then each frequent one that fills a later place too.

    Places from `first` on are open in `row`. For each such place, a counting sort splits the matches by their constant.
    The sort is stable, so matches stay sorted by individual, and a constant's individuals are counted by their changes.
    """
    places = len(ranks)
    row[places:] = 0
    for match in matches:
        row[places + who[match] // WORD_BITS] |= np.uint64(1) << np.uint64(who[match] % WORD_BITS)
    for cell in row:
        cells.append(cell)

    for place in range(first, places):
        rank_count = 0
        for match in matches:
            rank_count = max(rank_count, ranks[place, match] + 1)
        cursors = np.zeros(rank_count + 1, np.int64)
        holders = np.zeros(rank_count, np.int64)
        last_holder = np.full(rank_count, _NOBODY)
        for match in matches:
            rank = ranks[place, match]
            cursors[rank + 1] += 1
            holders[rank] += last_holder[rank] != who[match]
            last_holder[rank] = who[match]
        for rank in range(rank_count):
            cursors[rank + 1] += cursors[rank]
        by_rank = np.empty_like(matches)
        for match in matches:
            rank = ranks[place, match]
            by_rank[cursors[rank]] = match
            cursors[rank] += 1

        # Each cursor has moved to the end of its rank's matches.
        for rank in range(_LEFT_OPEN + 1, rank_count):
            if holders[rank] >= min_count and len(cells) < room:
                row[place] = rank
                _fill(who, ranks, by_rank[cursors[rank - 1] : cursors[rank]], place + 1, row, min_count, cells, room)
        row[place] = _LEFT_OPEN
