"""A query for each rule, dependency and constraint of a document, which returns what breaks the claim."""

import logging
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from xrm.base.messages import counted, quoted
from xrm.data.tables.sheet import listing
from xrm.errors import InputError
from xrm.figures.completing import completed
from xrm.kinds import readable
from xrm.logic.formulas import Atom, Formula, Not, Variable, conjunction
from xrm.logic.printing import format_formula
from xrm.logic.rewriting import as_counterexample, closed_over
from xrm.model.document import Document
from xrm.notation.spelling import table_claim_text
from xrm.sql.exporting.dependencies import dependency_query
from xrm.sql.exporting.quoting import Quoting
from xrm.sql.exporting.statements import Statement, free_prefix
from xrm.sql.sources import CannotEvaluate

log = logging.getLogger("xrm")

_UNCHECKED = ("facts", "completeness", "decision_lists", "weighted_models")


class Check(NamedTuple):
    """One claim as a query."""

    id: str
    title: str
    query: str
    has_known_exceptions: bool = False
    """Whether the document itself says that some individuals break the claim, as a confidence below 1 does."""


def checks_of(document: Document, quoting: Quoting, format: str) -> list[Check]:
    """Write every check, or raise InputError. `format` names the output in messages."""
    new_statement = partial(Statement, document, quoting, free_prefix(document))

    def query_of(id: str, write: Callable[[Statement], str]) -> str:
        try:
            return write(new_statement())
        except CannotEvaluate as error:
            raise InputError(f"{format} cannot check {quoted(id)}: {error}") from None

    checks = []
    for row, (id, text, confidence) in enumerate(_rules(document)):
        query = query_of(id, partial(_rule_query, row=row))
        stated = "" if confidence is None else f"  (confidence {confidence:.6g})"
        checks.append(Check(id, f"rule {id}: {text}{stated}", query, confidence is not None and confidence < 1))
    for tag, claims in document.table_claims.items():
        for claim in claims:
            query = query_of(claim.id, partial(dependency_query, claim=claim))
            checks.append(Check(claim.id, f"{tag.lower()} {claim.id}: {table_claim_text(claim)}", query))
    for constraint in document.constraints:
        query = query_of(constraint.id, partial(_constraint_query, formula=constraint.formula))
        checks.append(Check(constraint.id, f"constraint {constraint.id}: {format_formula(constraint.formula)}", query))
    if not checks:
        raise InputError(f"{format} checks rules, dependencies and constraints, and these results have none")
    _say_unchecked(document, format)
    _say_unnamed_tables(document, format)
    return checks


def _rules(document: Document) -> Iterator[tuple[str, str, float | None]]:
    """Give each rule's id or else its number, its text, and its confidence if the figures give one."""
    if not document.rule_table.height:
        return
    texts = readable.texts(document, document.rule_table)
    figures = completed(document).rule_table.select("id", "confidence")
    for number, (text, (id, confidence)) in enumerate(zip(texts, figures.iter_rows(), strict=True), 1):
        yield id or f"rule{number}", text, confidence


def _rule_query(statement: Statement, row: int) -> str:
    """Write the query for the individuals that satisfy a rule's antecedent and not its consequent."""
    document = statement.document
    antecedent_row, consequent_row = document.rule_table.select("antecedent", "consequent").row(row)
    referential = document.referentials[document.query_table["referential"][antecedent_row]]
    individuals = document.individuals(referential)
    variables = list(dict.fromkeys(individuals))
    conditions = [closed_over(document.formula_at(antecedent_row), variables)]
    if referential.view is not None:
        conditions.append(Atom(referential.view, tuple(map(Variable, individuals))))
    conditions.append(Not(closed_over(document.formula_at(consequent_row), variables)))
    return _answers_query(statement, conjunction(conditions), variables)


def _constraint_query(statement: Statement, formula: Formula) -> str:
    """Write the query for the values of a constraint's outermost universal variables that refute the constraint."""
    variables, counterexample = as_counterexample(formula)
    try:
        return _answers_query(statement.afresh(), counterexample, variables)
    except CannotEvaluate:  # a variable may be free to take any value, and still leave the verdict definite
        return _answers_query(statement, counterexample, [])


def _answers_query(statement: Statement, formula: Formula, variables: Sequence[str]) -> str:
    answers = statement.answers(formula, variables)
    columns = ", ".join(f"k{number} AS {statement.quoting.name(name)}" for number, name in enumerate(variables))
    return statement.ending_in(f"SELECT {columns or '1 AS is_broken'} FROM {answers}")


def _say_unchecked(document: Document, format: str) -> None:
    unchecked = [field.replace("_", " ") for field in _UNCHECKED if getattr(document, field)]
    queries = int(document.is_listed.sum())
    if queries:
        unchecked.append(counted(queries, "frequent query", "frequent queries"))
    if unchecked:
        log.warning(f"{format} leaves out: {', '.join(unchecked)}")


def _say_unnamed_tables(document: Document, format: str) -> None:
    """Point out the tables that the user may have to make, such as `item` for baskets."""
    tables = [f"{each.symbol}/{each.arity}" for each in document.base_predicates if not each.attributes]
    if tables:
        log.info(f"{format} needs a table for each of {listing(tables)}, with that many columns, in order")
