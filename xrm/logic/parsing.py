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
    from lark import Lark, UnexpectedInput

_GRAMMAR = r"""
?statement: "table" name "(" [names] ")"                      -> table
    | "view" name "(" names ")" _IF formula          -> view
    | "over" [LABEL] (name | "(" names ")") [COUNTING] [STRING] -> over
    | (MINSUP | MINCONF) NUMBER [PERCENT]                      -> threshold
    | "fact" formula                                           -> fact
    | "query" [LABEL] formula                                  -> query
    | "rule" [LABEL] formula _ARROW formula              -> rule
    | "fd" [LABEL] name "(" [names] ("->" | "→") names ")" allowances -> dependency
    | "key" [LABEL] name "(" names ")" allowances              -> key
    | "inclusion" [LABEL] name "(" names ")" "in" name "(" names ")" allowances -> inclusion
    | "complete" [TARGET] RESULTS ["among" AMONG] ["of" name] [bounds] -> completeness
    | "decisions" LABEL rules ["otherwise" formula]            -> decision_list
    | "model" LABEL [LINK] intercept+ weight*                  -> weighted_model
    | "constraint" [LABEL] formula                             -> constraint

allowances: ["within" NUMBER [PERCENT] MEASURE] ["missing" MISSING]
bounds: "where" bound ("," bound)*
bound: [SIDE] FIGURE COMPARISON NUMBER [PERCENT]
    | [SIDE] "has" STRING ("or" STRING)*                       -> has
    | [SIDE] "lacks" STRING ("and" STRING)*                    -> lacks
rules: (name ("," name)*)?
intercept: "intercept" [MINUS] NUMBER "(" formula ")"
weight: "weight" [MINUS] NUMBER name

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
MEASURE: "g1" | "g3" | "values"
MISSING: "equal" | "distinct"
TARGET: "frequent" | "closed" | "maximal"
RESULTS: "itemsets" | "rules"
AMONG: "all" | "bounded"
SIDE: "antecedent" | "consequent"
FIGURE: "count" | "support" | "length" | "confidence" | "lift"
LINK: "identity" | "logistic" | "softmax"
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

_MOST_DEPTH = 200  # well within Python's limit on recursion
_SHOWN_BEFORE = 80  # characters of the faulty line on either side of the mistake, so that the line fits a screen
_SHOWN_AFTER = 40
_ASCII = {"≠": "!=", "≤": "<=", "≥": ">="}
# What to say is expected, by the grammar's terminal. The first that fits is the most helpful.
_EXPECTED = {
    "STRING": "a term or a formula",
    "RPAR": "')'",
    "_ARROW": "'=>'",
    "NAME": "a name",
    "COLON": "':'",
    "_IF": "':-'",
    "MEASURE": "the error's measure: g3, g1 or values",
    "MISSING": "'equal' or 'distinct'",
    "RESULTS": "'itemsets' or 'rules'",
    "FIGURE": "a bound, such as count >= 10",
}


class NotationError(InputError):
    """A mistake in the text, at a line and a column counted from 1."""

    def __init__(self, cause: str, text: str, offset: int, file: str = "") -> None:
        line_start = text.rfind("\n", 0, offset) + 1
        self.line = text.count("\n", 0, offset) + 1
        self.column = offset - line_start + 1
        before = text[max(line_start, offset - _SHOWN_BEFORE) : offset]
        after = text[offset : offset + _SHOWN_AFTER].partition("\n")[0]
        place = f"line {self.line}, column {self.column}"
        if file:
            place = f"{file}, {place}"
        pointer = " " * len(printable(before)) + "^"
        super().__init__(f"{place}: {cause}\n  {printable(before + after)}\n  {pointer}")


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
    """Parses parts of one text into lark's trees, and trees into formulas. Every error points into the text."""

    def __init__(self, text: str, file: str = "") -> None:
        self._text = text
        self._file = file
        self._start = 0  # where in the text the part that was parsed last begins
        # Each `_` becomes a variable of its own, under a name that the text does not use.
        numbered = (f"_{number}" for number in count(1))
        self._blank_names = (name for name in numbered if name not in text)

    def error(self, cause: str, node: Any) -> NotationError:
        """Make an error that points at a token or a node of the tree that was parsed last."""
        offset = node.start_pos if isinstance(node, str) else node.meta.start_pos  # type: ignore[attr-defined]
        return NotationError(cause, self._text, self._start + offset, self._file)

    def tree(self, rule: str, start: int, end: int, prefix: str = "") -> Any:
        """Parse the text from `start` to `end` by a rule of the grammar, as if `prefix` stood before that part."""
        from lark import UnexpectedInput

        self._start = start - len(prefix)
        try:
            return _parser().parse(prefix + self._text[start:end], start=rule)
        except UnexpectedInput as error:
            raise self._syntax_error(error) from None

    def _syntax_error(self, error: "UnexpectedInput") -> NotationError:
        from lark import UnexpectedToken

        offset = self._start + (error.pos_in_stream or 0)
        if isinstance(error, UnexpectedToken):
            cause = f"{quoted(error.token)} is unexpected"
            if error.token.type == "$END":
                offset = self._start + (error.token.end_pos or 0)
                cause = "the text ends too soon"
            acceptable = error.accepts or error.expected
            expected = [words for terminal, words in _EXPECTED.items() if terminal in acceptable]
            if expected:
                cause += f"; expected {expected[0]}"
        else:
            character = self._text[offset : offset + 1]
            is_quote = character in "\"'`"
            cause = f"this {character} is not closed" if is_quote else f"{quoted(character)} is unexpected"
        return NotationError(cause, self._text, max(offset, 0), self._file)

    @staticmethod
    def name(token: str) -> str:
        """Give the name that a token spells, without any backticks."""
        return token[1:-1].replace("``", "`") if token[0] == "`" else str(token)

    def names(self, node: Any) -> tuple[str, ...]:
        """Give the names in a list of names. A list that was left out has none."""
        return tuple(map(self.name, node.children)) if node else ()

    def formula(self, node: Any, depth: int = 0) -> Formula:
        """Turn a node into a formula, or raise an error if the node is a term."""
        if depth > _MOST_DEPTH:
            raise self.error(f"the formula is nested more than {_MOST_DEPTH} deep", node)

        def operands() -> tuple[Formula, ...]:
            return tuple([self.formula(child, depth + 1) for child in node.children])

        match node.data:
            case "call" | "comparison":
                return self._atom(node)
            case "truth":
                return Truth(node.children[0] == "true")
            case "exists" | "forall":
                variables, body = node.children
                quantifier: Quantifier = "Exist" if node.data == "exists" else "Forall"
                prefix = tuple((quantifier, name) for name in self.names(variables))
                return Quantified(prefix, self.formula(body, depth + 1))
            case "negation":
                return Not(*operands())
            case "conjunction":
                return And(operands())
            case "disjunction":
                return Or(operands())
            case "implies":
                return Implies(*operands())
            case "iff":
                return Iff(*operands())
        raise self.error("expected a formula, such as p(x) or x < 3, and not just a term", node)

    def _atom(self, node: Any) -> Formula:
        """Read an atom. Each `_` is quantified right at its atom, so `not p(x, _)` means that there is no such row."""
        blanks: list[str] = []
        if node.data == "call":
            atom = Atom(self.name(node.children[0]), self._arguments(node, blanks, 0))
        else:
            left, symbol, right = node.children
            sides = (self._term(left, blanks, 0), self._term(right, blanks, 0))
            atom = Atom(_ASCII.get(symbol, str(symbol)), sides)
        return Quantified(tuple(("Exist", name) for name in blanks), atom) if blanks else atom

    def _arguments(self, call: Any, blanks: list[str], depth: int) -> tuple[Term, ...]:
        terms = []
        for argument in filter(None, call.children[1:]):
            attribute, node = argument.children
            term = self._term(node, blanks, depth)
            terms.append(term if attribute is None else replace(term, attribute=self.name(attribute)))
        return tuple(terms)

    def _term(self, node: Any, blanks: list[str], depth: int) -> Term:
        """Turn a node into a term, and add to `blanks` the variable that each `_` becomes."""
        if depth > _MOST_DEPTH:
            raise self.error(f"the term is nested more than {_MOST_DEPTH} deep", node)
        match node.data, node.children:
            case "variable", ["_"]:
                blanks.append(next(self._blank_names))
                return Variable(blanks[-1])
            case "variable", [name]:
                return Variable(self.name(name))
            case "number", [digits]:
                return Constant(str(digits), is_number=True)
            case "string", [token]:
                return Constant(self.text(token))
            case "sign", [sign, operand] if operand.data == "number":
                return Constant(sign + operand.children[0], is_number=True)
            case "sign", [sign, operand]:
                return Function(str(sign), (self._term(operand, blanks, depth + 1),))
            case "operation", [left, operator, right]:
                sides = (self._term(left, blanks, depth + 1), self._term(right, blanks, depth + 1))
                return Function(str(operator), sides)
            case "call", [name, *arguments] if any(arguments):
                return Function(self.name(name), self._arguments(node, blanks, depth + 1))
        raise self.error('expected a term: a variable, a "text", a number or a function', node)

    def text(self, token: str) -> str:
        """Read a text: in single quotes as it stands, and in double quotes with JSON's escapes."""
        if token[0] == "'":
            return token[1:-1]
        try:
            return str(json.loads(token, strict=False))
        except ValueError:
            raise self.error(r"a backslash starts an escape such as \" or \n; write \\ for itself", token) from None
