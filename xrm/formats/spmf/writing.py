"""Writing itemsets or association rules as SPMF does."""

from itertools import chain
from typing import IO

import polars as pl

from xrm.base.messages import quoted
from xrm.errors import InputError
from xrm.formats.common import exporting
from xrm.formats.spmf.figures import NAME_OF_KEY
from xrm.kinds.itemsets import item_name
from xrm.logic.formulas import Not
from xrm.logic.rewriting import conjuncts
from xrm.model.document import Document
from xrm.model.pruning import is_of_rules


def write(document: Document, file: IO[bytes]) -> None:
    """Write the rules, or else the itemsets. Raises InputError for a result that SPMF cannot state."""
    negations = _negations(document)
    document = exporting.of_baskets(document, "SPMF", also=negations)
    has_rules = is_of_rules(document)
    table = document.rule_table if has_rules else document.query_table.filter(document.is_listed)
    exporting.require("SPMF", table, "count")

    items = exporting.used_names(document)
    names = [name for name in dict.fromkeys(chain(items, *negations.values())) if name is not None]
    numbers = write_numbering(names, file)
    exporting.say_dropped("SPMF", document, ["count", "confidence", "lift"])

    texts = exporting.side_texts(document, (None if item is None else numbers[item] for item in items), " ")
    if negations:  # with parentheses, #SUP is the rule's own count; NAR-Miner's `NOT a b` counts the exceptions
        negated = {id: f"NOT({' '.join(numbers[item] for item in own)})" for id, own in negations.items()}
        texts = document.query_table["id"].replace_strict(negated, default=texts)
    figures = [pl.format(f" #{key}: {{}}", name) for key, name in NAME_OF_KEY.items() if name in table]
    if has_rules:
        sides = texts.replace("", "__")
        table = table.with_columns(body=sides.gather(document.antecedents), head=sides.gather(document.consequents))
        exporting.write_lines(file, table, pl.col("body"), " ==> ", pl.col("head"), *figures)
    else:
        table = table.with_columns(items=texts.filter(document.is_listed))
        exporting.write_lines(file, table, pl.col("items"), *figures)


def write_numbering(names: list[str], file: IO[bytes]) -> dict[str, str]:
    """Give each item's number. Unless all the items are numbers already, write the lines that name the numbers."""
    if all(name.isascii() and name.isdecimal() for name in names):
        return {name: name for name in names}
    for name in names:
        if name != name.strip() or not name or not name.isprintable():
            raise InputError(f"SPMF cannot hold the item {quoted(name)}: a name there is one line of plain text")
    numbers = {name: str(number) for number, name in enumerate(names, 1)}
    file.write(b"@CONVERTED_FROM_TEXT\n")
    file.writelines(f"@ITEM={number}={name}\n".encode() for name, number in numbers.items())
    return numbers


def _negations(document: Document) -> dict[str, list[str]]:
    """Give the items of each query that says "not all of these", by the query's id."""
    if len(document.referentials) != 1:
        return {}
    individuals = document.individuals(document.referentials[0])
    found = {}
    for id, formula in document.query_formulas.items():
        atoms = conjuncts(formula.operand, ()) if isinstance(formula, Not) else None
        names = [item_name(atom, individuals) for atom in atoms or ()]
        if names and None not in names:
            found[id] = [name for name in names if name is not None]
    return found
