"""Terms, atoms and formulas as XML text."""

from functools import lru_cache

from xrm.logic.formulas import (
    And,
    Atom,
    Constant,
    Formula,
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
from xrm.xml.value_markup import element, name, names, optional, text

_OPEN = "<open-parenthesis>(</open-parenthesis>"
_CLOSE = "<close-parenthesis>)</close-parenthesis>"
_CONNECTIVES = {And: "and", Or: "or", Implies: "implies", Iff: "iff"}
_ATOMS_REMEMBERED = 2**14  # the full form repeats its atoms, and few data sets have more items than this
_TEMPLATES_REMEMBERED = 2**7  # one for each connective and number of operands that is in use


def formula(value: Formula) -> str:
    """Spell a formula as a `Formula` element."""
    return f"<Formula>{content(value)}</Formula>"


def content(value: Formula) -> str:
    """Spell what stands inside a formula's `Formula` element."""
    if isinstance(value, (Atom, Truth)):
        return atom(value)
    if isinstance(value, Not):
        return f"<unary-connective>not</unary-connective>{_OPEN}<Formula>{content(value.operand)}</Formula>{_CLOSE}"
    if isinstance(value, Quantified):
        pairs = [names("quantifier", [kind]) + names("variable", [variable]) for kind, variable in value.prefix]
        return f"{_OPEN}{''.join(pairs)}{_CLOSE}<Formula>{content(value.body)}</Formula>"
    operands = tuple(map(content, parts(value)))
    return _template(_CONNECTIVES[type(value)], len(operands)) % operands


@lru_cache(_ATOMS_REMEMBERED)
def atom(value: Atom | Truth, id: str | None = None) -> str:
    """Spell an atom. The id must be escaped already."""
    if isinstance(value, Truth):
        return element("atom", "<true/>" if value.value else "<false/>", id=id)
    terms = "".join(map(_term, value.terms))
    return element("atom", names("symbol", [value.symbol]) + terms, id=id)


@lru_cache(_TEMPLATES_REMEMBERED)
def _template(connective: str, operands: int) -> str:
    """Join this many %s by a connective. Parsers cap depth, so the tree is balanced: 1,000 operands are ten deep."""
    if operands == 1:
        return "%s"
    left = _template(connective, operands // 2)
    right = _template(connective, operands - operands // 2)
    between = f"<binary-connective>{connective}</binary-connective>"
    return f"{_OPEN}<Formula>{left}</Formula>{between}<Formula>{right}</Formula>{_CLOSE}"


def _term(term: Term) -> str:
    attribute = optional(name, term.attribute)
    if isinstance(term, Variable):
        return element("variable", name(term.name), attribute=attribute)
    if isinstance(term, Constant):
        return element("constant", text(term.value), attribute=attribute, type="number" if term.is_number else None)
    terms = "".join(map(_term, term.terms))
    return element("function", terms, symbol=name(term.symbol), arity=str(len(term.terms)), attribute=attribute)
