"""The itemsets of a document, and all that can be known of the counts of their subsets."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np
import polars as pl

from xrm.base.front_end import option
from xrm.base.lists import Codes, Floats, Ints, Lists, Mask
from xrm.base.messages import quoted
from xrm.data.baskets.baskets import Baskets
from xrm.errors import InputError
from xrm.figures.completing import completed
from xrm.figures.intervals import floats
from xrm.figures.precision import slacks
from xrm.kinds import readable
from xrm.kinds.itemsets import item_names
from xrm.model.completeness import Bounds, Completeness
from xrm.model.document import Document
from xrm.model.tables import has_values
from xrm.splitting.closures import closures_of
from xrm.splitting.subsets import as_lists, by_length, rows_among
from xrm.splitting.table import Matrices

UNKNOWN = -1

_MOST_BASKETS = 10**7  # a double tells apart all the fractions whose denominators are no larger
_FLOAT_NOISE = 1e-15  # relative; a few roundings of a double
_BORGELTS_TOOLS = ("borgelt", "pyfim")


@dataclass(frozen=True)
class ListedItemsets:
    """A document's itemsets over item numbers from 0. Only the items of the listed itemsets are numbered.

    Attributes:
        atoms: For each item, its row among the document's atoms.
        names: For each item, its name.
        sets: The itemsets, listed or auxiliary, that have only numbered items.
        rows: For each of `sets`, its row in the query table.
        counts: For each row of the query table, the count or UNKNOWN.
        scale: None if the counts are true. Otherwise they are the supports times this number, and only their
            quotients mean anything.
    """

    document: Document
    atoms: Codes
    names: pl.Series
    sets: Lists
    rows: Ints
    counts: Ints
    scale: int | None

    @classmethod
    def of(cls, document: Document) -> "ListedItemsets":
        """Number the items of a completed document that has only itemsets, of one referential."""
        first_rows: dict[object, int] = {}
        firsts = [first_rows.setdefault(declared.atom, row) for row, declared in enumerate(document.atoms)]
        queries = document.query_atoms.renumbered(np.array(firsts, np.uint32))
        is_numbered = np.zeros(len(firsts), np.bool_)
        is_numbered[queries.gather(np.flatnonzero(document.is_listed)).cells] = True
        atoms = np.flatnonzero(is_numbered).astype(np.uint32)
        rows = np.flatnonzero(~queries.holds_any(~is_numbered))
        sets = queries.gather(rows).renumbered(np.cumsum(is_numbered) - 1).as_sets()
        names = pl.Series(item_names(document), dtype=pl.String).gather(atoms)
        return cls(document, atoms, names, sets, rows, *_stated_counts(document))

    @property
    def size(self) -> int | None:
        """The number of baskets, on the scale of the counts."""
        return self.scale or self.document.referentials[0].size

    @property
    def listed(self) -> Lists:
        """The itemsets that are results."""
        return self.sets.gather(np.flatnonzero(self.document.is_listed[self.rows]))

    def query_rows(self, family: Matrices) -> Ints:
        """Give each set's row in the query table, or UNKNOWN."""
        matrices, numbers = by_length(self.sets)
        return np.append(self.rows[numbers], UNKNOWN)[rows_among(family, matrices)]

    def text(self, itemset: Lists) -> str:
        """Spell one set for a message."""
        return quoted(", ".join(self.names.gather(itemset.cells)))

    def are_all_closed_sets(self) -> bool:
        """Tell whether the document claims that the closure of every subset of a listed itemset is listed."""
        return any(map(self._covers_the_closures, self.document.completeness))

    def _covers_the_closures(self, claim: Completeness) -> bool:
        bounds = claim.itemset
        other_bounds = replace(bounds, min_count=1, minsup=0.0, max_length=None)
        if claim.rules is not None or claim.target != "closed" or claim.symbol != "item" or other_bounds != Bounds():
            return False
        listed = self.document.query_table.filter(self.document.is_listed)
        if bounds.max_length is not None:
            # A closure is no longer than any closed superset, but may be longer than a superset that is not closed.
            are_closed = claim.among == "all" and listed["closed"].fill_null(False).all()
            if not are_closed or (self.listed.lengths > bounds.max_length).any():
                return False
        size = self.document.referentials[0].size
        if size is None:
            return False
        return bool((self.counts[self.document.is_listed] >= bounds.least_count(size)).all())

    def counts_from_closures(self, family: Matrices) -> tuple[Ints, Mask]:
        """Count subsets of the listed itemsets, supposing that every closed set is listed.

        The second result tells for which sets the list refutes that supposition.
        """
        sets = as_lists(family)
        listed = self.listed
        listed_counts = self.counts[self.document.is_listed]
        if (listed_counts == UNKNOWN).any():
            return np.full(sets.height, UNKNOWN), np.zeros(sets.height, np.bool_)
        closures = closures_of(sets, listed, listed_counts, len(self.atoms))
        counts = listed_counts[closures.numbers]
        if self._may_omit_items_of_all_baskets():
            is_in_all_listed = np.bincount(listed.cells, minlength=len(self.atoms)) == listed.height
            counts[~sets.holds_any(~is_in_all_listed) & (counts != self.size)] = UNKNOWN
        return counts, ~closures.is_sound

    def _may_omit_items_of_all_baskets(self) -> bool:
        """Borgelt's programs do not report the closed set that every basket holds."""
        return any(dict(step.parameters).get("from") in _BORGELTS_TOOLS for step in self.document.provenance)


def _stated_counts(document: Document) -> tuple[Ints, int | None]:
    """Give the counts; or, for exact supports alone, whole numbers in the same proportions and their scale."""
    queries = document.query_table
    supports = floats(queries["support"])
    is_exact = document.referentials[0].precision is None
    if has_values(queries["count"]) or not has_values(queries["support"]) or not is_exact:
        return queries["count"].fill_null(UNKNOWN).to_numpy(), None
    scale = _common_denominator(np.unique(supports[~np.isnan(supports)]))
    if scale is None:
        return np.full(queries.height, UNKNOWN), None
    return np.nan_to_num(np.round(supports * scale), nan=UNKNOWN).astype(np.int64), scale


def _common_denominator(shares: Floats) -> int | None:
    """Find the least denominator of all these fractions. The number of baskets is some multiple of that."""
    denominator = 1
    while denominator <= _MOST_BASKETS:
        nearest = np.round(shares * denominator) / denominator
        misfits = shares[~np.isclose(nearest, shares, rtol=_FLOAT_NOISE, atol=0)]
        if not len(misfits):
            return denominator
        larger = math.lcm(denominator, Fraction(misfits[0]).limit_denominator(_MOST_BASKETS).denominator)
        if larger == denominator:
            break
        denominator = larger
    return None


def count_in(baskets: Baskets, sets: Lists, names: pl.Series) -> Ints:
    """Count sets whose cells are positions in `names`. An item that the baskets lack is in no basket."""
    absent = len(baskets.items)
    positions = names.replace_strict(baskets.items, range(absent), default=absent, return_dtype=pl.UInt32)
    return baskets.count(sets.renumbered(positions.fill_null(absent).to_numpy()).to_column())


def counted_on(document: Document, baskets: Baskets, name: str) -> Document:
    """Give every itemset its count. Raises InputError if a stated figure shows that these are other baskets."""
    mismatch = f"these are not the baskets that {name} was counted on"
    referential = document.referentials[0]
    if not len(baskets):
        raise InputError("the data has no baskets")
    if referential.size not in (None, len(baskets)):
        raise InputError(f"{mismatch}: there are {len(baskets):,}, not {referential.size:,}")
    queries = document.query_table
    counts = count_in(baskets, document.query_atoms, pl.Series(item_names(document), dtype=pl.String))
    supports = counts / len(baskets)
    differs = np.abs(floats(queries["count"]) - counts) > 0
    differs |= np.abs(floats(queries["support"]) - supports) > slacks(document, queries, "support")
    if differs.any():
        row = int(differs.argmax())
        itemset = quoted(readable.texts(document, queries[row])[0])
        figure = "support" if queries["count"][row] is None else "count"
        raise InputError(
            f"{mismatch}: {itemset} has the {figure} {queries[figure][row]:,}, "
            f"but is in {counts[row]:,} of these {len(baskets):,} baskets. "
            f"If the data is misread, say how to read it, such as with {option('layout')}"
        )
    recounted = queries.with_columns(count=counts, support=supports)
    return completed(replace(document, query_table=recounted, referentials=(replace(referential, size=len(baskets)),)))
