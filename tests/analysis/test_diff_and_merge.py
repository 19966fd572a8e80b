import json
import random
from dataclasses import replace
from itertools import permutations

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import xrm
from tests.conftest import EXAMPLES
from xrm.logic.rewriting import independent_parts

SHOP = EXAMPLES / "bike-shop.csv"


def changes(before, after, **options):
    return xrm.diff(before, after, **options).select("kind", "change", "text", "figure").rows()


def same(first, second, over="over (x)\n"):
    return xrm.diff(*(xrm.parse(f"{over}query {text}") for text in (first, second))).is_empty()


@settings(max_examples=90)
@given(st.integers(0, 2**32))
def test_conjunctions_match_exactly_if_a_renaming_makes_them_equal(seed):
    dice = random.Random(seed)

    def connected():
        atoms, names = set(), ["x", "a"]
        while len(atoms) < 4:
            names += dice.choices("bc")
            atoms.add((dice.choice("ppq"), *dice.sample([dice.choice(names[1:-1]), dice.choice(names)], 2)))
        return atoms

    def renamings(atoms):
        for order in permutations("abc"):
            names = dict(zip("xabc", ["x", *order], strict=True))
            yield {(symbol, names[left], names[right]) for symbol, left, right in atoms}

    def text(atoms):
        return " and ".join(
            f"{symbol}({left}, {right})" for symbol, left, right in dice.sample(sorted(atoms), len(atoms))
        )

    first = connected()
    second = dice.choice(list(renamings(first)))
    if dice.random() < 0.6:
        symbol, left, right = dice.choice(sorted(second))
        second = second - {(symbol, left, right)} | {(symbol, right, left)}
    if len(second) == len(first) and len(independent_parts(xrm.parse_formula(text(first)), ["x"])) == 1:
        assert same(text(first), text(second)) == (second in list(renamings(first)))


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("p(x, y) and not q(y)", "exists z: not q(z) and p(x, z)", True),
        ("(exists y: p(x, y)) and (exists y: q(y))", "q(b) and p(x, a)", True),
        ("(exists y: p(x, y)) and (exists y: q(y))", "q(a) and p(x, a)", False),
        ("p(x, y) and (q(y) or q(x))", "p(x, z) and (q(x) or q(z))", True),
        ("p(x, y) and (q(y) -> q(x))", "p(x, y) and (q(x) -> q(y))", False),
        ("q(x) and (forall y: p(x, y) -> q(y))", "q(x) and (forall z: p(x, z) -> q(z))", True),
        ("q(x) and (forall y: p(x, y))", "q(x) and (exists y: p(x, y))", False),
        ("p(x, y) and y > 3 and x != y", "p(x, z) and 3.0 < z and z != x", True),
        ('p(x, "3")', "p(x, 3)", False),
        (
            "p(a, b) and p(b, c) and p(c, a) and p(d, e) and p(e, f) and p(f, d) and q(x)",
            "p(a, b) and p(b, c) and p(c, d) and p(d, e) and p(e, f) and p(f, a) and q(x)",
            False,
        ),
    ],
)
def test_meaning_of_formulas(first, second, expected):
    assert same(first, second) == expected


def test_views_are_matched_by_their_definitions():
    first = xrm.parse("table P(a, b)\nview v(x) :- P(x, y)\nview w(x) :- P(y, x)\nover v\nrule w(x) => P(b: x, a: x)")
    renamed = xrm.parse("table P(a, b)\nview w(k) :- P(k, z)\nview v(k) :- P(z, k)\nover w\nrule v(k) => P(k, k)")
    assert changes(first, renamed) == []
    other = xrm.parse("table P(a, b)\nview v(x) :- P(x, x)\nview w(x) :- P(y, x)\nover v\nrule w(x) => P(x, x)")
    assert changes(first, other) == [("referential", "changed", "v(x)", "definition")]


def test_ids_order_and_form_do_not_matter():
    document = xrm.mine("apriori", SHOP, minsup=0.03)
    last = document.query_table.height - 1
    rules = document.rule_table.reverse().with_columns((last - pl.col("antecedent", "consequent")).name.keep())
    shuffled = replace(document, query_table=document.query_table.reverse().drop("id"), rule_table=rules)
    assert changes(document, xrm.in_form(shuffled, "full")) == []


def test_added_removed_and_changed(cli, tmp_path):
    before = xrm.mine("apriori", [["a", "b"]] * 6 + [["c"]] * 4, min_count=2)
    after = xrm.mine("apriori", [["a", "b"]] * 6 + [["a", "d"]] * 2 + [["e"]] * 2, min_count=2, minconf=0.7)
    found = changes(before, after)
    assert {row for row in found if row[1] != "changed"} == {
        ("query", "removed", "c", None),
        *(("query", "added", text, None) for text in ("d", "e", "a, d")),
        ("rule", "added", "d => a", None),
    }
    assert found[0] == ("threshold", "changed", "minconf of basket(t)", "confidence")
    assert {row[2:] for row in found[1:] if row[1] == "changed"} == {
        ("a", "count"), ("a", "support"), ("a => b", "confidence"), ("a => b", "lift"), ("b => a", "lift"),
    }  # fmt: skip
    assert {row[2:] for row in changes(before, after, tolerance=0.21) if row[1] == "changed"} == {
        ("a => b", "confidence"), ("a => b", "lift"), ("b => a", "lift"),
    }  # fmt: skip
    before.write(tmp_path / "a.xrm")
    after.write(tmp_path / "b.xrm")
    ran = cli("diff", tmp_path / "a.xrm", tmp_path / "b.xrm")
    assert (ran.status, "~ rule a => b: confidence 1 -> 0.75\n" in ran.out) == (1, True)
    assert ran.out.endswith("1 query removed, 3 queries added, 1 query changed, 1 rule added, 2 rules changed\n")
    assert len(json.loads(cli("diff", tmp_path / "a.xrm", tmp_path / "b.xrm", "--format", "json").out)) == len(found)
    assert cli("diff", tmp_path / "a.xrm", tmp_path / "a.xrm")[:2] == (0, "no difference\n")


def test_a_run_that_lost_all_its_rules_differs():
    assert changes(xrm.mine("apriori", SHOP, minsup=0.1), xrm.mine("apriori", SHOP, minsup=0.1, minconf=1))


def test_precision_is_honoured(file):
    ours = xrm.mine("apriori", [["a", "b"]] * 2 + [["a"]] + [["b"]] * 4, min_count=2)
    rounded = 'rules,support,confidence\n"{{a}} => {{b}}",0.286,{}\n'
    assert changes(file(rounded.format(0.667), "r.csv"), ours) == []
    assert changes(file(rounded.format(0.665), "r.csv"), ours) == [("rule", "changed", "a => b", "confidence")]


def test_the_same_data_is_united():
    short, confident = (
        xrm.mine("apriori", SHOP, **each)
        for each in ({"minsup": 0.02, "max_length": 2}, {"minsup": 0.04, "minconf": 0.4})
    )
    merged = xrm.merge(short, xrm.in_form(confident, "full"), short)
    assert len(merged.referentials) == 1
    assert [step.algorithm for step in merged.provenance] == ["apriori"] * 3 + ["merge"]
    assert ([each.value for each in merged.minsups], [each.value for each in merged.minconfs]) == ([0.02], [0.4])
    for table in "rules", "queries":
        ours, *theirs = (
            [
                tuple(frozenset(cell) if isinstance(cell, list) else cell for cell in row)
                for row in getattr(each, table).drop("id", strict=False).rows()
            ]
            for each in (merged, short, confident)
        )
        assert sorted(ours, key=hash) == sorted(set().union(*theirs), key=hash)
    assert xrm.verify(merged, SHOP) == []


@pytest.mark.parametrize(
    "other", [{"data": EXAMPLES / "baskets.csv"}, {"fold_case": True}, {"data": [["chain", "tube"]]}]
)
def test_other_data_is_kept_apart(tmp_path, other):
    first, second = (
        xrm.mine("apriori", SHOP, minsup=0.05),
        xrm.mine("apriori", other.pop("data", SHOP), minsup=0.05, **other),
    )
    xrm.merge(first, second).write(tmp_path / "both.xrm")
    merged = xrm.read(tmp_path / "both.xrm")
    for referential, original in zip(merged.referentials, (first, second), strict=True):
        assert changes(xrm.filter(merged, referential=referential.id), original) == []
    assert changes(merged, xrm.merge(second, first)) == [] or not second.provenance[0].sources
    assert len(xrm.merge(merged, first).referentials) == 2


def test_a_recount_on_other_data_is_other_data(file):
    mined = xrm.mine("apriori", SHOP, minsup=0.05)
    recounted = xrm.recount(mined, file(SHOP.read_text() + "chain\n", "more.csv"))
    assert len(xrm.merge(xrm.merge(recounted, mined), mined).referentials) == 2


def test_figures_complete_each_other_or_contradict(file):
    baskets = [["a", "b"]] * 2 + [["a"]] + [["b"]] * 4
    rounded = file('rules,support,confidence,novelty\n"{a} => {b}",0.286,0.667,5\n', "r.csv")
    merged = xrm.merge(rounded, xrm.mine("apriori", baskets, min_count=2), same_data=True)
    assert merged.rules.select("support", "count", "novelty").rows() == [(2 / 7, 2, 5)]
    with pytest.raises(xrm.InvalidDocument, match="contradict"):
        xrm.merge(rounded, xrm.mine("apriori", [*baskets[:-1], ["a"]], min_count=2), same_data=True)
    with pytest.raises(xrm.InvalidDocument, match="7 individuals, and another 8"):
        xrm.merge(merged, xrm.mine("apriori", [*baskets, ["c"]], min_count=2), same_data=True)


def test_declarations_are_reconciled():
    tables = {"P": pl.DataFrame({"a": [1, 1, 2, 3], "b": [2, 3, 3, 3]})}
    first = xrm.count("view r(x) :- P(x, y)\nview v(x) :- P(x, x)\nover r\nrule one: P(y, x) => v(x)", tables)
    second = xrm.count(
        "view r(y) :- P(y, k)\nview v(y) :- P(k, y)\nover r\nrule one: P(x, y) => v(y)\nrule two: not v(y) => P(y, x)",
        tables,
    )
    merged = xrm.merge(first, second, same_data=True)
    assert (len(merged.referentials), merged.rule_table["id"].n_unique()) == (1, 3)
    assert xrm.verify(merged, tables) == []
    with pytest.raises(xrm.InputError, match="'P' is declared in two different ways"):
        xrm.merge(first, xrm.parse("over (x)\nquery P(x)"))


def test_every_kind_of_document_merges(tmp_path):
    shop = xrm.merge(EXAMPLES / "constraints.xrm", EXAMPLES / "professors.xrm", same_data=True)
    documents = [xrm.read(EXAMPLES / "baskets.xrm"), shop]
    documents += [xrm.mine("episodes", EXAMPLES / "server.csv", states=n, level=2, minsup=0.1) for n in (2, 3)]
    documents += [xrm.mine("windowed", EXAMPLES / "jobs.csv", positive="failed", window=n, top_k=5) for n in (2, 3)]
    xrm.merge(*documents).write(tmp_path / "all.xrm")
    merged = xrm.read(tmp_path / "all.xrm")
    assert merged.rule_table.height == sum(each.rule_table.height for each in documents)
    for document in documents:
        assert changes(xrm.merge(document, document, same_data=True), document) == []
        assert {row[1] for row in changes(document, merged)} == {"added"}


def test_figures_that_only_follow_are_compared():
    document = xrm.read(EXAMPLES / "baskets.xrm")

    def stating(**figure):
        return replace(
            document,
            rule_table=document.rule_table.select("antecedent", "consequent", **figure),
            minsups=(),
            minconfs=(),
        )

    assert xrm.diff(stating(confidence=0.8), stating(count=4)).is_empty()
    assert "confidence" in xrm.diff(stating(confidence=0.6), stating(count=4))["figure"]


def test_rounded_measures_merge_in_either_order():
    exact = xrm.to_mlxtend(xrm.mine("apriori", EXAMPLES / "bike-shop.csv", min_count=20))
    for frames in permutations([exact, exact.round(3)]):
        assert xrm.merge(*frames, same_data=True).rules["leverage"].sort().to_list() == sorted(exact["leverage"])


def test_a_changed_figure_has_no_more_digits_than_its_precision(file, tmp_path):
    rules = "antecedent,consequent,support,confidence\ntea,jam,0.25,{}\n"
    rounded = tmp_path / "rounded.xrm"
    xrm.convert(file(rules.format(0.456789), "a.csv"), rounded, precision=1)
    exact = file(rules.format(2 / 3), "b.csv")
    assert xrm.diff(rounded, exact).select("figure", "before", "after").rows() == [("confidence", 0.5, 2 / 3)]


def test_a_table_by_arity_is_not_merged_with_a_table_by_names():
    tables = {"P": pl.DataFrame({"b": ["1", "2"], "a": ["3", "3"]})}
    counted = xrm.count("r(x) :- P(x, y)\nquery P(x, y)", tables)

    def declared(signature):
        own = [replace(each, signature=signature) if each.symbol == "P" else each for each in counted.predicates]
        return xrm.recount(replace(counted, predicates=tuple(own)), tables)

    by_position = declared(2)
    by_name = declared(("a", "b"))
    assert [each.query_table["count"][0] for each in (by_position, by_name)] == [2, 1]
    with pytest.raises(xrm.InputError, match="another gives only an arity"):
        xrm.merge(by_position, by_name)
