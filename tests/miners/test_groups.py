"""Groups, hierarchies and choices of items in the miners of baskets, held to pandas and brute force."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import xrm
import xrm_miners
from tests.oracles.shops import (
    CATEGORIES,
    LONG,
    baskets_of,
    export,
    itemsets_of,
    listed_itemsets,
    listed_rules,
    rules_of,
)
from xrm.model.pruning import keeping

LINES = export(2)
SHOPS = {f"shop={shop}": lines for shop, lines in LINES.groupby("shop")}
ABOVE = {**CATEGORIES, **{kind: (aisle,) for kind, aisle in CATEGORIES.values()}}


def by_shop(**options):
    return xrm.mine("apriori", LINES, **LONG, group_by="shop", **options)


@pytest.mark.parametrize(
    "options",
    [
        {"minsup": 0.2, "max_consequent": 2},
        {"min_count": 3, "minlift": 1.1, "max_length": 3},
        {"min_count": 2, "target": "closed"},
        {"minsup": 0.2, "target": "maximal"},
        {"top_k": 7},
        {"min_count": 2, "antecedent_has": "tea", "consequent_has": "cake|bun", "antecedent_lacks": "soup"},
    ],
    ids=str,
)
def test_each_group_is_as_if_mined_alone(options):
    document = by_shop(**options)
    assert [referential.label for referential in document.referentials] == list(SHOPS)
    for referential in document.referentials:
        lines = SHOPS[referential.label]
        assert referential.size == lines["order"].nunique()
        if referential.label in ("shop=east", "shop=south"):  # the first group and the last
            alone = xrm.mine("apriori", lines, **LONG, **options)
            assert listed_rules(document, referential.label) == listed_rules(alone)
            assert listed_itemsets(document, referential.label) == listed_itemsets(alone)
    verdict = xrm.verify(document, LINES)
    assert verdict == []
    assert verdict.coverage.completeness.endswith("complete")


def test_both_thresholds_hold_and_a_group_without_results_stays(tmp_path):
    by_shop(minsup=0.3, min_count=2).write(tmp_path / "shops.xrm")
    document = xrm.read(tmp_path / "shops.xrm")
    for label, lines in SHOPS.items():
        baskets = baskets_of(lines)
        assert listed_itemsets(document, label) == itemsets_of(baskets, max(2, 0.3 * len(baskets)))
    assert len(xrm.filter(document, top=1).referentials) == len(SHOPS)
    assert [each.label for each in xrm.filter(document, referential="shop=kiosk").referentials] == ["shop=kiosk"]
    frame = xrm_miners.itemsets(LINES, **LONG, group_by="shop", minsup=0.3, min_count=2)
    assert frame["group"].to_list() == document.queries["group"].to_list()


def test_a_gap_in_one_group_is_found_with_and_without_the_data():
    document = by_shop(minsup=0.2, min_count=2)
    last = document.rule_table.height - 1
    gapped = keeping(document, rules=np.arange(last), queries=np.arange(document.query_table.height))
    assert len(gapped.completeness) == len(document.completeness) - 1
    lying = replace(gapped, completeness=document.completeness)
    for problems in xrm.validate(lying), xrm.verify(lying, LINES):
        assert [(problem.code, problem.xpath) for problem in problems] == [("missing-rule", "/XRM/Complete[8]")]

    # A new item changes no count, so only the search for gaps can see the item.
    south = SHOPS["shop=south"].drop_duplicates("order")
    problems = xrm.verify(document, pd.concat([LINES, south.assign(item="bag")]))
    assert {problem.xpath for problem in problems} == {"/XRM/Complete[7]", "/XRM/Complete[8]"}


def test_several_files_and_columns_and_missing_values(tmp_path):
    lines = LINES.assign(floor=[None if shop == "east" else 10.0 if shop == "south" else 9.0 for shop in LINES.shop])
    lines[:90].to_csv(tmp_path / "part1.csv", index=False)
    lines[90:].to_csv(tmp_path / "part2.csv", index=False)
    options = {**LONG, "group_by": ["FLOOR", "shop"], "min_count": 3, "category": "kind", "rows": "quantity > 0"}
    document = xrm.mine("apriori", tmp_path / "part*.csv", **options)
    assert [referential.label for referential in document.referentials] == [
        "floor=9, shop=kiosk",
        "floor=9, shop=north",
        "floor=10, shop=south",
        "floor=(none), shop=east",
    ]
    assert xrm.verify(document, lines) == []


def test_each_basket_gets_the_rules_of_its_own_group(caplog):
    document = by_shop(min_count=2, minconf=0.3)
    new = pd.DataFrame({"order": [1, 2, 3], "item": "tea", "shop": ["north", "south", "moon"]})
    offers = xrm.apply(document, new)
    assert "1 basket of other groups, such as 'shop=moon'" in caplog.text
    for label in "shop=north", "shop=south":
        alone = xrm.mine("apriori", SHOPS[label], **LONG, min_count=2, minconf=0.3)
        expected = set(xrm.apply(alone, [["tea"]]).select("item", "confidence").rows())
        assert set(offers.filter(group=label).select("item", "confidence").rows()) == expected != set()
        taken_out = xrm.filter(document, referential=label)
        assert set(xrm.apply(taken_out, [["tea"]]).select("item", "confidence").rows()) == expected
    with pytest.raises(xrm.InputError, match="for each value of 'shop'"):
        xrm.apply(document, [["tea"]])


def test_explain_and_diff_name_the_group():
    document = by_shop(min_count=2, minconf=0.1)
    with pytest.raises(xrm.InputError, match="2 groups have that rule"):
        xrm.explain(document, "tea => bun", LINES)
    why = xrm.explain(document, "tea => bun in shop=north", LINES)
    assert why.rule == "tea => bun in shop=north"
    assert why.supporting.height == sum({"tea", "bun"} <= basket for basket in baskets_of(SHOPS["shop=north"]))
    assert xrm.diff(document, xrm.remove(document, rules=[1])).filter(kind="rule")["text"][0].endswith(" in shop=east")


def test_drift_names_the_group_that_changed():
    def lines(south_jams):
        baskets = [("north", ["tea", "jam"])] * 50 + [("south", ["tea", "jam"])] * south_jams
        baskets += [("south", ["tea"])] * (50 - south_jams)
        return pd.DataFrame(baskets, columns=["shop", "items"])

    document = xrm.mine("apriori", lines(45), group_by="shop", minsup=0.5)
    assert xrm.drift(document, lines(44)) == []
    changes = xrm.drift(document, lines(5))
    assert set(changes.changes["group"]) == {"shop=south"}
    assert "in 'shop=south'" in changes[0].message


def with_a_depot(items, orders=1):
    baskets = [pd.DataFrame({"order": f"big{n}", "item": list(items), "shop": "depot"}) for n in range(orders)]
    return pd.concat([LINES, *baskets])


@pytest.mark.parametrize("options", [{"minsup": 0.2}, {"top_k": 5}], ids=str)
def test_one_long_basket_gives_no_results_and_other_groups_keep_their_threshold(options, caplog):
    lines = with_a_depot("abcdefghijklm")
    document = xrm.mine("apriori", lines, **LONG, group_by="shop", **options)
    assert "In 'shop=depot', a result needs a count of 2" in caplog.text
    assert listed_itemsets(document, "shop=depot") == {}
    without_depot = by_shop(**options)
    assert all(listed_rules(document, label) == listed_rules(without_depot, label) for label in SHOPS)
    assert xrm.verify(document, lines) == []


def test_a_flood_from_a_tiny_group_raises_the_floor_unless_a_count_was_given(caplog):
    lines = with_a_depot("abcdefghijklm", orders=2)
    options = {**LONG, "group_by": "shop", "minsup": 0.2, "max_results": 5000}
    assert xrm.mine("apriori", lines, **options).rules.equals(xrm.mine("apriori", lines, **options, min_count=5).rules)
    assert "a result needs a count of 5" in caplog.text
    with pytest.raises(xrm.InputError, match=r"'shop=depot' has 2 baskets.*min_count=5"):
        xrm.mine("apriori", lines, **options, min_count=2)
    assert xrm.mine("apriori", lines, **LONG, group_by="shop").rules["count"].min() >= 5


def test_a_table_keeps_the_labels_and_pmml_refuses_groups(tmp_path, caplog):
    document = by_shop(min_count=3)
    xrm.convert(document, tmp_path / "shops.csv")
    assert set(pd.read_csv(tmp_path / "shops.csv")["group"]) == set(document.rules["group"])
    assert "labels" not in caplog.text
    with pytest.raises(xrm.InputError, match="PMML cannot state groups"):
        xrm.convert(document, tmp_path / "shops.pmml")


def test_the_adaptive_curve_follows_each_group():
    document = xrm.mine("adaptive", LINES, **LONG, group_by="shop")
    for label, lines in SHOPS.items():
        assert listed_rules(document, label) == listed_rules(xrm.mine("adaptive", lines, **LONG))


@pytest.mark.parametrize("orders", [12, 300], ids=["with ties", "without"])
def test_a_hierarchy_gives_every_level_and_nothing_that_it_implies(orders):
    lines = export(0, orders)
    document = xrm.mine("apriori", lines, **LONG, hierarchy=CATEGORIES, min_count=2, max_consequent=2)
    itemsets = itemsets_of(baskets_of(lines), 2, above=ABOVE)
    assert listed_itemsets(document) == itemsets
    assert listed_rules(document) == rules_of(itemsets, 0.5, 2)
    verdict = xrm.verify(document, lines)
    assert verdict == []
    assert "complete, among those without 'cold'" in verdict.coverage.completeness


def test_a_hierarchy_goes_with_groups_and_with_fixed_items():
    document = by_shop(hierarchy=CATEGORIES, min_count=2)
    for label, lines in SHOPS.items():
        assert listed_itemsets(document, label) == itemsets_of(baskets_of(lines), 2, above=ABOVE)
    fixed = xrm.mine("apriori", LINES, **LONG, hierarchy=CATEGORIES, min_count=2, consequent_has="hot")
    every_rule = rules_of(itemsets_of(baskets_of(LINES), 2, above=ABOVE), 0.5)
    assert listed_rules(fixed) == {rule: count for rule, count in every_rule.items() if "hot" in rule[1]}


@pytest.mark.parametrize(
    "text",
    [
        "item,kind,aisle\n" + "".join(f"{item},{kind},{aisle}\n" for item, (kind, aisle) in CATEGORIES.items()),
        "".join(f"{name}\t{above[0]}\r\n" for name, above in ABOVE.items()),
    ],
    ids=["levels", "pairs"],
)
def test_a_file_of_categories_is_not_needed_again(file, text):
    path = file(text, "categories.csv")
    document = xrm.mine("apriori", LINES, **LONG, hierarchy=path, min_count=9)
    path.unlink()
    assert listed_itemsets(document) == itemsets_of(baskets_of(LINES), 9, above=ABOVE)
    assert xrm.verify(document, LINES) == []


def test_columns_of_categories_are_not_needed_again():
    document = xrm.mine("apriori", LINES, **LONG, category=["kind", "aisle"], min_count=9)
    above = {item: (f"kind={kind}", f"aisle={aisle}") for item, (kind, aisle) in CATEGORIES.items()}
    above |= {kind: (aisle,) for kind, aisle in above.values()}
    assert listed_itemsets(document) == itemsets_of(baskets_of(LINES), 9, above=above)
    assert xrm.verify(document, LINES) == xrm.verify(document, LINES[["order", "item"]]) == []
    assert "aisle=drink" in xrm.apply(document, [["tea"]], top=99)["because"]


def test_a_category_may_have_the_name_of_one_of_its_items():
    baskets = xrm.read_baskets([["tea"], ["chai"]], hierarchy={"tea": "tea", "chai": "tea"})
    assert baskets.lists.to_list() == [["tea", "tea (category)"], ["chai", "tea (category)"]]


def test_a_wrong_hierarchy_is_explained(file):
    for options, message in [
        ({"hierarchy": {"tea": "hot", "hot": "tea"}}, "circle"),
        ({"hierarchy": file("nut,snack\nbolt,tool\n", "other.csv")}, "must hold the data's items"),
        ({"hierarchy": file("tea\nbun\n", "flat.csv")}, "a column for each level"),
        ({"hierarchy": CATEGORIES, "target": "closed"}, "cannot go with categories"),
    ]:
        with pytest.raises(xrm.InputError, match=message):
            xrm.mine("apriori", LINES, **LONG, **options)


@pytest.mark.parametrize(
    ("max_consequent", "options", "passes"),
    [
        (1, {"consequent_has": "kind=*"}, lambda left, right: any("kind=" in item for item in right)),
        (2, {"antecedent_has": ["tea|bun", "cake"]}, lambda left, right: "cake" in left and left & {"tea", "bun"}),
        (2, {"antecedent_lacks": "kind=*|tea"}, lambda left, right: left <= CATEGORIES.keys() - {"tea"}),
    ],
)
def test_choices_of_items_in_mining_in_filter_and_in_rules(options, passes, max_consequent):
    baskets = [basket | {f"kind={CATEGORIES[min(basket)][0]}"} for basket in baskets_of(LINES)]
    every_rule = rules_of(itemsets_of(baskets, 4), 0.5, max_consequent)
    expected = {rule: count for rule, count in every_rule.items() if passes(*rule)}
    everything = xrm.mine("apriori", baskets, min_count=4, max_consequent=max_consequent)
    for document in (
        xrm.mine("apriori", baskets, min_count=4, max_consequent=max_consequent, **options),
        xrm.filter(everything, **options),
        xrm.rules(everything, max_consequent=max_consequent, **options),
    ):
        assert listed_rules(document) == expected != {}
        assert any(claim.rules for claim in document.completeness)
        assert xrm.verify(document, baskets) == []


def test_an_item_that_is_spelt_like_a_pattern_is_that_item():
    baskets = [["a|b", "x"], ["a", "x"], ["b", "x"], ["c", "x"]]
    assert xrm.mine("apriori", baskets, min_count=1, antecedent_has="a|b").rule_table.height == 1
    assert xrm.mine("apriori", baskets, min_count=1, antecedent_has="a|b|c").rule_table.height == 2
    with pytest.raises(xrm.InputError, match="has no item 'z'"):
        xrm.mine("apriori", baskets, antecedent_has="a|z")


def test_the_better_direction_is_kept_in_each_group():
    document = by_shop(min_count=2, minconf=0.1, max_consequent=2)
    kept = xrm.filter(document, best_direction=True)
    for label in SHOPS:
        counts = listed_itemsets(document, label)
        before = listed_rules(document, label)
        after = listed_rules(kept, label)
        assert len(after) == len({frozenset(rule) for rule in before})
        assert all(counts[left] <= counts[right] for left, right in after if (right, left) in before)


def test_counts_equal_those_of_pandas_on_online_retail(public_data):
    path = public_data / "baskets" / "online_retail_2010-12-01.csv"
    sales = pd.read_csv(path, dtype={"StockCode": str}).query("Quantity > 0")
    families = {code: (f"family {code[:3]}",) for code in sales["StockCode"]}
    options = {"id": "InvoiceNo", "item": "StockCode", "rows": "Quantity > 0", "group_by": "Country"}
    document = xrm.mine("apriori", path, **options, hierarchy=families, min_count=2, max_length=2, rules=False)
    for country, lines in sales.groupby("Country"):
        baskets = baskets_of(lines, "InvoiceNo", "StockCode")
        assert listed_itemsets(document, f"Country={country}") == itemsets_of(baskets, 2, 2, families)
    assert xrm.verify(document, path) == []
