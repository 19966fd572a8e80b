"""Whether a figure is a fraction, a percentage or a count. Where the source leaves that open, the user is asked."""

from collections.abc import Mapping
from typing import NamedTuple

import polars as pl

from xrm.base.front_end import Settings, option
from xrm.base.messages import quoted
from xrm.errors import Ambiguous, InputError, Offer
from xrm.formats.common import figures
from xrm.formats.common.inputs import Input

_SIDE_SUPPORTS = ("antecedent_support", "consequent_support")
_WHOLE = 1 + 1e-9  # a quotient of floats can be a hair above 1
_ALL_PERCENT = 100


class InUnits(NamedTuple):
    """Rows whose figures are plain numbers, and the names of the figures that are percentages."""

    rows: pl.DataFrame
    percentages: set[str]


def in_units(source: Input, rows: pl.DataFrame, marked: set[str], as_count: Settings) -> InUnits:
    """Settle the unit of each figure.

    Args:
        source: The source, whose option `percent` names all the percentages that carry no sign.
        rows: The results, with each figure under the name of its role.
        marked: The figures whose headings say that they are percentages.
        as_count: The options that would read the support as a count.
    """
    rows = _without_thousands_marks(rows)
    signed = {name for name in figures.RATIOS if name in rows and _has_percent_signs(source, rows, name)}
    rows = rows.with_columns(pl.col(name).str.strip_chars_end(" %") for name in signed)
    percentages = signed | marked | set(source.options.percent)
    if _do_side_supports_count(rows, percentages):
        rows = _with_supports_as_counts(rows)
    if not source.options.percent:
        values = {name: figures.values_of(rows[name]) for name in figures.SHARES if name in rows}
        if "confidence" in values and "confidence" not in percentages and _are_mostly_above_one(values["confidence"]):
            percentages.add("confidence")
        if "support" in values and "support" not in percentages and len(values["support"]):
            unit = _unit_of_support(source, rows, values, percentages, as_count)
            if unit == "count":
                rows = _with_supports_as_counts(rows)
            elif unit == "percent":
                percentages.add("support")
        if "support" not in values and _are_mostly_above_one(values.get("antecedent_support", pl.Series([0.0]))):
            percentages.add("antecedent_support")
    if "support" in percentages:
        percentages.update(_SIDE_SUPPORTS)
    guessed = sorted(percentages.intersection(rows.columns) - signed - marked - set(source.options.percent))
    if guessed and not source.options.percent:
        source.notes.append(f"taken as percentages: {', '.join(guessed)}")
    return InUnits(rows, percentages)


def refuse_absent_percentages(source: Input, *tables: pl.DataFrame) -> None:
    """Raise InputError if the option `percent` names a figure that none of the tables has."""
    for name in source.options.percent:
        if not any(name in table for table in tables):
            raise InputError(f"{option('percent', name)}: {source.name} has no such figure")


def _has_percent_signs(source: Input, rows: pl.DataFrame, name: str) -> bool:
    if rows[name].dtype != pl.String:
        return False
    has_sign = rows[name].str.ends_with("%")
    if not has_sign.any():
        return False
    is_bare_number = ~has_sign & rows[name].str.contains("[1-9]")
    source.refuse(rows, is_bare_number, f"has no percent sign, though another {name} has one", name)
    return True


def _without_thousands_marks(rows: pl.DataFrame) -> pl.DataFrame:
    """Read 1,200 as a count where the ratios have decimal points, and 1.200 where the ratios have decimal commas."""
    ratios = [rows[name].cast(pl.String) for name in ("confidence", "lift") if name in rows]
    frequencies = [*figures.COUNTS, "support"] if ratios else figures.COUNTS
    if not ratios and "support" in rows:
        ratios = [rows["support"].cast(pl.String)]
    has_decimal_commas = any(column.str.contains(",", literal=True).any() for column in ratios)
    mark = "[.]" if has_decimal_commas else ","
    for name in frequencies:
        if name in rows and rows[name].dtype == pl.String:
            is_grouped = rows[name].str.contains(rf"^[1-9]\d{{0,2}}(?:{mark}\d{{3}})*$")
            if is_grouped.all():
                rows = rows.with_columns(pl.col(name).str.replace_all(mark, ""))
    return rows


def _do_side_supports_count(rows: pl.DataFrame, percentages: set[str]) -> bool:
    """Tell whether the rules have only a count, beside sides whose supports are whole numbers and no smaller."""
    names = [name for name in _SIDE_SUPPORTS if name in rows]
    if not names or "count" not in rows or "support" in rows or percentages.intersection(names):
        return False
    counts = figures.values_of(rows["count"], keep_rows=True)
    sides = [figures.values_of(rows[name], keep_rows=True) for name in names]
    return all(((side == side.floor()) & (side >= counts)).all() for side in sides)


def _are_mostly_above_one(values: pl.Series) -> bool:
    """Tell percentages from fractions. A few values above 1 are more likely to be faults."""
    return 2 * (values > _WHOLE).sum() > len(values)


def _unit_of_support(
    source: Input, rows: pl.DataFrame, values: Mapping[str, pl.Series], percentages: set[str], as_count: Settings
) -> str:
    """Give "fraction", "percent" or "count", or raise the question that would settle the unit."""
    support = values["support"]
    are_whole = (support == support.floor()).all()
    is_beside_percent = "confidence" in percentages
    as_percent = Offer({"percent": ["support", *sorted(percentages)]}, "the support is a percentage")
    counted = Offer(as_count, "the support is a count of baskets")

    if (support <= _WHOLE).all():
        if are_whole and (support > 0).all() and "count" not in rows and not _may_all_be_certain(values):
            raise _question(source, rows, "may be a count or a percentage", counted, as_percent)
        if is_beside_percent:
            as_fraction = Offer({"percent": sorted(percentages)}, "the support is a fraction of 1")
            doubt = "may be a percentage, as the confidence is, or a fraction"
            raise _question(source, rows, doubt, as_percent, as_fraction)
        return "fraction"

    if not are_whole:
        if is_beside_percent or _are_mostly_above_one(support):
            return "percent"
        above = rows.filter(figures.values_of(rows["support"], keep_rows=True) > _WHOLE)
        raise _question(source, above, "is not a fraction from 0 to 1", as_percent)

    if "count" in rows:
        return "count" if support.equals(figures.values_of(rows["count"])) else "percent"
    if (support > _ALL_PERCENT).any():
        return "count"
    # The user called the column a support and not a count, and its cells are printed as the percentages beside it.
    has_decimals = rows["support"].dtype == pl.String and rows["support"].str.contains("[.,]").all()
    if source.options.support and is_beside_percent and has_decimals:
        return "percent"
    offers = (as_percent, counted) if has_decimals else (counted, as_percent)
    raise _question(source, rows, "may be a count or a percentage", *offers)


def _may_all_be_certain(values: Mapping[str, pl.Series]) -> bool:
    """Tell whether the results may hold in every basket. A rule that does has a confidence of 1."""
    return "confidence" not in values or values["confidence"].is_in([1.0, float(_ALL_PERCENT)]).all()


def _question(source: Input, rows: pl.DataFrame, doubt: str, *offers: Offer) -> Ambiguous:
    line, support = rows.drop_nulls("support").select("line", "support").row(0)
    return source.question(f"the support {quoted(str(support))} {doubt}", *offers, line=line)


def _with_supports_as_counts(rows: pl.DataFrame) -> pl.DataFrame:
    counts = {"support": "count", "antecedent_support": "antecedent_count", "consequent_support": "consequent_count"}
    counts = {support: count for support, count in counts.items() if support in rows}
    return rows.drop(counts.values(), strict=False).rename(counts)
