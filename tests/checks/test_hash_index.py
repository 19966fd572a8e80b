"""The hash index against a dictionary."""

import numpy as np
import pytest

from xrm.checks.hash_index import HashIndex


@pytest.mark.parametrize("height", [0, 1, 300, 70_000])
@pytest.mark.parametrize("kind", ["distinct", "repeated", "alike in the high bits", "alike in the low bits"])
def test_the_first_indexed_row_of_each_hash_is_found(height, kind):
    rng = np.random.default_rng(height)
    pool = rng.integers(0, 2**64, 2 * height + 1, np.uint64)
    pool[0] = 0  # the hash that an empty slot seems to hold
    if kind == "alike in the high bits":
        pool >>= 30
    if kind == "alike in the low bits":
        pool <<= 44
    hashes = rng.choice(pool, height) if kind == "repeated" else pool[1 : height + 1]
    is_indexed = rng.random(height) < 0.9
    first_rows = {}
    for row in np.flatnonzero(is_indexed).tolist():
        first_rows.setdefault(int(hashes[row]), row)

    index = HashIndex(hashes, is_indexed)

    assert index.find(pool).tolist() == [first_rows.get(each, height) for each in pool.tolist()]
    assert index.has_repeats == (len(first_rows) < is_indexed.sum())
