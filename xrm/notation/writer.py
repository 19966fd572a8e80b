"""Whole documents as the text notation, with their figures in comments."""

import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from xrm.base.lists import flattened, nested
from xrm.logic.formulas import Formula, conjunction, free_variables
from xrm.logic.printing import format_formula, format_name
from xrm.logic.rewriting import closed_over
from xrm.model.document import Document
from xrm.model.shapes import all_atoms

_PLAIN_ID = "[A-Za-z0-9_-]+"


def format_document(document: Document, *, symbols: bool = False) -> str:
    """Spell a document in the text notation, with its figures as comments.

    Args:
        document: The document.
        symbols: Whether to write ∀ ∃ ¬ ∧ ∨ → ↔ in place of words.

    Returns:
        The text, which `xrm.parse` and `xrm.count` read.

    Example:
        >>> doc = xrm.read("examples/baskets.xrm")
        >>> xrm.parse(xrm.format_document(doc)).rules.height == doc.rules.height
        True
    """
    return "".join(line + "\n" for line in _statements(document, symbols))


def _statements(document: Document, symbols: bool) -> Iterator[str]:
    def text(formula: Formula) -> str:
        return format_formula(formula, symbols=symbols)

    def names(each: tuple[str, ...]) -> str:
        return ", ".join(map(format_name, each))

    def thresholds(referential: str | None) -> Iterator[str]:
        for tag, stated in ("minsup", document.minsups), ("minconf", document.minconfs):
            yield from (f"{tag} {each.value}" for each in stated if each.referential == referential)

    for predicate in document.predicates:
        if predicate.attributes:
            yield f"table {format_name(predicate.symbol)}({names(predicate.attributes)})"
    defined, determines, implies = ("←", "→", "⇒") if symbols else (":-", "->", "=>")
    for view in document.views:
        body = text(document.formula_of(view.query))
        yield f"view {format_name(view.symbol)}({names(view.variables)}) {defined} {body}"
    yield from (f"fact {text(fact)}" for fact in document.facts)
    for fd in document.dependencies:
        sides = f"{names(fd.determinants)} {determines} {names(fd.dependents)}"
        yield f"fd {_label(fd.id)}{format_name(fd.symbol)}({sides})"
    yield from (f"constraint {_label(each.id)}{text(each.formula)}" for each in document.constraints)
    yield from thresholds(None)
    queries = document.query_table
    texts = _query_texts(document, symbols)
    for number, referential in enumerate(document.referentials):
        target = f"({names(referential.variables)})" if referential.view is None else format_name(referential.view)
        id = None if referential.id == (referential.view or "_".join(referential.variables)) else referential.id
        counting = "" if referential.counting == "distinct" else f" {referential.counting}"
        yield f"over {_label(id)}{target}{counting}" + (
            "" if referential.size is None else f"  # size {referential.size}"
        )
        yield from thresholds(referential.id)
        is_ours = queries["referential"] == number
        rows = (is_ours & ~queries["auxiliary"].fill_null(False)).arg_true()
        yield from _lines("query", queries[rows], texts.gather(rows))
        rules = document.rule_table.filter(is_ours.gather(document.rule_table["antecedent"]))
        yield from _lines(
            "rule", rules, texts.gather(rules["antecedent"]) + f" {implies} " + texts.gather(rules["consequent"])
        )


def _label(id: str | None) -> str:
    return "" if id is None else f"{id if re.fullmatch(_PLAIN_ID, id) else format_name(id)}: "


def _query_texts(document: Document, symbols: bool) -> pl.Series:
    """A query without existential variables is just its atoms, joined. Only the others are formatted one by one."""
    table, atoms = document.query_table, [each.atom for each in document.atoms]
    cells, lengths = flattened(table["atoms"])
    spellings = pl.Series([format_formula(atom, symbols=symbols) for atom in atoms], dtype=pl.String)
    texts = nested(spellings.gather(cells), lengths).list.join(" ∧ " if symbols else " and ").replace("", "true")
    rows = np.flatnonzero(~all_atoms(document, lambda atom, individuals: free_variables(atom) <= set(individuals)))
    formulas = (
        document.query_formulas[id]
        if members is None
        else closed_over(
            conjunction(atoms[n] for n in members), document.individuals(document.referentials[referential])
        )
        for id, members, referential in table[rows].select("id", "atoms", "referential").iter_rows()
    )
    return texts.scatter(rows, pl.Series([format_formula(each, symbols=symbols) for each in formulas], dtype=pl.String))


def _lines(keyword: str, rows: pl.DataFrame, texts: pl.Series) -> list[str]:
    odd = rows["id"].filter(~rows["id"].str.contains(f"^{_PLAIN_ID}$"))
    label = (pl.col("id") + ": ").replace(odd + ": ", list(map(_label, odd)))
    figures = [
        f"{name} "
        + (pl.col(name) if name == "count" else pl.col(name).round_sig_figs(10)).cast(pl.String).str.strip_suffix(".0")
        for name in ("count", "support", "confidence", "lift")
        if name in rows
    ]
    comment = "  # " + pl.concat_str(figures, separator=", ", ignore_nulls=True).replace("", None)
    return (
        rows.select(pl.concat_str(pl.lit(f"{keyword} "), label, pl.lit(texts), comment, ignore_nulls=True))
        .to_series()
        .to_list()
    )
