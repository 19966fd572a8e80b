"""A document as plain tables, for the programs that people look at results in: spreadsheets, databases and graphs."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import TypeAlias

import polars as pl

from xrm.figures.completing import completed
from xrm.figures.measures import FORMULAS, by_formula, contingency
from xrm.figures.thresholds import in_force, threshold_values
from xrm.formats.common import cells, exporting, groups
from xrm.kinds import readable
from xrm.model.declarations import Provenance
from xrm.model.document import Document
from xrm.model.pruning import is_of_rules
from xrm.model.tables import SIDES, has_values

Fact: TypeAlias = tuple[str, str | int | float]
"""A label and a value."""

BASKETS = "Baskets"
LEAST_SUPPORT = "Least support"
LEAST_CONFIDENCE = "Least confidence"
DECIMALS = "Decimals of rounded figures"
GROUP = "Group"
INDIVIDUALS = "Individuals"
MEASURE_PREFIX = "measure:"


@dataclass(frozen=True)
class Flat:
    """The results in words and figures. A set of items is a list of texts.

    Attributes:
        rules: A row for each rule, or None if the document does not speak of rules.
        queries: A row for each frequent query, or None if the document lists none or none is wanted.
        facts: What was counted, and how the results were made.
        is_of_baskets: Whether the results are itemsets and their rules, on one data set.
    """

    rules: pl.DataFrame | None
    queries: pl.DataFrame | None
    facts: list[Fact]
    is_of_baskets: bool


def flat(document: Document, format: str, *, with_queries: bool = True) -> Flat:
    """Lay a document out, and say what the named format has no place for."""
    document = completed(document)
    is_of_baskets = len(document.referentials) < 2 and exporting.are_plain_itemsets(document)
    has_groups = bool(groups.key_texts(document))
    kept = exporting.names_in_a_table(document, document.rule_table, document.query_table, has_groups=has_groups)
    kept.append(exporting.ESTIMATES)  # One of the facts says how the results were counted.
    exporting.say_dropped(format, document, kept, with_queries=with_queries)

    def marked(table: pl.DataFrame) -> pl.DataFrame:
        """Name the referential wherever the rows could be mistaken for the results on one set of baskets."""
        if is_of_baskets or "referential" in table:
            return table
        return table.with_columns(referential=pl.lit(document.referentials[0].id))

    rules = marked(_rules(document)) if is_of_rules(document) else None
    queries = marked(_queries(document)) if with_queries and document.is_listed.any() else None
    facts = [*_counting_facts(document, is_of_baskets=is_of_baskets)]
    facts += [fact for step in document.provenance for fact in _step_facts(step)]
    return Flat(rules, queries, facts, is_of_baskets)


def _rules(document: Document) -> pl.DataFrame:
    rules = document.rules
    # XRM holds no infinite measure, but a table can.
    unfinished = [name for name in FORMULAS if name in rules and rules[name].has_nulls()]
    if unfinished:
        counts = contingency(document)
        rules = rules.with_columns(pl.col(name).fill_null(by_formula(document, counts, name)) for name in unfinished)

    figure = "count" if has_values(document.query_table["count"]) else "support"
    of_sides = [document.query_table[figure].gather(document.rule_table[side]) for side in SIDES]
    named = [column.alias(f"{side}_{figure}") for side, column in zip(SIDES, of_sides, strict=True)]
    added = [column for column in named if has_values(column)]
    return renamed_apart(rules, [column.name for column in added]).hstack(added)


def _queries(document: Document) -> pl.DataFrame:
    listed = document.query_table.filter(document.is_listed)
    return readable.queries(document, listed).drop("id", "auxiliary", strict=False)


def renamed_apart(table: pl.DataFrame, taken: Collection[str]) -> pl.DataFrame:
    """Rename the measures whose names are taken, or differ from an earlier column's only in letter case."""
    used = {name.casefold() for name in taken}
    names = []
    for name in table.columns:
        while name.casefold() in used:
            name = MEASURE_PREFIX + name
        used.add(name.casefold())
        names.append(name)
    return pl.DataFrame([column.alias(name) for column, name in zip(table, names, strict=True)])


def with_sets_as_text(table: pl.DataFrame) -> pl.DataFrame:
    """Spell each set of items as `a, b`, in the way that reads back."""
    return table.with_columns(cells.joined(column).alias(column.name) for column in table if column.dtype == pl.List)


def memberships(sets: pl.Series) -> pl.DataFrame:
    """Give a row for each item of each set: the set's `number`, from 1, and the `item`."""
    numbered = sets.to_frame("item").with_row_index("number", 1)
    return numbered.explode("item", empty_as_null=False, keep_nulls=False)


def _counting_facts(document: Document, *, is_of_baskets: bool) -> Iterator[Fact]:
    ids = [referential.id for referential in document.referentials]
    minsups = threshold_values(document.minsups)[in_force(document.minsups, ids)]
    minconfs = threshold_values(document.minconfs)[in_force(document.minconfs, ids)]
    keys = groups.key_texts(document)
    for referential, minsup, minconf in zip(document.referentials, minsups, minconfs, strict=True):
        if not is_of_baskets:
            yield "Referential", referential.id
            if keys:
                yield GROUP, keys[referential.id]
            yield "Counted", f"{referential.view or ''}({', '.join(document.individuals(referential))})"
            yield "Counting", referential.counting
        if referential.size is not None:
            yield BASKETS if is_of_baskets else INDIVIDUALS, referential.size
        if minsup:
            yield LEAST_SUPPORT, float(minsup)
        if minconf:
            yield LEAST_CONFIDENCE, float(minconf)
        if referential.precision is not None:
            yield DECIMALS, referential.precision


def _step_facts(step: Provenance) -> Iterator[Fact]:
    yield "Made by", " ".join(filter(None, [step.tool, step.version, step.algorithm])) or "an unnamed tool"
    for source in step.sources:
        yield "Input", source.name
        if source.sha256:
            yield "SHA-256 of the input", source.sha256
    for name, value in step.parameters:
        yield f"Setting: {name}", value
