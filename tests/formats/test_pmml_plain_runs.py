"""The short way through PMML gives what libxml2 alone gives, whatever is done to the file."""

import random

import pytest
from lxml import etree

from xrm.formats.pmml import elements, plain_runs
from xrm.xml import plain_rows

TAGS = ("Item", "Itemset", "AssociationRule")
DAMAGES = [
    *["<!--", "-->", "<![CDATA[", "]]>", "<?note ", "?>", "<Extension>", "</Extension>", "<Extension/>", "text"],
    *['"', "'", "<", ">", "&", "&amp;", "--", "\t", "\n", "\r\n", "\x01", "\ufffe", "é", " "],
    *[' id="9"', ' xmlns="urn:other"', ' references="1"', ' line="1"', ' p:id="1"'],
]
WRAPPINGS = [("<!--", "-->"), ("<![CDATA[", "]]>"), ("<Extension>", "</Extension>"), ("<?note ", "?>")]


def pmml(indent="", line_break="\n"):
    lines = ['<Item id="1" value="tea"/>']
    for id in range(8):
        references = "".join(f'{indent}<ItemRef itemRef="{item}"/>' for item in range(id % 3))
        lines.append(f'<Itemset id="{id}" numberOfItems="{id % 3}" support="0.{id}">{references}{indent}</Itemset>')
    lines += [f'<AssociationRule support="0.{id}" antecedent="{id}" consequent="é" x-a="b"/>' for id in range(8)]
    model = ["<AssociationModel>", *lines, "</AssociationModel>"]
    return line_break.join(['<PMML xmlns="http://www.dmg.org/PMML-4_4">', *model, *model, "</PMML>"])


def outcome(text):
    try:
        parsed = elements.Parsed(text.encode())
    except etree.XMLSyntaxError as error:
        return error.code, error.position
    return [(model.element.sourceline, [model.table(tag).to_dicts() for tag in TAGS]) for model in parsed.models]


@pytest.fixture
def assert_same_both_ways(monkeypatch):
    def check(text):
        monkeypatch.setattr(plain_rows, "SHORTEST_RUN", len(text))
        general = outcome(text)
        monkeypatch.setattr(plain_rows, "SHORTEST_RUN", 2)
        assert outcome(text) == general, text

    return check


@pytest.mark.parametrize("stretch_bytes", [700, 10**6])
@pytest.mark.parametrize("text", [pmml(), pmml("\n  "), pmml("\r\n\t", "\r\n"), pmml("", ""), pmml("\r", "\r")])
def test_runs_are_found_in_any_indentation(assert_same_both_ways, monkeypatch, text, stretch_bytes):
    monkeypatch.setattr(plain_runs, "_STRETCH_BYTES", stretch_bytes)
    assert_same_both_ways(text)
    assert sum(run.height for run in plain_runs.condensed(text.encode()).runs.values()) >= 20


@pytest.mark.parametrize(("opening", "closing"), WRAPPINGS)
def test_a_run_outside_a_model_is_not_read(assert_same_both_ways, opening, closing):
    lines = pmml().splitlines()
    assert_same_both_ways("\n".join([*lines[:12], opening, *lines[12:18], closing, *lines[18:]]))


@pytest.mark.parametrize("attribute", [' id="9" id="8"', ' xmlns="urn:other"', ' references="1"', ' line="1"'])
@pytest.mark.parametrize("tag", ["<Itemset", "<AssociationRule"])
def test_an_odd_attribute_on_every_element(assert_same_both_ways, tag, attribute):
    assert_same_both_ways(pmml().replace(tag, tag + attribute))


def test_damaged_files(assert_same_both_ways):
    chance = random.Random(1)
    text = pmml()
    for _ in range(40):
        place = chance.randrange(len(text))
        assert_same_both_ways(text[:place] + chance.choice(DAMAGES) + text[place:])
