"""Numeric columns as people write them."""

import numpy as np
import polars as pl

from xrm.base.messages import quoted
from xrm.data.tables.cells import as_doubles
from xrm.data.tables.sheet import Sheet, stripped
from xrm.errors import Offer

# A leading zero marks a code, such as 007, and not a quantity.
_SPACING = r" '’\x{a0}\x{202f}"
_STYLES = {
    mark: rf"""(?x)^[+-]?
        (?: (?: 0 | [1-9]\d* | [1-9]\d{{0,2}} (?:[{group}\{_SPACING}]\d{{3}})+ ) (?:[{mark}]\d*)? | [{mark}]\d+ )
        (?:[eE][+-]?\d+)?$"""
    for mark, group in [(".", ","), (",", ".")]
}


def as_numbers(sheet: Sheet, column: pl.Series, name: str, decimal: str | None, *, has_codes: bool = True) -> pl.Series:
    """The cells that are numbers, and null for the others. The column's own cells decide its decimal mark."""
    if column.dtype.is_numeric():
        numbers = as_doubles(column)
    else:
        text = stripped(column).str.normalize("NFKC").str.replace("−", "-", literal=True)
        text = _without_unit(text if has_codes else text.str.replace(r"^([+-]?)0+(\d)", "$1$2"))
        readings = [_read(text, mark) for mark in decimal or ".,"]
        numbers, *rivals = sorted(readings, key=pl.Series.null_count)
        if rivals and rivals[0].null_count() == numbers.null_count() and (differs := numbers != rivals[0]).any():
            row = differs.arg_true()[0]
            if "," in text[row] or getattr(sheet, "separator", "") == ";":
                doubt = (
                    f"{quoted(text[row])} in the column {quoted(name)} may be {numbers[row]:g} or {rivals[0][row]:g}"
                )
                point = Offer({"decimal": "."}, "a point starts the decimals")
                comma = Offer({"decimal": ","}, "a comma starts the decimals")
                raise sheet.question(doubt, point, comma, row=row)
    return pl.select(pl.when(numbers.is_finite()).then(numbers)).to_series()


def _without_unit(text: pl.Series) -> pl.Series:
    """A percent or currency sign says nothing where it is the same in every cell."""
    unit = r"\s*[%\p{Sc}]\s*"
    units = text.str.extract(f"({unit})").drop_nulls().str.strip_chars().unique()
    return text.str.replace(rf"^([+-]?){unit}|{unit}$", "$1") if len(units) == 1 else text


def _read(text: pl.Series, mark: str) -> pl.Series:
    digits = pl.lit(text).str.replace_all(rf"[^\d{mark}eE+-]", "").str.replace(",", ".", literal=True)
    return pl.select(pl.when(text.str.contains(_STYLES[mark])).then(digits.cast(pl.Float64, strict=False))).to_series()


def number_text(value: float) -> str:
    """Spell a number with the fewest digits that give it back, and without an exponent."""
    return np.format_float_positional(value + 0.0, trim="-")
