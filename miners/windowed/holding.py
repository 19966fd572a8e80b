"""Which windows hold a set of symbols."""

import numpy as np

from xrm.compiling import intersect, kernel, popcount, signed, span
from xrm.plugin import Ints, Lists

from ..sets.job import WORD_BITS, Bits


@kernel
def list_holders(bits: Bits, sets: Lists, number: int, holders: Ints) -> int:
    """List in `holders` the windows that hold one of the sets, in rising order, and give how many there are.

    `bits` has a row for each symbol, with a bit for each window. Its spare last row takes the AND of the set's rows.
    """
    spare = len(bits) - 1
    for at in span(sets.starts, number):
        symbol = signed(sets.cells[at])
        so_far = symbol if at == sets.starts[number] else spare
        intersect(bits, symbol, so_far, spare)
    count = 0
    for word in range(bits.shape[1]):
        remaining = bits[spare, word]
        while remaining:
            without_lowest = remaining & (remaining - np.uint64(1))
            lowest = remaining ^ without_lowest
            holders[count] = WORD_BITS * word + popcount(lowest - np.uint64(1))
            count += 1
            remaining = without_lowest
    return count
