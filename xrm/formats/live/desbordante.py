"""Desbordante's FDs, approximate FDs, keys and inclusions, read from the objects."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from xrm.base.front_end import option
from xrm.base.messages import counted
from xrm.base.unused import refuse_unused
from xrm.formats.common.inputs import Input
from xrm.formats.live.sides import shown
from xrm.formats.profilers.assembling import Columns, Found, document_of
from xrm.formats.profilers.tables import ProfiledTable, symbol_of
from xrm.model.document import Document

_KINDS = ("FD", "AFD", "UCC", "IND")
_GETTERS = ("get_fds", "get_uccs", "get_inds")
_TRUE_DECIMALS = 15  # Desbordante works out some errors as 1 - x, which leaves noise in the sixteenth decimal.
_ROUND_DECIMALS = 6  # An error such as 0.25, with no more decimals than this, has not been cut off.


def recognises(results: object) -> bool:
    """Tell whether this is one of Desbordante's objects, or a collection that starts with one."""
    if isinstance(results, list | tuple | set | frozenset):
        return _is_desbordantes(next(iter(results), None))
    return _is_desbordantes(results)


def read(source: Input, results: Any) -> Document:
    """Read the results, or take the results from an algorithm that has run."""
    options = source.options
    unused = {"header": options.header, "separator": options.separator}
    refuse_unused(unused, "on Desbordante's objects, which hold the names of their columns")
    tables = _Tables(source)
    found = [_result(source, each, tables) for each in _listed(results)]
    return document_of(source, found, [], missing_in_inclusions="equal")


def _is_desbordantes(value: object) -> bool:
    return type(value).__module__.partition(".")[0] == "desbordante"


def _listed(results: Any) -> list[Any]:
    if isinstance(results, set | frozenset):
        return sorted(results, key=str)
    if isinstance(results, list | tuple):
        return list(results)
    for getter in _GETTERS:
        if hasattr(results, getter):
            return list(getattr(results, getter)())
    return [results]


class _Tables:
    """Makes a table of each of Desbordante's schemas. The tables that the user gives supply the predicates' names."""

    def __init__(self, source: Input) -> None:
        self._source = source
        self._symbols = [symbol_of(path) for path in source.options.table]
        self._made: dict[tuple[str, tuple[str, ...], int], ProfiledTable] = {}

    def table(self, schemas: Sequence[tuple[str, list[str]]], number: int = 0) -> ProfiledTable:
        """Give one of the tables that an algorithm loaded. A schema is a table's name and its columns' names."""
        name, columns = schemas[number]
        key = (name, tuple(columns), number)
        if key not in self._made:
            table = ProfiledTable.named(name, columns)
            self._made[key] = replace(table, symbol=self._symbol(table, number, len(schemas)))
        return self._made[key]

    def _symbol(self, table: ProfiledTable, number: int, loaded: int) -> str:
        if not self._symbols or table.symbol in self._symbols:
            return table.symbol
        if len(self._symbols) != loaded:
            cause = f"Desbordante loaded {counted(loaded, 'table')}, and {option('table')} names {len(self._symbols)}"
            raise self._source.error(f"{cause}. Name each table, in Desbordante's order")
        return self._symbols[number]


def _result(source: Input, result: Any, tables: _Tables) -> Found:
    kind = type(result).__name__
    if not _is_desbordantes(result) or kind not in _KINDS:
        raise source.error(f"xrm reads Desbordante's FDs, keys (UCCs) and inclusions (INDs), not {shown(result)}")
    # Only the state that an object is pickled with names the object's tables and all their columns.
    state = result.__getstate__()
    if not isinstance(state, tuple):
        raise source.error(f"this release of Desbordante hides the table. Print the results, and add {option('table')}")
    if kind == "IND":
        _, _, schemas, *_ = state
        sides = result.get_lhs(), result.get_rhs()
        left, right = (Columns(tables.table(schemas, side.table_index), tuple(side.column_indices)) for side in sides)
        return Found("inclusion", left, right, _without_noise(result.get_error()))
    table = tables.table([state[0]])
    if kind == "UCC":
        if not result.indices:
            raise source.error("XRM has no key without columns")
        return Found("key", Columns(table, tuple(result.indices)))
    error = _without_noise(result.get_threshold()) if kind == "AFD" else 0.0
    return Found("fd", Columns(table, tuple(result.lhs_indices)), Columns(table, (result.rhs_index,)), error)


def _without_noise(error: float) -> float:
    """Give a share that the true error does not exceed, and that any higher error of the same table does."""
    rounded = round(error, _TRUE_DECIMALS)
    if rounded == round(error, _ROUND_DECIMALS):
        return rounded
    return round(rounded + 10.0**-_TRUE_DECIMALS, _TRUE_DECIMALS)
