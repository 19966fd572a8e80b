"""The tables as people read them: references resolved, atoms as text, and no column that says nothing."""

from typing import TYPE_CHECKING

import polars as pl

from xrm.base.lists import flattened, nested
from xrm.kinds.episodes import episode_groups, episode_label
from xrm.logic.formulas import And, Atom, Constant, Formula, Variable
from xrm.logic.printing import format_formula
from xrm.model.tables import has_values, measure_column, measure_names

if TYPE_CHECKING:
    from xrm.model.document import Document

_FIGURES = ("support", "confidence", "lift", "count")


def label(formula: Formula, groups: dict[str, list[tuple[str, str]]]) -> str | None:
    """Just `A` for item(t, "A") and near(x, f, "A"), an episode's parts in words, and otherwise the text notation."""
    match formula:
        case Atom("item", (Variable("t", None), Constant(name, None, False))):
            return name
        case Atom("near", (Variable("x", None), Variable("f", None), Constant(name, None, False))):
            return name
    in_words = episode_label(formula, groups)
    return format_formula(formula) if in_words is None else in_words or None


def queries(document: "Document", rows: pl.DataFrame) -> pl.DataFrame:
    """Rows of the query table, readably."""
    shown = pl.DataFrame([_items(document, rows).alias("items"), *_figures(rows.drop("atoms", "referential"))])
    return _with_referential(document, shown, rows["referential"])


def rules(document: "Document", rows: pl.DataFrame) -> pl.DataFrame:
    """Rows of the rule table, readably."""
    sides = document.query_table.select("id", "atoms", "referential")
    columns = [_items(document, sides[rows[side]]).alias(side) for side in ("antecedent", "consequent")]
    shown = pl.DataFrame([*columns, *_figures(rows.drop("antecedent", "consequent", "quantifiers"))])
    return _with_referential(document, shown, sides["referential"].gather(rows["antecedent"]))


def texts(document: "Document", rows: pl.DataFrame) -> pl.Series:
    """Rows of either table, each as one line of text."""
    if "antecedent" not in rows:
        return _items(document, rows).list.join(", ").replace("", "true")
    sides = document.query_table.select("id", "atoms")
    return texts(document, sides[rows["antecedent"]]) + " => " + texts(document, sides[rows["consequent"]])


def _items(document: "Document", rows: pl.DataFrame) -> pl.Series:
    groups = episode_groups(document)
    labels = pl.Series([label(declared.atom, groups) for declared in document.atoms], dtype=pl.String)
    atoms, lengths = flattened(rows["atoms"])
    items, is_short = nested(labels.gather(atoms), lengths), rows["atoms"].is_not_null()
    items = items.list.drop_nulls() if labels.has_nulls() else items
    if is_short.all():
        return items
    ids = rows["id"].filter(~is_short).unique()
    formulas = map(document.query_formulas.__getitem__, ids)
    conjuncts = [
        [label(part, groups) for part in (each.operands if isinstance(each, And) else [each])] for each in formulas
    ]
    full = pl.DataFrame({"id": ids, "items": pl.Series(conjuncts, dtype=items.dtype).list.drop_nulls()})
    return items.zip_with(is_short, rows.join(full, on="id", how="left", maintain_order="left")["items"])


def _figures(rows: pl.DataFrame) -> list[pl.Series]:
    columns = [rows[name] for name in _FIGURES if name in rows]
    others = [column for column in rows.drop(*_FIGURES, "measures", strict=False) if has_values(column)]
    for name in measure_names(rows):
        is_taken = name in (*rows.columns, "items", "antecedent", "consequent", "referential")
        columns.append(measure_column(rows, name).alias(f"measure:{name}" if is_taken else name))
    return columns + others


def _with_referential(document: "Document", shown: pl.DataFrame, referential: pl.Series) -> pl.DataFrame:
    if len(document.referentials) < 2:
        return shown
    return shown.with_columns(referential=pl.Series([each.id for each in document.referentials]).gather(referential))
