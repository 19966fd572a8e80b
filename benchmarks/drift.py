"""How often `xrm drift` raises a false alarm, and how often it finds a halved confidence.

python benchmarks/drift.py DATA_FOLDER
"""

import sys
from pathlib import Path

import numpy as np

import xrm

SPLITS = 100
HALVED_RULES = 40

CHOICES = {
    "support 1%, confidence 30%": lambda baskets: xrm.mine("apriori", baskets, minsup=0.01, minconf=0.3),
    "support 0.1%, confidence 50%": lambda baskets: xrm.mine("apriori", baskets, minsup=0.001, minconf=0.5),
    "the 50 highest lifts at 0.2%": lambda baskets: xrm.filter(xrm.mine("apriori", baskets, minsup=0.002), top=50),
}


def halves(lists, seed):
    order = np.random.default_rng(seed).permutation(len(lists))
    return [xrm.read_baskets(lists.gather(rows).to_frame()) for rows in np.array_split(order, 2)]


def false_alarms(lists, choose):
    alarms = 0
    for seed in range(SPLITS):
        old, new = halves(lists, seed)
        alarms += bool(xrm.drift(choose(old), new))
    return alarms


def with_half_the_confidence(baskets, antecedent, item):
    """Take the item out of every second basket that supports the rule."""
    supporting = [number for number, basket in enumerate(baskets) if {*antecedent, item} <= set(basket)]
    spoilt = set(supporting[::2])
    return [set(basket) - {item} if number in spoilt else basket for number, basket in enumerate(baskets)]


def halvings_found(lists):
    old, new = halves(lists, 0)
    document = xrm.mine("apriori", old, minsup=0.01, minconf=0.3)
    commonest = document.rules.sort("count", descending=True, maintain_order=True).head(HALVED_RULES)
    found = 0
    for antecedent, (item,) in commonest.select("antecedent", "consequent").rows():
        changes = xrm.drift(document, with_half_the_confidence(new.lists.to_list(), antecedent, item)).changes
        found += f"{', '.join(antecedent)} => {item}" in changes["text"]
    return found


if __name__ == "__main__":
    groceries = xrm.read_baskets(Path(sys.argv[1], "baskets", "groceries.csv")).lists
    for name, choose in CHOICES.items():
        print(f"{name}: an alarm in {false_alarms(groceries, choose)} of {SPLITS} splits", flush=True)
    print(f"halved confidences: {halvings_found(groceries)} of the {HALVED_RULES} commonest rules found")
