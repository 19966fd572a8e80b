"""A document in a few lines, for a terminal, a report or a notebook."""

from collections.abc import Iterator
from html import escape

import numpy as np
import polars as pl

from xrm.analysis.measuring import Figures, plain
from xrm.base.messages import counted
from xrm.logic.formulas import Atom
from xrm.logic.printing import format_formula
from xrm.model import readable
from xrm.model.document import Document
from xrm.model.pruning import is_of_rules
from xrm.model.tables import has_values


def query_noun(document: Document) -> tuple[str, str]:
    if any(each.counting == "non-overlapped" for each in document.referentials):
        return "episode", "episodes"
    is_item = (isinstance(each.atom, Atom) and each.atom.symbol == "item" for each in document.atoms)
    are_itemsets = (
        not document.query_formulas and all(is_item) and any(each.symbol == "item" for each in document.predicates)
    )
    return ("itemset", "itemsets") if are_itemsets else ("query", "queries")


def results(document: Document) -> pl.DataFrame:
    return document.query_table.filter(~pl.col("auxiliary").fill_null(False))


def contents(document: Document) -> str:
    queries = counted(results(document).height, *query_noun(document))
    rules = counted(document.rule_table.height, "rule")
    return rules if is_of_rules(document) and not results(document).height else f"{queries} and {rules}"


def about(document: Document) -> Iterator[str]:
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


def best(document: Document, top: int, by: str | None = None, *, of_queries: bool) -> tuple[str, pl.DataFrame]:
    """A title, and the best rules or frequent queries as `shown` gives them."""
    figures, noun = Figures(document, of_queries=of_queries), query_noun(document)[1] if of_queries else "rules"
    among = (
        (~document.query_table["auxiliary"].fill_null(False)).arg_true().to_numpy()
        if of_queries
        else np.arange(figures.table.height)
    )
    by, rows = figures.ranked(by or figures.listing_measure(), among, top)
    table = shown(document, (document.query_table if of_queries else document.rule_table)[rows])
    if has_values(figures[by]) and by not in map(plain, table.columns):
        table.insert_column(0, figures[by].gather(rows))
    title = f"The top {top:,} {noun}" if len(among) > top else f"The {noun}"
    return title + (f", by {by}" if has_values(figures[by]) else ""), table


def shown(document: Document, rows: pl.DataFrame) -> pl.DataFrame:
    """Rows of either table. The text comes last, so that a long rule does not push the figures aside."""
    is_rule = "antecedent" in rows
    frame = readable.rules(document, rows) if is_rule else readable.queries(document, rows).drop("id", strict=False)
    if "referential" in frame and frame["referential"].n_unique() == 1:
        frame = frame.drop("referential")
    figures = [column for column in frame if column.dtype != pl.List and column.name != "note" and has_values(column)]
    name = "rule" if is_rule else query_noun(document)[0]
    return pl.DataFrame([*(each for each in figures if each.name != name), readable.texts(document, rows).alias(name)])


def sections(
    document: Document, top: int, by: str | None = None, *, of_queries: bool = False
) -> Iterator[tuple[str, pl.DataFrame]]:
    has_rules = document.rule_table.height and not of_queries
    if top and results(document).height and (query_noun(document)[1] == "episodes" or not has_rules):
        yield best(document, top, None if has_rules else by, of_queries=True)
    if top and has_rules:
        yield best(document, top, by, of_queries=False)


def cell_text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4f}" if value == 0 or abs(value) >= 0.001 else f"{value:.2g}"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:,}" if isinstance(value, int) else "" if value is None else str(value)


def as_html(document: Document) -> str:
    def row(tag: str, cells: tuple[object, ...] | list[str]) -> str:
        *figures, text = (escape(cell_text(cell)) for cell in cells)
        return "".join(
            [
                "<tr>",
                *(f"<{tag}>{each}</{tag}>" for each in figures),
                f'<{tag} style="text-align:left">{text}</{tag}></tr>',
            ]
        )

    parts = [f"<p>{'<br>'.join(map(escape, about(document)))}</p>"]
    for title, table in sections(document, 10):
        parts += [f"<table><caption>{escape(title)}</caption>", row("th", table.columns)]
        parts += [*(row("td", cells) for cells in table.iter_rows()), "</table>"]
    # The classes keep notebooks from reading $5 to $10 as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
