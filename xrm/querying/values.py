"""The types that the schema gives a document's values, by name, and how values reach Python."""

import math
from decimal import Decimal

from xrm.logic.formulas import NUMBER

COUNTS = frozenset({"count", "size", "precision", "arity"})
FIGURES = COUNTS | {"support", "confidence", "lift", "measure", "minsup", "minconf"}
FIGURE_ELEMENTS = frozenset({"arity", "measure", "minsup", "minconf"})
FLAGS = frozenset({"closed", "maximal", "auxiliary"})
DEFAULTED = frozenset({"type", "counting", "quantifier"})
"""The schema gives these a value even where a document leaves them out."""

_EXACT_BELOW = 2**53  # from here on, a float that looks whole may have been rounded


def attribute_value(name: str | None, text: str) -> int | float | str:
    """Give an attribute's value as a number if the attribute is a figure, and otherwise as text."""
    try:
        if name in COUNTS:
            return int(text)
        if name in FIGURES:
            return float(text)
    except ValueError:  # the file has not been validated
        pass
    return text


def plain_number(value: float | Decimal) -> float:
    """Give a whole number as an int and any other number as a float, whichever engine computed the number."""
    if isinstance(value, int):
        return value
    is_whole = abs(float(value)) < _EXACT_BELOW and value == int(value)
    return int(value) if is_whole else float(value)


def as_number(text: str) -> float:
    """Read a number as XPath's number() does: any other text is NaN."""
    return float(text) if NUMBER.fullmatch(text.strip()) else math.nan
