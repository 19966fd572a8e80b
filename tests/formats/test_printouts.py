"""What pandas, R, Spark, efficient-apriori and apyori print."""

import subprocess

import apyori
import efficient_apriori
import pandas as pd
import pytest
from mlxtend.frequent_patterns import apriori, association_rules

import xrm
from tests.conftest import need
from tests.formats.quills import BASKETS, RESULTS, assert_true_of_the_baskets, sides


@pytest.fixture(scope="module")
def frames():
    onehot = pd.DataFrame([{item: item in basket for item in ("quill", "ink", "wax", "seal")} for basket in BASKETS])
    itemsets = apriori(onehot, 0.4, use_colnames=True)
    return itemsets, association_rules(itemsets, min_threshold=0.5)


def test_a_printed_frame_below_a_title():
    document = xrm.read(RESULTS / "printed-frame.txt")
    assert sides(document) == ["quill => ink", "ink|quill => wax"]
    assert_true_of_the_baskets(document)


@pytest.mark.parametrize("layout", [{}, {"index": False}, {"line_width": 70}])
def test_the_layouts_of_pandas(file, frames, layout):
    _, rules = frames
    document = xrm.read(file(rules.to_string(**layout), "rules.txt"))
    assert sides(document) == sides(xrm.read(rules))
    assert document.rules["jaccard"].to_list() == pytest.approx(rules["jaccard"].to_list(), abs=1e-6)
    assert_true_of_the_baskets(document)


def test_itemsets_and_then_rules(cli, file, frames):
    itemsets, rules = frames
    path = file(f"Itemsets:\n{itemsets.to_string()}\n\nRules:\n{rules.to_string()}\nTook 3 s\n", "out.txt")
    document = xrm.read(path)
    assert (document.is_listed.sum(), document.rule_table.height) == (len(itemsets), len(rules))
    assert "'Took 3 s'" in cli("show", path).err


def test_sides_of_plain_words(file):
    frame = pd.DataFrame({"antecedent": ["red wax, ink", "12 quills"], "consequent": ["old seal", "ink"], "conf": 0.5})
    assert sides(xrm.read(file(frame.to_string(), "r.txt"))) == ["ink|red wax => old seal", "12 quills => ink"]


@pytest.mark.parametrize("limit", [{"max_rows": 4}, {"max_cols": 6}, {"max_cols": 4}, {"max_colwidth": 9}])
def test_a_frame_that_pandas_cut_short_is_refused_for_that(file, frames, limit):
    with pytest.raises(xrm.InputError, match="cut short"):
        xrm.read(file(frames[1].to_string(**limit), "rules.txt"))


SHOWN = """+------------+----------+----------+
|  antecedent|consequent|confidence|
+------------+----------+----------+
|     [quill]|     [ink]|      0.75|
|[quill, ink]|     [wax]|     0.667|
+------------+----------+----------+
"""
MARKDOWN = "| Rule | Confidence |\n|:---|---:|\n| quill -> ink | 75% |\n| quill, ink -> wax | 66.7% |\n"


def test_tables_with_borders(file):
    for text in SHOWN, MARKDOWN:
        document = xrm.read(file(text, "r.txt"))
        assert sides(document) == ["quill => ink", "ink|quill => wax"]
        assert_true_of_the_baskets(document)
    with pytest.raises(xrm.InputError, match=r"line 7: .* cut short"):
        xrm.read(file(SHOWN + "only showing top 2 rows\n", "r.txt"))


def test_arules_wraps_a_wide_table(file):
    document = xrm.read(RESULTS / "arules-wrapped.txt")
    assert sides(document)[7] == "a|all|c|d => e"
    assert document.rules["count"].to_list() == [3] * 10 + [10] * 2
    without_last_line = (RESULTS / "arules-wrapped.txt").read_text().rsplit("[12]", 1)[0]
    with pytest.raises(xrm.InputError, match="line 14: the rows below"):
        xrm.read(file(without_last_line, "cut.txt"))


IN_R = """
suppressMessages(library(arules))
setwd(commandArgs(TRUE)[1])
baskets <- list(c('q "x"', "ink", "wax"), c('q "x"', "ink", "wax"), c('q "x"', "ink"), c('q "x"', "seal"), c("ink", "seal"))
rules <- apriori(as(baskets, "transactions"), list(supp = .4, conf = .6), control = list(verbose = FALSE))
keep <- function(name, printing) invisible(capture.output(printing, file = name))
keep("inspect", inspected <- inspect(rules))
keep("broken", inspect(rules, linebreak = TRUE))
keep("frame", print(as(rules, "data.frame")))
keep("sides", print(DATAFRAME(rules)))
write(rules, "default")
write(rules, "csv", sep = ",")
write(rules, "tabs", sep = "\\t")
write(rules, "unquoted", sep = ",", quote = FALSE)
write.csv(inspected, "inspected")
write.csv2(DATAFRAME(rules, separate = FALSE), "rule")
write.csv(DATAFRAME(rules, setStart = "", setEnd = ""), "no-braces")
options(width = 40)
keep("narrow", print(as(rules, "data.frame")))
options(width = 200, max.print = 20)
keep("cut", inspect(rules))
"""


def test_everything_that_arules_writes_or_prints(tmp_path):
    need("Rscript")
    subprocess.run(["Rscript", "-", tmp_path], input=IN_R, text=True, check=True)
    with pytest.raises(xrm.InputError, match="cut short"):
        xrm.read(tmp_path / "cut")
    (tmp_path / "cut").unlink()
    read = {path.name: xrm.read(path) for path in tmp_path.iterdir()}
    assert len(read) == 12
    for name, document in read.items():
        assert sides(document) == sides(read["inspect"]), name
        assert document.rules["count"].to_list() == read["inspect"].rules["count"].to_list(), name
    assert 'ink|q "x" => wax' in sides(read["inspect"])


def test_what_efficient_apriori_prints(file):
    _, rules = efficient_apriori.apriori(BASKETS, min_support=0.4, min_confidence=0.5)
    text = "\n".join(map(str, rules))
    document = xrm.read(file(text, "rules.txt"))
    assert sides(document) == [f"{'|'.join(sorted(rule.lhs))} => {'|'.join(sorted(rule.rhs))}" for rule in rules]
    assert_true_of_the_baskets(document)
    assert document.rules["conviction"].max() < 10
    with pytest.raises(xrm.InputError, match=f"line {len(rules)}: "):
        xrm.read(file(text[:-9], "cut.txt"))


def test_what_apyori_prints(file):
    records = list(apyori.apriori(BASKETS, min_support=0.4))
    for text in str(records), "\n".join(map(str, records)):
        document = xrm.read(file(text, "rules.txt"))
        assert document.rule_table.height == sum(len(record.ordered_statistics) for record in records)
        assert_true_of_the_baskets(document)
        with pytest.raises(xrm.InputError, match="not a whole record"):
            xrm.read(file(text[:-9], "cut.txt"))
