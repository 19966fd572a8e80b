"""Facts, dependencies and constraints against the data."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from xrm.base.messages import clipped, counted, quoted
from xrm.checks.findings import Finding, Findings, Place
from xrm.evaluation.dependencies import CASES_SHOWN, CELL_WIDTH, TableChecker
from xrm.evaluation.error_measures import check_assumed_measure
from xrm.evaluation.evidence import Evidence
from xrm.logic.formulas import COMPARISONS, Atom, Constant, Formula, Variable, leaves
from xrm.logic.printing import format_formula
from xrm.logic.rewriting import as_counterexample
from xrm.model.declarations import Constraint
from xrm.model.document import Document
from xrm.model.tags import FACT
from xrm.sql.sources import CannotEvaluate

if TYPE_CHECKING:  # the engine loads DuckDB
    from xrm.sql.engine import Engine

_CODES_OF_BROKEN_CLAIMS = ("false-fact", "violated-dependency", "violated-constraint")


def check_claims(evidence: Evidence, findings: Findings) -> None:
    """Report the facts that the data lacks, and the dependencies and constraints that the data breaks."""
    for finding in _findings_of_claims(evidence):
        findings.add(finding)
        if finding.code in _CODES_OF_BROKEN_CLAIMS:
            evidence.broken_claims.add(finding.place)


def _findings_of_claims(evidence: Evidence) -> Iterator[Finding]:
    document = evidence.document
    tables = TableChecker(evidence.engines)
    if document.facts:
        yield from _check_facts(tables.open_engine())
    yield from check_assumed_measure(document, tables)
    for tag, claims in document.table_claims.items():
        for row, claim in enumerate(claims):
            yield from _judge("violated-dependency", Place(tag, row), claim.id, partial(tables.breach, claim))
        evidence.coverage.dependencies += len(claims)
    evidence.coverage.constraints += len(document.constraints)
    for row, constraint in enumerate(document.constraints):
        find_breach = partial(_constraint_breach, tables.open_engine(), constraint)
        yield from _judge("violated-constraint", Place("Constraint", row), constraint.id, find_breach)


def _check_facts(engine: "Engine") -> Iterator[Finding]:
    facts = engine.document.facts
    table, refusals = engine.answer(facts, ())
    true_rows = set(engine.fetch(f"SELECT q FROM {table}")["q"])
    causes_reported = set()
    for row, fact in enumerate(facts):
        cause = refusals.get(row)
        if cause is None and row not in true_rows:
            yield Finding("false-fact", Place(FACT, row), f"the data does not have {format_formula(fact)}")
        elif cause is not None and cause not in causes_reported:
            causes_reported.add(cause)
            yield Finding("not-recounted", Place(FACT, row), cause)


def _judge(code: str, place: Place, id: str, find_breach: Callable[[], str | None]) -> Iterator[Finding]:
    """Report one claim if it is broken, or if it cannot be checked. A breach is worded to follow "fails"."""
    try:
        breach = find_breach()
    except CannotEvaluate as error:
        yield Finding("not-recounted", place, f"{quoted(id)} cannot be checked: {error}")
        return
    if breach is not None:
        yield Finding(code, place, f"{quoted(id)} fails {breach}")


def _constraint_breach(engine: "Engine", constraint: Constraint) -> str | None:
    """Look for counterexamples, which are values of the constraint's outermost universal variables."""
    names, counterexample = as_counterexample(constraint.formula)
    try:
        cases = engine.values(counterexample, names)
    except CannotEvaluate:  # a variable may be free to take any value, and still leave the verdict definite
        names = []
        cases = engine.values(counterexample, names)
    if not cases.height:
        return None
    if not names:
        return "on this data"
    samples = _describe_cases(engine, counterexample, names, cases.head(CASES_SHOWN))
    return f"in {counted(cases.height, 'case')}: {samples}"


def _describe_cases(engine: "Engine", formula: Formula, names: list[str], cases: pl.DataFrame) -> str:
    """Spell each case as the values of its variables, with a row of the first table that has them all."""
    atom = _first_table_atom(engine.document, formula, names)
    texts = []
    for case in cases.drop("q").iter_rows():
        values = dict(zip(names, case, strict=True))
        text = ", ".join(f"{name} = {quoted(value)}" for name, value in values.items())
        row = _matching_row(engine, atom, values) if atom else None
        if atom and row:
            cells = ", ".join(clipped(cell or "", CELL_WIDTH) for cell in row)
            text += f" in {atom.symbol}({cells})"
        texts.append(text)
    return "; ".join(texts)


def _first_table_atom(document: Document, formula: Formula, names: list[str]) -> Atom | None:
    """Find the formula's first atom that reads a table and has all these variables."""
    for leaf in leaves(formula):
        if not isinstance(leaf, Atom) or leaf.symbol in COMPARISONS or leaf.symbol in document.views_by_symbol:
            continue
        if set(names) <= {term.name for term in leaf.terms if isinstance(term, Variable)}:
            return leaf
    return None


def _matching_row(engine: "Engine", atom: Atom, values: dict[str, str]) -> tuple[str | None, ...] | None:
    """Find a row of the atom's table that has the atom's constants and these values of its variables."""
    rows = engine.rows(atom.symbol)
    attributes = engine.document.predicates_by_symbol[atom.symbol].attributes
    wanted = {} if rows.tag is None else {"tag": rows.tag}
    for position, term in enumerate(atom.terms):
        column = position if term.attribute is None else attributes.index(term.attribute)
        if isinstance(term, Constant):
            wanted[f"c{column}"] = term.value
        elif isinstance(term, Variable) and term.name in values:
            wanted[f"c{column}"] = values[term.name]
    return next(rows.frame.filter(**wanted).drop("tag", strict=False).iter_rows(), None)
