"""AnyBURL's rules: the body's count, the rule's, their ratio, and `h(X,Y) <= b(X,A), c(A,Y)`. Counts are sampled."""

import re
from collections.abc import Iterator

import polars as pl

from xrm.formats.common.horn import by_head_variables
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Listing
from xrm.formats.common.plugins import Format
from xrm.logic.formulas import Atom, Constant, Variable


class Anyburl(Format):
    def recognises(self, source: Input) -> bool:
        return bool(re.search(r"(?m)^\d+\t\d+\t[\d.,E-]+\t\S+\) <=", source.head))

    def read(self, source: Input) -> Iterator[Listing]:
        cells = (
            pl.col("text").str.splitn("\t", 4).struct.rename_fields(["antecedent_count", "count", "confidence", "rule"])
        )
        sides = pl.col("rule").str.splitn(" <=", 2).struct.rename_fields(["consequent", "antecedent"])
        rows = source.lines().with_columns(cells.struct.unnest()).with_columns(sides.struct.unnest())
        source.refuse(rows, pl.col("antecedent").is_null(), "is not two counts, a ratio and a rule, between tabs")
        rules = rows.drop("text", "rule").with_columns(pl.col("antecedent").str.strip_chars())
        return by_head_variables(source, Listing(_atoms, rules=rules, atom_of=_atom, counting="estimated"))


def _atoms(texts: pl.Series) -> pl.Series:
    return texts.str.split(", ").list.filter(pl.element() != "")


def _atom(text: str) -> Atom:
    """A constant may hold commas and parentheses, but the other term is then a variable: one capital letter."""
    found = re.fullmatch(r"(\S+?)\(([A-Z]),(\S+)\)", text) or re.fullmatch(r"(\S+?)\((\S+),([A-Z])\)", text)
    if not found:
        raise ValueError("is not an atom such as relation(X,Y)")
    symbol, *terms = found.groups()
    return Atom(symbol, tuple(Variable(term) if re.fullmatch("[A-Z]", term) else Constant(term) for term in terms))
