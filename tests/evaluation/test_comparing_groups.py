"""`compare`: its counts are held to brute force, its bounds to the true counts, and its test to Fisher's formula."""

from math import comb

import polars as pl
import pytest

import xrm
from tests.oracles.shops import LONG, baskets_of, export

LINES = export(3, orders=120)
BASKETS = {f"shop={shop}": baskets_of(lines) for shop, lines in LINES.groupby("shop")}


def true_figures(rule, baskets):
    left, right = (set(side.split(", ")) for side in rule.split(" => "))
    both, antecedents, consequents = (sum(items <= each for each in baskets) for items in (left | right, left, right))
    confidence = both / antecedents if antecedents else None
    lift = confidence * len(baskets) / consequents if antecedents and consequents else None
    return {"count": both, "support": both / len(baskets), "confidence": confidence, "lift": lift}


@pytest.fixture(scope="module")
def shops():
    return xrm.mine("apriori", LINES, **LONG, group_by="shop", minsup=0.15, min_count=2, minconf=0.6)


def test_with_the_data_every_rule_is_counted_in_every_group(shops):
    table = xrm.compare(shops, data=LINES)
    assert table.height == shops.rules.select("antecedent", "consequent").n_unique()
    assert table["p_value"].is_sorted()
    for row in table.iter_rows(named=True):
        for label, baskets in BASKETS.items():
            expected = true_figures(row["rule"], baskets)
            assert {name: row[f"{label} {name}"] for name in expected} == pytest.approx(expected)
            assert not row[f"{label} is_bound"]


@pytest.mark.parametrize("criteria", [None, {"where": "confidence > 0.65"}, {"where": "lift > 1"}, {"top": 9}])
def test_without_the_data_a_figure_is_true_or_a_true_bound(shops, criteria):
    table = xrm.compare(xrm.filter(shops, **criteria) if criteria else shops)
    bounds = 0
    for row in table.iter_rows(named=True):
        for label, baskets in BASKETS.items():
            for name, true in true_figures(row["rule"], baskets).items():
                shown = row[f"{label} {name}"]
                if not row[f"{label} is_bound"]:
                    assert shown is None or shown == pytest.approx(true)
                elif shown is not None:
                    assert true < shown
                    bounds += 1
    assert bounds


def mined(jams, min_count):
    return xrm.mine("apriori", [["tea", "jam"]] * jams + [["tea"]] * (50 - jams), min_count=min_count, minconf=0.1)


def test_the_p_value_is_that_of_fisher_for_the_hardest_count_within_the_bound():
    def fisher(high, low):
        tail = sum(comb(50, hits) * comb(50, high + low - hits) for hits in range(high, min(50, high + low) + 1))
        return tail / comb(100, high + low)

    two_tails_of_two_rules = 4
    for min_count, low in (5, 9), (20, 19):
        surest = xrm.compare(mined(45, min_count), mined(9, min_count), by="confidence").row(0, named=True)
        assert surest["p_value"] == pytest.approx(two_tails_of_two_rules * fisher(45, low))
        assert (surest["rule"], surest["stands_out"], surest["direction"]) == ("tea => jam", "document 1", "higher")


def test_results_that_claim_nothing_get_no_bound_from_their_threshold():
    rare = xrm.remove(mined(9, 5), rules=[1, 2], queries=["q3"])
    row = xrm.compare(mined(45, 5), rare).filter(rule="tea => jam").row(0, named=True)
    assert (row["document 2 count"], row["document 2 is_bound"]) == (10, True)  # no more than have jam


def test_itemsets_and_data_for_each_document():
    data = [BASKETS["shop=north"], BASKETS["shop=south"]]
    documents = [xrm.mine("apriori", baskets, minsup=0.3, rules=False) for baskets in data]
    for itemset, count in xrm.compare(*documents, data=data).select("itemset", "document 2 count").rows():
        assert count == sum(set(itemset.split(", ")) <= basket for basket in data[1])


def test_what_cannot_be_compared_is_refused(shops):
    young, old = (pl.DataFrame({"age": ages, "sex": ["f", "m"] * 10}) for ages in (range(20), range(50, 70)))
    with pytest.raises(xrm.InputError, match="differ in cuts"):
        xrm.compare(*(xrm.mine("apriori", table, layout="table", min_count=2) for table in (young, old)))
    with pytest.raises(xrm.InputError, match="only one group"):
        xrm.compare(mined(9, 5))
    with pytest.raises(xrm.InputError, match="Give the data that was mined"):
        xrm.compare(shops, data=LINES[:50])
    with pytest.raises(xrm.InputError, match="counts that 'document 2' states"):
        xrm.compare(mined(45, 5), mined(9, 5), data=[["tea", "jam"]] * 45 + [["tea"]] * 5)
    with pytest.raises(xrm.InputError, match="did you mean 'shop=north'"):
        xrm.compare(shops, group=["shop=nroth", "south"])


def test_the_command_puts_figures_under_the_labels(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mined(45, 20).write("june.xrm")
    mined(9, 20).write("july.xrm")
    labels, headings, first, *_ = cli("compare", "june.xrm", "july.xrm").out.splitlines()
    assert labels.split() == ["june.xrm", "july.xrm"]
    assert headings.split()[3:7] == ["count", "supp", "conf", "lift"]
    assert first.split()[4:12] == ["45", "0.900", "0.90", "1.0", "<20", "<0.400", "<0.40", "-"]
