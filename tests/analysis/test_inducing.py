"""Rules from itemsets, held to a plain count of the baskets and to the miner."""

import random
from dataclasses import replace
from itertools import combinations

import fim
import polars as pl
import pytest

import xrm
from tests.conftest import EXAMPLES
from xrm.errors import Ambiguous
from xrm.model.completeness import Bounds, Completeness

ITEMS = "abcdef"


def random_baskets(chance):
    """Give baskets in which some items come only with others, so that many itemsets are not closed."""
    baskets = [{item for item in ITEMS if chance.random() < 0.55} for _ in range(chance.randint(5, 14))]
    return [sorted(basket | {"b"} if "a" in basket else basket) for basket in [*baskets, set(ITEMS), set(ITEMS)]]


def count(baskets, items):
    return sum(set(items) <= set(basket) for basket in baskets)


def subsets(items, shortest=1):
    return [frozenset(each) for length in range(shortest, len(items) + 1) for each in combinations(items, length)]


def itemsets(baskets, least, target):
    frequent = {each: count(baskets, each) for each in subsets(ITEMS) if count(baskets, each) >= least}

    def is_wanted(each):
        larger = [frequent[other] for other in frequent if each < other]
        return {"frequent": True, "closed": frequent[each] not in larger, "maximal": not larger}[target]

    return {each: number for each, number in frequent.items() if is_wanted(each)}


def frame_of(counts, size=None):
    """List itemsets as another tool would, with nothing that says what kind of list it is."""
    supports = [number / size if size else None for number in counts.values()]
    columns = {"items": list(map(sorted, counts)), "support": supports, "count": list(counts.values())}
    return pl.DataFrame(columns, schema_overrides={"support": pl.Float64})


def brute_force(baskets, wholes, options):
    found = {}
    for whole in wholes:
        for right in subsets(whole):
            left = whole - right
            both = count(baskets, whole)
            confidence = both / count(baskets, left)
            lift = both * len(baskets) / (count(baskets, left) * count(baskets, right))
            conditions = [
                left and len(right) <= options["max_consequent"] and len(whole) <= options.get("max_length", 9),
                confidence >= options["minconf"] and lift >= options.get("minlift", 0),
                set(options.get("antecedent_has", "")) <= left and not set(options.get("antecedent_lacks", "")) & left,
                set(options.get("consequent_has", "")) <= right
                and not set(options.get("consequent_lacks", "")) & right,
            ]
            if all(conditions):
                found[left, right] = (both, confidence, lift)
    return found


def figures(document):
    rows = document.rules.select("antecedent", "consequent", "count", "confidence", "lift").rows()
    found = {(frozenset(left), frozenset(right)): tuple(rest) for left, right, *rest in rows}
    assert len(found) == len(rows)
    return found


def random_options(chance):
    options = {"minconf": chance.choice([0, 0.5, 0.75, 1]), "max_consequent": chance.randint(1, 3)}
    further = {"minlift": 1.1, "max_length": chance.randint(1, 4)}
    further |= {
        f"{side}_{verb}": chance.choice(ITEMS) for side in ("antecedent", "consequent") for verb in ("has", "lacks")
    }
    return options | {name: value for name, value in further.items() if chance.random() < 0.2}


@pytest.mark.parametrize("seed", range(7))
def test_the_rules_are_those_of_brute_force_and_of_the_miner(seed):
    chance = random.Random(seed)
    baskets = random_baskets(chance)
    options = random_options(chance)
    expected = brute_force(baskets, itemsets(baskets, 2, "frequent"), options)
    assert figures(xrm.mine("apriori", baskets, min_count=2, **options)) == expected
    for target, data, word in [("frequent", None, {}), ("closed", None, {"closed": True}), ("maximal", baskets, {})]:
        listed = itemsets(baskets, 2, target)
        source = xrm.read(frame_of(listed), size=len(baskets))
        assert figures(xrm.rules(source, data, **word, **options)) == expected
        mined = xrm.mine("apriori", baskets, min_count=2, target=target, rules=False)
        assert figures(xrm.rules(mined, data, **options)) == expected
        of_listed = xrm.rules(source, data, subsets=False, **word, **options)
        assert figures(of_listed) == brute_force(baskets, listed, options)
        assert figures(of_listed) == figures(xrm.mine("apriori", baskets, min_count=2, target=target, **options))


@pytest.mark.parametrize("seed", range(10))
def test_a_list_with_gaps_gives_true_rules_or_none(seed):
    chance = random.Random(seed)
    baskets = random_baskets(chance)
    listed = itemsets(baskets, 2, chance.choice(["frequent", "closed"]))
    kept = {each: number for each, number in listed.items() if chance.random() < 0.9 or len(each) == len(ITEMS)}
    source = xrm.read(frame_of(kept), size=len(baskets))
    options = {"minconf": 0.5, "max_consequent": 1}
    expected = brute_force(baskets, subsets(ITEMS), options)
    assert figures(xrm.rules(source, baskets, **options)) == expected
    if len(kept) < len(subsets(ITEMS)):
        with pytest.raises(xrm.InputError, match="does not give the count of"):
            xrm.rules(source, **options)


BASKETS = [["a", "b"], ["a", "b"], ["a", "c"], ["a", "c"], ["a"], ["b"], ["d"]]


def test_closed_sets_are_taken_for_all_closed_sets_only_on_a_claim_or_a_word():
    source = xrm.read(frame_of(itemsets(BASKETS, 2, "closed"), len(BASKETS)))
    with pytest.raises(Ambiguous, match="the count of 'c'") as asked:
        xrm.rules(source)
    on_word = xrm.rules(source, **asked.value.offers[0].options)
    assert figures(on_word) == figures(xrm.mine("apriori", BASKETS, min_count=2))
    assert xrm.verify(on_word, BASKETS) == []

    def claiming(**bounds):
        return replace(source, completeness=(Completeness("r", Bounds(**bounds), "closed"),))

    assert figures(xrm.rules(claiming(min_count=2))) == figures(on_word)
    for narrower in {"min_count": 3}, {"min_count": 2, "min_length": 2}, {"min_count": 2, "has": (("b",),)}:
        with pytest.raises(Ambiguous):
            xrm.rules(claiming(**narrower))


def test_the_closed_flags_of_a_filtered_list_are_no_claim():
    closed = xrm.mine("apriori", BASKETS, min_count=2, target="closed", rules=False)
    with pytest.raises(xrm.InputError, match="does not give the count of"):
        xrm.rules(xrm.filter(closed, where="count < 5"))


def test_a_word_that_the_list_refutes():
    maximal = frame_of(itemsets(BASKETS, 2, "maximal"))
    with pytest.raises(xrm.InputError, match="Give the baskets too") as refused:
        xrm.rules(maximal)
    assert not isinstance(refused.value, Ambiguous)
    with pytest.raises(xrm.InputError, match="the closed set that gives 'a' its count is missing"):
        xrm.rules(maximal, closed=True)


def test_pyfim_leaves_out_the_items_of_all_baskets():
    baskets = [["a", "b"], ["a"]]
    closed = fim.fpgrowth(baskets, target="c", supp=-1)
    assert len(closed) == 1
    with pytest.raises(xrm.InputError, match="does not give the count of"):
        xrm.rules(closed, closed=True)
    assert figures(xrm.rules(closed, baskets)) == figures(xrm.mine("apriori", baskets, min_count=1))


def test_without_a_size_only_the_figures_that_follow_are_stated():
    listed = itemsets(BASKETS, 2, "frequent")
    mined = figures(xrm.mine("apriori", BASKETS, min_count=2))
    from_counts = xrm.rules(frame_of(listed))
    assert figures(from_counts) == {rule: (number, confidence, None) for rule, (number, confidence, _) in mined.items()}
    assert from_counts.rules["support"].is_null().all()
    with pytest.raises(xrm.InputError, match="needs the number of baskets"):
        xrm.rules(frame_of(listed), minlift=1)

    doubled = frame_of(listed, len(BASKETS)).drop("count")  # Twice the baskets would give the same supports.
    from_supports = xrm.rules(doubled)
    assert figures(from_supports) == {rule: (None, confidence, lift) for rule, (_, confidence, lift) in mined.items()}
    assert from_supports.referentials[0].size is None
    assert from_supports.queries["count"].is_null().all()

    rounded = doubled.with_columns(pl.col("support").round(3))
    with pytest.raises(Ambiguous, match="may be rounded"):
        xrm.rules(rounded)
    assert figures(xrm.rules(rounded, size=len(BASKETS))) == figures(xrm.rules(rounded, BASKETS)) == mined


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (BASKETS[1:], {}, "there are 6, not 7"),
        ([["a"], *BASKETS[1:]], {}, "'b' has the count 3, but is in 2 of these 7"),
        (BASKETS, {"closed": True}, "has no effect with data"),
        (None, {"layout": "long"}, "has no effect without data"),
        (None, {"consequent_has": "z"}, "has no such item"),
        (None, {"max_results": 2}, "more than 2 itemsets or rules"),
    ],
)
def test_refusals(data, options, message):
    with pytest.raises(xrm.InputError, match=message):
        xrm.rules(xrm.mine("apriori", BASKETS, min_count=2, rules=False), data, **options)


def test_a_long_itemset_is_refused_at_once_or_split_within_bounds():
    basket = [f"i{number}" for number in range(40)]
    source = frame_of({frozenset(basket): 2})
    with pytest.raises(xrm.InputError, match="set max_length"):
        xrm.rules(source, closed=True)
    assert xrm.rules(source, closed=True, subsets=False).rule_table.height == 40
    assert xrm.rules(source, closed=True, max_length=2).rule_table.height == 40 * 39


def test_the_command_replaces_old_rules_and_guards_its_inputs(cli, tmp_path, file):
    data = file((EXAMPLES / "baskets.csv").read_text(), "baskets.csv")
    maximal = tmp_path / "maximal.xrm"
    xrm.mine("apriori", data, minsup=0.1, target="maximal", minconf=1).write(maximal)
    assert cli("rules", maximal).status == 2
    assert cli("rules", maximal, data, "--minconf", "40%", "-o", tmp_path / "rules.xrm").status == 0
    assert figures(xrm.read(tmp_path / "rules.xrm")) == figures(xrm.mine("apriori", data, minsup=0.1, minconf=0.4))
    assert cli("verify", tmp_path / "rules.xrm", data).status == 0
    for output in maximal, data:
        assert "is also an input" in cli("rules", maximal, data, "-o", output).err
    assert "not sets of items" in cli("rules", EXAMPLES / "professors.xrm").err
