"""Dependencies and completeness claims in the text notation, which `show` and `diff` use as well."""

import json
from collections.abc import Iterable, Iterator

from xrm.logic.printing import format_name, format_names
from xrm.model.completeness import Bounds, Completeness
from xrm.model.declarations import Dependency, Inclusion, Key, TableClaim


def quoted_text(text: str) -> str:
    """Spell a text as a constant is spelt."""
    return json.dumps(text, ensure_ascii=False)


def table_claim_text(claim: TableClaim, arrow: str = "->") -> str:
    """Spell an FD, a key or an inclusion, without its keyword and its id."""
    match claim:
        case Dependency():
            sides = f"{format_names(claim.determinants)} {arrow} {format_names(claim.dependents)}"
            columns = f"{format_name(claim.symbol)}({sides.lstrip()})"
        case Key():
            columns = _columns(claim.symbol, claim.attributes)
        case Inclusion():
            columns = f"{_columns(claim.symbol, claim.attributes)} in {_columns(claim.target, claim.target_attributes)}"
    return columns + allowances_text(claim)


def allowances_text(claim: TableClaim) -> str:
    """Spell a dependency's allowed error and its rule for missing values, each after a space."""
    error = "" if claim.error is None else f" within {claim.error.share} {claim.error.measure}"
    missing = "" if claim.missing is None else f" missing {claim.missing}"
    return error + missing


def _columns(symbol: str, attributes: Iterable[str]) -> str:
    return f"{format_name(symbol)}({format_names(attributes)})"


def completeness_text(claim: Completeness) -> str:
    """Spell a claim, as in `complete closed itemsets where count >= 3`. What has its default is left out."""
    words = ["complete"]
    if claim.target != "frequent":
        words.append(claim.target)
    words.append(f"{claim.noun}s")
    if claim.among != "all":
        words.append("among bounded")
    if claim.symbol != Completeness.symbol:
        words.append(f"of {format_name(claim.symbol)}")
    bounds = ", ".join(_all_bounds(claim))
    if bounds:
        words.append(f"where {bounds}")
    return " ".join(words)


def _all_bounds(claim: Completeness) -> Iterator[str]:
    yield from _bounds(claim.itemset)
    if claim.rules is None:
        return
    if claim.rules.minconf:
        yield f"confidence >= {claim.rules.minconf}"
    if claim.rules.minlift:
        yield f"lift >= {claim.rules.minlift}"
    yield from (f"antecedent {bound}" for bound in _bounds(claim.rules.antecedent))
    yield from (f"consequent {bound}" for bound in _bounds(claim.rules.consequent))


def _bounds(bounds: Bounds) -> Iterator[str]:
    if bounds.min_count != Bounds.min_count:
        yield f"count >= {bounds.min_count}"
    if bounds.minsup:
        yield f"support >= {bounds.minsup}"
    if bounds.min_length != Bounds.min_length:
        yield f"length >= {bounds.min_length}"
    if bounds.max_length is not None:
        yield f"length <= {bounds.max_length}"
    for group in bounds.has:
        yield "has " + " or ".join(map(quoted_text, group))
    if bounds.lacks:
        yield "lacks " + " and ".join(map(quoted_text, bounds.lacks))
