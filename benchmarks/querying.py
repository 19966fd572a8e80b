"""XPath beside lxml or Saxon alone, and how the recipes that resolve every rule grow."""

import re
import tempfile
from pathlib import Path

from harness import XRM, best, command, row, table, times
from lxml import etree
from samples import mined
from saxonche import PySaxonProcessor

import xrm
from xrm.querying.scripts import RECIPES

JOIN = "count(//Association-Rule[antecedent = //Frequent-Query[@count > 100]/@id])"
QUERIES = [
    "//Association-Rule[@confidence > 0.9]",
    "//Association-Rule[@confidence > 0.9]/@lift",
    "count(//Frequent-Query[ref-atom = 'a7'])",
]
BEYOND_LIBXML2 = [
    "count(for $r in //Association-Rule return $r/@lift)",
    "for $r in //Association-Rule return $r/@lift * 2",
    "for $r in //Association-Rule return $r[@lift > 3]",
    "//Association-Rule[@lift > 3] union //Frequent-Query[@count > 12]",
    "count(//ref-atom/ancestor::Frequent-Query)",
    "for $r in (//Association-Rule)[position() <= 20] return //Frequent-Query[@id = $r/antecedent]/@count",
    "//Association-Rule/@lift => sort()",
]


def by_saxon(path, expression):
    saxon = PySaxonProcessor(license=False)
    engine = saxon.new_xpath_processor()
    engine.declare_namespace("", "urn:xrm:1")
    engine.set_context(xdm_item=saxon.parse_xml(xml_file_name=str(path)))
    return [item.string_value for item in engine.evaluate(expression)]


def by_lxml(path, expression):
    prefixed = re.sub(r"(?=Association-|Frequent-|ref-atom|antecedent)", "x:", expression)
    return etree.parse(path).xpath(prefixed, namespaces={"x": "urn:xrm:1"})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.xrm"), Path(folder, "large.xrm")
        mined(10_000).write(small)
        mined(100_000).write(large)
        mined(2_000).write(tiny := Path(folder, "tiny.xrm"))
        table("XPath", "Rules", "`xrm.xpath`", "lxml", "Lead", "`xrm query`, with start-up")
        for expression, path, rules in [*((each, large, 100_000) for each in QUERIES), (JOIN, tiny, 2_000)]:
            ours, theirs = (best(lambda: run(path, expression))[0] for run in (xrm.xpath, by_lxml))
            whole = command(*XRM, "query", path, expression).seconds
            row(f"`{expression}`", rules, ours, theirs, times(theirs / ours), whole)
        for expression in JOIN, "distinct-values(//@count)":
            row(f"`{expression}`", 100_000, best(lambda: xrm.xpath(large, expression))[0], "", "", "")
        table("XPath, on 100,000 rules", "`xrm.xpath`", "Saxon alone", "Lead")
        for expression in BEYOND_LIBXML2:
            ours, theirs = (best(lambda: run(large, expression))[0] for run in (xrm.xpath, by_saxon))
            row(f"`{expression}`", ours, theirs, times(theirs / ours))
        table("Printing both sides of every rule", "10,000 rules", "100,000 rules", "Growth")
        for name, run in ("best-csv.xq", xrm.xquery), ("best-csv.xsl", xrm.transform):
            seconds = [
                best(lambda: run(path, RECIPES / name, parameters={"top": 10**7}), 3)[0] for path in (small, large)
            ]
            row(f"`{name}`", *seconds, times(seconds[1] / seconds[0]))
