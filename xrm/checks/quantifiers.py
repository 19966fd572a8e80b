"""What variables range over: facts and constraints are closed, and a rule is about one referential's individuals."""

import polars as pl

from xrm.base.messages import quoted
from xrm.checks.findings import Finding, Findings, Place
from xrm.checks.scope import Scope
from xrm.checks.wording import names_text
from xrm.logic.formulas import free_variables
from xrm.model.tables import has_values
from xrm.model.tags import FACT, RULE


def check_closedness(scope: Scope, findings: Findings) -> None:
    """Report a fact or a constraint that has a free variable."""
    for row, fact in enumerate(scope.document.facts):
        free = names_text(free_variables(fact))
        if free:
            message = f"an atom without an id is a fact, which cannot have variables, but this one has {free}"
            findings.add(Finding("free-variable", Place(FACT, row), message))
    for row, constraint in enumerate(scope.document.constraints):
        free = names_text(free_variables(constraint.formula))
        if free:
            message = f"the constraint {quoted(constraint.id)} does not quantify {free}"
            findings.add(Finding("free-variable", Place("Constraint", row), message))


def check_rule_quantifiers(scope: Scope, findings: Findings) -> None:
    """Report a rule that spells out quantifiers other than Forall over its referential's variables."""
    quantifiers = scope.document.rule_table["quantifiers"]
    if not has_values(quantifiers):
        return
    # Most rules share their quantifiers and their referential, so each such group is judged once.
    rules = pl.DataFrame({"prefix": quantifiers, "referential": scope.rule_referential}).with_row_index("row")
    groups = rules.drop_nulls().group_by("prefix", "referential", maintain_order=True).agg("row")
    for (prefix, referential), rows in zip(groups.drop("row").iter_rows(), groups["row"], strict=True):
        individuals = scope.individuals[referential]
        if individuals is None:
            continue
        stated = sorted((pair["quantifier"], pair["variable"]) for pair in prefix)
        if stated != [("Forall", name) for name in sorted(individuals)]:
            found = ", ".join(f"{quantifier} {quoted(name)}" for quantifier, name in stated)
            message = f"a rule is quantified by Forall over its referential's {names_text(individuals)}, not by {found}"
            findings.extend(Finding("free-variable", Place(RULE, row), message) for row in rows)


def check_rule_referentials(scope: Scope, findings: Findings) -> None:
    """Report a rule whose sides count different individuals."""

    def referential_of(query: int) -> str:
        return quoted(scope.document.referentials[scope.query_referential[query]].id)

    def describe(row: int) -> Finding:
        left = referential_of(scope.antecedent[row])
        right = referential_of(scope.consequent[row])
        return Finding("mixed-referentials", Place(RULE, row), f"the antecedent counts {left}, the consequent {right}")

    findings.add_rows(scope.mixed_rules, describe)
