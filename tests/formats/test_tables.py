"""Tables whose columns were renamed, translated or reshaped."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pytest

import xrm
from tests.formats.quills import BASKETS, RESULTS, assert_true_of_the_baskets, commands_in, following_the_message, sides
from xrm.errors import Ambiguous

ONE_AND_TWO = ["quill => ink", "ink|quill => wax"]
SINGLES = ["quill => ink", "wax => ink"]


@pytest.mark.parametrize(
    ("name", "rules"),
    [("lhs-rhs.csv", SINGLES), ("arrow-column.tsv", ONE_AND_TWO), ("bracket-lists.csv", ONE_AND_TWO)],
)
def test_known_names_need_no_options(name, rules):
    document = xrm.read(RESULTS / name)
    assert sides(document) == rules
    assert_true_of_the_baskets(document)


def test_arules_calls_its_column_rule_too():
    document = xrm.read(RESULTS / "arules-rule-column.csv")
    assert sides(document) == ["c|d => e", "d|e => c"]
    assert document.rules.select("count", "confidence").rows() == [(3, 0.75), (3, 0.6)]


@pytest.mark.parametrize(("name", "rules"), [("translated.csv", ONE_AND_TWO), ("percent.csv", SINGLES)])
def test_the_message_for_an_unknown_table_has_a_command_that_reads_the_table(cli, file, name, rules):
    path = file((RESULTS / name).read_bytes(), f"it's {name}")
    assert "Its columns are '" in cli("show", path).err
    document, _ = following_the_message(cli, path)
    assert sides(document) == rules
    assert document.rules["support"].to_list() == [0.6, 0.4]
    assert_true_of_the_baskets(document)


def test_an_item_in_each_column(cli, file):
    document, _ = following_the_message(cli, file((RESULTS / "item-columns.csv").read_bytes(), "sets.csv"))
    assert document.queries["items"].list.sort().to_list() == [["ink", "quill"], ["ink", "wax"]]
    assert_true_of_the_baskets(document)
    ragged = file('a,b,c,p\n7,,"x, y",0.5\n7.0,8.0,z,0.25\n', "ragged.csv")
    assert sides(xrm.read(ragged, antecedent=["a", "b"], consequent="c", confidence="p"))[1] == "7|8 => z"


def test_columns_by_number_without_a_header(cli, file):
    path = file('quill;ink;0,75;0,6\n"quill, ink";wax;0,667;0,4\n', "bare.csv")
    for document in following_the_message(cli, path)[0], xrm.read(path, antecedent=1, consequent=2, support=4):
        assert sides(document) == ONE_AND_TWO
        assert_true_of_the_baskets(document)


def test_a_support_that_cannot_be_the_rules_is_offered_as_the_antecedents(cli, file):
    path = file("si;luego;soporte;confianza\nquill;seal;0,80;0,25\nquill;ink;0,80;0,75\n", "r.csv")
    assert_true_of_the_baskets(following_the_message(cli, path)[0])


def test_the_offered_command_replaces_nothing_and_keeps_what_was_typed(cli, file):
    path = file((RESULTS / "translated.csv").read_bytes(), "r.csv")
    file("mine", "r.xrm")
    assert commands_in(cli("verify", path, RESULTS / "quill-baskets.csv").err)[0][2] == str(path.with_name("r-2.xrm"))
    target = path.with_name("out.txt")
    (command,) = commands_in(cli("convert", path, target, "--to", "spmf", "--size", 5).err)
    assert cli(*command).status == 0
    assert "#SUP: 3" in target.read_text()


def test_python_gets_keywords_and_a_frame_is_asked_about_too():
    frame = pd.read_csv(RESULTS / "translated.csv")
    with pytest.raises(Ambiguous, match=r"xrm.read\(\.\.\., antecedent='Se comprar'") as asked:
        xrm.read(frame)
    assert sides(xrm.read(frame, **asked.value.offers[0].options)) == ONE_AND_TWO


def test_a_workbook_with_a_title_and_unknown_names(tmp_path):
    frame = pd.read_csv(RESULTS / "translated.csv")
    with pd.ExcelWriter(tmp_path / "r.xlsx", engine="xlsxwriter") as book:
        frame.to_excel(book, startrow=2, index=False)
        book.sheets["Sheet1"].write(0, 0, "Regras")
    document = xrm.read(tmp_path / "r.xlsx", antecedent="se comprar", consequent=2, confidence="Confiança")
    assert sides(document) == ONE_AND_TWO


@pytest.mark.parametrize(
    ("cell", "items"),
    [
        ("frozenset({'a, b', \"it's\"})", "a, b|it's"),
        ("frozenset({a, b c})", "a|b c"),
        ("('a',)", "a"),
        ("'a', 'b'", "a|b"),
        ('["a\\/b","\\ud83d\\ude00"]', "a/b|😀"),
        ("[u'a', u'b']", "a|b"),
        ("{007, 1.50}", "007|1.50"),
        ("(a (x, y), b)", "a (x, y)|b"),
        ("WrappedArray(a, b)", "a|b"),
        ("age=[18,65), pay=(1.5, 2]", "age=[18,65)|pay=(1.5, 2]"),
        ("(1, 2]", "(1, 2]"),
        ('12" pizza, Fruit & Veg', '12" pizza|Fruit & Veg'),
        ("(new) hat, cap (red)", "(new) hat|cap (red)"),
        ("[]", ""),
        (str(np.array([3, 40])), "3|40"),
        (str(np.array(["a b" * 20, "c" * 40])), "a b" * 20 + "|" + "c" * 40),
    ],
)
def test_spellings_of_a_side(file, cell, items):
    text = pl.DataFrame({"Antecedent": [cell], "Consequent": ["z"], "Confidence": [0.5]}).write_csv()
    assert sides(xrm.read(file(text, "r.csv"))) == [f"{items} => z"]


def test_numpy_cells(file):
    text = "antecedent,consequent,confidence,lift,support\n['quill' 'ink'],['wax'],0.6666666666666666,1.6666666666666667,0.4\n"
    assert_true_of_the_baskets(xrm.read(file(text, "r.csv")))


@pytest.mark.parametrize("rule", ["a,b=>c", "a, b → c", "c <- a, b", "{a, b} ==> {c}", "IF a, b THEN c"])
def test_spellings_of_a_rule(file, rule):
    assert sides(xrm.read(file(f"Rule;Confidence\n{rule};0,5\n", "r.csv"))) == ["a|b => c"]


def test_an_item_may_hold_an_arrow(file):
    assert sides(xrm.read(file("Rule;conf\nage=>50 -> x<-1;0,5\n", "r.csv"))) == ["age=>50 => x<-1"]


@pytest.mark.parametrize("joined", ["quill + ink", "quill & ink", "quill ink", "quill|ink"])
def test_other_marks_between_items_are_asked_about(cli, file, joined):
    path = file(f"lhs,rhs,support\nquill,ink,0.6\n{joined},wax,0.4\n", "r.csv")
    assert sides(following_the_message(cli, path)[0]) == ONE_AND_TWO
    assert xrm.read(path, split=",").rules["antecedent"][1].to_list() == [joined]


@pytest.mark.parametrize(
    "text",
    [
        "lhs,rhs,support,confidence\nquill,ink,60%,75 %\nwax,ink,40%,\n",
        "lhs;rhs;Support (%);Confidence %\nquill;ink;60;75\nwax;ink;NA;100\n",
        "lhs,rhs,support,confidence,count\nquill,ink,60,75,3\nwax,ink,40,100,2\n",
        "lhs,rhs,support,confidence\nquill,ink,0.6,0.75\nwax,ink,-,n/a\nwax,quill,0.4,1\n",
    ],
)
def test_units_that_the_table_shows(file, text):
    rule = xrm.read(file(text, "r.csv")).rules.row(0, named=True)
    assert (rule["support"], rule["confidence"]) == (0.6, 0.75)


def test_counts_with_thousands_marks(file):
    for text in 'lhs,rhs,support,confidence\na,b,"1,000",0.5\n', "lhs;rhs;count;confidence\na;b;1.000;0,5\n":
        assert xrm.read(file(text, "r.csv")).rules["count"].to_list() == [1000]


@pytest.mark.parametrize(
    ("figures", "readings"),
    [
        ("3,0.75", [(3, None), (None, 0.03)]),
        ("1,0.25", [(1, None), (None, 0.01)]),
        ("0.6,75", [(None, 0.006), (None, 0.6)]),
    ],
)
def test_an_open_unit_is_asked_about(file, figures, readings):
    path = file(f"lhs,rhs,support,confidence\nquill,ink,{figures}\n", "r.csv")
    with pytest.raises(Ambiguous, match="line 2: the support") as asked:
        xrm.read(path)
    answers = [xrm.read(path, **offer.options) for offer in asked.value.offers]
    assert [each.rules.select("count", "support").row(0) for each in answers] == readings


def test_one_stray_figure_does_not_make_percentages(file):
    with pytest.raises(xrm.InputError, match=r"line 4: '1\.5' is not a fraction"):
        xrm.read(file("lhs,rhs,confidence\na,b,0.5\na,c,0.5\na,d,1.5\n", "r.csv"))


@pytest.mark.parametrize(
    "text",
    [
        "antecedants,consequents,support,confidence\nfrozenset({'quill'}),frozenset({'ink'}),0.8,0.75\n",
        "Consequent,Antecedent,Support %,Confidence %\nink,quill,80.0,75.0\n",
    ],
)
def test_tools_whose_support_is_the_antecedents(cli, file, text):
    assert_true_of_the_baskets(following_the_message(cli, file(text, "r.csv"))[0])


def test_mlxtends_null_values_are_refused_by_name():
    with pytest.raises(xrm.InputError, match=r"line 2: .*null_values=True"):
        xrm.read(RESULTS / "mlxtend-null.csv")


@pytest.mark.parametrize("writer", ["write_parquet", "write_ndjson"])
def test_sparks_folder(file, tmp_path, writer):
    rules = pl.DataFrame({"antecedent": [["quill"], ["wax"]], "consequent": [["ink"]] * 2, "support": [0.6, 0.4]})
    folder = file("", "rules/_SUCCESS").parent
    file("crc", "rules/.part-00000.crc")
    for number, part in enumerate([rules[:0], rules[:1], rules[1:]]):
        getattr(part, writer)(folder / f"part-0000{number}")
    document = xrm.read(folder)
    assert sides(document) == SINGLES
    assert len(document.provenance[0].sources) == 3
    with pytest.raises(xrm.InputError, match="also an input"):
        xrm.convert(folder, folder / "part-00001", to="csv")
    (folder / "_temporary").mkdir()
    with pytest.raises(xrm.InputError, match="did not finish"):
        xrm.read(folder)


def test_sparks_itemsets(tmp_path):
    pl.DataFrame({"items": [["quill"], ["ink"], ["quill", "ink"]], "freq": [4, 4, 3]}).write_parquet(tmp_path / "s")
    document = xrm.read(tmp_path / "s")
    assert document.queries["count"].to_list() == [4, 4, 3]
    assert_true_of_the_baskets(document)


def test_a_record_is_not_called_a_line(file):
    problems = xrm.validate(RESULTS / "contradictory.json")
    assert {problem.line for problem in problems} == {None}
    assert problems[0].message.startswith("record 1: ")
    lines = file('\n{"items":["a"],"count":2}\n\n{"items":["a","b"],"count":3}\n', "sets.jsonl")
    assert [problem.line for problem in xrm.validate(lines)] == [4]


def test_a_cell_of_two_lines_does_not_shift_the_line_numbers(file):
    with pytest.raises(xrm.InputError, match="line 4: 'x' is not a number"):
        xrm.read(file("lhs,rhs,support\n\"['a'\n 'b']\",c,0.5\n['a'],d,x\n", "r.csv"))


def _parquet():
    buffer = io.BytesIO()
    pl.read_csv(RESULTS / "lhs-rhs.csv").write_parquet(buffer)
    return buffer.getvalue()


PLAIN = "lhs,rhs,support\na,b,0.5\n"


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (PLAIN, {"format": "mlxtend"}, "not mlxtend's table"),
        (PLAIN, {"format": "parquet"}, "not Parquet"),
        (PLAIN, {"format": "jsonl"}, "not JSON Lines"),
        (PLAIN, {"format": "efficient-apriori"}, "line 1: .* is not a rule as efficient-apriori"),
        (PLAIN, {"format": "apyori"}, "RelationRecord"),
        (PLAIN, {"format": "line"}, "needs a template"),
        (_parquet(), {"format": "csv"}, "not CSV"),
        ("antecedents,consequents\na,b\n", {"format": "arules"}, "not arules' table"),
        ("just words\n", {"format": "csv"}, "not clear which of the columns"),
        (PLAIN, {"support": "suport"}, "no column 'suport' .* did you mean 'support'"),
        (PLAIN, {"support": 3, "count": 3}, "chosen twice"),
        (PLAIN, {"rule": 1, "items": 2}, "one kind of result"),
        (PLAIN, {"percent": "lift"}, "no such figure"),
        (PLAIN, {"line": "{items}", "rule": 1}, "rule= has no effect"),
        ("1 #SUP: 2\n", {"percent": "support"}, "percent= has no effect"),
        ("lhs,rhs,support\na,,0.5\n", {}, "line 2: .* empty consequent"),
        ("lhs,rhs,support\n\"{'a', 'b\",c,0.5\n", {}, "line 2: .* cannot be read as a set"),
        ('lhs,rhs,support\n"(a, b, ...)",(c),0.5\n', {}, "line 2: .* cut short"),
        ("lhs;rhs;conf\nparent(X,Y);ancestor(X,Y);0,5\n", {}, "has variables"),
        ('items,freq\n"[[1], [2]]",3\n', {}, "sequential pattern"),
        ("Rule,conf\na -> b -> c,0.5\n", {}, "line 2: .* one arrow"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_refusals(file, content, options, message):
    with pytest.raises(xrm.InputError, match=message):
        xrm.read(file(content, "r.txt"), **options)


def test_data_gets_no_offer():
    with pytest.raises(xrm.InputError, match="not in a format") as refused:
        xrm.read(pl.DataFrame({"order": [1, 1, 2], "item": BASKETS[0], "price": [2.5, 3.5, 2.5]}))
    assert not isinstance(refused.value, Ambiguous)


def test_items_are_not_lost_to_a_further_column_or_run_together(cli, file):
    path = file("Antecedent,Antecedent 2,Consequent,Support\nquill,,ink,0.6\nquill,ink,wax,0.4\n", "r.csv")
    assert sides(following_the_message(cli, path)[0]) == ONE_AND_TWO
    path = file("items,support\nquill ink,0.6\nquill ink wax,0.4\n", "sets.csv")
    assert_true_of_the_baskets(following_the_message(cli, path)[0])


@pytest.mark.parametrize("row", ["'quill,'ink'", "['quill', 'ink']", "frozenset({'quill', 'ink'})"])
def test_a_set_that_was_cut_into_columns_loses_its_quotes(file, row):
    document = xrm.read(file(f"one,two,support\n{row},0.6\n", "out.csv"), items=["one", "two"])
    assert document.queries["items"].to_list() == [["quill", "ink"]]


def test_open_quotes_are_refused_where_a_name_ends_in_a_space(cli, file):
    assert "ends in a space" in cli("show", file("one,two,support\n'ink ,'wax',0.4\n'ink,'ink ',0.2\n", "out.csv")).err


def test_the_sides_supports_are_counts_beside_a_count(file):
    text = "lhs,rhs,Antecedents Support,Consequents Support,Support,Confidence\nquill,ink,4,4,3,75.0\n"
    document = xrm.read(file(text, "out.csv"), count="Support")
    assert document.query_table["count"].to_list() == [4, 4]
