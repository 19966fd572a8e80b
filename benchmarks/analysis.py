"""Filtering a million rules, and applying rules to baskets."""

import sys

from harness import best, row, table, times
from samples import long_table, mined

import xrm


def by_subset_tests(rules, baskets):
    found = 0
    for basket in map(frozenset, baskets):
        items = {}
        for body, head in rules:
            if body <= basket:
                items.update(dict.fromkeys(head - basket))
        found += min(len(items), 10)
    return found


def main(rules):
    table("Filter", "Rules", "Kept", "Seconds")
    document = mined(rules)
    for criteria in [
        {"where": "lift > 2 and confidence > 0.6"},
        {"where": "conviction > 2 and phi > 0.01"},
        {"has": "product 3"},
        {"top": 100, "by": "leverage"},
        {"non_redundant": True},
        {"significant": 0.01},
    ]:
        seconds, kept = best(lambda: xrm.filter(document, **criteria))
        flags = " ".join(
            f"--{name.replace('_', '-')} {value!r}".removesuffix(" True") for name, value in criteria.items()
        )
        row(f"`{flags}`", document.rule_table.height, kept.rule_table.height, seconds)

    table("Baskets", "Rules", "Subset tests on a twentieth, × 20, s", "`xrm.apply`, s", "Lead")
    model = xrm.filter(document, top=50_000, by="support")
    baskets = long_table(100_000).group_by("order", maintain_order=True).agg("item")["item"].to_list()
    pairs = [(frozenset(body), frozenset(head)) for body, head in model.rules[:, :2].rows()]
    theirs, expected = best(lambda: by_subset_tests(pairs, baskets[::20]))
    assert xrm.apply(model, baskets[::20]).height == expected
    ours, _ = best(lambda: xrm.apply(model, baskets))
    row(len(baskets), len(pairs), 20 * theirs, ours, times(20 * theirs / ours))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
