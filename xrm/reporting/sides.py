"""The queries that a listing refers to: their text, their figures, and the names by which a filter finds them."""

import numpy as np
import polars as pl

from xrm.base.lists import Lists, Rows, flattened, nested
from xrm.figures.intervals import floats
from xrm.formats.common.cells import joined
from xrm.kinds.readable import Words
from xrm.logic.formulas import Atom, Constant, Formula, Variable, free_variables, leaves
from xrm.logic.printing import format_formula, format_name
from xrm.model.document import Document
from xrm.reporting.packing import Content, packed_codes, packed_floats, packed_json, packed_lists


def sides_content(document: Document, rows: Rows) -> Content:
    """Describe these rows of the query table. Only each distinct label and atom is looked at in Python."""
    queries = document.query_table[rows]
    words = Words(document)
    labels, label_lists = _coded(words.items(queries))
    formulas, atom_lists = _atoms(document, queries)
    return {
        "labels": packed_json(labels.to_list()),
        "csvLabels": packed_json(joined(_singletons(labels)).to_list()),
        "labelLists": packed_lists(label_lists),
        "atoms": packed_json([_atom_content(words, formula) for formula in formulas]),
        "atomLists": packed_lists(atom_lists),
        "counts": packed_floats(floats(queries["count"])),
        "supports": packed_floats(floats(queries["support"])),
        "referentials": packed_codes(queries["referential"].to_numpy()),
    }


def _singletons(values: pl.Series) -> pl.Series:
    return nested(values, np.ones(len(values), np.int64))


def _coded(lists: pl.Series) -> tuple[pl.Series, Lists]:
    """Give the distinct texts in a column of lists, and the lists with each text's position in its place."""
    texts, lengths = flattened(lists)
    distinct = texts.cast(pl.String).unique().sort()
    codes = texts.cast(pl.String).rank("dense").to_numpy() - 1
    return distinct, Lists.from_lengths(lengths, codes)


def _atoms(document: Document, queries: pl.DataFrame) -> tuple[list[Formula], Lists]:
    """Give the atoms that the queries use, and each query's list of them. A query in the full form is one atom."""
    formulas: list[Formula] = [declared.atom for declared in document.atoms]
    atom_rows = queries["atoms"]
    is_in_full = atom_rows.is_null()
    if is_in_full.any():
        stand_ins = len(formulas) + is_in_full.cum_sum().cast(pl.Int64) - 1
        formulas += [document.query_formulas[id] for id in queries["id"].filter(is_in_full)]
        atom_rows = atom_rows.zip_with(~is_in_full, _singletons(stand_ins.clip(0)).cast(atom_rows.dtype))
    lists = Lists.from_column(atom_rows)
    used, codes = np.unique(lists.cells, return_inverse=True)
    return [formulas[row] for row in used.tolist()], Lists.from_lengths(lists.lengths, codes)


def _atom_content(words: Words, formula: Formula) -> Content:
    mentions = [words.mentions(leaf) for leaf in leaves(formula) if isinstance(leaf, Atom)]
    logic = format_formula(formula, symbols=True)
    content: Content = {
        "names": sorted(set[str]().union(*mentions)),
        "logic": logic if isinstance(formula, Atom) else f"({logic})",
        "variables": sorted(map(format_name, free_variables(formula))),
        "isInWords": words.label(formula) != format_formula(formula),
    }
    if isinstance(formula, Atom):
        content["symbol"] = formula.symbol
        content["terms"] = [_term_content(term) for term in formula.terms]
    return content


def _term_content(term: object) -> Content | None:
    """Describe a variable or a constant, for a kind's picture. No picture draws a function."""
    match term:
        case Variable():
            return {"variable": term.name}
        case Constant():
            return {"constant": term.value}
    return None
