"""One wrong figure, item or flag in a file never passes, wherever the file has other lines that are right."""

import re
from dataclasses import replace

import polars as pl
import pytest

import xrm

# Of 15 baskets, 7 have egg (0.467), 5 have jam, and each with jam has tea.
BASKETS = [["egg", "jam", "tea"]] * 3 + [["egg", "tea"]] * 2 + [["egg"]] * 2 + [["jam", "tea"]] * 2 + [["bun"]] * 6
ROUNDED = """antecedents,consequents,antecedent support,support,confidence
jam,tea,0.33,0.33,1.0
egg,tea,0.47,0.33,0.71
egg,jam,{egg},0.2,{confidence}
"""
PRINTED = (
    "RelationRecord(items=frozenset({{'{item}', 'tea'}}), support=0.3333333333333333, ordered_statistics=["
    "OrderedStatistic(items_base=frozenset({{'jam'}}), items_add=frozenset({{'tea'}}), confidence=1.0, "
    "lift=2.142857142857143)])\n"
)
AS_JSON = (
    '{{"items": ["{item}", "tea"], "support": 0.3333333333333333, "ordered_statistics": '
    '[{{"items_base": ["jam"], "items_add": ["tea"], "confidence": 1.0, "lift": 2.142857142857143}}]}}\n'
)


@pytest.mark.parametrize(
    ("egg", "confidence", "is_true"),
    [(0.47, 0.43, True), (0.46, 0.43, False), (0.48, 0.43, False), (0.41, 0.43, False), (0.47, 0.47, False)],
)
def test_each_figure_is_held_to_the_decimals_of_its_column(file, egg, confidence, is_true):
    path = file(ROUNDED.format(egg=egg, confidence=confidence), "rules.csv")
    assert (xrm.verify(path, BASKETS) == []) == is_true


def test_a_tie_may_be_rounded_both_ways(file):
    baskets = [["egg", "jam", "tea"], *[["bun"]] * 7]
    table = "antecedents,consequents,antecedent support,support\negg,tea,0.12,0.12\negg,jam,0.13,0.12\n"
    assert xrm.verify(file(table, "rules.csv"), baskets) == []


@pytest.mark.parametrize("record", [PRINTED, AS_JSON], ids=["printed", "json"])
def test_apyoris_record_must_have_the_items_of_its_rules(file, record):
    true = file(record.format(item="jam"), "true.txt")
    assert xrm.read(true).rules.select("antecedent", "consequent").rows() == [(["jam"], ["tea"])]
    assert xrm.verify(true, BASKETS) == []
    with pytest.raises(xrm.InputError, match=r"line 1: .* has a rule of other items"):
        xrm.read(file(record.format(item="egg"), "false.txt"))


def test_the_flags_of_xrms_own_table_come_back_and_are_checked(tmp_path):
    path = tmp_path / "itemsets.csv"
    xrm.mine("apriori", BASKETS, min_count=2, target="closed", rules=False).write(path)
    assert xrm.read(path).queries["closed"].all()
    assert xrm.verify(path, BASKETS) == []
    path.write_text(path.read_text().replace("true", "false", 1))
    assert [problem.code for problem in xrm.verify(path, BASKETS)] == ["wrong-flag"]


def test_no_template_is_offered_that_reads_only_the_first_rule_of_a_line(file):
    with pytest.raises(xrm.InputError) as raised:
        xrm.read(file("[{jam} -> {tea}, {egg} -> {tea}, {egg} -> {jam}]", "printed.txt"))
    assert "{{egg}}" not in str(raised.value)


def test_a_column_of_lists_of_lists_is_named():
    with pytest.raises(xrm.InputError, match="the column 'steps' holds List"):
        xrm.read(pl.DataFrame({"steps": [[[1], [2]]], "support": [0.5]}))


@pytest.mark.parametrize(
    ("attribute", "warning"),
    [
        ("minimumSupport", "states a minsup of 1.0, which some results miss"),
        ("numberOfRules", "but the model has only"),
    ],
)
def test_a_false_claim_in_pmmls_header_is_pointed_out(cli, tmp_path, attribute, warning):
    path = tmp_path / "rules.pmml"
    xrm.convert(xrm.mine("apriori", BASKETS, min_count=2), path)
    assert warning not in cli("validate", path).err
    false_value = "1" if attribute == "minimumSupport" else "99"
    path.write_text(re.sub(f'{attribute}="[^"]*"', f'{attribute}="{false_value}"', path.read_text()))
    assert warning in cli("validate", path).err


@pytest.mark.parametrize(("length", "is_true"), [(1, True), (2, False)])
def test_an_itemset_that_is_listed_again_has_its_measures_checked_again(file, length, is_true):
    path = file(f"itemsets,support,length\nbun,0.4,1\nbun,0.4,{length}\n", "itemsets.csv")
    assert (xrm.verify(path, BASKETS) == []) == is_true


@pytest.mark.parametrize("ending", ["csv", "parquet", "jsonl"])
def test_the_notes_of_xrms_own_table_come_back(tmp_path, ending):
    mined = xrm.mine("apriori", BASKETS, min_count=5, minconf=0.9)
    noted = replace(mined, rule_table=mined.rule_table.with_columns(note=pl.lit("=ask the buyer")))
    noted.write(tmp_path / f"rules.{ending}")
    assert xrm.read(tmp_path / f"rules.{ending}").rules["note"].to_list() == ["=ask the buyer"]


@pytest.mark.parametrize(("count", "is_true"), [(2, True), (3, False)])
def test_arules_complement_is_counted_in_the_baskets_without_the_item(file, count, is_true):
    path = file(f'"rules","count"\n"{{!egg,jam}} => {{tea}}",{count}\n', "rules.csv")
    assert (xrm.verify(path, BASKETS) == []) == is_true


@pytest.mark.parametrize(("support", "is_true"), [(0.21, True), (0.19, False), (0.23, False)])
def test_a_groups_wrong_support_does_not_pass_for_one_that_is_rounded_as_1_0_is(tmp_path, support, is_true):
    north = ["bag,jam"] * 21 + ["bag,tea"] * 17 + ["bag"] * 62
    baskets = [("north", basket) for basket in north] + [("south", "bag,jam"), ("south", "bag")]
    rows = [(number, shop, item) for number, (shop, basket) in enumerate(baskets) for item in basket.split(",")]
    lines = pl.DataFrame(rows, ["id", "shop", "item"], orient="row")
    path = tmp_path / "rules.csv"
    xrm.mine("apriori", lines, id="id", item="item", group_by="shop", min_count=1, minconf=1).write(path)
    path.write_text(path.read_text().replace("0.21", str(support)))
    assert (xrm.verify(path, lines, id="id", item="item") == []) == is_true
