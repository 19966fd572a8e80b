"""Ordered patterns in the jobs that show, compare and choose results."""

import pytest

import xrm
from tests.oracles.sequences import counts_by_words
from xrm.kinds import readable

DATA = [[["a"], ["b", "c"], ["2"]], [["a"], ["b"], ["c"]], [["a"], ["c"], ["b"]], [["b"], ["a"]]]
RULES = "rule,confidence\n<{a},{b}> => <{c}>,0.5\n<{a},{c}> => <{b}>,0.5\n<{b}> => <{a}>,0.25\n<{a}> => <{a}>,0.1\n"


@pytest.fixture(scope="module")
def mined():
    return xrm.mine("sequences", DATA, min_count=1)


@pytest.fixture
def rules(file):
    return xrm.read(file(RULES, "rules.csv"))


def rule_texts(document):
    return readable.texts(document, document.rule_table).to_list()


def test_every_output_has_the_words(mined, cli, tmp_path):
    path = tmp_path / "found.xrm"
    mined.write(path)
    assert "a, then b + c" in cli("show", path, "--top", 50).out
    cli("convert", path, tmp_path / "found.csv")
    assert '"a, then b + c"' in (tmp_path / "found.csv").read_text()


def test_the_full_form_is_the_same_patterns(mined):
    full = xrm.in_form(mined, "full")
    assert counts_by_words(full) == counts_by_words(mined)
    assert xrm.diff(full, mined).is_empty()
    assert xrm.verify(full, DATA) == []


def test_patterns_are_equal_whatever_their_variables_and_their_order(file):
    text = 'r(q) :- sequence(q)\nquery ev(q, y, "c"), y > x, ev(q, y, "b"), ev(q, x, "a")'
    typed = xrm.count(text, DATA)
    assert counts_by_words(typed) == {"a, then c + b": 1}
    found = xrm.read(file("sequence,support\n<{a},{b,c}>,0.25\n", "found.csv"), size=4)
    assert xrm.diff(typed, found).is_empty()


def test_a_long_run_of_one_item_is_compared_quickly():
    document = xrm.mine("sequences", [["a"] * 40], min_count=1)
    assert xrm.diff(document, document).is_empty()


def test_a_gap_is_stated_once_unless_the_patterns_differ_in_it(mined, cli, tmp_path):
    near = xrm.mine("sequences", DATA, min_count=1, max_gap=1)
    near.write(tmp_path / "near.xrm")
    assert "each step comes at most 1 after the step before" in cli("show", tmp_path / "near.xrm").out
    assert counts_by_words(near)["a, then b"] == 2
    merged = counts_by_words(xrm.merge(mined, near))
    assert (merged["a, then b"], merged["a, then b (gap ≤ 1)"]) == (3, 2)


def test_a_filter_sees_items_and_not_atoms():
    near = xrm.mine("sequences", DATA, min_count=1, max_gap=2)
    expected = {
        words for words in counts_by_words(near) if "2" in words and words.count("then") + words.count("+") == 1
    }
    assert set(counts_by_words(xrm.filter(near, has="2", where="length = 2"))) == expected != set()


def test_a_rules_consequent_is_only_what_follows(rules):
    assert rule_texts(xrm.filter(rules, consequent_has="a")) == ["b => then a", "a => then a"]
    assert rule_texts(xrm.filter(rules, consequent_lacks="b", where="length = 3")) == ["a, then b => then c"]
    assert rule_texts(xrm.filter(rules, where="consequent_length = 1")) == rule_texts(rules)


def test_explain_finds_a_rule_by_its_words(rules):
    why = xrm.explain(rules, "a, then b => then c", DATA)
    assert why.supporting["s"].to_list() == ["2"]
    assert why.contradicting["s"].to_list() == ["1", "3"]


def test_explain_lists_the_sequences_that_have_a_pattern(mined):
    for document in mined, xrm.in_form(mined, "full"):
        why = xrm.explain(document, "b, then a", DATA)
        assert (why.rule, why.supporting["s"].to_list()) == ("b, then a", ["4"])
        assert why.contradicting.height == 3


def test_the_order_of_the_steps_is_part_of_a_rules_name(file):
    rules = xrm.read(file("rule,confidence\n<{a},{b},{c}> => <{d}>,0.5\n", "rules.csv"))
    with pytest.raises(xrm.InputError, match="there is no rule"):
        xrm.explain(rules, "a, then c, then b => then d", DATA)


def test_lift_compares_with_what_follows_taken_alone(file, cli, tmp_path):
    # a is in 3 of 4 sequences, and is followed by b in 2 of those. b is in all 4, so a makes b no likelier.
    data = file("1 -1 2 -1 -2\n1 -1 2 -1 -2\n2 -1 1 -1 -2\n2 -1 -2\n", "data.txt")
    rules = xrm.read(file("1 ==> 2 #SUP: 2\n", "rules.txt"), "spmf-sequential-rules", size=4)
    assert rules.rules["lift"].to_list() == [None]

    recounted = xrm.recount(rules, data)
    assert recounted.rules["lift"].to_list() == [pytest.approx(2 / 3)]
    assert xrm.verify(recounted, data) == []
    assert xrm.filter(recounted, where="lift > 1").rules.height == 0
    assert xrm.filter(recounted, where="lift < 1").rules.height == 1
    assert xrm.measures(recounted, ["leverage", "coverage"]).select("leverage", "coverage").row(0) == (None, 0.75)
    recounted.write(tmp_path / "rules.xrm")
    assert "0.6667" in cli("show", tmp_path / "rules.xrm").out
    assert "1.3333" not in cli("show", tmp_path / "rules.xrm").out


@pytest.mark.parametrize("criterion", [{"significant": 0.05}, {"non_redundant": True}, {"where": "conviction > 1"}])
def test_filters_that_need_separate_sides_are_refused(rules, criterion):
    with pytest.raises(xrm.InputError, match="sequential rules"):
        xrm.filter(rules, **criterion)


def test_a_name_that_reads_as_a_pattern_is_quoted():
    data = [[["a + b"]], [["a", "b"]], [["x, then y"]]]
    found = xrm.mine("sequences", data, min_count=1)
    assert set(counts_by_words(found)) == {"a", "b", "a + b", '"a + b"', '"x, then y"'}
    why = xrm.explain(found, "a + b", data)
    assert (why.noun, why.supporting["s"].to_list()) == ("sequence", ["2"])


def test_a_gap_among_dates_is_shown_with_its_unit(file, cli):
    data = file("id,date,item\n1,2024-01-01,a\n1,2024-01-03,b\n", "log.csv")
    assert "at most 7d after" in cli("mine", "sequences", data, "--min-count", 1, "--max-gap", "7d").out


def test_diff_says_that_the_gaps_differ(mined, cli, tmp_path):
    mined.write(tmp_path / "any.xrm")
    xrm.mine("sequences", DATA, min_count=1, max_gap=1).write(tmp_path / "near.xrm")
    assert "second results, each step comes at most 1" in cli("diff", tmp_path / "any.xrm", tmp_path / "near.xrm").err
