"""XRM holds no infinite figure, but another tool's file that states one is checked for it."""

import pytest

import xrm

BASKETS = [["tea", "jam"], ["tea", "jam"], ["tea"], ["ham"]]
HEADER = "antecedent,consequent,support,confidence"


@pytest.mark.parametrize("infinity", ["inf", "Inf", "Infinity", "∞"])
def test_an_infinite_conviction_is_true_only_of_an_exact_rule(infinity, file):
    rules = f"{HEADER},conviction\njam,tea,0.5,1.0,{infinity}\ntea,jam,0.5,{2 / 3},"
    assert xrm.verify(file(rules + "1.5", "true.csv"), BASKETS) == []
    problems = xrm.verify(file(rules + infinity, "false.csv"), BASKETS)
    assert [(each.code, each.line) for each in problems] == [("wrong-measure", 3)]


def test_an_infinite_measure_is_not_stored(file, tmp_path):
    source = file(f"{HEADER},conviction\njam,tea,0.5,1.0,inf\n", "rules.csv")
    xrm.convert(source, tmp_path / "converted.xrm")
    assert xrm.verify(source, BASKETS, output=tmp_path / "verified.xrm") == []
    for name in "converted.xrm", "verified.xrm":
        assert xrm.validate(tmp_path / name) == []
        assert "conviction" not in (tmp_path / name).read_text()


def test_no_lift_is_infinite(file):
    with pytest.raises(xrm.InputError, match=r"line 2.*is not a lift"):
        xrm.verify(file(f"{HEADER},lift\njam,tea,0.5,1.0,inf\n", "rules.csv"), BASKETS)


def test_a_spreadsheets_word_for_infinity_hides_no_other_figure(file):
    rules = f"{HEADER},conviction\njam,tea,0.5,1.0,#DIV/0!\ntea,jam,0.5,{2 / 3},"
    assert xrm.verify(file(rules + "1.5", "true.csv"), BASKETS) == []
    assert [each.code for each in xrm.verify(file(rules + "9.5", "false.csv"), BASKETS)] == ["wrong-measure"]
