"""Rows of several documents that mean the same, as one row."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from xrm.analysis.identity import Rows, disagreements
from xrm.base.lists import first_equal, flattened, nested
from xrm.base.messages import counted, quoted
from xrm.checks.amounts import slacks
from xrm.checks.findings import QUERY, Finding, Findings, Place
from xrm.errors import InvalidDocument
from xrm.model import readable
from xrm.model.document import Document
from xrm.model.tables import has_values

CONTRADICTION = "these results are on the same data, yet they contradict each other"
_FIGURES = ("id", "count", "support", "confidence", "lift", "closed", "maximal")


def unite(kind: str, table: pl.DataFrame, same: Rows, documents: Sequence[Document]) -> pl.DataFrame:
    """One row for each meaning, with every figure that any of its rows states; the most precise, if several do."""
    originals = [each.query_table if kind == QUERY else each.rule_table for each in documents]
    slack = np.concatenate([slacks(*pair, "") for pair in zip(documents, originals, strict=True)])
    is_first = same == np.arange(len(same))
    united = table.filter(is_first)
    if not is_first.all():
        order = np.argsort(slack, kind="stable")
        best = united.with_columns(
            _first_stated(table, name, order, same).filter(is_first)
            for name in _FIGURES
            if name in table and has_values(table[name])
        )
        rows = (np.cumsum(is_first) - 1)[same]
        united = _with_remarks(best, table[order], rows[order])
        wrong = disagreements(united.drop("id", "atoms", strict=False)[rows], table, lambda _: 2 * slack, None)
        if wrong.height:
            _contradiction(kind, wrong, documents, originals)
    # Ids are kept, except where two rows now have the same.
    ids, taken = united["id"], pl.int_range(1, united.height + 1, eager=True).cast(pl.String)
    while (clashes := ~ids.is_first_distinct() & ids.is_not_null()).any():
        ids = ids.zip_with(~clashes, ids + "_" + taken)
    return united.with_columns(ids)


def _contradiction(
    kind: str, wrong: pl.DataFrame, documents: Sequence[Document], originals: Sequence[pl.DataFrame]
) -> None:
    starts, findings = np.cumsum([0, *(each.height for each in originals)]), Findings()

    def describe(at: int) -> Finding:
        row, figure, before, after = wrong.row(at)
        number = int(np.searchsorted(starts, row, side="right")) - 1
        row -= int(starts[number])
        text = readable.texts(documents[number], originals[number][row : row + 1])[0]
        message = f"{quoted(text)} has {figure} {after:.10g} in input {number + 1}, but {before:.10g} in another"
        return Finding("conflicting-counts", Place(kind, row), message)

    findings.add_rows(wrong["row"].is_first_distinct().arg_true().to_numpy(), describe)
    raise InvalidDocument(findings.unlocated(counted(len(originals), "input")), CONTRADICTION)


def _first_stated(table: pl.DataFrame, name: str, order: Rows, same: Rows) -> pl.Series:
    stating, source = order[table[name].is_not_null().to_numpy()[order]], np.arange(len(same))
    firsts = stating[first_equal(same[stating])]
    source[same[stating]] = firsts
    return table[name].gather(source)


def _with_remarks(united: pl.DataFrame, table: pl.DataFrame, rows: Rows) -> pl.DataFrame:
    """Each measure as first stated, and every note. A query is auxiliary only if it was everywhere."""
    table = table.with_columns(row=rows)
    if "auxiliary" in table:
        is_result = np.bincount(rows, ~table["auxiliary"].fill_null(False).to_numpy()) > 0
        united = united.with_columns(auxiliary=pl.when(~pl.Series(is_result)).then(True))
    if has_values(table["measures"]):
        pairs, lengths = flattened(table["measures"])
        cells = pairs.struct.unnest().with_columns(row=np.repeat(rows, lengths))
        cells = cells.unique(["row", "name"], keep="first", maintain_order=True).sort("row", maintain_order=True)
        united = united.with_columns(
            nested(cells.drop("row").to_struct("measures"), np.bincount(cells["row"], minlength=united.height))
        )
    if has_values(table["note"]):
        notes = table.drop_nulls("note").group_by("row").agg(pl.col("note").unique(maintain_order=True).str.join("\n"))
        united = united.with_columns(united["note"].clone().scatter(notes["row"], notes["note"]))
    return united
