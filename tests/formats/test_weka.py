"""Weka's reports."""

import pytest

import xrm
from tests.formats.samples import WEKA


@pytest.mark.parametrize(
    ("lines", "items"),
    [
        ("1. a=t ice cream=t 3 ==> red wine=t 2 conf:(0.67)", ["a=t", "ice cream=t"]),
        ("1. a=very high b=t 3 ==> c=quite low 2 conf:(0.67)", ["a=very high", "b=t"]),
        ("1. pay=<=50K b=t 3 ==> c=t 2    <conf:(0.67)> lift:(1.17) lev:(0.04) [0] conv:(0.64)", ["pay=<=50K", "b=t"]),
        ("1. [a=x y, b c=t]: 3 ==> [d=t]: 2   conf:(0.67) <lift:(1.17)> lev:(0.04) conv:(0.64)", ["a=x y", "b c=t"]),
    ],
)
def test_weka_items_with_spaces(file, lines, items):
    rule = xrm.read(file(WEKA.format(lines), "weka.txt")).rules.row(0, named=True)
    assert (rule["antecedent"], rule["count"], rule["confidence"]) == (items, 2, 2 / 3)


def test_weka_asks_for_the_arff_where_it_must(file):
    path = file(WEKA.format("1. a=x y b=t 3 ==> c=t 2 conf:(0.67)"), "weka.txt")
    with pytest.raises(xrm.InputError, match="--arff"):
        xrm.read(path)
    arff = file("@relation r\n@attribute a {x}\n@attribute 'y b' {t}\n@attribute c {t}\n@data\nx,t,t\n", "d.arff")
    assert xrm.read(path, arff=str(arff)).rules["antecedent"][0].to_list() == ["a=x", "y b=t"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (WEKA.format("1. a=t 3 ==> c=t 2 conf:(0.67)\n2. a=t 3 ==> d="), "line 7: .* is not a rule"),
    ],
)
def test_refusals_name_the_line_and_the_cause(file, text, message):
    with pytest.raises(xrm.InputError, match=message):
        xrm.read(file(text, "results.txt"))
