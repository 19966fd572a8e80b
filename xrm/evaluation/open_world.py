"""What a Horn rule's individuals say if the graph is incomplete, so that a missing fact need not be false."""

from typing import TYPE_CHECKING, NamedTuple

import polars as pl

from xrm.kinds.horn import FUNCTIONAL_POSITION, HornKind, graph_terms
from xrm.logic.formulas import COMPARISONS, Atom, Variable
from xrm.model.document import Document
from xrm.model.tables import measure_column

if TYPE_CHECKING:
    from xrm.sql.engine import Engine

_ENDS = ("subject", "object")


class OpenWorld(NamedTuple):
    """A Horn rule's figures on a graph, and the individuals that PCA confidence does not hold against the rule."""

    unknown: pl.DataFrame
    figures: dict[str, float | None]


def open_world(
    document: Document, row: int, engine: "Engine", supporting: pl.DataFrame, contradicting: pl.DataFrame
) -> OpenWorld | None:
    """Work out head coverage and both confidences from a rule's individuals. Give None for any but a Horn rule."""
    referential = document.referentials[document.rule_referentials[row]]
    head = document.formula_at(int(document.consequents[row]))
    terms = graph_terms(head)
    if not isinstance(head, Atom) or terms is None or head.symbol in COMPARISONS:
        return None
    if not HornKind(document).recognises(referential):
        return None
    facts = engine.values(Atom(head.symbol, tuple(map(Variable, _ENDS))), _ENDS).drop("q")
    variables = [(term.name, holders) for term, holders in zip(terms, facts, strict=True) if isinstance(term, Variable)]
    if not variables:
        return None

    position = measure_column(document.rule_table.slice(row, 1), FUNCTIONAL_POSITION)[0]
    if position in (1, len(variables)):
        name, holders = variables[int(position) - 1]
    else:  # AMIE's choice: the end that comes nearer to determining the other end
        name, holders = max(variables, key=lambda variable: variable[1].n_unique())
    unknown = contradicting.filter(~pl.col(name).is_in(holders.implode()))
    body_size = supporting.height + contradicting.height
    sizes = {"head-coverage": facts.height, "confidence": body_size, "pca-confidence": body_size - unknown.height}
    return OpenWorld(unknown, {figure: supporting.height / size if size else None for figure, size in sizes.items()})
