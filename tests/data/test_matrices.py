"""Sparse matrices as baskets."""

import numpy as np
import pytest
from scipy import sparse

import xrm

AMOUNTS = np.array([[1, 0, 2, 0], [0, 0, 0, 0], [1, 1, 3, 0]])
NAMES = ["tea", "jam", "bun", "unsold"]
BASKETS = [["bun", "tea"], [], ["bun", "jam", "tea"]]


@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array, sparse.dok_array])
@pytest.mark.parametrize("dtype", [bool, np.int8, float])
def test_a_matrix_reads_as_its_baskets(kind, dtype):
    baskets = xrm.read_baskets((kind(AMOUNTS.astype(dtype)), np.array(NAMES)))
    assert baskets.lists.to_list() == BASKETS
    assert baskets.items.to_list() == ["bun", "jam", "tea"]


def test_without_names_items_are_column_numbers_and_a_stored_zero_is_unset():
    matrix = sparse.csr_array(AMOUNTS)
    matrix.data[0] = 0
    assert xrm.read_baskets(matrix).lists.to_list() == [["2"], [], ["0", "1", "2"]]


def test_a_matrix_is_mined_verified_and_applied_as_lists_are():
    data = (sparse.csr_array(AMOUNTS), NAMES)
    document = xrm.mine("apriori", data, min_count=1)
    assert document == xrm.mine("apriori", BASKETS, min_count=1)
    assert xrm.verify(document, data) == []
    assert xrm.apply(document, data).equals(xrm.apply(document, BASKETS))


@pytest.mark.parametrize(
    ("amounts", "names", "message"),
    [
        (AMOUNTS, NAMES[:3], "4 columns, but 3 item names"),
        (AMOUNTS, ["a", "b", " a", "c"], "several columns are called 'a'"),
        (AMOUNTS, ["a", None, "b", "c"], r"column 1 \(from 0\) has an empty name"),
        (AMOUNTS, "abcd", "a list in its columns' order, not str"),
        ([[1, 0], [0, -1]], ["a", "b"], "row 1, column 1 .*-1 is not an amount"),
        ([[1, np.nan]], ["a", "b"], "row 0, column 1 .*nan is not an amount"),
    ],
)
def test_faults_are_named(amounts, names, message):
    with pytest.raises(xrm.InputError, match=message):
        xrm.read_baskets((sparse.csr_array(np.array(amounts)), names))
