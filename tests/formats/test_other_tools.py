"""Against the real programs: their published output, and R's arules, pypmml and mlxtend themselves."""

import json
import math
import subprocess

import pandas as pd
import polars as pl
import pytest
from lxml import etree
from mlxtend.frequent_patterns import apriori, association_rules

import xrm
from tests.conftest import EXAMPLES, need

NOT_ASSOCIATION = {"episode": "episode", "sequential": "sequential", "guha": "GUHA"}
OPTIONS = {
    "borgelt/gen-6.27-rules-custom-v.txt": {"figures": "(%a/%b, %C, %l)"},
    "arules/herbs-gbk.csv": {"encoding": "gbk"},
}


@pytest.fixture
def samples(public_data):
    return public_data / "interchange"


def test_every_sample_converts_or_is_refused_by_name(samples, tmp_path):
    for name, expected in json.loads((samples / "expected.json").read_text()).items():
        if "kind" in expected:
            with pytest.raises(xrm.InputError, match=NOT_ASSOCIATION[expected["kind"]]):
                xrm.read(samples / name, expected["format"])
            continue
        xrm.convert(samples / name, tmp_path / "out.xrm", **OPTIONS.get(name, {}))
        document = xrm.read(tmp_path / "out.xrm")
        assert ("from", expected["format"]) in document.provenance[0].parameters
        assert document.rule_table.height == expected["rules"], name
        listed = (
            document.query_table.height
            if expected["format"] == "pmml"
            else document.query_table["auxiliary"].null_count()
        )
        assert listed == (expected["itemsets"] or 0), name


@pytest.mark.parametrize(
    ("name", "options", "removed", "added"),
    [
        # arules and Borgelt have heads of one item, and allow an empty body.
        ("arules/gen-1.7.14-weather-default.txt", {}, 1, 0),
        ("arules/gen-1.7.14-weather-dataframe-csv2.csv", {}, 1, 0),
        ("pmml/gen-arules-1.7.14-weather-rules.pmml", {}, 1, 0),
        ("arules/gen-1.7.14-weather-itemsets.csv", {}, 0, 0),
        ("pmml/gen-arules-1.7.14-weather-itemsets.pmml", {"rules": False}, 0, 0),
        ("borgelt/gen-6.27-itemsets.txt", {}, 0, 0),
        # By default Borgelt holds the body, not the rule, to the threshold.
        ("borgelt/gen-6.27-rules-default.txt", {}, 46, 0),
        ("borgelt/gen-6.27-rules-custom-v.txt", {}, 46, 0),
        ("mlxtend/gen-0.25-weather-rules.csv", {"max_consequent": 9}, 0, 0),
        ("weka/gen-3.8-apriori-weather.txt", {"max_consequent": 9}, 0, 0),
        # Weka prints its ten best.
        ("weka/gen-3.6-apriori-weather-itemsets.txt", {"max_consequent": 9, "minsup": 2 / 14, "minconf": 0.9}, 0, 48),
    ],
)
def test_weather_verifies_and_differs_only_as_explained(samples, name, options, removed, added):
    theirs, data = xrm.read(samples / name, **OPTIONS.get(name, {})), samples / "inputs/weather.basket"
    assert xrm.verify(theirs, data) == []
    thresholds = {"minsup": 0.2, "minconf": 0.6} if options.get("rules", True) else {"minsup": 0.2}
    ours = xrm.mine("apriori", data, **(thresholds | options))
    changes = xrm.diff(theirs, ours)
    assert changes.select("kind", "change").rows() == [("rule", "removed")] * removed + [("rule", "added")] * added
    outside = theirs.rules.filter((pl.col("antecedent").list.len() == 0) | (pl.col("support") < 0.2))
    assert outside.height == removed or added


def test_weka_verifies_against_its_arff(samples, cli):
    assert (
        cli("verify", samples / "weka/gen-3.8-apriori-weather.txt", samples / "inputs/weather.nominal.arff").status == 0
    )


def test_amie_verifies_against_its_graph(samples):
    assert xrm.read(samples / "amie/gen-amie3-umls.txt").rule_table.height == 2861
    assert xrm.verify(samples / "amie/gen-amie3-umls.txt", samples.parent / "relational/kg/umls.tsv") == []


@pytest.fixture
def exported(tmp_path):
    names = {"chain": 'size=<10 & "up"', "helmet": "żółć, 日本"}
    baskets = [
        [names.get(item, item) for item in basket] for basket in xrm.read_baskets(EXAMPLES / "bike-shop.csv").lists
    ]
    document = xrm.mine("apriori", baskets, minsup=0.03, minconf=0.5, max_consequent=2)
    xrm.convert(document, tmp_path / "model.pmml")
    return document, tmp_path / "model.pmml"


def by_sides(rows):
    return {(frozenset(left), frozenset(right)): figures for left, right, *figures in rows}


def assert_close(ours, theirs):
    assert ours.keys() == theirs.keys()
    for sides, figures in ours.items():
        assert [math.nan if each is None else each for each in figures] == pytest.approx(
            theirs[sides], rel=1e-9, abs=1e-12, nan_ok=True
        ), sides


def test_pmml_follows_its_schema(samples, exported):
    etree.XMLSchema(file=str(samples / "schema/pmml-4-4.xsd")).assertValid(etree.parse(exported[1]))


def in_r(script, *arguments):
    """The rules that the script leaves in `rules`, with the columns of `table`."""
    need("Rscript")
    sides = """
        side <- function(items) vapply(LIST(items), paste, "", collapse = "\\036")
        write.table(cbind(side(lhs(rules)), side(rhs(rules)), format(table + 0, digits = 16)),
                    sep = "\\t", quote = FALSE, row.names = FALSE, col.names = FALSE)"""
    start = 'invisible(Sys.setlocale("LC_ALL", "C.UTF-8")); suppressMessages(library(arules)); arguments <- commandArgs(TRUE)\n'
    run = subprocess.run(
        ["Rscript", "-", *arguments], input=start + script + sides, capture_output=True, encoding="utf-8"
    )
    if "no package called" in run.stderr:
        need("R's arules and XML")
    assert run.returncode == 0, run.stderr
    rows = (line.split("\t") for line in run.stdout.split("\n")[:-1])
    return by_sides(
        [left.split("\x1e"), right.split("\x1e"), *(float(cell.replace("NA", "nan")) for cell in cells)]
        for left, right, *cells in rows
    )


def test_arules_reads_our_pmml(exported):
    document, path = exported
    theirs = in_r('rules <- read.PMML(arguments[1]); table <- quality(rules)[c("support", "confidence", "lift")]', path)
    assert_close(by_sides(document.rules[:, :5].rows()), theirs)


def members(scala_set):
    iterator = scala_set.iterator()
    while iterator.hasNext():
        yield iterator.next()


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")
def test_pypmml_reads_our_pmml(exported):
    need("java")
    from pypmml import Model

    document, path = exported
    try:
        loaded = Model.fromFile(str(path))
        model = loaded._java_model
        items = {item.id(): str(item.value()) for item in model.items()}
        sets = {each.id(): [items[ref.itemRef()] for ref in members(each.itemRefs())] for each in model.itemsets()}
        theirs = [
            (sets[rule.antecedent()], sets[rule.consequent()], rule.support(), rule.confidence())
            for rule in model.associationRules()
        ]
    finally:
        Model.close()
    assert_close(by_sides(document.rules[:, :4].rows()), by_sides(theirs))


@pytest.fixture(params=["bike-shop", "groceries"])
def shop(request):
    if request.param == "bike-shop":
        return EXAMPLES / "bike-shop.csv", 0.0075, 0.15
    return request.getfixturevalue("public_data") / "baskets/groceries.csv", 0.003, 0.2


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_mlxtend_takes_our_frames_and_agrees_on_its_measures(shop):
    path, minsup, minconf = shop
    document = xrm.mine("apriori", path, minsup=minsup, minconf=minconf, max_consequent=9)
    theirs = association_rules(
        xrm.to_mlxtend(document, queries=True), document.referentials[0].size, min_threshold=minconf - 1e-9
    )
    ours = xrm.to_mlxtend(document)
    assert list(ours.columns) == list(theirs.columns)
    assert_close(by_sides(ours.itertuples(index=False)), by_sides(theirs.itertuples(index=False)))
    assert xrm.diff(theirs, document).is_empty()


def test_we_take_the_frames_of_mlxtend():
    baskets = xrm.read_baskets(EXAMPLES / "bike-shop.csv")
    onehot = pd.DataFrame([{item: item in basket for item in baskets.items} for basket in baskets.lists.to_list()])
    assert xrm.diff(apriori(onehot, 0.031, use_colnames=True), xrm.mine("apriori", baskets, minsup=0.031)).is_empty()


def test_measures_and_filters_equal_those_of_arules(shop):
    path, minsup, minconf = shop
    names = {
        "odds_ratio": "oddsRatio",
        "phi": "phi",
        "chi_squared": "chiSquared",
        "cosine": "cosine",
        "imbalance": "imbalance",
    }
    names |= {
        "added_value": "addedValue",
        "improvement": "improvement",
        "leverage": "leverage",
        "p_value": "fishersExactTest",
    }
    script = f"""
        data <- read.transactions(arguments[1], sep = ",", quote = "")
        rules <- apriori(data, list(support = {minsup}, confidence = {minconf} - 1e-9, minlen = 2), control = list(verbose = FALSE))
        table <- cbind(interestMeasure(rules, c({", ".join(map(json.dumps, names.values()))}), data), !is.redundant(rules),
                       sapply(c("holm", "BH", "bonferroni", "none"), function(how) is.significant(rules, data, alpha = 0.01, adjust = how)))
        table <- as.matrix(table)"""
    document = xrm.mine("apriori", path, minsup=minsup, minconf=minconf)
    ours = by_sides(xrm.measures(document, names).select("antecedent", "consequent", *names).rows())
    for criteria in (
        {"non_redundant": True},
        *({"significant": 0.01, "correction": each} for each in ("holm", "bh", "bonferroni", "none")),
    ):
        kept = by_sides(xrm.filter(document, **criteria).rules[:, :2].rows())
        assert 0 < len(kept) < len(ours)
        for sides, figures in ours.items():
            figures.append(int(sides in kept))
    assert_close(ours, in_r(script, path))
