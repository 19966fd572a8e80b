"""Every check, in the order in which the checks run. Each takes what it needs, and adds to the findings."""

from collections.abc import Callable

from xrm.checks.antimonotone import check_antimonotone
from xrm.checks.atoms import check_atoms, check_predicates
from xrm.checks.claims import check_claim_subjects
from xrm.checks.completeness import check_completeness
from xrm.checks.dependencies import check_dependencies
from xrm.checks.findings import Findings
from xrm.checks.flags import check_flags
from xrm.checks.ledger import Ledger
from xrm.checks.predictors import check_predictors
from xrm.checks.quantifiers import check_closedness, check_rule_quantifiers, check_rule_referentials
from xrm.checks.queries import check_empty_queries, check_repeats, check_whole_numbers
from xrm.checks.rules import check_rules
from xrm.checks.scope import Scope
from xrm.checks.thresholds import check_thresholds
from xrm.checks.views import check_recursion, check_views
from xrm.checks.witnesses import check_against_witnesses

OF_DECLARATIONS: tuple[Callable[[Scope, Findings], None], ...] = (
    check_predicates,
    check_atoms,
    check_views,
    check_recursion,
    check_dependencies,
    check_claim_subjects,
    check_predictors,
    check_closedness,
    check_rule_quantifiers,
    check_rule_referentials,
)
"""These look at no figure."""

OF_FIGURES: tuple[Callable[[Ledger, Findings], None], ...] = (
    check_against_witnesses,
    check_repeats,
    check_rules,
    check_empty_queries,
    check_antimonotone,
    check_whole_numbers,
    check_thresholds,
)
"""The order matters: the first settles what the ledger believes, and each passes over what earlier ones marked."""

OF_SOUND_DOCUMENTS: tuple[Callable[[Ledger, Findings], None], ...] = (check_flags, check_completeness)
"""These run only if nothing else is wrong, so they may follow any reference and trust any figure."""
