"""Several documents that share their declarations' meaning, as one with all their referentials."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from xrm.base.lists import flattened, nested
from xrm.logic.formulas import Atom, Formula, Truth
from xrm.model.declarations import DeclaredAtom
from xrm.model.document import Document


def renumbered(lists: pl.Series, numbers: Sequence[int] | np.ndarray) -> pl.Series:
    """The column `atoms`, with each atom's new row."""
    cells, lengths = flattened(lists)
    found = nested(pl.Series("atoms", np.asarray(numbers, np.uint32)[cells.to_numpy()]), lengths)
    return pl.select(pl.when(lists.is_not_null()).then(found)).to_series() if lists.has_nulls() else found


def side_by_side(documents: Sequence[Document]) -> Document:
    """Each must have one referential, and views in full form. Referentials, atoms and queries get new ids."""
    if len(documents) < 2:
        return documents[0] if documents else Document()
    atoms, queries, rules, formulas, rows = dict[Atom | Truth, int](), [], [], dict[str, Formula](), 0
    for number, document in enumerate(documents):
        table, numbers = document.query_table, [atoms.setdefault(each.atom, len(atoms)) for each in document.atoms]
        queries.append(table.drop("id").with_columns(renumbered(table["atoms"], numbers), referential=number))
        rules.append(document.rule_table.with_columns(pl.col("antecedent", "consequent") + rows))
        formulas |= {
            f"q{rows + row + 1}": document.query_formulas[table["id"][row]]
            for row in table["atoms"].is_null().arg_true()
        }
        rows += table.height
    named = [(f"r{number}", document) for number, document in enumerate(documents, 1)]
    return Document(
        predicates=tuple(dict.fromkeys(each for document in documents for each in document.predicates)),
        atoms=tuple(DeclaredAtom(f"a{row + 1}", atom) for atom, row in atoms.items()),
        views=tuple(dict.fromkeys(each for document in documents for each in document.views)),
        referentials=tuple(replace(document.referentials[0], id=id) for id, document in named),
        minsups=tuple(replace(each, referential=id) for id, document in named for each in document.minsups),
        minconfs=tuple(replace(each, referential=id) for id, document in named for each in document.minconfs),
        query_table=pl.concat(queries),
        rule_table=pl.concat(rules),
        query_formulas=formulas,
    )
