"""Items are text, taken as spelt. Where a spelling is more likely a slip than meant, the user is told."""

import logging

import polars as pl

from xrm.base.messages import quoted
from xrm.data.baskets.options import BasketOptions
from xrm.data.tables import clues
from xrm.data.tables.sheet import flag

log = logging.getLogger("xrm")


def folded(names: pl.Series) -> pl.Series:
    plain = names.str.normalize("NFKC").str.to_lowercase().str.replace_all("’", "'")
    return plain.str.replace_all(r"\s+", " ").str.strip_chars()


def twins(names: pl.Series) -> str | None:
    """Two names that differ only in letter case or spacing, in words."""
    if names.str.contains(r"[^0-9a-z]").any() and len(rows := (plain := folded(names)).is_duplicated().arg_true()):
        first, second = map(quoted, names.filter(plain == plain[rows[0]]).head(2))
        return f"{first} and {second} differ only in letter case or spacing"
    return None


def point_out_slips(items: pl.Series, options: BasketOptions, *, has_pairs: bool = True) -> None:
    if options.fold_case is None and (found := twins(items)):
        log.warning(f"{found}; --fold-case counts them as one")
    for mark in items.filter(items.is_in(clues.MISSING)).head(1):
        log.warning(f"{quoted(mark)} counts as an item; if it means no value, add {flag('missing', mark)}")
    if not has_pairs and not options.split and (mark := clues.list_mark(items.head(400).to_list())):
        log.warning(f"No basket has two items. If the cells are lists, add {flag('split', mark)}")
