"""What the steps of the search hand to each other, and how large that may grow."""

from typing import NamedTuple

import numpy as np

from xrm.compiling import kernel
from xrm.plugin import Ints, Mask

from ..sets.job import WORD_BITS, Bits
from ..thresholds import TooMany
from .coding import Atoms

NO_PART = -1
"""Pads a query's row of parts."""
_MAX_WORDS = 2**28  # 2 GiB of bit sets


class TooLarge(Exception):
    """A limit other than the limit on results was met. The message says which."""


class Background(NamedTuple):
    """What is known before any query is asked."""

    atoms: Atoms
    """What the referential says of every individual."""
    is_key: Mask
    """By table and position, whether no value of the column repeats."""
    first_value: int
    """The lowest term that is a constant."""
    is_distinct: bool
    """Whether each existential variable of a query differs from the other variables of its join."""


class Parts(NamedTuple):
    """Sets of atoms that existential variables link, by rising number of atoms."""

    atoms: Atoms
    """By part, atom and position. Each part is padded to the most atoms that a query may have."""
    sizes: Ints
    bits: Bits
    """For each part, the individuals that the part holds of."""


class Queries(NamedTuple):
    """Conjunctions of parts, by rising number of atoms."""

    parts: Ints
    """A row for each query, padded with NO_PART."""
    sizes: Ints
    bits: Bits
    counts: Ints


class Side(NamedTuple):
    """The queries that may stand on one side of a rule, and the parts that those queries refer to."""

    queries: Queries
    parts: Parts


class Room(NamedTuple):
    """How many queries a search may hold, when the user allows `limit` and each query takes so many words."""

    limit: int
    words_each: int

    @property
    def most(self) -> int:
        """The user's limit, or fewer if that many queries would not fit in memory."""
        return min(self.limit, _MAX_WORDS // max(self.words_each, 1))

    def require(self, queries: int) -> None:
        """Raise TooMany or TooLarge if there is no room for so many queries."""
        if queries <= self.most:
            return
        if self.most == self.limit:
            raise TooMany
        raise TooLarge(f"over {self.most:,} queries would not fit in memory")


def words_for(individuals: int) -> int:
    """Count the words of a bit set with a bit for each individual."""
    return (individuals + WORD_BITS - 1) // WORD_BITS


@kernel
def is_within(small: Bits, small_row: int, large: Bits, large_row: int) -> bool:
    """Tell whether every bit of one row is set in a row of another matrix."""
    for word in range(small.shape[1]):  # noqa: SIM110, since numba has no all() of a generator
        if small[small_row, word] & ~large[large_row, word]:
            return False
    return True


@kernel
def new_cells() -> list[np.uint64]:
    """Make an empty list, to which a kernel appends rows of results cell by cell."""
    return [np.uint64(0) for _ in range(0)]  # numba infers the type from the element


@kernel
def as_table(cells: list[np.uint64], width: int) -> Bits:
    """Cut a list of cells into rows of this width."""
    table = np.empty(len(cells), np.uint64)
    for n in range(len(cells)):
        table[n] = cells[n]
    return table.reshape(-1, width)
