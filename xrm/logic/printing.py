"""Formulas as text, in ASCII or in mathematical symbols."""

import json
import re
from collections.abc import Iterable
from itertools import groupby

from xrm.logic.formulas import (
    COMPARISONS,
    And,
    Atom,
    Constant,
    Formula,
    Function,
    Iff,
    Implies,
    Not,
    Or,
    Quantified,
    Term,
    Truth,
    Variable,
    parts,
)

KEYWORDS = frozenset({"and", "or", "not", "exists", "forall", "true", "false", "_"})

_ASCII = {
    Iff: " <-> ", Implies: " -> ", Or: " or ", And: " and ", Not: "not ", "Exist": "exists ", "Forall": "forall ",
}  # fmt: skip
_SYMBOLS = {
    Iff: " ↔ ", Implies: " → ", Or: " ∨ ", And: " ∧ ", Not: "¬", "Exist": "∃", "Forall": "∀",
    "!=": "≠", "<=": "≤", ">=": "≥",
}  # fmt: skip
# From loosest to tightest; a quantifier reaches as far right as it can.
_BINDING = {Quantified: 0, Iff: 1, Implies: 2, Or: 3, And: 4, Not: 5, Atom: 6, Truth: 6}
# How tightly each arithmetic operator binds.
_OPERATORS = {"+": 1, "-": 1, "*": 2, "/": 2}


def format_formula(formula: Formula, *, symbols: bool = False) -> str:
    """Spell a formula in the text notation.

    Args:
        formula: The formula.
        symbols: Whether to write ∀ ∃ ¬ ∧ ∨ → ↔ in place of words.

    Returns:
        The text, which `xrm.parse_formula` reads.

    Example:
        >>> xrm.format_formula(xrm.parse_formula("forall x: p(x) -> x >= 3"), symbols=True)
        '∀x: p(x) → x ≥ 3'
    """
    signs = _SYMBOLS if symbols else _ASCII

    def inner(part: Formula, needed: int) -> str:
        """Spell a part, in parentheses if the part binds less tightly than is needed."""
        text = format_formula(part, symbols=symbols)
        return f"({text})" if _BINDING[type(part)] < needed else text

    match formula:
        case Truth(value):
            return "true" if value else "false"
        case Atom(symbol, (left, right)) if symbol in COMPARISONS and left.attribute is right.attribute is None:
            return f"{_term(left)} {signs.get(symbol, symbol)} {_term(right)}"
        case Atom(symbol, terms):
            return _call(symbol, terms)
        case Not(operand):
            return signs[Not] + inner(operand, _BINDING[Not])
        case Quantified(prefix, body):
            head = ""
            for quantifier, run in groupby(prefix, key=lambda pair: pair[0]):
                head += f"{signs[quantifier]}{format_names(name for _, name in run)}: "
            return head + inner(body, _BINDING[Quantified])
        case _:
            connective = type(formula)
            return signs[connective].join([inner(part, _BINDING[connective] + 1) for part in parts(formula)])


def format_name(name: str) -> str:
    """Spell a name as it is, or in backticks if the name is not a plain word."""
    is_plain = re.fullmatch(r"[^\W\d]\w*", name) and name not in KEYWORDS
    return name if is_plain else "`" + name.replace("`", "``") + "`"


def format_names(names: Iterable[str]) -> str:
    """Spell several names, with commas between."""
    return ", ".join(map(format_name, names))


def _call(symbol: str, terms: tuple[Term, ...]) -> str:
    return f"{format_name(symbol)}({', '.join(map(_argument, terms))})"


def _argument(term: Term) -> str:
    return _term(term) if term.attribute is None else f"{format_name(term.attribute)}: {_term(term)}"


def _term(term: Term, needed: int = 0) -> str:
    """Spell a term, in parentheses if the term's operator binds less tightly than is needed."""
    match term:
        case Variable():
            return format_name(term.name)
        case Constant():
            return term.value if term.is_number else json.dumps(term.value, ensure_ascii=False)
        case Function(symbol, (left, right)) if symbol in _OPERATORS and left.attribute is right.attribute is None:
            binding = _OPERATORS[symbol]
            text = f"{_term(left, binding)} {symbol} {_term(right, binding + 1)}"
            return f"({text})" if binding < needed else text
        case _:
            return _call(term.symbol, term.terms)
