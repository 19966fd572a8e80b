"""Results whose items some program would take for a number, a formula, markup or SQL."""

import xrm

ITEMS = [
    "=1+1",
    "007",
    "@SUM(A1)",
    "'=quoted",
    "1e3",
    "TRUE",
    "NA",
    "2020-01-01",
    "http://example.org",
    "<r>&x</r>",
    "_x0041_",
    "a, b",
    'say "hi"',
    "two\nlines",
    "x'); DROP TABLE shop; --",
    "{=A1}",
    "牛奶",
]
BASKETS = [[item, "milk"] for item in ITEMS] + [[item] for item in ITEMS[::2]] + [["milk", "tea", "007"]]


def mined(**options):
    return xrm.mine("apriori", BASKETS, min_count=1, **options)


def rule_counts(document):
    """Give each rule's count by the rule's two sets of items."""
    rows = document.rules.select("antecedent", "consequent", "count").iter_rows()
    return {(frozenset(antecedent), frozenset(consequent)): count for antecedent, consequent, count in rows}
