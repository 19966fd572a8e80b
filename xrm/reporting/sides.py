"""The sides of a listing's results: their text, their figures, and the names by which a filter finds a side."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from xrm.base.lists import Lists, Rows, flattened, nested
from xrm.figures.intervals import floats
from xrm.formats.common.cells import joined
from xrm.kinds import kinds_in
from xrm.kinds.horn import HornKind
from xrm.kinds.object_identity import are_all_distinct
from xrm.kinds.readable import Words
from xrm.kinds.sequences import with_sequels_as_consequents
from xrm.logic.formulas import Atom, Constant, Formula, Term, Variable, free_variables, leaves
from xrm.logic.printing import format_formula, format_name
from xrm.model.document import Document
from xrm.model.tables import SIDES
from xrm.reporting.packing import Content, packed_codes, packed_floats, packed_json, packed_lists


class _Atoms(NamedTuple):
    """Distinct atoms, and a list of positions among the atoms for each side, one side after another."""

    formulas: list[Formula]
    lists: Lists


def sides_of_rules(document: Document, rows: Rows) -> Content:
    """Describe the antecedent and the consequent of these rows of the rule table."""
    rules = document.rule_table[rows]
    sides = [document.query_table[rules[side]] for side in SIDES]
    # As in `filter`, a sequential rule's consequent mentions only the items that follow the antecedent.
    searched = with_sequels_as_consequents(document)
    searched_sides = [searched.query_table[searched.rule_table[side].gather(rows)] for side in SIDES]
    content = _described(document, sides, Words(document).sides(rules), _atoms(searched, pl.concat(searched_sides)))
    if any(isinstance(kind, HornKind) for kind in kinds_in(document)):
        is_all_distinct = are_all_distinct(document, document.antecedents[rows], document.consequents[rows])
        content["isAllDistinct"] = packed_codes(is_all_distinct)
    return content


def sides_of_queries(document: Document, rows: Rows) -> Content:
    """Describe these rows of the query table. A query is its own one side."""
    queries = document.query_table[rows]
    return _described(document, [queries], [Words(document).items(queries)], _atoms(document, queries))


def _described(
    document: Document, sides: Sequence[pl.DataFrame], side_labels: Sequence[pl.Series], atoms: _Atoms
) -> Content:
    """Give each side as lists of codes. Only each distinct label and each distinct atom is looked at in Python."""
    words = Words(document)
    labels, label_lists = _coded(pl.concat([each.cast(pl.List(pl.String)) for each in side_labels]))
    height = sides[0].height
    parts = [np.arange(height) + position * height for position in range(len(sides))]
    return {
        "labels": packed_json(labels.to_list()),
        "csvLabels": packed_json(joined(_singletons(labels)).to_list()),
        "atoms": packed_json([_atom_content(words, formula) for formula in atoms.formulas]),
        "referentials": packed_codes(sides[0]["referential"].to_numpy()),
        "sides": [
            {
                "labels": packed_lists(label_lists.gather(part)),
                "atoms": packed_lists(atoms.lists.gather(part)),
                "isInWords": packed_codes(words.are_in_words(queries)),
                "counts": packed_floats(floats(queries["count"])),
                "supports": packed_floats(floats(queries["support"])),
            }
            for queries, part in zip(sides, parts, strict=True)
        ],
    }


def _singletons(values: pl.Series) -> pl.Series:
    return nested(values, np.ones(len(values), np.int64))


def _coded(lists: pl.Series) -> tuple[pl.Series, Lists]:
    """Give the distinct texts in a column of lists, and the lists with each text's position in the text's place."""
    texts, lengths = flattened(lists)
    distinct = texts.unique(maintain_order=True)
    codes = texts.cast(pl.Enum(distinct)).to_physical().to_numpy()
    return distinct, Lists.from_lengths(lengths, codes)


def _atoms(document: Document, queries: pl.DataFrame) -> _Atoms:
    """Give the atoms that the queries use, and each query's list of atoms. A query in the full form is one atom."""
    formulas: list[Formula] = [declared.atom for declared in document.atoms]
    atom_rows = queries["atoms"]
    if document.query_formulas:
        row_by_id = {id: row for row, id in enumerate(document.query_formulas, len(formulas))}
        formulas += document.query_formulas.values()
        stand_ins = queries["id"].replace_strict(row_by_id, default=0, return_dtype=pl.UInt32)
        atom_rows = atom_rows.zip_with(atom_rows.is_not_null(), _singletons(stand_ins))
    lists = Lists.from_column(atom_rows)
    used, codes = np.unique(lists.cells, return_inverse=True)
    return _Atoms([formulas[row] for row in used.tolist()], Lists.from_lengths(lists.lengths, codes))


def _atom_content(words: Words, formula: Formula) -> Content:
    mentions = [words.mentions(leaf) for leaf in leaves(formula) if isinstance(leaf, Atom)]
    logic = format_formula(formula, symbols=True)
    content: Content = {
        "names": sorted(set[str]().union(*mentions)),
        "logic": logic if isinstance(formula, Atom) else f"({logic})",
        "variables": sorted(map(format_name, free_variables(formula))),
    }
    if isinstance(formula, Atom):
        content["symbol"] = formula.symbol
        content["terms"] = [_term_content(term) for term in formula.terms]
    return content


def _term_content(term: Term) -> Content | None:
    """Describe a variable or a constant, for a kind's picture. No picture draws a function."""
    match term:
        case Variable():
            return {"name": term.name, "isVariable": True}
        case Constant():
            return {"name": term.value, "isVariable": False}
    return None
