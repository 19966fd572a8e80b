"""A miner can be given as an object, as well as by its name."""

import pickle
from dataclasses import replace

import pytest

import xrm
from tests.conftest import EXAMPLES
from xrm_miners import Adaptive, Apriori, Episodes, Relational, Windowed

BASKETS = EXAMPLES / "baskets.csv"


@pytest.mark.parametrize(
    ("miner", "data", "options"),
    [
        (Apriori, "baskets.csv", {"min_count": 2}),
        (Adaptive, "baskets.csv", {"minconf": "60%"}),
        (Episodes, "server.csv", {"cuts": {"cpu": 50, "disk": 50, "net": 100}, "level": 1}),
        (Relational, "shop", {"referential": "r(x) :- Cust(cid: x)", "min_count": 5, "max_atoms": 1}),
        (Windowed, "jobs.csv", {"positive": "failed", "window": 4, "min_positives": "80%"}),
    ],
)
def test_an_object_equals_a_name(miner, data, options):
    document = xrm.mine(miner(**options), EXAMPLES / data)
    assert document.query_table.height > 0
    assert document == xrm.mine(miner.__name__.lower(), EXAMPLES / data, **options)


def test_a_miner_that_is_not_installed_is_recorded_under_its_own_name():
    class Careful(Apriori):
        minconf: float = 0.8

    document = xrm.mine(Careful(min_count=2), BASKETS)
    (step,) = document.provenance
    assert (step.tool, step.algorithm) == (None, "Careful")
    assert ("minconf", "0.8") in step.parameters
    assert document.rules.equals(xrm.mine("apriori", BASKETS, min_count=2, minconf=0.8).rules)
    assert xrm.verify(document, BASKETS) == []


def test_a_miner_is_a_value():
    miner = Apriori(minsup="5%", id="order")
    assert pickle.loads(pickle.dumps(miner)) == Apriori(minsup=0.05, id=["order"])
    assert replace(miner, minsup="10%").minsup == 0.1


@pytest.mark.parametrize(
    ("miner", "options", "message"),
    [
        (Apriori, {}, "Apriori is a class"),
        (Apriori(), {"min_count": 2}, r"write Apriori\(min_count=...\)"),
        ([["tea"]], {}, "a miner or a miner's name, not list"),
    ],
)
def test_a_wrong_first_argument_is_explained(miner, options, message):
    with pytest.raises(xrm.InputError, match=message):
        xrm.mine(miner, BASKETS, **options)
