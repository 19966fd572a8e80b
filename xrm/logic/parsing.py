"""The text notation for formulas. Terms and formulas share one grammar, and are told apart afterwards."""

import json
from dataclasses import replace
from functools import cache
from itertools import count
from typing import TYPE_CHECKING, Any

from xrm.base.messages import printable, quoted
from xrm.errors import InputError
from xrm.logic.formulas import (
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
    Quantifier,
    Term,
    Truth,
    Variable,
)

if TYPE_CHECKING:
    from lark import Lark

_GRAMMAR = r"""
?statement: "table" name "(" [names] ")"                      -> table
    | "view" name "(" names ")" _IF formula          -> view
    | "over" [LABEL] (name | "(" names ")") [COUNTING]         -> over
    | (MINSUP | MINCONF) NUMBER [PERCENT]                      -> threshold
    | "fact" formula                                           -> fact
    | "query" [LABEL] formula                                  -> query
    | "rule" [LABEL] formula _ARROW formula              -> rule
    | "fd" [LABEL] name "(" names ("->" | "→") names ")"       -> dependency
    | "constraint" [LABEL] formula                             -> constraint

?formula: implication | implication ("<->" | "↔") implication -> iff
?implication: disjunction | disjunction ("->" | "→") implication -> implies
?disjunction: conjunction (("or" | "∨") conjunction)*
?conjunction: unary (("and" | "∧" | ",") unary)*
?unary: ("not" | "¬") unary -> negation
    | ("exists" | "∃") names ":" formula -> exists
    | ("forall" | "∀") names ":" formula -> forall
    | sum COMPARISON sum -> comparison
    | sum
?sum: product | sum (PLUS | MINUS) product -> operation
?product: signed | product (TIMES | OVER) signed -> operation
?signed: primary | (PLUS | MINUS) signed -> sign
?primary: name -> variable
    | NUMBER -> number
    | STRING -> string
    | (TRUE | FALSE) -> truth
    | name "(" [argument ("," argument)*] ")" -> call
    | "(" formula ")"
argument: [name ":"] sum
names: name ("," name)*
?name: NAME | QUOTED_NAME

LABEL.2: /([\w-]+|`([^`]|``)+`)\s*:(?!-)/
NAME: /[^\W\d]\w*/
QUOTED_NAME: /`([^`]|``)+`/
STRING: /"([^"\\\n]|\\.)*"/ | /'[^'\n]*'/
NUMBER: /([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?/
COMPARISON: /!=|<=|>=|=(?!>)|<(?!->)|>|≠|≤|≥/
_IF: ":-" | "←"
_ARROW: "=>" | "⇒"
COUNTING: "non-overlapped" | "estimated"
PLUS: "+"
MINUS: "-"
TIMES: "*"
OVER: "/"
PERCENT: "%"
TRUE: "true"
FALSE: "false"
MINSUP: "minsup"
MINCONF: "minconf"
%ignore /\s+|#[^\n]*/
"""

_ASCII = {"≠": "!=", "≤": "<=", "≥": ">="}
_EXPECTED = {
    "STRING": "a term or a formula",
    "RPAR": "')'",
    "_ARROW": "'=>'",
    "NAME": "a name",
    "COLON": "':'",
    "_IF": "':-'",
}


class NotationError(InputError):
    """A mistake in the text, at a line and a column counted from 1."""

    def __init__(self, cause: str, text: str, offset: int, file: str = "") -> None:
        start = text.rfind("\n", 0, offset) + 1
        self.line, self.column = text.count("\n", 0, offset) + 1, offset - start + 1
        before, after = text[max(start, offset - 80) : offset], text[offset : offset + 40].partition("\n")[0]
        pointer = f"\n  {printable(before + after)}\n  {' ' * len(printable(before))}^"
        super().__init__(f"{file + ', ' if file else ''}line {self.line}, column {self.column}: {cause}{pointer}")


@cache
def _parser() -> "Lark":
    from lark import Lark

    return Lark(_GRAMMAR, parser="lalr", start=["formula", "statement"], propagate_positions=True)


def parse_formula(text: str) -> Formula:
    """Read one formula in the text notation.

    Args:
        text: The formula, in words or in symbols.

    Returns:
        The formula, which `xrm.add_rule` and `xrm.add_query` take as a side.

    Raises:
        InputError: The text is not a formula.

    Example:
        >>> xrm.parse_formula("p(x) and not q(x)") == xrm.parse_formula("p(x) ∧ ¬q(x)")
        True
    """
    reader = Reader(text)
    return reader.formula(reader.tree("formula", 0, len(text)))


class Reader:
    """Parses parts of one text, so that every error can point into it."""

    def __init__(self, text: str, file: str = "") -> None:
        self._text, self._file, self._start = text, file, 0
        self._blanks = (name for number in count(1) if (name := f"_{number}") not in text)

    def error(self, cause: str, node: Any) -> NotationError:
        offset = node.start_pos if isinstance(node, str) else node.meta.start_pos  # type: ignore[attr-defined]
        return NotationError(cause, self._text, self._start + offset, self._file)

    def tree(self, rule: str, start: int, end: int, prefix: str = "") -> Any:
        from lark import UnexpectedInput, UnexpectedToken

        self._start = start - len(prefix)
        try:
            return _parser().parse(prefix + self._text[start:end], start=rule)
        except UnexpectedInput as error:
            offset = self._start + (error.pos_in_stream or 0)
            found = self._text[offset : offset + 1]
            cause = f"this {found} is not closed" if found in "\"'`" else f"{quoted(found)} is unexpected"
            if isinstance(error, UnexpectedToken):
                cause = f"{quoted(error.token)} is unexpected"
                if error.token.type == "$END":
                    offset, cause = self._start + (error.token.end_pos or 0), "the text ends too soon"
                choices = error.accepts or error.expected
                cause += next((f"; expected {text}" for name, text in _EXPECTED.items() if name in choices), "")
            raise NotationError(cause, self._text, max(offset, 0), self._file) from None

    @staticmethod
    def name(token: str) -> str:
        return token[1:-1].replace("``", "`") if token[0] == "`" else str(token)

    def names(self, node: Any) -> tuple[str, ...]:
        return tuple(map(self.name, node.children)) if node else ()

    def formula(self, node: Any, depth: int = 0) -> Formula:
        if depth > 200:
            raise self.error("the formula is nested more than 200 deep", node)
        kind, parts = node.data, node.children
        if kind in ("call", "comparison"):
            return self._atom(node)
        if kind in ("exists", "forall"):
            quantifier: Quantifier = "Exist" if kind == "exists" else "Forall"
            return Quantified(
                tuple((quantifier, name) for name in self.names(parts[0])), self.formula(parts[1], depth + 1)
            )
        if kind == "truth":
            return Truth(parts[0] == "true")
        if kind not in ("negation", "conjunction", "disjunction", "implies", "iff"):
            raise self.error("expected a formula, such as p(x) or x < 3, and not just a term", node)
        operands = [self.formula(part, depth + 1) for part in parts]
        if kind in ("conjunction", "disjunction"):
            return (And if kind == "conjunction" else Or)(tuple(operands))
        return Not(operands[0]) if kind == "negation" else (Implies if kind == "implies" else Iff)(*operands)

    def _atom(self, node: Any) -> Formula:
        blanks: list[str] = []
        if node.data == "call":
            atom = Atom(self.name(node.children[0]), self._arguments(node, blanks, 0))
        else:
            left, symbol, right = node.children
            atom = Atom(_ASCII.get(symbol, str(symbol)), (self._term(left, blanks, 0), self._term(right, blanks, 0)))
        return Quantified(tuple(("Exist", name) for name in blanks), atom) if blanks else atom

    def _arguments(self, call: Any, blanks: list[str], depth: int) -> tuple[Term, ...]:
        pairs = (argument.children for argument in call.children[1:] if argument)
        return tuple(
            replace(self._term(term, blanks, depth), attribute=name and self.name(name)) for name, term in pairs
        )

    def _term(self, node: Any, blanks: list[str], depth: int) -> Term:
        if depth > 200:
            raise self.error("the term is nested more than 200 deep", node)
        first, *rest = node.children
        match node.data:
            case "variable" if first == "_":
                blanks.append(next(self._blanks))
                return Variable(blanks[-1])
            case "variable":
                return Variable(self.name(first))
            case "number":
                return Constant(str(first), is_number=True)
            case "string":
                try:
                    return Constant(first[1:-1] if first[0] == "'" else json.loads(first, strict=False))
                except ValueError:
                    raise self.error(
                        r"a backslash starts an escape such as \" or \n; write \\ for itself", node
                    ) from None
            case "sign" if rest[0].data == "number":
                return Constant(first + rest[0].children[0], is_number=True)
            case "sign":
                return Function(str(first), (self._term(rest[0], blanks, depth + 1),))
            case "operation":
                return Function(str(rest[0]), tuple(self._term(side, blanks, depth + 1) for side in (first, rest[1])))
            case "call" if any(rest):
                return Function(self.name(first), self._arguments(node, blanks, depth + 1))
        raise self.error('expected a term: a variable, a "text", a number or a function', node)
