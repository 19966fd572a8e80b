"""The ways of the search for sets that small random baskets do not reach."""

import random

import pytest

import xrm
import xrm_miners
from tests.oracles.itemsets import brute_sets, sets_of
from xrm_miners.sets import trees


@pytest.fixture(scope="module")
def dense_baskets():
    """Baskets whose frequent items are all common, with repeats and with rare items between."""
    rng = random.Random(0)
    return [[*rng.choices("abcdefg", k=8), f"c{rng.randrange(99)}"] for _ in range(150)]


@pytest.mark.parametrize("threads", ["1", "3"])
@pytest.mark.parametrize("target", ["frequent", "closed", "maximal"])
def test_trees_that_outgrow_their_buffers_equal_brute_force(target, threads, dense_baskets, monkeypatch):
    monkeypatch.setenv("XRM_THREADS", threads)
    monkeypatch.setattr(trees, "_FIRST_ROOM", 3)
    found = xrm_miners.itemsets(dense_baskets, min_count=20, target=target)
    assert sets_of(found) == brute_sets(dense_baskets, 20, target)


def test_the_limit_counts_the_sets_of_all_threads(dense_baskets, monkeypatch):
    monkeypatch.setenv("XRM_THREADS", "3")
    count = len(brute_sets(dense_baskets, 20, "frequent"))
    assert len(xrm_miners.itemsets(dense_baskets, min_count=20, max_results=count)) == count
    with pytest.raises(xrm.InputError, match="max_results"):
        xrm_miners.itemsets(dense_baskets, min_count=20, max_results=count - 1)
