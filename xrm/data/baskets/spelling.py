"""Items are text, taken as spelt. Where a spelling is more likely a slip than meant, the user is told."""

import logging

import polars as pl

from xrm.base.front_end import option
from xrm.base.messages import quoted
from xrm.data.baskets.options import BasketOptions
from xrm.data.tables import clues
from xrm.data.tables.cells import MISSING_WORDS

log = logging.getLogger("xrm")


def folded(names: pl.Series) -> pl.Series:
    """Put the names in lower case, with single spaces and in one Unicode form."""
    if names.str.contains("[^[:ascii:]]").any():
        names = names.str.normalize("NFKC").str.replace_all("’", "'")
    odd_spacing = r"\s\s+|[\s--[ ]]"  # a single space is not replaced by itself, which saves most of the time
    return names.str.to_lowercase().str.replace_all(odd_spacing, " ").str.strip_chars()


def twins(names: pl.Series) -> str | None:
    """Describe two names that differ only in letter case or spacing, if there are such names."""
    if not names.str.contains(r"[^0-9a-z]").any():  # folding would change nothing
        return None
    plain = folded(names)
    repeated = plain.filter(plain.is_duplicated())
    if repeated.is_empty():
        return None
    first, second = names.filter(plain == repeated[0]).head(2)
    return f"{quoted(first)} and {quoted(second)} differ only in letter case or spacing"


def point_out_slips(items: pl.Series, options: BasketOptions, *, has_pairs: bool = True) -> None:
    """Warn of items that were probably not meant as they are spelt. `has_pairs` says that some basket has two items."""
    twin_names = twins(items) if options.fold_case is None else None
    if twin_names:
        log.warning(f"{twin_names}; {option('fold_case', True)} counts them as one")
    markers = items.filter(items.is_in(MISSING_WORDS))
    if len(markers):
        fix = option("missing", markers[0])
        log.warning(f"{quoted(markers[0])} counts as an item; if it means no value, add {fix}")
    if not has_pairs and not options.split:
        mark = clues.list_mark(items.head(clues.CLOSE_LOOK).to_list())
        if mark:
            log.warning(f"No basket has two items. If the cells are lists, add {option('split', mark)}")
