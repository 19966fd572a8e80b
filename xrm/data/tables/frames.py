"""Python objects as sheets: frames, and baskets in lists, mappings or series."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from contextlib import suppress
from itertools import chain, islice
from numbers import Number
from operator import itemgetter
from typing import Any, cast

import numpy as np
import polars as pl

from xrm.base.lists import Ints, nested
from xrm.base.messages import clipped, quoted
from xrm.base.threads import blocks, parallel_map
from xrm.data.tables import clues, naming
from xrm.data.tables.cells import kinds_of, objects_as_text
from xrm.data.tables.matrices import MATRIX_NAME, matrix_cells
from xrm.data.tables.sheet import CodedCells, FrameSheet
from xrm.errors import InputError

_KEY = "(key)"
_NAMELESS = "a matrix of zeros and ones has no item names; give a frame with named columns, or a sparse matrix"
_BASKET_CHARACTERS_SHOWN = 60  # enough to recognise a value by
_FLAG_TYPES = frozenset({bool, np.bool_})
_ITEMS_PER_BLOCK = 2**17  # fewer are numbered sooner than they are handed to a thread

# Guesses look only at the start of the data, since they run in Python.
_KEYS_SAMPLED = 100
_ROWS_SAMPLED = 40
_LENGTHS_SAMPLED = 50
_ITEMS_SAMPLED = 1000


def sheet_of(data: Any, name: str | None = None, *, are_texts_baskets: bool = False) -> FrameSheet:
    """Make a sheet of a frame, a matrix, records, a mapping of columns, or baskets."""
    frame = as_frame(data)
    if frame is not None:
        index_columns = frame.columns[frame.width - _index_levels(data) :]
        return FrameSheet(name or "the frame", frame, index_columns)
    coded = matrix_cells(data)
    if coded is not None:
        return _MatrixSheet(name or MATRIX_NAME, coded)
    if isinstance(data, np.ndarray) and not data.ndim:
        raise InputError(_NAMELESS)
    if not isinstance(data, Iterable) or isinstance(data, bytes):
        raise InputError(f"data is a path, a frame or an iterable of baskets, not {type(data).__name__}")

    rows = _as_list(data.values() if isinstance(data, Mapping) else data)
    keys = list(cast(Any, data).keys()) if isinstance(data, Mapping) or _index_levels(data) else None
    if rows and isinstance(rows[0], Mapping):
        return _sheet_of_records(name or "the records", rows, keys)
    if keys and isinstance(data, Mapping) and _are_columns(keys, rows):
        name = name or "the records"
        return FrameSheet(name, _frame_of_columns(name, dict(zip(keys, rows, strict=True))))
    if are_texts_baskets:
        rows = [[row] if isinstance(row, str) else row for row in rows]
    return ListSheet(name or "the baskets", rows, keys)


def _sheet_of_records(name: str, records: list[Any], keys: list[Any] | None) -> FrameSheet:
    """Make a sheet of mappings. `keys` are the keys under which the mappings came, if any."""
    if not keys:
        return FrameSheet(name, _frame_of_columns(name, _transposed(records)))
    columns = _transposed(records)
    # pandas' `to_dict` gives a mapping for each column, from row numbers to cells.
    are_row_numbers = all(str(field).isdecimal() and all(field in record for record in records) for field in columns)
    if are_row_numbers:
        cells_of_records = zip(*columns.values(), strict=True)
        return FrameSheet(name, _frame_of_columns(name, dict(zip(keys, cells_of_records, strict=False))))
    return FrameSheet(name, _frame_of_columns(name, columns | {_KEY: keys}), labels=[_KEY])


def _frame_of_columns(name: str, columns: Mapping[Any, Iterable[Any]]) -> pl.DataFrame:
    try:
        return pl.DataFrame([_column(*each) for each in columns.items()])
    except (TypeError, pl.exceptions.PolarsError) as error:
        raise InputError(f"{name} cannot be read as a table: {error}") from error


def _are_columns(keys: list[Any], lists: list[Any]) -> bool:
    """Tell whether a mapping's lists are a table's columns, and not baskets."""
    names = list(map(str, keys[:_KEYS_SAMPLED]))
    if any(map(naming.names_an_id, names)) and any(map(naming.names_an_item, names)):
        return True
    is_even = all(isinstance(each, list) and len(each) == len(lists[0]) > 2 for each in lists)
    if not is_even:
        return False
    first_rows = islice(zip(*lists, strict=True), _ROWS_SAMPLED)
    return clues.has_numeric_fields([list(map(str, row)) for row in first_rows])


def _transposed(records: list[Any]) -> dict[Any, Iterable[Any]]:
    kinds = kinds_of(records)
    if not all(issubclass(kind, Mapping) for kind in kinds):
        raise InputError("some rows are records with named fields, and some are not")
    # Mostly every record has the first record's fields, and then no record needs to be searched for others.
    if kinds == {dict} and sum(map(len, records)) == len(records) * len(records[0]):
        with suppress(KeyError):
            return {name: list(map(itemgetter(name), records)) for name in records[0]}
    return {name: [each.get(name) for each in records] for name in dict.fromkeys(chain.from_iterable(records))}


def _is_pandas(data: object) -> bool:
    return type(data).__module__.partition(".")[0] == "pandas"


def _index_levels(data: Any) -> int:
    """Count the columns that a pandas index is worth: none if the index has no name and only holds numbers."""
    index: Any = getattr(data, "index", None) if _is_pandas(data) else None
    if not hasattr(index, "names") or (index.names == [None] and index.dtype.kind in "iu"):
        return 0
    repeats_a_column = any(name in getattr(data, "columns", ()) for name in index.names)
    return 0 if repeats_a_column else len(index.names)


def as_frame(data: Any) -> pl.DataFrame | None:
    """Convert a polars, pandas or Arrow frame; or give None for anything else."""
    try:
        if isinstance(data, pl.DataFrame | pl.LazyFrame):
            return data.lazy().collect()
        if _is_pandas(data):
            if not hasattr(data, "to_numpy"):
                raise TypeError(f"it is a {type(data).__name__}")
            if data.ndim != 2:
                return None
            # The index comes last, so that the columns keep their numbers.
            index = data.iloc[:, :0].reset_index().items() if _index_levels(data) else ()
            index_columns = [_from_pandas(str(name), column) for name, column in index]
            return pl.DataFrame([*_columns_of_pandas(data), *index_columns])
        if hasattr(data, "__arrow_c_stream__") or hasattr(data, "__arrow_c_array__"):
            return pl.DataFrame(data) if hasattr(data, "schema") else pl.Series(data).to_frame()
    except (TypeError, ValueError, ImportError, pl.exceptions.PolarsError) as error:
        raise InputError(f"the frame cannot be read: {error}") from error
    return None


def _columns_of_pandas(frame: Any) -> list[pl.Series]:
    """Convert a frame's columns. A one-hot frame is taken as one matrix, since pandas is slow to hand out a column."""
    dtypes = set(frame.dtypes)
    cell_type = _plain_type(dtypes.pop()) if len(dtypes) == 1 else None
    if cell_type is None:
        return [_from_pandas(str(name), column) for name, column in frame.items()]
    cells = pl.Series(frame.to_numpy(cell_type).ravel(order="F"), nan_to_null=True)
    height = len(frame)
    names = map(str, frame.columns.tolist())
    return [cells.slice(number * height, height).alias(name) for number, name in enumerate(names)]


def _plain_type(dtype: Any) -> np.dtype[Any] | None:
    """Give the type of a column's cells if they are numpy's flags or numbers, which polars takes without Arrow."""
    if hasattr(dtype, "fill_value"):  # the column is sparse
        is_filled_alike = np.asarray(dtype.fill_value).dtype.kind == dtype.subtype.kind
        return _plain_type(dtype.subtype) if is_filled_alike else None
    is_plain = isinstance(dtype, np.dtype) and (dtype.kind in "biu" or dtype in (np.float32, np.float64))
    return dtype if is_plain else None


def _from_pandas(name: str, column: Any) -> pl.Series:
    cell_type = _plain_type(column.dtype)
    if cell_type is not None:
        return pl.Series(name, column.to_numpy(cell_type), nan_to_null=True)
    is_mixed = column.dtype == object and len(kinds_of(column.dropna().tolist())) > 1
    if is_mixed:  # Arrow would turn every cell into the type of the first, such as a time of day into its date
        return _column(name, column)
    # Arrow takes no sets and no intervals, and pyarrow may not be installed.
    with suppress(TypeError, ValueError, ImportError, NotImplementedError, pl.exceptions.PolarsError):
        found = pl.Series(pl.from_pandas(column.sparse.to_dense() if hasattr(column, "sparse") else column))
        if not isinstance(found.dtype, pl.BaseExtension | pl.Object):
            return found.alias(name)
    return _column(name, column.astype(object))


def _column(name: object, cells: Iterable[Any]) -> pl.Series:
    """Make a column of text, or of lists of text if some cells are collections."""
    cells = _as_list(cells)
    kinds = kinds_of(cells)
    if not any(map(_is_collection, kinds)):
        return objects_as_text(cells, kinds).alias(str(name))
    lists = [cell if _is_collection(type(cell)) else [cell] for cell in cells]
    parts = list(chain.from_iterable(lists))
    if any(issubclass(kind, Mapping) for kind in set(map(type, chain(cells, parts)))):
        raise TypeError(f"the column {quoted(str(name))} holds records, which are not items")
    texts = nested(objects_as_text(parts), np.fromiter(map(len, lists), np.int64, len(lists)))
    is_single = pl.Series([not _is_collection(type(cell)) for cell in cells])
    is_missing = is_single & texts.list.first().is_null()
    return pl.select(pl.when(~is_missing).then(texts)).to_series().alias(str(name))


def _as_list(objects: Iterable[Any]) -> list[Any]:
    """Make a list, but copy none: the garbage collector would soon walk through the whole copy."""
    return objects if type(objects) is list else list(objects)


def _is_collection(kind: type) -> bool:
    return issubclass(kind, Sized) and not issubclass(kind, str | bytes)


class ListSheet(FrameSheet):
    """Baskets that came as Python collections. The sheet has cells, but no columns."""

    def __init__(self, name: str, baskets: list[Any], keys: list[Any] | None) -> None:
        super().__init__(name, pl.DataFrame())
        kinds = kinds_of(baskets)
        for kind in kinds:
            if issubclass(kind, str | bytes) or not issubclass(kind, Iterable):
                number = list(map(type, baskets)).index(kind)
                shown = clipped(repr(baskets[number]), _BASKET_CHARACTERS_SHOWN)
                raise self.error(f"a basket is a collection of items, not {shown}", number)
        if any(issubclass(kind, Iterator) or not issubclass(kind, Sized) for kind in kinds):
            baskets = list(map(list, baskets))
        self.ids = None if keys is None else objects_as_text(keys).to_frame("id")
        self._baskets = baskets
        self._has_arrays = np.ndarray in kinds
        self._lengths = np.fromiter(map(len, baskets), np.int64, len(baskets))

    def cells(self, positions: Sequence[int] | None) -> tuple[pl.Series, Ints]:
        self._refuse_flags()
        baskets_per_block = _ITEMS_PER_BLOCK * len(self._baskets) // (int(self._lengths.sum()) + 1) + 1
        texts = map(self._texts, blocks(len(self._baskets), baskets_per_block))
        # Other threads number a block's texts while this thread reads the next block's objects.
        codes = pl.Categorical(pl.Categories.random())
        return pl.concat(parallel_map(lambda block: block.cast(codes), texts)), self._lengths

    def _plain_baskets(self, block: slice) -> Iterable[Any]:
        baskets = self._baskets[block]
        return map(_as_python_objects, baskets) if self._has_arrays else baskets

    def _refuse_flags(self) -> None:
        """Refuse equally long rows of zeros and ones, which are one-hot data without its names."""
        if len(set(self._lengths[:_LENGTHS_SAMPLED])) != 1:
            return
        first_items = list(islice(chain.from_iterable(self._baskets), _ITEMS_SAMPLED))
        start_as_flags = _are_numbers(first_items) and set(first_items) == {0, 1}
        if start_as_flags and _are_numbers(chain.from_iterable(self._baskets)):
            raise self.error(_NAMELESS)

    def _texts(self, block: slice) -> pl.Series:
        """Give the items of some baskets as text."""
        items: list[Any] = []
        for basket in self._plain_baskets(block):
            items.extend(basket)
        kinds = kinds_of(items)
        if kinds & _FLAG_TYPES:
            raise self.error("true and false are not items; give one-hot data as a frame with named columns")
        collections = [kind for kind in kinds - {tuple} if _is_collection(kind)]
        if collections:
            raise self.error(f"an item is text or a number, not a {collections[0].__name__}")
        try:
            return objects_as_text(items, kinds)
        except (UnicodeError, TypeError) as error:
            odd = next(item for item in items if isinstance(item, str) and re.search("[\ud800-\udfff]", item))
            raise self.error(f"the item {quoted(odd)} is not Unicode text") from error


def _as_python_objects(basket: Any) -> Any:
    """Turn an array of integers or texts into a list, whose items are spelt much sooner than numpy's own."""
    is_plain_array = type(basket) is np.ndarray and basket.ndim == 1 and basket.dtype.kind in "iuU"
    return basket.tolist() if is_plain_array else basket


def _are_numbers(items: Iterable[Any]) -> bool:
    return all(issubclass(kind, Number) and kind not in _FLAG_TYPES for kind in set(map(type, items)))


class _MatrixSheet(ListSheet):
    """The rows of a sparse matrix, which are baskets with their items numbered already."""

    def __init__(self, name: str, coded: CodedCells) -> None:
        super().__init__(name, [], None)
        self._coded = coded

    def coded_cells(self) -> CodedCells:
        return self._coded

    def cells(self, positions: Sequence[int] | None) -> tuple[pl.Series, Ints]:
        spellings, rows = self._coded
        return spellings.gather(rows.cells), rows.lengths
