import gzip
from dataclasses import replace

import polars as pl
import pytest
import xmlschema
from hypothesis import given, settings
from lxml import etree

import xrm
from tests.conftest import EXAMPLES, XSD
from tests.samples.strategies import documents

SCHEMA = etree.XMLSchema(file=XSD)


def round_trip(document, folder):
    first, second = folder / "first.xrm", folder / "second.xrm"
    document.write(first)
    again = xrm.read(first)
    again.write(second)
    assert again == document
    assert first.read_bytes() == second.read_bytes()
    SCHEMA.assertValid(etree.parse(first))
    return first


@settings(max_examples=35)
@given(documents())
def test_random_documents(tmp_path_factory, document):
    round_trip(document, tmp_path_factory.getbasetemp())


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.xrm")), ids=lambda path: path.name)
def test_examples(path, tmp_path):
    xmlschema.validate(round_trip(xrm.read(path), tmp_path), XSD)


def test_documents_that_differ_are_not_equal():
    document = xrm.read(EXAMPLES / "baskets.xrm")
    assert document != replace(document, minsups=())
    assert document != replace(document, rule_table=document.rule_table.with_columns(lift=None))


def facts(*values):
    return xrm.Document(
        predicates=[xrm.plugin.Predicate("p", 1)],
        facts=[xrm.plugin.Atom("p", (xrm.plugin.Constant(each),)) for each in values],
    )


def test_a_conjunction_of_a_thousand_atoms(tmp_path):
    document = facts(*map(str, range(1000)))
    round_trip(replace(document, facts=(), loose_formulas=[xrm.plugin.And(document.facts)]), tmp_path)


def test_a_formula_as_deep_as_the_limit_allows(tmp_path):
    formula = xrm.plugin.Truth(True)
    for depth in range(250):
        formula = xrm.plugin.Not(formula) if depth % 2 else xrm.plugin.Implies(xrm.plugin.Truth(False), formula)
    round_trip(xrm.Document(constraints=[xrm.plugin.Constraint("deep", formula)]), tmp_path)
    for _ in range(10):
        formula = xrm.plugin.Not(formula)
    with pytest.raises(xrm.InvalidDocument, match="limit-exceeded"):
        xrm.Document(loose_formulas=[formula]).write(tmp_path / "out.xrm")


@pytest.mark.parametrize(
    ("text", "code"), [("a\0b", "0000"), ("\x1b[0m", "001B"), ("\uffff", "FFFF"), ("\ud800", "D800")]
)
def test_text_that_xml_cannot_hold_is_refused_by_name(text, code, file):
    path = file("as it was")
    with pytest.raises(xrm.InputError, match=rf"U\+{code}"):
        facts(text).write(path)
    assert path.read_text() == "as it was"
    assert list(path.parent.iterdir()) == [path]


def test_a_name_that_would_change_is_refused(tmp_path):
    document = xrm.read(EXAMPLES / "baskets.xrm")
    spaced = replace(document, query_table=document.query_table.with_columns(id=pl.col("id") + " "))
    with pytest.raises(xrm.InputError, match="'q1 ' has spaces"):
        spaced.write(tmp_path / "out.xrm")


def test_figures_have_no_exponent(tmp_path):
    queries = pl.DataFrame({"atoms": [[]], "support": [1.5e-12], "measures": [[{"name": "m", "value": 1e21}]]})
    document = xrm.Document(referentials=[xrm.plugin.Referential("r", variables=("x",))], query_table=queries)
    text = round_trip(document, tmp_path).read_text()
    assert 'support="0.0000000000015"' in text
    assert ">1000000000000000000000<" in text


def test_gzip_is_the_same_every_time(tmp_path):
    document = xrm.read(EXAMPLES / "professors.xrm")
    for name in "a.xrm.gz", "b.xrm.gz", "c.xrm":
        document.write(tmp_path / name)
    assert (tmp_path / "a.xrm.gz").read_bytes() == (tmp_path / "b.xrm.gz").read_bytes()
    assert gzip.decompress((tmp_path / "a.xrm.gz").read_bytes()) == (tmp_path / "c.xrm").read_bytes()


def test_an_extension_keeps_the_namespaces_of_its_root(file, tmp_path):
    root = '<x:XRM xmlns:x="urn:xrm:1" xmlns:e="urn:e" xmlns:u="urn:units" xmlns:unused="urn:no" version="1.0">'
    path = round_trip(
        xrm.read(file(f'{root}<x:extension><e:a in="u:kg"><plain/></e:a></x:extension></x:XRM>')), tmp_path
    )
    element = etree.parse(path).find(".//{urn:e}a")
    assert (element.nsmap["u"], element[0].tag) == ("urn:units", "plain")


def test_an_invalid_document_is_not_written(tmp_path):
    document = xrm.read(EXAMPLES / "baskets.xrm")
    with pytest.raises(xrm.InvalidDocument) as raised:
        replace(document, rule_table=document.rule_table.with_columns(confidence=0.9)).write(tmp_path / "out.xrm")
    assert [problem.code for problem in raised.value.problems] == ["confidence-mismatch"]
    assert not list(tmp_path.iterdir())
