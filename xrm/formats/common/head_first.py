"""The layout `9 <tab> 3 <tab> 0.33 <tab> h(X,Y) <= b(X,A), c(A,Y)`, which AnyBURL writes and AMIE can imitate."""

import re

import polars as pl

from xrm.formats.common.horn import without_brackets
from xrm.formats.common.inputs import Input
from xrm.logic.formulas import Atom, Constant, Term, Variable

BETWEEN_ATOMS = ", "
WITH_FIGURES = r"(?m)^\d+\t\d+\t[\d.,E-]+\t[^\t\n]+\) <="
WITHOUT_FIGURES = r"(?m)^[^\s(]+\((?:[A-Z],\S+|\S+,[A-Z])\) <=[^\t\n]*$"

# A constant may hold commas and parentheses, but the other term is then a variable: one capital letter.
_VARIABLE_FIRST = re.compile(r"(\S+?)\(([A-Z]),(.+)\)")
_VARIABLE_SECOND = re.compile(r"(\S+?)\((.+),([A-Z])\)")
# What looks like a constant is really a third term, or runs into the next atom.
_MORE_THAN_A_NAME = re.compile(r"^[A-Z][,)]|\([A-Z],|,[A-Z]$|\),\S+\(.*,|\) \S+\(")


def rules_in(source: Input, rows: pl.DataFrame, figures: tuple[str, str, str]) -> pl.DataFrame:
    """Cut lines into their sides and the three figures with these names. Either all lines have figures, or none has."""
    has_figures = rows["text"].str.contains("\t", literal=True).any()
    columns = [*figures, "rule"] if has_figures else ["rule"]
    cells = pl.col("text").str.splitn("\t", len(columns)).struct.rename_fields(columns)
    sides = pl.col("rule").str.splitn(" <=", 2).struct.rename_fields(["consequent", "antecedent"])
    rows = rows.with_columns(cells.struct.unnest()).with_columns(sides.struct.unnest())
    expected = "two counts, a ratio and a rule, between tabs" if has_figures else "a rule such as h(X,Y) <= b(X,Y)"
    source.refuse(rows, pl.col("antecedent").is_null(), f"is not {expected}")
    return rows.drop("text", "rule").with_columns(pl.col("antecedent").str.strip_chars())


def split_atoms(sides: pl.Series) -> pl.Series:
    """Give the text of each atom of each side."""
    return sides.str.split(BETWEEN_ATOMS).list.filter(pl.element() != "")


def parse_atom(text: str) -> Atom:
    """Read `relation(X,c)`. Raises ValueError for any other text."""
    found = _VARIABLE_FIRST.fullmatch(text) or _VARIABLE_SECOND.fullmatch(text)
    if not found or _MORE_THAN_A_NAME.search(found[2]) or _MORE_THAN_A_NAME.search(found[3]):
        raise ValueError("is not an atom such as relation(X,Y)")
    relation, left, right = found.groups()
    return Atom(without_brackets(relation), (_parse_term(left), _parse_term(right)))


def _parse_term(text: str) -> Term:
    is_variable = len(text) == 1 and "A" <= text <= "Z"
    return Variable(text) if is_variable else Constant(without_brackets(text))
