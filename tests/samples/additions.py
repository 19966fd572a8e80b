"""Documents that use what XRM 1.1 adds, and completeness claims worked out by brute force."""

from dataclasses import replace
from itertools import combinations

import xrm
from xrm.plugin import Bounds, Completeness, RuleBounds

EVERYTHING = """\
table Cust(cid, job, city)
table Sale(cid, pid)
view basket(t) :- transaction(t)
fd constant: Cust(-> job) within 0.25 g3
fd home: Cust(cid -> city) missing equal
key one: Cust(cid) within 0.01 g1 missing distinct
inclusion buyer: Sale(cid) in Cust(cid) within 0.5 values
over basket "Country=\\"F\\" <1>"
complete closed itemsets among bounded where count >= 2, support >= 0.1, length <= 3, lacks "bag" and " a & b"
complete rules where length >= 2, confidence >= 0.8, lift >= 1.5, antecedent length >= 0, consequent has "jam" or "x"
rule R1: item(t, "tea") => item(t, "jam")
rule 2nd: item(t, "egg") => item(t, "ham")
decisions list: `2nd`, R1
  otherwise item(t, "bun")
model fit: softmax
  intercept -0.5 (item(t, "jam"))
  intercept 1e-07 (item(t, "ham"))
  weight 1.25 R1
  weight -2.0 `2nd`
"""


def random_baskets(random, items="abcdef", size=14):
    return [[item for item in items if random.random() < 0.6] or [items[0]] for _ in range(size)]


def mined_with_claims(baskets, min_count=2, minconf=0.5, max_consequent=2, target="frequent"):
    document = xrm.mine(
        "apriori", baskets, min_count=min_count, minconf=minconf, max_consequent=max_consequent, target=target
    )
    itemsets = Completeness("r", Bounds(min_count), target)
    rules = replace(itemsets, rules=RuleBounds(minconf, consequent=Bounds(max_length=max_consequent)))
    return replace(document, completeness=(itemsets, rules))


def claimed(claim, baskets):
    """List all that the claim says is listed, straight from the format's definition."""
    items = sorted({item for basket in baskets for item in basket})
    sets = [frozenset(each) for length in range(len(items) + 1) for each in combinations(items, length)]
    counts = {each: sum(each <= set(basket) for basket in baskets) for each in sets}

    def is_frequent(each, bounds):
        return counts[each] >= bounds.min_count and counts[each] / len(baskets) >= bounds.minsup

    def is_within(each, bounds):
        longest = len(items) if bounds.max_length is None else bounds.max_length
        has_items = all(each & set(group) for group in bounds.has) and not each & set(bounds.lacks)
        return is_frequent(each, bounds) and bounds.min_length <= len(each) <= longest and has_items

    def meets_target(each):
        larger = [other for other in sets if other > each and (claim.among == "all" or is_within(other, claim.itemset))]
        if claim.target == "closed":
            return all(counts[other] < counts[each] for other in larger)
        return claim.target == "frequent" or not any(is_frequent(other, claim.itemset) for other in larger)

    itemsets = {each for each in sets if each and is_within(each, claim.itemset) and meets_target(each)}
    if claim.rules is None:
        return itemsets
    return {
        (left, whole - left)
        for whole in itemsets
        for left in sets
        if left < whole
        and is_within(left, claim.rules.antecedent)
        and is_within(whole - left, claim.rules.consequent)
        and counts[whole] / counts[left] >= claim.rules.minconf
        and counts[whole] * len(baskets) / (counts[left] * counts[whole - left]) >= claim.rules.minlift
    }


def listed(document, claim):
    if claim.rules is None:
        return (
            set(map(frozenset, document.queries.filter(document.is_listed)["items"]))
            if document.is_listed.any()
            else set()
        )
    if not document.rule_table.height:
        return set()
    return {(frozenset(left), frozenset(right)) for left, right in document.rules["antecedent", "consequent"].rows()}
