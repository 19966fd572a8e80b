"""Fractions that end in zeros, such as 1.50. Such text may be a version, unless another table holds the same number."""

from collections.abc import Iterable
from typing import NamedTuple

import polars as pl

from xrm.data.tables.sheet import stripped

_FRACTION = r"^-?[0-9]+\.[0-9]*[1-9]0*$"
PADDED = r"^-?[0-9]+\.[0-9]*[1-9]0+$"


class HeldColumn(NamedTuple):
    """A column of a table, and the name of the container that held the table."""

    cells: pl.Series
    container: str


def typed_fractions(columns: Iterable[HeldColumn]) -> pl.Series:
    """Give the fractions that these columns hold as numbers, in the spelling of typed values."""
    found = [pl.Series(dtype=pl.String)]
    for cells, container in columns:
        # A workbook's numbers have become text by now.
        if cells.dtype.is_float() or cells.dtype.is_decimal() or container == "workbook":
            fractions = _fractions(cells)
            found.append(fractions.filter(~fractions.str.contains(PADDED)))
    return pl.concat(found)


def padded_spellings(numbers: pl.Series, columns: Iterable[HeldColumn]) -> pl.Series:
    """Give the columns' spellings of these numbers that end in zeros.

    A column that has both 1.1 and 1.10 tells the two apart, so that number is left out.
    """
    padded = [pl.Series(dtype=pl.String)]
    told_apart = [pl.Series(dtype=pl.String)]
    for cells, _ in columns:
        if cells.dtype == pl.String:
            fractions = _fractions(cells)
            padded.append(fractions.filter(fractions.str.contains(PADDED)))
            values = fractions.str.strip_chars_end("0")
            told_apart.append(values.filter(values.is_duplicated()))
    spellings = pl.concat(padded).unique().sort()
    values = spellings.str.strip_chars_end("0")
    return spellings.filter(values.is_in(numbers.implode()) & ~values.is_in(pl.concat(told_apart).implode()))


def unpadded(column: pl.Series, spellings: pl.Series) -> pl.Series:
    """Drop the last zeros from the cells that have one of these spellings."""
    return column.replace(spellings, spellings.str.strip_chars_end("0"))


def _fractions(column: pl.Series) -> pl.Series:
    texts = stripped(column).unique()
    return texts.filter(texts.str.contains(_FRACTION))
