"""Reading and writing other tools' formats, on samples written here."""

import gzip
import json
import sys

import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import xrm
from tests.conftest import EXAMPLES
from tests.formats.samples import AWKWARD, BASKETS, ONE_RULE, WEKA


@pytest.mark.parametrize("name", ONE_RULE)
def test_one_rule_in_every_spelling(file, name):
    path = file(gzip.compress(ONE_RULE[name].encode()), "results.txt.gz")
    assert xrm.verify(path, BASKETS) == []
    assert xrm.verify(path, [*BASKETS, ["tea"]]) != []
    rule = xrm.read(path, size=7).rules.row(0, named=True)
    assert (rule["antecedent"], rule["consequent"], rule["count"], rule["confidence"]) == (["tea"], ["jam"], 2, 2 / 3)


def test_arules_intervals_keep_their_commas(file):
    text = 'rules,support,confidence\n"{age=[18,65),pay=(1,2],x} => {y}",0.25,0.5\n'
    assert xrm.read(file(text, "r.csv")).rules["antecedent"][0].to_list() == ["age=[18,65)", "pay=(1,2]", "x"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('rules,support,confidence\n"<{a}> => <{b}>",0.5,0.5\n', "line 2: .* sequential rule"),
        ('rules,support,confidence\n"{a} => {b}",0.5,0.5\n\n"{a} {c}",0.5,0.5\n', "line 4: .* is not a rule"),
        ('rules,support,confidence\n"{a} => {b}",25,50\n', "line 2: the support '25' may be a count"),
        ("support,itemsets\n0.5,frozenset({'a'})\n0.5,__import__('os')\n", "line 3: .* cannot be read as a set"),
        ('<!DOCTYPE PMML [<!ENTITY x "y">]>' + ONE_RULE["pmml"], "DOCTYPE"),
        ("tea,jam\nbun\n", "not in a format that xrm recognises"),
    ],
)
def test_refusals_name_the_line_and_the_cause(file, text, message):
    with pytest.raises(xrm.InvalidDocument if message == "DOCTYPE" else xrm.InputError, match=message):
        xrm.read(file(text, "results.txt"))


@pytest.mark.parametrize(
    ("text", "line", "code"),
    [
        (WEKA.format("1. a=t 3 ==> c=t 2 conf:(0.67)\n2. b=t 4 ==> c=t 2 conf:(0.9)"), 7, "confidence-mismatch"),
        (WEKA.format("1. a=t 3 ==> c=t 2 conf:(0.67)\n2. a=t 4 ==> d=t 2 conf:(0.5)"), 7, "conflicting-counts"),
        ("1 #SUP: 2\n3 #SUP: 9\n\n1 2 #SUP: 5\n", 4, "not-antimonotone"),
        ("\n" * 70000 + ONE_RULE["pmml"].replace("0.286", "0.350"), 70004, "impossible-count"),
    ],
)
def test_a_contradiction_points_into_the_source(cli, file, text, line, code):
    path = file(text, "results.txt")
    assert [(each.file, each.line, each.code) for each in xrm.validate(path, "pmml" if "PMML" in text else None)] == [
        (str(path), line, code)
    ]
    if "PMML" not in text:
        assert cli("convert", path, path.with_suffix(".xrm")).status == 1
        assert not path.with_suffix(".xrm").exists()


@pytest.mark.parametrize("format", ["pmml", "spmf", "mlxtend", "frame", "csv", "parquet", "jsonl"])
@settings(max_examples=14)
@given(names=st.lists(AWKWARD, min_size=3, max_size=4, unique=True), queries=st.booleans(), data=st.data())
def test_there_and_back(tmp_path_factory, format, names, queries, data):
    baskets = [names, *data.draw(st.lists(st.lists(st.sampled_from(names), min_size=1), min_size=2, max_size=9))]
    document = xrm.mine("apriori", baskets, min_count=1, minconf=0.3, max_consequent=2)
    path = tmp_path_factory.mktemp("back") / "results.txt"
    if format == "spmf" and not all(map(str.isprintable, names)):
        with pytest.raises(xrm.InputError, match="one line of plain text"):
            xrm.convert(document, path, to=format)
        return
    if format == "frame":
        back = xrm.read(xrm.to_mlxtend(document, queries=queries), size=len(baskets))
    else:
        xrm.convert(document, path, to=format, queries=queries)
        back = xrm.read(path, format, size=len(baskets))

    def results(document):
        table = document.queries.select("items", "count", "support") if queries else document.rules[:, :6]
        return {tuple(frozenset(cell) if isinstance(cell, list) else cell for cell in row) for row in table.rows()}

    assert results(back) == results(document)
    assert xrm.diff(document, back).is_empty() or (format == "pmml" and queries)


@pytest.mark.parametrize(
    ("to", "only"), [("pmml", "itemsets"), ("spmf", "itemsets"), ("mlxtend", "itemsets"), ("amie", "horn")]
)
def test_an_export_never_changes_a_meaning(cli, file, to, only):
    text = 'view basket(t) :- transaction(t)\nover basket\nrule item(t, "a") => item(t, "b")\nrule item(t, x) and x > "a" => item(t, "b")'
    facts = '\nfact transaction("1")\nfact item("1", "a")\nfact item("1", "b")'
    xrm.count(text + facts).write(source := file(""))
    ran = cli("convert", source, target := file("old", "out.txt"), "--to", to)
    assert (ran.status, target.read_text()) == (2, "old")
    assert "1 rule (number 2)" in ran.err
    assert f"--only {only}" in ran.err
    simple = source.with_name("simple.xrm")
    assert cli("filter", source, "--only", only, "-o", simple).status == 0
    ran = cli("convert", simple, target, "--to", to)
    assert ran.status == 0
    assert "leaves out: " in ran.err


def test_tidy_tables(cli, tmp_path):
    document = xrm.mine("apriori", [["=1+1", "a, b"], ["=1+1", "a, b"], ["c"]], min_count=2)
    for name in "rules.csv.gz", "rules.parquet", "rules.jsonl":
        xrm.convert(document, tmp_path / name)
    assert pl.read_parquet(tmp_path / "rules.parquet").equals(document.rules)
    assert pl.read_ndjson(tmp_path / "rules.jsonl").equals(document.rules)
    assert set(pd.read_csv(tmp_path / "rules.csv.gz")["antecedent"]) == {"'=1+1", '"a, b"'}
    assert cli("mine", "apriori", EXAMPLES / "baskets.csv", "-o", tmp_path / "mined.csv").status == 0
    assert (tmp_path / "mined.csv").read_text().startswith("antecedent,consequent,")


def test_arules_frames_and_workbooks(tmp_path):
    frame = pd.DataFrame({"LHS": ["{tea}"], "RHS": ["{jam}"], "support": [2 / 7], "confidence": [2 / 3], "count": [2]})
    frame.to_excel(tmp_path / "rules.xlsx", engine="xlsxwriter")
    for source in frame, pl.from_pandas(frame), tmp_path / "rules.xlsx":
        assert xrm.read(source).referentials[0].size == 7


def test_every_command_takes_other_formats(cli, file):
    path = file(ONE_RULE["arules"], "rules.csv")
    for command in ["show"], ["notation"], ["filter"], ["measures"], ["diff", path], ["merge", path]:
        ran = cli(command[0], path, *command[1:])
        assert (ran.status, "jam" in ran.out or command[0] == "diff") == (0, True)
    assert cli("query", path, "string(//Association-Rule/@count)").out == "2\n"


def test_a_third_party_format(file, tmp_path, monkeypatch):
    file((EXAMPLES / "plugin" / "arrows.py").read_text(), "site/arrows.py")
    file("Name: arrows\nVersion: 1\n", "site/arrows-1.dist-info/METADATA")
    file(
        "[xrm.formats]\narrows = arrows:Arrows\nbroken = nowhere:Nothing\n", "site/arrows-1.dist-info/entry_points.txt"
    )
    monkeypatch.syspath_prepend(tmp_path / "site")
    try:
        assert xrm.verify(file("#arrows\ntea -> jam 2 3\n", "rules.txt"), BASKETS) == []
        with pytest.raises(xrm.PluginError, match="broken"):
            xrm.read(tmp_path / "rules.txt", "broken")
    finally:
        sys.modules.pop("arrows", None)


@pytest.fixture
def their_frame():
    return xrm.to_mlxtend(xrm.mine("apriori", EXAMPLES / "bike-shop.csv", minsup=0.02))


def test_rounded_measures_are_kept_and_compared_as_rounded(their_frame):
    rounded = their_frame.round(3)
    assert xrm.measures(rounded)["conviction"].to_list() == rounded["conviction"].to_list()
    assert xrm.diff(their_frame, xrm.read(rounded, size=400)).is_empty()
    assert xrm.read(their_frame.round(1)).rule_table.height == len(their_frame)


def test_infinity_survives_a_tidy_export(their_frame, tmp_path):
    for name, read in (
        ("r.csv", pd.read_csv),
        ("r.jsonl", lambda path: pd.DataFrame(map(json.loads, path.read_text().splitlines()))),
    ):
        xrm.convert(their_frame, tmp_path / name)
        assert read(tmp_path / name)["conviction"].to_list() == pytest.approx(their_frame["conviction"].to_list())


def test_a_quotient_of_floats_still_meets_its_threshold(file):
    path = file("antecedents,consequents,confidence\n{'a'},{'b'},0.7999999999999999\n", "r.csv")
    assert xrm.filter(path, where="confidence >= 0.8 and confidence < inf").rule_table.height == 1


def test_no_rules_are_still_a_table_of_rules(their_frame, tmp_path):
    nothing = xrm.filter(their_frame, where="lift > 999")
    xrm.convert(nothing, tmp_path / "r.csv")
    assert (tmp_path / "r.csv").read_text().startswith("antecedent,consequent,")
    assert list(xrm.to_mlxtend(nothing).columns) == list(their_frame.columns)
    xrm.convert(nothing, tmp_path / "r.spmf")
    assert xrm.diff(tmp_path / "r.spmf", their_frame).height == len(their_frame)


def test_a_diff_always_compares_something(file):
    assert xrm.diff(file("1 #SUP: 2\n", "sets.spmf"), file("1 ==> 2 #SUP: 2\n", "rules.spmf")).height == 2


def test_other_things_that_arules_writes(file):
    one = xrm.read(file('"rules","support","confidence","oddsRatio"\n"5","{a} => {b}",0.25,0.5,3\n', "one.csv"))
    assert one.rules["odds_ratio"].to_list() == [3]
    assert xrm.read(file('items,support,lift\n"{a,b}",0.25,1.5\n', "sets.csv")).queries["lift"].to_list() == [1.5]
    assert xrm.read(file('""\n', "none.csv"), "arules").rule_table.is_empty()


@pytest.mark.parametrize(
    ("content", "format", "message"),
    [
        ("just words\n", "amie", "no rule here"),
        (
            "?a <p> ?b -> ?a <q> ?b\t1\t1\t1\t1\t?a\n?a <p> ?b => ?a <r> ?b\t1\t1\t1\t1\t?a\n",
            None,
            "line 1: .* is not a rule",
        ),
        (" 1. a=x 4 => c=z 4 conf:(1)\n 2. a=x 4 ==> d=z 4 conf:(1)\n", None, "line 1: .* is not a rule"),
        (ONE_RULE["mlxtend"].encode("utf-16"), None, r"convert.*encoding="),
    ],
)
def test_nothing_is_passed_over(file, content, format, message):
    with pytest.raises(xrm.InputError, match=message):
        xrm.read(file(content, "results.txt"), format)


def test_an_ending_that_would_lie_is_refused(cli, file):
    path = file(ONE_RULE["arules"], "rules.csv")
    for command in ["measures", path], ["mine", "apriori", EXAMPLES / "baskets.csv"], ["filter", path]:
        assert cli(*command, "-o", path.with_suffix(".docx")).status == 2
    assert cli("diff", path, file("1 ==> 2 #SUP: 2\n", "theirs.txt"), "--from", "spmf").status == 1


@pytest.mark.parametrize(
    ("text", "antecedents"),
    [
        ("    lhs       rhs support confidence\n[1] {a, b} => {c} 0.2 0.8\n", [["a", "b"]]),
        ('LHS,RHS,support\n"{a, b}",{c},0.2\n{a},{c},0.3\n', [["a", "b"], ["a"]]),
        ('rules,support\n"{Smith, John} => {John}",0.2\n', [["Smith, John"]]),
        ('rules,support\n"{a,d, b} => {c}",0.2\n"{ b} => {c}",0.3\n', [["a", "d", "b"], ["b"]]),
        ('rules,support\n"{nuts, salted} => {c}",0.2\n', [["nuts, salted"]]),
        ('rules,support\n"{a,nuts, salted} => {c}",0.2\n', [["a", "nuts, salted"]]),
        ('""\n', []),
    ],
)
def test_commas_in_arules_sets(file, text, antecedents):
    assert xrm.read(file(text, "rules.csv")).rules["antecedent"].to_list() == antecedents


def test_a_short_lift_does_not_loosen_the_support(file):
    def rules(support):
        return file(f'rules,support,confidence,lift\n"{{tea}} => {{jam}}",{support},0.667,1.2\n', f"{support}.csv")

    assert xrm.verify(rules(0.28571), BASKETS) == []
    (problem,) = xrm.verify(rules(0.28771), BASKETS)
    assert problem.code == "wrong-support"
    assert xrm.diff(rules(0.28571), rules(0.28771))["figure"].to_list() == ["support"]


@pytest.mark.parametrize("digits", [2, 3, 4])
def test_truthful_results_verify_however_each_column_was_rounded(digits):
    data = EXAMPLES / "bike-shop.csv"
    frame = xrm.to_mlxtend(xrm.mine("apriori", data, min_count=4, minconf=0.1)).iloc[:, [0, 1, 4, 5, 6]]
    significant = {name: frame[name].map(lambda value: float(f"{value:.{digits}g}")) for name in frame.columns[2:]}
    for rounded in frame.assign(**significant), frame.round({"support": digits + 1, "confidence": digits, "lift": 1}):
        assert xrm.verify(rounded, data) == []


def test_our_own_tables_are_read_back_only_if_they_are_of_baskets(tmp_path):
    document = xrm.mine("apriori", BASKETS, min_count=1)
    assert xrm.diff(document, xrm.read(document.rules)).is_empty()
    episodes = xrm.mine("episodes", pl.DataFrame({"cpu": [1, 2] * 9}))
    for other in episodes, xrm.read(EXAMPLES / "professors.xrm"):
        other.write(tmp_path / "other.csv")
        with pytest.raises(xrm.InputError, match="only itemsets"):
            xrm.read(tmp_path / "other.csv")


def test_a_workbook_with_several_sheets_and_lists_in_parquet(tmp_path):
    frame = xrm.to_mlxtend(document := xrm.mine("apriori", BASKETS, min_count=1))
    with pd.ExcelWriter(path := tmp_path / "two.xlsx") as book:
        frame.to_excel(book, sheet_name="rules"), frame.head(1).to_excel(book, sheet_name="best")
    with pytest.raises(xrm.InputError, match=r"convert.*sheet="):
        xrm.read(path)
    assert xrm.read(path, sheet="best").rules.height == 1
    frame.assign(**frame.iloc[:, :2].map(list)).to_parquet(path := tmp_path / "lists.parquet")
    assert xrm.diff(document, path).is_empty()


def test_every_call_takes_a_format(file, cli, tmp_path):
    path = file(ONE_RULE["spmf"], "rules.txt")
    assert xrm.filter(path, format="spmf", top=1).rules.height == xrm.measures(path, format="spmf").height == 1
    assert xrm.diff(path, xrm.merge(path, format="spmf"), format="spmf", tolerance="5%").is_empty()
    assert xrm.apply(path, [["tea"]], format="spmf")["item"].to_list() == ["jam"]
    assert cli("query", path, "//Association-Rule/@count", "--from", "spmf").out == "2\n"
    xrm.verify(path, BASKETS, format="spmf", output=tmp_path / "fresh.pmml")
    assert "<AssociationRule " in (tmp_path / "fresh.pmml").read_text()
    assert "list no frequent queries" in cli("convert", path, "-", "--from", "spmf", "--queries").err


@pytest.mark.parametrize("ending", ["csv", "parquet", "jsonl"])
def test_our_own_tables_keep_their_precision_and_their_kind(file, tmp_path, ending):
    xrm.convert(file(ONE_RULE["borgelt, old"], "rules.txt"), path := tmp_path / f"rules.{ending}")
    assert xrm.verify(path, BASKETS) == []
    xrm.mine("apriori", [["a{b}", "cup(s)"]], rules=False).write(path)
    assert xrm.read(path).queries.height == 3
