"""Figures as other tools print them: their values, and how far they were rounded."""

import logging

import numpy as np
import polars as pl

from xrm.base.lists import nested
from xrm.base.messages import quoted
from xrm.formats.common.inputs import Input

SHARES = ("support", "confidence", "antecedent_support", "consequent_support")
RATIOS = (*SHARES, "lift")
COUNTS = ("count", "antecedent_count", "consequent_count")
_MISSING = r"(?i)^(?:|na|nan|n/a|null|none|\?|-?∞)$"
_FULL_DIGITS = 12


def numbers(source: Input, rows: pl.DataFrame, name: str, *, in_percent: bool = False) -> pl.Series:
    """A column's values. For a count or a ratio, a cell that cannot be one is an error."""
    column = rows[name]
    values = column.cast(pl.Float64, strict=False)
    if values.null_count() > column.null_count():
        values = column.str.strip_chars().str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        source.refuse(
            rows, values.is_null() & ~column.str.contains(_MISSING), f"is not a number, as {name} must be", name
        )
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
    found = None
    for cells in column.head(1000), column:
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
            return None
    return found or 0


def least_decimals(column: pl.Series) -> int:
    """As `decimals`, but sure of every cell: among three significant digits, 0.1 has one decimal less than 0.0123."""
    if (places := decimals(column)) is None:
        return _FULL_DIGITS
    values = column.cast(pl.String).str.strip_chars().str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    sizes = values.filter(values.is_finite() & (values > 0) & ~values.is_in([1.0, 100.0])).to_numpy()
    magnitudes, has_last_digit = np.floor(np.log10(sizes)), np.round(sizes * 10.0**places) % 10 > 0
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
