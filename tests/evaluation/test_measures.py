"""Named measures are recounted under each tool's own name and definition."""

import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mlxtend.frequent_patterns import apriori, association_rules

import xrm
from tests.conftest import EXAMPLES, need
from xrm.figures.foreign_measures import FOREIGN_FORMULAS

BIKES = EXAMPLES / "bike-shop.csv"
JOBS = EXAMPLES / "jobs.csv"

# Four facts of `parent` and five of `child`. Only ann and bob are in both.
FAMILY = "ann\tparent\tbob\nann\tparent\tcy\ndee\tparent\teve\nfay\tparent\tgus\n"
FAMILY += "bob\tchild\tann\ngus\tchild\thal\nian\tchild\tjo\nkim\tchild\tjo\nlee\tchild\tjo\n"
AMIE_HEADER = "Rule\tHead Coverage\tStd Confidence\tPCA Confidence\tPositive Examples\tBody size\tPCA Body size\tFunctional variable\n"


def codes(problems):
    return [problem.code for problem in problems]


def with_measures(document, **values):
    """The document with these named measures on every rule."""
    pairs = [pl.struct(name=pl.lit(name), value=pl.lit(value, pl.Float64)) for name, value in values.items()]
    return replace(document, rule_table=document.rule_table.with_columns(measures=pl.concat_list(pairs)))


def altered(document, row, position, factor):
    """The document with one named measure of one rule changed."""
    measures = document.rule_table["measures"].to_list()
    pair = measures[row][position % len(measures[row])]
    pair["value"] = (pair["value"] or 1) * factor
    return replace(document, rule_table=document.rule_table.with_columns(measures=pl.Series(measures))), pair["name"]


@pytest.fixture(scope="module")
def mlxtend_rules():
    baskets = xrm.read_baskets(BIKES).lists.to_list()
    flags = pd.DataFrame([dict.fromkeys([*basket, "bag"], True) for basket in baskets]).notna()
    with np.errstate(invalid="ignore"):
        rules = association_rules(apriori(flags, 0.08, use_colnames=True), len(flags), min_threshold=0.6)
    return rules, flags


def test_mlxtends_measures_match_even_where_the_formula_is_undefined(mlxtend_rules):
    rules, flags = mlxtend_rules
    assert (rules["consequent support"] == 1).any()
    verdict = xrm.verify(xrm.read(rules), flags, strict=True)
    assert verdict == []
    assert verdict.coverage.figures > 9 * len(rules)


@settings(max_examples=8)
@given(st.integers(0, 10**6), st.integers(0, 6), st.sampled_from([1.01, 0.5, -1]))
def test_any_changed_measure_is_caught_and_refreshed(mlxtend_rules, row, position, factor):
    rules, flags = mlxtend_rules
    false, name = altered(xrm.read(rules), row % len(rules), position, factor)
    (problem,) = xrm.verify(false, flags)
    assert (problem.code, f"'{name}'" in problem.message) == ("wrong-measure", True)
    assert xrm.verify(xrm.recount(false, flags), flags) == []


@pytest.mark.parametrize("spell", ["%.2f", "%.3f", "%.4g"])
def test_rounded_measures_match_as_far_as_their_digits_go(mlxtend_rules, spell):
    rules, flags = mlxtend_rules
    rounded = rules.assign(conviction=[float(spell % each) for each in rules["conviction"]])
    assert xrm.verify(xrm.read(rounded), flags) == []
    rounded.loc[rounded["conviction"].idxmin(), "conviction"] += 0.02
    assert codes(xrm.verify(xrm.read(rounded), flags)) == ["wrong-measure"]


def test_few_digits_do_not_widen_a_measure_in_xrm():
    document = xrm.read(EXAMPLES / "baskets.xrm")
    assert xrm.verify(with_measures(document, leverage=0.0875), EXAMPLES / "baskets.csv") == []
    assert codes(xrm.verify(with_measures(document, leverage=0.09), EXAMPLES / "baskets.csv")) == ["wrong-measure"]


def test_the_measures_of_arules_match(tmp_path):
    need("Rscript")
    script = f"""
        suppressMessages(library(arules))
        baskets <- read.transactions("{BIKES}", sep=",", quote="\\"")
        save <- function(target, name) {{
            found <- apriori(baskets, parameter=list(support=0.05, confidence=0.3, target=target), control=list(verbose=FALSE))
            more <- suppressWarnings(interestMeasure(found, transactions=baskets))
            quality(found) <- cbind(quality(found), more[setdiff(names(more), names(quality(found)))])
            write(found, name, sep=",", row.names=FALSE)
        }}
        save("rules", "rules.csv"); save("frequent", "itemsets.csv")"""
    subprocess.run(["Rscript", "-e", script], cwd=tmp_path, check=True)

    verdict = xrm.verify(tmp_path / "rules.csv", BIKES)
    assert verdict == []
    written = {name.replace("_", "") for name in xrm.read(tmp_path / "rules.csv").rules.columns}
    unknown = {name.replace("_", "") for name in verdict.coverage.unknown_measures}
    ours = {name.replace("_", "") for name in FOREIGN_FORMULAS} - {"affinity", "wekaconviction", "balancedconfidence"}
    assert ours - (written - unknown) == {"rhssupport"}  # which is read as the support of the consequent itself
    assert xrm.read(tmp_path / "rules.csv").query_table["support"].null_count() == 0
    assert xrm.verify(tmp_path / "itemsets.csv", BIKES, strict=True) == []


def test_wekas_conviction_is_not_the_usual_one(file):
    # Bread and butter are in 5 of 20 baskets, 4 of them with milk, which is in 9: 5 * 11 / 20 / (1 + 1).
    document = xrm.read(EXAMPLES / "baskets.xrm")
    assert xrm.verify(with_measures(document, **{"weka-conviction": 1.375}), EXAMPLES / "baskets.csv") == []
    assert xrm.verify(with_measures(document, conviction=1.375), EXAMPLES / "baskets.csv") != []


@pytest.mark.parametrize(
    ("figures", "wrong"),
    [
        ("0.2\t0.25\t0.5\t1\t4\t2\t?a", None),  # bob and gus are someone's child
        ("0.2\t0.25\t0.5\t1\t4\t2\t?b", None),  # ann has a child, and stands in two answers of the body
        ("0.25\t0.25\t0.5\t1\t4\t2\t?a", "head-coverage"),
        ("0.2\t0.25\t0.25\t1\t4\t2\t?a", "pca-confidence"),
        ("0.2\t0.25\t0.5\t1\t4\t3\t?a", "pca-body-size"),
    ],
)
def test_amies_measures(file, figures, wrong):
    rules = file(f"{AMIE_HEADER}?b  parent  ?a   => ?a  child  ?b\t{figures}\n", "amie.txt")
    problems = xrm.verify(rules, file(FAMILY, "family.tsv"), strict=True)
    assert [wrong in problem.message for problem in problems] == ([True] if wrong else [])


def test_the_functional_variable_decides_the_pca_body(file):
    family = file(FAMILY + "cy\tchild\tmo\n", "family.tsv")
    line = AMIE_HEADER + "?b  parent  ?a   => ?a  child  ?b\t0.166666667\t0.25\t{}\t1\t4\t{}\t{}\n"
    assert xrm.verify(file(line.format(0.333333333, 3, "?a"), "a.txt"), family) == []
    assert xrm.verify(file(line.format(0.5, 2, "?b"), "b.txt"), family) == []
    assert codes(xrm.verify(file(line.format(0.5, 2, "?a"), "c.txt"), family)) == ["wrong-measure"]


def test_an_unknown_measure_is_named_and_fails_only_if_strict(cli, tmp_path):
    path = tmp_path / "rules.xrm"
    with_measures(xrm.read(EXAMPLES / "baskets.xrm"), profit=3.0, leverage=0.0875).write(path)
    lenient = cli("verify", path, EXAMPLES / "baskets.csv")
    assert lenient.status == 0
    assert lenient.out.endswith("completeness not claimed; 1 measure unknown: 'profit')\n")
    strict = cli("verify", path, EXAMPLES / "baskets.csv", "--strict")
    assert (strict.status, "unknown-measure" in strict.out) == (1, True)


def test_fresh_figures_refresh_known_measures_and_drop_stale_unknown_ones():
    document = with_measures(xrm.read(EXAMPLES / "baskets.xrm"), profit=3.0, leverage=0.5)
    same = xrm.recount(document, EXAMPLES / "baskets.csv").rules
    assert same.select("profit", "leverage").row(0) == (3.0, pytest.approx(0.0875))
    other = xrm.recount(document, [["bread", "butter", "milk"], ["tea"]]).rules
    assert "profit" not in other
    assert other["leverage"].to_list() == [0.25]


@pytest.fixture(scope="module")
def windowed_rules():
    return xrm.mine("windowed", JOBS, positive="failed", window=4, min_positives=0.8, minconf=0.9)


@settings(max_examples=4)
@given(st.integers(0, 10**6), st.sampled_from([0.999, 0.5, -1]))
def test_a_changed_measure_of_a_mined_document_is_caught(windowed_rules, row, factor):
    false, name = altered(windowed_rules, row % windowed_rules.rule_table.height, 0, factor)
    assert name == "balanced-confidence"
    assert codes(xrm.verify(false, JOBS)) == ["wrong-measure"]
