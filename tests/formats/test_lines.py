"""Home-made text, read by templates."""

import pytest

import xrm
from tests.formats.quills import RESULTS, assert_true_of_the_baskets, commands_in, following_the_message, sides
from xrm.errors import Ambiguous

HOME_MADE = "{antecedent}, ({}) ----> {consequent}, ({}) conf({confidence})"


def test_a_template_reads_home_made_text():
    document = xrm.read(RESULTS / "home-made.txt", line=HOME_MADE)
    assert sides(document) == ["quill => ink", "wax => ink"]
    assert_true_of_the_baskets(document)


@pytest.mark.parametrize(
    "text",
    [
        (RESULTS / "home-made.txt").read_text(),
        (RESULTS / "python-lists.txt").read_text(),
        "Rule 1: quill -> ink\nSupport: 0.6\nConfidence: 0.75\n====\nRule 2: wax -> ink\nSupport: 0.4\nConfidence: 1.0\n",
        "1. {'quill'} → {'ink'} [sup=60%, conf=75%]\n2. {'wax'} → {'ink'} [sup=40%, conf=100%]\n",
        "Antecedent: quill, Consequent: ink, Confidence: 0.75\nAntecedent: wax, Consequent: ink, Confidence: 1.0\n",
        "0.75 0.6 quill => ink\n1.0 0.4 wax => ink\n",
        "item: ('quill',) , 0.8\nRule: ('quill',) ==> ('ink',) , 0.75\nRule: ('wax',) ==> ('ink',) , 1.000\n",
    ],
    ids=range(7),
)
def test_the_message_has_a_template_that_reads_the_text(cli, file, text):
    document, _ = following_the_message(cli, file(text, "out.txt"))
    assert sides(document) == ["quill => ink", "wax => ink"]
    assert_true_of_the_baskets(document)


def test_itemsets_beside_their_baskets_are_not_offered_as_rules(cli, file):
    assert commands_in(cli("show", file("[1] → [1, 2, 4]\n[2] → [1, 3]\n", "out.txt")).err) == []


def test_lines_that_do_not_fit_are_counted_and_shown(cli, file):
    path = file("heading\n" * 6 + "a -> b 0.5\na -> c O.5\n", "out.txt")
    ran = cli("convert", path, path.with_suffix(".xrm"), "--line", "{antecedent} -> {consequent} {confidence}")
    assert "passed over 7 lines" in ran.err
    assert "line 8: 'a -> c O.5'" in ran.err
    assert ("lines-passed-over", "7") in xrm.read(path.with_suffix(".xrm")).provenance[0].parameters


@pytest.mark.parametrize(
    ("template", "line", "rule"),
    [
        ("{antecedent} ({}) -> {consequent} ({})", "cap (red) (4) -> hat (xl) (5)", "cap (red) => hat (xl)"),
        ("{antecedent}, {} -> {consequent}, {}", "a, b, 4 -> c, d, 5", "a|b => c|d"),
        ("[{antecedent}, {consequent}, {confidence}]", "[{'a', 'b'}, {'c', 'd'}, 0.5],", "a|b => c|d"),
        ("{{{antecedent}}} x {{{consequent}}}", "{wax,b}   x {c}", "b|wax => c"),
        ("{consequent} <= {antecedent} : {lift}", "c <= a : 1,5", "a => c"),
        ("{antecedent} => {consequent} {}", "=> c [any words]", " => c"),
        ('{{"if": {antecedent}, "then": {consequent}}}', '{"if": ["a"], "then": ["c"]}', "a => c"),
    ],
)
def test_where_the_sides_end(file, template, line, rule):
    assert sides(xrm.read(file(line, "out.txt"), line=template)) == [rule]


def test_any_other_field_is_a_measure(file):
    document = xrm.read(file("a -> b 0.5 2.5\n", "out.txt"), line="{antecedent} -> {consequent} {confidence} {gain}")
    assert document.rules["gain"].to_list() == [2.5]


def test_a_whole_number_as_support_is_asked_about(file):
    path = file("quill, ink : 3\nwax : 2\n", "out.txt")
    with pytest.raises(Ambiguous, match="count or a percentage") as asked:
        xrm.read(path, line="{items} : {support}")
    assert_true_of_the_baskets(xrm.read(path, **asked.value.offers[0].options))
    assert xrm.read(file("a : 3%\n", "out.txt"), line="{items} : {support}%").queries["support"].to_list() == [0.03]


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("{antecedent} -> {consequent", "write a brace"),
        ("{antecedent} -> {}", "has {antecedent} and {consequent}"),
        ("{items} {support:f}", "a field is a name"),
        ("{items} {items}", "cannot be used here"),
        ("{antecedent} => {consequent}", "line 1: 'a,b,c,0.5' does not fit"),
        ("{antecedent},{consequent},{confidence}", "does not fit"),
    ],
)
def test_refusals(file, template, message):
    with pytest.raises(xrm.InputError, match=message):
        xrm.read(file("a,b,c,0.5\n", "out.txt"), line=template)
