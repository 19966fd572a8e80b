"""The queries and rules of a piece as columns, whichever way the piece was read; and of all pieces together."""

from dataclasses import dataclass, field
from itertools import groupby

import polars as pl

from xrm.logic.formulas import Formula
from xrm.xml.spelling import QUERIES, RULES, RowSpelling

ATOM_COUNT = "atom count"
"""The column that says how many of `atom_references` are a query's. It is null for a query in the full form."""


@dataclass
class PieceColumns:
    """Rows whose references are still names. A column that no row has is left out."""

    is_converted: bool
    """Whether the values have their types. If not, they are text as the file has it, spaces and all."""
    queries: pl.DataFrame = field(default_factory=pl.DataFrame)
    rules: pl.DataFrame = field(default_factory=pl.DataFrame)
    atom_references: pl.Series = field(default_factory=lambda: pl.Series(dtype=pl.String))
    formulas: dict[str, Formula] = field(default_factory=dict)


def combined(pieces: list[PieceColumns]) -> PieceColumns:
    """Put the pieces' rows one after another, with their values converted."""
    # Neighbouring pieces are converted together, since each call to polars has a fixed cost.
    groups = [_stacked(list(group)) for _, group in groupby(pieces, lambda piece: piece.is_converted)]
    return _stacked([group if group.is_converted else _converted(group) for group in groups])


def tokens(texts: pl.Series) -> pl.Series:
    """Do what `parsing.token` does, to a column."""
    if not texts.str.contains(r"[ \t\r\n]").any():
        return texts
    return texts.str.replace_all(r"[ \t\r\n]+", " ").str.strip_chars(" ")


def _stacked(pieces: list[PieceColumns]) -> PieceColumns:
    """Concatenate pieces that are all converted, or all not."""
    formulas: dict[str, Formula] = {}
    for piece in pieces:
        formulas.update(piece.formulas)
    return PieceColumns(
        pieces[0].is_converted,
        _stacked_tables([piece.queries for piece in pieces]),
        _stacked_tables([piece.rules for piece in pieces]),
        pl.concat([piece.atom_references for piece in pieces]),
        formulas,
    )


def _stacked_tables(tables: list[pl.DataFrame]) -> pl.DataFrame:
    with_rows = [table for table in tables if table.height]
    return pl.concat(with_rows, how="diagonal") if with_rows else pl.DataFrame()


def _converted(piece: PieceColumns) -> PieceColumns:
    return PieceColumns(
        is_converted=True,
        queries=_converted_table(piece.queries, QUERIES),
        rules=_converted_table(piece.rules, RULES),
        atom_references=tokens(piece.atom_references),
        formulas=piece.formulas,
    )


def _converted_table(table: pl.DataFrame, spelling: RowSpelling) -> pl.DataFrame:
    return pl.DataFrame([_converted_column(column, spelling.columns.get(column.name)) for column in table])


def _converted_column(column: pl.Series, dtype: pl.DataType | None) -> pl.Series:
    if column.dtype != pl.String or column.name == "note":
        return column
    if dtype == pl.Boolean:
        return tokens(column).is_in(["true", "1"])
    if dtype in (pl.Float64, pl.Int64):
        numbers = column.cast(dtype, strict=False)
        has_padded_numbers = numbers.null_count() > column.null_count()
        return tokens(column).cast(dtype) if has_padded_numbers else numbers
    return tokens(column)
