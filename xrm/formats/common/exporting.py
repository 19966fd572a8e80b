"""What every writer owes the user: a refusal where meaning would change, and a word about what is left out."""

import io
import logging
from collections.abc import Callable, Collection, Iterable
from typing import IO

import numpy as np
import polars as pl

from xrm.base.front_end import call, option
from xrm.base.lists import Mask, flattened, nested
from xrm.base.messages import counted, quoted
from xrm.base.threads import blocks, parallel_map
from xrm.errors import InputError
from xrm.figures.completing import completed
from xrm.kinds.groups import group_key
from xrm.kinds.itemsets import are_itemsets, is_of_some_baskets, item_names
from xrm.model.document import Document
from xrm.model.forms import in_form
from xrm.model.pruning import is_of_rules
from xrm.model.shapes import are_atoms_used
from xrm.model.tables import has_values, measure_names

_MOST_SHOWN = 8  # numbers or ids in one message
_BLOCK_ROWS = 2**16  # that one thread spells at a time
ESTIMATES = "the mark that the figures are estimates"

_COLUMNS = ("support", "confidence", "lift", "count", "closed", "maximal", "note")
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
    """Tell which queries are results, and not just sides."""
    return pl.Series(document.is_listed)


def refuse(format: str, reason: str, kind: str, rules: Mask, queries: Mask) -> None:
    """Raise InputError if any rule or query is marked as one that the format cannot state. `kind` is the others'."""
    for noun, plural, is_wrong in ("rule", "rules", rules), ("query", "queries", queries):
        numbers = np.flatnonzero(is_wrong) + 1
        if not len(numbers):
            continue
        shown = ", ".join(map(str, numbers[:_MOST_SHOWN]))
        if len(numbers) > _MOST_SHOWN:
            shown += ", …"
        raise InputError(
            f"{format} cannot state {counted(len(numbers), noun, plural)} (number {shown}): {reason}. "
            f"To keep just the others, run {call('filter', only=kind)}"
        )


def of_baskets(document: Document, format: str, *, also: Collection[str] = (), with_queries: bool = False) -> Document:
    """Give the document in short form with every figure that follows. Only itemsets of one set of baskets pass.

    `also` are the ids of other queries that the format can state.
    """
    document = in_form(document, "short")
    is_odd = ~are_itemsets(document) & ~document.query_table["id"].is_in(list(also)).to_numpy()
    has_odd_side = is_odd[document.antecedents] | is_odd[document.consequents]
    is_written = document.is_listed & (with_queries or not is_of_rules(document))
    reason = "the format holds only sets of items, without variables or other logic"
    refuse(format, reason, "itemsets", has_odd_side, is_odd & is_written)
    if any(group_key(document, each.view) for each in document.referentials):
        raise InputError(
            f"{format} cannot state groups, and would claim a group's figures for all baskets. Write a table such as "
            f"CSV, or mine one group with {option('rows')} in place of {option('group_by')}"
        )
    names = [each.label or each.id for each in document.referentials]
    if len(names) > 1:
        raise InputError(
            f"{format} holds results on one data set, and these are on {len(names)}. Choose one by running "
            f"{call('filter', referential=...)} with {' or '.join(map(quoted, names[:_MOST_SHOWN]))}"
        )
    if is_of_some_baskets(document):
        raise InputError(
            f"{format} cannot state that these results count only the baskets in the view "
            f"{quoted(document.referentials[0].view or '')}, and would claim the figures for all baskets"
        )
    return completed(document)


def are_plain_itemsets(document: Document) -> bool:
    """Tell whether all the queries are itemsets that were counted on all the baskets."""
    return bool(are_itemsets(in_form(document, "short")).all()) and not is_of_some_baskets(document)


def side_texts(document: Document, spellings: Iterable[str | None], separator: str) -> pl.Series:
    """Spell each query by joining the spellings of its atoms."""
    atoms, lengths = flattened(document.query_table["atoms"])
    return nested(pl.Series(list(spellings), dtype=pl.String).gather(atoms), lengths).list.join(separator)


def used_names(document: Document) -> list[str | None]:
    """Give each atom's item, or None if the atom is no item or is in no query."""
    is_used = are_atoms_used(document)
    return [name if used else None for name, used in zip(item_names(document), is_used, strict=True)]


def require(format: str, table: pl.DataFrame, *figures: str) -> None:
    """Raise InputError if a result lacks one of the figures that the format needs."""
    for name in figures:
        lacking = table[name].null_count()
        if lacking:
            raise InputError(
                f"{format} needs a {name}, which {lacking:,} of these results lack. Run {call('convert', size=...)} "
                f"with the number of baskets, or recount them with {call('verify', output=...)}"
            )


def say_dropped(format: str, document: Document, kept: Collection[str], *, with_queries: bool = False) -> None:
    """Warn of what the format leaves out. `kept` names what is written, or follows from what is written."""
    lost = [name for name in _contents(document, with_queries=with_queries) if name not in kept]
    if not document.query_table.height and not {"dependencies", "keys", "inclusions"}.isdisjoint(lost):
        raise InputError(
            f"{format} cannot state FDs, keys or inclusions, and there are no other results. "
            f"Write them as XRM, or with {option('to', 'sql')} or {option('to', 'dbt')}"
        )
    results = int(document.is_listed.sum())
    if results and is_of_rules(document) and not with_queries:
        queries = counted(results, "frequent query", "frequent queries")
        lost.append(f"{queries} ({option('queries', True)} writes them instead)")
    if lost:
        logging.getLogger("xrm").warning(f"{format} leaves out: {', '.join(lost)}")


def names_in_a_table(document: Document, *tables: pl.DataFrame, has_groups: bool = False) -> list[str]:
    """Name what a format keeps that writes these tables whole. Several referentials' labels are in a column `group`."""
    names = [name for table in tables for name in (*table.columns, *measure_names(table))]
    return [*names, "labels"] if has_groups or len(document.referentials) > 1 else names


def _contents(document: Document, *, with_queries: bool) -> list[str]:
    """Name the columns and measures of the tables that are written, and the document's declarations."""
    has_rules = is_of_rules(document)
    tables = [document.rule_table] if has_rules else []
    if with_queries or not has_rules:
        tables.append(document.query_table)
    names = []
    for table in tables:
        names += [name for name in _COLUMNS if name in table and has_values(table[name])]
    for table in tables:
        names += measure_names(table)
    if has_rules and has_values(document.rule_table["id"]):
        names.append("id")
    names += [field.replace("_", " ") for field in _DECLARATIONS if getattr(document, field)]
    if any(each.label is not None for each in document.referentials):
        names.append("labels")
    if any(each.counting == "estimated" for each in document.referentials):
        names.append(ESTIMATES)
    return list(dict.fromkeys(names))


def buffered(file: IO[bytes], write: Callable[[io.BytesIO], object]) -> None:
    """Write through a buffer, since polars would write straight to the file's descriptor, past any compression."""
    buffer = io.BytesIO()
    write(buffer)
    file.write(buffer.getbuffer())


def write_lines(file: IO[bytes], rows: pl.DataFrame, *parts: pl.Expr | str) -> None:
    """Write a line for each row. A part that is null is left out."""
    line = pl.concat_str([pl.lit(part) if isinstance(part, str) else part for part in parts], ignore_nulls=True)

    def render(block: slice) -> bytes:
        return rows[block].select(line).write_csv(include_header=False, quote_style="never").encode()

    file.writelines(parallel_map(render, blocks(rows.height, _BLOCK_ROWS) if rows.height else ()))
