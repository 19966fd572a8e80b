"""The kinds of result, a file for each. To add one, subclass `Kind` and list the subclass in `KINDS`."""

from collections.abc import Sequence

import polars as pl

from xrm.kinds.cases import CaseKind
from xrm.kinds.episodes import EpisodeKind
from xrm.kinds.horn import HornKind
from xrm.kinds.itemsets import ItemsetKind
from xrm.kinds.kind import Kind
from xrm.kinds.queries import QueryKind
from xrm.kinds.sequences import SequenceKind
from xrm.kinds.windows import WindowKind
from xrm.model.declarations import Referential
from xrm.model.document import Document

KINDS: tuple[type[Kind], ...] = (EpisodeKind, SequenceKind, WindowKind, ItemsetKind, CaseKind, HornKind, QueryKind)
"""A referential is of the first kind that recognises the referential. The last kind recognises all."""


def kinds_in(document: Document, referentials: Sequence[Referential] | None = None) -> list[Kind]:
    """Give the distinct kinds of these referentials, by default of all. A merged document can have several."""
    return list(dict.fromkeys(_kind_of_each(document, referentials)))


def kind_of(document: Document, referentials: Sequence[Referential] | None = None) -> Kind:
    """Give the one kind that these referentials, by default all, have in common; or else plain queries."""
    kinds = kinds_in(document, referentials)
    return kinds[0] if len(kinds) == 1 else QueryKind(document)


def query_lengths(document: Document) -> pl.Series:
    """Give each query's length, as the query's kind measures length. A query in the full form has none."""
    atom_counts = document.query_table["atoms"].list.len().cast(pl.Int64)
    lengths = atom_counts
    for row, kind in enumerate(_kind_of_each(document)):
        measured = kind.lengths(document.referentials[row], atom_counts)
        if measured is not None:
            lengths = measured.zip_with(document.query_table["referential"] == row, lengths)
    return lengths


def _kind_of_each(document: Document, referentials: Sequence[Referential] | None = None) -> list[Kind]:
    candidates = [kind(document) for kind in KINDS]
    asked = document.referentials if referentials is None else referentials
    return [next(kind for kind in candidates if kind.recognises(referential)) for referential in asked]
