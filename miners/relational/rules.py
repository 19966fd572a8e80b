"""Rules between queries. A rule's sides share only the individual, so a rule's count is the overlap of two bit sets."""

import logging
from typing import NamedTuple

import numpy as np

from xrm.compiling import kernel, popcount, signed
from xrm.plugin import Ints, option, parallel_map, progress

from ..sets.job import Bits
from ..thresholds import TooMany
from .arrays import NO_PART, Background, Parts, Queries, Side, TooLarge, as_table, is_within, new_cells
from .implication import implies_part, put_query, restates, workspace
from .options import RelationalOptions
from .task import MiningTask

log = logging.getLogger("xrm")

RULE_COLUMNS = 3
"""A table of rules has the antecedent's row among the queries, the head's row among the heads, and the count."""
_SHORTEST_RULE = 2  # an atom on each side

# Work is measured in steps. A step handles one word of a pair of bit sets, and takes about a nanosecond.
_STEPS_TO_START_A_PAIR = 2
_MOST_STEPS = 10**12  # many minutes
# A length that nobody asked for is worth no more than a few seconds, and no more rules than are quick to write.
_FEW_ENOUGH_STEPS = 4 * 10**9
_FEW_ENOUGH_RULES = 1_000_000
_ANTECEDENTS_A_TASK = 64  # few enough that a flood of rules is noticed early


class _RuleBounds(NamedTuple):
    min_count: int
    minconf: float
    minlift: float
    size: int
    """The number of individuals."""
    max_atoms: int
    """The most atoms in both sides together."""
    limit: int
    is_head_fixed: bool


class Rules(NamedTuple):
    """The rules that reach the thresholds."""

    table: Ints
    bodies: Side
    heads: Side
    max_atoms: int
    """The most atoms that the search allowed in a rule."""


class RuleSearch:
    """Finds the rules whose antecedents are the frequent queries, and whose heads are those or the fixed consequent."""

    def __init__(
        self, task: MiningTask, options: RelationalOptions, parts: Parts, queries: Queries, min_count: int
    ) -> None:
        self._task = task
        self._options = options
        self._min_count = min_count
        self._bodies = Side(queries, parts)
        self._heads = self._bodies if task.consequent is None else Side(*task.fixed_head)

    def run(self) -> Rules:
        """Find the rules, of the length that the user gave or else of the greatest length that gives few enough."""
        options = self._options
        longest = 2 * options.max_atoms
        if self._task.consequent is not None:
            holders = self._heads.queries.counts[0]
            if holders < self._min_count:
                log.warning(f"The consequent holds of {holders:,} individuals, which is too few for any rule.")
            return self._find(longest, options.max_results, _MOST_STEPS)
        if options.max_rule_atoms:
            return self._find(options.max_rule_atoms, options.max_results, _MOST_STEPS)
        rules = self._find_few_enough(longest)
        if rules.max_atoms < longest:
            choice = f"a rule has at most {rules.max_atoms} atoms: {option('max_rule_atoms', rules.max_atoms)}"
            log.info(f"Longer rules would be too many, so {choice}")
        return rules

    def _find_few_enough(self, longest: int) -> Rules:
        """Lower the most atoms in a rule until the rules are few enough."""
        limit = self._options.max_results
        for max_atoms in range(longest, _SHORTEST_RULE, -1):
            try:
                return self._find(max_atoms, min(_FEW_ENOUGH_RULES, limit), _FEW_ENOUGH_STEPS)
            except (TooMany, TooLarge):
                continue
        return self._find(_SHORTEST_RULE, limit, _MOST_STEPS)

    def _find(self, max_atoms: int, limit: int, most_steps: int) -> Rules:
        bodies = self._bodies.queries
        pairs_by_size = np.convolve(np.bincount(bodies.sizes), np.bincount(self._heads.queries.sizes))
        pairs = int(pairs_by_size[: max_atoms + 1].sum())
        if pairs * (bodies.bits.shape[1] + _STEPS_TO_START_A_PAIR) > most_steps:
            fix = f"unless you lower {option('max_rule_atoms')}"
            raise TooLarge(f"there are {pairs:,} pairs of queries to count, {fix}")
        bounds = _RuleBounds(
            min_count=self._min_count,
            minconf=self._options.minconf,
            minlift=self._options.minlift or 0.0,
            size=self._task.coding.size,
            max_atoms=max_atoms,
            limit=limit,
            is_head_fixed=self._task.consequent is not None,
        )

        def search(first: int, antecedents: int = _ANTECEDENTS_A_TASK) -> Ints:
            last = min(first + antecedents, len(bodies.counts))
            return _rules_of(self._bodies, self._heads, self._task.background, bounds, first, last).astype(np.int64)

        blocks = [search(0, antecedents=0)]  # compiles the kernel here, and not in two threads
        found = 0
        firsts = range(0, len(bodies.counts), _ANTECEDENTS_A_TASK)
        with progress("Finding rules", len(firsts)) as advance:
            for block in parallel_map(search, firsts):
                blocks.append(block)
                found += len(block)
                if found > limit:
                    raise TooMany
                advance(1)
        return Rules(np.concatenate(blocks), self._bodies, self._heads, max_atoms)


@kernel
def _rules_of(bodies: Side, heads: Side, background: Background, bounds: _RuleBounds, first: int, last: int) -> Bits:
    """Try each antecedent from `first` up to `last` with each head. Heads come by rising size, so the loop ends early.

    A rule is left out if a part or a constant of its head follows from the antecedent, since the rule says the same
    without that part. Logic is asked only where the part holds of all the antecedent's individuals.
    """
    cells = new_cells()
    room = max(bodies.parts.atoms.shape[1], heads.parts.atoms.shape[1])
    known = workspace(background, room)
    wanted = workspace(background, room)
    images = np.empty(room, np.int64)
    body_bits = bodies.queries.bits
    head_bits = heads.queries.bits
    for body in range(first, last):
        body_count = bodies.queries.counts[body]
        end = put_query(known, len(background.atoms), bodies, body)
        body_atoms = known[:end]

        for head in range(len(heads.queries.counts)):
            is_too_long = bodies.queries.sizes[body] + heads.queries.sizes[head] > bounds.max_atoms
            if is_too_long or len(cells) > RULE_COLUMNS * bounds.limit:
                break
            both = 0
            for word in range(body_bits.shape[1]):
                both += popcount(body_bits[body, word] & head_bits[head, word])
            if both < bounds.min_count or both / body_count < bounds.minconf:
                continue
            lift = both * bounds.size / (body_count * heads.queries.counts[head])
            if lift < bounds.minlift:
                continue

            is_implied = False
            for part in heads.queries.parts[head]:
                if part == NO_PART or is_implied:
                    break
                part_atoms = heads.parts.atoms[part]
                if not bounds.is_head_fixed and restates(part_atoms, body_atoms, background):
                    is_implied = True
                elif is_within(body_bits, body, heads.parts.bits, part):
                    is_implied = implies_part(body_atoms, part_atoms, background, wanted, images)
            if not is_implied:
                for cell in signed(body), signed(head), signed(both):
                    cells.append(np.uint64(cell))
    return as_table(cells, RULE_COLUMNS)
