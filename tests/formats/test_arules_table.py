"""The table that xrm writes for arules, against the table that arules writes."""

import subprocess

import pytest

import xrm
from tests.conftest import need

BASKETS = [["a b", "x=[1,5)", "007"], ["a b", "x=[1,5)"], ['5" nail', "007", "a b"], ["007"], ["x=[1,5)", '5" nail']]
COMPARISON = """
suppressMessages(library(arules))
baskets <- strsplit(readLines("baskets.txt"), "\\t")
found <- apriori(baskets, parameter = list(support = 0.2, confidence = 0.5, minlen = 2), control = list(verbose = FALSE))
sets <- eclat(baskets, parameter = list(support = 0.2), control = list(verbose = FALSE))
# The order of items and of rows is free, so a row is known by the sorted letters of each side.
keyed <- function(table) {
  sorted <- function(side) paste(sort(strsplit(side, "")[[1]]), collapse = "")
  table[[1]] <- sapply(strsplit(table[[1]], " => "), function(sides) paste(sapply(sides, sorted), collapse = "|"))
  table[order(table[[1]]), ]
}
same <- function(file, own) all.equal(keyed(read.csv(file)), keyed(as(own, "data.frame")), check.attributes = FALSE)
cat(same("rules.csv", found), same("sets.csv", sets), names(read.csv("rules.csv")) == names(as(found, "data.frame")))
"""


def test_r_reads_the_table_that_arules_would_have_made(tmp_path):
    need("Rscript")
    (tmp_path / "baskets.txt").write_text("".join("\t".join(basket) + "\n" for basket in BASKETS))
    document = xrm.mine("apriori", BASKETS, minsup=0.2, minconf=0.5)
    xrm.convert(document, tmp_path / "rules.csv", to="arules")
    xrm.convert(document, tmp_path / "sets.csv", to="arules", queries=True)
    ran = subprocess.run(["Rscript", "-"], input=COMPARISON, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert ran.stdout.split() == ["TRUE"] * 8


@pytest.mark.parametrize("queries", [False, True])
def test_the_table_reads_back(tmp_path, queries):
    document = xrm.mine("apriori", BASKETS, minsup=0.2, minconf=0.5, max_consequent=2)
    written = xrm.convert(document, tmp_path / "out.csv", to="arules", queries=queries)
    assert xrm.diff(written, tmp_path / "out.csv").is_empty()


@pytest.mark.parametrize("item", ["a,b", "a, b", "a} => {b", "two\nlines"])
def test_a_name_that_would_read_as_other_items_is_refused(tmp_path, item):
    with pytest.raises(xrm.InputError, match="would not read back as one item"):
        xrm.convert(xrm.mine("apriori", [[item, "c"]], min_count=1), tmp_path / "out.csv", to="arules")
