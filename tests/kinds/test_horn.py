"""How Horn rules are shown, named, explained and filtered."""

import pytest

import xrm

ANYBURL = """\
4	2	0.5	uncle(X,Y) <= brother(X,A), parent(A,Y)
5	2	0.4	lives(X,rome) <= works(X,fiat)
9	3	0.3333333333333333	lives(X,rome) <=
"""
GRAPH = [
    ("al", "brother", "bo"),
    ("bo", "parent", "cy"),
    ("bo", "parent", "di"),
    ("al", "uncle", "cy"),
    ("ed", "brother", "bo"),
    ("fe", "uncle", "gu"),
    ("ha", "uncle", "gu"),
]


@pytest.fixture
def rules(tmp_path):
    path = tmp_path / "anyburl.txt"
    path.write_text(ANYBURL, encoding="utf-8")
    return path


def test_object_identity_is_two_words_by_which_the_rule_is_found(cli, rules):
    text = "brother(X, A), parent(A, Y), all distinct => uncle(X, Y)"
    shown = cli("show", rules).out
    assert text in shown
    assert 'works(X, "fiat"), all distinct => lives(X, "rome")' in shown
    assert xrm.explain(rules, "parent(A, Y), all distinct, brother(X, A) => uncle(X, Y)", GRAPH).rule == text


@pytest.mark.parametrize(
    "inequalities",
    ["?a!=?b  ?a!=?c", "?a!=?b  ?a!=?c  ?c!=?a", "?a!=?b  ?a!=?c  ?c!=?c", "?a!=?b  ?a!=?c  ?c!=rome"],
)
def test_other_inequalities_are_spelt_out(cli, tmp_path, inequalities):
    path = tmp_path / "amie.txt"
    path.write_text(f"?a  p  ?c  ?c  q  ?b  {inequalities}   => ?a  r  ?b\n", encoding="utf-8")
    shown = cli("show", path, "--from", "amie").out
    assert "a != b" in shown
    assert "all distinct" not in shown


@pytest.mark.parametrize(
    ("functional", "unknown", "pca_confidence"),
    [("?a", [("ed", "cy"), ("ed", "di")], 1 / 2), ("?b", [("al", "di"), ("ed", "di")], 1 / 2)],
)
def test_explain_tells_gaps_from_counterexamples(tmp_path, functional, unknown, pca_confidence):
    path = tmp_path / "amie.txt"
    rule = "?a  brother  ?c  ?c  parent  ?b   => ?a  uncle  ?b"
    path.write_text(f"Rule\tHead Coverage\tFunctional variable\n{rule}\t0.3\t{functional}\n", encoding="utf-8")
    explanation = xrm.explain(path, 1, GRAPH)
    assert explanation.unknown.rows() == unknown
    assert explanation.figures == {"head-coverage": 1 / 3, "confidence": 1 / 4, "pca-confidence": pca_confidence}


def test_inequalities_add_nothing_to_a_length_and_mention_no_constant(rules):
    horn = xrm.filter(rules, only="horn")
    assert sorted(xrm.measures(horn, "length")["length"]) == [2, 3]
    assert xrm.filter(horn, antecedent_has="rome").rules.is_empty()
    assert xrm.filter(horn, consequent_has="rome").rules.height == 1
