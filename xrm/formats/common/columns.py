"""From a table's columns, under whatever names, to a listing."""

import re
from dataclasses import replace

import polars as pl

from xrm.base.messages import quoted
from xrm.data.tables.cells import MISSING_WORDS, as_text, means_no_value
from xrm.formats.common import arrows, cells, opening, units
from xrm.formats.common.headers import NAMES, PERCENT_SIGN, SET_NAMES, SETS, key_of
from xrm.formats.common.inputs import Input, spelt
from xrm.formats.common.listing import Listing
from xrm.formats.common.printouts import NotATable
from xrm.formats.common.roles import roles_in
from xrm.formats.common.table import ResultTable
from xrm.formats.common.units import InUnits

ROW_LABELS = re.compile(r"(?i)\s*(?:column \d+|unnamed: \d+|x|\.\.\.1|index|line|)\s*")
"""The names of columns that only number the rows."""

TRUTH_OF_WORD = {"true": True, "false": False}

# What is left around the items where a program cut Python's text of a set at its commas.
_OPENS_QUOTE = r"^(?:frozenset\()?[\[{(]?'"
_CLOSES_QUOTE = r"'[\]})]*$"


def results_in(source: Input) -> list[InUnits]:
    """Read the source's table of rules, of itemsets, or one of each. Each column gets the name of its role."""
    results: list[InUnits] = []
    for table in opening.tables_in(source):
        found = _results_of(source, table)
        if any(("items" in found.rows) == ("items" in earlier.rows) for earlier in results):
            line = table.lines[0] if len(table.lines) else None
            raise NotATable(str(source.error("a second table of the same kind starts here", line)))
        results.append(found)
    units.refuse_absent_percentages(source, *(each.rows for each in results))
    return results


def listing_of(source: Input, results: list[InUnits], separator: str | None = None) -> Listing:
    """Make the one listing of results whose sets `cells` can read."""
    listing = cells.listing_of(source, *(each.rows for each in results), separator=separator)
    return with_closed_marks(replace(listing, percentages=shared_percentages(source, results)))


def with_closed_marks(listing: Listing) -> Listing:
    """Take the itemsets' column `closed` as their flags, if the column holds only truth values.

    A column `maximal` is not taken so. In arules, for one, the word means maximal among the listed itemsets.
    """
    if listing.queries is None or "closed" not in listing.queries:
        return listing
    words = listing.queries["closed"].cast(pl.String, strict=False).str.to_lowercase()
    marks = words.replace_strict(TRUTH_OF_WORD, default=None, return_dtype=pl.Boolean)
    if (marks.is_null() & ~means_no_value(words) & (words != "")).any():
        return listing
    return replace(listing, queries=listing.queries.with_columns(marks), annotations=(*listing.annotations, "closed"))


def shared_percentages(source: Input, results: list[InUnits]) -> set[str]:
    """Name the figures that are percentages, which must be the same for the rules and the itemsets."""
    with_support = [each for each in results if "support" in each.rows]
    if len({"support" in each.percentages for each in with_support}) > 1:
        raise source.error("the support is a percentage in some results and a fraction in others")
    return {name for each in results for name in each.percentages}


def _results_of(source: Input, table: ResultTable) -> InUnits:
    roles = roles_in(source, table)
    columns = {"line": table.lines}
    for role, positions in roles.items():
        is_spread = len(positions) > 1
        columns[role] = _gathered(source, table.columns(positions)) if is_spread else table.column(positions[0])
        if role in SETS:
            columns[role] = as_text(columns[role])

    taken = {position for positions in roles.values() for position in positions}
    for position, name in enumerate(table.names):
        is_unnamed = table.header == [] or ROW_LABELS.fullmatch(name)
        if position not in taken and not is_unnamed and not _repeats_the_sets(name, table.column(position)):
            columns[_measure_name(name, columns)] = table.column(position)
    rows = pl.DataFrame(columns)
    if "rule" in roles:
        rows = arrows.with_sides(source, rows)

    figures = {role: table.names[positions[0]] for role, positions in roles.items() if role not in SETS}
    marked = {role for role, name in figures.items() if re.search(PERCENT_SIGN, name)}
    as_count = {"support": None, "count": figures.get("support")}
    return units.in_units(source, rows, marked, as_count)


def _repeats_the_sets(name: str, column: pl.Series) -> bool:
    """Tell whether a column only spells the items once more, as `rule` does beside the two sides."""
    return key_of(name) in SET_NAMES and not column.dtype.is_numeric()


def _measure_name(name: str, taken: dict[str, pl.Series]) -> str:
    """Spell a further column's name as measures are spelt, and so that the column cannot pass for one with a role."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", "_", name.strip()).lower()
    while name in taken or name in NAMES:
        name = f"other_{name}"
    return name


def _without_quotes(source: Input, columns: list[pl.Series]) -> list[pl.Series]:
    """Take the quotes off the items, if every cell opens with one."""
    all_cells = pl.concat(columns)
    if not all_cells.str.contains(_OPENS_QUOTE).all():
        return columns
    padded = all_cells.filter(all_cells.str.contains(rf"\s{_CLOSES_QUOTE}"))
    if len(padded) and not all_cells.str.contains(_CLOSES_QUOTE).all():
        raise source.error(
            f"the name in {quoted(padded[0])} ends in a space, which the cells that lack a closing quote cannot show. "
            "Close their quotes"
        )
    return [column.str.replace_all(f"{_OPENS_QUOTE}|{_CLOSES_QUOTE}", "") for column in columns]


def _gathered(source: Input, columns: list[pl.Series]) -> pl.Series:
    """Spell the sets that have an item in each of several columns. Shorter sets leave cells without a value."""
    items = []
    for column in _without_quotes(source, [as_text(each) for each in columns]):
        # pandas writes whole numbers as 7.0 in a column that has empty cells.
        text = column.str.replace(r"^(\d+)\.0$", "$1")
        items.append(pl.when(~text.is_in(MISSING_WORDS)).then(text))
    return spelt(pl.select(pl.concat_list(items).list.drop_nulls()).to_series())
