"""Figures as other tools print them: their values, and how far they were rounded."""

import logging

import numpy as np
import polars as pl

from xrm.base.lists import Floats, nested
from xrm.base.messages import counted, quoted
from xrm.data.tables.cells import means_no_value
from xrm.formats.common.inputs import Input

SHARES = ("support", "confidence", "antecedent_support", "consequent_support")
RATIOS = (*SHARES, "lift")
COUNTS = ("count", "antecedent_count", "consequent_count")
_FULL_DIGITS = 12
_DIGITS_OF_THE_WHOLE = 4  # as in 100.0
_SAMPLE_CELLS = 1000  # enough to show how a column was printed, unless all of them are short
_FLOAT32_SPELLINGS = (8, 9)  # the significant digits that the longest cells of a float32 column are printed with
_FLOAT32_DIGITS = 6  # the significant digits that are left after a few operations on float32
_LAST_FLOAT32_BITS = 0b111
_DOUBLE_DIGITS = 15  # the significant digits that a double always keeps
_LARGEST_WHOLE = 2**53  # past this, a double skips whole numbers
_LARGEST_SHARE = 1 + 1e-9  # a tool's own arithmetic can leave a share a hair above 1


def numbers(source: Input, rows: pl.DataFrame, name: str, *, in_percent: bool = False) -> pl.Series:
    """Give a column's values. A cell that cannot be the figure of that name is an error."""
    column = rows[name]
    values = column.cast(pl.Float64, strict=False)
    if values.null_count() > column.null_count():
        values = _with_points(column).str.replace("∞", "inf").cast(pl.Float64, strict=False)
        is_missing = means_no_value(column) | (column == "")
        source.refuse(rows, values.is_null() & ~is_missing, f"is not a number, as {name} must be", name)
    if in_percent:  # dividing would give 0.21428599999999998 for 21.4286
        values = (values / 100).round_sig_figs(_DOUBLE_DIGITS)
    values = values.fill_nan(None)
    if name in COUNTS:
        source.refuse(rows, (values != values.floor()) | ~values.is_between(0, _LARGEST_WHOLE), "is not a count", name)
        return values.cast(pl.Int64)
    if name in SHARES:
        what = "a percentage" if in_percent else "a fraction from 0 to 1"
        source.refuse(rows, ~values.is_between(0, _LARGEST_SHARE), f"is not {what}, as {name} must be", name)
        return values.clip(0, 1)
    if name == "lift":
        # No rule has an infinite lift: where the divisor is 0, so is the rule's count.
        source.refuse(rows, (values < 0) | values.is_infinite(), "is not a lift", name)
    return values.alias(name)


def decimals(column: pl.Series) -> int | None:
    """Give the decimals that the column can be trusted to, or None if the cells have all the digits of a float.

    The cells with the most digits tell: that is right for a fixed number of decimals and of significant digits alike.
    """
    significant, places = _longest_digits(column)
    if column.name in SHARES and significant <= _DIGITS_OF_THE_WHOLE:
        significant, places = _longest_digits(_without_the_whole(column))
    if column.dtype == pl.Float32 or _was_float32(column, significant):
        largest = max(_values(column).max(initial=0), 1)
        return max(min(places, _FLOAT32_DIGITS - int(np.ceil(np.log10(largest)))), 0)
    return None if significant >= _FULL_DIGITS else places


def _without_the_whole(shares: pl.Series) -> pl.Series:
    """Leave out each 1.0, or each 100 among percentages, unless no other share is above 0.

    Beside 0.36, a 1.0 would pass for a figure of two significant digits that is good to one decimal only.
    """
    values = values_of(shares, keep_rows=True)
    whole = 100 if (values > 1).any() else 1
    is_part = (values < whole).fill_null(False)
    return shares.filter(is_part) if (values.filter(is_part) > 0).any() else shares


def values_of(column: pl.Series, *, keep_rows: bool = False) -> pl.Series:
    """Give the numbers in a column of text or numbers. Any other cell is left out or, with `keep_rows`, is null."""
    values = column.cast(pl.Float64, strict=False)
    if values.null_count() > column.null_count():
        values = _with_points(column).cast(pl.Float64, strict=False)
    return values.fill_nan(None) if keep_rows else values.drop_nulls().drop_nans()


def _with_points(column: pl.Series) -> pl.Series:
    """Spell the cells as trimmed text, with points for decimal commas."""
    return column.cast(pl.String).str.strip_chars().str.replace(",", ".", literal=True)


def _values(column: pl.Series) -> Floats:
    """Give the positive, finite numbers of a column of text or numbers."""
    values = _with_points(column).cast(pl.Float64, strict=False)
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
    significant, places = _longest_digits_among(column.head(_SAMPLE_CELLS))
    if significant >= _FULL_DIGITS or len(column) <= _SAMPLE_CELLS:
        return significant, places
    return _longest_digits_among(column)


def _longest_digits_among(cells: pl.Series) -> tuple[int, int]:
    texts = _with_points(cells.drop_nulls().unique()).str.to_lowercase()
    parts = texts.str.extract_groups(r"^(?<whole>\d*)\.?(?<fraction>\d*)(?:e(?<exponent>.+))?$").struct.unnest()
    exponent = pl.col("exponent").cast(pl.Int64, strict=False).fill_null(0)
    digits = parts.select(
        significant=(pl.col("whole") + pl.col("fraction")).str.strip_chars_start("0").str.len_bytes(),
        places=pl.col("fraction").str.len_bytes().cast(pl.Int64) - exponent,
    )
    longest = digits.filter(pl.col("significant") == pl.col("significant").max())
    significant, places = longest.min().row(0)
    return significant or 0, places or 0


def least_decimals(column: pl.Series) -> int:
    """Give the decimals that every cell can be trusted to. At three significant digits, 0.1 has fewer than 0.0123."""
    places = decimals(column)
    if places is None:
        return _FULL_DIGITS
    values = _values(column)
    sizes = values[~np.isin(values, [1.0, 100.0])]
    magnitudes = np.floor(np.log10(sizes))
    has_last_digit = np.round(sizes * 10.0**places) % 10 > 0
    return places - int(magnitudes.max() - magnitudes[has_last_digit].max()) if has_last_digit.any() else places


def _numbers_among_words(source: Input, column: pl.Series) -> pl.Series | None:
    """Give a column's numbers, if half its cells or more are numbers. A stray #DIV/0! must not hide false figures."""
    log = logging.getLogger("xrm")
    may_have_numbers = column.dtype == pl.String or column.dtype.is_numeric()
    values = values_of(column, keep_rows=True) if may_have_numbers else None
    if values is None or 2 * values.count() < column.count():
        log.warning(f"{source.name}: {quoted(column.name)} does not hold numbers, so it is left out")
        return None
    words = column.filter(values.is_null()).drop_nulls().cast(pl.String)
    if len(words):
        cells = f"{counted(len(words), 'cell')} of {quoted(column.name)}"
        log.warning(f"{source.name}: no number is in {cells}, such as {quoted(words[0])}; such cells count as missing")
    return values


def measures(source: Input, rows: pl.DataFrame, names: list[str]) -> pl.Series | None:
    """Give these columns as each row's named measures, the infinite values included."""
    columns = {}
    for name in names:
        try:
            columns[name] = numbers(source, rows, name)
        except (ValueError, pl.exceptions.PolarsError):
            salvaged = _numbers_among_words(source, rows[name])
            if salvaged is not None:
                columns[name] = salvaged
    if not columns or not rows.height:
        return None
    values = pl.DataFrame(columns).to_numpy(order="c")
    is_there = ~np.isnan(values)
    labels = pl.Series([" ".join(name.split()) or "unnamed" for name in columns]).gather(np.nonzero(is_there)[1])
    return nested(pl.DataFrame({"name": labels, "value": values[is_there]}).to_struct("measures"), is_there.sum(axis=1))
