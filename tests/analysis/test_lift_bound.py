import math
from dataclasses import replace

import numpy as np
import pytest

import xrm
from xrm.figures.lift_bound import RISK, lift_lower_bounds

# Five baskets give the highest lift; sixty give the best founded one.
BASKETS = [["luck", "fluke"]] * 5 + [["tea", "jam"]] * 60 + [["salt"]] * 335


def binomial_tail(count, size, chance):
    def term(k):
        ways = math.lgamma(size + 1) - math.lgamma(k + 1) - math.lgamma(size - k + 1)
        return math.exp(ways + k * math.log(chance) + (size - k) * math.log1p(-chance))

    return sum(map(term, range(count, size + 1)))


@pytest.mark.parametrize("count", [1, 2, 5, 19, 100, 1000])
def test_a_rule_with_the_bound_as_its_lift_is_seen_so_often_with_at_most_the_risk(count):
    size = 20_000
    [share] = lift_lower_bounds(np.ones(1), np.array([float(count)]))
    assert RISK / 1000 < binomial_tail(count, size, share * count / size) <= RISK


def test_the_bound_rises_towards_the_lift():
    bounds = lift_lower_bounds(np.full(5, 2.0), np.array([0, 1, 50, 2.0**53, np.nan]))
    assert 0 == bounds[0] < bounds[1] < bounds[2] < bounds[3] == pytest.approx(2)
    assert np.isnan(bounds[4])


def test_listings_rank_by_the_bound_and_filter_by_lift(cli, tmp_path):
    document = xrm.mine("apriori", BASKETS, min_count=5)
    document.write(tmp_path / "rules.xrm")
    shown = cli("show", tmp_path / "rules.xrm", "--top", 1).out
    assert "by lift_lower_bound" in shown
    assert "tea" in shown.splitlines()[-1]
    assert "luck" in cli("show", tmp_path / "rules.xrm", "--top", 1, "--by", "lift").out.splitlines()[-1]
    assert "by lift_lower_bound" in document._repr_html_()
    assert "by lift:" in cli("filter", tmp_path / "rules.xrm", "--top", 1).out
    assert xrm.filter(document, top=1).rules["count"].to_list() == [5]
    assert xrm.filter(document, top=1, by="lift_lower_bound").rules["count"].to_list() == [60]
    xrm.report(document, tmp_path / "report.html")
    assert '"ranking":"lift_lower_bound"' in (tmp_path / "report.html").read_text("utf-8")


def test_without_counts_listings_rank_by_lift():
    document = xrm.mine("apriori", BASKETS, min_count=5)
    shares = replace(
        document,
        referentials=[replace(each, size=None) for each in document.referentials],
        query_table=document.query_table.drop("count"),
        rule_table=document.rule_table.drop("count"),
    )
    assert xrm.measures(shares, "lift_lower_bound")["lift_lower_bound"].is_null().all()
    assert "by lift<" in shares._repr_html_()
    assert "by lift<" in xrm.merge(shares, document)._repr_html_()


def test_the_top_rules_on_groceries_rest_on_more_than_five_baskets(public_data):
    document = xrm.mine("apriori", public_data / "baskets" / "groceries.csv", minsup=0.0005, minconf=0.1)
    assert xrm.filter(document, top=20, by="lift_lower_bound").rules["count"].min() > 5
