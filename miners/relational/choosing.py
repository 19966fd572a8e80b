"""Choosing the rules that are worth reading, from all that reach the thresholds."""

import logging
from collections.abc import Iterator

import numpy as np

from xrm.plugin import Floats, Ints, Lists, Mask, adjusted, counted, option, p_values, progress

from .arrays import Background, Side
from .coding import OPEN, TABLE
from .generality import extend_their_antecedents, generalisations
from .options import RelationalOptions
from .rules import Rules

log = logging.getLogger("xrm")

_WORDS_A_BLOCK = 2**22  # 32 MB of bit sets at a time
_QUERIES_A_BLOCK = 256  # each can have thousands of generalisations


class RuleChoice:
    """Leaves out the rules that restate other rules, and the rules that chance explains.

    Args:
        rules: The rules that reach the thresholds.
        background: What the referential says of every individual.
        size: The number of individuals.
        options: The level of the tests, and their correction.
    """

    def __init__(self, rules: Rules, background: Background, size: int, options: RelationalOptions) -> None:
        self._found = rules.table
        self._bodies = _Ranked(rules.bodies)
        self._heads = self._bodies if rules.heads is rules.bodies else _Ranked(rules.heads)
        self._tests = _distinct_pairs(self._bodies, self._heads, rules.max_atoms)
        self._background = background
        self._size = size
        self._options = options

    def run(self) -> Ints:
        """Give the table of the chosen rules, and tell the user how many rules were left out for each reason."""
        steps = {
            "only extend their antecedent": self._without_extensions,
            "cover the same individuals as a shorter or equally short rule": self._shortest_of_each_cover,
            "are not significantly better than the base rate": self._better_than_base_rate,
            "are not significantly better than a more general rule": self._better_than_general_rules,
        }
        rules = self._found
        reasons = []
        with progress("Choosing rules"):
            for reason, step in steps.items():
                kept = step(rules) if len(rules) else rules
                if len(kept) < len(rules):
                    reasons.append(f"  {len(rules) - len(kept):,} that {reason}")
                rules = kept
        if reasons:
            left_out = f"{len(self._found) - len(rules):,} of {counted(len(self._found), 'rule')}"
            log.info("\n".join([f"Left out {left_out}, which {option('all_rules')} keeps:", *reasons]))
        return rules

    def _without_extensions(self, rules: Ints) -> Ints:
        return rules[~extend_their_antecedents(rules, self._bodies.side, self._heads.side, self._background)]

    def _shortest_of_each_cover(self, rules: Ints) -> Ints:
        """Keep the shortest antecedent of each cover for each consequent, and then the same with the sides swapped."""
        bodies, heads, _ = rules.T
        rules = rules[self._bodies.shortest_of_each_cover(bodies, heads)]
        bodies, heads, _ = rules.T
        return rules[self._heads.shortest_of_each_cover(heads, bodies)]

    def _better_than_base_rate(self, rules: Ints) -> Ints:
        return rules[self._are_significant(self._p_against_base_rate(rules))]

    def _better_than_general_rules(self, rules: Ints) -> Ints:
        """Give each rule the worst p-value of all its comparisons, and keep the rules that are significant even so.

        Short generalisations come first, since they refute most rules, and a refuted rule needs no further comparison.
        """
        worst = self._p_against_base_rate(rules)
        for atoms in range(1, self._bodies.side.parts.atoms.shape[1] + 1):
            bodies, heads, both = rules.T
            worst = np.maximum(worst, self._p_against_general(self._bodies, bodies, self._heads, heads, both, atoms))
            if self._heads is self._bodies:  # a fixed consequent has no more general one
                by_heads = self._p_against_general(self._heads, heads, self._bodies, bodies, both, atoms)
                worst = np.maximum(worst, by_heads)
            is_kept = self._are_significant(worst)
            rules = rules[is_kept]
            worst = worst[is_kept]
        return rules

    def _are_significant(self, p: Floats) -> Mask:
        return adjusted(p, self._options.correction, max(self._tests, len(p))) <= self._options.significant

    def _p_against_base_rate(self, rules: Ints) -> Floats:
        bodies, heads, both = rules.T
        everyone = np.full(len(rules), self._size)
        return _fisher(both, self._bodies.counts[bodies], self._heads.counts[heads], everyone)

    def _p_against_general(
        self, own: "_Ranked", own_rows: Ints, other: "_Ranked", other_rows: Ints, both: Ints, atoms: int
    ) -> Floats:
        """Give each rule's worst p-value against the rules whose one side is more general and has so many atoms.

        Each test is made among the individuals of the general side: does the narrower side still go with the other?
        """
        worst = np.zeros(len(both))
        for rule_rows, general in self._comparisons(own.side, own_rows, atoms):
            other_within = _overlaps(own.side, general, other.side, other_rows[rule_rows])
            p = _fisher(both[rule_rows], own.counts[own_rows[rule_rows]], other_within, own.counts[general])
            np.maximum.at(worst, rule_rows, p)
        return worst

    def _comparisons(self, side: Side, query_of_rule: Ints, atoms: int) -> Iterator[tuple[Ints, Ints]]:
        """Give, a block at a time, each rule beside each query of so many atoms that generalises the rule's query."""
        queries, position_of_rule = np.unique(query_of_rule, return_inverse=True)
        rules_by_query = np.argsort(position_of_rule, kind="stable")
        rules_of_queries = Lists.from_lengths(np.bincount(position_of_rule), rules_by_query)
        for first in range(0, len(queries), _QUERIES_A_BLOCK):
            block = queries[first : first + _QUERIES_A_BLOCK]
            positions, general = generalisations(block, side, self._background, atoms).T
            rules = rules_of_queries.gather(first + positions)
            yield rules.cells.astype(np.int64), np.repeat(general, rules.lengths)


class _Ranked:
    """The queries of one side, with the cover of each and its rank by length."""

    def __init__(self, side: Side) -> None:
        self.side = side
        self.counts = side.queries.counts
        bits = side.queries.bits
        whole_rows = bits.view(np.dtype((np.void, bits.shape[1] * bits.itemsize)))[:, 0]
        # Queries come by rising size, so each cover's first query has the fewest atoms.
        _, self.first_of_cover, self.cover = np.unique(whole_rows, return_index=True, return_inverse=True)
        self._rank = _ranks_by_length(side)

    def shortest_of_each_cover(self, queries: Ints, groups: Ints) -> Ints:
        """Give, in rising order, the positions of the shortest query of each cover in each group."""
        shortest_first = np.argsort(self._rank[queries], kind="stable")
        keys = groups * len(self.first_of_cover) + self.cover[queries]
        _, firsts = np.unique(keys[shortest_first], return_index=True)
        return np.sort(shortest_first[firsts])


def _ranks_by_length(side: Side) -> Ints:
    """Rank the queries by their atoms, then by their terms, and then by their constants. The fewest come first."""
    terms = side.parts.atoms[:, :, TABLE + 1 :]

    def of_queries(is_counted: Mask) -> Ints:
        of_parts = np.append(is_counted.sum(axis=(1, 2)), 0)  # NO_PART picks the last number
        return np.asarray(of_parts[side.queries.parts].sum(axis=1))

    order = np.lexsort([of_queries(terms > OPEN), of_queries(terms != OPEN), side.queries.sizes])
    return np.argsort(order)


def _distinct_pairs(bodies: _Ranked, heads: _Ranked, max_atoms: int) -> int:
    """Count the tests that the search amounts to: the pairs of covers that a rule within the length can have."""
    bodies_by_size = np.bincount(bodies.side.queries.sizes[bodies.first_of_cover])
    heads_by_size = np.bincount(heads.side.queries.sizes[heads.first_of_cover])
    return int(np.convolve(bodies_by_size, heads_by_size)[: max_atoms + 1].sum())


def _overlaps(left: Side, left_rows: Ints, right: Side, right_rows: Ints) -> Ints:
    """Count the individuals that each pair of queries has in common."""
    counts = np.empty(len(left_rows), np.int64)
    pairs_a_block = max(_WORDS_A_BLOCK // left.queries.bits.shape[1], 1)
    for first in range(0, len(counts), pairs_a_block):
        block = slice(first, first + pairs_a_block)
        shared = left.queries.bits[left_rows[block]] & right.queries.bits[right_rows[block]]
        counts[block] = np.bitwise_count(shared).sum(axis=1)
    return counts


def _fisher(both: Ints, left: Ints, right: Ints, size: Ints) -> Floats:
    return p_values(both.astype(float), left.astype(float), right.astype(float), size.astype(float))
