"""What `verify` says beside its verdict. A note is not a problem: the document can still match."""

import logging

import numpy as np
import polars as pl

from xrm.base.lists import Rows, first_equal
from xrm.base.messages import counted, quoted
from xrm.kinds import readable
from xrm.logic.formulas import Formula
from xrm.model.document import Document

log = logging.getLogger("xrm")


def note_repeats(document: Document, name: str) -> None:
    """Say if the document with this name lists a rule or a query again, which inflates the number of its results."""
    if not document.query_table.height:
        return
    same_query = _first_equal_queries(document).astype(np.int64)
    sides = same_query[document.antecedents] * len(same_query) + same_query[document.consequents]
    _note_repeated(document, name, document.rule_table, sides, ("rule", "rules"))
    listed = document.query_table.filter(document.is_listed)
    _note_repeated(document, name, listed, same_query[document.is_listed], ("query", "queries"))


def _note_repeated(document: Document, name: str, table: pl.DataFrame, keys: Rows, noun: tuple[str, str]) -> None:
    column = pl.Series(keys)
    if column.n_unique() == len(column):
        return
    repeats = (~column.is_first_distinct()).arg_true()
    text = readable.texts(document, table.slice(repeats[0], 1))[0]
    log.warning(f"{name} repeats {counted(len(repeats), *noun)}: {quoted(text)} is listed more than once")


def _first_equal_queries(document: Document) -> Rows:
    """Give for each query the first query of its referential with the same atoms, or with the same formula."""
    numbers: dict[Formula, int] = {}
    atom_numbers = [numbers.setdefault(declared.atom, len(numbers)) for declared in document.atoms]
    formula_numbers = {id: numbers.setdefault(each, len(numbers)) for id, each in document.query_formulas.items()}
    keys = document.query_table.select(
        "referential",
        atoms=document.query_atoms.renumbered(np.array(atom_numbers, np.uint32)).as_sets().first_equal(),
        formula=pl.col("id").replace_strict(formula_numbers, default=-1, return_dtype=pl.Int64),
    )
    return first_equal(keys.to_struct())
