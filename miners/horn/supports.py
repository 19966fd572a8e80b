"""Every labelling of a shape that predicts enough facts of a head.

The search lays the shape's links over the graph around each fact of the head, in every possible way, and counts the
labels on the way in a tree. A first pass counts the labels of the first link. Each later pass goes one link further,
and only below labels that enough facts have, since a further atom cannot raise a rule's support.
"""

from typing import NamedTuple

import numpy as np

from xrm.compiling import kernel, signed, span
from xrm.graphs import Graph
from xrm.plugin import Codes, Ints, Lists, TooMany, starts_of

from .routes import (
    CLOSES,
    FAR,
    FROM,
    IS_CLOSED_NEXT,
    IS_LIKE_HEAD,
    KIND,
    NAMES,
    NEAR,
    NO_TWIN,
    TO,
    TWIN,
    route_of,
)
from .shapes import CONSTANT, STEP_BITS, Shape, X, Y

# The columns of the tree, which has a row for each node. The root is row 0.
_PARENT, _LABEL, _SUPPORT, _LAST_FACT, _BUCKET = range(5)

# The rows of the search's state. The first two rows are by slot, and the others by depth.
_ENTITY, _IS_CONSTANT, _NEXT, _END, _NODE, _MARKED = range(6)

_FIRST_CAPACITY = 2**14  # a tree of this size stays in the processor's cache
_GROWTH = 8  # a full tree means starting again, so the tree grows by much at once
_BUCKETS_PER_NODE = 2
_MIXER = 0x2545F4914F6CDD1D  # any large odd number spreads similar keys over the high bits


class Neighbours(NamedTuple):
    """Each entity's edges, sorted by the entity that they lead to."""

    entities: Lists
    steps: Codes

    @classmethod
    def of(cls, graph: Graph) -> "Neighbours":
        """Sort the edges of a graph anew."""
        edges = graph.edges
        run_of_edge = edges.targets.owners
        origins = edges.steps.owners[run_of_edge]
        # Turned round, edges that are sorted by their origin need only a stable sort by their target.
        order = np.argsort(edges.targets.cells, kind="stable")
        degrees = np.bincount(origins, minlength=len(graph.entities))
        return cls(Lists.from_lengths(degrees, origins[order]), edges.steps.cells[run_of_edge[order]] ^ np.uint32(1))


class _Facts(NamedTuple):
    """The facts of one step, sorted by their far entity, and cut into the groups that each get a tree."""

    near: Codes
    far: Codes
    group_starts: Ints


class _Demands(NamedTuple):
    head_step: int
    """The step from a fact's near entity to its far entity."""
    has_constant_head: bool
    min_count: int
    is_distinct: bool


class Search:
    """Finds the rules of one graph that have enough support."""

    def __init__(self, graph: Graph, *, is_distinct: bool, most_nodes: int) -> None:
        self._neighbours = Neighbours.of(graph)
        self._degrees = self._neighbours.entities.lengths
        self._is_distinct = is_distinct
        self._most_nodes = most_nodes
        edges = graph.edges
        self._run_entities = edges.steps.owners.astype(np.uint32)
        self._runs_of_steps = Lists.sets_from_pairs(
            edges.steps.cells, np.arange(edges.targets.height), edges.sources.height
        )
        self._targets = edges.targets

    def rules(self, shape: Shape, relation: int, min_count: int, stop: Ints) -> Ints:
        """Give a row for each rule with this shape and this relation in its head: the labels, and then the support.

        A rule may come in several spellings. Raises TooMany if the search outgrows its limit.
        """
        forwards = 2 * relation
        if shape[0] == (X, CONSTANT):
            return np.vstack([self._rules_by(shape, X, step, min_count, stop) for step in (forwards, forwards + 1)])
        # The search goes through all the edges of each near entity, so the side with fewer edges is the near one.
        facts = self._facts_of(forwards, by_far_entity=False)
        if self._degrees[facts.near].sum() <= self._degrees[facts.far].sum():
            return self._rules_by(shape, X, forwards, min_count, stop)
        return self._rules_by(shape, Y, forwards + 1, min_count, stop)

    def _facts_of(self, step: int, *, by_far_entity: bool) -> _Facts:
        way_back = step ^ 1
        runs = self._runs_of_steps.block(slice(way_back, way_back + 1)).cells
        near = self._targets.gather(runs)
        group_sizes = near.lengths if by_far_entity else np.array([len(near.cells)])
        return _Facts(near.cells, self._run_entities[runs][near.owners], starts_of(group_sizes))

    def _rules_by(self, shape: Shape, near: int, step: int, min_count: int, stop: Ints) -> Ints:
        has_constant_head = shape[0] == (X, CONSTANT)
        facts = self._facts_of(step, by_far_entity=has_constant_head)
        route = route_of(shape, near)
        found = self._run(facts, route.levels, _Demands(step, has_constant_head, min_count, self._is_distinct), stop)
        rules = found.copy()
        rules[:, 0] ^= near == Y
        rules[:, route.columns] = found[:, 1:-1] ^ np.array(route.is_turned)
        return rules

    def _run(self, facts: _Facts, levels: Ints, demands: _Demands, stop: Ints) -> Ints:
        """Call the kernel until each group is done, with a larger tree whenever one group fills the tree."""
        marks = np.empty((len(levels), len(self._degrees)), np.int64)
        capacity = _FIRST_CAPACITY
        parts = [np.empty((0, len(levels) + 2), np.int64)]
        total = 0
        group = 0
        while group < len(facts.group_starts) - 1 and not stop[0]:
            tree = np.empty((capacity, _BUCKET + 1), np.int64)
            buckets = np.zeros(_BUCKETS_PER_NODE * capacity, np.uint32)
            rules = np.empty((2 * capacity, len(levels) + 2), np.int64)
            group, count, is_full = _search(
                self._neighbours, facts, group, levels, demands, tree, buckets, marks, rules, stop
            )
            parts.append(rules[:count].copy())
            total += count
            if total > self._most_nodes or (is_full and capacity > self._most_nodes):
                raise TooMany
            if is_full:
                capacity = min(_GROWTH * capacity, 1 << self._most_nodes.bit_length())
        return np.vstack(parts)


@kernel
def _search(
    neighbours: Neighbours,
    facts: _Facts,
    first_group: int,
    levels: Ints,
    demands: _Demands,
    tree: Ints,
    buckets: Codes,
    marks: Ints,
    rules: Ints,
    stop: Ints,
) -> tuple[int, int, bool]:
    """Write the rules of one group after another, until `rules` might overflow or the tree is full.

    Gives the first group that is not done, the number of rules, and whether the tree was full.
    """
    depths = len(levels)
    state = np.zeros((_MARKED + 1, depths + 2), np.int64)
    for depth in range(depths):
        state[_MARKED, depth] = -1
        if levels[depth, KIND] == NAMES:
            state[_IS_CONSTANT, levels[depth, TO]] = True
    state[_IS_CONSTANT, FAR] = demands.has_constant_head

    count = 0
    for group in range(first_group, len(facts.group_starts) - 1):
        if count + len(tree) > len(rules) or stop[0]:
            return group, count, False
        if facts.group_starts[group + 1] - facts.group_starts[group] < demands.min_count:
            continue
        head_label = demands.head_step
        if demands.has_constant_head:
            head_label += signed(facts.far[facts.group_starts[group]]) << STEP_BITS
        nodes = 1
        first_leaf = 1
        for last_depth in range(depths):
            first_leaf = nodes
            nodes = _pass(
                neighbours,
                facts,
                group,
                levels,
                last_depth,
                head_label,
                demands,
                tree,
                nodes,
                buckets,
                marks,
                state,
                stop,
            )
            if nodes == len(tree):
                return group, count, True
        for leaf in range(first_leaf, nodes):
            if tree[leaf, _SUPPORT] >= demands.min_count:
                rules[count, 0] = head_label
                rules[count, depths + 1] = tree[leaf, _SUPPORT]
                node = leaf
                for column in range(depths, 0, -1):
                    rules[count, column] = tree[node, _LABEL]
                    node = tree[node, _PARENT]
                count += 1
        for node in range(1, nodes):
            buckets[tree[node, _BUCKET]] = 0
    return len(facts.group_starts) - 1, count, False


@kernel
def _pass(
    neighbours: Neighbours,
    facts: _Facts,
    group: int,
    levels: Ints,
    last_depth: int,
    head_label: int,
    demands: _Demands,
    tree: Ints,
    nodes: int,
    buckets: Codes,
    marks: Ints,
    state: Ints,
    stop: Ints,
) -> int:
    """Add to the tree the labels of the link at `last_depth`, with their supports. Gives the new number of nodes.

    `marks[depth, entity]` is the position of the first edge to that entity, among the edges of the entity that a
    closing link starts from. An old mark does no harm, since each mark is checked before use.
    """
    starts = neighbours.entities.starts
    cells = neighbours.entities.cells
    steps = neighbours.steps
    bucket_mask = len(buckets) - 1
    for fact in span(facts.group_starts, group):
        state[_ENTITY, FAR] = facts.far[fact]
        state[_ENTITY, NEAR] = facts.near[fact]
        if stop[0] or (demands.is_distinct and facts.far[fact] == facts.near[fact]):
            continue
        depth = 0
        is_entering = True
        while depth >= 0:
            kind = levels[depth, KIND]
            slot = levels[depth, TO]
            looks_ahead = levels[depth, IS_CLOSED_NEXT] != 0 and depth < last_depth

            # Find the edges that the link can lie on, or take up the link where the search left off.
            closing_depth = depth + 1 if looks_ahead else depth
            closer = state[_ENTITY, levels[closing_depth, FROM]]
            closer_start = starts[closer]
            closer_end = starts[closer + 1]
            at = state[_NEXT, depth]
            end = state[_END, depth]
            if is_entering:
                if levels[closing_depth, KIND] == CLOSES and state[_MARKED, closing_depth] != closer:
                    state[_MARKED, closing_depth] = closer
                    for edge in range(closer_end - 1, closer_start - 1, -1):
                        marks[closing_depth, cells[edge]] = edge
                origin = state[_ENTITY, levels[depth, FROM]]
                at = starts[origin]
                end = starts[origin + 1]
                if kind == CLOSES:
                    at = marks[depth, state[_ENTITY, slot]]
                    end = at
                    while closer_start <= end < closer_end and cells[end] == state[_ENTITY, slot]:
                        end += 1
                state[_END, depth] = end

            parent = state[_NODE, depth - 1] if depth else 0
            is_entering = False
            while at < end and not is_entering:
                entity = cells[np.uint64(at)]
                label = signed(steps[np.uint64(at)])
                at += 1
                if looks_ahead:  # most entities fail the next link, which is cheaper to test than the tree
                    mark = marks[closing_depth, entity]
                    if not (closer_start <= mark < closer_end and cells[np.uint64(mark)] == entity):
                        continue
                if kind == NAMES:
                    label += signed(entity) << STEP_BITS

                # No atom is the head, and equal links have ascending labels, so no atom comes twice.
                if levels[depth, IS_LIKE_HEAD] and label ^ (kind == CLOSES) == head_label:
                    continue
                if levels[depth, TWIN] != NO_TWIN and label <= tree[state[_NODE, levels[depth, TWIN]], _LABEL]:
                    continue
                if demands.is_distinct and kind != CLOSES:
                    is_taken = False
                    for earlier in range(slot):
                        are_constants = kind == NAMES and state[_IS_CONSTANT, earlier] != 0
                        is_taken |= state[_ENTITY, earlier] == entity and not are_constants
                    if is_taken:
                        continue

                bucket = ((parent * _MIXER + label) * _MIXER >> STEP_BITS) & bucket_mask
                node = buckets[np.uint64(bucket)]
                while node and (tree[node, _LABEL] != label or tree[node, _PARENT] != parent):
                    bucket = (bucket + 1) & bucket_mask
                    node = buckets[np.uint64(bucket)]

                if depth < last_depth:
                    is_entering = node != 0 and tree[node, _SUPPORT] >= demands.min_count
                    state[_ENTITY, slot] = entity
                    state[_NODE, depth] = node
                elif not node:
                    buckets[bucket] = nodes
                    tree[nodes, _PARENT] = parent
                    tree[nodes, _LABEL] = label
                    tree[nodes, _SUPPORT] = 1
                    tree[nodes, _LAST_FACT] = fact
                    tree[nodes, _BUCKET] = bucket
                    nodes += 1
                    if nodes == len(tree):
                        return nodes
                else:
                    tree[node, _SUPPORT] += tree[node, _LAST_FACT] != signed(fact)
                    tree[node, _LAST_FACT] = fact
            state[_NEXT, depth] = at
            depth += 1 if is_entering else -1
    return nodes
