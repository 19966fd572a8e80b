"""Formulas as text, in ASCII or in mathematical symbols."""

import json
import re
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
            runs = groupby(prefix, key=lambda pair: pair[0])
            head = "".join(f"{signs[kind]}{', '.join(format_name(name) for _, name in run)}: " for kind, run in runs)
            return head + inner(body, 0)
        case _:
            return signs[type(formula)].join([inner(part, _BINDING[type(formula)] + 1) for part in parts(formula)])


def format_name(name: str) -> str:
    """A name as it is, or in backticks where it is not a plain word."""
    plain = re.fullmatch(r"[^\W\d]\w*", name) and name not in KEYWORDS
    return name if plain else "`" + name.replace("`", "``") + "`"


def _call(symbol: str, terms: tuple[Term, ...]) -> str:
    labels = ["" if term.attribute is None else f"{format_name(term.attribute)}: " for term in terms]
    return f"{format_name(symbol)}({', '.join(map(str.__add__, labels, map(_term, terms)))})"


def _term(term: Term, needed: int = 0) -> str:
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
