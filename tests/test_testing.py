"""The assertions pass on what is true, and fail briefly on what is not."""

import pytest

import xrm
from tests.conftest import EXAMPLES
from xrm.testing import assert_complete, assert_matches, assert_no_drift, assert_same_rules, assert_valid

BIKES = EXAMPLES / "bike-shop.csv"


@pytest.fixture(scope="module")
def rules():
    return xrm.mine("apriori", BIKES, minsup=0.03, minconf=0.8)


def failure(assertion, *arguments, **options):
    with pytest.raises(AssertionError) as caught:
        assertion(*arguments, **options)
    return str(caught.value).splitlines()


def test_an_invalid_file_fails_with_its_line(file):
    false = file((EXAMPLES / "baskets.xrm").read_text().replace('confidence="0.8"', 'confidence="0.7"'))
    headline, problem = failure(assert_valid, false)
    assert headline == f"{false} is not valid:"
    assert problem.startswith("  line ")
    assert "not valid" in failure(assert_same_rules, false, EXAMPLES / "baskets.xrm")[0]


def test_a_long_list_of_problems_is_cut_to_a_few(rules):
    assert_matches(rules, BIKES)
    lines = failure(assert_matches, rules, xrm.read_baskets(BIKES).lists.head(300).to_list())
    assert len(lines) == 7
    assert lines[-1].endswith(" more")


def test_a_missing_rule_fails_completeness(rules):
    frame = xrm.to_mlxtend(rules)
    assert_complete(frame, BIKES, minsup=0.03, minconf=0.8)
    assert_matches(frame.iloc[1:], BIKES)
    assert "missing-rule" in failure(assert_complete, frame.iloc[1:], BIKES, minsup=0.03, minconf=0.8)[1]
    with pytest.raises(xrm.InputError, match="minsup="):
        assert_complete(frame, BIKES)


def test_the_same_rules_in_another_format_and_order(rules):
    frame = xrm.to_mlxtend(rules)
    assert_same_rules(frame.iloc[::-1], rules)
    headline, difference = failure(assert_same_rules, frame.iloc[1:], rules)
    assert "(1 removed)" in headline
    assert difference.startswith("  - ")
    assert failure(assert_same_rules, xrm.mine("apriori", BIKES, minsup=0.03, rules=False), rules)


def test_drift_fails(rules):
    assert_no_drift(rules, BIKES)
    no_tubes = [[item for item in basket if item != "inner tube"] for basket in xrm.read_baskets(BIKES).lists]
    assert "inner tube" in failure(assert_no_drift, rules, no_tubes)[1]
