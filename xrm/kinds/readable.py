"""The tables as people read them: references resolved, atoms in words, and no column that says nothing."""

import numpy as np
import polars as pl

from xrm.base.lists import flattened, nested
from xrm.kinds import kinds_in
from xrm.kinds.horn import HornKind
from xrm.kinds.kind import plain_mentions
from xrm.kinds.object_identity import ALL_DISTINCT, are_all_distinct, are_inequalities
from xrm.logic.formulas import Atom, Formula, conjuncts_of
from xrm.logic.printing import format_formula
from xrm.model.document import Document
from xrm.model.tables import SIDES, has_values, measure_column, measure_names

_FIGURES = ("support", "confidence", "lift", "count")


class Words:
    """The words for a document's atoms. The first of the document's kinds that has words for an atom gives them."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._kinds = kinds_in(document)

    def label(self, formula: Formula) -> str | None:
        """Give a kind's words for the formula, or else the text notation; or None for an atom that is not shown."""
        for kind in self._kinds:
            if kind.hides(formula):
                return None
            label = kind.label(formula)
            if label is not None:
                return label
        return format_formula(formula)

    def mentions(self, atom: Atom) -> set[str]:
        """Give the names by which a filter finds the atom."""
        for kind in self._kinds:
            names = kind.mentions(atom)
            if names is not None:
                return names
        return plain_mentions(atom)

    def items(self, rows: pl.DataFrame) -> pl.Series:
        """Give the list of labels of each of these rows of the query table."""
        labels = pl.Series([self.label(declared.atom) for declared in self._document.atoms], dtype=pl.String)
        atoms, lengths = flattened(rows["atoms"])
        items = nested(labels.gather(atoms), lengths)
        if labels.has_nulls():
            items = items.list.drop_nulls()
        is_short = rows["atoms"].is_not_null()
        if is_short.all():
            return items
        ids = rows["id"].filter(~is_short).unique()
        conjuncts = [self._conjunct_labels(self._document.query_formulas[id]) for id in ids]
        in_full = pl.DataFrame({"id": ids, "items": pl.Series(conjuncts, dtype=items.dtype).list.drop_nulls()})
        return items.zip_with(is_short, rows.join(in_full, on="id", how="left", maintain_order="left")["items"])

    def abridged(self, antecedents: pl.Series, rules: pl.DataFrame) -> pl.Series:
        """Put two words in place of the inequalities of object identity, in the lines of these rules' antecedents."""
        if not any(isinstance(kind, HornKind) for kind in self._kinds):
            return antecedents
        document = self._document
        is_abridged = are_all_distinct(document, rules["antecedent"].to_numpy(), rules["consequent"].to_numpy())
        if not is_abridged.any():
            return antecedents
        atoms = document.query_atoms.gather(rules["antecedent"].to_numpy()[is_abridged])
        relations = atoms.keeping_cells(~are_inequalities(document)[atoms.cells])
        labels = self.items(relations.to_column().to_frame("atoms"))
        lines = labels.list.concat(pl.Series([[ALL_DISTINCT]])).list.join(", ")
        return antecedents.scatter(np.flatnonzero(is_abridged), lines)

    def _conjunct_labels(self, formula: Formula) -> list[str | None]:
        return [self.label(conjunct) for conjunct in conjuncts_of(formula)]


def queries(document: Document, rows: pl.DataFrame) -> pl.DataFrame:
    """Give these rows of the query table as `items` and then the figures."""
    items = Words(document).items(rows).alias("items")
    shown = pl.DataFrame([items, *_figures(rows.drop("atoms", "referential"))])
    return _with_referential(document, shown, rows["referential"])


def rules(document: Document, rows: pl.DataFrame) -> pl.DataFrame:
    """Give these rows of the rule table as `antecedent`, `consequent` and then the figures."""
    words = Words(document)
    all_queries = document.query_table.select("id", "atoms", "referential")
    sides = [words.items(all_queries[rows[side]]).alias(side) for side in SIDES]
    shown = pl.DataFrame([*sides, *_figures(rows.drop(*SIDES, "quantifiers"))])
    return _with_referential(document, shown, all_queries["referential"].gather(rows["antecedent"]))


def texts(document: Document, rows: pl.DataFrame) -> pl.Series:
    """Give each of these rows, of the query table or of the rule table, as one line of text."""
    words = Words(document)

    def lines(query_rows: pl.DataFrame) -> pl.Series:
        return words.items(query_rows).list.join(", ").replace("", "true")

    if "antecedent" not in rows:
        return lines(rows)
    all_queries = document.query_table.select("id", "atoms")
    antecedents = words.abridged(lines(all_queries[rows["antecedent"]]), rows)
    return antecedents + " => " + lines(all_queries[rows["consequent"]])


def _figures(rows: pl.DataFrame) -> list[pl.Series]:
    """Give the standard figures, then each named measure, then the other columns that hold any value."""
    columns = [rows[name] for name in _FIGURES if name in rows]
    taken_names = {*rows.columns, *SIDES, "items", "referential"}
    for name in measure_names(rows):
        heading = f"measure:{name}" if name in taken_names else name
        columns.append(measure_column(rows, name).alias(heading))
    others = rows.drop(*_FIGURES, "measures", strict=False)
    return columns + [column for column in others if has_values(column)]


def _with_referential(document: Document, shown: pl.DataFrame, referential_rows: pl.Series) -> pl.DataFrame:
    """Add each row's referential, if the document has several."""
    if len(document.referentials) < 2:
        return shown
    ids = pl.Series([referential.id for referential in document.referentials])
    return shown.with_columns(referential=ids.gather(referential_rows))
