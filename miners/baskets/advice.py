"""What to tell a user whose run found nothing."""

from xrm.plugin import counted, option

from ..thresholds import TooMany, top_k_count
from .finding import Finder, Found

_WORK_FOR_ADVICE = 2**18  # itemsets and rules; advice is not worth a long search
_THOUSANDTHS = 1000


def advice_on(found: Found, finder: Finder, min_count: int) -> str:
    """Say that there is no result, and which threshold would give one."""
    options = finder.options
    item_counts = finder.overall.counts
    if not len(item_counts):
        return "Nothing was found: the data has no items."
    highest = int(item_counts[0])
    if highest < min_count:
        share = f"{highest:,} of {counted(len(finder.baskets), 'basket')}"
        fix = option("min_count", highest)
        headline = f"Nothing was found: the most frequent item is in {share}, so {fix} finds that item."
    elif len(found.sets) or finder.constraints.narrow_the_search:
        headline = "No rule was found."
    else:
        limit = option("max_length", options.max_length)
        return f"Nothing was found: every {options.target} itemset is longer than {limit}."
    if not options.rules:
        return headline
    fixes = _fixes(finder, min_count)
    if not fixes:
        return f"{headline} Lowering just one threshold would not give a rule."
    return f"{headline} There are rules at {' or at '.join(fixes)}."


def _fixes(finder: Finder, min_count: int) -> list[str]:
    """List the changes to one threshold that give a rule."""
    fixes = []
    try:
        minconf = _highest_confidence(finder, min_count)
        if minconf is not None:
            fixes.append(option("minconf", minconf))
        possible_counts = range(1, finder.ceiling + 1)
        lower_count = top_k_count(finder.attempt, 1, len(finder.baskets), possible_counts, _WORK_FOR_ADVICE)
        if lower_count < min_count and len(finder.find(lower_count, _WORK_FOR_ADVICE).counts):
            fixes.append(option("min_count", lower_count))
    except TooMany:
        return fixes or [f"a lower {option('min_count')} or {option('minconf')}"]
    return fixes


def _highest_confidence(finder: Finder, min_count: int) -> float | None:
    """Give the confidence of the best rule at this count, rounded down unless that leaves 0; or None without a rule."""
    rules = finder.find(min_count, finder.options.max_results, minconf=0.0).rules
    if rules is None or not len(rules.counts):
        return None
    confidences = rules.counts / rules.sides.antecedent_counts[rules.splits.antecedent]
    best = float(confidences.max())
    return int(best * _THOUSANDTHS) / _THOUSANDTHS or best
