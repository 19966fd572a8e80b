"""The tables as people read them: references resolved, atoms in words, and no column that says nothing."""

from functools import cached_property

import numpy as np
import polars as pl

from xrm.base.lists import Lists, Mask, flattened, nested
from xrm.kinds import kinds_in
from xrm.kinds.horn import HornKind
from xrm.kinds.kind import plain_mentions
from xrm.kinds.object_identity import ALL_DISTINCT, are_all_distinct, are_inequalities
from xrm.kinds.sequences import SequenceKind, with_sequential_lifts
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
        items = self._whole_labels(rows)
        if items is None:
            return self._atom_labels(rows)
        return items.zip_with(items.is_not_null(), self._atom_labels(rows)) if items.has_nulls() else items

    def sides(self, rows: pl.DataFrame) -> tuple[pl.Series, pl.Series]:
        """Give the labels of the antecedent and of the consequent of each of these rows of the rule table.

        The consequent of a sequential rule starts with the antecedent's steps, and those steps are left out.
        """
        all_queries = self._document.query_table.select("id", "atoms", "referential")
        antecedents, consequents = (self.items(all_queries[rows[side]]).alias(side) for side in SIDES)
        if rows.is_empty() or not any(isinstance(kind, SequenceKind) for kind in self._kinds):
            return antecedents, consequents
        left, right = map(pl.col, SIDES)
        start = left.list.len().fill_null(0)  # polars 2.0 cannot slice a lone row at a null
        rest = right.list.slice(start)
        is_restated = (right.list.head(left.list.len()) == left) & rest.list.first().str.starts_with("then ")
        shortened = pl.DataFrame([antecedents, consequents]).select(pl.when(is_restated).then(rest).otherwise(right))
        return antecedents, shortened.to_series()

    def texts(self, rows: pl.DataFrame) -> pl.Series:
        """Give each of these rows, of the query table or of the rule table, as one line of text."""
        if "antecedent" not in rows:
            return _lines(self.items(rows))
        antecedents, consequents = self.sides(rows)
        return self.abridged(_lines(antecedents), rows) + " => " + _lines(consequents)

    def are_in_words(self, rows: pl.DataFrame) -> Mask:
        """Tell for each of these rows of the query table whether a kind has words for all that the query says."""
        lacks_words = [self.label(each.atom) == format_formula(each.atom) for each in self._document.atoms]
        has_formula = Lists.from_column(rows["atoms"]).holds_any(np.array(lacks_words, np.bool_))
        are_in_words = rows["atoms"].is_not_null().to_numpy() & ~has_formula
        whole = self._whole_labels(rows)
        if whole is not None:
            are_in_words |= whole.is_not_null().to_numpy()
        return np.asarray(are_in_words)

    def _whole_labels(self, rows: pl.DataFrame) -> pl.Series | None:
        """Give the labels of the first kind that has words for whole queries."""
        of_kinds = (kind.query_labels(rows) for kind in self._kinds)
        return next((labels for labels in of_kinds if labels is not None), None)

    @cached_property
    def _label_of_atom(self) -> pl.Series:
        return pl.Series([self.label(declared.atom) for declared in self._document.atoms], dtype=pl.String)

    def _atom_labels(self, rows: pl.DataFrame) -> pl.Series:
        labels = self._label_of_atom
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
        labels = self._atom_labels(relations.to_column().to_frame("atoms"))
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
    sides = Words(document).sides(rows)
    figures = _figures(with_sequential_lifts(document, rows).drop(*SIDES, "quantifiers"))
    shown = pl.DataFrame([*sides, *figures])
    return _with_referential(document, shown, document.query_table["referential"].gather(rows["antecedent"]))


def texts(document: Document, rows: pl.DataFrame) -> pl.Series:
    """Give each of these rows, of the query table or of the rule table, as one line of text."""
    return Words(document).texts(rows)


def _lines(labels: pl.Series) -> pl.Series:
    return labels.list.join(", ").replace("", "true")


def _figures(rows: pl.DataFrame) -> list[pl.Series]:
    """Give the standard figures, then each named measure, then the other columns that hold any value."""
    columns = [rows[name] for name in _FIGURES if name in rows]
    taken_names = {*rows.columns, *SIDES, "items", "referential", "group"}
    for name in measure_names(rows):
        heading = f"measure:{name}" if name in taken_names else name
        columns.append(measure_column(rows, name).alias(heading))
    others = rows.drop(*_FIGURES, "measures", strict=False)
    return columns + [column for column in others if has_values(column)]


def _with_referential(document: Document, shown: pl.DataFrame, referential_rows: pl.Series) -> pl.DataFrame:
    """Add each row's referential, if the document has several, and as `group` the referential's label."""
    if len(document.referentials) < 2:
        return shown
    ids = pl.Series([referential.id for referential in document.referentials])
    shown = shown.with_columns(referential=ids.gather(referential_rows))
    labels = pl.Series([referential.label for referential in document.referentials], dtype=pl.String)
    return shown.with_columns(group=labels.gather(referential_rows)) if has_values(labels) else shown
