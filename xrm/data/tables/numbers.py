"""Numeric columns as people write them."""

import re

import numpy as np
import polars as pl

from xrm.base.messages import quoted
from xrm.data.tables import clues
from xrm.data.tables.cells import MISSING_WORDS, as_doubles
from xrm.data.tables.sheet import Sheet, stripped
from xrm.errors import Offer
from xrm.logic.formulas import NUMBER

_SPACING = r" '’\x{a0}\x{202f}"  # what may stand between groups of digits, whatever the decimal mark


def _number_pattern(decimal_mark: str, group_mark: str) -> str:
    """Write the pattern of a number. A leading zero marks a code, such as 007, and not a quantity."""
    in_groups = rf"[1-9]\d{{0,2}}(?:[{group_mark}\{_SPACING}]\d{{3}})+"
    whole_part = rf"(?:0|[1-9]\d*|{in_groups})"
    digits = rf"(?:{whole_part}(?:[{decimal_mark}]\d*)?|[{decimal_mark}]\d+)"
    return rf"^[+-]?{digits}(?:[eE][+-]?\d+)?$"


_PATTERN_BY_MARK = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_IN_GROUPS = re.compile(r"[+-]?[1-9]\d{0,2}(?:[ '’\xa0\u202f]\d{3})+(?:[.,]\d+)?")
# A plain space alone is no sign of a number: 555 123 may be a telephone's.
_FORMATTING = r"[,'’\x{a0}\x{202f}]| \d{3}\."


def are_formatted_numbers(column: pl.Series, sample: list[str]) -> bool:
    """Tell whether a column holds numbers, some with a decimal comma or with their digits in groups."""
    cells = (cell for cell in sample if cell not in MISSING_WORDS)
    if not all(clues.is_number(cell) or _IN_GROUPS.fullmatch(cell) for cell in cells):
        return False
    return bool(column.str.contains(_FORMATTING).any())


def as_numbers(sheet: Sheet, column: pl.Series, name: str, decimal: str | None, *, has_codes: bool = True) -> pl.Series:
    """Give the cells that are numbers, and null for the others. The column's own cells decide its decimal mark."""
    if column.dtype.is_numeric():
        numbers = as_doubles(column)
    else:
        text = stripped(column).str.normalize("NFKC").str.replace("−", "-", literal=True)
        if not has_codes:
            text = text.str.replace(r"^([+-]?)0+(\d)", "$1$2")
        text = _without_unit(text)
        numbers = _read(text, decimal) if decimal else _read_by_likelier_mark(sheet, text, name)
    return pl.select(pl.when(numbers.is_finite()).then(numbers)).to_series()


def _read_by_likelier_mark(sheet: Sheet, text: pl.Series, name: str) -> pl.Series:
    """Take the decimal mark by which more cells are numbers. On a tie, ask if the file gives cause for doubt."""
    by_point = _read(text, ".")
    by_comma = _read(text, ",")
    if by_point.null_count() != by_comma.null_count():
        return min(by_point, by_comma, key=pl.Series.null_count)
    differs = by_point != by_comma
    if differs.any():
        row = differs.arg_true()[0]
        if "," in text[row] or getattr(sheet, "separator", "") == ";":
            doubt = f"{quoted(text[row])} in the column {quoted(name)} may be {by_point[row]:g} or {by_comma[row]:g}"
            point = Offer({"decimal": "."}, "a point starts the decimals")
            comma = Offer({"decimal": ","}, "a comma starts the decimals")
            raise sheet.question(doubt, point, comma, row=row)
    return by_point


def _without_unit(text: pl.Series) -> pl.Series:
    """Drop a percent or currency sign, which says nothing where every cell has the same sign."""
    unit = r"\s*[%\p{Sc}]\s*"
    units = text.str.extract(f"({unit})").drop_nulls().str.strip_chars().unique()
    return text.str.replace(rf"^([+-]?){unit}|{unit}$", "$1") if len(units) == 1 else text


def _read(text: pl.Series, mark: str) -> pl.Series:
    digits = pl.lit(text).str.replace_all(rf"[^\d{mark}eE+-]", "").str.replace(",", ".", literal=True)
    is_number = text.str.contains(_PATTERN_BY_MARK[mark])
    return pl.select(pl.when(is_number).then(digits.cast(pl.Float64, strict=False))).to_series()


def read_numbers(text: pl.Series) -> pl.Series:
    """Give the cells that a formula's comparison reads as numbers, and null for the others."""
    numbers = text.cast(pl.Float64, strict=False)
    is_number = text.str.contains(f"^{NUMBER.pattern}$") & numbers.is_finite()
    return pl.select(pl.when(is_number).then(numbers)).to_series()


def number_text(value: float) -> str:
    """Spell a number with the fewest digits that give it back, and without an exponent."""
    return np.format_float_positional(value + 0.0, trim="-")
