"""Facts, dependencies and constraints against the data."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import takewhile

import polars as pl

from xrm.base.messages import clipped, counted, quoted
from xrm.checks.findings import Finding, Place
from xrm.logic.formulas import COMPARISONS, Atom, Formula, Not, Quantified, Variable, leaves
from xrm.logic.printing import format_formula
from xrm.model.declarations import Constraint, Dependency
from xrm.model.tags import FACT
from xrm.sql.engine import Engine
from xrm.sql.sources import CannotEvaluate

_SAMPLES = 3


def check_claims(engine: Engine) -> Iterator[Finding]:
    document = engine.document
    if document.facts:
        table, refusals = engine.answer(document.facts, ())
        false = set(range(len(document.facts))) - set(engine.fetch(f"SELECT q FROM {table}")["q"]) - refusals.keys()
        for row in sorted(false):
            yield Finding(
                "false-fact", Place(FACT, row), f"the data does not have {format_formula(document.facts[row])}"
            )
        for cause, row in {cause: row for row, cause in sorted(refusals.items(), reverse=True)}.items():
            yield Finding("not-recounted", Place(FACT, row), cause)
    for row, dependency in enumerate(document.dependencies):
        yield from _judged(
            "violated-dependency", Place("FD", row), dependency.id, partial(_dependency_breach, engine, dependency)
        )
    for row, constraint in enumerate(document.constraints):
        yield from _judged(
            "violated-constraint",
            Place("Constraint", row),
            constraint.id,
            partial(_constraint_breach, engine, constraint),
        )


def _judged(code: str, place: Place, id: str, find_breach: Callable[[], str]) -> Iterator[Finding]:
    try:
        if breach := find_breach():
            yield Finding(code, place, f"{quoted(id)} fails{breach}")
    except CannotEvaluate as error:
        yield Finding("not-recounted", place, f"{quoted(id)} cannot be checked: {error}")


def _dependency_breach(engine: Engine, dependency: Dependency) -> str:
    names = list(dict.fromkeys([*dependency.determinants, *dependency.dependents]))
    atom = Atom(dependency.symbol, tuple(Variable(name, name) for name in names))
    keys = [f"k{names.index(name)}" for name in dict.fromkeys(dependency.determinants)]
    clashes = engine.values(atom, names).filter(pl.struct(keys).is_duplicated())
    if not clashes.height:
        return ""
    cases = counted(clashes.select(keys).n_unique(), "value")
    return f" for {cases} of {', '.join(dependency.determinants)}: {_samples(engine, atom, names, clashes.head(2))}"


def _constraint_breach(engine: Engine, constraint: Constraint) -> str:
    """Look for counterexamples: values of the outermost universal variables."""
    formula, is_negated = constraint.formula, False
    while isinstance(formula, Not):
        formula, is_negated = formula.operand, not is_negated
    names: list[str] = []
    if isinstance(formula, Quantified):
        names = [name for _, name in takewhile(lambda pair: (pair[0] == "Exist") == is_negated, formula.prefix)]
        rest = formula.prefix[len(names) :]
        formula = Quantified(rest, formula.body) if rest else formula.body
    counterexample = formula if is_negated else Not(formula)
    try:
        found = engine.values(counterexample, names := list(dict.fromkeys(names)))
    except CannotEvaluate:  # a variable may be free to take any value, and still leave the verdict definite
        found = engine.values(counterexample, names := [])
    if not found.height:
        return ""
    return (
        f" in {counted(found.height, 'case')}: {_samples(engine, formula, names, found.head(_SAMPLES))}"
        if names
        else " on this data"
    )


def _samples(engine: Engine, formula: Formula, names: list[str], cases: pl.DataFrame) -> str:
    """Each case as the values of its variables, with a row of the first table that has them all."""
    document = engine.document
    tables = (
        leaf
        for leaf in leaves(formula)
        if isinstance(leaf, Atom) and leaf.symbol not in (*COMPARISONS, *document.views_by_symbol)
    )
    atom = next(
        (each for each in tables if set(names) <= {term.name for term in each.terms if isinstance(term, Variable)}),
        None,
    )
    texts = []
    for case in cases.drop("q").iter_rows():
        values = dict(zip(names, case, strict=True))
        text = ", ".join(f"{name} = {quoted(value)}" for name, value in values.items())
        if atom and (row := _row(engine, atom, values)):
            text += f" in {atom.symbol}({', '.join(clipped(cell or '', 40) for cell in row)})"
        texts.append(text)
    return "; ".join(texts)


def _row(engine: Engine, atom: Atom, values: dict[str, str]) -> tuple[str | None, ...] | None:
    frame, tag, _ = engine.rows(atom.symbol)
    attributes = engine.document.predicates_by_symbol[atom.symbol].attributes
    wanted = {} if tag is None else {"tag": tag}
    for position, term in enumerate(atom.terms):
        value = values.get(term.name) if isinstance(term, Variable) else getattr(term, "value", None)
        if value is not None:
            wanted[f"c{position if term.attribute is None else attributes.index(term.attribute)}"] = value
    return next(frame.filter(**wanted).drop("tag", strict=False).iter_rows(), None)
