"""Adding and removing queries and rules. The result is valid, or the change is refused."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias, TypedDict, Unpack

import numpy as np
import polars as pl

from xrm.analysis.identity import Meanings, number_queries
from xrm.analysis.naming import query_row, rule_row
from xrm.analysis.narrowing import say_lost_claims
from xrm.base.front_end import option
from xrm.base.messages import counted, quoted
from xrm.base.signatures import takes
from xrm.checks import check
from xrm.errors import InputError, InvalidDocument
from xrm.io import as_document
from xrm.logic.formulas import COMPARISONS, Atom, Constant, Formula, Truth, Variable, conjunction, leaves
from xrm.logic.renaming import Vocabulary
from xrm.logic.rewriting import conjuncts
from xrm.model.builder import DocumentBuilder
from xrm.model.declarations import Predicate, own_step
from xrm.model.document import Document
from xrm.model.pruning import keeping, keeping_predictors
from xrm.model.tables import QUERY_COLUMNS, RULE_COLUMNS, conformed
from xrm.xml.writer import require_valid

Side: TypeAlias = Formula | Sequence[str]
"""A formula, or a list of items."""

_REFUSED = "that would make the document invalid"


class _SharedCells(TypedDict, total=False):
    id: str | None
    support: float | None
    count: int | None
    measures: Mapping[str, float] | Sequence[Mapping[str, object]] | None
    note: str | None


class QueryCells(_SharedCells, total=False):
    """The cells of a new query that a user may fill in."""

    closed: bool | None
    maximal: bool | None


class RuleCells(_SharedCells, total=False):
    """The cells of a new rule that a user may fill in."""

    confidence: float | None
    lift: float | None
    quantifiers: Any


@takes()
def add_query(
    source: object, query: Side, /, *, referential: str | None = None, **cells: Unpack[QueryCells]
) -> Document:
    """Add a frequent query, such as an itemset, to a document.

    The keywords `id`, `support`, `count`, `closed`, `maximal`, `measures` and `note` fill the query's columns.

    Args:
        source: A document, or a path or a frame of results.
        query: A list of items, or a formula such as `xrm.parse_formula` gives.
        referential: The id of the referential that the query is over, where the document has several.

    Returns:
        A copy of the document, with the query.

    Raises:
        InputError: The document has the query already.
        InvalidDocument: The query's figures contradict the document's other figures.

    Example:
        >>> doc = xrm.add_query("examples/baskets.xrm", ["caviar"], count=4)
        >>> doc.queries.select("items", "count").row(-1)
        (['caviar'], 4)
    """
    document = as_document(source)
    longer, row = _with_query(document, query, referential, cells)
    table = longer.query_table
    was_there = row < document.query_table.height
    if was_there:
        if document.is_listed[row]:
            raise InputError(f"the document has that query already, as {quoted(table['id'][row])}")
        table = _fill_side(table, row, cells)
    table = _set_cell(table, row, "auxiliary", pl.Series([None], dtype=pl.Boolean))
    return _finish_edit(replace(longer, query_table=table))


@takes()
def add_rule(
    source: object, antecedent: Side, consequent: Side, /, *, referential: str | None = None, **cells: Unpack[RuleCells]
) -> Document:
    """Add a rule to a document. A side that the document lacks is added too, but is not listed as frequent.

    The keywords `id`, `support`, `confidence`, `lift`, `count`, `quantifiers`, `measures` and `note` fill the rule's
    columns.

    Args:
        source: A document, or a path or a frame of results.
        antecedent: A list of items, or a formula such as `xrm.parse_formula` gives.
        consequent: A list of items, or a formula.
        referential: The id of the referential that the rule is over, where the document has several.

    Returns:
        A copy of the document, with the rule.

    Raises:
        InputError: The document has the rule already.
        InvalidDocument: The rule's figures contradict the document's other figures.

    Example:
        >>> fewer = xrm.remove("examples/baskets.xrm", rules=[1])
        >>> doc = xrm.add_rule(fewer, ["bread", "butter"], ["milk"], count=4, confidence=0.8)
        >>> doc.rules.select("antecedent", "consequent", "count").row(-1)
        (['bread', 'butter'], ['milk'], 4)
    """
    document = as_document(source)
    document, antecedent_row = _with_query(document, antecedent, referential, {})
    document, consequent_row = _with_query(document, consequent, referential, {})
    equal_rules = np.flatnonzero((document.antecedents == antecedent_row) & (document.consequents == consequent_row))
    if len(equal_rules):
        raise InputError(f"the document has that rule already, as number {equal_rules[0] + 1}")
    rule = _one_row({**cells, "antecedent": antecedent_row, "consequent": consequent_row}, RULE_COLUMNS)
    return _finish_edit(replace(document, rule_table=pl.concat([document.rule_table, rule])))


def remove(
    source: object,
    /,
    *,
    rules: int | Iterable[str | int] = (),
    queries: Iterable[str] = (),
    cascade: bool = False,
) -> Document:
    """Remove rules and queries from a document.

    Args:
        source: A document, or a path or a frame of results.
        rules: The rules to remove, each by its id, its number from 1, or its text.
        queries: The ids of the queries to remove.
        cascade: Whether to remove as well each rule that has a removed query as a side.

    Returns:
        A copy of the document, without these results and without the declarations that only they needed.

    Raises:
        InputError: There is no such rule or query; or a remaining rule would lose a side, and `cascade` is off.

    Example:
        >>> doc = xrm.read("examples/baskets.xrm")
        >>> doc.rules.height - xrm.remove(doc, rules=[1]).rules.height
        1
    """
    document = as_document(source)
    keeps_rule = np.ones(document.rule_table.height, np.bool_)
    for rule in _several(rules):
        keeps_rule[rule_row(document, rule)] = False
    keeps_query = np.ones(document.query_table.height, np.bool_)
    for query in _several(queries):
        keeps_query[query_row(document, query)] = False

    keeps_sides = keeps_query[document.antecedents] & keeps_query[document.consequents]
    orphans = np.flatnonzero(keeps_rule & ~keeps_sides)
    if len(orphans) and not cascade:
        raise InputError(
            f"{counted(len(orphans), 'rule')} would lose a side, such as number {orphans[0] + 1}; "
            f"{option('cascade', True)} removes them too"
        )
    kept_rules = np.flatnonzero(keeps_rule & keeps_sides)
    kept_queries = np.flatnonzero(keeps_query & document.is_listed)
    removed_ids = set(document.query_table["id"].filter(~keeps_query))
    with_outcomes = keeping_predictors(document, lambda predictor: removed_ids.isdisjoint(predictor.outcomes))
    remaining = _finish_edit(keeping(with_outcomes, rules=kept_rules, queries=kept_queries))
    say_lost_claims(document, remaining)
    return remaining


def _several(names: int | Iterable[str | int]) -> Iterable[str | int]:
    return [names] if isinstance(names, str | int) else names


def _fill_side(table: pl.DataFrame, row: int, cells: Mapping[str, object]) -> pl.DataFrame:
    """Fill in the cells of a query that was only a rule's side. The query keeps its id, and no figure may change."""
    given = _one_row(cells, QUERY_COLUMNS)
    for name in cells:
        if name == "id":
            continue
        present = table[name].slice(row, 1)
        if present[0] is not None and not present.equals(given[name]):
            raise InputError(f"that query is a side of a rule, and has {name} {present[0]} there")
        table = _set_cell(table, row, name, given[name])
    return table


def _set_cell(table: pl.DataFrame, row: int, name: str, value: pl.Series) -> pl.DataFrame:
    column = table[name]
    return table.with_columns(pl.concat([column[:row], value, column[row + 1 :]]))


def _one_row(cells: Mapping[str, object], columns: pl.Schema) -> pl.DataFrame:
    """Make a table of one row, with these columns."""
    measures = cells.get("measures")
    if isinstance(measures, Mapping):
        cells = {**cells, "measures": [{"name": name, "value": float(value)} for name, value in measures.items()]}
    try:
        return conformed(pl.DataFrame({name: [value] for name, value in cells.items()}), columns)
    except ValueError as error:
        raise InputError(str(error)) from None


def _with_query(
    document: Document, side: Side, referential: str | None, cells: Mapping[str, Any]
) -> tuple[Document, int]:
    """Give a document that has a query with this meaning, and the query's row. A new query is not listed."""
    referential_row = _referential_row(document, referential)
    individuals = document.individuals(document.referentials[referential_row])
    formula = _as_formula(side, individuals)

    longer = _append_query(document, formula, referential_row, cells)
    findings = check(longer)
    if findings.total:
        raise InvalidDocument(findings.unlocated("document"), _REFUSED)

    # The new query is the last, and gets the number of the first query that has the same meaning.
    numbers = number_queries([Meanings(longer, Vocabulary())], [range(len(document.referentials))])
    row = int(numbers[-1])
    was_there = row < document.query_table.height
    return (document if was_there else longer), row


def _referential_row(document: Document, wanted: str | None) -> int:
    ids = [referential.id for referential in document.referentials]
    if wanted is None and len(ids) == 1:
        return 0
    if wanted not in ids:
        choices = ", ".join(map(quoted, ids)) or "there is none"
        raise InputError(f"say which referential the query is over: {choices}")
    return ids.index(wanted)


def _as_formula(side: Side, individuals: Sequence[str]) -> Formula:
    if isinstance(side, Formula):
        return side
    if isinstance(side, str) or not isinstance(side, Iterable):
        raise InputError("a side is a list of items, or a formula such as xrm.parse_formula gives")
    return conjunction(Atom("item", (Variable(individuals[0]), Constant(str(name)))) for name in side)


def _append_query(document: Document, formula: Formula, referential_row: int, cells: Mapping[str, Any]) -> Document:
    """Append a query: as a list of atoms if the formula is a conjunction, and otherwise in the full form."""
    builder = DocumentBuilder(document)
    builder.add_predicates(_undeclared_comparisons(document, formula))

    id = cells.get("id") or _free_query_id(document)
    individuals = document.individuals(document.referentials[referential_row])
    atoms = conjuncts(formula, individuals)
    formulas = dict(document.query_formulas)
    if atoms is None:
        atom_rows = None
        formulas[id] = formula
    else:
        atom_rows = builder.add_atoms(atom for atom in atoms if atom != Truth(True))

    own_cells = {"id": id, "atoms": atom_rows, "referential": referential_row, "auxiliary": True}
    row = _one_row({**cells, **own_cells}, QUERY_COLUMNS)
    return builder.build(query_table=pl.concat([document.query_table, row]), query_formulas=formulas)


def _undeclared_comparisons(document: Document, formula: Formula) -> list[Predicate]:
    """List each comparison, such as `<=`, that the formula is the first to use."""
    used = {leaf.symbol for leaf in leaves(formula) if isinstance(leaf, Atom)}
    undeclared = used - document.predicates_by_symbol.keys()
    return [Predicate(symbol, 2) for symbol in COMPARISONS if symbol in undeclared]


def _free_query_id(document: Document) -> str:
    taken = document.query_table["id"]
    candidates = (f"q{number}" for number in itertools.count(len(taken) + 1))
    return next(id for id in candidates if id not in taken)


def _finish_edit(document: Document) -> Document:
    """Record the edit in the provenance, once for a run of edits, and refuse a document that fails a check."""
    step = own_step("edit")
    if document.provenance[-1:] != (step,):
        document = replace(document, provenance=(*document.provenance, step))
    try:
        require_valid(document)
    except InvalidDocument as error:
        raise InvalidDocument(error.problems, _REFUSED) from None
    return document
