"""How far a stated ratio may be from the truth, and how to tell the user so."""

import logging
import re
from collections.abc import Callable

import numpy as np
import polars as pl

from xrm.base.lists import Codes, Floats
from xrm.base.messages import counted
from xrm.model.declarations import Referential
from xrm.model.document import Document

NOISE = 1e-9
"""What the language allows any ratio, for the producer's arithmetic in floats."""

RELATIVE_NOISE = 1e-14
"""Allowed besides, as a share of the ratio: a double cannot hold a lift of 1e9 to 1e-9."""

SOURCE_DECIMALS = "source-decimals"
"""The provenance parameter by which a converted file says `lift=3`: that column of its rules had three decimals."""

SHOWN_DECIMALS = 4
"""Listings print a ratio to this many decimals, so a reader assumes that a verdict covers as many."""

# Nobody prints a measure more coarsely than this. A column of shorter values is taken to be exact that far.
_FEWEST_DECIMALS = 2
_FEWEST_SIGNIFICANT_DIGITS = 3
_ALL_DIGITS = 12  # rounding to this many digits is far below NOISE


def slack_for(decimals: Floats | float) -> Floats:
    """Give the distance from the truth that rounding to these decimals allows. An exact ratio has infinitely many."""
    return NOISE + 0.5 * np.power(0.1, decimals)


def with_relative_noise(slack: Floats, values: Floats) -> Floats:
    """Widen the slack by what a double cannot hold of these values."""
    return slack + RELATIVE_NOISE * np.abs(values)


def referential_decimals(document: Document) -> Floats:
    """Give for each referential the decimals that its ratios were rounded to, or infinity if they are exact."""
    stated = [np.inf if each.precision is None else each.precision for each in document.referentials]
    return np.array(stated, np.float64)


def referential_slacks(document: Document) -> Floats:
    """Give for each referential how far its ratios may be from the truth."""
    return slack_for(referential_decimals(document))


def row_decimals(document: Document, table: pl.DataFrame, figure: str) -> Floats:
    """Give the decimals that this figure is good to, for each row taken from the query table or the rule table."""
    decimals = referential_decimals(document)
    if "antecedent" not in table:
        return decimals.take(table["referential"].to_numpy())
    of_rules: Floats = np.maximum(decimals, _source_decimals(document, figure))
    referentials: Codes = document.query_referentials[table["antecedent"].to_numpy()]
    return of_rules[referentials]


def slacks(document: Document, table: pl.DataFrame, figure: str) -> Floats:
    """Give how far this figure may be from the truth, for each row taken from the query table or the rule table."""
    return slack_for(row_decimals(document, table, figure))


def _has_step(document: Document, algorithm: str) -> bool:
    return any(step.algorithm == algorithm for step in document.provenance)


def _source_decimals(document: Document, figure: str) -> int:
    """Give the decimals that a converted file printed this column of its rules to, or 0 if the file does not say."""
    if _has_step(document, "merge"):
        return 0  # the parameter speaks of only one of the merged files
    pattern = re.compile(rf"{re.escape(figure)}=(\d\d?)")
    values = [value for step in document.provenance for name, value in step.parameters if name == SOURCE_DECIMALS]
    return max((int(match[1]) for match in map(pattern.fullmatch, values) if match), default=0)


def measure_slacks(document: Document, referentials: Codes, values: Floats) -> Floats:
    """Give how far each value of one named measure may be from the truth. `referentials` has each value's row.

    A precision speaks of the ratios. Another tool may have printed a measure to other decimals, or to a number of
    significant digits, so for a converted or rounded document the digits of the whole column decide. A merged
    document's column comes from several files, so there each value's own digits decide.
    """
    decimals = referential_decimals(document)[referentials]
    exact = NOISE * np.maximum(np.abs(values), 1)
    may_be_rounded = _has_step(document, "convert") | np.isfinite(decimals)
    if not may_be_rounded.any():
        return exact
    column = pl.Series(values, nan_to_null=True)
    places = _digits_needed(column, pl.Series.round, _FEWEST_DECIMALS)
    significant = _digits_needed(column, pl.Series.round_sig_figs, _FEWEST_SIGNIFICANT_DIGITS)
    if not _has_step(document, "merge"):
        places = places.max(keepdims=True)
        significant = significant.max(keepdims=True)
    by_decimals = 0.1 ** np.minimum(decimals, places)
    with np.errstate(divide="ignore"):
        digits_before_point = np.floor(np.log10(np.abs(values))) + 1
    by_significant_digits = 10.0 ** (digits_before_point - significant)
    slack: Floats = exact + may_be_rounded * 0.5 * np.fmax(by_decimals, by_significant_digits)
    return slack


def _digits_needed(column: pl.Series, round_to: Callable[[pl.Series, int], pl.Series], fewest: int) -> Floats:
    """Give for each value the fewest digits to which rounding changes nothing; infinity if the value has all digits."""
    needed = np.full(len(column), np.inf)
    for digits in range(fewest, _ALL_DIGITS):
        is_unchanged = (round_to(column, digits) - column).abs() <= RELATIVE_NOISE * column.abs()
        is_enough = is_unchanged.fill_null(True).to_numpy()
        needed[is_enough & np.isinf(needed)] = digits
        if is_enough.all():
            break
    return needed


def is_coarse(referential: Referential) -> bool:
    """Tell whether the rounding can hide an error that a listing would show, or a count that is off by one."""
    if referential.precision is None:
        return False
    if referential.precision < SHOWN_DECIMALS:
        return True
    digits_of_size = len(str(referential.size or 0))
    return referential.precision < digits_of_size


def rounding_text(decimals: int) -> str:
    """Say what a precision means, as in `ratios good only to ±0.005`."""
    return f"ratios good only to ±{0.5 * 0.1**decimals:.1g}"


def warn_of_rounding(document: Document, name: str) -> None:
    """Warn that a verdict on the document with this name is weak, if any of its referentials is coarsely rounded."""
    coarse = [each.precision or 0 for each in document.referentials if is_coarse(each)]
    if coarse:
        decimals = min(coarse)
        logging.getLogger("xrm").warning(
            f"{name} has {rounding_text(decimals)} ({counted(decimals, 'decimal')}), so a smaller error goes unseen"
        )
