"""The claim of completeness that a user states for a file that makes none."""

import logging
from collections import defaultdict
from dataclasses import replace

import numpy as np

from xrm.base.front_end import option
from xrm.base.messages import quoted
from xrm.errors import InputError
from xrm.evaluation.completeness.options import StatedBounds
from xrm.figures.thresholds import values_in_force
from xrm.kinds.itemsets import are_itemsets, is_about_baskets
from xrm.model.completeness import Bounds, Completeness, RuleBounds
from xrm.model.document import Document
from xrm.model.forms import in_form

log = logging.getLogger("xrm")

_OF_RULES = ("minconf", "minlift", "max_consequent")


def stated_claims(document: Document, bounds: StatedBounds, name: str) -> list[Completeness]:
    """Hold each referential of the file with this name to the bounds, for the kinds of result that the file lists.

    A threshold that is not given is the file's own. With no bounds at all, a referential's own claims give the bounds.
    """
    short = in_form(document, "short")
    if not is_about_baskets(short) or not are_itemsets(short).all():
        raise InputError(
            f"{option('complete')} is for itemsets and the rules between them, and {name} has other results"
        )
    ids = [referential.id for referential in document.referentials]
    minsups = values_in_force(document.minsups, ids)
    minconfs = values_in_force(document.minconfs, ids)
    itemsets = np.bincount(document.query_referentials[document.is_listed], minlength=len(ids))
    rules = np.bincount(document.rule_referentials, minlength=len(ids))
    own_claims: dict[str, list[Completeness]] = defaultdict(list)
    if bounds == StatedBounds():
        for claim in document.completeness:
            own_claims[claim.referential].append(claim)
    rule_options = [option(each) for each in _OF_RULES if getattr(bounds, each) is not None]
    has_columns_of_rules = any(("lists", "rules") in step.parameters for step in document.provenance)

    claims = []
    for row, id in enumerate(ids):
        subject = name if len(ids) == 1 else f"{quoted(id)} of {name}"
        if own := own_claims[id]:
            if rules[row] and all(claim.rules is None for claim in own):
                claims.append(replace(own[0], rules=_rule_bounds(bounds, minconfs[row], subject)))
            if itemsets[row] and all(map(_is_about_rules_of_any_items, own)):
                claims.append(replace(own[0], rules=None))
            continue
        claim = Completeness(id, _itemset_bounds(bounds, minsups[row], subject), bounds.target or "frequent")
        is_of_rules = rules[row] or minconfs[row] is not None
        if not rules[row] and not itemsets[row]:  # only the file's columns or the options show what was to be listed
            is_of_rules = is_of_rules or rule_options or has_columns_of_rules
        if itemsets[row] or not is_of_rules:
            claims.append(claim)
        if is_of_rules:
            claims.append(replace(claim, rules=_rule_bounds(bounds, minconfs[row], subject)))
        elif rule_options:
            log.warning(f"{subject} has only itemsets, so xrm looks for no rule, and ignores {', '.join(rule_options)}")
    if bounds.max_consequent is None and any(claim.rules for claim in claims):
        _note_longer_consequents(short, name)
    return claims


def _is_about_rules_of_any_items(claim: Completeness) -> bool:
    """Tell whether a claim is about rules and names no item. Constraints on items prune the list of itemsets too."""
    if claim.rules is None:
        return False
    return not any(side.has or side.lacks for side in (claim.rules.antecedent, claim.rules.consequent))


def _itemset_bounds(bounds: StatedBounds, own_minsup: float | None, subject: str) -> Bounds:
    lengths = Bounds(min_length=bounds.min_length or 1, max_length=bounds.max_length)
    if bounds.min_count is not None:
        return replace(lengths, min_count=bounds.min_count)
    minsup = own_minsup if bounds.minsup is None else bounds.minsup
    if minsup is None:
        needed = f"{option('minsup')} or {option('min_count')}"
        raise InputError(f"{subject} states no least support, so {option('complete')} needs {needed}")
    return replace(lengths, minsup=minsup)


def _rule_bounds(bounds: StatedBounds, own_minconf: float | None, subject: str) -> RuleBounds:
    minconf = own_minconf if bounds.minconf is None else bounds.minconf
    if minconf is None and bounds.minlift is None:
        needed = f"{option('minconf')} or {option('minlift')}"
        raise InputError(f"{subject} has rules and states no least confidence, so {option('complete')} needs {needed}")
    return RuleBounds(minconf or 0.0, bounds.minlift or 0.0, consequent=Bounds(max_length=bounds.max_consequent or 1))


def _note_longer_consequents(document: Document, name: str) -> None:
    longest = int(document.query_atoms.lengths[document.consequents].max(initial=0))
    if longest > 1:
        log.warning(
            f"{name} has consequents of up to {longest} items, but only rules with a consequent of one item are "
            f"asked for. To ask for more, add {option('max_consequent', longest)} or higher."
        )
