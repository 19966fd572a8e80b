"""Splitting itemsets into rules, for the miners of baskets and for `xrm.rules`.

This module is public, and apart from `xrm.plugin` because most commands need none of its kernels.
"""

from xrm.base.lists import distinct_pairs
from xrm.splitting.constraints import ItemConstraints
from xrm.splitting.lookup import index_of
from xrm.splitting.rules import Demands, Sides, Splits, find_rules
from xrm.splitting.sides import with_sides
from xrm.splitting.subsets import as_lists
from xrm.splitting.table import SETS_WORTH_THREADS, Matrices, Sets, as_column, extended, first_rows

__all__ = [
    "SETS_WORTH_THREADS",
    "Demands",
    "ItemConstraints",
    "Matrices",
    "Sets",
    "Sides",
    "Splits",
    "as_column",
    "as_lists",
    "distinct_pairs",
    "extended",
    "find_rules",
    "first_rows",
    "index_of",
    "with_sides",
]
