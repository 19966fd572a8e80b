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


@pytest.mark.parametrize(
    "text",
    [
        "Example 1: desks\n{a}: support = 0.8\n{b}: support = 0.6\nExample 2: inns\n{c}: support = 0.4\n{d}: support = 0.2\n",
        "Shop north\n{a}: support = 0.8\n{b}: support = 0.6\nShop south\n{a}: support = 0.4\n{d}: support = 0.2\n",
        "Shop north\n{a}: support = 0.8\n{a, b}: support = 0.6\nShop south\n{c}: support = 0.4\n{c, d}: support = 0.2\n",
        "Desks\n{a}: support = 0.8\n{b}: support = 0.6\nInns\n{c}: support = 0.4\n{d}: support = 0.2\n",
    ],
    ids=["named", "repeated", "all sizes", "other items"],
)
def test_each_run_gets_a_referential(cli, file, text):
    document, _ = following_the_message(cli, file(text, "out.txt"))
    assert [each.label for each in document.referentials] == text.splitlines()[::3]
    assert document.queries["referential"].to_list() == ["r1", "r1", "r2", "r2"]


def test_the_user_can_say_that_the_runs_are_of_the_same_baskets(file):
    path = file("minsup=0.6\nquill 0.8\nink 0.8\nminsup=0.4\nwax 0.4\nseal 0.4\n", "out.txt")
    with pytest.raises(Ambiguous, match=r"line 4: .* another run") as asked:
        xrm.read(path, line="{items} {support}")
    document = xrm.read(path, **asked.value.offers[1].options)
    assert len(document.referentials) == 1
    assert_true_of_the_baskets(document)


def test_the_levels_of_one_run_are_not_asked_about(file):
    text = "Level 1 (min_sup=2)\n{quill} 0.8\n{ink} 0.8\nLevel 2 (min_sup=2)\n{quill, ink} 0.6\n{ink, wax} 0.4\n"
    assert_true_of_the_baskets(xrm.read(file(text, "out.txt"), line="{items} {support}"))


def test_a_count_may_start_the_line(cli, file):
    document, _ = following_the_message(cli, file("400:quill\n300:quill;ink\n400:ink\n", "out.txt"))
    assert document.queries.select("items", "count").rows() == [
        (["quill"], 400),
        (["quill", "ink"], 300),
        (["ink"], 400),
    ]


def test_numbered_baskets_are_not_offered_as_itemsets(cli, file):
    assert commands_in(cli("show", file("101:quill\n102:quill;ink\n103:ink\n", "out.txt")).err) == []


def test_itemsets_whose_names_have_parentheses_are_offered_beside_the_rules(cli, file):
    text = "[cap (red)], 50%\n[cap (red),hat (xl)], 40%\n[cap (red)] => [hat (xl)] (Conf: 80%, Supp: 40%)\n"
    document, _ = following_the_message(cli, file(text, "out.txt"))
    assert ["cap (red)", "hat (xl)"] in document.queries["items"].to_list()
    assert sides(document) == ["cap (red) => hat (xl)"]


def test_the_message_says_what_stops_a_template(cli, file):
    ran = cli("show", file("['a'], 760.5%\n['b'], 20.5%\n", "out.txt"))
    assert "line 1: '760.5' is not a percentage" in ran.err


def test_a_question_about_horn_rules_has_a_command_that_runs(cli, file):
    document, _ = following_the_message(cli, file((RESULTS / "horn-no-figures.txt").read_text(), "out.txt"))
    assert document.rule_table.height == 2


def test_a_run_holds_its_itemsets_and_its_rules(cli, file):
    run = "Itemsets\n{X}: support 0.5\n{X, Y}: support 0.4\nRules (min_conf=0.5)\n{X} => {Y} conf=0.8\n"
    document, _ = following_the_message(cli, file(run + run.lower().capitalize(), "out.txt"))
    assert document.rules.select("referential", "antecedent", "support").rows() == [
        ("r1", ["X"], 0.4),
        ("r2", ["x"], 0.4),
    ]
