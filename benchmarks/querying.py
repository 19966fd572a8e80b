"""XPath beside lxml alone, and how the recipes that resolve every rule grow."""

import tempfile
from pathlib import Path

from harness import XRM, best, command, row, table, times
from lxml import etree
from samples import mined

import xrm
from xrm.querying.scripts import RECIPES

QUERIES = {
    "//Association-Rule[@confidence > 0.9]": "//x:Association-Rule[@confidence > 0.9]",
    "count(//Frequent-Query[ref-atom = 'a7'])": "count(//x:Frequent-Query[x:ref-atom = 'a7'])",
}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.xrm"), Path(folder, "large.xrm")
        mined(10_000).write(small)
        mined(100_000).write(large)
        table("XPath on 100,000 rules", "`xrm.xpath`", "lxml", "Cost", "`xrm query`, with start-up")
        for expression, prefixed in QUERIES.items():
            ours, _ = best(lambda: xrm.xpath(large, expression))
            theirs, _ = best(lambda: etree.parse(large).xpath(prefixed, namespaces={"x": "urn:xrm:1"}))
            row(
                f"`{expression}`", ours, theirs, times(ours / theirs), command(*XRM, "query", large, expression).seconds
            )
        expression = "distinct-values(//Association-Rule/@count)"
        row(f"`{expression}`, not XPath 1.0", best(lambda: xrm.xpath(large, expression), 1)[0], "", "", "")
        table("Printing both sides of every rule", "10,000 rules", "100,000 rules", "Growth")
        for name, run in ("best-csv.xq", xrm.xquery), ("best-csv.xsl", xrm.transform):
            seconds = [
                best(lambda: run(path, RECIPES / name, parameters={"top": 10**7}), 3)[0] for path in (small, large)
            ]
            row(f"`{name}`", *seconds, times(seconds[1] / seconds[0]))
