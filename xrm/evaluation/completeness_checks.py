"""The checks that `verify` runs for missing results and for false flags, and what those checks say.

The evidence has an `auditor` that does the work, and that is loaded only for a document with a claim or a flag.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from xrm.base.lists import Lists
from xrm.base.messages import counted, quoted
from xrm.checks.findings import Finding, Findings, Place
from xrm.data.baskets.baskets import Baskets
from xrm.data.tables.sheet import listing
from xrm.errors import Problem
from xrm.evaluation.evidence import Evidence
from xrm.evaluation.guessed_ranges import refuse_guessed_ranges
from xrm.evaluation.stated_figures import figure_text
from xrm.kinds.groups import group_key
from xrm.kinds.itemsets import item_names
from xrm.model.completeness import Completeness
from xrm.model.forms import in_form
from xrm.model.tables import FLAGS, has_values, ratios
from xrm.model.tags import COMPLETE, QUERY

if TYPE_CHECKING:  # these modules have kernels, which most jobs do without
    from xrm.evaluation.completeness.flags import TrueFlags
    from xrm.evaluation.completeness.gaps import Missing
    from xrm.evaluation.completeness.listed import RankedBaskets

_ITEMS_NAMED = 2  # the verdict stays on one line
_NOUNS = ("itemset", "rule")
_SETTLED_BY_THE_DATA = frozenset({"missing-query", "missing-rule", "wrong-flag", "too-many-problems"})


def are_settled_by_data(problems: Sequence[Problem]) -> bool:
    """Tell whether validation found at most gaps and false flags. The data shows every gap and flag again."""
    return all(problem.code in _SETTLED_BY_THE_DATA for problem in problems)


def check_completeness(evidence: Evidence, findings: Findings, stated: Sequence[Completeness] = ()) -> None:
    """Report each result that the document lacks, by its own claims or by the claims that the user has stated."""
    document = evidence.document
    places = {claim: Place("Referential", document.referential_rows[claim.referential]) for claim in stated}
    places |= {claim: Place(COMPLETE, row) for row, claim in enumerate(document.completeness)}
    if not places:
        return

    evidence.auditor.check_groups(list(places))
    missing_by_noun = Counter[str]()
    reported: dict[tuple[str, str, str], list[Lists]] = defaultdict(list)
    has_stopped = False
    for claim, place in places.items():
        missing, stopped_because = evidence.auditor.gap_of(claim)
        if stopped_because:
            has_stopped = True
            findings.add_first(_describe_stop(claim, place, missing.sets.height, stopped_because))
        if missing.sets.height:
            refuse_guessed_ranges(evidence, claim, missing.sets)
            earlier = reported[claim.referential, claim.symbol, claim.noun]
            missing = _without_repeats(missing, earlier)
            earlier.append(missing.sets)
            missing_by_noun[claim.noun] += missing.sets.height
            _report_missing(missing, claim, place, evidence.auditor.baskets_of(claim), findings)

    if missing_by_noun:
        numbers = " and ".join(counted(missing_by_noun[noun], noun) for noun in _NOUNS if missing_by_noun[noun])
        evidence.coverage.completeness = f"{'at least ' if has_stopped else ''}{numbers} missing"
    elif has_stopped:
        evidence.coverage.completeness = "completeness could not be checked"
    else:
        evidence.coverage.completeness = _describe_proof(list(places), evidence)


def _describe_stop(claim: Completeness, place: Place, missing: int, cause: str) -> Finding:
    message = f"completeness could not be checked for the {claim.noun}s of {quoted(claim.referential)}: {cause}"
    if missing:
        message = f"at least {counted(missing, claim.noun)} missing, where the check stopped: {cause}"
    return Finding("unchecked-completeness", place, message)


def _describe_proof(claims: Sequence[Completeness], evidence: Evidence) -> str:
    document = evidence.document
    nouns = " and ".join(f"{noun}s" for noun in _NOUNS if any(claim.noun == noun for claim in claims))
    where = _where_complete({claim.referential for claim in claims}, evidence)
    # Under a hierarchy the claims pass over the categories, and "complete" alone would promise too much.
    lacked = _lacked_items(claims)
    passed_over = sorted(lacked.intersection(item_names(in_form(document, "short")))) if lacked else []
    among = f", among those without {listing(passed_over, _ITEMS_NAMED)}" if passed_over else ""
    return f"{nouns} complete{where}{among}"


def _lacked_items(claims: Sequence[Completeness]) -> set[str]:
    """Give each item that all the claims of some referential pass over."""
    lacked_in: dict[str, set[str]] = {}
    for claim in claims:
        lacks = set(claim.itemset.lacks)
        lacked_in[claim.referential] = lacked_in.get(claim.referential, lacks) & lacks
    return set[str]().union(*lacked_in.values())


def _where_complete(claimed: set[str], evidence: Evidence) -> str:
    """Say how many referentials or groups were found complete, unless all were."""
    document = evidence.document
    if len(claimed) < len(document.referentials):
        return f" in {len(claimed):,} of {len(document.referentials):,} referentials"
    keys = [group_key(document, referential.view) for referential in document.referentials]
    baskets = evidence.engines.data_for(document.referentials[0]).baskets
    if None in keys or not isinstance(baskets, Baskets) or baskets.groups is None:
        return ""
    # A table has no row for a group without results, and so cannot show that a whole group was lost.
    groups = len(baskets.groups)
    return f" in {len(keys):,} of the data's {groups:,} groups" if len(keys) < groups else ""


def _without_repeats(missing: "Missing", earlier: Sequence[Lists]) -> "Missing":
    """Drop the results that another claim has asked for already, so that each is counted once."""
    if not earlier:
        return missing
    together = Lists.concat([*earlier, missing.sets])
    is_first = together.first_equal() == np.arange(together.height)
    return missing.where(is_first[-missing.sets.height :])


def _report_missing(
    missing: "Missing", claim: Completeness, place: Place, baskets: "RankedBaskets", findings: Findings
) -> None:
    """Report the missing results, from the most frequent down."""
    size = baskets.counter.size

    def spell(items: list[int]) -> str:
        return "{" + ", ".join(map(quoted, sorted(baskets.names[item] for item in items))) + "}"

    def describe(row: int) -> Finding:
        cells = missing.sets.gather(np.array([row])).cells.tolist()
        count = missing.counts[row, 0]
        if claim.rules is None:
            kind = "itemset" if claim.target == "frequent" else f"{claim.target} itemset"
            figures = f"count {count:,}, support {figure_text('support', count / size)}"
            return Finding("missing-query", place, f"the {kind} {spell(cells)} is not listed: {figures}")
        antecedent, consequent = baskets.sides_of(cells)
        both, left, right = missing.counts[row].reshape(-1, 1)
        shares = (f"{name} {figure_text(name, value[0])}" for name, value in ratios(both, left, right, size).items())
        figures = f"count {count:,}, {', '.join(shares)}"
        return Finding(
            "missing-rule", place, f"the rule {spell(antecedent)} => {spell(consequent)} is not listed: {figures}"
        )

    findings.add_rows(np.argsort(-missing.counts[:, 0], kind="stable"), describe)


def has_flags(evidence: Evidence) -> bool:
    """Tell whether any query is flagged as closed or maximal, or as not so."""
    return any(has_values(evidence.document.query_table[flag]) for flag in FLAGS)


def check_flags(evidence: Evidence, findings: Findings) -> None:
    """Report each `closed` and `maximal` of an itemset that the data refutes."""
    if not has_flags(evidence):
        return
    table = evidence.document.query_table
    unchecked = 0
    for flag in FLAGS:
        is_stated = table[flag].is_not_null().to_numpy()
        stated = table[flag].fill_null(False).to_numpy()
        checked = 0
        for true in evidence.auditor.flags.values():
            is_checked = is_stated[true.rows] & true.is_decided(flag)
            checked += int(is_checked.sum())
            wrong = np.flatnonzero(is_checked & (stated[true.rows] != true.values(flag)))
            findings.add_rows(wrong, partial(_describe_flag, table["id"], true, flag))
        evidence.coverage.figures += checked
        unchecked += int(is_stated.sum()) - checked
    if unchecked:
        evidence.coverage.unchecked.append(counted(unchecked, "flag"))


def _describe_flag(ids: pl.Series, true: "TrueFlags", flag: str, position: int) -> Finding:
    row = int(true.rows[position])
    count = true.counts[position]
    kept = true.best.counts[position]
    if true.values(flag)[position]:
        claim = f"not {flag}"
        goal = f"keeps its count of {count:,}" if flag == "closed" else f"leaves it a count of {true.least:,} or more"
        fact = f"no further item {goal}"
    else:
        claim = flag
        fact = f"its count is only {count:,}"
        if kept:
            further = quoted(true.names[true.best.items[position]])
            fact = f"with {further} it still has count {kept:,}"
    message = f"{quoted(ids[row])} states that it is {claim}, but {fact}"
    return Finding("wrong-flag", Place(QUERY, row, f"@{flag}"), message)


def note_unchecked_on_new_data(evidence: Evidence, findings: Findings) -> None:
    """Record that claims and flags were passed over, since they speak of the data that was mined."""
    if evidence.document.completeness:
        evidence.coverage.completeness = "completeness not checked"
    if has_flags(evidence):
        evidence.coverage.unchecked.append("flags")
