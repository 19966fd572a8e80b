"""Which queries are more general than which, by logic. Bit sets rule most pairs out before logic is asked."""

import numpy as np

from xrm.compiling import kernel
from xrm.plugin import Ints, Mask

from ..sets.job import Bits
from .arrays import NO_PART, Background, Side, as_table, is_within, new_cells
from .implication import implies_part, put_query, workspace

_PAIR = 2


def generalisations(queries: Ints, side: Side, background: Background, atoms: int) -> Ints:
    """Pair the position of each of these queries with each other query of so many atoms that follows from the query."""
    first, last = np.searchsorted(side.queries.sizes, [atoms, atoms + 1]).tolist()
    positions = np.flatnonzero(side.queries.sizes[queries] >= atoms)
    spans = np.column_stack([queries[positions], np.full(len(positions), first), np.full(len(positions), last)])
    pairs = _implied(side, spans, side, background).astype(np.int64)
    pairs[:, 0] = positions[pairs[:, 0]]
    is_itself = queries[pairs[:, 0]] == pairs[:, 1]
    return np.asarray(pairs[~is_itself])


def extend_their_antecedents(rules: Ints, bodies: Side, heads: Side, background: Background) -> Mask:
    """Tell for each rule whether the antecedent follows from the consequent."""
    body_rows, head_rows, both = rules.T
    suspects = np.flatnonzero(both == heads.queries.counts[head_rows])
    spans = np.column_stack([head_rows[suspects], body_rows[suspects], body_rows[suspects] + 1])
    extends = np.zeros(len(rules), np.bool_)
    extends[suspects[_implied(heads, spans, bodies, background)[:, 0]]] = True
    return extends


@kernel
def _implied(given: Side, spans: Ints, asked: Side, background: Background) -> Bits:
    """Find the asked queries that follow from given queries.

    Each row of `spans` has a given query, and the first and the end of the asked queries to try. Each row of the result
    has a row of `spans`, and an asked query.
    """
    cells = new_cells()
    room = max(given.parts.atoms.shape[1], asked.parts.atoms.shape[1])
    known = workspace(background, room)
    wanted = workspace(background, room)
    images = np.empty(room, np.int64)
    for row in range(len(spans)):
        query = spans[row, 0]
        end = put_query(known, len(background.atoms), given, query)
        for other in range(spans[row, 1], spans[row, 2]):
            if not is_within(given.queries.bits, query, asked.queries.bits, other):
                continue
            is_implied = True
            for part in asked.queries.parts[other]:
                if part != NO_PART and is_implied:
                    is_implied = implies_part(known[:end], asked.parts.atoms[part], background, wanted, images)
            if is_implied:
                cells.append(np.uint64(row))
                cells.append(np.uint64(other))
    return as_table(cells, _PAIR)
