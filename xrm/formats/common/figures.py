"""Figures as other tools print them: their values, and how far they were rounded."""

import logging

import numpy as np
import polars as pl

from xrm.base.lists import Floats, nested
from xrm.base.messages import quoted
from xrm.data.tables.cells import means_no_value
from xrm.formats.common.inputs import Input

SHARES = ("support", "confidence", "antecedent_support", "consequent_support")
RATIOS = (*SHARES, "lift")
COUNTS = ("count", "antecedent_count", "consequent_count")
_UNDEFINED = ("", "∞", "-∞")
_FULL_DIGITS = 12
_SAMPLE_CELLS = 1000  # enough to show how a column was printed, unless all of them are short
_FLOAT32_SPELLINGS = (8, 9)  # the significant digits that the longest cells of a float32 column are printed with
_FLOAT32_DIGITS = 6  # the significant digits that are left after a few operations on float32
_LAST_FLOAT32_BITS = 0b111


def numbers(source: Input, rows: pl.DataFrame, name: str, *, in_percent: bool = False) -> pl.Series:
    """A column's values. For a count or a ratio, a cell that cannot be one is an error."""
    column = rows[name]
    values = column.cast(pl.Float64, strict=False)
    if values.null_count() > column.null_count():
        values = column.str.strip_chars().str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        is_missing = means_no_value(column) | column.is_in(_UNDEFINED)
        source.refuse(rows, values.is_null() & ~is_missing, f"is not a number, as {name} must be", name)
    if in_percent:  # dividing would give 0.21428599999999998 for 21.4286
        values = (values / 100).round_sig_figs(15)
    values = values.fill_nan(None)
    if name in COUNTS:
        source.refuse(rows, (values != values.floor()) | ~values.is_between(0, 2**53), "is not a count", name)
        return values.cast(pl.Int64)
    if name in SHARES:
        what = "a percentage" if in_percent else "a fraction from 0 to 1"
        source.refuse(rows, ~values.is_between(0, 1 + 1e-9), f"is not {what}, as {name} must be", name)
        return values.clip(0, 1)
    if name == "lift":
        source.refuse(rows, values < 0, "is not a lift", name)
    return pl.select(pl.when(values.is_finite()).then(values).alias(name)).to_series()


def decimals(column: pl.Series) -> int | None:
    """How many decimals the column can be trusted to; None if it has all that a float holds.

    The cells with the most digits tell: that is right for a fixed number of decimals and of significant digits alike.
    """
    significant, places = _longest_digits(column)
    if column.dtype == pl.Float32 or _was_float32(column, significant):
        largest = max(_values(column).max(initial=0), 1)
        return max(min(places, _FLOAT32_DIGITS - int(np.ceil(np.log10(largest)))), 0)
    return None if significant >= _FULL_DIGITS else places


def _values(column: pl.Series) -> Floats:
    """Give the positive, finite numbers of a column of text or numbers."""
    text = column.cast(pl.String).str.strip_chars().str.replace(",", ".", literal=True)
    values = text.cast(pl.Float64, strict=False)
    return values.filter(values.is_finite() & (values > 0)).to_numpy()


def _was_float32(column: pl.Series, significant: int) -> bool:
    """Tell whether the cells are float32 numbers, either widened to doubles or printed as briefly as they can be."""
    if significant < min(_FLOAT32_SPELLINGS):
        return False
    values = _values(column.head(_SAMPLE_CELLS))
    narrowed = pl.Series(values).cast(pl.Float32)
    if significant in _FLOAT32_SPELLINGS:
        return np.array_equal(_values(narrowed), values)
    # An exact share of 65,536 baskets fits a float32 too, but leaves its last bits empty.
    uses_last_bits = (narrowed.to_numpy().view(np.uint32) & _LAST_FLOAT32_BITS).any()
    printing_error = 10.0 ** (1 - min(significant, _FULL_DIGITS))
    return bool(uses_last_bits) and np.allclose(narrowed.to_numpy(), values, rtol=printing_error, atol=0)


def _longest_digits(column: pl.Series) -> tuple[int, int]:
    """Give the most significant digits that a cell has, and the fewest decimals among the cells that have so many."""
    for cells in column.head(_SAMPLE_CELLS), column:
        text = pl.first().cast(pl.String).str.strip_chars().str.replace(",", ".", literal=True).str.to_lowercase()
        parts = cells.drop_nulls().unique().to_frame().select(text.str.extract_groups(r"^(\d*)\.?(\d*)(?:e(.+))?$"))
        whole, fraction, exponent = (pl.col(str(n)) for n in (1, 2, 3))
        digits = (
            parts.to_series()
            .struct.unnest()
            .select(
                significant=(whole + fraction).str.strip_chars_start("0").str.len_bytes(),
                places=fraction.str.len_bytes().cast(pl.Int64) - exponent.cast(pl.Int64, strict=False).fill_null(0),
            )
        )
        longest = digits.filter(pl.col("significant") == pl.col("significant").max()).min()
        significant, found = longest.row(0)
        if significant is not None and significant >= _FULL_DIGITS:
            break
    return significant or 0, found or 0


def least_decimals(column: pl.Series) -> int:
    """As `decimals`, but sure of every cell: among three significant digits, 0.1 has one decimal less than 0.0123."""
    if (places := decimals(column)) is None:
        return _FULL_DIGITS
    values = _values(column)
    sizes = values[~np.isin(values, [1.0, 100.0])]
    magnitudes = np.floor(np.log10(sizes))
    has_last_digit = np.round(sizes * 10.0**places) % 10 > 0
    return places - int(magnitudes.max() - magnitudes[has_last_digit].max()) if has_last_digit.any() else places


def measures(source: Input, rows: pl.DataFrame, names: list[str]) -> pl.Series | None:
    """These columns as each row's named measures. XRM holds no infinite one."""
    columns = {}
    for name in names:
        try:
            columns[name] = numbers(source, rows, name)
        except (ValueError, pl.exceptions.PolarsError):
            logging.getLogger("xrm").warning(f"{source.name}: {quoted(name)} does not hold numbers, so it is left out")
    if not columns or not rows.height:
        return None
    values = pl.DataFrame(columns).to_numpy(order="c")
    is_there = ~np.isnan(values)
    labels = pl.Series([" ".join(name.split()) or "unnamed" for name in columns]).gather(np.nonzero(is_there)[1])
    return nested(pl.DataFrame({"name": labels, "value": values[is_there]}).to_struct("measures"), is_there.sum(axis=1))
