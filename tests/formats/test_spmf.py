"""SPMF's itemsets and rules."""

import pytest

import xrm
from tests.formats.samples import RESULTS
from xrm.errors import Ambiguous


def test_what_the_source_lacks_stays_absent(file):
    document = xrm.read(file("1 2 ==> 3 #SUP: 2 #CONF: 0.6666666666666666\n", "rules.txt"))
    assert document.rule_table.select("count", "support", "lift").row(0) == (2, None, None)
    assert (document.query_table["count"].to_list(), document.referentials[0].size) == ([3, None], None)


def test_spmf_not_is_negation(file, tmp_path):
    text = "1 ==> NOT 2 3 #SUP: 2 #CONF: 0.6666666666666666\n"
    path = file(text, "rules.txt")
    assert xrm.verify(path, [[1, 2], [1, 2, 3], [1], [3]]) == []
    xrm.convert(path, tmp_path / "again.spmf")
    assert (tmp_path / "again.spmf").read_text() == text.replace("NOT 2 3", "NOT(2 3)")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 ==> 2 #SUP: 3 #CONF: 0.75\n", "add format='spmf'"),
        ("1 ==> 2 #SUP: 3 #CONF: 0.75\n1,3 ==> 2 #SUP: 3 #CONF: 0.75\n", "line 2: .* sequential rule"),
        ("{1} ==> {2} #SUP: 3 #CONF: 0.6\n", "episode rule"),
        ("1 2 ==> 1 #SUP: 2 #CONF: 0.5000\n", "episode rule"),
        ("1 -1 2 -1 #SUP: 2\n", "sequential pattern"),
        ("1 #SUP: 2\n\n2 3\n", "line 3: '2 3' has no figure"),
        ("1 #SUP: 2\n2 #SUP: 2.5\n", "line 2: '2.5' is not a count"),
        ("1 2 #SUP: 2 #SID: 0 1\n", "lists sequences"),
        ("1,4\t==> 2\t#SUP: 2\t#CONF: 0.5\t#UTIL: 30\n", "sequential rule"),
        ("(1,2) (3,4) #UTIL: 30\n", "has quantities"),
        ("1 2- ==> 3 #SUP: 2 #CONF: 0.5\n", "an absent item"),
        ("1 2 ==> 3 #SUP: 2 #CONF: 0.5\nDEFAULT ==> 4\n", "line 2: .* ends a classifier"),
    ],
)
def test_refusals_name_the_line_and_the_cause(file, text, message):
    with pytest.raises(xrm.InputError, match=message):
        xrm.read(file(text, "results.txt"))


DATA = RESULTS / "spmf-data.txt"


@pytest.mark.parametrize(
    ("name", "lengths", "counts"),
    [("pnar", [1, 1], [3, 4]), ("igb", [0, 1], [5, 3]), ("nar", [1], [2])],
)
def test_each_algorithms_rules_are_true_of_their_data(name, lengths, counts):
    path = RESULTS / f"spmf-{name}.txt"
    rules = xrm.read(path).rules
    assert rules["count"].to_list() == counts
    assert rules["antecedent"].list.len().to_list() == lengths
    assert xrm.verify(path, DATA) == []


def test_nar_miners_rule_without_exceptions_has_no_count(file):
    path = file("7 ==> NOT 2 #SUP: 0 #CONF: 1.0000 #INTER: 0.9\n", "rules.txt")
    assert xrm.read(path).rules.select("count", "confidence", "exceptions").row(0) == (None, 1, 0)
    assert xrm.verify(path, DATA) == []


def test_zarts_report_lists_each_itemset_once_and_says_which_are_closed():
    document = xrm.read(RESULTS / "spmf-zart.txt")
    assert (document.query_table.height, document.query_table["closed"].sum()) == (21, 11)
    assert document.referentials[0].size == 10
    assert xrm.verify(document, DATA) == []


def test_names_with_spaces_are_asked_about():
    path = RESULTS / "spmf-names.txt"
    data = RESULTS / "spmf-names-data.txt"
    with pytest.raises(Ambiguous, match=r"'rye bread'(.|\n)*names="):
        xrm.read(path, "spmf")
    document = xrm.read(path, "spmf", names=str(data))
    assert document.rules["antecedent"].to_list() == [["rye bread"], ["whole milk"]]
    assert xrm.verify(document, data) == []
    assert xrm.read(path, split="space").rules["antecedent"][0].to_list() == ["rye", "bread"]


def test_a_number_that_spmf_left_in_a_negation_gets_its_name(file):
    path = file("tea ==> NOT(3 5) #SUP: 3 #CONF: 0.75\n", "rules.txt")
    data = RESULTS / "spmf-names-data.txt"
    with pytest.raises(Ambiguous):
        xrm.read(path)
    assert xrm.verify(xrm.read(path, names=str(data)), data) == []


def test_words_that_stand_alone_need_no_question(file):
    document = xrm.read(file("tea #SUP: 3\njam #SUP: 4\ntea jam #SUP: 2\n", "sets.txt"))
    assert document.queries["items"].to_list() == [["tea"], ["jam"], ["tea", "jam"]]


def test_a_side_that_the_names_cut_in_two_ways_is_refused(file):
    data = file("ice,cream\nice cream,tea\n", "data.csv")
    with pytest.raises(xrm.InputError, match="line 1: 'ice cream' cannot be read"):
        xrm.read(file("ice cream #SUP: 1\n", "sets.txt"), names=str(data))


def test_a_list_of_one_basket_is_no_measure(file, caplog):
    assert "tid" not in xrm.read(file("1 2 #SUP: 1 #TID: 7\n", "sets.txt")).queries.columns
    assert "#TID is a list" in caplog.text


@pytest.mark.parametrize(
    ("patterns", "message"),
    [
        (["k", "m", "km", "kmm"], "sequence of letters"),
        (["gat", "tag", "gga"], "sequence of letters"),
        (["1", "1 2 1"], "has an item twice"),
        (["1 2", "2 1"], "in another order"),
    ],
)
def test_patterns_that_show_an_order_are_no_itemsets(file, patterns, message):
    with pytest.raises(xrm.InputError, match=message):
        xrm.read(file("".join(f"{pattern} #SUP: 2\n" for pattern in patterns), "out.txt"))


@pytest.mark.parametrize(
    ("names", "format"), [(["tea", "jam", "bun"], None), (["1", "12"], None), (["a", "ab"], "spmf")]
)
def test_single_items_are_not_taken_for_strings(file, names, format):
    path = file("".join(f"{name} #SUP: 2\n" for name in names), "out.txt")
    assert xrm.read(path, format=format).queries["items"].list.first().to_list() == names
