"""The limits on input. docs/validation.md states them for users."""

from typing import NamedTuple


class Allowance(NamedTuple):
    """A limit that grows with a file, so that a large file is read and a small one cannot run away."""

    free: int
    per_mib: int

    def for_file(self, size_in_bytes: int) -> int:
        """Give the limit for a file of this size."""
        return self.free + self.per_mib * size_in_bytes // 2**20


class WorkAllowance(NamedTuple):
    """A limit that grows with the number of results that a document lists."""

    free: int
    per_result: int

    def for_results(self, results: int) -> int:
        """Give the limit for this many itemsets and rules."""
        return self.free + self.per_result * results


MAX_PROBLEMS = 1000
"""Problems listed for one file; the rest are counted."""

MAX_DEPTH = 256
"""Nesting of elements. libxml2 sets and enforces this limit."""

MAX_TEXT_BYTES = 10_000_000
"""One text or attribute value. libxml2 sets and enforces this limit."""

MAX_CHILD_BYTES = 64 * 2**20
"""One child of the root, which has to be parsed whole."""

MAX_EXPANSION = 200
"""How many times its own size a gzip file may expand to, once past FREE_EXPANSION_BYTES."""

FREE_EXPANSION_BYTES = 256 * 2**20
"""The size to which any gzip file may expand. A small, regular document can be packed very tightly."""

MAX_EVALUATED_ATOMS = 1000
"""Atoms that one statement evaluates together, with views and each iff expanded."""

MAX_CARRIED_VALUES = 20_000
"""Columns of all the steps of one formula. Each step carries the variables that later steps need."""

MAX_VIEW_DEPTH = 200
"""Views in a chain, each defined on the next, that evaluation follows. Each view takes statements of its own."""

AUDITED_SETS = WorkAllowance(free=5_000_000, per_result=20)
"""Itemsets that the check of one completeness claim holds in memory. A search also holds sets that it then rejects."""

AUDITED_CANDIDATES = WorkAllowance(free=1_000_000_000, per_result=1000)
"""Itemsets and rules that the check of one completeness claim tries."""

MAX_MISSING = 1_000_000
"""Missing results that are counted for one claim. Past this number, the check stops and reports a lower bound."""

MAX_CLASSES = 1000
"""Classes in the column that a classifier predicts. The search counts each class for each value of a column."""

MAX_CATEGORIES = 100
"""Categories above one item, at all the levels of a hierarchy together."""

MAX_COMPARED_CELLS = 200_000_000
"""Results times groups that `compare` tests. Each result is tested in each group."""

MAX_COMPARISON_CELLS = 20_000_000
"""Results times groups of the table that `compare` gives. Each takes five figures."""

WORKBOOK_CELLS = Allowance(free=3_000_000, per_mib=5_000_000)
"""Cells, empty ones included, of the rectangle around a sheet's values. A MiB of xlsx holds about 200,000 values."""

WORKBOOK_TEXT_BYTES = Allowance(free=64 * 2**20, per_mib=32 * 2**20)
"""A sheet's values together. A workbook stores a text once, however many cells hold the text."""

WORKBOOK_MEMORY_BYTES = Allowance(free=640 * 2**20, per_mib=128 * 2**20)
"""Memory of the process that parses a workbook."""

WORKBOOK_SECONDS = Allowance(free=3, per_mib=3)
"""Processor time of the process that parses a workbook."""

SHEET_ROWS = 2**20
"""Rows of a sheet that xrm writes, with its header. Excel sets this limit, and the next two."""

SHEET_COLUMNS = 2**14
"""Columns of a sheet that xrm writes."""

CELL_CHARACTERS = 2**15 - 1
"""The text of one cell that xrm writes."""

MAX_FIRINGS = 30_000_000
"""Pairs of a Horn rule and a fact that the rule gives, which `apply` holds in memory to rank the facts."""

MAX_NEW_FACTS = 10_000_000
"""Facts that `apply` lists, each with its rule and its reasons, unless the user asks for a number of facts."""
