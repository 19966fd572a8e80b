"""Queries and rules as XML text, a row to a line, built by column."""

from collections.abc import Callable

import polars as pl

from xrm.base.lists import flattened, nested
from xrm.model.document import Document
from xrm.model.tables import has_values
from xrm.model.tags import QUERY, RULE
from xrm.xml import markup
from xrm.xml.columns import QUERY_ATTRIBUTES, RULE_ATTRIBUTES


def _spelled(column: pl.Series, needs_care: str, spell: Callable[[str], str]) -> pl.Series:
    """The column, with `spell` applied to just the distinct values that match the pattern."""
    matches = column.str.contains(needs_care)
    if not matches.any():
        return column
    values = column.filter(matches).unique(maintain_order=True)
    return column.replace(values, [spell(value) for value in values])


_MARKUP = r'[\x00-\x1f&<>"\x85\u2028\u2029\ufffe\uffff]'


def _names(column: pl.Series) -> pl.Series:
    return _spelled(column, rf"{_MARKUP}|^ | $|  ", markup.name)


def _values(column: pl.Series) -> pl.Series:
    if column.dtype == pl.String:
        return _names(column)
    texts = column.cast(pl.String)
    if column.dtype != pl.Float64:
        return texts
    return _spelled(texts.str.strip_suffix(".0"), "e", lambda text: markup.number(float(text)))


def _around(before: str, content: pl.Series, after: str) -> list[pl.Expr]:
    """Parts for a concatenation that leaves nulls out."""
    if not content.has_nulls():
        return [pl.lit(before), pl.lit(content), pl.lit(after)]
    return [pl.concat_str(pl.lit(before), pl.lit(content), pl.lit(after))]


def _pairs(lists: pl.Series, template: str) -> list[pl.Expr]:
    if not has_values(lists):
        return []
    pairs, lengths = flattened(lists)
    cells = pl.select(pl.format(template, *(pl.lit(_values(part)).fill_null("") for part in pairs.struct.unnest())))
    return [pl.lit(nested(cells.to_series(), lengths)).list.join("")]


class RowMarkup:
    """Renders any rows of a document whose references have been checked."""

    def __init__(self, document: Document) -> None:
        self._document, self._query_ids = document, document.query_table["id"]
        self._atom_references = pl.Series(
            [f"<ref-atom>{markup.name(each.id)}</ref-atom>" for each in document.atoms], dtype=pl.String
        )
        self._referential_ids = pl.Series([markup.name(each.id) for each in document.referentials], dtype=pl.String)

    def lines(self, tag: str, rows: pl.DataFrame) -> pl.Series:
        parts = [pl.lit(f"  <{tag}")]
        for name in QUERY_ATTRIBUTES if tag == QUERY else RULE_ATTRIBUTES:
            parts += _around(f' {name}="', _values(rows[name]), '"') if has_values(rows[name]) else []
        parts += [pl.lit(">"), *(self._rule_content(rows) if tag == RULE else self._query_content(rows))]
        parts += _pairs(rows["measures"], '<measure name="{}">{}</measure>')
        if has_values(rows["note"]):
            parts += _around("<note>", _spelled(rows["note"], _MARKUP, markup.text), "</note>")
        return pl.select(pl.concat_str(*parts, pl.lit(f"</{tag}>\n"), ignore_nulls=True)).to_series()

    def _query_content(self, rows: pl.DataFrame) -> list[pl.Expr]:
        atoms, lengths = flattened(rows["atoms"])
        parts = [pl.lit(nested(self._atom_references.gather(atoms), lengths)).list.join("")]
        if rows["atoms"].has_nulls():
            formulas = map(self._document.query_formulas.get, rows["id"])
            parts.append(pl.lit(pl.Series([each and markup.formula(each) for each in formulas], dtype=pl.String)))
        referentials = self._referential_ids.gather(rows["referential"])
        return parts + _around("<ref-referential>", referentials, "</ref-referential>")

    def _rule_content(self, rows: pl.DataFrame) -> list[pl.Expr]:
        parts = _pairs(rows["quantifiers"], "<quantifier>{}</quantifier><variable>{}</variable>")
        for side in "antecedent", "consequent":
            parts += _around(f"<{side}>", _names(self._query_ids.gather(rows[side])), f"</{side}>")
        return parts
