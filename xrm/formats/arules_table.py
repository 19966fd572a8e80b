"""Writing the table that arules' own `write(x, sep = ",", row.names = FALSE)` makes, of rules or of itemsets."""

import re
from typing import IO

import polars as pl

from xrm.base.front_end import call
from xrm.base.messages import quoted
from xrm.errors import InputError
from xrm.formats.common import exporting, flat
from xrm.model.document import Document
from xrm.model.pruning import is_of_rules
from xrm.model.tables import measure_column, measure_names

_INTERVAL = re.compile(r"[\[(][^,\[\]()]*,[^,\[\]()]*[\])]")  # as arules names a range: x=[1,5)
_UNREADABLE = re.compile(r'^$|^\s|\s$|[,{}\r\n]|\\"|\\$')
_FORMULA_START = re.compile(r"\s*[=+@-]")
_OWN_COLUMNS = ("rules", "items", "lhs", "rhs", "support", "confidence", "coverage", "lift", "count")


def write(document: Document, file: IO[bytes]) -> None:
    """Write the rules or, where the document has none, the itemsets."""
    document = exporting.of_baskets(document, "arules")
    names = exporting.used_names(document)
    for name in names:
        if name is not None and _UNREADABLE.search(_INTERVAL.sub("~", name)):
            raise InputError(
                f"arules' table escapes nothing, so {quoted(name)} would not read back as one item. "
                f"PMML holds any name, and arules reads it with read.PMML: run {call('convert', to='pmml')}"
            )
    sets = "{" + exporting.side_texts(document, names, ",") + "}"

    if is_of_rules(document):
        stored = document.rule_table
        texts = sets.gather(document.antecedents) + " => " + sets.gather(document.consequents)
        coverage = document.query_table["support"].gather(document.antecedents).alias("coverage")
        columns = [texts.alias("rules"), stored["support"], stored["confidence"], coverage, stored["lift"]]
    else:
        stored = document.query_table.filter(document.is_listed)
        columns = [sets.filter(document.is_listed).alias("items"), stored["support"]]
    measures = measure_names(stored)
    exporting.say_dropped("arules", document, [*_OWN_COLUMNS, *measures])

    named = pl.DataFrame([measure_column(stored, name).alias(_heading(name)) for name in measures])
    table = pl.DataFrame([*columns, stored["count"], *flat.renamed_apart(named, _OWN_COLUMNS)])
    exporting.buffered(file, lambda buffer: table.write_csv(buffer, quote_style="non_numeric", null_value="NA"))


def _heading(measure: str) -> str:
    """Keep a spreadsheet from taking a measure's name for a formula."""
    return flat.MEASURE_PREFIX + measure if _FORMULA_START.match(measure) else measure
