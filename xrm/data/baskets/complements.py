"""The items that arules' addComplement() adds to baskets: `!milk` is in each basket that lacks milk."""

import logging
from dataclasses import replace

import numpy as np
import polars as pl

from xrm.base.lists import Lists
from xrm.base.messages import quoted
from xrm.data.baskets.baskets import Baskets

log = logging.getLogger("xrm")

_MARK = "!"


def with_complements(baskets: Baskets, known: pl.Series) -> Baskets:
    """Add each known item such as `!milk`, where the data has milk and has no item `!milk` of its own."""
    in_data = baskets.items.implode()
    is_complement = known.str.starts_with(_MARK) & known.str.strip_prefix(_MARK).is_in(in_data)
    complements = known.filter(is_complement & ~known.is_in(in_data))
    if complements.is_empty():
        return baskets
    log.info(f"{quoted(complements[0])} is taken as arules' complement, which each basket without that item has")

    items = pl.concat([baskets.items, complements]).sort()
    lists = Lists(baskets.starts, baskets.cells).renumbered(items.search_sorted(baskets.items).to_numpy())
    owners = [lists.owners]
    cells = [lists.cells]
    for complement in complements:
        is_original = (items == complement.removeprefix(_MARK)).to_numpy()
        lacking = np.flatnonzero(~lists.holds_any(is_original))
        owners.append(lacking)
        cells.append(np.full(len(lacking), items.index_of(complement), np.uint32))
    extended = Lists.sets_from_pairs(np.concatenate(owners), np.concatenate(cells), len(baskets))
    return replace(baskets, items=items, starts=extended.starts, cells=extended.cells)
