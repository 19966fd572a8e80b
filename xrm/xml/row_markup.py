"""Queries and rules as XML text in the plain spelling, a row to a line, built by column."""

from collections.abc import Callable

import polars as pl

from xrm.base.lists import flattened, nested
from xrm.model.document import Document
from xrm.model.tables import has_values
from xrm.xml import formula_markup, value_markup
from xrm.xml.spelling import ATOMS, FORMULA, RowPart, RowSpelling

INDENT = "  "

_NEEDS_ESCAPING = r'[\x00-\x1f&<>"\x85\u2028\u2029\ufffe\uffff]'
_DOUBTFUL_NAME = rf"{_NEEDS_ESCAPING}|^ | $|  "


class RowMarkup:
    """Renders any rows of a document whose references have been checked."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._atom_ids = pl.Series([value_markup.name(each.id) for each in document.atoms], dtype=pl.String)
        self._referential_ids = pl.Series(
            [value_markup.name(each.id) for each in document.referentials], dtype=pl.String
        )

    def lines(self, spelling: RowSpelling, rows: pl.DataFrame) -> pl.Series:
        """Give each row's line, without a line break."""
        fragments = [pl.lit(f"{INDENT}<{spelling.tag}")]
        for attribute in spelling.attributes:
            fragments += self._fragments(attribute, rows)
        fragments.append(pl.lit(">"))
        for child in spelling.children:
            fragments += self._fragments(child, rows)
        fragments.append(pl.lit(spelling.closing_tag))
        return pl.select(pl.concat_str(fragments, ignore_nulls=True)).to_series()

    def _fragments(self, part: RowPart, rows: pl.DataFrame) -> list[pl.Expr]:
        """Give a part's text, as fragments that are null for a row without the part."""
        is_used = rows["atoms"].has_nulls() if part is FORMULA else has_values(rows[part.column])
        if not is_used:
            return []
        texts = self._texts(part, rows)
        fragments = [pl.lit(part.before), pl.lit(texts), pl.lit(part.after)]
        return [pl.concat_str(fragments)] if texts.has_nulls() else fragments

    def _texts(self, part: RowPart, rows: pl.DataFrame) -> pl.Series:
        """Give what stands, in each row, between the part's first `before` and its last `after`."""
        if part is FORMULA:
            return self._formulas(rows["id"])
        column = rows[part.column]
        if part.occurs == "repeated":
            return self._lists(part, column)
        match part.column:
            case "referential":
                return self._referential_ids.gather(column)
            case "antecedent" | "consequent":
                return _values(self._document.query_table["id"].gather(column))
            case "note":
                return _respelled(column, _NEEDS_ESCAPING, value_markup.text)
            case _:
                return _values(column)

    def _formulas(self, query_ids: pl.Series) -> pl.Series:
        formulas = map(self._document.query_formulas.get, query_ids.to_list())
        contents = [None if formula is None else formula_markup.content(formula) for formula in formulas]
        return pl.Series(contents, dtype=pl.String)

    def _lists(self, part: RowPart, lists: pl.Series) -> pl.Series:
        members, lengths = flattened(lists)
        if part is ATOMS:
            texts = self._atom_ids.gather(members)
        else:
            # A missing half is written empty, for the XSD to refuse.
            first, second = (_values(half).fill_null("") for half in members.struct.unnest())
            texts = first + part.between + second
        joined = nested(texts, lengths).list.join(part.after + part.before)
        return joined if lengths.all() else joined.set(pl.Series(lengths == 0), None)


def _values(column: pl.Series) -> pl.Series:
    """Spell a column of names, numbers or truth values."""
    if column.dtype == pl.String:
        return _respelled(column, _DOUBTFUL_NAME, value_markup.name)
    texts = column.cast(pl.String)
    if column.dtype != pl.Float64:
        return texts
    # polars gives very large and very small numbers an exponent.
    return _respelled(texts.str.strip_suffix(".0"), "e", lambda text: value_markup.number(float(text)))


def _respelled(column: pl.Series, needs_care: str, spell: Callable[[str], str]) -> pl.Series:
    """Apply `spell` to just the distinct values that match the pattern `needs_care`."""
    matches = column.str.contains(needs_care)
    if not matches.any():
        return column
    values = column.filter(matches).unique(maintain_order=True)
    return column.replace(values, [spell(value) for value in values])
