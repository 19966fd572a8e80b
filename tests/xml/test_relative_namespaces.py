"""A namespace such as "my-tool" is deprecated but legal, and canonical XML refuses it."""

import pytest
from lxml import etree

import xrm
from tests.conftest import XSD


def contents(path):
    (extension,) = etree.parse(path).getroot()
    return [(each.tag, dict(each.attrib), each.text) for each in extension.iterdescendants()]


@pytest.mark.parametrize(
    ("on_root", "content"),
    [
        ("", '<x xmlns="my-tool">hi</x>'),
        ("", '<t:x xmlns:t="../a#b" xmlns:u="urn:u" u:b="1" t:a="t:name"><y xmlns="">é</y></t:x>'),
        ("", '<x xmlns="urn:x"><y xmlns="inner"> xmlns="text" </y></x>'),
        ('xmlns:t="my-tool"', "<t:x/>"),
        ('xmlns:unused="my-tool"', '<x xmlns="urn:x"/>'),
    ],
)
def test_a_relative_namespace_is_valid_and_survives_a_round_trip(on_root, content, file, tmp_path):
    path = file(f'<XRM xmlns="urn:xrm:1" {on_root} version="1.0"><extension>{content}</extension></XRM>')
    etree.XMLSchema(etree.parse(XSD)).assertValid(etree.parse(path))
    assert xrm.validate(path) == []
    copy = tmp_path / "copy.xrm"
    xrm.read(path).write(copy)
    assert contents(copy) == contents(path)
    assert xrm.read(copy) == xrm.read(path)
    assert xrm.xpath(path, "count(for $x in //extension/* return $x)") == 1
