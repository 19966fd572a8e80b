"""A workbook for people: a sheet of rules, a sheet of itemsets, and a sheet that says how the results were made."""

from dataclasses import replace
from typing import IO, Any, cast

import polars as pl

from xrm.base.front_end import option
from xrm.base.messages import quoted
from xrm.data.tables.containers import workbook
from xrm.data.tables.delimited import DelimitedSheet
from xrm.data.tables.options import FileOptions
from xrm.data.tables.sheet import stripped
from xrm.formats.common import cells, figures, flat, groups
from xrm.formats.common.flat import Fact
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Listing
from xrm.formats.common.plugins import Format
from xrm.formats.common.workbooks import FACTS_SHEET, sheet_names, write_workbook
from xrm.formats.tidy import NOT_GIVEN_BACK, with_flags_read
from xrm.model.document import Document
from xrm.model.tables import FLAGS, SIDES

_RULES = "Rules"
_ITEMSETS = "Itemsets"
_QUERIES = "Queries"
_SET_COLUMNS = {_RULES: SIDES, _ITEMSETS: ("items",), _QUERIES: ("items",)}
_MEANINGS = {
    "antecedent": "The rule's condition: if a {one} has all of this ...",
    "consequent": "... then the {one} tends to have all of this too. An empty condition holds of every {one}.",
    "items": "What the {many} have in common.",
    "support": "The share of all {many} that have everything in the row.",
    "confidence": "Among the {many} that meet the condition, the share that have the consequent too.",
    "lift": "How many times as common the consequent is under the condition as among all {many}. 1 means no link.",
    "count": "The number of {many} that have everything in the row.",
    "antecedent_count": "The number of {many} that meet the condition.",
    "consequent_count": "The number of {many} that have the consequent.",
    "antecedent_support": "The share of all {many} that meet the condition.",
    "consequent_support": "The share of all {many} that have the consequent.",
    groups.KEY_COLUMN: "The columns and values that make the row's group. The row's figures count only that group.",
    "closed": "Whether adding any item would lower the count.",
    "maximal": "Whether adding any item would bring the support below the least support.",
}


class Xlsx(Format):
    endings = (".xlsx",)

    def has_marked(self, source: Input) -> bool:
        is_own_sheet = source.options.sheet is None or source.options.sheet in _SET_COLUMNS
        return is_own_sheet and FACTS_SHEET in sheet_names(source)

    def read(self, source: Input) -> list[Listing]:
        if not self.has_marked(source):
            raise source.error(
                f"these are not the results of a workbook that xrm wrote. For any other, leave out {option('format')}"
            )
        present = sheet_names(source)
        wanted = [name for name in _SET_COLUMNS if source.options.sheet in (None, name)]
        tables = {name: _results(source, name) for name in wanted if name in present}
        has_groups = all(groups.KEY_COLUMN in table for table in tables.values())
        counts_others = _QUERIES in present or any("referential" in table for table in tables.values())
        if counts_others and not has_groups:
            raise source.error(NOT_GIVEN_BACK.format("workbook"))
        if not tables:
            raise source.error(f"there is no sheet {' or '.join(map(quoted, wanted))}")

        listing = replace(cells.listing_of(source, *tables.values(), separator=","), annotations=(*FLAGS, "note"))
        facts = _facts(source)
        has_rules = _RULES in tables
        if not has_groups:
            return [replace(listing, **_how_counted(source, facts, flat.BASKETS, has_rules=has_rules))]
        stated = {
            key: _how_counted(source, of_group, flat.INDIVIDUALS, has_rules=has_rules)
            for key, of_group in _facts_by_group(facts).items()
        }
        return groups.by_group(source, listing, stated)

    def write(self, document: Document, file: IO[bytes]) -> None:
        results = flat.flat(document, "xlsx")
        by_sheet = {_RULES: results.rules, _ITEMSETS if results.is_of_baskets else _QUERIES: results.queries}
        keys = groups.key_texts(document)
        tables = {name: groups.with_keys(table, keys) for name, table in by_sheet.items() if table is not None}
        contents: list[Fact] = [(name, table.height) for name, table in tables.items()]
        one = "basket" if results.is_of_baskets or keys else "case"
        columns = {name for table in tables.values() for name in table.columns}
        meanings: list[Fact] = [
            (f"Column: {name}", meaning.format(one=one, many=f"{one}s"))
            for name, meaning in _MEANINGS.items()
            if name in columns
        ]
        write_workbook(file, tables, [contents + results.facts, meanings])


def _sheet(source: Input, name: str) -> DelimitedSheet:
    return cast(DelimitedSheet, workbook.read(source.name, source.content, FileOptions(sheet=name)))


def _results(source: Input, name: str) -> pl.DataFrame:
    """Read a sheet of results as text, with the number of each row as its `line`."""
    sheet = _sheet(source, name)
    sheet.take_header()
    titles = sheet.names
    for title in titles:
        if titles.count(title) > 1:
            raise source.error(f"the sheet {quoted(name)} has several columns called {quoted(title)}")
    for title in _SET_COLUMNS[name]:
        if title not in titles:
            raise source.error(f"the sheet {quoted(name)} has no column {quoted(title)} in its first row")
    columns = sheet.columns(range(sheet.width))
    table = pl.DataFrame([stripped(column).alias(title) for title, column in zip(titles, columns, strict=True)])
    table = flat.renamed_apart(table, ["line"]).with_row_index("line", 2)  # Row 1 is the header.
    table = with_flags_read(source, table)
    return table.filter(pl.any_horizontal(pl.exclude("line").is_not_null()))


def _facts(source: Input) -> pl.DataFrame:
    sheet = _sheet(source, FACTS_SHEET)
    if sheet.width < 2:
        raise source.error(f"the sheet {quoted(FACTS_SHEET)} has lost its values")
    labels, values = sheet.columns(range(2))
    return pl.DataFrame({"label": stripped(labels), "value": stripped(values)}).with_row_index("line", 1)


def _facts_by_group(facts: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """Give for each group's key the facts from that key on, up to the next key."""
    key = pl.when(pl.col("label") == flat.GROUP).then("value").forward_fill()
    parts = facts.with_columns(key=key).drop_nulls("key").partition_by("key")
    return {part["key"][0]: part for part in parts}


def _how_counted(source: Input, facts: pl.DataFrame, size_label: str, *, has_rules: bool) -> dict[str, Any]:
    """Give the fields of a listing that the facts state."""
    size = _stated(source, facts, size_label, "count")
    decimals = _stated(source, facts, flat.DECIMALS, "count")
    return {
        "size": None if size is None else int(size),
        "minsup": _stated(source, facts, flat.LEAST_SUPPORT, "support"),
        "minconf": _stated(source, facts, flat.LEAST_CONFIDENCE, "confidence") if has_rules else None,
        "precision": None if decimals is None else int(decimals),
        "is_exact": decimals is None,
    }


def _stated(source: Input, facts: pl.DataFrame, label: str, figure: str) -> float | None:
    """Give the number beside a label, which must be fit to be that kind of figure."""
    rows = facts.filter(pl.col("label") == label).rename({"value": figure})
    return figures.numbers(source, rows, figure)[0] if rows.height else None
