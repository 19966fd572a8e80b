"""The short form and the full form of queries. Changing between them changes no meaning."""

from collections.abc import Collection
from dataclasses import replace
from typing import Literal

import polars as pl

from xrm.errors import InputError
from xrm.logic.formulas import Formula, Truth, conjunction
from xrm.logic.rewriting import closed_over, conjuncts
from xrm.model.builder import DocumentBuilder
from xrm.model.declarations import AtomRefs, View
from xrm.model.document import Document


def in_form(document: Document, form: Literal["short", "full"]) -> Document:
    """Write a document's queries in the short form or in the full form. The meaning stays the same.

    Args:
        document: The document.
        form: "full" for a formula in every query, or "short" for a list of atoms wherever a query is a conjunction.

    Returns:
        A copy of the document in that form.

    Example:
        >>> doc = xrm.read("examples/baskets.xrm")
        >>> len(xrm.in_form(doc, "full").query_formulas) == doc.query_table.height
        True
    """
    if form not in ("short", "full"):
        raise InputError(f"a form is 'short' or 'full', not {form!r}")
    return _in_full(document) if form == "full" else _in_short(document)


def _in_full(document: Document) -> Document:
    atoms = [declared.atom for declared in document.atoms]
    individuals = [set(document.individuals(referential)) for referential in document.referentials]
    formulas = dict(document.query_formulas)
    short_queries = document.query_table.select("id", "atoms", "referential").drop_nulls()
    for id, atom_rows, referential in short_queries.iter_rows():
        formulas[id] = closed_over(conjunction(atoms[row] for row in atom_rows), individuals[referential])
    return replace(
        document,
        atoms=(),
        views=tuple(replace(view, query=document.formula_of(view.query)) for view in document.views),
        loose_queries=tuple(map(document.formula_of, document.loose_queries)),
        query_table=document.query_table.with_columns(atoms=None),
        query_formulas=formulas,
    )


def _in_short(document: Document) -> Document:
    builder = DocumentBuilder(document)
    table = document.query_table
    formulas = document.query_formulas
    if formulas:
        individuals = [document.individuals(referential) for referential in document.referentials]
        shortened = [
            _atom_rows(builder, formulas[id], individuals[referential]) if id in formulas else None
            for id, referential in table.select("id", "referential").iter_rows()
        ]
        table = table.with_columns(atoms=pl.coalesce("atoms", pl.Series(shortened, dtype=pl.List(pl.UInt32))))
    views = tuple(_short_view(builder, view) for view in document.views)
    still_full = table.filter(pl.col("atoms").is_null())["id"]
    return builder.build(views=views, query_table=table, query_formulas={id: formulas[id] for id in still_full})


def _short_view(builder: DocumentBuilder, view: View) -> View:
    if isinstance(view.query, AtomRefs):
        return view
    rows = _atom_rows(builder, view.query, view.variables)
    if rows is None:
        return view
    return replace(view, query=AtomRefs(tuple(map(builder.atom_id, rows))))


def _atom_rows(builder: DocumentBuilder, formula: Formula, kept: Collection[str]) -> list[int] | None:
    """Declare the atoms of a conjunction and give their rows; or give None if the short form cannot say the formula."""
    atoms = conjuncts(formula, kept)
    if atoms is None:
        return None
    return builder.add_atoms(atom for atom in atoms if atom != Truth(True))
