"""The recorded `rows`, `group_by` and `category`, on later data that may lack the columns which these name."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import replace

from xrm.base.front_end import call, option
from xrm.base.messages import quoted
from xrm.data.baskets.hierarchy import CATEGORY_LINES
from xrm.data.baskets.options import BasketOptions
from xrm.data.tables import clues
from xrm.data.tables.row_conditions import RowCondition, unused_condition_warning
from xrm.data.tables.sheet import Sheet
from xrm.model.declarations import Provenance

log = logging.getLogger("xrm")


def fitted_to_columns(
    options: BasketOptions,
    sheet: Sheet,
    step: Provenance | None,
    given: BasketOptions,
    needed_columns: Collection[str] | None,
) -> BasketOptions:
    """Do without the recorded columns that the sheet lacks, or say what to give in their place.

    A job that names its `needed_columns`, as recommending does, compares no counts, and can do without any other.
    """
    if not (options.rows or options.group_by or options.category):
        return options
    # The header is not settled yet, so any of the first rows may have the names.
    top_rows = [sheet.header] if sheet.header else sheet.sample[: clues.GLANCE]
    names = {cell.casefold() for row in top_rows for cell in row}

    def absent(columns: Sequence[str]) -> list[str]:
        return [name for name in columns if name.strip().casefold() not in names and not name.isdecimal()]

    if not given.group_by and absent(options.group_by):
        column = absent(options.group_by)[0]
        if needed_columns is None or column in needed_columns:
            raise sheet.error(
                f"the results are for each value of {quoted(column)}, and there is no such column. Name another "
                f"with {option('group_by')}, or take out one group with {call('filter', referential=...)}"
            )
        options = replace(options, group_by=())

    recorded_conditions = () if given.rows else options.rows
    for condition in recorded_conditions:
        lacking = absent(RowCondition(condition).columns)
        if lacking and needed_columns is None:
            raise sheet.error(
                f"the results are of the rows that meet {quoted(condition)}, and there is no column "
                f"{quoted(lacking[0])}. Give another condition, or {option('rows', 'true')} for all the rows"
            )
        if lacking:
            options = replace(options, rows=tuple(each for each in options.rows if each != condition))

    recorded_lines = dict(step.parameters).get(CATEGORY_LINES) if step else None
    if not given.category and absent(options.category):
        options = replace(options, category=(), hierarchy=given.hierarchy or recorded_lines)
    return options


def point_out_unused_conditions(step: Provenance | None, given: BasketOptions, used: BasketOptions) -> None:
    """Warn of each recorded condition on rows that the data was read without."""
    if step is None or given.rows:
        return
    for name, condition in step.parameters:
        if name == "rows" and condition not in used.rows:
            log.warning(unused_condition_warning(condition))
