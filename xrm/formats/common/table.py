"""A table of results, whatever held the table, with the line of each row."""

from collections.abc import Sequence

import polars as pl

from xrm.data.tables.sheet import Sheet, stripped


class ResultTable(Sheet):
    """Named columns of numbers or of trimmed text. Rows without any value are left out."""

    def __init__(self, name: str, header: Sequence[str], columns: Sequence[pl.Series], lines: pl.Series) -> None:
        self.name = name
        self.header = list(header)
        self.sample = []
        cleaned = {str(n): each if each.dtype.is_numeric() else stripped(each) for n, each in enumerate(columns)}
        frame = pl.DataFrame(cleaned | {"line": lines.cast(pl.Int64)})
        self._frame = frame.filter(pl.any_horizontal(False, pl.exclude("line").is_not_null()))

    @property
    def lines(self) -> pl.Series:
        """The line of each row or, where the source is not text, the row's number."""
        return self._frame["line"]

    def column(self, position: int) -> pl.Series:
        """Give the column at this position, counted from 0."""
        return self._frame.to_series(position)

    def columns(self, positions: Sequence[int]) -> list[pl.Series]:
        return [self.column(position) for position in positions]
