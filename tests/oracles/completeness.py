"""What a completeness claim asks for, by the words of docs/format.md and over every subset of the items."""

from itertools import combinations

from xrm.model.completeness import Bounds


def subsets(items):
    return [frozenset(each) for size in range(len(items) + 1) for each in combinations(sorted(items), size)]


def all_counts(baskets):
    sets = list(map(set, baskets))
    return {items: sum(items <= basket for basket in sets) for items in subsets(set().union(*sets))}


def is_within(items, bounds, counts):
    return (
        counts[items] >= bounds.min_count
        and counts[items] / counts[frozenset()] >= bounds.minsup
        and len(items) >= bounds.min_length
        and (bounds.max_length is None or len(items) <= bounds.max_length)
        and all(items & set(group) for group in bounds.has)
        and not items & set(bounds.lacks)
    )


def claimed_itemsets(claim, counts):
    rival_bounds = claim.itemset if claim.among == "bounded" else Bounds(claim.itemset.min_count, claim.itemset.minsup)
    rivals = [items for items in counts if is_within(items, rival_bounds, counts)]

    def meets_target(items):
        supersets = [rival for rival in rivals if rival > items]
        if claim.target == "closed":
            return all(counts[superset] != counts[items] for superset in supersets)
        return claim.target == "frequent" or not supersets

    return {items for items in counts if is_within(items, claim.itemset, counts) and meets_target(items)}


def claimed_rules(claim, counts):
    bounds = claim.rules
    size = counts[frozenset()]
    return {
        (items - right, right)
        for items in claimed_itemsets(claim, counts)
        for right in subsets(items)
        if is_within(items - right, bounds.antecedent, counts)
        and is_within(right, bounds.consequent, counts)
        and counts[items] / counts[items - right] >= bounds.minconf
        and counts[items] * size / (counts[items - right] * counts[right]) >= bounds.minlift
    }
