"""Views against their predicates and their queries."""

from graphlib import CycleError, TopologicalSorter

from xrm.base.messages import counted, quoted
from xrm.checks.atoms import sound_predicates
from xrm.checks.findings import Finding, Findings, Place
from xrm.checks.scope import Scope
from xrm.checks.wording import names_text
from xrm.logic.formulas import Atom, free_variables, leaves


def check_views(scope: Scope, findings: Findings) -> None:
    """Report a view that does not have one variable for each place, each free in its query."""
    predicates = sound_predicates(scope)
    for row, view in enumerate(scope.document.views):
        predicate = predicates.get(view.symbol)
        if predicate and predicate.arity != len(view.variables):
            variables = counted(len(view.variables), "variable")
            message = f"the view {quoted(view.symbol)} has {variables}, but its predicate has arity {predicate.arity}"
            findings.add(Finding("arity-mismatch", Place("View", row), message))
            continue
        formula = scope.formula_of(view.query)
        lacking = formula and set(view.variables) - free_variables(formula)
        if lacking:
            message = f"the view {quoted(view.symbol)} lists {names_text(lacking)}, which is not free in its query"
            findings.add(Finding("free-variable", Place("View", row), message))


def check_recursion(scope: Scope, findings: Findings) -> None:
    """Report each cycle of views once."""
    uses = {}
    for symbol, view in scope.views.items():
        formula = scope.formula_of(view.query)
        if formula:
            uses[symbol] = sorted({leaf.symbol for leaf in leaves(formula) if isinstance(leaf, Atom)})
    rows = {view.symbol: row for row, view in enumerate(scope.document.views)}
    cycle = _find_cycle(uses)
    while cycle:
        message = "a view is defined through itself: " + " uses ".join(map(quoted, cycle))
        findings.add(Finding("recursive-view", Place("View", rows[cycle[0]]), message))
        for symbol in cycle[1:]:
            del uses[symbol]
        cycle = _find_cycle(uses)


def _find_cycle(uses: dict[str, list[str]]) -> list[str]:
    """Give a chain of views in which each uses the next and the last is the first; or an empty list."""
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        return list(reversed(error.args[1]))
    return []
