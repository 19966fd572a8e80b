"""The job `explain`: the individuals behind one rule's figures."""

from dataclasses import dataclass, field, replace
from typing import Any, Unpack

import polars as pl

from xrm.analysis.naming import query_row_by_any_name, rule_row
from xrm.base.files import StrPath
from xrm.base.keywords import DataKeywords
from xrm.base.messages import quoted, suggestion
from xrm.base.signatures import takes
from xrm.data.sequences.options import DataOptions
from xrm.data.tables.sheet import listing
from xrm.errors import InputError
from xrm.evaluation.dependencies import TableChecker
from xrm.evaluation.engines import Engines
from xrm.evaluation.open_world import open_world
from xrm.io import read
from xrm.kinds import kind_of, readable
from xrm.kinds.groups import with_group_labels
from xrm.kinds.itemsets import ItemsetKind
from xrm.kinds.patterns.recognising import vocabularies_in
from xrm.kinds.queries import QueryKind
from xrm.logic.formulas import Formula, Not, conjunction
from xrm.logic.rewriting import closed_over
from xrm.model.declarations import Dependency, TableClaim
from xrm.model.document import Document
from xrm.notation.spelling import table_claim_text
from xrm.sql.exporting.dependencies import dependency_query
from xrm.sql.exporting.quoting import Quoting
from xrm.sql.exporting.statements import Statement, free_prefix
from xrm.sql.sources import DataSource
from xrm.sql.sources.baskets import BasketSource, items_named_in

_BOTH_KINDS = "SELECT *, true AS supports FROM supporting UNION ALL SELECT *, false FROM contradicting"


@dataclass(frozen=True)
class Explanation:
    """Who supports a rule and who contradicts the rule, as `xrm.explain` gives them.

    Example:
        >>> xrm.explain("examples/baskets.xrm", 1, "examples/baskets.csv").contradicting.height
        1
    """

    rule: str
    supporting: pl.DataFrame
    """The individuals that satisfy both sides."""
    contradicting: pl.DataFrame
    """The individuals that satisfy the antecedent alone."""
    sql: str
    """A DuckDB query, over tables named as the predicates, that lists both kinds."""
    unknown: pl.DataFrame | None = None
    """For a Horn rule: the contradicting individuals of which the graph has no fact of the head's relation at all."""
    figures: dict[str, float | None] = field(default_factory=dict)
    """For a Horn rule: its head coverage, confidence and PCA confidence on this data."""
    noun: str = "individual"
    """What supports or contradicts: "basket" for a basket rule, "row" for a dependency, and so on."""


@takes(DataOptions)
def explain(
    document: Document | StrPath,
    rule: str | int,
    data: object = None,
    /,
    *,
    format: str | None = None,
    window: float | str | None = None,
    max_gap: float | str | None = None,
    **options: Unpack[DataKeywords],
) -> Explanation:
    """Find who supports a rule, and who contradicts the rule.

    Args:
        document: A document, or a path of results.
        rule: The rule's id, its number from 1, or its text as xrm shows it; or a dependency's id or text.
            Where the results are sequential patterns or episodes, a pattern is named in the same ways.
        data: Baskets, tables or triples, as a path, a frame or a mapping of frames. By default, the document's facts.
        format: The results' format, where the contents do not show the format.
        window: For SPMF's episodes, the window that they were mined with.
        max_gap: For another tool's sequential patterns, the most time from step to step that was allowed.

    Returns:
        The rule as text, the individuals of both kinds, and SQL that lists them.

    Raises:
        InputError: There is no such rule, or the data cannot be read.
        InvalidDocument: The results fail a check.

    Example:
        >>> why = xrm.explain("examples/baskets.xrm", 1, "examples/baskets.csv")
        >>> why.supporting.height, why.contradicting.height
        (4, 1)
    """
    unsaid: dict[str, Any] = {"window": window, "max_gap": max_gap}
    document = read(document, format, **unsaid)
    dependency = _dependency_called(document, rule)
    if dependency is not None:
        with Engines(document, data, options) as engines:
            return _explain_dependency(engines, dependency)

    if not document.rule_table.height and document.query_table.height and vocabularies_in(document):
        why = explain(_as_rule_for_all(document, query_row_by_any_name(document, rule)), 1, data, **options)
        return replace(why, rule=why.rule.removeprefix("true => "))

    from xrm.evaluation.populations import individuals_of  # loads DuckDB

    row = rule_row(document, rule)
    referential = document.referentials[document.rule_referentials[row]]
    variables = list(dict.fromkeys(document.individuals(referential)))
    antecedent = closed_over(document.formula_at(int(document.antecedents[row])), variables)
    consequent = closed_over(document.formula_at(int(document.consequents[row])), variables)
    covered = [antecedent, *individuals_of(document, referential)]
    formulas: dict[str, Formula] = {
        "supporting": conjunction([*covered, consequent]),
        "contradicting": conjunction([*covered, Not(consequent)]),
    }
    kind = kind_of(document, [referential])
    with Engines(document, data, options) as engines:
        engine = engines.engine_for(referential)
        if isinstance(kind, ItemsetKind) and isinstance(engine.data, BasketSource):
            engine.data.only_items = items_named_in(document, formulas.values())
        individuals = {kind: engine.values(formula, variables).drop("q") for kind, formula in formulas.items()}
        definitions = engine.sql(formulas, variables)
        supporting = _readable(individuals["supporting"], variables, engine.data)
        contradicting = _readable(individuals["contradicting"], variables, engine.data)
        horn = open_world(document, row, engine, supporting, contradicting)
    chosen = document.rule_table.slice(row, 1)
    return Explanation(
        rule=with_group_labels(document, chosen, readable.texts(document, chosen))[0],
        supporting=supporting,
        contradicting=contradicting,
        sql=f"{definitions}\n{_BOTH_KINDS}",
        unknown=horn.unknown if horn else None,
        figures=horn.figures if horn else {},
        noun="individual" if isinstance(kind, QueryKind) else kind.individual_nouns()[0],
    )


def _as_rule_for_all(document: Document, row: int) -> Document:
    """Make a document whose one rule says that every individual satisfies the query in this row."""
    query = document.query_table.slice(row, 1).select("id", "atoms", "referential")
    everyone = query.with_columns(id=pl.col("id") + "-all", atoms=pl.lit([], pl.List(pl.UInt32)))
    formulas = {id: formula for id, formula in document.query_formulas.items() if id == query["id"][0]}
    rule = pl.DataFrame({"antecedent": [0], "consequent": [1]})
    return replace(document, query_table=pl.concat([everyone, query]), query_formulas=formulas, rule_table=rule)


def _dependency_called(document: Document, id: str | int) -> TableClaim | None:
    """Find an FD, a key or an inclusion by an id that no rule has, or by its text."""
    claims = {claim.id: claim for claims in document.table_claims.values() for claim in claims}
    if not isinstance(id, str) or id in document.rule_table["id"]:
        return None
    if id not in claims:
        fitting = [claim for claim in claims.values() if _without_spaces(id) in _spellings(claim)]
        if len(fitting) == 1:
            return fitting[0]
    if claims and id not in claims and not document.rule_table.height:
        raise InputError(f"there is no dependency {quoted(id)} among {listing(list(claims))}{suggestion(id, claims)}")
    return claims.get(id)


def _spellings(claim: TableClaim) -> set[str]:
    """Give the texts that name a dependency: the notation's text, and for an FD also `zip -> city`."""
    texts = {table_claim_text(claim), table_claim_text(replace(claim, error=None, missing=None))}
    if isinstance(claim, Dependency):
        sides = f"{', '.join(claim.determinants)} -> {', '.join(claim.dependents)}"
        texts |= {sides, f"{claim.symbol}: {sides}"}
    return set(map(_without_spaces, texts))


def _without_spaces(text: str) -> str:
    return "".join(text.split())


def _explain_dependency(engines: Engines, claim: TableClaim) -> Explanation:
    """List all the rows that break a dependency, also where the rows are within the allowed error."""
    kept, broken = TableChecker(engines).kept_and_broken(claim)
    statement = Statement(engines.document, Quoting(), free_prefix(engines.document))
    sql = dependency_query(statement, replace(claim, error=None))
    return Explanation(table_claim_text(claim), kept, broken, sql, noun="row")


def _readable(individuals: pl.DataFrame, variables: list[str], data: DataSource) -> pl.DataFrame:
    """Name the columns and sort the rows, numbers as numbers. Baskets and cases get the ids that the data has."""
    individuals = individuals.rename(dict(zip(individuals.columns, variables, strict=True)))
    keys: list[pl.Expr] = []
    for name in variables:
        keys += [pl.col(name).cast(float, strict=False), pl.col(name)]
    individuals = individuals.sort(keys)
    if len(variables) == 1:
        return data.ids_of(individuals.to_series()).cast(pl.String).to_frame(variables[0])
    return individuals
