"""`rules` on itemsets in groups gives what the miner gives."""

import pytest

import xrm
from tests.samples.groups import READING, SALES


def mined(**options):
    return xrm.mine("apriori", SALES, min_count=2, group_by="-shop", **READING, **options)


def rules_of(document):
    rows = document.rules.select("group", "antecedent", "consequent", "count", "confidence", "lift").rows()
    return sorted((group, sorted(left), right, *figures) for group, left, right, *figures in rows)


@pytest.mark.parametrize(
    "options", [{}, {"consequent_has": "jam"}, {"antecedent_has": "jam|soup"}, {"antecedent_lacks": "jam"}], ids=str
)
def test_each_group_gets_its_own_rules(options):
    made = xrm.rules(mined(rules=False), minconf=0.6, **options)
    assert rules_of(made) == rules_of(mined(minconf=0.6, **options)) != []
    verdict = xrm.verify(made, SALES)
    assert not verdict
    assert "rules complete" in str(verdict.coverage)


def test_maximal_itemsets_get_their_counts_from_the_groups_baskets():
    maximal = mined(rules=False, target="maximal")
    assert rules_of(xrm.rules(maximal, SALES, minconf=0.6)) == rules_of(mined(minconf=0.6))
    assert xrm.rules(xrm.filter(maximal, referential="-shop=NA"), SALES).rules.height
    with pytest.raises(xrm.InputError, match="not the baskets that '-shop=NA' in"):
        xrm.rules(maximal, SALES.filter(SALES["basket"] != "NA 2"))
