"""A conjunction is no more frequent than a listed conjunction with one atom fewer."""

import numpy as np

from xrm.base.lists import Rows
from xrm.base.messages import counted
from xrm.base.threads import blocks, parallel_map
from xrm.checks.atom_sets import QUERIES_AT_ONCE
from xrm.checks.conjunctions import Conjunctions
from xrm.checks.findings import Finding, Findings, Place
from xrm.checks.ledger import Ledger
from xrm.figures.intervals import Intervals
from xrm.model.tags import QUERY


def check_antimonotone(ledger: Ledger, findings: Findings) -> None:
    """Of each pair of queries in the wrong order, report the query that is in more such pairs."""
    counts = _usable_counts(ledger)
    supersets, subsets = _pairs_in_wrong_order(ledger.conjunctions, counts)
    if not len(supersets):
        return
    pairs_of_query = np.bincount(np.concatenate([supersets, subsets]))
    culprits = np.where(pairs_of_query[subsets] > pairs_of_query[supersets], subsets, supersets)
    blamed, first_pairs, pair_counts = np.unique(culprits, return_index=True, return_counts=True)

    def with_count(query: int) -> str:
        return f"{ledger.name(query)} ({ledger.text(counts, query)})"

    def describe(number: int) -> Finding:
        pair = first_pairs[number]
        longer = with_count(supersets[pair])
        message = f"{longer} is more frequent than {with_count(subsets[pair])}, which has one atom fewer"
        if pair_counts[number] > 1:
            message += f"; {counted(pair_counts[number] - 1, 'more such pair')} involve this query"
        return Finding("not-antimonotone", Place(QUERY, int(blamed[number])), message)

    findings.add_rows(np.arange(len(blamed)), describe)
    ledger.faulty_queries[blamed] = True


def _usable_counts(ledger: Ledger) -> Intervals:
    """Give the believed counts, without those of faulty queries and of repeats."""
    if not ledger.faulty_queries.any() and not len(ledger.conjunctions.repeats):
        return ledger.believed
    is_usable = np.ones(ledger.conjunctions.count, np.bool_)
    is_usable[np.flatnonzero(ledger.faulty_queries)] = False
    is_usable[ledger.conjunctions.repeats] = False
    return ledger.believed.where(is_usable)


def _pairs_in_wrong_order(conjunctions: Conjunctions, counts: Intervals) -> tuple[Rows, Rows]:
    """Find the pairs of listed conjunctions where the first has one atom more, and yet the greater count."""
    all_subsets = conjunctions.subsets

    def search(rows: slice) -> tuple[Rows, Rows]:
        subsets = all_subsets.block(rows)
        lowest = np.where(conjunctions.sets.is_comparable[rows], counts.low[rows], np.nan)
        wrong_cells = np.flatnonzero(counts.high.take(subsets.cells) < np.repeat(lowest, subsets.lengths))
        return rows.start + subsets.owners_of(wrong_cells), subsets.cells[wrong_cells].astype(np.intp)

    supersets, subsets = zip(*parallel_map(search, blocks(conjunctions.none, QUERIES_AT_ONCE)), strict=True)
    return np.concatenate(supersets), np.concatenate(subsets)
