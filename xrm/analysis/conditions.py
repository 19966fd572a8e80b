"""Conditions on measures, such as `lift > 2 and count >= 10`. A condition is SQL, or is spelt as in Python or R."""

import logging
import re

import polars as pl

from xrm.analysis.measuring import Figures
from xrm.base.front_end import option
from xrm.base.lists import Mask
from xrm.data.tables import conditions
from xrm.errors import InputError

log = logging.getLogger("xrm")

_TRUSTED_DIGITS = 14  # Another tool may have stored 4/5 as 0.7999999999999999.

_TEXT = re.compile(r"['$]")
_HYPHENATED_NAME = re.compile(r"[a-z_]\w*(?:-[a-z_]\w*)+")
_CHAINED_COMPARISON = re.compile(r"[<>]=?[^<>a-z]*\w+\s*[<>]")  # SQL would read 2 < lift < 5 as (2 < lift) < 5.
_SHARE_ABOVE_ONE = re.compile(r"\b(?P<measure>support|confidence)\s*>=?\s*(?P<number>[1-9]\d+|[2-9])(?![\d.]*e)")


def rows_meeting(figures: Figures, condition: str) -> Mask:
    """Tell for each result whether the result meets the condition. A result that lacks a measure does not."""
    as_given = conditions.as_given("where", condition)
    if _TEXT.search(condition) or conditions.SUBQUERY.search(condition):
        raise InputError(f"{as_given}: a condition has only measures and numbers; for items there is {option('has')}")

    sql = _as_sql(condition, figures)
    try:
        verdicts = _evaluate(sql, figures)
    except pl.exceptions.PolarsError as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"{as_given} cannot be read: {cause}. One such is 'lift > 2 and count >= 10'") from None
    if verdicts is None or _CHAINED_COMPARISON.search(sql):
        raise InputError(f"{as_given} is not a condition on measures, as 'lift > 2 and lift < 5' is")

    slip = _SHARE_ABOVE_ONE.search(sql)
    if slip:
        log.warning(f"{as_given}: {slip['measure']} is a share from 0 to 1; write {slip['number']}% for a percentage")
    if verdicts.has_nulls():
        log.warning(f"{as_given} leaves out {verdicts.null_count():,} for which a measure is undefined or not stated")
    return verdicts.fill_null(False).to_numpy()


def _as_sql(condition: str, figures: Figures) -> str:
    def as_column(name: re.Match[str]) -> str:
        """Tell a measure, such as p-value, from a subtraction."""
        return name[0].replace("-", "_") if name[0] in figures else name[0]

    return conditions.with_sql_operators(_HYPHENATED_NAME.sub(as_column, condition.lower()))


def _evaluate(sql: str, figures: Figures) -> pl.Series | None:
    """Give a truth value for each result; or None if the SQL names no measure, or gives anything else."""
    expression = pl.sql_expr(f"({sql})")
    names = dict.fromkeys(name for name in expression.meta.root_names() if name != "inf")
    table = pl.DataFrame([comparable(figures.needed(name)).alias(name) for name in names])
    verdicts = table.with_columns(inf=float("inf")).select(expression).to_series()
    if names and verdicts.dtype == pl.Boolean and len(verdicts) == figures.table.height:
        return verdicts
    return None


def comparable(column: pl.Series) -> pl.Series:
    """Give a column of figures as a condition sees the figures."""
    if column.dtype == pl.Boolean:
        return column.fill_null(False)
    return column.cast(pl.Float64).round_sig_figs(_TRUSTED_DIGITS)
