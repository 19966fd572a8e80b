"""The frequent parts of queries. Each frequent skeleton is joined once, and that join gives all of its parts."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from xrm.plugin import Mask, parallel_map, progress

from ..sets.job import Bits
from .arrays import Background, Parts, Room, TooLarge, words_for
from .coding import OPEN, TABLE, Atoms, Coding
from .filling import fillings
from .implication import are_concise
from .joining import Joiner
from .skeletons import (
    Skeleton,
    canonical,
    first_skeletons,
    joins_whole_keys,
    names_a_row_twice,
    refinements,
    symmetries,
)

MAX_SKELETONS = 50_000
"""The most skeletons in one search. Each takes a join of a millisecond or more."""


class _Filled(NamedTuple):
    """The parts of one skeleton."""

    atoms: Atoms
    bits: Bits
    tried: int
    """How many fillings were frequent, kept or not."""


class PartSearch:
    """Finds the frequent parts, at any threshold."""

    def __init__(self, coding: Coding, background: Background, max_atoms: int) -> None:
        self._coding = coding
        self._background = background
        self._max_atoms = max_atoms
        self._joiner = Joiner(coding)

    def run(self, min_count: int, limit: int) -> Parts:
        """Search a level of refinement at a time. Raise TooMany past `limit` parts, and TooLarge past another limit."""
        room = Room(limit, words_for(self._coding.size))
        found = []
        part_count = 0
        seen: set[Skeleton] = set()
        candidates = first_skeletons(self._coding)
        if candidates:
            self._filled(candidates[0], min_count=0, most=0)  # compiles the kernels here, and not in two threads

        def fill(skeleton: Skeleton) -> _Filled | None:
            return self._filled(skeleton, min_count, room.most)

        with progress("Joining") as advance:
            while candidates:
                level = self._take_new(candidates, seen)
                candidates = []
                for skeleton, filled in zip(level, parallel_map(fill, level), strict=True):
                    advance(1)
                    if filled is None:
                        continue
                    found.append(filled)
                    part_count += len(filled.atoms)
                    room.require(max(filled.tried, part_count))
                    candidates += refinements(skeleton, self._coding, self._max_atoms)
        return self._by_size(found)

    def _take_new(self, candidates: Iterable[Skeleton], seen: set[Skeleton]) -> list[Skeleton]:
        """Give one spelling of each allowed candidate that was not seen before, and note the candidate as seen."""
        allowed = (skeleton for skeleton in candidates if not names_a_row_twice(skeleton, self._coding))
        by_form = {canonical(skeleton): skeleton for skeleton in allowed}
        new = [skeleton for form, skeleton in by_form.items() if form not in seen]
        seen.update(by_form)
        if len(seen) > MAX_SKELETONS:
            raise TooLarge(f"the tables can be joined in over {MAX_SKELETONS:,} ways")
        return new

    def _filled(self, skeleton: Skeleton, min_count: int, most: int) -> _Filled | None:
        """Give a skeleton's frequent parts, or None if the skeleton itself is not frequent."""
        joined = self._joiner.join(skeleton, min_count)
        if joined is None:
            return None
        terms, bits = fillings(joined, self._coding.size, min_count, most)
        atoms = np.full((len(terms), self._max_atoms, self._coding.width), OPEN, np.int32)
        atoms[:, : len(skeleton)] = skeleton
        for column, (atom, at) in enumerate(joined.places):
            atoms[:, atom, at] = terms[:, column]
        is_kept = are_concise(atoms, self._background) & _stand_for_their_mirrors(skeleton, atoms)
        # A skeleton with half a key is only a step on the way to a skeleton with the whole key.
        is_kept &= joins_whole_keys(skeleton, self._coding)
        return _Filled(atoms[is_kept], bits[is_kept], len(terms))

    def _by_size(self, found: list[_Filled]) -> Parts:
        no_atoms = np.empty((0, self._max_atoms, self._coding.width), np.int32)
        no_bits = np.empty((0, words_for(self._coding.size)), np.uint64)
        atoms = np.concatenate([no_atoms, *(filled.atoms for filled in found)])
        bits = np.concatenate([no_bits, *(filled.bits for filled in found)])
        sizes = (atoms[:, :, TABLE] != OPEN).sum(axis=1)
        order = np.argsort(sizes, kind="stable")
        return Parts(atoms[order], sizes[order], bits[order])


def _stand_for_their_mirrors(skeleton: Skeleton, parts: Atoms) -> Mask:
    """Tell which parts to keep of a symmetric skeleton, where several fillings are one query: the greatest filling."""
    is_greatest = np.ones(len(parts), np.bool_)
    fixed_terms = np.maximum(parts[:, : len(skeleton)], OPEN)
    for order in symmetries(skeleton):
        differences = (fixed_terms - fixed_terms[:, order]).reshape(len(parts), -1)
        first_difference = (differences != 0).argmax(axis=1)
        is_greatest &= differences[np.arange(len(parts)), first_difference] >= 0
    return is_greatest
