"""The plain spelling of a query and of a rule: one line, as xrm writes it.

This one description drives the writer, the pattern that proves a line valid, and the reading of such lines into
columns. The pattern must accept nothing that the XSD rejects. It may accept far less: a line that does not match goes
to libxml2. So it must never learn entities, comments, prefixes or other layouts.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import polars as pl

from xrm.model.tables import QUERY_COLUMNS, RULE_COLUMNS
from xrm.model.tags import QUERY, RULE

# The patterns are for polars, which matches in linear time. No value holds a line break, <, or >.
_NEVER = r"\x00-\x1f<>\x{fffe}\x{ffff}"
_WORD = rf'[^ "&{_NEVER}]+'
_NAME = rf"{_WORD}(?: {_WORD})*"  # as the XSD would leave it: not empty, and with single spaces only inside
_TEXT = rf"[^&{_NEVER}]*"
UNESCAPED_VALUE = rf'[^"&{_NEVER}]*'  # an attribute's value that a parser would leave as it is
_BOOLEAN = "(?:true|false)"
_COUNT = "[0-9]{1,15}"  # below the XSD's maximum of 2^53 - 1, which has 16 digits
_RATIO = rf"{_COUNT}(?:\.[0-9]+)?"  # so short before the point that the number is finite
_PROBABILITY = r"(?:0(?:\.[0-9]+)?|1(?:\.0+)?)"
_NUMBER = f"-?{_RATIO}"
_QUANTIFIER = "(?:Exist|Forall)"

# Nesting is beyond a pattern. These only show where a formula's atoms are, and `plain_formulas` has libxml2 judge the
# distinct atoms and what stands around them.
_UNJUDGED = rf'[^"{_NEVER}]*'
_TERM_ATTRIBUTES = f'(?: (?:attribute|type)="{_UNJUDGED}")*'
_ATOM_PARTS = [
    f"<symbol>{_UNJUDGED}</symbol>",
    f"<variable{_TERM_ATTRIBUTES}>{_UNJUDGED}</variable>",
    f"<constant{_TERM_ATTRIBUTES}>{_UNJUDGED}</constant>",
    "<true/>",
    "<false/>",
]
_FORMULA_PARTS = [
    "</?Formula>",
    r"<open-parenthesis>\(</open-parenthesis>",
    r"<close-parenthesis>\)</close-parenthesis>",
    "<unary-connective>not</unary-connective>",
    "<binary-connective>[a-z]+</binary-connective>",
    f"<quantifier>{_QUANTIFIER}</quantifier><variable>{_NAME}</variable>",
    f"<atom>(?:{'|'.join(_ATOM_PARTS)})+</atom>",
]
_FORMULA_CONTENT = f"(?:{'|'.join(_FORMULA_PARTS)})+"

LONGEST_LINE_BYTES = 2**20  # well inside libxml2's limit on one text

Occurrence = Literal["required", "optional", "repeated"]
_REPETITIONS: dict[Occurrence, str] = {"required": "", "optional": "?", "repeated": "*"}


@dataclass(frozen=True)
class RowPart:
    """An attribute or a child of a row, spelled as `before`, a value and `after`."""

    column: str
    before: str
    value_pattern: str
    after: str
    occurs: Occurrence
    between: str = ""
    """Where the value is a pair, what stands between its halves."""

    @property
    def pattern(self) -> str:
        """The pattern of all the part's occurrences in a row."""
        return f"(?:{self.before}{self.value_pattern}{self.after}){_REPETITIONS[self.occurs]}"


def _attribute(name: str, pattern: str, occurs: Occurrence = "optional") -> RowPart:
    return RowPart(name, f' {name}="', pattern, '"', occurs)


def _child(column: str, tag: str, pattern: str, occurs: Occurrence = "required") -> RowPart:
    return RowPart(column, f"<{tag}>", pattern, f"</{tag}>", occurs)


def _pairs(column: str, template: str, first_pattern: str, second_pattern: str) -> RowPart:
    before, between, after = template.split("{}")
    return RowPart(column, before, f"{first_pattern}{between}{second_pattern}", after, "repeated", between)


@dataclass(frozen=True, eq=False)
class RowSpelling:
    """How the rows of one table are spelled."""

    tag: str
    columns: pl.Schema
    attributes: list[RowPart]
    choices: list[list[RowPart]]
    """The children in order. Of the children in one inner list, a row has only one."""

    @cached_property
    def children(self) -> list[RowPart]:
        """Every child that a row may have, in order."""
        return [child for choice in self.choices for child in choice]

    @property
    def closing_tag(self) -> str:
        """The tag that ends a row."""
        return f"</{self.tag}>"

    @property
    def pattern(self) -> str:
        """The pattern of a whole row."""
        attributes = "".join(attribute.pattern for attribute in self.attributes)
        choices = ["|".join(child.pattern for child in choice) for choice in self.choices]
        content = "".join(f"(?:{choice})" for choice in choices)
        return f"<{self.tag}{attributes}>{content}{self.closing_tag}"


FORMULA = _child("formula", "Formula", _FORMULA_CONTENT, "optional")
ATOMS = _child("atoms", "ref-atom", _NAME, "repeated")
REFERENTIAL = _child("referential", "ref-referential", _NAME)
_MEASURES = _pairs("measures", '<measure name="{}">{}</measure>', _NAME, _NUMBER)
_NOTE = _child("note", "note", _TEXT, "optional")

QUERIES = RowSpelling(
    QUERY,
    QUERY_COLUMNS,
    attributes=[
        _attribute("id", _NAME, "required"),
        _attribute("support", _PROBABILITY),
        _attribute("count", _COUNT),
        _attribute("closed", _BOOLEAN),
        _attribute("maximal", _BOOLEAN),
        _attribute("auxiliary", _BOOLEAN),
    ],
    choices=[
        [FORMULA, ATOMS],
        [REFERENTIAL],
        [_MEASURES],
        [_NOTE],
    ],
)
RULES = RowSpelling(
    RULE,
    RULE_COLUMNS,
    attributes=[
        _attribute("id", _NAME),
        _attribute("support", _PROBABILITY),
        _attribute("confidence", _PROBABILITY),
        _attribute("lift", _RATIO),
        _attribute("count", _COUNT),
    ],
    choices=[
        [_pairs("quantifiers", "<quantifier>{}</quantifier><variable>{}</variable>", _QUANTIFIER, _NAME)],
        [_child("antecedent", "antecedent", _NAME)],
        [_child("consequent", "consequent", _NAME)],
        [_MEASURES],
        [_NOTE],
    ],
)

_PLAIN_LINE = rf"^[ \t]*(?:{QUERIES.pattern}|{RULES.pattern})$"


def are_plain(lines: pl.Series) -> pl.Series:
    """Tell for each line whether it is one query or rule in the plain spelling.

    The XSD accepts every such line, unless the line's formula is at fault.
    """
    return lines.str.contains(_PLAIN_LINE) & (lines.str.len_bytes() <= LONGEST_LINE_BYTES)
