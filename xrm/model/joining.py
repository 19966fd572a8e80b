"""Several documents that share their declarations' meaning, as one with all their referentials."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from xrm.base.lists import Lists
from xrm.logic.formulas import Formula
from xrm.model.builder import DocumentBuilder
from xrm.model.completeness import Completeness
from xrm.model.declarations import Threshold
from xrm.model.document import Document


def renumbered(lists: pl.Series, numbers: Sequence[int] | np.ndarray) -> pl.Series:
    """Give the column `atoms` with each atom's new row, which is `numbers[row]`. A null stays null."""
    column = Lists.from_column(lists).renumbered(np.asarray(numbers, np.uint32)).to_column().alias("atoms")
    if not lists.has_nulls():
        return column
    return pl.select(pl.when(lists.is_not_null()).then(column)).to_series()


def side_by_side(documents: Sequence[Document]) -> Document:
    """Join documents that each have one referential, and views in the full form.

    Atoms and queries get new ids, and so do the referentials if any two have one id. Thresholds and claims of
    completeness are kept, each for its own referential.
    """
    if not documents:
        return Document()
    if len(documents) == 1:
        return documents[0]
    builder = DocumentBuilder()
    minsups: list[Threshold] = []
    minconfs: list[Threshold] = []
    claims: list[Completeness] = []
    query_tables = []
    rule_tables = []
    formulas: dict[str, Formula] = {}
    earlier_queries = 0
    have_own_ids = len({document.referentials[0].id for document in documents}) == len(documents)
    for number, document in enumerate(documents, 1):
        builder.add_predicates(document.predicates)
        builder.add_views(document.views)
        id = document.referentials[0].id if have_own_ids else f"r{number}"
        referential = builder.add_referential(replace(document.referentials[0], id=id))
        minsups += [replace(threshold, referential=id) for threshold in document.minsups]
        minconfs += [replace(threshold, referential=id) for threshold in document.minconfs]
        claims += [replace(claim, referential=id) for claim in document.completeness]

        queries = document.query_table
        atom_rows = builder.add_atoms(declared.atom for declared in document.atoms)
        atoms = renumbered(queries["atoms"], atom_rows)
        # Without the column `id`, the new document names its queries q1, q2, ...
        query_tables.append(queries.drop("id").with_columns(atoms, referential=referential))
        for row in queries["atoms"].is_null().arg_true():
            formulas[f"q{earlier_queries + row + 1}"] = document.query_formulas[queries["id"][row]]
        rule_tables.append(document.rule_table.with_columns(pl.col("antecedent", "consequent") + earlier_queries))
        earlier_queries += queries.height
    return builder.build(
        minsups=minsups,
        minconfs=minconfs,
        completeness=tuple(claims),
        query_table=pl.concat(query_tables),
        rule_table=pl.concat(rule_tables),
        query_formulas=formulas,
    )
