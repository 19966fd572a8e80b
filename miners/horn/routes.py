"""The order in which the search for supports takes the links of a shape."""

from typing import NamedTuple

import numpy as np

from xrm.plugin import Ints

from .shapes import CONSTANT, Shape

# The search keeps its entities in slots. A fact of the head fills the first two, and links fan out from the near one.
FAR = 0
NEAR = 1

# A link leads to a new variable, to a constant, or to a variable that an earlier link has reached.
OPENS, NAMES, CLOSES = range(3)
_URGENCY = {CLOSES: 0, OPENS: 1, NAMES: 2}  # the lowest goes first, so that a test prunes before a link branches

# The columns of a route, which has a row for each link of the body.
KIND, FROM, TO, TWIN, IS_LIKE_HEAD, IS_CLOSED_NEXT = range(6)
NO_TWIN = -1


class Route(NamedTuple):
    """The order in which the search takes the links of a body."""

    levels: Ints
    columns: list[int]
    """For each level, the place of the level's link in the shape."""
    is_turned: list[bool]
    """For each level, whether the search goes from the link's second term to its first."""


def route_of(shape: Shape, near: int) -> Route:
    """Order the links: first any that only tests, then one that goes deeper, and last the links to constants."""
    far = sum(shape[0]) - near
    slots = {far: FAR, near: NEAR}
    slots.pop(CONSTANT, None)
    slot_count = 2

    def kind_of(column: int) -> int:
        if CONSTANT in shape[column]:
            return NAMES
        return CLOSES if slots.keys() >= set(shape[column]) else OPENS

    def urgency(column: int) -> tuple[int, int]:
        known = [slots[term] for term in shape[column] if term in slots]
        if kind_of(column) == CLOSES:
            return _URGENCY[CLOSES], min(known)
        return _URGENCY[kind_of(column)], -max(known)

    waiting = list(range(1, len(shape)))
    route = Route(np.zeros((len(waiting), IS_CLOSED_NEXT + 1), np.int64), [], [])
    for depth, level in enumerate(route.levels):
        column = min((column for column in waiting if slots.keys() & set(shape[column])), key=urgency)
        waiting.remove(column)
        link = shape[column]
        origin, end = sorted(link, key=lambda term: slots.get(term, slot_count))
        level[KIND] = kind_of(column)
        level[FROM] = slots[origin]
        level[TO] = slots.get(end, slot_count)
        twins = [earlier for earlier, other in enumerate(route.columns) if shape[other] == link]
        level[TWIN] = max(twins, default=NO_TWIN)
        level[IS_LIKE_HEAD] = link == shape[0]
        if level[KIND] != CLOSES:
            slot_count += 1
        if level[KIND] == OPENS:
            slots[end] = int(level[TO])
        if depth and level[KIND] == CLOSES and route.levels[depth - 1, KIND] == OPENS:
            route.levels[depth - 1, IS_CLOSED_NEXT] = True
        route.columns.append(column)
        route.is_turned.append(origin > end)
    return route
