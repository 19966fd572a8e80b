"""The short form and the full form of queries. Changing between them changes no meaning."""

from collections.abc import Collection
from dataclasses import replace
from itertools import count
from typing import Literal

import polars as pl

from xrm.errors import InputError
from xrm.logic.formulas import Atom, Formula, Truth, conjunction
from xrm.logic.rewriting import closed_over, conjuncts
from xrm.model.declarations import AtomRefs, DeclaredAtom, Query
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
    individuals = [set(document.individuals(each)) for each in document.referentials]
    formulas = dict(document.query_formulas)
    for id, members, referential in document.query_table.select("id", "atoms", "referential").drop_nulls().iter_rows():
        formulas[id] = closed_over(conjunction(map(atoms.__getitem__, members)), individuals[referential])
    return replace(
        document,
        atoms=(),
        views=tuple(replace(view, query=document.formula_of(view.query)) for view in document.views),
        loose_queries=tuple(map(document.formula_of, document.loose_queries)),
        query_table=document.query_table.with_columns(atoms=None),
        query_formulas=formulas,
    )


def _in_short(document: Document) -> Document:
    declared = list(document.atoms)
    rows = {each.atom: row for row, each in enumerate(declared)}
    fresh_ids = (f"a{number}" for number in count(1) if f"a{number}" not in document.atoms_by_id)

    def row_of(atom: Atom | Truth) -> int:
        if atom not in rows:
            rows[atom] = len(declared)
            declared.append(DeclaredAtom(next(fresh_ids), atom))
        return rows[atom]

    def shortened(formula: Formula, kept: Collection[str]) -> list[int] | None:
        atoms = conjuncts(formula, kept)
        return None if atoms is None else [row_of(atom) for atom in atoms if atom != Truth(True)]

    def short_view(query: Query, kept: Collection[str]) -> Query:
        found = None if isinstance(query, AtomRefs) else shortened(query, kept)
        return query if found is None else AtomRefs(tuple(declared[row].id for row in found))

    table, formulas = document.query_table, document.query_formulas
    individuals = [document.individuals(each) for each in document.referentials]
    lists = [
        shortened(formulas[id], individuals[referential]) if id in formulas else None
        for id, referential in (table.select("id", "referential").iter_rows() if formulas else ())
    ]
    if formulas:
        table = table.with_columns(atoms=pl.coalesce("atoms", pl.Series(lists, dtype=pl.List(pl.UInt32))))
    views = tuple(replace(view, query=short_view(view.query, view.variables)) for view in document.views)
    still_full = {id: formulas[id] for id in table.filter(pl.col("atoms").is_null())["id"]}
    return replace(document, atoms=tuple(declared), views=views, query_table=table, query_formulas=still_full)
