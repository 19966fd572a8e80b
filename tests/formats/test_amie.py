"""AMIE's rules."""

import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import xrm
from tests.formats.samples import AMIE, AWKWARD, GRAPH, RESULTS


@pytest.mark.parametrize(
    "text",
    [
        AMIE.format("?f  <lives>  ?b  ?a  <parent>  ?f   => ?a  <lives>  ?b"),
        AMIE.format("parent(?a,?h) lives(?h,?b)  => lives(?a,?b)"),
        AMIE.format("lives(?a,?b) <= parent(?a,?h), lives(?h,?b)"),
        AMIE.format("<parent>(?a,?h) <lives>(?h,?b)  => <lives>(?a,?b)"),
        "Starting the mining phase... Using 1 threads\n2\t1\t0.500000\tlives(X,Y) <= parent(X,A), lives(A,Y)\n",
        "?a  <parent>  ?f  ?f  <lives>  ?b   => ?a  <lives>  ?b\n",
    ],
)
def test_horn_rules_are_first_order(file, text):
    path = file(text, "rules.txt")
    assert xrm.verify(path, file(GRAPH, "graph.tsv")) == []
    assert xrm.read(path).rules["support"].to_list() == [None]
    written = xrm.count("over (x, y)\nrule lives(k, y) and parent(x, k) => lives(x, y)", file(GRAPH, "graph.tsv"))
    assert xrm.diff(path, written).is_empty()


@settings(max_examples=18)
@given(
    names=st.lists(
        AWKWARD.filter(
            lambda name: (
                name.isprintable() and not {"<", ">"} & set(name) and "  " not in name and not f" {name}".endswith(" =")
            )
        ),
        min_size=3,
        max_size=3,
        unique=True,
    )
)
def test_amie_there_and_back(tmp_path_factory, names):
    p, q, c = *(f"`{name}`" for name in names[:2]), json.dumps(names[2])
    text = f"over (a, b)\nrule {p}(a, z) and {q}(z, b) => {q}(a, b)\nover (a)\nrule {p}({c}, a) => {q}(a, {c})"
    document = xrm.parse(text)
    document = replace(document, rule_table=document.rule_table.with_columns(count=3, confidence=0.75))
    xrm.convert(document, path := tmp_path_factory.mktemp("back") / "rules.txt", to="amie")
    assert (
        xrm.read(path)
        .rules.select("antecedent", "consequent", "count", "confidence")
        .equals(document.rules.select("antecedent", "consequent", "count", "confidence"))
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (AMIE.format("?a <p> ?b => ?a <q> ?b").replace("1 rules", "2 rules"), "line 3: 2 rules were mined"),
        (AMIE.format("<p> exists ?a => ?a <q> ?b"), "line 2: .* built-in 'exists'"),
        ("?a <p> ?b => ?a <q> ?b\t1\t1\t1\t1\t1\n", "line 1: without AMIE's header"),
        (AMIE.format("?a <p> => ?a <q> ?b"), "line 2: '.a <p>' cannot be read"),
    ],
)
def test_refusals_name_the_line_and_the_cause(file, text, message):
    with pytest.raises(xrm.InputError, match=message):
        xrm.read(file(text, "results.txt"))


KG = RESULTS / "amie-kg.tsv"


def test_the_one_variable_bias_counts_one_variable():
    document = xrm.read(RESULTS / "amie-onevar.txt")
    assert [each.variables for each in document.referentials] == [("a",)]
    assert document.rules.select("count", "confidence").row(1) == (30, 30 / 32)
    assert "pca-confidence" not in document.rules.columns
    assert xrm.verify(document, KG) == []


def test_with_one_variable_the_body_and_the_head_still_share_the_other(file):
    log = "Counting on the subject variable of the head relation\n"
    rule = "?a  <parent>  ?f  ?f  <lives>  ?b   => ?a  <lives>  ?b\t0.25\t0.5\t0.5\t1\t2\t2\t?a\n"
    # Both ann and cy have a child with a home, and a home. Only ann's is the same.
    assert xrm.verify(file(log + rule, "rules.txt"), file(GRAPH, "graph.tsv")) == []


def test_amies_imitation_of_anyburl_has_pca_figures():
    document = xrm.read(RESULTS / "amie-ofmt-anyburl.txt", "amie")
    figures = document.rules.select("count", "confidence", "pca-confidence", "pca-body-size")
    assert figures.row(0) == (3, None, 0.272727, 11)
    assert document.rules["antecedent"][0].to_list() == ['livesIn(X, "c2")']
    assert xrm.verify(document, KG) == []


def test_the_first_versions_support_is_no_count(file):
    text = (RESULTS / "amie-nine-columns.txt").read_text()
    for content in text, text.partition("\n")[2]:
        document = xrm.read(file(content, "rules.txt"))
        assert document.rules.select("count", "support", "amie-support", "functional-position").rows() == [
            (2, None, 0.02, 1)
        ]
        assert document.query_table["count"][0] == 8


def test_a_body_size_of_minus_one_is_no_figure():
    document = xrm.read(RESULTS / "amie-no-confidence.txt")
    assert document.rules["confidence"].to_list() == [None] * 13
    assert xrm.verify(document, KG) == []


@pytest.mark.parametrize(
    "rule",
    [
        "?a  <parent>  ?f  ?f!=<bob> ?f  <lives>  ?b   => ?a  <lives>  ?b",
        "lives(?a,?b) <= parent(?a,?f), differentFrom(?f,bob), lives(?f,?b)",
    ],
)
def test_amies_own_inequality(file, rule):
    path = file(AMIE.format(rule), "rules.txt")
    assert 'f != "bob"' in xrm.read(path).rules["antecedent"][0]
    assert xrm.verify(path, file(GRAPH, "graph.tsv")) == []


def test_a_diff_takes_the_users_word_for_the_imitation():
    path = RESULTS / "amie-ofmt-anyburl.txt"
    assert xrm.diff(path, xrm.read(path, "amie"), format="amie").is_empty()


def test_a_lone_figure_is_asked_about(file):
    path = file("?a  p  ?b   => ?a  q  ?b\t0.75\n", "rules.txt")
    with pytest.raises(xrm.InputError, match="figures='PCA Confidence'"):
        xrm.read(path)
    assert xrm.read(path, figures="PCA Confidence").rules.select("confidence", "pca-confidence").row(0) == (None, 0.75)


def test_an_arrow_in_the_log_is_no_rule(file):
    text = "Mining keys such as p(x,y)=> equals(x,y)\nUsing 1 threads\n" + AMIE.format("?a <p> ?b => ?a equals ?b")
    assert xrm.read(file(text, "rules.txt")).rules["consequent"].to_list() == [["a = b"]]
