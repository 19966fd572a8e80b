"""Reading the numbers of the text notation, and the bounds of a `complete` statement."""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from xrm.logic.parsing import Reader
from xrm.model.completeness import Bounds, RuleBounds
from xrm.model.schema import MAX_COUNT

_SET_FIELDS = {
    ("count", ">="): "min_count",
    ("support", ">="): "minsup",
    ("length", ">="): "min_length",
    ("length", "<="): "max_length",
}
_RULE_FIELDS = {("confidence", ">="): "minconf", ("lift", ">="): "minlift"}
_ASCII = {"≥": ">=", "≤": "<="}


def read_share(reader: Reader, what: str, number: str, percent_sign: str | None) -> float:
    """Read a share, such as 0.05 or 5%. `what` names the share in an error."""
    whole = 100 if percent_sign else 1
    if float(number) > whole:
        raise reader.error(f"{what} is a share from 0 to 1, or a percentage with its sign", number)
    # Divided exactly, so that 0.7% is 0.007 and not 0.006999999999999999.
    return float(Fraction(repr(float(number))) / whole)


def read_finite(reader: Reader, number: str) -> float:
    """Read a number that a document can hold."""
    if not math.isfinite(float(number)):
        raise reader.error("this number is too large", number)
    return float(number)


def read_bounds(reader: Reader, nodes: Iterable[Any], *, of_rules: bool) -> tuple[Bounds, RuleBounds | None]:
    """Read a claim's bounds: the bounds on an itemset, and for a claim about rules the further bounds."""
    sets: dict[str | None, dict[str, Any]] = {None: {}, "antecedent": {}, "consequent": {}}
    ratios: dict[str, Any] = {}
    for node in nodes:
        side, *parts = node.children
        fields = sets[side and str(side)]
        if node.data == "has":
            fields["has"] = (*fields.get("has", ()), tuple(map(reader.text, parts)))
        elif node.data == "lacks":
            fields["lacks"] = (*fields.get("lacks", ()), *map(reader.text, parts))
        else:
            field, value = _read_limit(reader, side, *parts)
            stated = ratios if field in _RULE_FIELDS.values() else fields
            if field in stated:
                raise reader.error("this bound is stated twice", node)
            stated[field] = value
        if not of_rules and (side or ratios):
            raise reader.error("this bound is about rules, and the claim is about itemsets", node)
    rules = RuleBounds(**ratios, antecedent=Bounds(**sets["antecedent"]), consequent=Bounds(**sets["consequent"]))
    return Bounds(**sets[None]), rules if of_rules else None


def _read_limit(
    reader: Reader, side: str | None, figure: str, comparison: str, number: str, percent_sign: str | None
) -> tuple[str, float]:
    """Read a bound such as `count >= 3`, as a field's name and its value."""
    fields = _SET_FIELDS if side else _SET_FIELDS | _RULE_FIELDS
    field = fields.get((str(figure), _ASCII.get(comparison, str(comparison))))
    if field is None:
        raise reader.error(f"a bound here is one of: {', '.join(map(' '.join, fields))}, has, lacks", figure)
    if figure in ("support", "confidence"):
        return field, read_share(reader, figure, number, percent_sign)
    if percent_sign:
        raise reader.error(f"a {figure} is not a percentage", number)
    value = read_finite(reader, number)
    if figure == "lift":
        return field, value
    least = 1 if figure == "count" else 0
    if not (value.is_integer() and least <= value <= MAX_COUNT):
        raise reader.error(f"a {figure} is a whole number of {least} or more", number)
    return field, int(value)
