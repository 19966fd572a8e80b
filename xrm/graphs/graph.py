"""A knowledge graph as arrays of numbers, which kernels can walk.

A *step* is a relation with a direction: step `2 * r` goes from a subject of relation `r` to its objects, and step
`2 * r + 1` goes back. So `step ^ 1` is the opposite step. A *run* is all the edges that leave one entity by one step.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from xrm.base.lists import Codes, Ints, Lists, starts_of
from xrm.compiling import kernel, signed

ABSENT = -1
"""The number of a name that the graph lacks, and of a run that does not exist."""


class Edges(NamedTuple):
    """Each fact of a graph once in each direction. Every list is sorted and has no repeats."""

    steps: Lists
    """For each entity, the steps that leave the entity. A position among all the cells is the number of a run."""
    targets: Lists
    """For each run, the entities that the run leads to."""
    sources: Lists
    """For each step, the entities that the step leaves."""


@dataclass(frozen=True)
class Graph:
    """A set of facts. Entities and relations are numbered in the order of their names."""

    entities: pl.Series
    relations: pl.Series
    edges: Edges

    @classmethod
    def of(cls, triples: pl.DataFrame, also_named: Sequence[pl.DataFrame] = ()) -> "Graph":
        """Make the graph of a frame of subject, relation and object.

        The entities and relations of the frames in `also_named` get numbers too, but their facts are not in the graph.
        """
        named = pl.concat([triples, *also_named])
        entities = pl.concat([named["subject"], named["object"]]).unique().sort().alias("entity")
        relations = named["relation"].unique().sort()
        subjects = _numbers(triples["subject"], entities)
        objects = _numbers(triples["object"], entities)
        forwards = 2 * _numbers(triples["relation"], relations)
        edges = _edges(
            sources=np.concatenate([subjects, objects]),
            steps=np.concatenate([forwards, forwards + 1]),
            targets=np.concatenate([objects, subjects]),
            entity_count=len(entities),
            step_count=2 * len(relations),
        )
        return cls(entities, relations, edges)

    def entity_numbers(self, names: pl.Series) -> Ints:
        """Give each entity's number, or ABSENT."""
        return _numbers(names, self.entities)

    def relation_numbers(self, names: pl.Series) -> Ints:
        """Give each relation's number, or ABSENT."""
        return _numbers(names, self.relations)

    def neighbour_counts(self, entities: Ints, steps: Ints) -> Ints:
        """Give the number of edges that leave each of these entities by its step. Each must have such an edge."""
        step_count = self.edges.sources.height
        run_keys = self.edges.steps.owners * step_count + self.edges.steps.cells
        return self.edges.targets.lengths[np.searchsorted(run_keys, entities * step_count + steps)]

    @cached_property
    def relation_sizes(self) -> Ints:
        """The number of facts of each relation."""
        sizes = np.bincount(self.edges.steps.cells, self.edges.targets.lengths, minlength=2 * len(self.relations))
        return sizes[::2].astype(np.int64)


def _numbers(names: pl.Series, known: pl.Series) -> Ints:
    numbers = names.cast(pl.String).cast(pl.Enum(known), strict=False).to_physical()
    return numbers.cast(pl.Int64).fill_null(ABSENT).to_numpy(writable=True)


def _edges(sources: Ints, steps: Ints, targets: Ints, entity_count: int, step_count: int) -> Edges:
    run_keys, run_of_edge = np.unique(sources * step_count + steps, return_inverse=True)
    run_sources, run_steps = np.divmod(run_keys, max(step_count, 1))
    runs_of_entities = starts_of(np.bincount(run_sources, minlength=entity_count))
    return Edges(
        steps=Lists(runs_of_entities, run_steps.astype(np.uint32)),
        targets=Lists.sets_from_pairs(run_of_edge, targets, len(run_keys)),
        sources=Lists.sets_from_pairs(run_steps, run_sources, step_count),
    )


@kernel
def position_in(starts: Ints, cells: Codes, number: int, wanted: int) -> int:
    """Give the position of a cell in the sorted list with this number, or ABSENT.

    With the arrays of `Edges.steps`, this finds an entity's run for a step. With `Edges.targets`, it finds a fact.
    """
    low = starts[number]
    end = starts[number + 1]
    high = end
    while low < high:
        middle = (low + high) >> 1
        if signed(cells[np.uint64(middle)]) < wanted:
            low = middle + 1
        else:
            high = middle
    if low < end and signed(cells[np.uint64(low)]) == wanted:
        return signed(low)
    return ABSENT
