"""Rows of several documents that mean the same, as one row."""

from collections.abc import Sequence
from typing import NoReturn

import numpy as np
import polars as pl

from xrm.analysis.disagreeing import FIGURES, disagreements
from xrm.base.lists import Rows, distinct_numbers, first_equal, flattened, nested, starts_of
from xrm.base.messages import counted, quoted
from xrm.checks.findings import Finding, Findings, Place
from xrm.errors import InvalidDocument
from xrm.figures.precision import slacks
from xrm.kinds import readable
from xrm.model.document import Document
from xrm.model.tables import FLAGS, has_values
from xrm.model.tags import QUERY

CONTRADICTION = "these results are on the same data, yet they contradict each other"


def unite(kind: str, table: pl.DataFrame, same: Rows, documents: Sequence[Document]) -> pl.DataFrame:
    """Give one row for each meaning, with every figure that any of its rows states; the most precise, if several do.

    `table` has the queries or the rules of the documents, end to end. Rows that contradict each other are refused.
    """
    is_first = same == np.arange(len(same))
    united = table.filter(is_first)
    if not is_first.all():
        originals = [each.query_table if kind == QUERY else each.rule_table for each in documents]
        slack = np.concatenate([slacks(*pair, "") for pair in zip(documents, originals, strict=True)])
        by_precision = np.argsort(slack, kind="stable")
        rows = distinct_numbers(same)
        stated = [name for name in ("id", *FIGURES, *FLAGS) if name in table and has_values(table[name])]
        united = united.with_columns(_first_stated(table[name], by_precision, same).filter(is_first) for name in stated)
        united = _with_remarks(united, table[by_precision], rows[by_precision])
        # Both the united figure and the row's own may be rounded, and the united one no more than the other.
        wrong = disagreements(united.drop("id", "atoms", strict=False)[rows], table, lambda _: 2 * slack, None)
        if wrong.height:
            _refuse(kind, wrong, documents, originals)
    return united.with_columns(_distinct_ids(united["id"]))


def _distinct_ids(ids: pl.Series) -> pl.Series:
    """Keep the ids, but add the row's number to an id that an earlier row has."""
    numbers = pl.int_range(1, len(ids) + 1, eager=True).cast(pl.String)
    while True:
        is_free = ids.is_first_distinct() | ids.is_null()
        if is_free.all():
            return ids
        ids = ids.zip_with(is_free, ids + "_" + numbers)


def _refuse(
    kind: str, wrong: pl.DataFrame, documents: Sequence[Document], originals: Sequence[pl.DataFrame]
) -> NoReturn:
    starts = starts_of(np.array([each.height for each in originals]))

    def describe(at: int) -> Finding:
        row_in_all, figure, united_value, own_value = wrong.row(at)
        number = int(np.searchsorted(starts, row_in_all, side="right")) - 1
        row = row_in_all - int(starts[number])
        text = quoted(readable.texts(documents[number], originals[number].slice(row, 1))[0])
        message = f"{text} has {figure} {own_value:.10g} in input {number + 1}, but {united_value:.10g} in another"
        return Finding("conflicting-counts", Place(kind, row), message)

    findings = Findings()
    findings.add_rows(wrong["row"].is_first_distinct().arg_true().to_numpy(), describe)
    raise InvalidDocument(findings.unlocated(counted(len(originals), "input")), CONTRADICTION)


def _first_stated(column: pl.Series, order: Rows, same: Rows) -> pl.Series:
    """Give the first row of each meaning the value of the earliest row in `order` that has the meaning and a value."""
    stating = order[column.is_not_null().to_numpy()[order]]
    sources = np.arange(len(same))
    sources[same[stating]] = stating[first_equal(same[stating])]
    return column.gather(sources)


def _with_remarks(united: pl.DataFrame, table: pl.DataFrame, rows: Rows) -> pl.DataFrame:
    """Add each measure as it is first stated, and every note. A query is auxiliary only if it was so everywhere."""
    if "auxiliary" in table:
        is_listed = np.zeros(united.height, np.bool_)
        is_listed[rows[~table["auxiliary"].fill_null(False).to_numpy()]] = True
        united = united.with_columns(auxiliary=pl.when(~pl.Series(is_listed)).then(True))
    if has_values(table["measures"]):
        pairs, lengths = flattened(table["measures"])
        measures = pairs.struct.unnest().with_columns(row=np.repeat(rows, lengths))
        measures = measures.unique(["row", "name"], keep="first", maintain_order=True).sort("row", maintain_order=True)
        united_lengths = np.bincount(measures["row"], minlength=united.height)
        united = united.with_columns(nested(measures.drop("row").to_struct("measures"), united_lengths))
    if has_values(table["note"]):
        notes = table.select("note", row=rows).drop_nulls()
        notes = notes.group_by("row").agg(pl.col("note").unique(maintain_order=True).str.join("\n"))
        united = united.with_columns(united["note"].clone().scatter(notes["row"], notes["note"]))
    return united
