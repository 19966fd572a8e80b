"""The rows of a sheet that meet the option `rows`, with the group of each row."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from xrm.base.lists import Mask, Rows, nested
from xrm.base.messages import counted, quoted
from xrm.data.baskets.groups import Groups
from xrm.data.baskets.layouts import as_ids
from xrm.data.baskets.options import BasketOptions
from xrm.data.tables.delimited import DelimitedSheet
from xrm.data.tables.row_conditions import RowCondition
from xrm.data.tables.sheet import Sheet, stripped


class RowTally(NamedTuple):
    """What the conditions did to the rows."""

    rows: int
    kept: int
    undecided: int
    """The rows that were left out only because a cell has no value."""
    doubts: tuple[str, ...]

    @classmethod
    def total(cls, tallies: Sequence["RowTally"]) -> "RowTally":
        """Add up the tallies of several files. A doubt stays if every file gave cause for the doubt."""
        rows, kept, undecided, doubts = zip(*tallies, strict=True)
        common = tuple(doubt for doubt in doubts[0] if all(doubt in others for others in doubts))
        return cls(sum(rows), sum(kept), sum(undecided), common)

    def sentence(self) -> str:
        """Tell the user how many rows the conditions kept."""
        sentence = f"The condition keeps {self.kept:,} of {counted(self.rows, 'row')}"
        if self.undecided:
            sentence += f"; of the others, {self.undecided:,} lack a value that the condition needs"
        return sentence


class ChosenRows(Sheet):
    """Some rows of another sheet, whose columns are read once. No row is blank, so each row is data.

    Attributes:
        numbers: Each row's number from 1, among all the rows that are not blank.
        groups: The group of each row, if the options ask for groups.
        tally: What the conditions did, if the options have any.
    """

    def __init__(self, whole: Sheet, options: BasketOptions) -> None:
        self._whole = whole
        self.name = whole.name
        self.header = whole.header
        self.sample = whole.sample
        self.separator = getattr(whole, "separator", "")

        conditions = [condition for condition in map(RowCondition, options.rows) if condition.columns]
        columns = _read_columns(whole, options, [name for each in conditions for name in each.columns])
        if options.fill_ids:  # before any row goes, since that row may be the one with the id
            _fill_down(whole, columns, options)
        is_data = _are_data(whole, list(columns.values()))
        is_kept = is_data
        self.tally = None
        if conditions:
            is_kept, self.tally = _judged(whole, columns, conditions, options, is_data)

        self._rows: Rows = np.flatnonzero(is_kept)
        self._columns = {position: column.filter(is_kept) for position, column in columns.items()}
        self.numbers = np.cumsum(is_data)[self._rows]
        self.groups = None
        if options.group_by:
            positions = list(dict.fromkeys(map(whole.find, options.group_by)))
            by_name = {whole.names[position]: self._columns[position] for position in positions}
            self.groups = Groups.of_cells(by_name, options.missing)

    def columns(self, positions: Sequence[int]) -> list[pl.Series]:
        return [self._columns[position] for position in positions]

    def cells(self, positions: Sequence[int] | None) -> tuple[pl.Series, np.ndarray]:
        positions = list(range(self.width) if positions is None else positions)
        takes_the_last = self.width - 1 in positions
        if self.width in self._columns and takes_the_last:
            positions.append(self.width)
        return super().cells(positions)

    def place(self, row: int) -> str:
        return self._whole.place(int(self._rows[row]))


def _read_columns(sheet: Sheet, options: BasketOptions, mentioned: Sequence[str]) -> dict[int, pl.Series]:
    """Read the columns that the layout and the options need, by their positions."""
    judged = [sheet.find(name) for name in (*mentioned, *options.group_by, *options.category)]
    if options.layout == "baskets" and isinstance(sheet, DelimitedSheet):
        return _ragged_columns(sheet)
    positions = list(range(sheet.width))
    if options.layout == "long":
        positions = list(dict.fromkeys([*(sheet.find(name) for name in (*options.id, options.item) if name), *judged]))
    columns = dict(zip(positions, sheet.columns(positions), strict=True))
    for position in judged:
        if columns[position].dtype.is_nested():
            raise sheet.error(f"the column {quoted(sheet.names[position])} holds lists, where single values are needed")
    return columns


def _ragged_columns(sheet: DelimitedSheet) -> dict[int, pl.Series]:
    """Cut lines of any length into columns. One more column has the list of each line's cells past the last."""
    cells, lengths = sheet.cells([0])
    lines = nested(cells.cast(pl.String), lengths)
    columns = {position: lines.list.get(position, null_on_oob=True) for position in range(sheet.width)}
    columns[sheet.width] = lines.list.slice(sheet.width)
    return columns


def _fill_down(sheet: Sheet, columns: dict[int, pl.Series], options: BasketOptions) -> None:
    """Fill in the ids from above. A row without an id also takes the group from above, as merged cells mean."""
    id_positions = list(map(sheet.find, options.id))
    has_own_id = stripped(columns[id_positions[0]]).is_not_null()
    for position in map(sheet.find, options.group_by):
        values = stripped(columns[position])
        rows = pl.int_range(len(values), eager=True).set(~has_own_id & values.is_null(), None)
        columns[position] = values.gather(rows.forward_fill())
    for position in id_positions:
        columns[position] = as_ids(columns[position], options)


def _are_data(sheet: Sheet, columns: Sequence[pl.Series]) -> Mask:
    """Tell which rows are data. In a text file an empty row is only spacing; in a frame every row is data."""
    is_data = np.full(len(columns[0]), not isinstance(sheet, DelimitedSheet))
    for column in columns:
        if not is_data.all() and not column.dtype.is_nested():
            is_data |= stripped(column).is_not_null().to_numpy()
    return is_data


def _judged(
    sheet: Sheet,
    columns: dict[int, pl.Series],
    conditions: Sequence[RowCondition],
    options: BasketOptions,
    is_data: Mask,
) -> tuple[Mask, RowTally]:
    """Tell which rows meet every condition."""
    verdicts = pl.Series(is_data)
    for condition in conditions:
        mentioned = {name: columns[sheet.find(name)] for name in condition.columns}
        verdicts &= condition.verdicts(sheet, mentioned, options.missing, options.decimal)
    is_kept = verdicts.fill_null(False).to_numpy()
    doubts = tuple(doubt for condition in conditions for doubt in condition.doubts)
    return is_kept, RowTally(int(is_data.sum()), int(is_kept.sum()), verdicts.null_count(), doubts)
