"""A document as text for a terminal."""

from collections.abc import Iterator

import polars as pl
from rich.cells import cell_len

from xrm.logic.formulas import Atom
from xrm.logic.printing import format_formula
from xrm.model import readable
from xrm.model.document import Document
from xrm.model.tables import has_values
from xrm.wording import counted, printable


def _query_noun(document: Document) -> tuple[str, str]:
    if any(each.counting == "non-overlapped" for each in document.referentials):
        return "episode", "episodes"
    is_item = (isinstance(each.atom, Atom) and each.atom.symbol == "item" for each in document.atoms)
    are_itemsets = (
        not document.query_formulas and all(is_item) and any(each.symbol == "item" for each in document.predicates)
    )
    return ("itemset", "itemsets") if are_itemsets else ("query", "queries")


def _results(document: Document) -> pl.DataFrame:
    return document.query_table.filter(~pl.col("auxiliary").fill_null(False))


def contents(document: Document) -> str:
    queries = counted(_results(document).height, *_query_noun(document))
    rules = counted(document.rule_table.height, "rule")
    return rules if document.rule_table.height and not _results(document).height else f"{queries} and {rules}"


def summary(document: Document, top: int = 20, by: str = "lift", *, of_queries: bool = False) -> str:
    lines = list(_about(document))
    has_rules, noun = document.rule_table.height and not of_queries, _query_noun(document)[1]
    if top and _results(document).height and (noun == "episodes" or not has_rules):
        lines += _best(document, _results(document), top, ["support", "count"], noun)
    if top and has_rules:
        lines += _best(document, document.rule_table, top, [by, "confidence", "support", "count"], "rules")
    return "\n".join(map(printable, lines))


def _about(document: Document) -> Iterator[str]:
    yield contents(document)
    for step in document.provenance:
        tool = " ".join(filter(None, [step.tool, step.version, step.algorithm])) or "an unnamed tool"
        yield f"made by {tool}" + (f" from {', '.join(each.name for each in step.sources)}" if step.sources else "")
    for each in document.referentials:
        noun = "slot" if each.counting == "non-overlapped" else "individual"
        facts = [f"an unstated number of {noun}s" if each.size is None else counted(each.size, noun)]
        for tag, thresholds in ("minsup", document.minsups), ("minconf", document.minconfs):
            facts += [f"{tag} {one.value:.6g}" for one in thresholds if one.referential in (None, each.id)]
        yield f"{each.view or each.id}({', '.join(document.individuals(each))}): {', '.join(facts)}"
    if document.facts:
        yield counted(len(document.facts), "fact")
    for fd in document.dependencies:
        yield f"dependency {fd.id}: {fd.symbol}: {', '.join(fd.determinants)} -> {', '.join(fd.dependents)}"
    for constraint in document.constraints:
        yield f"constraint {constraint.id}: {format_formula(constraint.formula)}"


def _best(document: Document, table: pl.DataFrame, top: int, order: list[str], noun: str) -> list[str]:
    keys = [key for key in dict.fromkeys(order) if has_values(table[key])]
    ranks = table.select(pl.int_range(pl.len()).alias("row"), *keys)
    rows = ranks.sort([*keys, "row"], descending=[*[True] * len(keys), False], nulls_last=True).head(top)["row"]
    title = f"The top {top:,} {noun}" if table.height > top else f"The {noun}"
    return ["", title + (f", by {keys[0]}:" if keys else ":"), *result_lines(document, table[rows])]


def result_lines(document: Document, rows: pl.DataFrame) -> list[str]:
    """Rows of either table under a header. The text comes last, so that a long rule does not push the figures aside."""
    if "antecedent" in rows:
        frame = readable.rules(document, rows)
        text = (_conjunction(frame["antecedent"]) + " => " + _conjunction(frame["consequent"])).alias("rule")
    else:
        frame = readable.queries(document, rows).drop("id", strict=False)
        text = _conjunction(frame["items"]).alias(_query_noun(document)[0])
    if "referential" in frame and frame["referential"].n_unique() == 1:
        frame = frame.drop("referential")
    figures = [column for column in frame if column.dtype != pl.List and column.name != "note" and has_values(column)]
    return aligned([*figures, text])


def _conjunction(items: pl.Series) -> pl.Series:
    return items.list.join(", ").replace("", "true")


def aligned(columns: list[pl.Series]) -> list[str]:
    """Columns under their names, set right, except the last."""
    *figures, last = ([printable(cell) for cell in [column.name, *map(_cell, column)]] for column in columns)
    widths = [max(map(cell_len, cells)) for cells in figures]
    padded = (
        [" " * (width - cell_len(cell)) + cell for cell in cells] for cells, width in zip(figures, widths, strict=True)
    )
    return ["  ".join(row) for row in zip(*padded, last, strict=True)]


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4f}" if value == 0 or abs(value) >= 0.001 else f"{value:.2g}"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:,}" if isinstance(value, int) else "" if value is None else str(value)


def as_csv(frame: pl.DataFrame) -> bytes:
    """Text that a spreadsheet would take for a formula gets an apostrophe in front."""
    return frame.with_columns(pl.col(pl.String).str.replace(r"^(\s*[=+@-])", "'$1")).write_csv().encode()
