"""`explain` loads only the items that a rule asks about, and still finds every basket."""

import pytest

import xrm

BASKETS = [["tea", "jam"], ["tea"], ["jam", "oil"], ["tea", "jam", "oil"], ["oil"], ["tea", "1.0"], ["tea", "salt"]]
ALL_BASKETS = "view basket(t) :- transaction(t)"


@pytest.mark.parametrize(
    ("view", "rule", "supporting", "contradicting"),
    [
        (ALL_BASKETS, 'item(t, "tea") => item(t, "jam")', "14", "267"),
        (ALL_BASKETS, 'item(t, "tea") => item(t, "absent")', "", "12467"),
        (ALL_BASKETS, 'not item(t, "tea") => item(t, "jam")', "3", "5"),
        (ALL_BASKETS, 'item(t, "tea") => exists x: item(t, x) and x != "tea"', "1467", "2"),
        (ALL_BASKETS, 'item(t, "tea") => item(t, 1)', "6", "1247"),
        ('view basket(t) :- item(t, "oil")', 'item(t, "jam") => item(t, "tea")', "4", "3"),
        ("view basket(t) :- exists x: item(t, x)", 'not item(t, "tea") => item(t, "jam")', "3", "5"),
    ],
)
def test_the_baskets_behind_a_rule(view, rule, supporting, contradicting):
    why = xrm.explain(xrm.parse(f"{view}\nover basket\nrule {rule}"), 1, BASKETS)
    assert why.supporting.to_series().to_list() == list(supporting)
    assert why.contradicting.to_series().to_list() == list(contradicting)
