"""Hold the audits of completeness and of flags to brute force, wherever the data is."""

from tests.oracles.completeness import all_counts, claimed_itemsets, claimed_rules
from tests.samples.claims import document_of, flagged, random_claim
from xrm.evaluation.completeness_checks import check_flags
from xrm.evaluation.engines import Engines
from xrm.evaluation.evidence import Evidence, run_checks


def found_missing(document, data):
    """Give each missing result's counts."""
    (claim,) = document.completeness
    with Engines(document, data, {}) as engines:
        auditor = Evidence.gather(engines).auditor
        gap = auditor.gap_of(claim)
        baskets = auditor.baskets_of(claim)
    assert not gap.stopped_because
    found = {}
    for cells, counts in zip(gap.missing.sets.to_column().to_list(), gap.missing.counts.tolist(), strict=True):
        left, right = (frozenset(baskets.names[item] for item in side) for side in baskets.sides_of(cells))
        found[(left, right) if claim.rules else left] = counts
    assert len(found) == len(gap.missing.counts)
    return found


def assert_gaps_are_found(rng, baskets, data):
    counts = all_counts(baskets)
    claim = random_claim(rng, len(baskets))
    kept_share = rng.choice([0, 0.5, 0.9, 1])
    if claim.rules is None:
        claimed = {items: [counts[items]] for items in sorted(claimed_itemsets(claim, counts), key=sorted)}
    else:
        rules = sorted(claimed_rules(claim, counts), key=lambda rule: list(map(sorted, rule)))
        claimed = {(left, right): [counts[left | right], counts[left], counts[right]] for left, right in rules}
    kept = [result for result in claimed if rng.random() < kept_share]
    document = document_of(baskets, claims=[claim], **{"rules" if claim.rules else "itemsets": kept})
    assert found_missing(document, data) == {key: value for key, value in claimed.items() if key not in kept}, claim


def assert_flips_are_found(rng, baskets, data):
    counts = all_counts(baskets)
    least = rng.randint(1, len(baskets) // 2)
    flags = {}
    flipped = set()
    for row, items in enumerate(items for items in counts if counts[items] >= least):
        best = max((counts[other] for other in counts if other > items), default=0)
        true = {"closed": best < counts[items], "maximal": best < least}
        flips = {flag for flag in true if rng.random() < 0.5}
        flags[items] = [value != (flag in flips) for flag, value in true.items()]
        flipped |= {("wrong-flag", row, f"@{flag}") for flag in flips}
    with Engines(flagged(baskets, flags, least / len(baskets)), data, {}) as engines:
        findings = run_checks(Evidence.gather(engines), check_flags)
    assert {(finding.code, finding.place.row, finding.place.path) for finding in findings.listed} == flipped
