"""AMIE's rules."""

import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import xrm
from tests.formats.samples import AWKWARD, GRAPH

AMIE = "Rule\tHead Coverage\tStd Confidence\tPositive Examples\tBody size\n{}\t0,25\t0,5\t1\t2\n1 rules mined.\n"


@pytest.mark.parametrize(
    "text",
    [
        AMIE.format("?f  <lives>  ?b  ?a  <parent>  ?f   => ?a  <lives>  ?b"),
        AMIE.format("parent(?a,?h) lives(?h,?b)  => lives(?a,?b)"),
        "2\t1\t0.5\tlives(X,Y) <= parent(X,A), lives(A,Y)\n",
    ],
)
def test_horn_rules_are_first_order(file, text):
    path = file(text, "rules.txt")
    assert xrm.verify(path, file(GRAPH, "graph.tsv")) == []
    assert xrm.read(path).rules["support"].to_list() == [None]
    written = xrm.count("over (x, y)\nrule lives(k, y) and parent(x, k) => lives(x, y)", file(GRAPH, "graph.tsv"))
    assert xrm.diff(path, written).is_empty()


@settings(max_examples=30)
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
        (AMIE.format("?a <p> => ?a <q> ?b"), "line 2: '.a <p>' cannot be read"),
    ],
)
def test_refusals_name_the_line_and_the_cause(file, text, message):
    with pytest.raises(xrm.InputError, match=message):
        xrm.read(file(text, "results.txt"))
