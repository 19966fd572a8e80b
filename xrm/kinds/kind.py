"""What every kind of result says about its documents."""

from collections.abc import Callable
from typing import Any, ClassVar, TypeAlias

import polars as pl

from xrm.logic.formulas import Atom, Constant, Formula, subterms
from xrm.logic.printing import format_formula
from xrm.model.declarations import Referential
from xrm.model.document import Document
from xrm.model.predictors import Predictor

Drawing: TypeAlias = dict[str, Any]
"""Data for the HTML report, under the names by which the kind's script knows the data."""


class Kind:
    """One document, seen as a result of one kind. The defaults suit any first-order query.

    A kind is recognised by structure: the predicates, the views, the referential and the shape of the atoms. An
    algorithm's name in the provenance, or a predicate's name alone, proves nothing, since anyone can use the name.
    """

    miner: ClassVar[str | None] = None
    """The miner whose `facts`, `reading` and `applier` serve this kind, whichever tool wrote the document."""
    needed_parameters: ClassVar[tuple[str, ...]] = ()
    """The parameters without which the miner cannot turn its input into the facts that the document is about."""
    lists_queries_beside_rules: ClassVar[bool] = False
    """Whether the queries are results of their own, which a summary shows even where there are rules."""
    script: ClassVar[str | None] = None
    """The JavaScript file in this folder that draws the kind's drawings in a report."""

    def __init__(self, document: Document) -> None:
        self.document = document

    def recognises(self, referential: Referential) -> bool:
        """Tell whether the results over this referential are of this kind."""
        raise NotImplementedError

    # How results are named and shown

    def nouns(self) -> tuple[str, str]:
        """Give the words for one query and for several."""
        return "query", "queries"

    def individual_nouns(self) -> tuple[str, str]:
        """Give the words for one of the individuals that are counted, and for several."""
        return "case", "cases"

    def label(self, formula: Formula) -> str | None:
        """Put an atom in words. None leaves the atom to the text notation."""
        return None

    def query_labels(self, queries: pl.DataFrame) -> pl.Series | None:
        """Put rows of the query table in words, where a label needs several atoms. Null leaves a row to `label`."""
        return None

    def remarks(self) -> list[str]:
        """Say what holds for all the results and is in none of their labels."""
        return []

    def referential_name(self, referential: Referential) -> str | None:
        """Name a referential that has no label, in words that say more than its id."""
        return None

    def predictor_name(self, predictor: Predictor) -> str | None:
        """Name a decision list or a weighted model, in words that say more than its id."""
        return None

    def notes_on_data(self) -> list[str]:
        """Give sentences for the top of a report, on how the results were counted."""
        return []

    def glossary(self) -> list[tuple[str, str]]:
        """Give a report examples of the kind's labels, each with its meaning."""
        return []

    def hides(self, formula: Formula) -> bool:
        """Tell whether an atom is left out of a list of labels, because the other labels imply the atom."""
        return False

    def mentions(self, atom: Atom) -> set[str] | None:
        """Give the names by which a filter finds an atom, or None if the `plain_mentions` are all."""
        return None

    def implied_views(self) -> set[str]:
        """Give the views that the labels already explain, which a report need not define."""
        return set()

    def document_drawing(self) -> Drawing:
        """Give what a report's pictures need to know of the whole document."""
        return {}

    def data_drawing(self, apply: Callable[..., pl.DataFrame]) -> Drawing:
        """Give a view that a report draws from new data. `apply` runs the applier on the data, with given options."""
        return {}

    # How results are measured

    def query_measures(self) -> dict[str, Callable[[], pl.Series]]:
        """Name the kind's own measures of queries, each with a function that gives a value for every query.

        The first measure ranks a listing for which no measure is asked for.
        """
        return {}

    def lengths(self, referential: Referential, atom_counts: pl.Series) -> pl.Series | None:
        """Give the lengths of queries with these numbers of atoms, or None if a length is the number of atoms."""
        return None

    # How results are read from data, and applied

    def stated_parameters(self) -> dict[str, str]:
        """Give the miner's parameters that the document's logic states, for a provenance that lacks any."""
        return {}


def constants_in(atom: Atom) -> list[str]:
    """Give the constants of an atom in order, with the constants inside functions."""
    return [term.value for term in subterms(atom.terms) if isinstance(term, Constant)]


def plain_mentions(atom: Atom) -> set[str]:
    """Give the names by which a filter finds any atom: the constants, the predicate, and the atom as text."""
    return {*constants_in(atom), atom.symbol, format_formula(atom)}
