import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import xrm
from tests.conftest import EXAMPLES
from tests.samples.strategies import formulas


@settings(max_examples=200)
@given(formulas(), st.booleans())
def test_what_is_printed_parses_back(formula, symbols):
    assert xrm.parse_formula(xrm.format_formula(formula, symbols=symbols)) == formula


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("a() or b(), not c() -> d() -> e()", "(a() or (b() and (not c()))) -> (d() -> e())"),
        ("a() and exists x: b(x) or c()", "a() and (exists x: (b(x) or c()))"),
        ("x - 1 - y * 2 <= -3", "((x - 1) - (y * 2)) <= -3"),
        ("¬p(_, 'a') ↔ x ≠ y", '(not (exists _1: p(_1, "a"))) <-> x != y'),
        ("x<-1", "x < -1"),
    ],
)
def test_precedence(text, meaning):
    assert xrm.parse_formula(text) == xrm.parse_formula(meaning)


@pytest.mark.parametrize(
    ("text", "line", "column", "cause"),
    [
        ("r(x) :- p(x, ), q(x)", 1, 14, "expected a term"),
        ("r(x) :- p(x\n", 1, 12, r"expected '\)'"),
        ('r(x) :- p(x)\n\nrule p(x)\n  => q("June)', 4, 8, "is not closed"),
        ("r(x) :- p(x)\nrule a: p(x)", 2, 13, "expected '=>'"),
        ("r(x) :- p(x) & q(x)", 1, 14, "'&' is unexpected"),
        ("r(x) :- p(x), y", 1, 15, "not just a term"),
        ("p(x) => q(x)", 1, 1, "say first what is counted"),
        ("minsup 5", 1, 8, "from 0 to 1"),
        ("fact " + "not " * 300 + "p(1)", 1, 810, "nested more than 200"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_mistake_is_pointed_at(text, line, column, cause):
    with pytest.raises(xrm.InputError, match=f"line {line}, column {column}: .*{cause}"):
        xrm.parse(text)


def test_a_mistake_of_meaning_has_its_line():
    with pytest.raises(xrm.InvalidDocument) as raised:
        xrm.parse("r(x) :- p(x, y)\n\nconstraint p(x, 1)\nquery p(x, y), p(x, z)\nquery p(x)")
    assert sorted((problem.line, problem.code) for problem in raised.value.problems) == [
        (3, "free-variable"),
        (5, "arity-mismatch"),
    ]


@pytest.mark.parametrize("symbols", [False, True])
@pytest.mark.parametrize("name", ["professors", "constraints"])
def test_documents_print_and_parse(name, symbols):
    original = xrm.read(EXAMPLES / f"{name}.xrm")
    again = (
        xrm.count(xrm.format_document(original, symbols=symbols), EXAMPLES / "shop")
        if original.views
        else xrm.parse(xrm.format_document(original, symbols=symbols))
    )
    for field in "predicates", "facts", "dependencies", "constraints", "minsups":
        assert set(getattr(again, field)) == set(getattr(original, field))
    assert again.rules.select("support", "confidence").equals(original.rules.select("support", "confidence"))


def test_text_may_be_indented_commented_and_end_in_a_full_stop():
    text = """
        # who counts
        r(x) :- p(x, "a # b").  # a remark
        p(x, _) => view(x)
    """
    assert xrm.parse(text).rules.select("antecedent", "consequent").rows() == [(["p(x, _1)"], ["view(x)"])]


def test_referentials_keep_their_ids_and_counting():
    document = xrm.parse("over one: (s, e) non-overlapped\nquery p(s, e)\nover two: (s, e)\nquery p(s, e)")
    assert [(each.id, each.counting) for each in document.referentials] == [
        ("one", "non-overlapped"),
        ("two", "distinct"),
    ]
    assert xrm.parse(xrm.format_document(document)) == document
