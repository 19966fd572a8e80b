"""What every writer owes the user: a refusal where meaning would change, and a word about what is left out."""

import io
import logging
from collections.abc import Callable, Collection, Iterable
from typing import IO

import numpy as np
import polars as pl
from numpy.typing import NDArray

from xrm.base.lists import flattened, nested
from xrm.base.messages import counted, quoted
from xrm.base.threads import blocks, parallel_map
from xrm.errors import InputError
from xrm.figures.completing import completed
from xrm.kinds.itemsets import are_itemsets, item_names
from xrm.model.document import Document
from xrm.model.forms import in_form
from xrm.model.pruning import is_of_rules
from xrm.model.tables import has_values, measure_names

_FLAGS = ("closed", "maximal", "note")
_DECLARATIONS = (
    "facts",
    "dependencies",
    "keys",
    "inclusions",
    "constraints",
    "completeness",
    "decision_lists",
    "weighted_models",
    "extensions",
)


def listed(document: Document) -> pl.Series:
    """Which queries are results, and not just sides."""
    return ~document.query_table["auxiliary"].fill_null(False)


def refuse(format: str, reason: str, kind: str, rules: NDArray[np.bool_], queries: NDArray[np.bool_]) -> None:
    for noun, plural, is_wrong in ("rule", "rules", rules), ("query", "queries", queries):
        if len(rows := np.flatnonzero(is_wrong) + 1):
            numbers = ", ".join(map(str, rows[:8])) + (", …" if len(rows) > 8 else "")
            raise InputError(
                f"{format} cannot state {counted(len(rows), noun, plural)} (number {numbers}): {reason}. "
                f"To keep just the others, run xrm filter with --only {kind}"
            )


def of_baskets(document: Document, format: str, *, also: Collection[str] = (), with_queries: bool = False) -> Document:
    """The document in short form with every figure that follows, if it is of itemsets over one set of baskets.

    `also` are the ids of other queries that the format can state.
    """
    document = in_form(document, "short")
    is_odd = ~are_itemsets(document) & ~document.query_table["id"].is_in(list(also)).to_numpy()
    left, right = (is_odd[document.rule_table[side].to_numpy()] for side in ("antecedent", "consequent"))
    is_written = listed(document).to_numpy() & (with_queries or not is_of_rules(document))
    reason = "it holds only sets of items, without variables or other logic"
    refuse(format, reason, "itemsets", left | right, is_odd & is_written)
    if len(ids := [each.id for each in document.referentials]) > 1:
        raise InputError(
            f"{format} holds results on one data set, and these are on {len(ids)}. "
            f"Choose one by running xrm filter with --referential {' or '.join(map(quoted, ids[:8]))}"
        )
    return completed(document)


def side_texts(document: Document, spellings: Iterable[str | None], separator: str) -> pl.Series:
    """Each query as its atoms' spellings, joined."""
    atoms, lengths = flattened(document.query_table["atoms"])
    return nested(pl.Series(list(spellings), dtype=pl.String).gather(atoms), lengths).list.join(separator)


def used_names(document: Document) -> list[str | None]:
    """Each atom's item; None if it is no item, or no query has it."""
    is_used = np.bincount(flattened(document.query_table["atoms"])[0].to_numpy(), minlength=len(document.atoms)) > 0
    return [name if used else None for name, used in zip(item_names(document), is_used, strict=True)]


def require(format: str, table: pl.DataFrame, *figures: str) -> None:
    for name in figures:
        if lacking := table[name].null_count():
            raise InputError(
                f"{format} needs a {name}, which {lacking:,} of these results lack. "
                "Run xrm convert with --size and the number of baskets, or recount them with xrm verify -o"
            )


def say_dropped(format: str, document: Document, kept: Collection[str], *, with_queries: bool = False) -> None:
    """`kept` names the columns and measures that are written, or that follow from what is."""
    has_rules = is_of_rules(document)
    table = document.rule_table if has_rules else document.query_table
    tables = [table, *([document.query_table] if with_queries and has_rules else [])]
    names = [
        name
        for each in tables
        for name in ("support", "confidence", "lift", "count", *_FLAGS)
        if name in each and has_values(each[name])
    ]
    names += [name for each in tables for name in measure_names(each)]
    names += ["id"] if has_rules and has_values(table["id"]) else []
    names += [field.replace("_", " ") for field in _DECLARATIONS if getattr(document, field)]
    names += ["labels"] if any(each.label is not None for each in document.referentials) else []
    lost = [name for name in dict.fromkeys(names) if name not in kept]
    if has_rules and not with_queries and (results := int(listed(document).sum())):
        lost.append(f"{counted(results, 'frequent query', 'frequent queries')} (--queries writes them instead)")
    if lost:
        logging.getLogger("xrm").warning(f"{format} leaves out: {', '.join(lost)}")


def buffered(file: IO[bytes], write: Callable[[io.BytesIO], object]) -> None:
    """polars would write straight to the file's descriptor, past any compression."""
    write(buffer := io.BytesIO())
    file.write(buffer.getbuffer())


def write_lines(file: IO[bytes], rows: pl.DataFrame, *parts: pl.Expr | str) -> None:
    """A line for each row. A part that is null is left out."""
    line = pl.concat_str([pl.lit(part) if isinstance(part, str) else part for part in parts], ignore_nulls=True)

    def render(block: slice) -> bytes:
        return rows[block].select(line).write_csv(include_header=False, quote_style="never").encode()

    file.writelines(parallel_map(render, blocks(rows.height, 2**16) if rows.height else ()))
