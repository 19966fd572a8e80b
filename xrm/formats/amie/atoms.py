"""AMIE's three spellings of an atom: the triple `?a <p> ?b`, the call `p(?a,?b)`, and the inequality `?a!=?b`."""

import re

import polars as pl

from xrm.base.messages import quoted
from xrm.formats.common.horn import without_brackets
from xrm.logic.formulas import COMPARISONS, Atom, Constant, Function, Term, Variable

VARIABLE = r"\?\w+"
_TERM = r'"[^"]*"\S*|<[^<>]*>|\S+'
_INEQUALITY = rf"({VARIABLE})!=({_TERM})"
_TRIPLE = rf"({_TERM}) +({_TERM}) +({_TERM})"
_CALL = rf"\S+?\((?:{VARIABLE},\S+|\S+,{VARIABLE})\)"
# A constant may hold commas and parentheses, but the other term is then a variable.
_CALL_WITH_VARIABLE_FIRST = rf"(\S+?)\(({VARIABLE}),(\S+)\)"
_CALL_WITH_VARIABLE_SECOND = rf"(\S+?)\((\S+),({VARIABLE})\)"

# AMIE computes these relations, and does not look them up in the graph.
_BUILT_IN_COMPARISONS = {"differentFrom": "!=", "equals": "="}
_OTHER_BUILT_INS = ("exists", "existsInv", "~exists", "~existsInv", "transitiveType")


def split_atoms(sides: pl.Series) -> pl.Series:
    """Give the text of each atom of each side, or null for a side that is not just atoms."""
    atom = _CALL if sides.str.contains(rf"^{_CALL}$").any() else _TRIPLE
    if sides.str.contains("!=", literal=True).any():
        atom = f"{_INEQUALITY}|{atom}"
    is_just_atoms = sides.str.contains(rf"^(?:(?:{atom})(?: +|$))*$")
    return pl.select(pl.when(is_just_atoms).then(sides.str.extract_all(atom))).to_series()


def parse_atom(text: str) -> Atom:
    """Read an atom in any of the spellings. Raises ValueError for any other text."""
    inequality = re.fullmatch(_INEQUALITY, text)
    if inequality:
        return Atom("!=", tuple(map(_parse_term, inequality.groups())))
    triple = re.fullmatch(_TRIPLE, text)
    call = re.fullmatch(_CALL_WITH_VARIABLE_FIRST, text) or re.fullmatch(_CALL_WITH_VARIABLE_SECOND, text)
    if triple:
        left, relation, right = triple.groups()
    elif call:
        relation, left, right = call.groups()
    else:
        raise ValueError("is not an atom such as ?a <relation> ?b")
    return Atom(_parse_relation(relation), (_parse_term(left), _parse_term(right)))


def _parse_relation(text: str) -> str:
    if text in _OTHER_BUILT_INS:
        raise ValueError(f"uses AMIE's built-in {quoted(text)}, which is no relation of the graph and is not read")
    if text in _BUILT_IN_COMPARISONS:
        return _BUILT_IN_COMPARISONS[text]
    symbol = " ".join(without_brackets(text).split())
    if text.startswith("?") or not symbol:
        raise ValueError("has no name for its relation")
    return symbol


def _parse_term(text: str) -> Term:
    return Variable(text[1:]) if re.fullmatch(VARIABLE, text) else Constant(without_brackets(text))


def can_spell(atom: Atom) -> bool:
    """Tell whether AMIE has a spelling for the atom."""
    if len(atom.terms) != 2 or not all(map(_can_spell_term, atom.terms)):
        return False
    if atom.symbol in COMPARISONS:
        return atom.symbol in ("=", "!=") and any(isinstance(term, Variable) for term in atom.terms)
    return _can_spell_name(atom.symbol)


def _can_spell_term(term: Term) -> bool:
    if isinstance(term, Function) or term.attribute is not None:
        return False
    if isinstance(term, Variable):
        return bool(re.fullmatch(r"\w+", term.name))
    return _can_spell_name(term.value) and not term.is_number


def _can_spell_name(name: str) -> bool:
    # Two spaces part the terms of a triple, and " =" before the closing bracket would make an arrow.
    return name.isprintable() and not re.search("[<>]|  | =$", name)


def spell(atom: Atom) -> str:
    """Spell an atom for which `can_spell` holds."""
    left, right = map(_spell_term, atom.terms)
    if atom.symbol == "!=":
        return f"{left}!={right}" if left.startswith("?") else f"{right}!={left}"
    relation = "equals" if atom.symbol == "=" else f"<{atom.symbol}>"
    return f"{left}  {relation}  {right}"


def _spell_term(term: Term) -> str:
    if isinstance(term, Variable):
        return f"?{term.name}"
    assert isinstance(term, Constant)
    return f"<{term.value}>"
