import math
import random
from dataclasses import replace
from fractions import Fraction

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import xrm
from tests.conftest import EXAMPLES
from xrm.figures.significance import p_values

SHOP = EXAMPLES / "bike-shop.csv"


@pytest.fixture(scope="module")
def mined():
    return xrm.mine("apriori", SHOP, minsup=0.02, minconf=0.3, max_consequent=2)


def random_rules(dice):
    baskets = [dice.sample("abcdefg", dice.randint(1, 6)) for _ in range(dice.randint(3, 14))]
    document = xrm.mine("apriori", [*baskets, ["a", "b"], ["a", "b"]], min_count=2, minconf=0.1, max_consequent=2)
    share = dice.choice([0.1, 0.5, 1])
    return xrm.remove(document, rules=[n + 1 for n in range(1, document.rule_table.height) if dice.random() > share])


@pytest.mark.parametrize(
    ("criteria", "holds"),
    [
        ({"where": "lift > 3 and count >= 12"}, lambda rule: rule["lift"] > 3 and rule["count"] >= 12),
        ({"where": "Confidence == 1 | support > 10%"}, lambda rule: rule["confidence"] == 1 or rule["support"] > 0.1),
        (
            {"where": ["antecedent-length = 2", "count / 8 > 1.5"]},
            lambda rule: len(rule["antecedent"]) == 2 and rule["count"] > 12,
        ),
        ({"where": "conviction > 1e300"}, lambda rule: rule["confidence"] == 1),
        (
            {"has": "chain", "lacks": "cassette"},
            lambda rule: "chain" in (both := rule["antecedent"] + rule["consequent"]) and "cassette" not in both,
        ),
        ({"antecedent_has": ["chain", "degreaser"]}, lambda rule: {"chain", "degreaser"} <= set(rule["antecedent"])),
        (
            {"consequent_has": "chain", "antecedent_lacks": "cassette"},
            lambda rule: "chain" in rule["consequent"] and "cassette" not in rule["antecedent"],
        ),
        ({"xpath": "//Association-Rule[@lift > 5]"}, lambda rule: rule["lift"] > 5),
    ],
)
def test_criteria(mined, tmp_path, criteria, holds):
    expected = [rule for rule in mined.rules.to_dicts() if holds(rule)]
    assert 0 < len(expected) < mined.rule_table.height
    xrm.filter(mined, **criteria).write(tmp_path / "kept.xrm")
    assert xrm.read(tmp_path / "kept.xrm").rules.to_dicts() == expected


def test_the_result_has_just_what_it_needs(mined):
    best = xrm.filter(mined, top=2, by="leverage")
    assert best.rules.equals(
        xrm.measures(mined, "leverage").sort("leverage", "confidence", descending=True).head(2).drop("leverage")
    )
    assert len(best.atoms) == len({item for row in best.rules[:, :2].rows() for side in row for item in side})
    assert best.query_table["auxiliary"].all()
    assert best.provenance[-1].parameters == (("top", "2"), ("by", "leverage"))
    assert xrm.verify(best, SHOP) == xrm.verify(xrm.filter(mined, top=0), SHOP) == []


def test_first_order_rules_and_their_declarations():
    document = xrm.parse(
        'table P(a, b)\ntable Q(c)\nview v(x) :- Q(x)\nover (x)\nrule P(x, y) => P(y, x)\nrule v(x) => not P(x, "k")'
    )
    kept = xrm.filter(document, antecedent_has="P")
    assert ([each.symbol for each in kept.predicates], kept.attributes, kept.views) == (["P"], ("a", "b"), ())
    assert xrm.filter(document, has="k").rules["antecedent"].to_list() == [["v(x)"]]


def test_queries_and_episodes(mined):
    assert xrm.filter(mined, queries=True, where="length = 3", top=4).queries["count"].to_list() == (
        mined.queries.filter(pl.col("items").list.len() == 3).sort("count", descending=True).head(4)["count"].to_list()
    )
    episodes = xrm.mine("episodes", EXAMPLES / "server.csv", cuts="cpu=50", level=2)
    busy = xrm.filter(episodes, queries=True, has="cpu >50")
    assert (
        busy.queries.height
        == episodes.queries.filter(pl.col("items").list.join("").str.contains("cpu >50"), pl.col("closed")).height
    )
    assert len(busy.views) < len(episodes.views)
    assert xrm.apply(xrm.filter(episodes, where="confidence > 0.5"), EXAMPLES / "server.csv").height == 3


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--where", "lfit > 2"], "did you mean 'lift'"),
        (["--where", "lift >"], "cannot be read"),
        (["--where", "lift"], "is not a condition"),
        (["--where", "2 < lift < 5"], "--where"),
        (["--where", "lift in (select * from read_csv('x'))"], "--where"),
        (["--xpath", "//@lift"], "whole rules or queries"),
        (["--significant", "0.05", "--tests", "1"], "--tests is below"),
        (["--referential", "s"], "only 'r'"),
    ],
)
def test_refusals(cli, file, mined, flags, message):
    mined.write(path := file(""))
    ran = cli("filter", path, *flags)
    assert (ran.status, message in ran.err) == (2, True)


def test_a_measure_that_cannot_be_known_is_refused(file):
    with pytest.raises(xrm.InputError, match="no rule has a lift"):
        xrm.filter(file("1 2 ==> 3 #SUP: 2 #CONF: 0.5\n", "rules.txt"), where="lift > 1")


@settings(max_examples=40)
@given(st.integers(0, 2**32))
def test_redundancy_equals_its_definition(seed):
    document = random_rules(random.Random(seed))
    rules = [(set(left), set(right), confidence) for left, right, _, confidence in document.rules[:, :4].rows()]
    gains = [
        own - max([0, *(other for body, head, other in rules if body < left and head == right)])
        for left, right, own in rules
    ]
    assert xrm.measures(document, "improvement")["improvement"].to_list() == pytest.approx(gains)
    assert xrm.filter(document, non_redundant=True).rules.equals(document.rules.filter(np.array(gains) > 0))


@settings(max_examples=200)
@given(st.lists(st.integers(0, 60), min_size=4, max_size=4).filter(sum))
def test_fisher_equals_exact_arithmetic(cells):
    both, left, right, size = cells[0], cells[0] + cells[1], cells[0] + cells[2], sum(cells)
    ways = sum(math.comb(right, k) * math.comb(size - right, left - k) for k in range(both, left + 1))
    found = p_values(*np.array([[both], [left], [right], [size]], float))[0]
    assert found == pytest.approx(float(Fraction(ways, math.comb(size, left))), rel=1e-9)


def test_undefined_is_null_and_infinite_is_infinite():
    table = xrm.measures(
        xrm.mine("apriori", [["all", "a", "b"], ["all", "b"], ["all"]], min_count=1, minconf=1, max_length=2)
    )
    by_rule = {(row["antecedent"][0], row["consequent"][0]): row for row in table.to_dicts()}
    assert [by_rule["a", "b"][name] for name in ("conviction", "odds_ratio", "phi")] == [math.inf, math.inf, 0.5]
    assert [by_rule["a", "all"][name] for name in ("conviction", "odds_ratio", "phi", "certainty")] == [None] * 4


def test_measures_without_counts_come_from_the_shares(mined):
    bare = xrm.read(xrm.to_mlxtend(mined)[["antecedents", "consequents", "support", "confidence", "lift"]])
    ours, expected = xrm.measures(bare), xrm.measures(mined)
    assert ours["chi_squared"].null_count() == ours["p_value"].null_count() == ours.height
    for name in "conviction", "odds_ratio", "phi", "imbalance":
        assert ours[name].to_list() == pytest.approx(expected[name].to_list())


def test_adding_and_removing():
    document = xrm.read(EXAMPLES / "baskets.xrm")
    smaller = xrm.remove(document, rules=1)
    assert smaller.rules.equals(document.rules[1:])
    again = xrm.add_rule(smaller, ["butter", "bread"], ["milk"], count=4, confidence=0.8)
    assert xrm.diff(document, again).is_empty()
    longer = xrm.add_query(document, xrm.parse_formula('not item(t, "milk")'), count=11, id="dry")
    assert xrm.verify(longer, EXAMPLES / "baskets.csv") == []
    assert xrm.diff(xrm.remove(longer, queries="dry"), document).is_empty()
    assert xrm.remove(document, queries="q3", cascade=True).rule_table.height < document.rule_table.height
    for change, error, message in [
        (
            lambda: xrm.add_rule(smaller, ["bread", "butter"], ["milk"], count=6),
            xrm.InvalidDocument,
            "impossible-count",
        ),
        (lambda: xrm.add_query(document, ["bread", "butter", "caviar"], count=9), xrm.InvalidDocument, "antimonotone"),
        (lambda: xrm.add_query(document, xrm.parse_formula("nowhere(t)")), xrm.InvalidDocument, "dangling"),
        (lambda: xrm.add_query(document, ["butter", "bread"]), xrm.InputError, "already, as 'q3'"),
        (lambda: xrm.add_rule(again, ["bread", "butter"], ["milk"]), xrm.InputError, "already"),
        (lambda: xrm.remove(document, queries="q3"), xrm.InputError, "would lose a side"),
        (lambda: xrm.remove(document, rules=99), xrm.InputError, "no rule '99'"),
    ]:
        with pytest.raises(error, match=message):
            change()


@settings(max_examples=40)
@given(st.integers(0, 2**32), st.sampled_from(["confidence", "lift"]), st.integers(1, 9))
def test_recommendations_equal_subset_tests(seed, by, top):
    dice = random.Random(seed)
    document, baskets = random_rules(dice), [dice.sample("abcdefgxy", dice.randint(0, 5)) for _ in range(12)]
    ranked = sorted(
        enumerate(document.rules.to_dicts(), 1),
        key=lambda pair: [-pair[1][name] for name in (by, "confidence", "support")],
    )
    expected = []
    for number, basket in enumerate(baskets, 1):
        best = {}
        for rule_number, rule in ranked:
            for item in sorted(rule["consequent"]) if set(rule["antecedent"]) <= set(basket) else ():
                best.setdefault(item, (number, item, rule[by], rule_number, ", ".join(rule["antecedent"])))
        expected += [row for item, row in best.items() if item not in basket][:top]
    assert (
        xrm.apply(document, baskets, by=by, top=top).select("basket", "item", by, "rule", "because").rows() == expected
    )


def test_new_baskets_keep_their_ids_and_the_ranges_that_were_mined(cli, file, mined):
    orders = file("order,item\nA7,cassette\nB2,unknown\nA7,chain oil\n", "orders.csv")
    assert xrm.apply(mined, orders, top=1).select("basket", "item").rows() == [("A7", "chain")]
    lines = file("A7,cassette,chain oil\nB2,unknown\n", "lines.csv")
    assert xrm.apply(mined, lines, top=1, id="1", layout="baskets", header=False)["basket"].to_list() == ["A7"]
    people = pl.DataFrame({"age": range(40), "plan": ["basic"] * 20 + ["plus"] * 20})
    rules = xrm.filter(xrm.mine("apriori", people, layout="table", bins=2, min_count=5), consequent_has="plan=plus")
    new = pl.DataFrame({"age": [3, 33], "plan": [None, None]}, schema_overrides={"plan": pl.String})
    assert xrm.apply(rules, new).select("basket", "item").rows() == [(2, "plan=plus")]
    with_empty_body = replace(mined, completeness=(), rule_table=mined.rule_table.clear(), minconfs=())
    assert xrm.apply(xrm.add_rule(with_empty_body, [], ["chain"], confidence=0.13), [[], ["chain"]])[
        "basket"
    ].to_list() == [1]
