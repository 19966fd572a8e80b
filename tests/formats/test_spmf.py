"""SPMF's itemsets and rules."""

import pytest

import xrm


def test_what_the_source_lacks_stays_absent(file):
    document = xrm.read(file("1 2 ==> 3 #SUP: 2 #CONF: 0.6666666666666666\n", "rules.txt"))
    assert document.rule_table.select("count", "support", "lift").row(0) == (2, None, None)
    assert (document.query_table["count"].to_list(), document.referentials[0].size) == ([3, None], None)


def test_spmf_not_is_negation(file, tmp_path):
    text = "1 ==> NOT 2 3 #SUP: 2 #CONF: 0.6666666666666666\n"
    path = file(text, "rules.txt")
    assert xrm.verify(path, [[1, 2], [1, 2, 3], [1], [3]]) == []
    xrm.convert(path, tmp_path / "again.spmf")
    assert (tmp_path / "again.spmf").read_text() == text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 ==> 2 #SUP: 3 #CONF: 0.75\n", "add --from spmf"),
        ("1 ==> 2 #SUP: 3 #CONF: 0.75\n1,3 ==> 2 #SUP: 3 #CONF: 0.75\n", "line 2: .* sequential rule"),
        ("{1} ==> {2} #SUP: 3 #CONF: 0.6\n", "episode rule"),
        ("1 2 ==> 1 #SUP: 2 #CONF: 0.5000\n", "episode rule"),
        ("1 -1 2 -1 #SUP: 2\n", "sequential pattern"),
        ("1 #SUP: 2\n\n2 3\n", "line 3: '2 3' has no figure"),
        ("1 #SUP: 2\n2 #SUP: 2.5\n", "line 2: '2.5' is not a count"),
    ],
)
def test_refusals_name_the_line_and_the_cause(file, text, message):
    with pytest.raises(xrm.InputError, match=message):
        xrm.read(file(text, "results.txt"))
