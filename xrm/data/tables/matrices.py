"""A sparse matrix of scipy's as baskets: a row for each basket, and a column for each item."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl

from xrm.base.lists import Lists
from xrm.base.messages import counted, quoted
from xrm.data.tables.cells import objects_as_text
from xrm.data.tables.sheet import CodedCells
from xrm.errors import InputError

MATRIX_NAME = "the matrix"


def matrix_cells(data: Any) -> CodedCells | None:
    """Read a sparse matrix, or a pair of such a matrix and its columns' names. Give None for any other data."""
    if _is_sparse(data):
        return _cells_of(data, None)
    if isinstance(data, tuple) and len(data) == 2 and _is_sparse(data[0]):
        return _cells_of(*data)
    return None


def _is_sparse(data: object) -> bool:
    return hasattr(data, "tocsr")


def _cells_of(matrix: Any, names: object) -> CodedCells:
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise InputError(f"{MATRIX_NAME} must have rows and columns, and hold real numbers or booleans")
    items = _item_names(names, matrix.shape[1])
    rows = matrix.tocsr()
    entries = Lists(rows.indptr.astype(np.int64), rows.indices[: rows.nnz].astype(np.uint32))
    amounts = rows.data[: rows.nnz]
    faults = np.flatnonzero(~(amounts >= 0))
    if len(faults):
        place = f"row {entries.owners[faults[0]]}, column {entries.cells[faults[0]]} (from 0)"
        raise InputError(f"{MATRIX_NAME}, {place}: {amounts[faults[0]]} is not an amount of 0 or more")
    return CodedCells.of_used(items, entries.keeping_cells(amounts > 0))


def _item_names(names: object, columns: int) -> pl.Series:
    """Spell the given names, or else the columns' numbers from 0."""
    if names is None:
        return pl.int_range(columns, eager=True).cast(pl.String)
    if isinstance(names, str | bytes | set | frozenset | dict) or not isinstance(names, Iterable):
        raise InputError(
            f"the item names of {MATRIX_NAME} are a list in its columns' order, not {type(names).__name__}"
        )
    items = objects_as_text(list(names)).fill_null("").str.strip_chars()
    if len(items) != columns:
        raise InputError(f"{MATRIX_NAME} has {counted(columns, 'column')}, but {counted(len(items), 'item name')}")
    if "" in items:
        raise InputError(f"{MATRIX_NAME}: column {items.index_of('')} (from 0) has an empty name")
    repeated = items.filter(items.is_duplicated())
    if len(repeated):
        raise InputError(f"{MATRIX_NAME}: several columns are called {quoted(repeated[0])}")
    return items
