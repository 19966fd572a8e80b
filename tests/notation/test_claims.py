import pytest

import xrm
from tests.samples.additions import EVERYTHING


def test_every_addition_survives_xml_and_the_notation(tmp_path):
    document = xrm.parse(EVERYTHING)
    document.write(tmp_path / "all.xrm")
    assert 'version="1.1">' in (tmp_path / "all.xrm").read_text()
    assert xrm.read(tmp_path / "all.xrm") == document
    assert xrm.format_document(document) == EVERYTHING
    assert xrm.parse(xrm.format_document(document, symbols=True)) == document


def test_a_document_without_additions_stays_version_1_0(tmp_path):
    xrm.parse("fd P(a -> b)").write(tmp_path / "plain.xrm")
    assert 'xmlns="urn:xrm:1" version="1.0">' in (tmp_path / "plain.xrm").read_text()


def test_show_has_a_line_for_each_addition(cli, tmp_path):
    xrm.parse(EVERYTHING).write(tmp_path / "all.xrm")
    out = cli("show", tmp_path / "all.xrm").out
    for text in [
        'basket(t) "Country=',
        "complete closed itemsets among bounded where count >= 2",
        "decision list list: 2 rules, otherwise bun",
        "weighted model fit: 2 rules, 2 outcomes, softmax link",
        "dependency constant: Cust: -> job within 0.25 g3",
        "key one: Cust(cid) within 0.01 g1 missing distinct",
        "inclusion buyer: Sale(cid) in Cust(cid) within 0.5 values",
    ]:
        assert text in out


def test_the_new_keywords_are_still_names():
    document = xrm.parse(
        "key(x) :- model(x, within)\nmodel (x, has) => inclusion(x, otherwise)\nkey > 2, p(key) => p(x)"
    )
    assert document.rule_table.height == 2


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("key P(a) within 1%", "expected the error's measure"),
        ("key P(a) within 5 g3", "an error is a share"),
        ("inclusion P(a) in Q(b) within 1% g1", "g3 or values"),
        ("inclusion P(a) in Q(b, c)", "arity-mismatch"),
        ("complete itemsets where confidence >= 0.5", "about rules"),
        ("complete rules where count <= 5", "a bound here is one of"),
        ("complete rules where count >= 1.5", "whole number"),
        ("complete rules where count >= 2, count >= 3", "stated twice"),
        ("decisions d: nowhere", "dangling-reference"),
    ],
)
def test_a_mistake_is_named(statement, cause):
    with pytest.raises(xrm.XrmError, match=cause):
        xrm.parse(f"r(t) :- transaction(t)\n{statement}")
