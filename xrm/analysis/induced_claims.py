"""What follows for the rules that were made from itemsets, where those itemsets are claimed to be complete."""

from dataclasses import replace

from xrm.mining.options import InductionOptions
from xrm.model.completeness import Bounds, Completeness, RuleBounds
from xrm.model.document import Document


def with_rule_claims(document: Document, rule_bounds: RuleBounds, settings: InductionOptions) -> Document:
    """Claim the rules of every claimed itemset. The document must have no claim about rules yet."""
    of_items = [claim for claim in document.completeness if claim.symbol == Completeness.symbol]
    split = [_itemsets_that_were_split(claim, settings) for claim in of_items]
    rule_claims = dict.fromkeys(replace(claim, rules=rule_bounds) for claim in split if claim is not None)
    return replace(document, completeness=(*document.completeness, *rule_claims))


def _itemsets_that_were_split(claim: Completeness, settings: InductionOptions) -> Completeness | None:
    """Describe itemsets that were all split into rules, or give None if no claim can describe them."""
    bounds = claim.itemset
    has_only_thresholds = bounds == Bounds(min_count=bounds.min_count, minsup=bounds.minsup)
    if settings.subsets and has_only_thresholds:
        # Every frequent set is a subset of some closed set, and of some maximal set.
        claim = Completeness(claim.referential, bounds)

    longest = settings.max_length
    if longest is None or (bounds.max_length is not None and bounds.max_length <= longest):
        return claim
    if claim.target != "frequent" and claim.among == "bounded":
        return None  # under a lower bound on the length, other sets would be closed or maximal
    return replace(claim, itemset=replace(bounds, max_length=longest))
