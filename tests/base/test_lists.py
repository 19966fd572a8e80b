"""Flat lists against Python's own lists."""

import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from xrm.base.lists import Lists

VALUES = 6
plain_lists = st.lists(st.lists(st.integers(0, VALUES - 1), max_size=5), max_size=8)
masks = st.lists(st.booleans(), min_size=VALUES, max_size=VALUES).map(np.array)


def flat(lists):
    return Lists.from_column(pl.Series(lists, dtype=pl.List(pl.UInt32)))


def plain(lists):
    return lists.to_column().to_list()


@given(plain_lists, plain_lists, st.data())
def test_lists_are_joined_and_picked(first, second, data):
    both = [*first, *second, []]
    rows = data.draw(st.lists(st.integers(0, len(both) - 1)))
    joined = Lists.concat([flat(first), flat(second), flat([None])])
    assert plain(joined) == both
    assert plain(joined.gather(np.array(rows, np.intp))) == [both[row] for row in rows]


@given(plain_lists, masks)
def test_cells_are_tested_and_dropped(lists, is_wanted):
    found = flat(lists)
    kept = [[cell for cell in cells if is_wanted[cell]] for cells in lists]
    assert plain(found.keeping_cells(is_wanted[found.cells])) == kept
    assert found.holds_any(is_wanted).tolist() == list(map(bool, kept))


@given(plain_lists)
def test_equal_sets_get_one_number(lists):
    sets = [sorted(set(cells)) for cells in lists]
    found = flat(lists).as_sets()
    assert plain(found) == sets
    assert found.first_equal().tolist() == list(map(sets.index, sets))
