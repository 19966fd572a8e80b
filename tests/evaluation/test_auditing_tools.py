"""Live results of other miners, held to the settings that they were run with."""

import subprocess
from fractions import Fraction

import fim
import pandas as pd
import pytest
from mlxtend.frequent_patterns import association_rules, fpgrowth, fpmax
from mlxtend.preprocessing import TransactionEncoder

import xrm
from tests.conftest import EXAMPLES, need
from tests.oracles.itemsets import brute_rules, brute_sets

SHOP = EXAMPLES / "bike-shop.csv"
BASKETS = [line.split(",") for line in SHOP.read_text().splitlines()]

ARULES = """
suppressMessages(library(arules))
baskets <- read.transactions(commandArgs(TRUE)[1], sep = ",", quote = "")
save <- function(name, ...) {
  found <- apriori(baskets, list(support = 0.02, ...), control = list(verbose = FALSE))
  write(found, name, sep = ",", row.names = FALSE)
}
save("rules.csv", confidence = 0.8)
save("short.csv", confidence = 0.8, maxlen = 2)
save("frequent.csv", target = "frequent itemsets")
save("closed.csv", target = "closed frequent itemsets")
save("maximal.csv", target = "maximally frequent itemsets")
"""


def audit(results, **bounds):
    """Give what the last line says of completeness. No figure may be wrong."""
    verdict = xrm.verify(results, BASKETS, complete=True, **bounds)
    assert {problem.code for problem in verdict} <= {"missing-query", "missing-rule"}
    return verdict.coverage.completeness


@pytest.fixture(scope="module")
def one_hot():
    encoder = TransactionEncoder()
    return pd.DataFrame(encoder.fit_transform(BASKETS), columns=encoder.columns_)


def test_mlxtend_lists_every_itemset(one_hot):
    assert audit(fpgrowth(one_hot, 0.02, use_colnames=True), minsup=0.02) == "itemsets complete"
    assert audit(fpmax(one_hot, 0.02, use_colnames=True), minsup=0.02, target="maximal") == "itemsets complete"


def test_mlxtend_lacks_just_the_rules_that_brute_force_says(one_hot):
    rules = association_rules(fpgrowth(one_hot, 0.02, use_colnames=True), min_threshold=0.8)
    true_rules = brute_rules(BASKETS, brute_sets(BASKETS, 8), Fraction(4, 5), max_consequent=9)
    lost = set(true_rules) - set(zip(rules["antecedents"], rules["consequents"], strict=True))
    problems = xrm.verify(rules, BASKETS, complete=True, minsup=0.02, minconf=0.8, max_consequent=9)

    def spelt(items):
        return "{" + ", ".join(map(repr, sorted(items))) + "}"

    assert lost
    assert sorted(problem.message.partition(" is not listed")[0] for problem in problems) == sorted(
        f"the rule {spelt(left)} => {spelt(right)}" for left, right in lost
    )


@pytest.mark.parametrize("target", ["frequent", "closed", "maximal"])
def test_pyfim_lists_every_itemset(target):
    itemsets = fim.eclat(BASKETS, target=target, supp=-4, report="a")
    assert audit(itemsets, min_count=4, target=target) == "itemsets complete"
    assert audit(itemsets[1:], min_count=4, target=target) == "1 itemset missing"


def test_pyfim_lists_every_rule():
    rules = fim.arules(BASKETS, supp=-4, conf=75, mode="o", report="ab")
    assert audit(xrm.read(rules, figures="ab"), min_count=4, minconf=0.75) == "rules complete"
    assert audit(xrm.read(rules[1:], figures="ab"), min_count=4, minconf=0.75) == "1 rule missing"


def test_arules_lists_everything_up_to_its_length(tmp_path):
    need("Rscript")
    subprocess.run(["Rscript", "-", SHOP], input=ARULES, cwd=tmp_path, text=True, capture_output=True, check=True)
    for target in "frequent", "closed", "maximal":
        assert audit(tmp_path / f"{target}.csv", minsup=0.02, target=target) == "itemsets complete"
    assert audit(tmp_path / "rules.csv", minsup=0.02, minconf=0.8) == "rules complete"
    assert audit(tmp_path / "short.csv", minsup=0.02, minconf=0.8, max_length=2) == "rules complete"
    cut_off = xrm.read(tmp_path / "rules.csv").rules.height - xrm.read(tmp_path / "short.csv").rules.height
    assert audit(tmp_path / "short.csv", minsup=0.02, minconf=0.8) == f"{cut_off} rules missing"


def test_an_item_is_not_taken_for_a_query_of_the_same_name(file):
    listed = file("support,itemsets\n1,frozenset({'tea'})\n", "sets.csv")
    (problem,) = xrm.verify(listed, [["tea", "q1"]], complete=True, minsup=1, max_length=1)
    assert "{'q1'}" in problem.message
