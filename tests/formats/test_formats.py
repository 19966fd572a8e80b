"""Reading and writing other tools' formats, on samples written here."""

import gzip
import json
import subprocess
import sys
from dataclasses import replace

import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import xrm
from tests.conftest import EXAMPLES, need

BASKETS = [["tea", "jam"]] * 2 + [["tea"], ["jam"], ["jam", "bun"], ["bun"], ["bun"]]
# tea => jam holds in 2 of the 3 baskets with tea; jam is in 4 of 7.
ONE_RULE = {
    "arules": '"rules","support","confidence","lift","count"\n"{tea} => {jam}",0.285714285714286,0.666666666666667,1.16666666666667,2\n',
    "arules, default": '"rules" "support" "confidence"\n"1" "{tea} => {jam}" 0.285714285714286 0.666666666666667\n',
    "arules, no quotes": "rules,support,confidence\r\n{tea} => {jam},0.286,0.667\r\n\r\n",
    "arules, German": 'Regeln\n\n"";"LHS";"RHS";"Support";"Confidence"\n"1";"{tea}";"{jam}";0,2857;0,6667\n',
    "arules, sides without quotes": "\ufeffLHS\tRHS\tsupport\tconfidence\n{tea}\t{jam}\t0.2857143\t0.6666667\n",
    "arules, with more": 'rules,support,confidence,items\n"{tea } => {jam}",0.286,0.667,"{tea,jam}"\n',
    "mlxtend, joined": "antecedents,consequents,support,confidence,items\ntea,jam,0.286,0.667,2\n",
    "mlxtend, JSON": '[{"antecedents":["tea"],"consequents":["jam"],"support":0.286,"confidence":0.667}]',
    "mlxtend, unwrapped": "antecedents,consequents,support,confidence\nfrozenset({'tea'}),jam,0.286,0.667\n",
    "arules, a length": "lhs,rhs,support,confidence,antecedent_len\n{tea},{jam},0.286,0.667,1\n",
    "jsonl": '{"antecedent":["tea"],"consequent":["jam"],"support":0.286,"confidence":0.667}\n',
    "csv": "antecedent;consequent;support;confidence\ntea;jam;0,286;0,667\n",
    "mlxtend": ",antecedents,consequents,support,confidence,conviction\n0,frozenset({'tea'}),\"frozenset({np.str_('jam')})\",0.2857142857142857,0.6666666666666666,inf\n",
    "mlxtend, resaved": "antecedents;consequents;confidence;support\n['tea'];{'jam'};0,6667;0,2857\n",
    "spmf": "@ITEM=1=tea\n@ITEM=2=jam\n1  ==> 2 #SUP: 2.0 #CONF: 0,6667 #LIFT: 1,1667\n",
    "borgelt": "jam <- tea (42.8571, 66.6667)\n",
    "borgelt, old": "jam <- tea  (42.9, 66.7)\n",
    "pmml": """<PMML xmlns="http://www.dmg.org/PMML-3_2"><AssociationModel numberOfTransactions="7" minimumSupport="0.4">
        <Item id="2" value="tea"/><Item id="1" value="jam"/><Itemset id="1"><Extension/><ItemRef itemRef="2"/></Itemset>
        <Itemset id="2"><ItemRef itemRef="1"/></Itemset>
        <AssociationRule antecedent="1" consequent="2" support="0.286" confidence="0.667"/></AssociationModel></PMML>""",
}


@pytest.mark.parametrize("name", ONE_RULE)
def test_one_rule_in_every_spelling(file, name):
    path = file(gzip.compress(ONE_RULE[name].encode()), "results.txt.gz")
    assert xrm.verify(path, BASKETS) == []
    assert xrm.verify(path, [*BASKETS, ["tea"]]) != []
    rule = xrm.read(path, size=7).rules.row(0, named=True)
    assert (rule["antecedent"], rule["consequent"], rule["count"], rule["confidence"]) == (["tea"], ["jam"], 2, 2 / 3)


def test_what_the_source_lacks_stays_absent(file):
    document = xrm.read(file("1 2 ==> 3 #SUP: 2 #CONF: 0.6666666666666666\n", "rules.txt"))
    assert document.rule_table.select("count", "support", "lift").row(0) == (2, None, None)
    assert (document.query_table["count"].to_list(), document.referentials[0].size) == ([3, None], None)


def test_borgelt_prints_the_support_of_the_body(file):
    document = xrm.read(file(ONE_RULE["borgelt"], "rules.txt"))
    assert document.query_table["support"][0] == 0.428571
    assert document.rules["support"][0] == pytest.approx(2 / 7, abs=1e-6)
    assert document.referentials[0].precision == 5
    counted = xrm.read(file("jam <- tea (2/3, 66.6667)\n", "v.txt"), figures=" (%a/%b, %C)")
    assert counted.rules.select("count", "confidence").row(0) == (2, 2 / 3)


def test_an_unmet_threshold_goes_into_the_provenance(file):
    document = xrm.read(file(ONE_RULE["pmml"], "model.xml"))
    assert not document.minsups
    assert ("minsup", "0.4") in document.provenance[0].parameters


def test_spmf_not_is_negation(file, tmp_path):
    text = "1 ==> NOT 2 3 #SUP: 2 #CONF: 0.6666666666666666\n"
    path = file(text, "rules.txt")
    assert xrm.verify(path, [[1, 2], [1, 2, 3], [1], [3]]) == []
    xrm.convert(path, tmp_path / "again.spmf")
    assert (tmp_path / "again.spmf").read_text() == text


def test_arules_intervals_keep_their_commas(file):
    text = 'rules,support,confidence\n"{age=[18,65),pay=(1,2],x} => {y}",0.25,0.5\n'
    assert xrm.read(file(text, "r.csv")).rules["antecedent"][0].to_list() == ["age=[18,65)", "pay=(1,2]", "x"]


WEKA = "Apriori\n=======\n\nBest rules found:\n\n{}\n"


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


GRAPH = "ann\tparent\tbob\nann\tparent\tcy\nbob\tlives\trome\ncy\tlives\trome\nann\tlives\trome\ncy\tparent\tdee\ndee\tlives\toslo\n"
AMIE = "Rule\tHead Coverage\tStd Confidence\tPositive Examples\tBody size\n{}\t0,25\t0,5\t1\t2\n1 rules mined.\n"


@pytest.mark.parametrize(
    "text",
    [
        AMIE.format("?f  <lives>  ?b  ?a  <parent>  ?f   => ?a  <lives>  ?b"),
        AMIE.format("parent(?a,?h) lives(?h,?b)  => lives(?a,?b)"),
        "2\t1\t0.5\tlives(X,Y) <= parent(X,A), lives(A,Y)\n",
    ],
)
def test_horn_rules_are_first_order(file, text):
    path = file(text, "rules.txt")
    assert xrm.verify(path, file(GRAPH, "graph.tsv")) == []
    assert xrm.read(path).rules["support"].to_list() == [None]
    written = xrm.count("over (x, y)\nrule lives(k, y) and parent(x, k) => lives(x, y)", file(GRAPH, "graph.tsv"))
    assert xrm.diff(path, written).is_empty()


def test_anyburl_constants_and_samples(file):
    text = "9\t3\t0.3333333333333333\tp(X,Earl,_1st_(of_2)) <= q(Abe,X)\n8\t2\t2.5E-1\tr(X,c) <= q(Abe,X)\n4\t1\t0.25\tr(c,Y) <= \n"
    document = xrm.read(file(text, "rules"))
    assert document.rules["consequent"].explode().to_list() == ['p(X, "Earl,_1st_(of_2)")', 'r(X, "c")', 'r("c", Y)']
    assert {each.counting for each in document.referentials} == {"estimated"}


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
        ('rules,support,confidence\n"<{a}> => <{b}>",0.5,0.5\n', "line 2: .* sequential rule"),
        ('rules,support,confidence\n"{a} => {b}",0.5,0.5\n\n"{a} {c}",0.5,0.5\n', "line 4: .* is not a rule"),
        ('rules,support,confidence\n"{a} => {b}",25,50\n', "line 2: '25' is not a fraction"),
        ("support,itemsets\n0.5,frozenset({'a'})\n0.5,__import__('os')\n", "line 3: .* cannot be read as a set"),
        ("b <- a (3, 66.6667)\n", "percentage or a count"),
        ("b <- a (30.5, 66.7)\nc <- a (2/3, 66.7)\n", "line 2: .* --figures"),
        (WEKA.format("1. a=t 3 ==> c=t 2 conf:(0.67)\n2. a=t 3 ==> d="), "line 7: .* is not a rule"),
        (AMIE.format("?a <p> ?b => ?a <q> ?b").replace("1 rules", "2 rules"), "line 3: 2 rules were mined"),
        (AMIE.format("?a <p> => ?a <q> ?b"), "line 2: '.a <p>' cannot be read"),
        ("2\t1\t0.5\tp(X,Y) <= q(X,Y)\n2\t1\tp(X,Y) <= r(X,Y)\n", "line 2: "),
        (ONE_RULE["pmml"].replace('consequent="2"', 'consequent="9"'), "line 4: '9' is not the id of an Itemset"),
        (ONE_RULE["pmml"].replace("<AssociationModel", '<AssociationModel xmlns="urn:guha"'), "GUHA"),
        ('<!DOCTYPE PMML [<!ENTITY x "y">]>' + ONE_RULE["pmml"], "DOCTYPE"),
        (ONE_RULE["pmml"][:-30], "line 4"),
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


AWKWARD = st.text("ab ,=<>&'\"\\{}#()é日\t1", min_size=1, max_size=5).map(str.strip).filter(bool) | st.sampled_from(
    ["NOT", "==>", "-1", "7", "a\nb", "a=b", "egg(s), white (xl)", "a(b(c))", "set(3)", "cup(s)"]
)


@pytest.mark.parametrize("format", ["pmml", "spmf", "mlxtend", "frame", "csv", "parquet", "jsonl"])
@settings(max_examples=30)
@given(names=st.lists(AWKWARD, min_size=2, max_size=4, unique=True), queries=st.booleans(), data=st.data())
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


@settings(max_examples=30)
@given(
    names=st.lists(
        AWKWARD.filter(
            lambda name: (
                name.isprintable() and not {"<", ">"} & set(name) and "  " not in name and not f" {name}".endswith(" =")
            )
        ),
        min_size=3,
        max_size=3,
        unique=True,
    )
)
def test_amie_there_and_back(tmp_path_factory, names):
    p, q, c = *(f"`{name}`" for name in names[:2]), json.dumps(names[2])
    text = f"over (a, b)\nrule {p}(a, z) and {q}(z, b) => {q}(a, b)\nover (a)\nrule {p}({c}, a) => {q}(a, {c})"
    document = xrm.parse(text)
    document = replace(document, rule_table=document.rule_table.with_columns(count=3, confidence=0.75))
    xrm.convert(document, path := tmp_path_factory.mktemp("back") / "rules.txt", to="amie")
    assert (
        xrm.read(path)
        .rules.select("antecedent", "consequent", "count", "confidence")
        .equals(document.rules.select("antecedent", "consequent", "count", "confidence"))
    )


def test_prolog(file, tmp_path):
    document = xrm.parse("""view r(x) :- Cust(x, _)\nover r\nrule buys(x, y) and kind(y, "it's\\n") => Vip(x)""")
    xrm.convert(document, tmp_path / "rules.pl")
    view, rule = (tmp_path / "rules.pl").read_text().splitlines()
    assert view.startswith("r(X) :- 'Cust'(X, ")
    assert rule == r"'Vip'(X) :- r(X), buys(X, Y), kind(Y, 'it\'s\xa\').  %"


def test_a_prolog_finds_the_individuals_that_were_counted(file, tmp_path):
    need("swipl")
    view, fact = "r(x) :- Cust(cid: x)", 'Cust(cid: x, job: "professor")'
    rules = xrm.mine("relational", EXAMPLES / "shop", referential=view, min_count=2, minconf=0.1, consequent=fact)
    rules.write(tmp_path / "rules.pl")
    rows = (
        (path.stem, row)
        for path in (EXAMPLES / "shop").iterdir()
        for row in pl.read_csv(path, infer_schema=False).rows()
    )
    view, *clauses = (tmp_path / "rules.pl").read_text().splitlines()
    program = [*(f"'{table}'{row!r}." for table, row in rows), view]
    program += [f"holds({n}, X) :-{clause.partition(':-')[2]}" for n, clause in enumerate(clauses)]
    goal = f"forall(between(0, {len(clauses) - 1}, N), (aggregate_all(count, distinct(X, holds(N, X)), C), writeln(C)))"
    done = subprocess.run(
        ["swipl", "-q", "-g", goal, "-t", "halt", file("\n".join(program), "all.pl")],
        capture_output=True,
        text=True,
        check=True,
    )
    assert (
        list(map(int, done.stdout.split()))
        == rules.query_table["count"].gather(rules.rule_table["antecedent"]).to_list()
    )
    assert len(clauses) > 20


@pytest.mark.parametrize(
    ("to", "only"), [("pmml", "itemsets"), ("spmf", "itemsets"), ("mlxtend", "itemsets"), ("amie", "horn")]
)
def test_an_export_never_changes_a_meaning(cli, file, to, only):
    text = 'view basket(t) :- transaction(t)\nover basket\nrule item(t, "a") => item(t, "b")\nrule item(t, x) and x != "b" => item(t, "b")'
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


def test_pmml_asks_for_a_size_and_fills_in_thresholds(cli, file):
    source, target = file(ONE_RULE["mlxtend"], "rules.csv"), file("", "rules.pmml")
    assert "with --size" in cli("convert", source, target).err
    assert cli("convert", source, target, "--size", 7).status == 0
    assert f'minimumSupport="{2 / 7}" minimumConfidence="{2 / 3}"' in target.read_text()
    assert cli("convert", source, target, "--size", 9).status == 1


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
        (ONE_RULE["mlxtend"].encode("utf-16"), None, "xrm convert with --encoding"),
    ],
)
def test_nothing_is_passed_over(file, content, format, message):
    with pytest.raises(xrm.InputError, match=message):
        xrm.read(file(content, "results.txt"), format)


def test_sampled_counts_and_sizes_are_not_passed_off_as_exact(file, tmp_path, caplog):
    path = file("9\t3\t0.3333333333333333\tp(X,a) <= q(b,X)\n8\t2\t0.25\tr(X,c) <= q(b,X)\n", "rules")
    xrm.convert(path, tmp_path / "amie.txt", to="amie")
    assert xrm.read(tmp_path / "amie.txt").rules.select("count", "confidence").rows() == [(None, 1 / 3), (None, 0.25)]
    assert "leaves out: count" in caplog.text
    with pytest.raises(xrm.InputError, match="size= does not apply"):
        xrm.read(xrm.read(path), size=100)


def test_an_ending_that_would_lie_is_refused(cli, file):
    path = file(ONE_RULE["arules"], "rules.csv")
    for command in ["measures", path], ["mine", "apriori", EXAMPLES / "baskets.csv"], ["filter", path]:
        assert cli(*command, "-o", path.with_suffix(".xlsx")).status == 2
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
    with pytest.raises(xrm.InputError, match="Run xrm convert with --sheet"):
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
